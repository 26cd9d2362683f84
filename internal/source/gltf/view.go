package gltf

import (
	"cmp"
	"io"

	"github.com/abuild/abuild/internal/source/meshopt"
)

// BufferView is a range of a buffer.
type BufferView struct {
	Buffer     Int `json:"buffer"`
	ByteOffset Int `json:"byteOffset,omitempty"`
	ByteLength Int `json:"byteLength"`
	ByteStride Int `json:"byteStride,omitempty"`
	Target     Int `json:"target,omitempty"`
	Extensions struct {
		EXT *compressed `json:"EXT_meshopt_compression,omitempty"`
		KHR *compressed `json:"KHR_meshopt_compression,omitempty"`
	} `json:"extensions,omitzero"`
}

// compressed locates a meshopt stream that is read in place of a view's range.
type compressed struct {
	Buffer     Int    `json:"buffer"`
	ByteOffset Int    `json:"byteOffset"`
	ByteLength Int    `json:"byteLength"`
	ByteStride Int    `json:"byteStride"`
	Count      Int    `json:"count"`
	Mode       string `json:"mode"`
	Filter     string `json:"filter"`
}

func (v *BufferView) compressed() *compressed { return cmp.Or(v.Extensions.KHR, v.Extensions.EXT) }

func (c *compressed) stream() meshopt.Stream {
	return meshopt.Stream{Mode: c.Mode, Filter: c.Filter, Count: int(c.Count), Stride: int(c.ByteStride)}
}

// Buffer lies in a GLB's binary chunk, a data URI or another file.
type Buffer struct {
	URI        string `json:"uri,omitempty"`
	ByteLength Int    `json:"byteLength"`

	fallback bool // it only repeats what compressed views decode to
}

// External reports whether the buffer is a file of its own that must be read.
func (b *Buffer) External() bool { return isPath(b.URI) && !b.fallback }

func (f *File) checkViews(c *checker) {
	for i, b := range f.Buffers {
		if c.where = Place("buffer", i, ""); b.ByteLength < 0 || b.ByteLength > maxBuffer {
			c.failf("claims %d bytes, and the limit is 4 GiB", b.ByteLength)
		}
	}
	read, replaced := map[Int]bool{}, map[Int]bool{}
	within := func(buffer, offset, length Int) {
		if read[buffer] = true; !c.index("buffer", &buffer, len(f.Buffers)) {
			return
		}
		if size := f.Buffers[buffer].ByteLength; offset < 0 || length < 0 || offset+length > size {
			c.failf("%d bytes at %d lie outside buffer %d, which has %d", length, offset, buffer, size)
		}
	}
	for i, v := range f.BufferViews {
		c.where = Place("buffer view", i, "")
		if v.ByteStride < 0 || v.ByteStride > 1<<12 {
			c.failf("byteStride cannot be %d", v.ByteStride)
		}
		from := v.compressed()
		if from == nil {
			within(v.Buffer, v.ByteOffset, v.ByteLength)
			continue
		}
		replaced[v.Buffer] = true
		within(from.Buffer, from.ByteOffset, from.ByteLength)
		if err := from.stream().Check(int(from.ByteLength)); err != nil {
			c.failf("its meshopt stream cannot be read: %v", err)
		}
		if size := from.Count * from.ByteStride; v.ByteLength < 0 || size < v.ByteLength || size > maxBuffer {
			c.failf("has %d bytes, and its meshopt stream claims %d", v.ByteLength, size)
		}
	}
	for i := range f.Buffers {
		f.Buffers[i].fallback = replaced[Int(i)] && !read[Int(i)]
	}
}

func (f *File) view(index Int) (data []byte, err error) {
	if data, ok := f.views[index]; ok {
		return data, nil
	}
	if v := &f.BufferViews[index]; v.compressed() == nil {
		data, err = f.span(v.Buffer, v.ByteOffset, v.ByteLength)
	} else {
		data, err = f.decompress(Place("buffer view", int(index), ""), v)
	}
	if err == nil {
		f.views[index] = data
	}
	return data, err
}

func (f *File) decompress(where string, v *BufferView) ([]byte, error) {
	from := v.compressed()
	data, err := f.span(from.Buffer, from.ByteOffset, from.ByteLength)
	if err != nil {
		return nil, err
	}
	if err := f.spend(where, int64(from.Count*from.ByteStride/4)); err != nil {
		return nil, err
	}
	if data, err = from.stream().Decode(data); err != nil {
		return nil, errorf(where, "its meshopt stream cannot be read: %v", err)
	}
	return data[:v.ByteLength], nil
}

// span reads part of a buffer. Parts may overlap, so once they add up to all that
// the file has, they are cut from whole buffers.
func (f *File) span(buffer, offset, length Int) (_ []byte, err error) {
	source := f.sources[buffer]
	if source == nil {
		return nil, errorf(Place("buffer", int(buffer), ""), "has no URI, and is not a GLB's binary chunk")
	}
	if f.piecemeal += int64(length); f.piecemeal <= f.loaded {
		return readStart(io.NewSectionReader(source, int64(offset), int64(length)), int64(length))
	}
	if f.buffers[buffer] == nil {
		if f.buffers[buffer], err = readStart(source, int64(f.Buffers[buffer].ByteLength)); err != nil {
			return nil, err
		}
	}
	return f.buffers[buffer][offset:][:length], nil
}

// windowSize is how much of a large accessor is in memory at once.
const windowSize = 128 << 10

// eachPart visits all of an accessor, in runs of elements that each start at
// first. A large one passes through a window, since fresh memory for all of it
// would cost more than decoding does.
func (f *File) eachPart(index Int, visit func(first int, part array)) error {
	from := &f.Accessors[index]
	part := from.layout()
	if from.BufferView != nil && from.Sparse == nil && part.count*part.bytes() > windowSize {
		if v := &f.BufferViews[*from.BufferView]; v.compressed() == nil && f.sources[v.Buffer] != nil && f.views[*from.BufferView] == nil {
			part.stride, part.data = max(int(v.ByteStride), part.bytes()), make([]byte, windowSize)
			for first := 0; first < int(from.Count); first += part.count {
				part.count = min(int(from.Count)-first, windowSize/part.stride)
				window := part.data[:(part.count-1)*part.stride+part.bytes()]
				if n, err := f.sources[v.Buffer].ReadAt(window, int64(v.ByteOffset+from.ByteOffset)+int64(first*part.stride)); n < len(window) {
					return err
				}
				visit(first, part)
			}
			return nil
		}
	}
	a, err := f.array(index)
	if err == nil {
		visit(0, *a)
	}
	return err
}
