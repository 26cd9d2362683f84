package stage

import (
	"fmt"
	"slices"
)

// A Capture keeps the start and the end of what is written to it: the first
// error and the last words are what explain a failure.
type Capture struct {
	limit      int
	head, tail []byte
	total      int64
}

// NewCapture returns a Capture whose Bytes are at most limit long.
func NewCapture(limit int) *Capture { return &Capture{limit: limit} }

func (c *Capture) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	n := min(len(p), c.limit/2-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[n:]...)
	if extra := len(c.tail) - c.limit; extra > c.limit {
		c.tail = append(c.tail[:0], c.tail[extra:]...)
	}
	return len(p), nil
}

// Bytes returns what was kept, with a note in the place of what was not.
func (c *Capture) Bytes() []byte {
	if c.total <= int64(c.limit) {
		return slices.Concat(c.head, c.tail)
	}
	note := fmt.Appendf(nil, "\n[output cut: %d bytes in all]\n", c.total)
	room := c.limit - len(c.head)
	if len(note) > room {
		note = nil
	}
	return slices.Concat(c.head, note, c.tail[len(c.tail)-(room-len(note)):])
}
