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

// The saved graph is used in place, because a build with nothing to do must not
// pay for each node. It is in the host's byte order and has no versions: the salt
// ties it to the binary that wrote it. A log of changes would be cheaper to write
// than a whole new file, but would have to be replayed by every build.
//
// A header is followed by sections, each padded to 8 bytes and with a checksum of
// its own. The first three are all that a build with nothing to do reads.
const (
	rootsSection   = iota // ambient values and roots, in wire's encoding
	watchesSection        // savedWatch
	pathsSection          // the watches' paths, each ending with a zero
	recordsSection        // record, by node index
	edgesSection          // edge
	tableSection          // an open-addressed hash table: ID to index plus one
	dataSection           // each node's key, value, detail and note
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
	changedAt, confirmedAt uint32 // revisions; both zero if it never had a value
	kind                   byte
	status                 status
	_                      [6]byte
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

type savedGraph struct {
	mapping  []byte
	header   header
	sections [sectionCount][]byte
	revision uint32

	ambient []savedAmbient
	roots   []savedRoot // the latest first
	watches []savedWatch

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

func openSaved(path string, salt digest.Digest) *savedGraph {
	f, err := os.Open(path)
	if err != nil {
		return &savedGraph{}
	}
	defer f.Close()
	s := &savedGraph{mapping: mapFile(f)}
	if !s.openHead(salt) {
		s.close()
		return &savedGraph{}
	}
	return s
}

func (s *savedGraph) openHead(salt digest.Digest) bool {
	if copy(s.header.bytes(), s.mapping) < headerSize || s.header.salt != salt || s.header.sum != s.header.checksum() {
		return false
	}
	rest := s.mapping[headerSize:]
	for i, section := range s.header.sections {
		if padded(section.size) > uint64(len(rest)) {
			return false
		}
		s.sections[i], rest = rest[:section.size], rest[padded(section.size):]
	}
	if !s.check(rootsSection, recordsSection) {
		return false
	}
	r := wire.NewReader(s.sections[rootsSection])
	s.revision = uint32(s.header.revision)
	s.ambient, s.roots = wire.Get(r, (*savedAmbient).get), wire.Get(r, (*savedRoot).get)
	s.watches = view[savedWatch](s.sections[watchesSection])
	return true
}

func (s *savedGraph) openBody() bool {
	if s.mapping == nil || !s.check(recordsSection, sectionCount) {
		return false
	}
	s.records = view[record](s.sections[recordsSection])
	s.edges = view[edge](s.sections[edgesSection])
	s.table = view[uint32](s.sections[tableSection])
	return true
}

// check reports whether the sections from first up to end are whole.
func (s *savedGraph) check(first, end int) bool {
	var damaged [sectionCount]bool
	var wg sync.WaitGroup
	for i := first; i < end; i++ {
		wg.Go(func() { damaged[i] = digest.Of(s.sections[i]) != s.header.sections[i].sum })
	}
	wg.Wait()
	return damaged == [sectionCount]bool{}
}

func (s *savedGraph) close() {
	unmapFile(s.mapping)
	s.mapping = nil
}

func (s *savedGraph) path(w *savedWatch) []byte {
	return s.sections[pathsSection][w.path:][:w.pathSize]
}

func (s *savedGraph) edgesOf(index uint32) []edge {
	r := &s.records[index]
	return s.edges[r.firstEdge:][:r.edgeCount:r.edgeCount]
}

func (s *savedGraph) contents(index uint32) (Key, result) {
	r := &s.records[index]
	data := s.sections[dataSection][r.data:]
	var parts [4][]byte
	for i, size := range r.sizes {
		if size > 0 {
			parts[i], data = data[:size:size], data[size:]
		}
	}
	return parts[0], result{parts[1], parts[2], parts[3]}
}

// firstSlot is where a search of a table starts. Its size is a power of two.
func firstSlot(id ID, table []uint32) int {
	return int(binary.LittleEndian.Uint32(id[4:])) & (len(table) - 1)
}

func (s *savedGraph) find(id ID) (uint32, bool) {
	if len(s.table) == 0 {
		return 0, false
	}
	for slot := firstSlot(id, s.table); s.table[slot] != 0; slot = (slot + 1) & (len(s.table) - 1) {
		if index := s.table[slot] - 1; s.records[index].id == id {
			return index, true
		}
	}
	return 0, false
}
