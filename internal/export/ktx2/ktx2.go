// Package ktx2 writes textures in Khronos's KTX 2.0 container.
package ktx2

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/cooked"
)

const (
	identifier     = "\xabKTX 20\xbb\r\n\x1a\n"
	headerSize     = 80
	levelEntrySize = 24
	// The one entry of metadata: a key and its value, each ending in NUL.
	writerEntry = "KTXwriter\x00abuild\x00"
)

var le = binary.LittleEndian

// Encode returns a file of the texture's levels from first on. Their sizes must
// have been checked against one another.
func Encode(t *cooked.Texture, first int) ([]byte, error) {
	head, starts, err := arrange(t, first)
	if err != nil {
		return nil, err
	}
	file := make([]byte, starts[0]+t.Mips[first].Texels.Len())
	copy(file, head)
	for i, start := range starts {
		copy(file[start:], t.Mips[first+i].Texels.Items)
	}
	return file, nil
}

// File is an output into which a texture is cooked as KTX2, with no asset between.
type File struct{ *os.File }

// BeginTexture makes the file all of t but its texels, and returns where each level's go.
func (f File) BeginTexture(t *cooked.Texture) (levels []io.WriterAt, err error) {
	head, starts, err := arrange(t, 0)
	if err != nil {
		return nil, err
	}
	// Cutting an empty file would make ext4 write it out when it is closed.
	if info, err := f.Stat(); err != nil || info.Size() > 0 {
		if err := f.Truncate(0); err != nil {
			return nil, err
		}
	}
	if err := atomicfile.Reserve(f.File, starts[0]+t.Mips[0].Texels.Len()); err != nil {
		return nil, err
	}
	for _, start := range starts {
		levels = append(levels, io.NewOffsetWriter(f, start))
	}
	_, err = f.WriteAt(head, 0)
	return levels, err
}

// arrange returns what comes before the texels, and where each level starts.
func arrange(t *cooked.Texture, first int) (file []byte, starts []int64, err error) {
	l, ok := layouts[t.Format]
	if !ok {
		return nil, nil, fmt.Errorf("abuild cannot write a texture of format %s as KTX2", t.Format)
	}
	descriptor, levels := describe(t, l), t.Mips[first:]
	typeSize := 1 // of the type whose byte order matters
	if l.model == modelRGBA {
		typeSize = t.Format.Block().Bytes / len(l.channels)
	}
	metadata := pad(append(le.AppendUint32(nil, uint32(len(writerEntry))), writerEntry...), 4)
	descriptorAt := uint32(headerSize + levelEntrySize*len(levels))
	layers := t.Layers
	if layers == 1 {
		layers = 0 // 1 would be an array of one
	}
	file = append(make([]byte, 0, descriptorAt), identifier...)
	for _, field := range []uint32{
		t.VkFormat,
		uint32(typeSize),
		levels[0].Width, levels[0].Height,
		0, // depth
		layers, uint32(t.Faces), uint32(len(levels)),
		0, // supercompression
		descriptorAt, uint32(len(descriptor)),
		descriptorAt + uint32(len(descriptor)), uint32(len(metadata)),
	} {
		file = le.AppendUint32(file, field)
	}
	file = append(append(file[:descriptorAt], descriptor...), metadata...)

	// The smallest level comes first in the file and last in the index.
	starts = make([]int64, len(levels))
	end, multiple := int64(len(file)), int64(max(t.Format.Block().Bytes, 4))
	for i := len(levels) - 1; i >= 0; i-- {
		size, entry := levels[i].Texels.Len(), file[headerSize+levelEntrySize*i:]
		starts[i] = (end + multiple - 1) / multiple * multiple
		end = starts[i] + size
		le.PutUint64(entry, uint64(starts[i]))
		le.PutUint64(entry[8:], uint64(size))
		le.PutUint64(entry[16:], uint64(size))
	}
	return file, starts, nil
}

func pad(b []byte, multiple int) []byte {
	return append(b, make([]byte, (multiple-len(b)%multiple)%multiple)...)
}
