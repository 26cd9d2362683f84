package bc

import "github.com/abuild/abuild/internal/codec"

// A plan lists the starts that a quality tries.
type plan struct {
	bc1, bc3, cutOut []colourStart
	eight, six       []channelStart // by the number of values from end to end
}

const always = 1000

var plans = [...]plan{
	codec.Fast:    newPlan([]colourStart{{3, 0, 0, always, 1}, {2, 0, 0, 0, 1}}, []channelStart{{0, 0, always, 1}}, []channelStart{{0, 0, 0, 1}}),
	codec.Default: newPlan([]colourStart{{3, 0, 0, always, 2}, {2, 0, 0, 24, 1}}, []channelStart{{0, 0, always, 2}}, []channelStart{{0, 0, 0, 1}}),
	codec.Best:    newPlan([]colourStart{{3, 0, 0, always, 2}, {2, 0, 0, always, 1}}, []channelStart{{0, 0, always, 2}}, []channelStart{{0, 0, 0, 1}}),
}

// newPlan shares out the colour starts: BC3 lacks the three-colour mode, and a block
// with transparent texels has no other.
func newPlan(colour []colourStart, eight, six []channelStart) plan {
	p := plan{eight: eight, six: six}
	for _, s := range colour {
		if s.shorter > 0 {
			p.bc1 = append(p.bc1, s)
		}
		if s.steps == 3 {
			p.bc3 = append(p.bc3, s)
		} else {
			s.shorter = always
			p.cutOut = append(p.cutOut, s)
		}
	}
	return p
}
