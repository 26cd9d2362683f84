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
	descriptor, err := describe(t)
	if err != nil {
		return nil, err
	}
	levels := t.Mips[first:]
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
		1, // the size of the type whose byte order matters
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

// Numbers from the Khronos Data Format Specification.
const (
	descriptorVersion = 2

	modelRGBA = 1
	modelBC7  = 134
	modelASTC = 162

	primariesBT709    = 1
	transferLinear    = 1
	transferSRGB      = 2
	flagPremultiplied = 1

	channelAlpha    = 15
	qualifierLinear = 0x10
)

// layout is a color model and the channels that share a block's bits equally.
type layout struct {
	model    byte
	channels []byte
	upper    uint32 // the value that stands for one
}

var layouts = map[cooked.TextureFormat]layout{
	cooked.TextureFormatRgba8:   {modelRGBA, []byte{0, 1, 2, channelAlpha}, 255},
	cooked.TextureFormatBc7:     {modelBC7, []byte{0}, 0xffffffff},
	cooked.TextureFormatAstc4x4: {modelASTC, []byte{0}, 0xffffffff},
	cooked.TextureFormatAstc6x6: {modelASTC, []byte{0}, 0xffffffff},
}

// describe returns the data format descriptor: its length, and one basic block.
func describe(t *cooked.Texture) ([]byte, error) {
	l, ok := layouts[t.Format]
	if !ok {
		return nil, fmt.Errorf("abuild cannot write a texture of format %s as KTX2", t.Format)
	}
	// Values that are not color have no primaries.
	primaries, transfer, flags := byte(0), byte(transferLinear), byte(0)
	if t.Flags&cooked.TextureFlagsSrgb != 0 {
		primaries, transfer = primariesBT709, transferSRGB
	}
	if t.Flags&cooked.TextureFlagsPremultiplied != 0 {
		flags = flagPremultiplied
	}
	block, blockSize := t.Format.Block(), 24+16*len(l.channels)
	d := le.AppendUint32(nil, uint32(4+blockSize))
	d = le.AppendUint32(d, 0) // Khronos's basic block
	d = le.AppendUint16(le.AppendUint16(d, descriptorVersion), uint16(blockSize))
	d = append(d, l.model, primaries, transfer, flags)
	d = append(d, byte(block.Width-1), byte(block.Height-1), 0, 0)
	d = le.AppendUint64(d, uint64(block.Bytes)) // one plane of eight
	bits := 8 * block.Bytes / len(l.channels)
	for i, channel := range l.channels {
		if channel == channelAlpha && transfer == transferSRGB {
			channel |= qualifierLinear
		}
		d = append(le.AppendUint16(d, uint16(i*bits)), byte(bits-1), channel)
		d = le.AppendUint64(d, 0) // the sample's position, and the value for zero
		d = le.AppendUint32(d, l.upper)
	}
	return d, nil
}
