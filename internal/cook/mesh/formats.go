package mesh

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// widestUVs is the longest range that is quantized, which keeps the error within
// half a texel of a 4096-texel texture.
const widestUVs = 16

// format is how a stream is stored.
type format struct {
	component   cooked.VertexComponent
	scale, bias [4]float32
}

func plain(component cooked.VertexComponent) format {
	return format{component: component, scale: [4]float32{1, 1, 1, 1}}
}

// extent describes the streams of one role in all draws.
type extent struct {
	low, high [4]float32
	width     int
	fine      bool // a colour that a byte cannot hold
}

func (e *extent) add(s *stream) {
	if e.width == 0 {
		e.width = s.width
		copy(e.low[:s.width], s.values)
		e.high = e.low
	}
	for c := range s.width {
		low, high := e.low[c], e.high[c]
		for i := c; i < len(s.values); i += s.width {
			if x := s.values[i]; x < low {
				low = x
			} else if x > high {
				high = x
			}
		}
		e.low[c], e.high[c] = low, high
	}
	e.fine = e.fine || s.semantic == color && slices.ContainsFunc(s.values, func(x float32) bool {
		return float32(math.Round(float64(x)*255))/255 != x
	})
}

// chooseFormats gives all draws one format for each role. Vertices that two draws
// share then stay together, and a shader's constants serve the whole mesh.
func chooseFormats(draws []*draw, quantize bool) map[role]format {
	extents, formats := map[role]*extent{}, map[role]format{}
	for _, d := range draws {
		for _, s := range d.streams {
			formats[s.role] = plain(cooked.VertexComponentFloat32)
			if s.semantic == joints || quantize && s.semantic != custom {
				if extents[s.role] == nil {
					extents[s.role] = &extent{}
				}
				extents[s.role].add(&s)
			}
		}
	}
	for r, e := range extents {
		formats[r] = e.format(r)
	}
	return formats
}

func (e *extent) format(r role) format {
	direction := r.semantic == normal || r.semantic == tangent
	unit := slices.Min(e.low[:]) >= 0 && slices.Max(e.high[:]) <= 1
	switch {
	case r.target != base: // with no bias, so that a vertex at rest stays there
		f := plain(cooked.VertexComponentSnorm16)
		if direction {
			f.component = cooked.VertexComponentSnorm8
		}
		for c := range e.width {
			f.scale[c] = max(0-e.low[c], e.high[c])
		}
		return f
	case direction:
		return plain(cooked.VertexComponentSnorm8)
	case r.semantic == joints && slices.Max(e.high[:]) <= math.MaxUint8:
		return plain(cooked.VertexComponentUint8)
	case r.semantic == joints:
		return plain(cooked.VertexComponentUint16)
	case r.semantic == position:
		return e.grid(math.MaxFloat32)
	case r.semantic == color && unit && !e.fine:
		return plain(cooked.VertexComponentUnorm8)
	case unit:
		return plain(cooked.VertexComponentUnorm16)
	case r.semantic == uv:
		return e.grid(widestUVs)
	}
	return plain(cooked.VertexComponentFloat32)
}

// grid spreads 16 bits over the extent, unless it is wider than widest.
func (e *extent) grid(widest float32) format {
	f := plain(cooked.VertexComponentUnorm16)
	for c := range e.width {
		f.bias[c], f.scale[c] = e.low[c], vec.RoundUp(float64(e.high[c])-float64(e.low[c]))
		if f.scale[c] > widest || !gltf.Finite(f.bias[c]+f.scale[c]) {
			return plain(cooked.VertexComponentFloat32)
		}
	}
	return f
}

// encoder takes one component of a value to the nearest whole number that can be
// stored for it.
type encoder struct{ bias, gain float64 }

func (f *format) encoder(c int) encoder {
	if f.scale[c] == 0 {
		return encoder{}
	}
	return encoder{float64(f.bias[c]), float64(f.component.One()) / float64(f.scale[c])}
}

func (e encoder) encode(x float32) int32 {
	const lift = 1 << 16 // makes every number positive, so that truncating rounds down
	return int32(float64((float64(x)-e.bias)*e.gain)+(lift+0.5)) - lift
}

// snap returns positions as a reader finds them once they are stored in f, and
// the farthest that any moved.
func (f *format) snap(positions []float32) (stored []float32, moved float32) {
	if f.component == cooked.VertexComponentFloat32 {
		return positions, 0
	}
	stored = make([]float32, len(positions))
	for c := range 3 {
		e, one, scale, bias := f.encoder(c), f.component.One(), f.scale[c], f.bias[c]
		for i := c; i < len(stored); i += 3 {
			stored[i] = float32(float32(e.encode(positions[i]))/one*scale) + bias
		}
	}
	farthest := 0.0
	for v := range len(stored) / 3 {
		if step := xyzOf(stored, v).sub(xyzOf(positions, v)); step.dot(step) > farthest {
			farthest = step.dot(step)
		}
	}
	return stored, vec.RoundUp(math.Sqrt(farthest))
}
