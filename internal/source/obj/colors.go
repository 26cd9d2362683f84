package obj

import (
	"math"
	"slices"
)

// unpainted is white and opaque on any scale, once clamped.
var unpainted = [4]float32{math.MaxFloat32, math.MaxFloat32, math.MaxFloat32, math.MaxFloat32}

// finishColors leaves no colours, or a linear one for each position. Files hold
// them as sRGB, from 0 to 1 or from 0 to 255.
func (p *parser) finishColors() {
	full := float32(1)
	if len(p.colors) == 0 {
		full = 255
		for c := range slices.Chunk(p.painted[:min(len(p.painted), 4*len(p.positions))], 4) {
			p.colors = append(p.colors, [4]float32{float32(c[1]), float32(c[2]), float32(c[3]), 255})
		}
	}
	if len(p.colors) == 0 {
		return
	}
	for _, c := range p.colors {
		if c != unpainted && max(c[0], c[1], c[2]) >= 2 {
			full = 255
		}
	}
	for len(p.colors) < len(p.positions) {
		p.colors = append(p.colors, unpainted)
	}
	for i := range p.colors {
		for channel, v := range p.colors[i] {
			if v /= full; !(v > 0) {
				v = 0
			} else if v > 1 {
				v = 1
			} else if channel < 3 {
				v = linear(float64(v))
			}
			p.colors[i][channel] = v
		}
	}
}

// linear undoes sRGB's curve with no math.Pow, whose bits differ between CPUs.
func linear(encoded float64) float32 {
	if encoded <= 0.04045 {
		return float32(encoded / 12.92)
	}
	x := (encoded + 0.055) / 1.055
	square := x * x
	root := math.Sqrt(x) // Newton's steps take it to the fifth root of the square
	for range 5 {
		root = (float64(4*root) + square/(root*root*root*root)) / 5
	}
	return float32(square * root)
}
