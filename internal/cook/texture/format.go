package texture

import (
	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/astc"
	"github.com/abuild/abuild/internal/codec/bc7"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/parallel"
)

// format is one that the cooker can write.
type format struct {
	cooked cooked.TextureFormat
	// encode is nil where texels are stored as they are.
	encode func(dst []byte, src codec.Image, srgb bool, quality codec.Quality)
	// multiple is what Direct3D and WebGPU demand that level 0's sides divide by.
	multiple int
}

var formats = map[string]format{
	"rgba8":   {cooked.TextureFormatRgba8, nil, 1},
	"bc7":     {cooked.TextureFormatBc7, encodeBC7, 4},
	"astc4x4": {cooked.TextureFormatAstc4x4, encodeASTC(4), 1},
	"astc6x6": {cooked.TextureFormatAstc6x6, encodeASTC(6), 1},
}

func encodeBC7(dst []byte, src codec.Image, _ bool, quality codec.Quality) {
	bc7.Encode(dst, src, quality)
}

func encodeASTC(side int) func([]byte, codec.Image, bool, codec.Quality) {
	return func(dst []byte, src codec.Image, srgb bool, quality codec.Quality) {
		astc.Encode(dst, src, astc.Options{BlockWidth: side, BlockHeight: side, SRGB: srgb, Quality: quality})
	}
}

// A strip is large enough to be worth a write, and small enough that the threads
// end together.
const (
	leastStripTexels = 1 << 13
	mostStripTexels  = 1 << 19
	stripsPerThread  = 16
)

// writeLevels encodes the levels into the texture's reserved texels. The strips
// of all levels share one queue, so no thread waits at the end of a level.
func (p *plan) writeLevels(texture *cooked.Texture, levels []codec.Image, threads int) error {
	type strip struct {
		level, top int
		image      codec.Image
	}
	block := p.format.cooked.Block()
	texels := min(max(p.width*p.height/(threads*stripsPerThread), leastStripTexels), mostStripTexels)
	var strips []strip
	for i, level := range levels {
		rows := max(texels/level.Width/block.Height, 1) * block.Height
		for top := 0; top < level.Height; top += rows {
			part := level
			part.Height = min(rows, level.Height-top)
			part.Pix = level.Pix[top*level.Stride:][:part.Height*level.Stride]
			strips = append(strips, strip{i, top, part})
		}
	}

	// Each thread at work holds one buffer, so that encoded texels never pile up.
	buffers := make(chan []byte, threads)
	for range threads {
		buffers <- nil
	}
	errs := make([]error, len(strips))
	parallel.For(threads, len(strips), func(i int) {
		s := strips[i]
		data := s.image.Pix
		if p.format.encode != nil {
			data = append((<-buffers)[:0], make([]byte, block.Size(s.image.Width, s.image.Height))...)
			defer func() { buffers <- data }()
			p.format.encode(data, s.image, p.usage.color, qualities[p.Quality])
		}
		_, errs[i] = texture.Mips[s.level].Texels.WriteAt(data, block.Size(s.image.Width, s.top))
	})
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
