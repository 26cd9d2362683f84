package memo

import (
	"encoding/binary"
	"os"
	"sync"
	"unsafe"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
)

// A layer is one file of the saved graph. It is used in place, because a build with
// nothing to do must not pay for each node. It is in the host's byte order and has no
// versions: the salt ties it to the binary that wrote it.
//
// A header is followed by sections, each padded to 8 bytes and with a checksum of its
// own. A build with nothing to do reads only those from the roots to the paths.
const (
	dataSection    = iota // each node's key, value, detail and note
	rootsSection          // ambient values and roots, in wire's encoding
	flagsSection          // by node index, for the whole graph: its status and inDelta
	watchesSection        // savedWatch
	pathsSection          // the watches' paths, each ending with a zero
	recordsSection        // record
	edgesSection          // edge
	tableSection          // an open-addressed hash table: ID to record number plus one
	sectionCount
)

type header struct {
	salt     digest.Digest
	revision uint64
	sections [sectionCount]struct {
		size uint64
		sum  digest.Digest
	}
	sum digest.Digest // of the fields above
}

const headerSize = int(unsafe.Sizeof(header{}))

func (h *header) bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(h)), headerSize) }

func (h *header) checksum() digest.Digest { return digest.Of(h.bytes()[:unsafe.Offsetof(h.sum)]) }

type record struct {
	id                     ID
	data                   uint64
	sizes                  [4]uint32 // of the key, value, detail and note
	firstEdge, edgeCount   uint32
	changedAt, confirmedAt uint32 // revisions
	index                  uint32
	kind                   byte
	_                      [3]byte
}

func (r *record) dataSize() uint64 {
	return uint64(r.sizes[0]) + uint64(r.sizes[1]) + uint64(r.sizes[2]) + uint64(r.sizes[3])
}

type savedWatch struct {
	stamp          stamp.Stamp
	path           uint64
	node, pathSize uint32
}

type savedAmbient struct {
	index      uint32
	key, value []byte
}

func (a *savedAmbient) put(w *wire.Writer) {
	w.Int(int(a.index))
	w.Bytes(a.key)
	w.Bytes(a.value)
}

func (a *savedAmbient) get(r *wire.Reader) { *a = savedAmbient{uint32(r.Int()), r.Bytes(), r.Bytes()} }

type savedRoot struct {
	id      ID
	index   uint32
	summary []byte
}

func (s *savedRoot) put(w *wire.Writer) {
	w.Digest(s.id)
	w.Int(int(s.index))
	w.Bytes(s.summary)
}

func (s *savedRoot) get(r *wire.Reader) { *s = savedRoot{r.Digest(), uint32(r.Int()), r.Bytes()} }

type layer struct {
	mapping  []byte
	header   header
	sections [sectionCount][]byte
	watches  []savedWatch

	records []record
	edges   []edge
	table   []uint32
}

func padded(size uint64) uint64 { return (size + 7) &^ 7 }

func view[T any](data []byte) []T {
	var item T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(item)))
}

func bytesOf[T any](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

// openLayer checks the first sections of a file. It returns an empty layer if they
// are not whole.
func openLayer(path string, salt digest.Digest) layer {
	f, err := os.Open(path)
	if err != nil {
		return layer{}
	}
	defer f.Close()
	l := layer{mapping: mapFile(f)}
	if !l.openHead(salt) {
		unmapFile(l.mapping)
		return layer{}
	}
	return l
}

func (l *layer) openHead(salt digest.Digest) bool {
	if copy(l.header.bytes(), l.mapping) < headerSize || l.header.salt != salt || l.header.sum != l.header.checksum() {
		return false
	}
	rest := l.mapping[headerSize:]
	for i, section := range l.header.sections {
		if padded(section.size) > uint64(len(rest)) {
			return false
		}
		l.sections[i], rest = rest[:section.size], rest[padded(section.size):]
	}
	l.watches = view[savedWatch](l.sections[watchesSection])
	return l.check(rootsSection, flagsSection, watchesSection, pathsSection)
}

func (l *layer) openBody() bool {
	l.records = view[record](l.sections[recordsSection])
	l.edges = view[edge](l.sections[edgesSection])
	l.table = view[uint32](l.sections[tableSection])
	return l.mapping == nil || l.check(dataSection, recordsSection, edgesSection, tableSection)
}

// check reports whether the sections are whole.
func (l *layer) check(sections ...int) bool {
	var damaged [sectionCount]bool
	var wg sync.WaitGroup
	for _, i := range sections {
		wg.Go(func() { damaged[i] = digest.Of(l.sections[i]) != l.header.sections[i].sum })
	}
	wg.Wait()
	return damaged == [sectionCount]bool{}
}

func (l *layer) path(w *savedWatch) []byte { return l.sections[pathsSection][w.path:][:w.pathSize] }

// firstSlot is where a search of a table starts. Its size is a power of two.
func firstSlot(id ID, table []uint32) int {
	return int(binary.LittleEndian.Uint32(id[4:])) & (len(table) - 1)
}

func (l *layer) find(id ID) (index uint32, ok bool) {
	if len(l.table) == 0 {
		return 0, false
	}
	for slot := firstSlot(id, l.table); l.table[slot] != 0; slot = (slot + 1) & (len(l.table) - 1) {
		if r := &l.records[l.table[slot]-1]; r.id == id {
			return r.index, true
		}
	}
	return 0, false
}
