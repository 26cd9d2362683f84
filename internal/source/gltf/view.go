package gltf

import (
	"cmp"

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
		if c.where = Place("buffer", i, ""); b.ByteLength < 0 || b.ByteLength > MaxBuffer {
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
		if size := from.Count * from.ByteStride; v.ByteLength < 0 || size < v.ByteLength || size > MaxBuffer {
			c.failf("has %d bytes, and its meshopt stream claims %d", v.ByteLength, size)
		}
	}
	for i := range f.Buffers {
		f.Buffers[i].fallback = replaced[Int(i)] && !read[Int(i)]
	}
}

func (f *File) view(index Int) ([]byte, error) {
	v := &f.BufferViews[index]
	from := v.compressed()
	if from == nil {
		return f.span(v.Buffer, v.ByteOffset, v.ByteLength)
	}
	if data, ok := f.decoded[index]; ok {
		return data, nil
	}
	data, err := f.span(from.Buffer, from.ByteOffset, from.ByteLength)
	if err != nil {
		return nil, err
	}
	where := Place("buffer view", int(index), "")
	if err := f.spend(where, int64(from.Count*from.ByteStride/4)); err != nil {
		return nil, err
	}
	if data, err = from.stream().Decode(data); err != nil {
		return nil, errorf(where, "its meshopt stream cannot be read: %v", err)
	}
	f.decoded[index] = data[:v.ByteLength]
	return f.decoded[index], nil
}

func (f *File) span(buffer, offset, length Int) ([]byte, error) {
	if f.buffers[buffer] == nil {
		return nil, errorf(Place("buffer", int(buffer), ""), "has no URI, and is not a GLB's binary chunk")
	}
	return f.buffers[buffer][offset:][:length], nil
}
