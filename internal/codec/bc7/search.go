package bc7

import (
	"math"

	"github.com/abuild/abuild/internal/codec/lanes"
)

// A search finds the best candidate for each block of a batch. Whether a lane tries
// a choice depends on that lane alone, so its neighbours never change its bytes.
type search struct {
	px, rotated texels
	sums        rowSums
	scratch     fitScratch
	ranking     ranking
	trial, best candidate

	plan *plan
}

// wholeLine is the choice of mode 6.
const wholeLine = 6 << modeShift

func (s *search) run(b *batch) {
	unpack(&b.words, &s.px)
	fit, sumRows, stages, recipes := fitFour, sumRowsFour, &s.plan.translucent, &translucentRecipes
	if b.opaque {
		fit, sumRows, stages, recipes = fitThree, sumRowsThree, &s.plan.opaque, &opaqueRecipes
	}
	whole := &s.best.lines[0]
	for lane := range lanes.N {
		s.best.choice[lane], whole.mask[lane], whole.format[lane], whole.err[lane] = wholeLine, 0xffff, 0, 0
		if lane < b.n {
			whole.format[lane] = recipes[wholeLine].formats[0]
		}
	}
	fit(&s.px, s.plan.first, &s.scratch, whole)
	s.best.err = whole.err

	summed := false
	for i := range *stages {
		st := &(*stages)[i]
		if !s.wants(st) {
			continue
		}
		if st.family == nil {
			s.tryRotations(st, recipes)
			continue
		}
		if !summed {
			sumRows(&s.px, &s.sums)
			summed = true
		}
		st.family.rank(&s.sums, st.family, st.partitions, &s.ranking)
		s.ranking.picked = lanes.I{}
		for try := 0; try < st.tries && s.pick(2*st.partitions, st, recipes); try++ {
			for subset := range st.family.subsets {
				fit(&s.px, s.plan.trial, &s.scratch, &s.trial.lines[subset])
			}
			keepBetter(&s.trial, st.family.subsets, &s.best)
		}
	}
	if len(s.plan.last) > 0 {
		s.refit(fit, recipes)
	}
}

// refit fits each lane's winner again with more effort, which mode 6 had at first.
func (s *search) refit(fit func(*texels, effort, *fitScratch, *line), recipes *[choices]recipe) {
	s.trial.choice = s.best.choice
	for _, separate := range [2]bool{false, true} {
		for lane, choice := range &s.best.choice {
			rotates := layouts[choice>>modeShift].rotation > 0
			s.trial.prepare(lane, &recipes[choice], rotates == separate && choice != wholeLine && s.best.err[lane] > 0)
		}
		if separate {
			s.fitSeparate(s.plan.last)
			continue
		}
		for i := range s.trial.lines {
			fit(&s.px, s.plan.last, &s.scratch, &s.trial.lines[i])
		}
		keepBetter(&s.trial, len(s.trial.lines), &s.best)
	}
}

func (s *search) fitSeparate(e effort) {
	rotate(&s.px, &s.trial.choice, &s.rotated)
	fitThree(&s.rotated, e, &s.scratch, &s.trial.lines[0])
	fitFourth(&s.rotated, e, &s.scratch, &s.trial.lines[1])
	keepBetter(&s.trial, 2, &s.best)
}

// prepare sets up one lane's lines to be fitted, or to be left out.
func (c *candidate) prepare(lane int, r *recipe, on bool) {
	if !on {
		r = &recipe{}
	}
	for i := range c.lines {
		l := &c.lines[i]
		l.mask[lane], l.format[lane], l.err[lane] = r.masks[i], r.formats[i], 0
	}
}

func (s *search) wants(st *stage) bool {
	for _, err := range &s.best.err {
		if err > st.goodEnough {
			return true
		}
	}
	return false
}

func (s *search) tryRotations(st *stage, recipes *[choices]recipe) {
	rankRotations(&s.px, &separations, &s.ranking)
	s.ranking.picked = lanes.I{}
	for try := 0; try < st.tries && s.pick(4*len(separations), st, recipes); try++ {
		s.fitSeparate(s.plan.trial)
	}
}

// pick sets the trial to each lane's next choice among the ranking's first keys, and
// reports whether any lane has hope of it.
func (s *search) pick(keys int, st *stage, recipes *[choices]recipe) bool {
	pickNext(keys/4, &s.ranking)
	some := false
	for lane, key := range &s.ranking.picked {
		choice, best := key&(choices-1), s.best.err[lane]
		on := best > st.goodEnough && math.Float32frombits(uint32(key)) < best*st.hope
		s.trial.choice[lane], some = choice, some || on
		s.trial.prepare(lane, &recipes[choice], on)
	}
	return some
}
