package main

import "math"

// The textures of solid things, which tile.

func furrowedBark() *canvas {
	return paint(512, 512, func(u, v float64) texel {
		grain := noise(1).tile(u, v, 48, 24, 3)
		plate := math.Sqrt(noise(2).ridges(u+0.02*grain, v, 14, 3, 3))
		colour := rgb(0x44342a).mix(rgb(0xa88e72), plate*(0.5+0.7*grain))
		lichen := smooth(0.58, 0.72, noise(3).tile(u, v, 4, 4, 5)) * plate
		return texel{colour.mix(rgb(0xa0aa7c), 0.6*lichen), 1, plate + 0.35*grain}
	})
}

func birchBark() *canvas {
	return paint(512, 512, func(u, v float64) texel {
		paper := noise(4).tile(u, v, 4, 24, 4)
		dash := smooth(0.72, 0.8, noise(5).tile(u, v, 10, 90, 2))
		scar := smooth(0.62, 0.67, noise(6).tile(u, v, 4, 11, 5))
		colour := rgb(0xc9bfae).mix(rgb(0xf7f3ea), paper).mix(rgb(0x5c5046), 0.8*dash).mix(rgb(0x2e2824), scar)
		return texel{colour, 1, 0.4*paper - 0.3*dash - 0.6*scar}
	})
}

func granite() *canvas {
	return paint(512, 512, func(u, v float64) texel {
		body, grit := noise(7).tile(u, v, 5, 7, 6), noise(8).tile(u, v, 128, 128, 2)
		crack := smooth(0.06, 0, noise(9).ridges(u, v, 2, 3, 5))
		colour := rgb(0x6c6a68).mix(rgb(0xc4bfb4), body).scale(0.9 + 0.2*grit - 0.25*crack)
		lichen := smooth(0.63, 0.68, noise(10).tile(u, v, 12, 12, 4))
		return texel{colour.mix(rgb(0xcfd2b0), 0.5*lichen), 1, 2*body + 0.06*grit - 0.15*crack}
	})
}

func forestFloor() *canvas {
	c := paint(512, 512, func(u, v float64) texel {
		tuft := noise(11).tile(u, v, 64, 64, 3)
		moss := rgb(0x3f5c1e).mix(rgb(0x7b9434), tuft)
		earth := rgb(0x40321f).mix(rgb(0x6a5535), tuft)
		return texel{earth.mix(moss, smooth(0.3, 0.5, noise(12).tile(u, v, 6, 6, 4))), 1, tuft}
	})
	d := roll(1)
	for range 2500 {
		p := d.spot()
		c.line(p, p.step(bearing(d.Float64()), 0.03), 0.003, d.shade(0x4f7424, 0x8aa63e, 0x8c7a40))
	}
	litter(c, d, 260)
	return c
}

// trail runs down the picture, and frays to nothing at its sides.
func trail() *canvas {
	c := paint(512, 512, func(u, v float64) texel {
		soil := noise(13).tile(u, v, 8, 6, 6)
		colour := rgb(0x7d6244).mix(rgb(0xc7a878), soil).mix(rgb(0x594a2c), 0.75*smooth(0.18, 0.42, math.Abs(u-0.5)))
		return texel{colour, 1, soil}
	})
	d := roll(2)
	for range 650 {
		size := 0.007 + 0.035*d.Float64()*d.Float64()*d.Float64()
		c.pebble(d.spot(), bearing(d.Float64()), size*1.4, size, d.shade(0x8f8068, 0xc9bca4, 0xa59c90))
	}
	litter(c, d, 170)
	return paint(c.w, c.h, func(u, v float64) texel {
		t := *c.at(int(u*float64(c.w)), int(v*float64(c.h)))
		t.alpha = smooth(0.5, 0.48, math.Abs(u-0.5)+0.22*noise(14).tile(u, v, 6, 5, 5))
		if t.alpha == 0 {
			return texel{colour: rgb(0x6b5836), height: 0.5}
		}
		return t
	})
}

// spot returns a place on a canvas.
func (d dice) spot() vec { return vec{d.Float64(), d.Float64(), 0} }

func litter(c *canvas, d dice, leaves int) {
	for range leaves {
		size := d.between(0.02, 0.036)
		c.leaf(d.spot(), bearing(d.Float64()), size, 0.6*size, d.shade(0x7a4a22, 0xc06a24, 0xd9a636))
	}
}

// toadstoolSkin has the cap, seen from above, in the middle, and the colour of
// the stalk in the corners.
func toadstoolSkin() *canvas {
	centre := vec{0.5, 0.5, 0}
	c := paint(128, 128, func(u, v float64) texel {
		r := vec{u, v, 0}.sub(centre).length()
		return texel{colour: rgb(0xc01c10).mix(rgb(0xf0561c), smooth(0.1, 0.5, r)).mix(rgb(0xefe4c8), smooth(0.48, 0.5, r)), alpha: 1}
	})
	d := roll(3)
	for i := range 34 {
		size := d.between(0.035, 0.065)
		p := centre.step(bearing(goldenTurn*float64(i)), 0.45*math.Sqrt(fraction(i+1, 35)))
		c.pebble(p, bearing(d.Float64()), size*1.2, size, rgb(0xfff8e4))
	}
	return c
}
