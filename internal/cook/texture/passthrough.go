package texture

import (
	"encoding/binary"
	"slices"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/vkformat"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/image"
)

// offerBlocks gives the picture all the images of a DDS or KTX2, and lets their
// levels pass as they are. Errors are about that input.
func (pic *picture) offerBlocks(job *cook.Job, input int, header image.Header, o options) error {
	s, err := header.Stored(job.Inputs[input])
	if s == nil {
		return err
	}
	pic.stored, pic.layers, pic.faces = s, s.Layers, s.Faces
	pic.image = func(i int) (codec.Image, error) {
		img, err := s.Decode(i, job.Threads)
		if err == nil && o.Usage == "normal" && s.LacksBlue() {
			img.RebuildZ()
		}
		return img, about(input, err)
	}
	pic.half = func(i int) (codec.HalfImage, error) {
		img, err := s.DecodeHalf(i, job.Threads)
		return img, about(input, err)
	}
	if s.Format.Number == vkformat.BC1Opaque {
		if err := adoptOpaqueBC1(s); err != nil {
			return err
		}
	}

	first := 0 // the source's level that is the texture's level 0
	pic.passes = func(p *plan) int {
		var ok bool
		first, ok = p.firstPassing(s)
		switch {
		case !ok:
			return 0
		case p.Cutoff > 0:
			return 1 // the source's own mips need not keep the coverage
		}
		return s.Levels - first
	}
	pic.blocks = func(i, level int) ([]byte, error) {
		blocks, err := s.Blocks(i, first+level)
		return blocks, about(input, err)
	}
	return nil
}

// firstPassing returns the largest of the source's levels that can be the texture's
// level 0 as it is.
func (o options) firstPassing(s *image.Stored) (level int, ok bool) {
	f := formats[o.Format]
	if s == nil || s.Format.Number != f.cooked.VkFormat(false) || !s.Plain() || o.FlipGreen || o.Premultiply {
		return 0, false
	}
	for level := range s.Levels {
		if width, height := s.Size(level); max(width, height) <= o.MaxSize {
			return level, width%f.multiple == 0 && height%f.multiple == 0 && (level == 0 || o.Cutoff == 0)
		}
	}
	return 0, false
}

// preferStored returns the source's own format where the platform reads it, it
// suits the usage and its blocks can pass, since encoding again could only lose.
// Otherwise it returns the format already chosen.
func (o options) preferStored(s *image.Stored) string {
	leastChannels := map[string]int{"data": 1, "normal": 2, "color": 3, "hdr": 3}[o.Usage]
	for _, name := range names(formats) {
		own, f := o, formats[name]
		own.Format = name
		if _, ok := own.firstPassing(s); ok && f.family == o.Family && f.channels >= leastChannels && f.isFloat() == (o.Usage == "hdr") {
			return name
		}
	}
	return o.Format
}

// adoptOpaqueBC1 renames Vulkan's BC1 without alpha as the BC1 that textures use,
// unless some texel is the black that would turn transparent.
func adoptOpaqueBC1(s *image.Stored) error {
	for level := range s.Levels {
		for i := range s.Layers * s.Faces {
			blocks, err := s.Blocks(i, level)
			if err != nil {
				return err
			}
			for b := range slices.Chunk(blocks, 8) {
				threeColors := binary.LittleEndian.Uint16(b) <= binary.LittleEndian.Uint16(b[2:])
				if indices := binary.LittleEndian.Uint32(b[4:]); threeColors && indices&(indices>>1)&0x55555555 != 0 {
					return nil
				}
			}
		}
	}
	s.Format.Number = vkformat.BC1
	return nil
}
