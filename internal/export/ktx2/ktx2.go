// Package ktx2 writes textures in Khronos's KTX 2.0 container.
package ktx2

import (
	"encoding/binary"
	"fmt"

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
	l, ok := layouts[t.Format]
	if !ok {
		return nil, fmt.Errorf("abuild cannot write a texture of format %s as KTX2", t.Format)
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
	size := int(descriptorAt) + len(descriptor) + len(metadata)
	for _, level := range levels {
		size += len(level.Texels.Items) + 16
	}

	file := append(make([]byte, 0, size), identifier...)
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
	for i := len(levels) - 1; i >= 0; i-- {
		file = pad(file, max(t.Format.Block().Bytes, 4))
		texels, entry := levels[i].Texels.Items, file[headerSize+levelEntrySize*i:]
		le.PutUint64(entry, uint64(len(file)))
		le.PutUint64(entry[8:], uint64(len(texels)))
		le.PutUint64(entry[16:], uint64(len(texels)))
		file = append(file, texels...)
	}
	return file, nil
}

func pad(b []byte, multiple int) []byte {
	return append(b, make([]byte, (multiple-len(b)%multiple)%multiple)...)
}
