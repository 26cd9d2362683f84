package psd

import (
	"errors"
	"io"
	"iter"
	"strings"
)

// cursor reads big-endian fields from a part of the file. The first error is kept
// in err, which the cursors of sections share; after it, all fields are zero and
// nothing is left.
type cursor struct {
	file    io.ReaderAt
	at, end int64
	inner   bool
	err     *error

	// The last piece read, since fields are small and close together.
	piece   []byte
	pieceAt int64
}

func (c *cursor) left() int64 {
	if *c.err != nil {
		return 0
	}
	return c.end - c.at
}

func (c *cursor) skip(n int64) {
	switch {
	case *c.err != nil:
	case n >= 0 && n <= c.left():
		c.at += n
	case c.inner:
		*c.err = errors.New("a part of it is longer than its section")
	default:
		*c.err = io.ErrUnexpectedEOF
	}
}

// section returns a cursor for the next n bytes, and moves past them.
func (c *cursor) section(n int64) cursor {
	part := *c
	c.skip(n)
	part.end, part.inner = c.at, true
	return part
}

func (c *cursor) bytes(n int) []byte {
	at := c.at
	c.skip(int64(n))
	if *c.err == nil && c.at > c.pieceAt+int64(len(c.piece)) {
		c.piece, c.pieceAt = make([]byte, min(int64(max(n, 4096)), c.end-at)), at
		_, *c.err = io.ReadFull(io.NewSectionReader(c.file, at, c.end-at), c.piece)
	}
	if *c.err != nil || n == 0 {
		return make([]byte, n)
	}
	return c.piece[at-c.pieceAt:][:n]
}

// rest returns what is left, up to a limit.
func (c *cursor) rest(limit int64) []byte { return c.bytes(int(min(c.left(), limit))) }

func (c *cursor) number(size int) int64 { return bigEndian(c.bytes(size)) }
func (c *cursor) u8() int               { return int(c.number(1)) }
func (c *cursor) u16() int              { return int(c.number(2)) }
func (c *cursor) u32() int64            { return c.number(4) }
func (c *cursor) i32() int              { return int(int32(c.number(4))) }

func (c *cursor) length(wide bool) int64 {
	if wide {
		return c.number(8)
	}
	return c.u32()
}

func bigEndian(field []byte) (n int64) {
	for _, b := range field {
		n = n<<8 | int64(b)
	}
	return n
}

// wideKeys are the blocks whose length takes eight bytes in a PSB.
const wideKeys = "LMsk Lr16 Lr32 Layr Mt16 Mt32 Mtrn Alph FMsk lnk2 lnk3 lnkE FEid FXid FELS PxSD pths extd extn cinf artd"

// blocks yields tagged blocks by their keys, and stops at anything that is not
// one. Writers differ on padding, so it is told by being zeros.
func (c *cursor) blocks(wide bool) iter.Seq2[string, cursor] {
	return func(yield func(string, cursor) bool) {
		for c.left() >= 12 {
			next := *c
			if next.u8() == 0 {
				*c = next
				continue
			}
			signature := string(next.bytes(3))
			key := string(next.bytes(4))
			size := next.length(wide && next.left() >= 8 && (signature == "B64" || strings.Contains(wideKeys, key)))
			if signature != "BIM" && signature != "B64" || size < 0 || size > next.left() {
				return
			}
			*c = next
			if !yield(key, c.section(size)) {
				return
			}
		}
	}
}
