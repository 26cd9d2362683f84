package main

// The cut-out textures. Each grows from the middle of its lower edge.

var foot = vec{0.5, 0.99, 0}

// goldenTurn is the angle by which plants set each leaf from the last.
const goldenTurn = 0.381966

// sides are the signs of left and right.
var sides = [2]float64{-1, 1}

// spray draws a twig with side shoots, and leaves of the given length on each.
func spray(seed uint64, length float64, palette ...int) *canvas {
	c, d := sheet(512, palette[1]), roll(seed)
	shoot := func(from vec, angle, reach float64) {
		dir := bearing(angle)
		c.line(from, from.step(dir, reach), 0.008, rgb(0x4a3826))
		n := int(reach / length * 2.6)
		for i := range n {
			turn := sides[i%2] * d.between(0.1, 0.19)
			size := length * d.between(0.75, 1.1)
			c.leaf(from.step(dir, reach*fraction(i+1, n+1)), bearing(angle+turn), size, 0.62*size, d.shade(palette...))
		}
		c.leaf(from.step(dir, reach), dir, length, 0.6*length, d.shade(palette...))
	}
	for i := range 7 {
		t := fraction(i, 7)
		shoot(foot.step(bearing(0), 0.1+0.6*t), sides[i%2]*d.between(0.12, 0.16), 0.42-0.2*t)
	}
	shoot(foot, 0, 0.84)
	return c
}

func spruceBough() *canvas {
	c, d := sheet(512, 0x36592c), roll(4)
	needles := func(from vec, angle, reach float64) {
		dir := bearing(angle)
		n := int(reach * 260)
		for i := range n {
			t := fraction(i, n)
			p := from.step(dir, reach*t)
			colour := d.shade(0x2a4c2a, 0x3f6a34).mix(rgb(0x7fa244), t*t*0.8)
			c.line(p, p.step(bearing(angle+sides[i%2]*d.between(0.05, 0.13)), 0.04), 0.008, colour)
		}
	}
	c.line(foot, vec{0.5, 0.1, 0}, 0.016, rgb(0x4a3826))
	for i := range 26 {
		t := fraction(i, 26)
		from, angle := foot.step(bearing(0), 0.06+0.82*t), sides[i%2]*d.between(0.11, 0.15)
		reach := (0.07 + 0.5*(1-t)*smooth(-0.25, 0.25, t)) * d.between(0.85, 1.1)
		needles(from.step(bearing(angle), reach*0.45), angle*0.3, reach*0.35)
		needles(from, angle, reach)
	}
	needles(vec{0.5, 0.6, 0}, 0, 0.55)
	return c
}

func fernFrond() *canvas {
	c, d := sheet(512, 0x5c9432), roll(5)
	const pairs = 19
	for i := range 2 * pairs {
		t := fraction(i, 2*pairs)
		from, angle := foot.step(bearing(0), 0.14+0.82*t), sides[i%2]*(0.235-0.06*t)
		reach := 0.02 + 0.55*(1-t)*smooth(-0.3, 0.22, t)
		colour := d.shade(0x528434, 0x6c9a3a).mix(rgb(0x9cc248), t*0.7)
		n := 2 * int(2+reach*30)
		for j := range n {
			s := fraction(j, n)
			size := (0.04 - 0.015*t) * (1 - 0.7*s)
			c.leaf(from.step(bearing(angle), reach*s), bearing(angle+sides[j%2]*0.15), size, 0.025, colour)
		}
		c.line(from, from.step(bearing(angle), reach), 0.007, colour)
	}
	c.line(foot, vec{0.5, 0.02, 0}, 0.016, rgb(0x6f8a34))
	return c
}

// stalk draws a blade of grass that bends as it rises, and returns its tip.
func (c *canvas) stalk(from vec, lean, length, width float64, colour vec) vec {
	const joints = 10
	for i := range joints {
		t := fraction(i, joints)
		dir := bearing(lean * (0.25 + t*t))
		c.blade(from, from.step(dir, 1.15*length/joints), width/2,
			func(s float64) float64 { along := t + s/joints; return 1 - 0.9*along*along },
			func(s, _ float64) texel { return texel{colour: colour.scale(0.62 + 0.45*(t+s/joints))} })
		from = from.step(dir, length/joints)
	}
	return from
}

func grassBlades() *canvas {
	c, d := sheet(512, 0x6f9636), roll(6)
	for range 60 {
		x := d.around(0.27)
		c.stalk(foot.add(vec{x: x}), 0.15*x+d.around(0.06), d.between(0.35, 0.93), 0.019, d.shade(0x587e30, 0x86a242, 0xbcb460))
	}
	return c
}

func lupins() *canvas {
	c, d := sheet(256, 0x7468c0), roll(7)
	for i := range 4 {
		x := 0.16*float64(i) - 0.24
		tip := c.stalk(foot.add(vec{x: x * 0.6}), x*0.12, d.between(0.62, 0.92), 0.018, rgb(0x5c8a34))
		for j := range 30 {
			t := 1 - fraction(j, 30)
			colour := d.shade(0x6c54bc, 0xa474d4).mix(rgb(0xe6d4f8), 0.6*(1-t)*(1-t))
			c.leaf(tip.step(bearing(0.5+x*0.1), 0.32*t), bearing(sides[j%2]*d.between(0.1, 0.27)), 0.03+0.04*t, 0.03, colour)
		}
	}
	for range 7 {
		hand := c.stalk(foot.add(vec{x: d.around(0.2)}), d.around(0.1), d.between(0.15, 0.36), 0.012, rgb(0x5c8a34))
		for j := range 7 {
			c.leaf(hand, bearing(0.11*float64(j-3)), 0.1, 0.028, d.shade(0x4a8030, 0x74a440))
		}
	}
	return c
}
