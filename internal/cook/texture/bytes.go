package texture

import (
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/image"
)

// cookBytes is cookPicture for 8-bit images and an 8-bit format.
func cookBytes(job *cook.Job, out io.WriterAt, o options, pic *picture) error {
	// The format may depend on any image's alpha, so those come first.
	images, alpha := make([]*incoming, pic.count()), false
	for i := 0; i < len(images) && !pic.opaque; i++ {
		in, err := pic.receive(i, o)
		if err != nil {
			return err
		}
		if pic.stream != nil {
			if done, err := guessOpaque(job, out, o, pic, in); done || err != nil {
				return err
			}
		}
		if err := in.graph.RunUntil(job.Threads, func() bool { return in.alpha.Load() && in.visible.Load() }); err != nil {
			return err
		}
		images[i], alpha = in, alpha || in.alpha.Load()
	}
	p, err := newPlan(o, pic, alpha)
	if err != nil {
		return err
	}
	w, err := p.begin(job, out, pic)
	if err != nil {
		return err
	}
	for i := 0; i < len(images) && w.passed < p.levels; i++ {
		if images[i] == nil {
			if images[i], err = pic.receive(i, o); err != nil {
				return err
			}
		}
		if err := w.writeImage(i, images[i], pic); err != nil {
			return err
		}
		images[i].warnOfHeights(job)
		if images[i] = nil; i+1 < len(images) {
			reclaim(pic.memory)
		}
	}
	return w.close()
}

// guessOpaque cooks an image as opaque while it is still being decoded, since many
// files have an alpha channel and do not use it. Decoding comes first, so a wrong
// guess wastes only threads that had nothing to do, and its bytes are written over.
func guessOpaque(job *cook.Job, out io.WriterAt, o options, pic *picture, in *incoming) (done bool, err error) {
	if err := in.graph.RunUntil(job.Threads, in.begun.Load); err != nil || in.alpha.Load() {
		return false, err
	}
	p, err := newPlan(o, pic, false)
	if err != nil {
		return false, err
	}
	if other, _ := newPlan(o, pic, true); other == nil || other.size < p.size {
		return false, nil
	}
	var warnings []cook.Problem
	quiet := *job
	quiet.Warn = func(p cook.Problem) { warnings = append(warnings, p) }
	w, err := p.begin(&quiet, out, pic)
	if err != nil {
		return false, err
	}
	reading := in.graph.Len()
	w.addImage(0, in, pic)
	if err := in.graph.RunUntil(job.Threads, in.alpha.Load); err != nil || in.alpha.Load() {
		in.graph.Truncate(reading)
		reclaim(p.madeBytes())
		return false, err
	}
	for _, warning := range warnings {
		job.Warn(warning)
	}
	in.warnOfHeights(job)
	return true, w.close()
}

func (p *plan) resized() bool {
	return p.contentWidth != p.sourceWidth || p.contentHeight != p.sourceHeight
}

// addLevels adds the tasks that make an image's levels, and returns the filter of its mips.
func (p *plan) addLevels(in *incoming, pic *picture, threads int) (mip.Filter, []image.Rows) {
	alpha := p.alpha && in.alpha.Load()
	filter := mip.Filter{
		SRGB:   p.usage.color,
		Normal: p.Usage == "normal",
		// With no visible texel to take color from, the hidden color is the best.
		Opacity: p.Opacity && alpha && in.visible.Load(),
		Box:     p.Usage == "ui", // pixel art that was enlarged comes back exactly
		Wrap:    wraps[p.Wrap].filter,
		Threads: threads,
	}
	base := filter.Fit(&in.graph, in.Rows, p.contentWidth, p.contentHeight, p.width, p.height)
	// A wider filter would creep beyond the outline of a cut-out.
	cutOut := alpha && (p.Opacity || p.Cutoff > 0 || p.Premultiply || p.premultiplied)
	filter.Box = filter.Box || pic.boxMips || cutOut
	return filter, filter.Chain(&in.graph, base, p.levels)
}

// addImage adds all the tasks for an image whose texels are final once filtered.
func (w *writer) addImage(i int, in *incoming, pic *picture) {
	_, levels := w.addLevels(in, pic, w.threads)
	w.addBytes(&in.graph, i, levels)
}

func (w *writer) writeImage(i int, in *incoming, pic *picture) error {
	g := &in.graph
	if !in.alpha.Load() || !w.Opacity && !w.Premultiply && w.Cutoff == 0 {
		w.addImage(i, in, pic)
		return g.Run(w.threads)
	}

	// What is done to alpha needs whole levels.
	filter, levels := w.addLevels(in, pic, w.threads)
	if err := g.Run(w.threads); err != nil {
		return err
	}
	bleed := filter.Opacity && !w.Premultiply && (in.hidden.Load() || w.resized() || w.Cutoff > 0)
	if full := mip.Count(w.width, w.height); bleed && w.levels < full {
		// Bleeding draws on the whole chain, even where only some levels are kept.
		levels = filter.Chain(g, levels[0], full)
		if err := g.Run(w.threads); err != nil {
			return err
		}
	}
	var alphas *mip.Alphas
	if w.Cutoff > 0 {
		alphas = mip.CountAlphas(in.Image, w.threads)
	}
	var images []codec.Image
	for n, level := range levels {
		images = append(images, level.Image)
		if n < w.levels && w.Cutoff > 0 && (n > 0 || w.resized()) {
			mip.KeepCoverage(level.Image, alphas, w.Cutoff, w.threads)
		}
		if w.Premultiply {
			filter.Premultiply(level.Image)
		}
	}
	if bleed {
		filter.Bleed(images)
	}
	w.addBytes(g, i, levels)
	return g.Run(w.threads)
}

func (w *writer) addBytes(g *parallel.Graph, i int, levels []image.Rows) {
	w.addStrips(g, i, func(level int) parallel.Bands { return levels[level].Bands }, func(dst []byte, level, top, height int) {
		part := levels[level].Image
		part.Pix, part.Height = part.Pix[top*part.Stride:][:height*part.Stride], height
		switch {
		case w.witness != nil:
			if level == 0 {
				w.witness.Bytes(i, top, w.tested(part))
			}
		case w.format.encode == nil:
			copy(dst, part.Pix)
		default:
			w.format.encode(dst, w.tested(part), w.usage.color, qualities[w.Quality])
		}
	})
}

// madeBytes returns the size of the 8-bit images that are made from a source. Mips
// count even where none are kept, since bleeding makes them.
func (p *plan) madeBytes() (total int64) {
	for level := range mip.Count(p.width, p.height) {
		if level > 0 || p.width != p.sourceWidth || p.height != p.sourceHeight || p.resized() {
			total += 4 * int64(mip.Size(p.width, level)) * int64(mip.Size(p.height, level))
		}
	}
	return total
}

func estimateBytes(o options, pic *picture, threads int) (most int64) {
	threads = max(threads, 1)
	for _, alpha := range []bool{false, !pic.opaque} {
		p, err := newPlan(o, pic, alpha)
		if err != nil {
			return leastMemory
		}
		total := pic.memory + p.madeBytes() + mip.Memory(pic.width, pic.height, threads) + p.stripMemory(threads)
		if !pic.opaque {
			total += int64(pic.count()-1) * 4 * int64(pic.width) * int64(pic.height)
		}
		if alpha && p.levels > 1 && p.levels < mip.Count(p.width, p.height) {
			total += p.madeBytes()
		}
		most = max(most, leastMemory+total)
	}
	return most
}
