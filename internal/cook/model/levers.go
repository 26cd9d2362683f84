package model

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/clip"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// link bounds one node of a chain throughout a clip.
type link struct {
	offset, scale float64 // the longest translation and the largest scale
	above         float64 // the largest scale of all its ancestors together
	reach         float64 // as a branch's
	size          float64 // of the topmost branch above it that the clip moves, or 0
	tracked       bool
	nearest       int // the nearest node with a track, itself included, in clip.Source.Parents; or -1
}

// weigh works out how far each channel can move a point of the model.
func (m *model) weigh(out *clip.Source, channels []channel, where string) error {
	if err := m.measureBranches(); err != nil {
		return err
	}
	targets := make([]gltf.Int, len(channels))
	for i := range channels {
		targets[i] = gltf.Int(channels[i].node)
	}
	nodes, placeOf, err := m.withAncestors(targets, where)
	if err != nil {
		return err
	}
	links := make([]link, len(nodes))
	for i, n := range nodes {
		links[i] = link{offset: m.poses[n].local[3].Length(), scale: largest(m.poses[n].scale), above: 1, reach: m.rig.branches[n].reach, nearest: -1}
	}
	for i := range channels {
		c := &channels[i]
		l := &links[placeOf[c.node]]
		if l.tracked = true; c.Property == cooked.TrackPropertyTranslation {
			l.offset = max(l.offset, clip.Extent(&c.Track).Length())
		} else if c.Property == cooked.TrackPropertyScale {
			l.scale = max(l.scale, largest(clip.Extent(&c.Track)))
		}
	}
	for i, n := range slices.Backward(nodes) {
		if parent := placeOf[m.file.Parents[n]]; parent >= 0 {
			links[parent].reach = max(links[parent].reach, links[i].offset+float64(links[i].scale*links[i].reach))
		}
	}
	growth, growths := 1.0, make([]float64, len(nodes)) // how much larger than at rest
	for i, n := range nodes {
		l := &links[i]
		growths[i] = l.scale / largest(m.poses[n].scale)
		if parent := placeOf[m.file.Parents[n]]; parent >= 0 {
			p := &links[parent]
			l.above, l.size, l.nearest = p.above*p.scale, p.size, p.nearest
			growths[i] *= growths[parent]
		}
		growth = max(growth, growths[i])
		if l.tracked {
			out.Parents = append(out.Parents, l.nearest)
			if l.nearest = len(out.Parents) - 1; l.size == 0 {
				l.size = m.rig.branches[n].size()
			}
		}
	}
	for i := range channels {
		c := &channels[i]
		l := &links[placeOf[c.node]]
		// A bone that carries nothing here may carry a sword in the game.
		arm := max(l.above*l.scale*l.reach, l.size/8)
		var lever float64
		switch c.Property {
		case cooked.TrackPropertyTranslation:
			lever = l.above
		case cooked.TrackPropertyRotation:
			lever = 2 * arm // a quaternion holds half of its angle
		case cooked.TrackPropertyScale:
			lever = arm / l.scale
		case cooked.TrackPropertyWeights:
			// Targets that move only normals or colours are seen too.
			lever = max(m.rig.branches[c.node].morph*growth, l.size/8)
		}
		out.Effects = append(out.Effects, clip.Effect{Node: l.nearest, Lever: coarse(lever, math.Ceil), Size: coarse(l.size, math.Floor)})
	}
	return nil
}

// size is the diagonal of a branch's vertices, or else of its nodes, or a metre.
func (b *branch) size() float64 {
	for _, box := range []*vec.Box{&b.solid, &b.origins} {
		// Less than this is rounding, in nodes that stand at one point.
		if d := box.High.Sub(box.Low).Length(); d > 1e-6*box.High.Length() {
			return d
		}
	}
	return 1
}

// coarse rounds x to three binary digits, so that a small edit of a mesh leaves
// the clips' blobs as they were.
func coarse(x float64, round func(float64) float64) float64 {
	if !(x < 1e30) {
		return 1e30
	}
	fraction, exponent := math.Frexp(max(x, 1e-30))
	return math.Ldexp(round(fraction*8), exponent-3)
}
