package image

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/abuild/abuild/internal/codec"
	vk "github.com/abuild/abuild/internal/codec/vkformat"
)

var ddsFormat = storedFormat("DDS", `DDS `, openDDS)

// ddsHeader leaves out the flags that say which fields are set, and the pitch,
// since writers get those wrong. After it come any DX10 header or palette, and
// then each image with all its mips.
type ddsHeader struct {
	_                       [3]uint32
	Height, Width           uint32
	_                       uint32
	Depth, Levels           uint32
	_                       [12]uint32
	PixelFlags              uint32
	FourCC                  [4]byte
	Bits                    uint32
	Red, Green, Blue, Alpha uint32
	_                       uint32
	Caps2                   uint32
	_                       [3]uint32
}

type dx10Header struct{ Format, Dimension, Flags, Layers, AlphaMode uint32 }

const (
	ddsHasAlpha  = 0x3 // with color, or alone
	ddsFourCC    = 0x4
	ddsPalette   = 0x20
	ddsYUV       = 0x200
	ddsLuminance = 0x20000
	ddsSigned    = 0x80000
	ddsNormal    = 1 << 31 // NVIDIA's

	ddsCube     = 0x200
	ddsAllFaces = 0xfc00
	ddsVolume   = 0x200000

	dx10Volume        = 4
	dx10Cube          = 0x4
	dx10Premultiplied = 2
	dx10Opaque        = 3
)

func openDDS(file *io.SectionReader) (*Stored, error) {
	r := stream(file, 2048)
	var h ddsHeader
	if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
		return nil, err
	}
	s, start := new(Stored), int64(binary.Size(h))
	layers, cube, volume := uint32(1), h.Caps2&ddsCube != 0, h.Caps2&ddsVolume != 0
	var err error
	switch {
	case h.PixelFlags&ddsFourCC != 0 && string(h.FourCC[:]) == "DX10":
		var more dx10Header
		if err := binary.Read(r, binary.LittleEndian, &more); err != nil {
			return nil, err
		}
		start += int64(binary.Size(more))
		layers, cube, volume = more.Layers, more.Flags&dx10Cube != 0, more.Dimension == dx10Volume
		err = more.setFormat(s)
	case cube && h.Caps2&ddsAllFaces != ddsAllFaces:
		err = unsupported("a cube map with faces missing")
	case h.PixelFlags&ddsFourCC != 0:
		err = h.setNamedFormat(s)
	case h.PixelFlags&ddsPalette != 0 && h.Bits == 8:
		palette := make([]byte, 4*256)
		_, err = io.ReadFull(r, palette)
		start += int64(len(palette))
		s.Format = paletteFormat(palette)
	default:
		err = h.setMaskedFormat(s)
	}
	if err != nil {
		return nil, err
	}
	if volume && h.Depth > 1 {
		return nil, unsupported("a volume texture")
	}
	faces := uint32(1)
	if cube {
		faces = 6
	} else if layers <= 1 {
		// Nothing follows the mips of one image, so too high a count does no harm.
		h.Levels = min(h.Levels, uint32(bits.Len32(max(h.Width, h.Height))))
	}
	if usable, err := s.setShape(h.Width, h.Height, layers, faces, h.Levels); !usable {
		return s, err
	}

	offsets := make([]int64, s.Levels+1)
	for level := range s.Levels {
		offsets[level+1] = offsets[level] + s.levelBytes(level)
	}
	imageBytes := offsets[s.Levels]
	s.leastSize = start + imageBytes*int64(s.Layers*s.Faces)
	// Color is often stored as plain UNORM, so only the count of channels tells.
	s.Linear = s.Format.Channels <= 2 && h.PixelFlags&ddsLuminance == 0 || s.LacksBlue()
	s.read = func(dst []byte, image, level int, at int64) error {
		return readStored(file, dst, start+int64(image)*imageBytes+offsets[level]+at)
	}
	return s, nil
}

func (h *ddsHeader) setNamedFormat(s *Stored) error {
	name := string(h.FourCC[:])
	number := map[string]uint32{
		"DXT1": vk.BC1, "DXT2": vk.BC2, "DXT3": vk.BC2, "DXT4": vk.BC3, "DXT5": vk.BC3, "RXGB": vk.BC3,
		"ATI1": vk.BC4, "BC4U": vk.BC4, "BC4S": vk.BC4Signed, "ATI2": vk.BC5, "BC5U": vk.BC5, "BC5S": vk.BC5Signed,
		"ETC ": vk.ETC2, "ETC1": vk.ETC2, "ETC2": vk.ETC2,
	}[name]
	if number == 0 { // it may be a D3DFORMAT
		number = map[uint32]uint32{
			36: vk.RGBA16, 111: vk.R16F, 112: vk.RG16F, 113: vk.RGBA16F, 114: vk.R32F, 115: vk.RG32F, 116: vk.RGBA32F,
		}[binary.LittleEndian.Uint32(h.FourCC[:])]
	}
	var ok bool
	if s.Format, ok = vk.Lookup(number); !ok {
		return unsupported(fmt.Sprintf("FourCC %+q", name))
	}
	s.Premultiplied = name == "DXT2" || name == "DXT4"
	switch {
	case name == "RXGB":
		s.swizzle = "agb1"
	case name == "DXT5" && h.PixelFlags&ddsNormal != 0: // DXT5nm keeps x in alpha
		s.swizzle = "ag01"
	}
	return nil
}

func (h *ddsHeader) setMaskedFormat(s *Stored) error {
	switch {
	case h.PixelFlags&ddsYUV != 0:
		return unsupported("YUV")
	case h.Bits == 0 || h.Bits > 32 || h.Bits%8 != 0:
		return unsupported(fmt.Sprintf("%d bits to a texel", h.Bits))
	}
	masks := [4]uint64{uint64(h.Red), uint64(h.Green), uint64(h.Blue)}
	if h.PixelFlags&(ddsHasAlpha|ddsSigned) != 0 {
		masks[3] = uint64(h.Alpha)
	}
	if h.PixelFlags&ddsLuminance != 0 {
		// Pillow counts grey's bits three times, or writes masks outside the texel.
		if h.Bits > 16 && h.Green != 0 {
			h.Bits -= 16
		}
		masks[1], masks[2], s.swizzle = 0, 0, "rrra"
		if (masks[0]|masks[3])>>h.Bits != 0 {
			masks[0], masks[3] = 0xff, min(masks[3], 0xff00)&(1<<h.Bits-1)
		}
	}
	for _, mask := range masks {
		if run := mask >> bits.TrailingZeros64(mask); run&(run+1) != 0 || mask>>h.Bits != 0 {
			return fmt.Errorf("its channel mask %#x is no run of bits in a texel of %d", mask, h.Bits)
		}
	}
	if masks == [4]uint64{} {
		return errors.New("it has no channels")
	}
	s.Format = vk.Masked(int(h.Bits/8), masks, h.PixelFlags&ddsSigned != 0)
	if masks == [4]uint64{0xff, 0xff00, 0xff0000, 0xff000000} && h.PixelFlags&ddsSigned == 0 {
		s.Format.Number = vk.RGBA8
	}
	return nil
}

func paletteFormat(palette []byte) vk.Format {
	f := vk.Format{Width: 1, Height: 1, Bytes: 1, Channels: 4}
	f.Decode = func(data []byte, width, height int) codec.Image {
		pix := make([]byte, 0, 4*len(data))
		for _, index := range data {
			pix = append(pix, palette[4*int(index):][:4]...)
		}
		return codec.Image{Pix: pix, Width: width, Height: height, Stride: 4 * width}
	}
	return f
}

// dxgiFormats has the VkFormat of each run of DXGI_FORMAT numbers that are read
// alike: typeless, UNORM and sRGB.
var dxgiFormats = [...]struct{ first, last, number uint32 }{
	{1, 2, vk.RGBA32F}, {5, 6, vk.RGB32F}, {10, 10, vk.RGBA16F}, {11, 11, vk.RGBA16}, {15, 16, vk.RG32F},
	{23, 24, vk.A2BGR10}, {26, 26, vk.B10G11R11F}, {27, 29, vk.RGBA8}, {31, 31, vk.RGBA8Signed},
	{34, 34, vk.RG16F}, {35, 35, vk.RG16}, {37, 37, vk.RG16Signed}, {41, 41, vk.R32F}, {48, 49, vk.RG8},
	{51, 51, vk.RG8Signed}, {54, 54, vk.R16F}, {56, 56, vk.R16}, {60, 61, vk.R8}, {65, 65, vk.A8}, {67, 67, vk.E5BGR9},
	{70, 72, vk.BC1}, {73, 75, vk.BC2}, {76, 78, vk.BC3}, {79, 80, vk.BC4}, {81, 81, vk.BC4Signed},
	{82, 83, vk.BC5}, {84, 84, vk.BC5Signed}, {85, 85, vk.R5G6B5}, {86, 86, vk.A1RGB5}, {87, 88, vk.BGRA8},
	{90, 93, vk.BGRA8}, {94, 95, vk.BC6H}, {96, 96, vk.BC6HSigned}, {97, 99, vk.BC7}, {115, 115, vk.ARGB4},
}

func (h *dx10Header) setFormat(s *Stored) error {
	// Each ASTC footprint has four numbers: typeless, UNORM, sRGB and one unused.
	const firstASTC = 133
	var number uint32
	if n := h.Format - firstASTC; n < 2*vk.ASTCVariants && n%4 != 3 {
		number = vk.ASTC + n/4*2 + n%4/2
	}
	for _, run := range dxgiFormats {
		if h.Format >= run.first && h.Format <= run.last {
			number = run.number
		}
	}
	var ok bool
	if s.Format, ok = vk.Lookup(number); !ok {
		return unsupported(fmt.Sprintf("DXGI format %d", h.Format))
	}
	s.Premultiplied = h.AlphaMode&7 == dx10Premultiplied
	// The fourth byte of BGRX means nothing, nor does any alpha of a file that is
	// marked opaque.
	if h.Format == 88 || h.Format == 92 || h.Format == 93 || h.AlphaMode&7 == dx10Opaque && s.Format.Width == 1 && s.Format.Channels == 4 {
		s.swizzle = "rgb1"
	}
	return nil
}
