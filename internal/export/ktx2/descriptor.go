package ktx2

import (
	"math"

	"github.com/abuild/abuild/internal/cooked"
)

// Numbers from the Khronos Data Format Specification.
const (
	descriptorVersion = 2

	modelRGBA = 1
	modelBC1  = 128
	modelBC3  = 130
	modelBC4  = 131
	modelBC5  = 132
	modelBC6H = 133
	modelBC7  = 134
	modelETC2 = 161
	modelASTC = 162

	primariesBT709    = 1
	transferLinear    = 1
	transferSRGB      = 2
	flagPremultiplied = 1

	channelBC1WithAlpha = 1
	channelETC2Color    = 2
	channelAlpha        = 15

	qualifierLinear = 0x10
	qualifierSigned = 0x40
	qualifierFloat  = 0x80
)

// layout is a color model and the channels that share a block's bits equally.
type layout struct {
	model      byte
	qualifiers byte
	channels   []byte
}

var layouts = map[cooked.TextureFormat]layout{
	cooked.TextureFormatRgba8:   {modelRGBA, 0, []byte{0, 1, 2, channelAlpha}},
	cooked.TextureFormatR8:      {modelRGBA, 0, []byte{0}},
	cooked.TextureFormatRg8:     {modelRGBA, 0, []byte{0, 1}},
	cooked.TextureFormatRgba16f: {modelRGBA, qualifierFloat | qualifierSigned, []byte{0, 1, 2, channelAlpha}},
	cooked.TextureFormatBc1:     {modelBC1, 0, []byte{channelBC1WithAlpha}},
	cooked.TextureFormatBc3:     {modelBC3, 0, []byte{channelAlpha, 0}},
	cooked.TextureFormatBc4:     {modelBC4, 0, []byte{0}},
	cooked.TextureFormatBc5:     {modelBC5, 0, []byte{0, 1}},
	cooked.TextureFormatBc6h:    {modelBC6H, qualifierFloat, []byte{0}},
	cooked.TextureFormatBc7:     {modelBC7, 0, []byte{0}},
	cooked.TextureFormatEtc2:    {modelETC2, 0, []byte{channelETC2Color}},
	cooked.TextureFormatEtc2a:   {modelETC2, 0, []byte{channelAlpha, channelETC2Color}},
	cooked.TextureFormatEacR:    {modelETC2, 0, []byte{0}},
	cooked.TextureFormatEacRg:   {modelETC2, 0, []byte{0, 1}},
	cooked.TextureFormatAstc4x4: {modelASTC, 0, []byte{0}},
	cooked.TextureFormatAstc6x6: {modelASTC, 0, []byte{0}},
	cooked.TextureFormatAstc8x8: {modelASTC, 0, []byte{0}},
}

// describe returns the data format descriptor: its length, and one basic block.
func describe(t *cooked.Texture, l layout) []byte {
	// Values that are not color have no primaries.
	primaries, transfer, flags := byte(0), byte(transferLinear), byte(0)
	if t.Flags&cooked.TextureFlagsSrgb != 0 {
		transfer = transferSRGB
	}
	if transfer == transferSRGB || l.qualifiers&qualifierFloat != 0 && t.Usage.IsColor() {
		primaries = primariesBT709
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

	// The values that stand for the least and for one.
	bits := 8 * block.Bytes / len(l.channels)
	lower, upper := uint32(0), uint32(uint64(1)<<min(bits, 32)-1)
	if l.qualifiers&qualifierFloat != 0 {
		upper = math.Float32bits(1)
	}
	if l.qualifiers&qualifierSigned != 0 {
		lower = math.Float32bits(-1)
	}
	for i, channel := range l.channels {
		if channel == channelAlpha && transfer == transferSRGB {
			channel |= qualifierLinear
		}
		d = append(le.AppendUint16(d, uint16(i*bits)), byte(bits-1), channel|l.qualifiers)
		d = le.AppendUint32(d, 0) // the sample's position
		d = le.AppendUint32(le.AppendUint32(d, lower), upper)
	}
	return d
}
