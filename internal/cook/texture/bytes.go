package texture

import (
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/parallel"
)

// cookBytes is cookPicture for 8-bit images and an 8-bit format.
func cookBytes(job *cook.Job, out io.WriterAt, o options, pic *picture) error {
	images, alpha := make([]codec.Image, pic.count()), false
	for i := range images {
		var err error
		if images[i], err = pic.image(i); err != nil {
			return err
		}
		alpha = alpha || mip.CountAlphas(images[i], job.Threads)[255] != int64(pic.width)*int64(pic.height)
	}
	p, err := newPlan(o, pic, alpha)
	if err != nil {
		return err
	}
	w, err := p.begin(job, out, pic)
	if err != nil {
		return err
	}
	for i, img := range images {
		levels := p.makeLevels(img, job)
		err := w.writeLevels(i, func(dst []byte, level, top, height int) {
			part := levels[level]
			part.Pix, part.Height = part.Pix[top*part.Stride:][:height*part.Stride], height
			if p.format.encode == nil {
				copy(dst, part.Pix)
			} else {
				p.format.encode(dst, part, p.usage.color, qualities[p.Quality])
			}
		})
		if err != nil {
			return err
		}
	}
	return w.close()
}

func estimateBytes(o options, pic *picture, threads int) int64 {
	p, err := newPlan(o, pic, false)
	if err != nil {
		return leastMemory
	}
	level0 := 4 * int64(p.width) * int64(p.height)
	total := pic.memory*int64(pic.count()) + level0
	if p.contentWidth != p.sourceWidth || p.contentHeight != p.sourceHeight {
		total += level0
	}
	if p.width != p.contentWidth || p.height != p.contentHeight {
		total += level0
	}
	return leastMemory + total + min(int64(max(threads, 1))*4<<20, total)
}

// makeLevels takes over img, and returns the texels of each level.
func (p *plan) makeLevels(img codec.Image, job *cook.Job) (levels []codec.Image) {
	if p.FlipGreen {
		flipGreen(img, job.Threads)
	}
	alphas := mip.CountAlphas(img, job.Threads)
	hasAlpha, visible := alphas[255] != alphas.AtLeast(0), alphas.AtLeast(1) > 0
	filter := mip.Filter{
		SRGB:   p.usage.color,
		Normal: p.Usage == "normal",
		// With no visible texel to take color from, the hidden color is the best.
		Opacity: p.Opacity && hasAlpha && visible,
		Wrap:    wraps[p.Wrap].filter,
		Threads: job.Threads,
	}
	resized := img.Width != p.contentWidth || img.Height != p.contentHeight
	if resized {
		img = filter.Resize(img, p.contentWidth, p.contentHeight)
	}
	if img.Width != p.width || img.Height != p.height {
		img = mip.Pad(img, p.width, p.height)
	}

	// Bleeding draws on the whole chain, even where only level 0 is kept.
	bleed := filter.Opacity && !p.Premultiply && (alphas[0] > 0 || resized || p.Cutoff > 0)
	levels = []codec.Image{img}
	if p.Mips || bleed {
		levels = filter.Chain(img)
	}
	for i, level := range levels[:p.levels] {
		if p.Cutoff > 0 && hasAlpha && (i > 0 || resized) {
			mip.KeepCoverage(level, alphas, p.Cutoff, job.Threads)
		}
		if p.Premultiply && hasAlpha {
			filter.Premultiply(level)
		}
	}
	if bleed {
		filter.Bleed(levels)
	}
	return levels[:p.levels]
}

func flipGreen(img codec.Image, threads int) {
	parallel.Rows(threads, img.Height, img.Width, func(from, to int) {
		for i := from*img.Stride + 1; i < to*img.Stride; i += 4 {
			img.Pix[i] = 255 - img.Pix[i]
		}
	})
}
