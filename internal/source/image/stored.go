package image

import (
	"cmp"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/vkformat"
	"github.com/abuild/abuild/internal/parallel"
)

// maxLayers is what Direct3D and common Vulkan drivers allow in an array.
const maxLayers = 2048

// Stored is a source that holds its texels as a GPU does: a DDS or a KTX2. Its
// images are numbered layer·Faces+face. Only one goroutine may use it at a time.
type Stored struct {
	Format                vkformat.Format
	Width, Height         int
	Layers, Faces, Levels int
	// Linear says that the file is known not to hold sRGB color.
	Linear        bool
	Premultiplied bool

	// swizzle, if set, names the source of each channel, from "rgba01".
	swizzle      string
	flipX, flipY bool
	leastSize    int64
	scratch      int64 // the most that read holds
	kind         *format
	// read fills dst from one level of one image, starting at a byte of it.
	read func(dst []byte, image, level int, at int64) error
}

// Stored returns nil for a file that is not a DDS or a KTX2.
func (h Header) Stored(file *io.SectionReader) (s *Stored, err error) {
	switch h.format {
	case &ddsFormat:
		s, err = openDDS(file)
	case &ktx2Format:
		s, err = openKTX2(file)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, h.format.explain(err)
	}
	s.kind = h.format
	return s, nil
}

// storedFormat returns the row of a container, whose first image stands for it.
func storedFormat(name, magic string, open func(*io.SectionReader) (*Stored, error)) format {
	return format{
		name: name, magic: startsWith(magic),
		header: func(file *io.SectionReader) (Header, error) {
			s, err := open(file)
			if err != nil {
				return Header{}, err
			}
			return s.header(), nil
		},
		decode: func(file *io.SectionReader, threads int) (codec.Image, error) {
			s, err := open(file)
			if err != nil {
				return codec.Image{}, err
			}
			return s.decode(0, threads)
		},
		decodeHalf: func(file *io.SectionReader, threads int) (codec.HalfImage, error) {
			s, err := open(file)
			if err != nil {
				return codec.HalfImage{}, err
			}
			return s.decodeHalf(0, threads)
		},
	}
}

// setShape checks the counts that a header claims. It reports false for a size
// that ReadHeader will refuse, and with which nothing may be reckoned.
func (s *Stored) setShape(width, height, layers, faces, levels uint32) (usable bool, err error) {
	s.Width, s.Height = int(min(width, 1<<31-1)), int(min(height, 1<<31-1))
	switch {
	case min(width, height) == 0 || max(width, height) > MaxSide:
		return false, nil
	case layers > maxLayers:
		return false, unsupported(fmt.Sprintf("an array of %d layers, past the limit of %d", layers, maxLayers))
	case faces != 1 && faces != 6:
		return false, fmt.Errorf("it has %d faces", faces)
	case faces == 6 && width != height:
		return false, fmt.Errorf("it is a cube map of %d×%d faces, which are not square", width, height)
	case int64(levels) > int64(bits.Len32(max(width, height))):
		return false, fmt.Errorf("it claims %d mips, more than %d×%d can have", levels, width, height)
	}
	s.Layers, s.Faces, s.Levels = max(int(layers), 1), int(faces), max(int(levels), 1)
	return true, nil
}

func (s *Stored) header() Header {
	h := Header{Width: s.Width, Height: s.Height, Orientation: Upright, HDR: s.Format.DecodeHalf != nil, leastSize: s.leastSize}
	alpha := s.channels()[3]
	h.Opaque = alpha == '1' || alpha == 'a' && s.Format.Channels < 4
	texels := int64(s.Width) * int64(s.Height)
	h.Memory = 4 * texels
	if h.HDR {
		h.Memory *= 2
	}
	h.Memory += (16+8)*min(texels, 2*bandTexels) + s.scratch
	return h
}

// channels returns the swizzle. One channel alone is grey, as in an image viewer.
func (s *Stored) channels() string {
	if s.Format.Channels == 1 {
		return cmp.Or(s.swizzle, "rrr1")
	}
	return cmp.Or(s.swizzle, "rgba")
}

// Plain reports whether a GPU would show the blocks as the file means them, with
// no flip and no swizzle.
func (s *Stored) Plain() bool {
	n := s.Format.Channels
	channels := s.channels()
	return !s.flipX && !s.flipY && channels[:n] == "rgba"[:n] && (channels[3] == 'a' || channels[3] == '1')
}

// LacksBlue reports whether the images have red and green alone.
func (s *Stored) LacksBlue() bool {
	blue := s.channels()[2]
	return blue == '0' || blue == 'b' && s.Format.Channels == 2
}

// Size returns a level's width and height.
func (s *Stored) Size(level int) (width, height int) {
	return max(s.Width>>level, 1), max(s.Height>>level, 1)
}

func (s *Stored) levelBytes(level int) int64 { return s.Format.Size(s.Size(level)) }

// Blocks returns one level of one image as it is stored.
func (s *Stored) Blocks(image, level int) ([]byte, error) {
	blocks := make([]byte, s.levelBytes(level))
	return blocks, s.explain(s.read(blocks, image, level, 0))
}

// Decode returns level 0 of one image, upright.
func (s *Stored) Decode(image, threads int) (codec.Image, error) {
	img, err := s.decode(image, threads)
	return img, s.explain(err)
}

// DecodeHalf is Decode for an HDR source.
func (s *Stored) DecodeHalf(image, threads int) (codec.HalfImage, error) {
	img, err := s.decodeHalf(image, threads)
	return img, s.explain(err)
}

func (s *Stored) explain(err error) error {
	if err == nil {
		return nil
	}
	return s.kind.explain(err)
}

func (s *Stored) decode(image, threads int) (codec.Image, error) {
	pix, err := decodeStored(s, image, threads, 255, func(data []byte, rows int) []byte {
		return s.Format.Decode(data, s.Width, rows).Pix
	})
	return codec.Image{Pix: pix, Width: s.Width, Height: s.Height, Stride: 4 * s.Width}, err
}

func (s *Stored) decodeHalf(image, threads int) (codec.HalfImage, error) {
	pix, err := decodeStored(s, image, threads, codec.HalfOne, func(data []byte, rows int) []uint16 {
		return s.Format.DecodeHalf(data, s.Width, rows).Pix
	})
	return codec.HalfImage{Pix: pix, Width: s.Width, Height: s.Height, Stride: 4 * s.Width}, err
}

// bandTexels is about how much of an image is read at once.
const bandTexels = 1 << 19

// decodeStored reads an image in bands, and decodes each band's block rows on many
// threads.
func decodeStored[T byte | uint16](s *Stored, image, threads int, one T, decode func(data []byte, rows int) []T) ([]T, error) {
	var pix []T
	f, stride := s.Format, 4*s.Width
	bandRows := min(max(bandTexels/s.Width/f.Height, 1)*f.Height, s.Height)
	band := make([]byte, f.Size(s.Width, bandRows))
	for top := 0; top < s.Height; top += bandRows {
		rows := min(bandRows, s.Height-top)
		if err := s.read(band[:f.Size(s.Width, rows)], image, 0, f.Size(s.Width, top)); err != nil {
			return nil, err
		}
		if pix == nil {
			pix = make([]T, stride*s.Height)
		}
		parallel.Rows(threads, (rows+f.Height-1)/f.Height, s.Width*f.Height, func(from, to int) {
			from, to = from*f.Height, min(to*f.Height, rows)
			y := top + from
			for row := range slices.Chunk(decode(band[f.Size(s.Width, from):f.Size(s.Width, to)], to-from), stride) {
				place := y
				if s.flipY {
					place = s.Height - 1 - y
				}
				arrange(pix[place*stride:][:stride], row, s.channels(), s.flipX, one)
				y++
			}
		})
	}
	return pix, nil
}

func arrange[T byte | uint16](dst, src []T, swizzle string, mirror bool, one T) {
	if swizzle == "rgba" && !mirror {
		copy(dst, src)
		return
	}
	var from [4]int
	for c := range from {
		from[c] = strings.IndexByte("rgba01", swizzle[c])
	}
	for i := 0; i < len(src); i += 4 {
		texel, place := [6]T{src[i], src[i+1], src[i+2], src[i+3], 0, one}, i
		if mirror {
			place = len(dst) - 4 - i
		}
		for c, source := range from {
			dst[place+c] = texel[source]
		}
	}
}

// readStored fills dst from a place in a file.
func readStored(file *io.SectionReader, dst []byte, at int64) error {
	_, err := io.ReadFull(markingReader{io.NewSectionReader(file, at, int64(len(dst)))}, dst)
	return err
}
