package wire

import (
	"fmt"
	"io"
	"reflect"

	"github.com/abuild/abuild/internal/schema"
)

// Writer is an asset that lacks only its reserved bulk data and its header.
type Writer struct {
	t       *schema.Type
	order   Order
	payload *blockWriter
}

// piece is one bulk array.
type piece struct {
	t       *schema.Type
	pointer place
	count   int64
	held    []byte
	stream  *stream

	w      *Writer
	offset int64 // in the asset
}

// swapChunk is about how much bulk data is copied at a time to be swapped.
const swapChunk = 1 << 20

func (p *piece) write(b []byte, index int64) error {
	item, at := p.t.Elem, p.offset+index*int64(p.t.Elem.Size)
	if !p.w.order.swapped(item) {
		return p.w.write(b, at)
	}
	scratch := make([]byte, min(len(b), schema.AlignUp(swapChunk, item.Size)))
	for len(b) > 0 {
		n := min(len(b), len(scratch))
		p.w.order.copyPlain(item, scratch, b[:n])
		if err := p.w.write(scratch[:n], at); err != nil {
			return err
		}
		b, at = b[n:], at+int64(n)
	}
	return nil
}

func (w *Writer) write(b []byte, offset int64) error { return w.payload.write(b, offset-headerSize) }

// Begin writes the value that root points at as an asset of type t, but for its
// reserved bulk data. Nothing is written if the value is invalid or too large.
func Begin(out io.WriterAt, t *schema.Type, root any, order Order) (*Writer, error) {
	e := &encoder{order: order}
	e.small[schema.Static] = make([]byte, t.Size)
	if err := e.value(t, reflect.ValueOf(root).Elem(), place{}, 0); err != nil {
		return nil, fmt.Errorf("cannot write this %s: %w", schema.Snake(t.Name), err)
	}
	return e.begin(out, t)
}

// begin places the sections and their bulk data, and writes all that is held.
func (e *encoder) begin(out io.WriterAt, t *schema.Type) (*Writer, error) {
	order := e.order
	var starts [schema.Sections]int64
	table, end := make([]byte, 8*schema.Sections), int64(staticStart)
	for s := range starts {
		starts[s] = schema.AlignUp(end, schema.BulkAlign)
		end = starts[s] + int64(len(e.small[s]))
		for _, p := range e.bulk[s] {
			p.offset = schema.AlignUp(end, schema.BulkAlign)
			e.point(p.t, p.pointer, p.offset-starts[s], p.count)
			if end = p.offset + targetSize(p.t, p.count); end > 1<<60 {
				return nil, ErrTooLarge
			}
		}
		order.put(table[8*s:], 4, uint64(starts[s]))
		order.put(table[8*s+4:], 4, uint64(end-starts[s]))
	}
	if end > maxAssetSize {
		return nil, fmt.Errorf("this %s would be %d bytes, and %w", schema.Snake(t.Name), end, ErrTooLarge)
	}
	w := &Writer{t: t, order: order, payload: newBlockWriter(out, headerSize, end-headerSize)}
	if err := w.write(table, headerSize); err != nil {
		return nil, err
	}
	end = staticStart
	for s, start := range starts {
		var err error
		if end, err = w.section(end, start, e.small[s], e.bulk[s]); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// section writes one section, with the padding since the last one's end, and
// returns its own end.
func (w *Writer) section(end, start int64, small []byte, bulk []*piece) (int64, error) {
	var zeros [schema.BulkAlign]byte
	if err := w.write(zeros[:start-end], end); err != nil {
		return 0, err
	}
	if err := w.write(small, start); err != nil {
		return 0, err
	}
	end = start + int64(len(small))
	for _, p := range bulk {
		if p.w = w; p.stream.reserved != 0 {
			p.stream.to = p
		}
		if err := w.write(zeros[:p.offset-end], end); err != nil {
			return 0, err
		}
		if err := p.write(p.held, 0); err != nil {
			return 0, err
		}
		end = p.offset + targetSize(p.t, p.count)
	}
	return end, nil
}

// Close writes the header. It fails if any reserved bulk data is missing.
func (w *Writer) Close() error {
	hash, err := w.payload.sum()
	if err != nil {
		return fmt.Errorf("cannot finish this %s: %w", schema.Snake(w.t.Name), err)
	}
	header := make([]byte, headerSize)
	w.order.put(header, 4, uint64(w.t.Magic))
	w.order.put(header[4:], 4, uint64(w.t.Version))
	if w.order == Big {
		w.order.put(header[8:], 2, flagBigEndian)
	}
	w.order.put(header[12:], 4, uint64(w.payload.size))
	w.order.put(header[16:], 8, hash)
	_, err = w.payload.out.WriteAt(header, 0)
	return err
}
