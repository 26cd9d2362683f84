package clip

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// Source is a clip with all its keys, and what each track does to the model.
type Source struct {
	Clip    *cooked.Clip `json:"-"`
	Effects []Effect     // one for each track
	Parents []int        // of each node that has a track: the nearest such ancestor, which comes earlier, or -1
}

// Effect says how much a track matters.
type Effect struct {
	Node int // an index into Source.Parents
	// Lever is the most metres that a point moves for each unit of straight
	// distance between two of the track's values.
	Lever float64
	Size  float64 // of the rig that the node is in, in metres
}

// Blob returns the cooker's input: the clip as it is cooked, the rest as JSON,
// and the length of that in four bytes.
func (s *Source) Blob() ([]byte, error) {
	blob, err := cooked.Marshal(s.Clip, cooked.Little)
	if err != nil {
		return nil, err
	}
	rest, err := json.Marshal(s)
	return binary.LittleEndian.AppendUint32(append(blob, rest...), uint32(len(rest))), err
}

func readSource(blob []byte) (*Source, bool) {
	end := len(blob) - 4
	if end < 0 {
		return nil, false
	}
	s, start := &Source{}, end-int(binary.LittleEndian.Uint32(blob[end:]))
	if start < 0 || json.Unmarshal(blob[start:end], s) != nil {
		return nil, false
	}
	var err error
	if s.Clip, err = cooked.ReadClip(blob[:start]); err != nil || len(s.Effects) != len(s.Clip.Tracks) {
		return nil, false
	}
	for i, parent := range s.Parents {
		if parent < -1 || parent >= i {
			return nil, false
		}
	}
	for i, e := range s.Effects {
		t := &s.Clip.Tracks[i]
		if e.Node < 0 || e.Node >= len(s.Parents) || e.Lever <= 0 || e.Size <= 0 || e.Size > 1e38 ||
			!t.Whole() || slices.ContainsFunc(t.Values.Items, notFinite) {
			return nil, false
		}
	}
	return s, true
}

const (
	// defaultShare of a rig's size is half a pixel when it fills a 4K screen's height.
	defaultShare = 1.0 / 4000
	// stillShare of the tolerance goes to the tracks that hold all but still. Baked
	// clips are mostly those, and equal shares would starve the ones that move.
	stillShare = 1.0 / 8
)

// allowances returns how far each track's values may stray, and the tolerance
// that this keeps to. Errors add up from a root to a leaf, so the tracks on the
// longest such path through a node share the tolerance equally.
func (s *Source) allowances(given *float64) (allowed []float64, tolerance float64) {
	allowed = make([]float64, len(s.Effects))
	moving := slices.Repeat([]bool{true}, len(s.Effects))
	whole := make([]float64, len(s.Effects))
	for i, sharers := range s.sharers(moving) {
		metres := s.Effects[i].Size * defaultShare
		if given != nil {
			metres = *given
		}
		tolerance, whole[i] = max(tolerance, metres), metres/s.Effects[i].Lever
		allowed[i] = whole[i] * stillShare / sharers
		moving[i] = !curveOf(&s.Clip.Tracks[i]).still(allowed[i])
	}
	for i, sharers := range s.sharers(moving) {
		if moving[i] {
			allowed[i] = whole[i] * (1 - stillShare) / sharers
		}
	}
	return allowed, float64(vec.Round(tolerance))
}

// sharers counts, for each track, the most tracks among those counted that move
// one point together with it. A skinned mesh is morphed by one node and moved by
// others, so morphing counts as one more track on every path.
func (s *Source) sharers(counted []bool) []float64 {
	own, above, below := make([]int, len(s.Parents)), make([]int, len(s.Parents)), make([]int, len(s.Parents))
	morphs, longest := 0, 0
	for i, e := range s.Effects {
		switch {
		case !counted[i]:
		case s.Clip.Tracks[i].Property == cooked.TrackPropertyWeights:
			morphs = 1
		default:
			own[e.Node]++
		}
	}
	for n, parent := range s.Parents {
		if parent >= 0 {
			above[n] = above[parent] + own[parent]
		}
		longest = max(longest, above[n]+own[n])
	}
	for n, parent := range slices.Backward(s.Parents) {
		if parent >= 0 {
			below[parent] = max(below[parent], below[n]+own[n])
		}
	}
	out := make([]float64, len(s.Effects))
	for i, e := range s.Effects {
		path := above[e.Node] + own[e.Node] + below[e.Node]
		if s.Clip.Tracks[i].Property == cooked.TrackPropertyWeights {
			path = longest
		}
		out[i] = float64(path + morphs)
	}
	return out
}

// Extent bounds the size of each component of a translation or a scale, at all times.
func Extent(t *cooked.Track) (extent vec.V) {
	c := curveOf(t)
	for k := range c.times {
		for i, v := range c.value(k) {
			overshoot := 0.0
			if c.interpolation == cooked.InterpolationCubic {
				in, out := math.Abs(float64(c.key(k)[i])), math.Abs(float64(c.key(k)[2*c.width+i]))
				overshoot = max(in*c.span(max(k-1, 0), k), out*c.span(k, min(k+1, len(c.times)-1))) / 3
			}
			extent[i] = max(extent[i], math.Abs(float64(v))+overshoot)
		}
	}
	return extent
}
