package pak

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

// index reads a pak's index, checking each page on first use. It is safe for
// concurrent use.
type index struct {
	*header
	sections
	file io.ReaderAt

	mu    sync.Mutex
	pages map[int64][]byte

	scanOnce sync.Once
	scanned  map[ID]int64 // each ID's first row
	scanErr  error
}

// checkedPage returns the index's part of the file's page p.
func (x *index) checkedPage(p int64) ([]byte, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if b, ok := x.pages[p]; ok {
		return b, nil
	}
	s := x.page(p)
	b, sum := make([]byte, s.size), make([]byte, 8)
	if err := readFull(x.file, b, s.start); err != nil {
		return nil, err
	}
	if err := readFull(x.file, sum, x.pageSums.start+8*p); err != nil {
		return nil, err
	}
	if pageChecksum(b) != x.order().Uint64(sum) {
		return nil, damaged("bytes %d to %d of the index do not match their checksum", s.start, s.start+s.size-1)
	}
	x.pages[p] = b
	return b, nil
}

func readFull(r io.ReaderAt, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return damaged("the file is cut short")
	}
	return err
}

// cursor makes a series of reads from an index. After the first error, which it
// keeps, every read gives nothing or zero.
type cursor struct {
	*index
	bytes binary.ByteOrder
	err   error
}

func (x *index) cursor() *cursor { return &cursor{index: x, bytes: x.order()} }

func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.err = damaged(format, args...)
	}
}

// read returns size bytes of a section, which must not be changed.
func (c *cursor) read(s section, offset, size int64) []byte {
	if offset < 0 || size < 0 || offset+size > s.size {
		c.fail("the index points outside its section at byte %d", s.start)
	}
	var out []byte
	for at, end := s.start+offset, s.start+offset+size; at < end && c.err == nil; {
		p := at / indexPage
		var b []byte
		if b, c.err = c.checkedPage(p); c.err != nil {
			return nil
		}
		b = b[at-c.page(p).start:]
		b = b[:min(int64(len(b)), end-at)]
		if int64(len(b)) == size {
			return b
		}
		out = append(out, b...)
		at += int64(len(b))
	}
	return out
}

func (c *cursor) u32(s section, i int64) int64 {
	if b := c.read(s, 4*i, 4); c.err == nil {
		return int64(c.bytes.Uint32(b))
	}
	return 0
}

func (c *cursor) u64(s section, i int64) uint64 {
	if b := c.read(s, 8*i, 8); c.err == nil {
		return c.bytes.Uint64(b)
	}
	return 0
}

// run returns run i of a section that starts cuts up.
func (c *cursor) run(starts, s section, i, width int64) []byte {
	start, end := c.u32(starts, i), c.u32(starts, i+1)
	return c.read(s, start*width, (end-start)*width)
}

func (c *cursor) text(starts, text section, i int64) string {
	if c.u32(starts, i+1)-c.u32(starts, i) > maxText+1 {
		c.fail("a string in the index has more than %d bytes", maxText)
	}
	b := c.run(starts, text, i, 1)
	if len(b) == 0 || b[len(b)-1] != 0 {
		c.fail("a string in the index has no end")
		return ""
	}
	return string(b[:len(b)-1])
}

func (c *cursor) label(i int64) string { return c.text(c.labelStarts, c.labelText, i) }

func (c *cursor) name(i int64) string {
	if c.stripped() {
		return ""
	}
	return c.text(c.nameStarts, c.nameText, i)
}

// find returns the number of the row that has want at field, or -1. It gives up
// after so many steps.
func (c *cursor) find(slots section, key uint64, field int64, want []byte, steps int64) (row int64, ended bool) {
	slot := c.firstSlot(key)
	for range steps {
		i := c.u32(slots, slot) - 1
		if i < 0 || string(c.read(c.rows, rowSize*i+field, int64(len(want)))) == string(want) {
			return i, true
		}
		slot = c.nextSlot(slot)
	}
	return -1, false
}

func (c *cursor) findGUID(g GUID) int64 {
	row, ended := c.find(c.guidSlots, g.key(), rowGUID, g[:], 1<<c.SlotBits)
	if !ended {
		c.fail("a hash table of the index has no empty slot")
	}
	return row
}

func (c *cursor) findID(id ID) int64 {
	var want [8]byte
	c.bytes.PutUint64(want[:], uint64(id))
	if row, ended := c.find(c.idSlots, uint64(id), rowID, want[:], longProbe); ended {
		return row
	}
	c.scanOnce.Do(c.scan)
	if row, ok := c.scanned[id]; ok && c.scanErr == nil {
		return row
	}
	c.err = cmp.Or(c.err, c.scanErr)
	return -1
}

func (x *index) scan() {
	c := x.cursor()
	x.scanned = map[ID]int64{}
	for i := int64(x.Entries) - 1; i >= 0 && c.err == nil; i-- {
		x.scanned[ID(c.u64(c.rows, rowSize/8*i))] = i
	}
	x.scanErr = c.err
}

// nameOf returns the name of an asset that is in the pak or referred to by it.
func (c *cursor) nameOf(id ID) string {
	if c.stripped() {
		return ""
	}
	if i := c.findID(id); i >= 0 {
		return c.name(i)
	}
	if i := c.search(c.outsideIDs, id); i >= 0 {
		return c.name(int64(c.Entries) + i)
	}
	return ""
}

// search returns the place of an ID in a section of ascending ones, or -1.
func (c *cursor) search(ids section, id ID) int64 {
	for low, high := int64(0), ids.size/8; low < high; {
		mid := (low + high) / 2
		switch at := ID(c.u64(ids, mid)); {
		case at == id && c.err == nil:
			return mid
		case at < id:
			low = mid + 1
		default:
			high = mid
		}
	}
	return -1
}
