package psd

import "math"

// passThrough is the mode of a group whose layers blend with what is below it.
const passThrough = "pass"

// blendMode gives the color where a source lies wholly over a backdrop. Normal has
// neither function.
type blendMode struct {
	mix   func(back, src float32) float32
	whole func(back, src [3]float32) [3]float32
	// unbounded modes also hold for HDR values.
	unbounded bool
	// ownFill modes treat fill opacity in a way of their own.
	ownFill bool
}

var blendModes = map[string]blendMode{
	"norm":      {},
	passThrough: {},
	"dark":      {mix: func(b, s float32) float32 { return min(b, s) }, unbounded: true},
	"lite":      {mix: func(b, s float32) float32 { return max(b, s) }, unbounded: true},
	"mul ":      {mix: func(b, s float32) float32 { return b * s }, unbounded: true},
	"scrn":      {mix: screen},
	"over":      {mix: func(b, s float32) float32 { return hardLight(s, b) }},
	"hLit":      {mix: hardLight},
	"sLit":      {mix: softLight},
	"idiv":      {mix: func(b, s float32) float32 { return 1 - divide(1-b, s) }, ownFill: true},
	"div ":      {mix: func(b, s float32) float32 { return divide(b, 1-s) }, ownFill: true},
	"lbrn":      {mix: func(b, s float32) float32 { return b + s - 1 }, ownFill: true},
	"lddg":      {mix: func(b, s float32) float32 { return b + s }, unbounded: true, ownFill: true},
	"lLit":      {mix: func(b, s float32) float32 { return b + s + s - 1 }, ownFill: true},
	"pLit":      {mix: func(b, s float32) float32 { return max(min(b, s+s), s+s-1) }},
	"diff":      {mix: func(b, s float32) float32 { return max(b-s, s-b) }, unbounded: true, ownFill: true},
	"smud":      {mix: func(b, s float32) float32 { return b + s - float32(2*b*s) }},
	"fsub":      {mix: func(b, s float32) float32 { return b - s }},
	"fdiv":      {mix: divide},
	"hue ":      {whole: func(b, s [3]float32) [3]float32 { return withLuma(withSaturation(s, b), b) }},
	"sat ":      {whole: func(b, s [3]float32) [3]float32 { return withLuma(withSaturation(b, s), b) }},
	"colr":      {whole: func(b, s [3]float32) [3]float32 { return withLuma(s, b) }},
	"lum ":      {whole: withLuma},
}

func screen(b, s float32) float32 { return b + s - float32(b*s) }

func hardLight(b, s float32) float32 {
	if s <= 0.5 {
		return 2 * b * s
	}
	return screen(b, s+s-1)
}

// softLight is Photoshop's, which has a plain root where the W3C's has a cubic.
func softLight(b, s float32) float32 {
	if s <= 0.5 {
		return b - float32((1-s-s)*b*(1-b))
	}
	return b + float32((s+s-1)*(float32(math.Sqrt(float64(unit(b))))-b))
}

func divide(a, b float32) float32 {
	switch {
	case a <= 0:
		return 0
	case a >= b:
		return 1
	}
	return a / b
}

func luma(c [3]float32) float32 { return float32(0.3*c[0]) + float32(0.59*c[1]) + float32(0.11*c[2]) }

// withLuma gives c the luma of another color, and as much of its own saturation as
// then fits.
func withLuma(c, other [3]float32) [3]float32 {
	own, want, scale := luma(c), luma(other), float32(1)
	if below := own - min(c[0], c[1], c[2]); below > want {
		scale = divide(want, below)
	}
	if above := max(c[0], c[1], c[2]) - own; above > 1-want {
		scale = min(scale, divide(1-want, above))
	}
	for i := range c {
		c[i] = want + float32((c[i]-own)*scale)
	}
	return c
}

func withSaturation(c, other [3]float32) [3]float32 {
	least, most := min(c[0], c[1], c[2]), max(c[0], c[1], c[2])
	want := max(other[0], other[1], other[2]) - min(other[0], other[1], other[2])
	for i := range c {
		c[i] = float32(divide(c[i]-least, most-least) * want)
	}
	return c
}

func lerp(from, to, t float32) float32 { return from + float32((to-from)*t) }

// blend lays columns x0 to x1 of src over dst. If atop, it is clipped to dst, which
// keeps its alpha.
func (m blendMode) blend(dst, src row, x0, x1 int, atop, hdr bool) {
	for x := x0; x < x1; x++ {
		a, below := src.alpha[x], dst.alpha[x]
		if a == 0 {
			continue
		}
		share := a
		if atop {
			below = 1
		} else {
			dst.alpha[x] = lerp(below, 1, a)
			share = a / dst.alpha[x]
		}
		var whole [3]float32
		if m.whole != nil {
			whole = m.whole(dst.texel(x), src.texel(x))
		}
		for c, values := range dst.color {
			color := src.color[c][x]
			switch {
			case m.whole != nil:
				color = lerp(color, unit(whole[c]), below)
			case m.mix != nil && hdr:
				color = lerp(color, float32(m.mix(values[x], color)), below)
			case m.mix != nil:
				color = lerp(color, unit(m.mix(values[x], color)), below)
			}
			if share < 1 {
				color = lerp(values[x], color, share)
			}
			values[x] = color
		}
	}
}

func (r row) texel(x int) [3]float32 { return [3]float32{r.color[0][x], r.color[1][x], r.color[2][x]} }

// fade moves columns x0 to x1 of dst toward src, each by its amount.
func fade(dst, src row, amounts []float32, x0, x1 int) {
	for x := x0; x < x1; x++ {
		dst.alpha[x] = lerp(dst.alpha[x], src.alpha[x], amounts[x])
		share := divide(src.alpha[x]*amounts[x], dst.alpha[x])
		for c, values := range dst.color {
			values[x] = lerp(values[x], src.color[c][x], share)
		}
	}
}
