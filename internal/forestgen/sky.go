package main

import "math"

// toSun is the direction of the sun that the sky shows.
var toSun = vec{-0.62, 0.5, -0.6}.unit()

// sky is an equirectangular panorama, with -Z in the middle and +X to the right of it.
func sky() *canvas {
	return paint(2048, 1024, func(u, v float64) texel {
		haze := rgb(0xf6e6c4)
		if v > 0.5 {
			return texel{colour: haze.mix(rgb(0x4c6238), smooth(0.5, 0.6, v)), alpha: 1}
		}
		dir := heading(u+0.25).scale(sin(v/2)).step(up, cos(v/2))
		fromSun := 1 - dir.dot(toSun)
		colour := rgb(0x3c78c8).mix(rgb(0x8ec0ea), decay(2.2*dir.y)).mix(haze, decay(8*dir.y))
		colour = colour.mix(rgb(0xfff0cc), 0.8*decay(7*fromSun))

		// Clouds lie on a dome, and are lit where they thin toward the sun.
		p := dir.scale(3.2 / (dir.y + 0.22))
		if cloud := noise(20).at(p.x, p.z, 6); cloud > 0.48 {
			lit := smooth(-0.08, 0.08, cloud-noise(20).at(p.x+0.2*toSun.x, p.z+0.2*toSun.z, 4))
			colour = colour.mix(rgb(0xd6d4e0).mix(rgb(0xfffaee), lit), smooth(0.48, 0.64, cloud)*smooth(0.02, 0.16, dir.y))
		}
		return texel{colour: colour.mix(white, decay(600*fromSun)), alpha: 1}
	})
}

// compass is an icon for the game's interface.
func compass() *canvas {
	centre := vec{0.5, 0.5, 0}
	c := paint(128, 128, func(u, v float64) texel {
		r := vec{u, v, 0}.sub(centre).length()
		brass := rgb(0xe8c468).mix(rgb(0x946c28), v)
		return texel{colour: rgb(0x24402c).mix(brass, smooth(0.4, 0.41, r)), alpha: smooth(0.485, 0.475, r)}
	})
	for _, point := range []int{1, 3, 5, 7, 2, 4, 6, 0} {
		colour := rgb(0xf2ead4)
		if point == 0 {
			colour = rgb(0xe8482c)
		}
		c.blade(centre, centre.step(bearing(fraction(point, 8)), 0.38-0.14*float64(point%2)), 0.06,
			func(t float64) float64 { return min(t*6, 1.2*(1-t)) },
			func(_, s float64) texel { return texel{colour: colour.scale(0.87 + math.Copysign(0.13, s))} })
	}
	return c
}
