package mesh

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"

	"github.com/abuild/abuild/internal/cooked"
)

// pieceSize bounds how much of a buffer is in memory at once.
const pieceSize = 256 << 10

// write writes a mesh that is laid out, and fills its buffers from the draws.
func write(out io.WriterAt, m *cooked.Mesh, draws []*draw, order cooked.Order) error {
	w, err := cooked.Begin(out, m, order)
	if err != nil {
		return err
	}
	vertices, indices := newFiller(&m.Vertices, order), newFiller(&m.Indices, order)
	for i, d := range draws {
		s := &m.Submeshes[i]
		vertices.putVertices(s.Attributes, d.streams, d.vertices())
		for j, morph := range s.Morphs {
			vertices.putVertices([]cooked.VertexAttribute{morph.Attribute}, d.streams[len(s.Attributes)+j:], d.vertices())
		}
		indices.skipTo(s.IndexOffset)
		indices.putIndices(d.indices, int(s.IndexFormat))
		for _, l := range d.levels {
			indices.putIndices(l.indices, int(s.IndexFormat))
		}
	}
	if err := errors.Join(vertices.flush(), indices.flush()); err != nil {
		return err
	}
	return w.Close()
}

// filler writes a reserved buffer from front to back.
type filler struct {
	to        *cooked.Bulk[byte]
	bigEndian bool
	piece     []byte
	written   int64
	err       error
}

func newFiller(to *cooked.Bulk[byte], order cooked.Order) *filler {
	return &filler{to: to, bigEndian: order == cooked.Big, piece: make([]byte, 0, min(to.Len(), pieceSize))}
}

func (f *filler) flush() error {
	if f.err == nil {
		_, f.err = f.to.WriteAt(f.piece, f.written)
	}
	f.written, f.piece = f.written+int64(len(f.piece)), f.piece[:0]
	return f.err
}

// next returns the zeroed room for up to count items that come next, and at least one.
func (f *filler) next(count, size int) []byte {
	if cap(f.piece)-len(f.piece) < size {
		_ = f.flush() // the last one reports it
	}
	start := len(f.piece)
	f.piece = f.piece[:start+size*min(count, (cap(f.piece)-start)/size)]
	clear(f.piece[start:])
	return f.piece[start:]
}

func (f *filler) skipTo(offset uint32) {
	if gap := int(int64(offset)-f.written) - len(f.piece); gap > 0 {
		f.next(1, gap)
	}
}

// putVertices interleaves attributes, whose values are in the first of streams.
func (f *filler) putVertices(attributes []cooked.VertexAttribute, streams []stream, count int) {
	start, stride := attributes[0].Offset, int(attributes[0].Stride)
	f.skipTo(start)
	for done := 0; done < count; {
		out := f.next(count-done, stride)
		n := len(out) / stride
		for i := range attributes {
			a, s := &attributes[i], &streams[i]
			f.putValues(out[a.Offset-start:], a, s.values[done*s.width:][:n*s.width])
		}
		done += n
	}
}

func (f *filler) putValues(out []byte, a *cooked.VertexAttribute, values []float32) {
	width, size, stride, swap := int(a.Components), a.Component.Size(), int(a.Stride), f.bigEndian
	for c := range width {
		at, e := c*size, (&format{a.Component, a.Scale, a.Bias}).encoder(c)
		switch size {
		case 1:
			for i := c; i < len(values); i, at = i+width, at+stride {
				out[at] = byte(e.encode(values[i]))
			}
		case 2:
			for i := c; i < len(values); i, at = i+width, at+stride {
				put16(out[at:], uint16(e.encode(values[i])), swap)
			}
		default:
			for i := c; i < len(values); i, at = i+width, at+stride {
				put32(out[at:], math.Float32bits(values[i]), swap)
			}
		}
	}
}

func (f *filler) putIndices(indices []uint32, size int) {
	for len(indices) > 0 {
		out := f.next(len(indices), size)
		for i, v := range indices[:len(out)/size] {
			if size == 2 {
				put16(out[2*i:], uint16(v), f.bigEndian)
			} else {
				put32(out[4*i:], v, f.bigEndian)
			}
		}
		indices = indices[len(out)/size:]
	}
}

func put16(out []byte, word uint16, bigEndian bool) {
	if bigEndian {
		word = bits.ReverseBytes16(word)
	}
	binary.LittleEndian.PutUint16(out, word)
}

func put32(out []byte, word uint32, bigEndian bool) {
	if bigEndian {
		word = bits.ReverseBytes32(word)
	}
	binary.LittleEndian.PutUint32(out, word)
}
