package main

import "math"

func fern(name string, seed uint64) *mesh {
	d, p := roll(seed), &primitive{material: fernLeaves}
	const fronds = 15
	for i := range fronds {
		turn, length := goldenTurn*float64(i), d.between(0.8, 1.2)
		frond := grow(d, vec{}, heading(turn).step(up, lerp(1.1, 3, fraction(i, fronds))).unit(), length, 5, 0.05, -0.42)
		p.strip(frond, heading(turn+0.25), 0.42*length, 0.1, white.scale(d.between(0.8, 1)))
	}
	return &mesh{name, []*primitive{p}}
}

// clump scatters upright cards over a disc.
func clump(name string, seed uint64, m *material, cards int, radius, height float64) *mesh {
	d, p := roll(seed), &primitive{material: m}
	for i := range cards {
		out := heading(goldenTurn * float64(i))
		base := out.scale(radius*math.Sqrt(fraction(i, cards))).step(up, -0.04)
		size := height * d.between(0.6, 1.2)
		rise := up.step(d.direction(), 0.3).unit().scale(size)
		tint := vec{d.between(0.7, 1), d.between(0.7, 1), 1}
		p.card(base, rise, heading(d.Float64()).scale(size*1.2), up.step(out, 0.4).unit(), tint)
	}
	return &mesh{name, []*primitive{p}}
}

// boulder is a ball cut by planes, with moss on its top.
func boulder(name string, seed uint64) *mesh {
	d, p := roll(seed), &primitive{material: rockMaterial}
	var cuts []vec
	for range 22 {
		cuts = append(cuts, d.direction().scale(1/d.between(0.6, 0.92)))
	}
	p.surface(36, 18, func(s, t float64) vertex {
		// The poles lie at the sides, where the pinched texture is half buried.
		h := heading(-s).scale(sin(t / 2))
		dir := vec{-cos(t / 2), h.z, h.x}
		deepest := 1.0
		for _, cut := range cuts {
			deepest = max(deepest, dir.dot(cut))
		}
		return vertex{position: vec{dir.x * 1.2, dir.y * 0.85, dir.z}.scale(1 / deepest), u: 2 * s, v: 1 - t}
	})
	for i, v := range p.vertices {
		patch := noise(seed).at(3*v.position.x, 3*v.position.z, 2)
		p.vertices[i].tint = white.mix(moss, smooth(1.05, 1.45, v.normal.y+patch))
	}
	return &mesh{name, []*primitive{p}}
}

// fallenLog lies along X.
func fallenLog() *mesh {
	d, p := roll(40), &primitive{material: barkMaterial}
	stem := grow(d, vec{-2, 0.2, 0}, vec{x: 1}, 4, 6, 0.04, 0)
	p.tube(stem, 14, 24, 2, func(t float64, out vec) (float64, vec) {
		patch := noise(41).at(9*t, 2*out.z, 2)
		closed := 0.01 + smooth(0, 0.008, t)*smooth(1, 0.95, t)
		return (0.3 - 0.07*t + 0.05*patch) * closed, white.mix(moss, smooth(0.7, 1.3, out.y+patch))
	})
	for i := range 3 {
		from, _ := stem.at(0.25 + 0.25*float64(i))
		branch(p, grow(d, from, up.step(d.direction(), 0.7).unit(), d.between(0.5, 0.9), 3, 0.2, 0), 0.07, 6)
	}
	return &mesh{"Log", []*primitive{p}}
}

func toadstool() *mesh {
	p := &primitive{material: toadstoolMaterial}
	p.surface(10, 5, func(s, t float64) vertex {
		return vertex{position: heading(-s).scale(0.018+0.014*decay(4*t)).step(up, 0.19*t-0.02), u: 0.03, v: 0.03, tint: white}
	})
	p.surface(16, 1, func(s, t float64) vertex {
		return vertex{position: heading(-s).scale(0.015+0.085*t).step(up, 0.165-0.015*t), u: 0.03, v: 0.03, tint: white.scale(0.7)}
	})
	p.surface(16, 6, func(s, t float64) vertex {
		out := heading(-s)
		skin := out.scale(0.47 * (1 - t))
		return vertex{position: out.scale(0.1*cos(t/4)).step(up, 0.15+0.065*sin(t/4)), u: 0.5 + skin.x, v: 0.5 + skin.z, tint: white}
	})
	return &mesh{"Toadstool", []*primitive{p}}
}
