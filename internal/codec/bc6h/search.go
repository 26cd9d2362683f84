package bc6h

import (
	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/lanes"
)

// A plan is how hard one quality tries.
type plan struct {
	one, two []step // for blocks of so many regions
	tries    int    // the most partitions to fit
	gate     gate
}

// errorOf is a block's error when every value is off by this share of a stop.
func errorOf(stops float32) float32 {
	const stop = 1024 * 64 / 31.0
	return 3 * texelsPer * (stops * stop) * (stops * stop)
}

var (
	plain = step{reach: 1}

	quick    = []step{plain, plain}
	steady   = []step{plain, {0, 0, 1.1}, plain}
	thorough = []step{plain, plain, {-0.4, -0.4, 1.3}, plain, {0.5, 0, 1}, {0, 0, 1.15}, {0, 0.5, 1}, plain}
)

var plans = [...]plan{
	codec.Fast:    {quick, quick, 1, gate{errorOf(1.0 / 24), 0.7}},
	codec.Default: {quick, steady, 2, gate{errorOf(1.0 / 256), 0.9}},
	codec.Best:    {thorough, thorough, 5, gate{errorOf(1.0 / 1024), 1.2}},
}

// A search holds all that the encoding of eight blocks needs.
type search struct {
	words   words
	px      texels
	trial   trial
	best    candidate
	ranking ranking
}

// A fitter is the kernels for one number of regions.
type fitter struct {
	start, refit func(*texels, *trial)
	round        func(*texels, *step, *trial)
	assign       func(*texels, *trial, *candidate)
}

var (
	oneRegion  = fitter{startOne, refitOne, roundOne, assignOne}
	twoRegions = fitter{startTwo, refitTwo, roundTwo, assignTwo}
)

func (s *search) run(p *plan) {
	unpack(&s.words, &s.px, &s.trial, &s.best)
	s.refine(&oneRegion, p.one)
	worst := float32(0)
	for _, err := range &s.best.err {
		worst = max(worst, err)
	}
	if worst <= p.gate.enough {
		return
	}
	rank(&s.px, &s.ranking)
	for range p.tries {
		// Predictions only rise and errors only fall, so a lane that has dropped
		// out stays out, whatever its neighbours do.
		pick(&s.ranking, &p.gate, &s.best, &s.trial)
		if s.trial.wanted == (lanes.I{}) {
			return
		}
		s.refine(&twoRegions, p.two)
	}
}

func (s *search) refine(f *fitter, steps []step) {
	f.start(&s.px, &s.trial)
	for i := range steps {
		if i > 0 {
			f.refit(&s.px, &s.trial)
		}
		f.round(&s.px, &steps[i], &s.trial)
		f.assign(&s.px, &s.trial, &s.best)
	}
}
