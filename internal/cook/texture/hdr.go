package texture

import (
	"encoding/binary"
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/bc6h"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/cooked"
)

// needsHDR reports whether the source or the texture holds floats.
func (p *plan) needsHDR(pic *picture) bool { return pic.hdr || p.format.isFloat() }

// cookHDR is cookPicture for those. Whether alpha is used may choose between the
// float formats, but never between those and the rest.
func cookHDR(job *cook.Job, out io.WriterAt, o options, pic *picture) error {
	p, err := newPlan(o, pic, false)
	if err != nil {
		return err
	}
	if !p.format.isFloat() {
		o.Usage = p.Usage
		return cookBytes(job, out, o, p.clamped(pic, job))
	}

	var images []mip.Halves
	var alphas []*mip.HalfAlphas
	alpha := false
	if !pic.opaque || pic.passes == nil || pic.passes(p) < p.levels {
		for i := range pic.count() {
			img, err := p.linear(pic, i, job.Threads)
			if err != nil {
				return err
			}
			var counts *mip.HalfAlphas
			if !pic.opaque {
				counts = img.Alphas(job.Threads)
			}
			if counts != nil && counts.AtLeast(codec.HalfOne) == counts.AtLeast(0) {
				counts = nil
			}
			images, alphas, alpha = append(images, img), append(alphas, counts), alpha || counts != nil
		}
	}
	if p, err = newPlan(o, pic, alpha); err != nil {
		return err
	}
	w, err := p.begin(job, out, p.inByteOrder(pic))
	if err != nil {
		return err
	}
	for i, img := range images {
		if w.passed == p.levels {
			break
		}
		if err := w.writeHalves(i, p.halfLevels(img, alphas[i], job.Threads)); err != nil {
			return err
		}
	}
	return w.close()
}

// halfLevels returns each level's finished texels. alphas is nil for an opaque image.
func (p *plan) halfLevels(img mip.Halves, alphas *mip.HalfAlphas, threads int) []mip.Halves {
	if p.FlipGreen {
		img = img.Map(func(row []uint16) {
			for i := 1; i < len(row); i += 4 {
				row[i] = codec.Half(1 - codec.Float(row[i]))
			}
		})
	}
	filter := mip.Filter{
		// With no visible texel to take color from, the hidden color is the best.
		Opacity: p.Opacity && alphas != nil && alphas.AtLeast(1) > 0,
		Wrap:    wraps[p.Wrap].filter,
		Threads: threads,
	}
	resized := img.Width != p.contentWidth || img.Height != p.contentHeight
	img = filter.ResizeHalves(img, p.contentWidth, p.contentHeight).Pad(p.width, p.height)

	// Bleeding draws on the whole chain, even where only level 0 is kept.
	bleed, length := filter.Opacity && !p.Premultiply && alphas[0] > 0, p.levels
	if bleed {
		length = mip.Count(p.width, p.height)
	}
	chain := filter.HalfChain(img, length)
	levels := make([]mip.Halves, p.levels)
	for i, level := range chain[:p.levels] {
		filtered := i > 0 || resized
		if bleed {
			level = filter.BleedHalves(level, chain[i+1:])
		}
		if filtered && p.Usage == "normal" {
			level = level.Renormalized()
		}
		if filtered && p.Cutoff > 0 && alphas != nil {
			level = level.WithCoverage(alphas, codec.Half(float32(p.Cutoff)/255), threads)
		}
		if p.Premultiply && alphas != nil {
			level = level.Premultiplied()
		}
		levels[i] = level
	}
	return levels
}

func (w *writer) writeHalves(i int, levels []mip.Halves) error {
	var bands []func(top, height int, use func(codec.HalfImage))
	for _, level := range levels {
		bands = append(bands, level.Bands())
	}
	return w.writeLevels(i, func(dst []byte, level, top, height int) {
		bands[level](top, height, func(band codec.HalfImage) {
			switch {
			case w.witness != nil:
				if level == 0 {
					w.witness.Halves(i, top, band)
				}
				top += band.Height
			case w.format.cooked == cooked.TextureFormatBc6h:
				bc6h.Encode(dst, band, qualities[w.Quality])
			default:
				putHalves(dst, band.Pix, w.swapsHalves())
			}
			dst = dst[w.format.cooked.Block().Size(band.Width, band.Height):]
		})
	})
}

// swapsHalves reports whether texels are big-endian. Blocks are bytes everywhere.
func (p *plan) swapsHalves() bool {
	return p.Order == cooked.Big && p.format.cooked == cooked.TextureFormatRgba16f
}

// inByteOrder turns the levels that pass through, which are little-endian in every
// source, to the platform's order.
func (p *plan) inByteOrder(pic *picture) *picture {
	if !p.swapsHalves() {
		return pic
	}
	swapped := *pic
	swapped.blocks = func(i, level int) ([]byte, error) {
		texels, err := pic.blocks(i, level)
		for at := 0; at+1 < len(texels); at += 2 {
			texels[at], texels[at+1] = texels[at+1], texels[at]
		}
		return texels, err
	}
	return &swapped
}

func putHalves(dst []byte, src []uint16, big bool) {
	for i, h := range src {
		if big {
			h = h<<8 | h>>8
		}
		binary.LittleEndian.PutUint16(dst[2*i:], h)
	}
}

func estimateHDR(o options, pic *picture, threads int) int64 {
	p, err := newPlan(o, pic, false)
	if err != nil {
		return leastMemory
	}
	if !p.format.isFloat() {
		o.Usage = p.Usage
		return estimateBytes(o, p.clamped(pic, nil), threads)
	}
	// A thread holds a strip of output, and a row or so for each step of each level.
	const strip, perColumn = 8 * mostStripTexels, 256
	texels := int64(p.width) * int64(p.height)
	mips := 8 * (texels/3 + int64(p.width+p.height))
	perThread := min(strip, 8*texels) + perColumn*int64(pic.width)
	source := pic.memory
	if pic.deep {
		source *= 2 // memory is for reading it as bytes
	}
	// What reading holds beside its result, such as a panorama, is held once.
	others := int64(pic.count()-1) * texelBytes(pic.width, pic.height, true)
	return leastMemory + source + others + mips*int64(pic.count()) + int64(max(threads, 1))*perThread
}
