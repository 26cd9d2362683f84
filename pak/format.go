package pak

// The index is used in place and opened in constant time. So it is columns of
// fixed width with hash tables, where a sorted list would need a search, and
// each page has a checksum, where one for the whole would need a full read.
// What moves when a neighbour changes size (offsets, starts) stays out of the
// rows, so that a store's patcher finds the other rows unchanged.

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

const (
	magic      = "ABPAK\r\n\x1a"
	headerSize = 192
	rowSize    = 64
	indexPage  = 4096

	flagStripped = 1
	flagPatch    = 2
	knownFlags   = flagStripped | flagPatch

	defaultAlignment = 16
	maxAlignment     = 1 << 20
	pageAlignedSize  = 64 << 10
	maxEntries       = 1 << 30
	// maxText bounds a name or label, since any number of rows and references repeat it.
	maxText = 4096
	// longProbe is more steps than chance gives a look-up. Chosen keys can make each as
	// long as the table, so past it a look-up or an insertion takes another way.
	longProbe = 128
	// maxSize keeps sums of offsets and sizes from overflowing.
	maxSize = 1 << 60
)

// header is the file's first bytes, field for field.
type header struct {
	Magic         [8]byte
	BigEndian     uint8
	Zero          [3]byte
	Version       uint32
	Flags         uint32
	Alignment     uint32
	PageSize      uint32
	Entries       uint32
	References    uint32
	Outside       uint32
	Bases         uint32
	Types         uint32
	LabelBytes    uint32
	NameBytes     uint32
	SlotBits      uint32
	KeyID         uint32
	FileSize      uint64
	IndexChecksum [16]byte
	Deleted       uint32
	_             [12]byte
	OldChecksum   [16]byte
	NewChecksum   [16]byte
	_             [40]byte
	Checksum      [16]byte
}

func (h *header) order() binary.ByteOrder {
	if h.BigEndian != 0 {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (h *header) stripped() bool { return h.Flags&flagStripped != 0 }

func (h *header) isPatch() bool { return h.Flags&flagPatch != 0 }

// put writes h at the start of head, with its checksum.
func (h *header) put(head []byte) {
	_, _ = binary.Encode(head[:headerSize], h.order(), h) // its size is fixed, and fits
	sum := checksum(head[:headerSize-16])
	copy(head[headerSize-16:], sum[:])
}

// parseHeader checks the first bytes of a file of fileSize bytes.
func parseHeader(b []byte, fileSize int64) (*header, error) {
	switch {
	case len(b) == 0:
		return nil, errors.New("not a pak: the file is empty")
	case strings.HasPrefix(string(b), "version https://git-lfs"):
		return nil, errors.New("not a pak but a Git LFS pointer: run `git lfs pull`")
	case !strings.HasPrefix(string(b), magic):
		return nil, errors.New("not a pak, or damaged at its start: it does not begin with ABPAK")
	case len(b) < headerSize:
		return nil, damaged("the file is cut short, inside its header")
	case b[len(magic)] > 1:
		return nil, damaged("the header gives no known byte order")
	}
	h := &header{BigEndian: b[len(magic)]}
	if _, err := binary.Decode(b, h.order(), h); err != nil {
		return nil, err
	}
	switch {
	case h.Version != Version:
		return nil, fmt.Errorf("the pak is of version %d and this abuild reads version %d: it is damaged, or needs a newer abuild", h.Version, Version)
	case h.Checksum != checksum(b[:headerSize-16]):
		return nil, damaged("the header does not match its checksum")
	case h.Flags&^knownFlags != 0:
		return nil, fmt.Errorf("the pak has flags %#x, which need a newer abuild", h.Flags&^knownFlags)
	case h.FileSize > uint64(fileSize):
		return nil, damaged("the file is cut short: it has %d of its %d bytes", fileSize, h.FileSize)
	case !validAlignment(int64(h.Alignment)), h.PageSize != 0 && !validAlignment(int64(h.PageSize)),
		h.Entries > maxEntries, h.SlotBits != slotBits(int(h.Entries)), h.FileSize > maxSize,
		h.stripped() && (h.Outside != 0 || h.NameBytes != 0), !h.isPatch() && h.Deleted != 0,
		h.sections().headEnd > int64(h.FileSize):
		return nil, damaged("the header's fields are out of range")
	}
	return h, nil
}

// section is a range of the file, without its padding.
type section struct{ start, size int64 }

func (s section) of(head []byte) []byte { return head[s.start : s.start+s.size] }

// sections are the places that a header's counts imply.
type sections struct {
	labelStarts, labelText      section
	rows, offsets               section
	idSlots, guidSlots          section
	refStarts, refIDs, refModes section
	outsideIDs                  section
	nameStarts, nameText        section
	digests, deletedIDs         section
	pageSums                    section // starts where the index ends
	headEnd                     int64
}

func (h *header) sections() (s sections) {
	end := int64(headerSize)
	next := func(count, width int64) section {
		at := end
		end = alignUp(end+count*width, 8)
		return section{at, count * width}
	}
	entries, references, outside := int64(h.Entries), int64(h.References), int64(h.Outside)
	names := entries + outside + 1
	if h.stripped() {
		names = 0
	}
	s.labelStarts = next(1+int64(h.Bases)+int64(h.Types)+1, 4)
	s.labelText = next(int64(h.LabelBytes), 1)
	s.rows = next(entries, rowSize)
	s.offsets = next(entries, 8)
	s.idSlots = next(1<<h.SlotBits, 4)
	s.guidSlots = next(1<<h.SlotBits, 4)
	s.refStarts = next(entries+1, 4)
	s.refIDs = next(references, 8)
	s.refModes = next(references, 1)
	s.outsideIDs = next(outside, 8)
	s.nameStarts = next(names, 4)
	s.nameText = next(int64(h.NameBytes), 1)
	if h.isPatch() {
		s.digests = next(2, sha256.Size)
		s.deletedIDs = next(int64(h.Deleted), 8)
	}
	s.pageSums = next((end+indexPage-1)/indexPage, 8)
	s.headEnd = end
	return s
}

// page is the part of the index that lies in the file's page p.
func (s *sections) page(p int64) section {
	start := max(p*indexPage, headerSize)
	return section{start, min((p+1)*indexPage, s.pageSums.start) - start}
}

// The fields of a row.
const (
	rowID          = 0
	rowGUID        = 8
	rowChecksum    = 24
	rowPlainSize   = 40
	rowStoredSize  = 48
	rowType        = 56
	rowCompression = 60
	rowFlags       = 61
)

// scatter spreads keys over a hash table: 2^64 divided by the golden ratio.
const scatter = 0x9e3779b97f4a7c15

func (g GUID) key() uint64 {
	return binary.BigEndian.Uint64(g[:])*scatter + binary.BigEndian.Uint64(g[8:])
}

func (h *header) firstSlot(key uint64) int64 { return int64(key * scatter >> (64 - h.SlotBits)) }

func (h *header) nextSlot(slot int64) int64 { return (slot + 1) & (1<<h.SlotBits - 1) }

// slotBits sizes a hash table so that it is at most half full.
func slotBits(entries int) uint32 { return uint32(bits.Len(uint(max(entries, 1)-1))) + 1 }

func checksum(b []byte) [16]byte { return xxh3.Hash128(b).Bytes() }

func pageChecksum(b []byte) uint64 { return xxh3.Hash128(b).Lo }

func alignUp(n, to int64) int64 { return (n + to - 1) &^ (to - 1) }

func validAlignment(n int64) bool { return n > 0 && n <= maxAlignment && n&(n-1) == 0 }

func validText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}
