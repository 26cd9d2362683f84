package main

// moss is the tint of what moss has grown on.
var moss = vec{0.36, 0.62, 0.1}

// trunk adds a stem whose roots flare into the ground.
func trunk(wood *primitive, stem limb, radius, flare, wraps float64) {
	wood.tube(stem, 12, 18, wraps, func(t float64, out vec) (float64, vec) {
		roots := noise(30).at(2.2*out.x+9, 2.2*out.z+9, 1)
		return radius * (1 - 0.95*t) * (1 + flare*(0.3+1.5*roots)*decay(22*t)), white.mix(moss, clamp(2.4*roots*decay(14*t)))
	})
}

// post stands for as much of a trunk as anyone can walk into.
func post(name string, radius float64) *mesh {
	wood := &primitive{material: barkMaterial}
	wood.tube(limb{{y: -0.3}, {y: 3}}, 8, 1, 1, func(float64, vec) (float64, vec) { return radius, white })
	return &mesh{name, []*primitive{wood}}
}

func branch(wood *primitive, l limb, radius float64, faces int) {
	wood.tube(l, faces, len(l)-1, 1, func(t float64, _ vec) (float64, vec) {
		return radius * (1 - 0.85*t), white.scale(0.6)
	})
}

// broadleaf describes a kind of tree with a crown of leaves.
type broadleaf struct {
	bark, leaves   *material
	height, radius float64
	flare, wraps   float64 // as trunk takes them
	crook          float64 // how much the trunk wanders
	bare           float64 // the part of the trunk below the first branch
	branches       int
	reach          float64 // the longest branch
	rise, droop    float64 // how steeply branches start, and how twigs hang
	spray          float64 // the size of a card of leaves
}

var (
	birch = broadleaf{
		bark: birchMaterial, leaves: birchLeaves, height: 12, radius: 0.16, flare: 0.4, wraps: 1, crook: 0.09,
		bare: 0.36, branches: 22, reach: 2.7, rise: 0.9, droop: 0.55, spray: 0.95,
	}
	beech = broadleaf{
		bark: barkMaterial, leaves: beechLeaves, height: 9, radius: 0.33, flare: 0.8, wraps: 2, crook: 0.2,
		bare: 0.3, branches: 26, reach: 4.2, rise: 0.45, droop: 0.15, spray: 1.15,
	}
)

func (b broadleaf) mesh(name string, seed uint64) *mesh {
	d := roll(seed)
	wood, leaves := &primitive{material: b.bark}, &primitive{material: b.leaves}
	stem := grow(d, vec{y: -0.3}, up, b.height, 12, b.crook, 0.25)
	trunk(wood, stem, b.radius, b.flare, b.wraps)
	heart, _ := stem.at((1 + b.bare) / 2)
	for i := range b.branches {
		high := fraction(i, b.branches-1)
		t := lerp(b.bare, 0.97, high)
		from, _ := stem.at(t)
		reach := b.reach * (1 - 0.7*high*high) * d.between(0.75, 1.1)
		arm := grow(d, from, heading(goldenTurn*float64(i)).step(up, b.rise+0.6*high).unit(), reach, 5, 0.22, -0.2*b.droop)
		branch(wood, arm, 0.45*b.radius*(1.05-t), 5)
		tint := vec{d.between(0.75, 1), d.between(0.75, 1), 0.9}
		for range 5 {
			fork, dir := arm.at(d.between(0.35, 1))
			twig := grow(d, fork, dir.add(d.direction().scale(0.95)).unit(), 0.2+0.3*reach, 2, 0.2, -b.droop)
			branch(wood, twig, 0.015, 3)
			for range 6 {
				base, along := twig.at(d.between(0.2, 1))
				rise := along.step(d.direction(), 0.95).step(up, -b.droop).unit()
				size := b.spray * d.between(0.75, 1.15)
				normal := base.sub(heart).unit().step(up, 0.5).step(d.direction(), 0.4).unit()
				leaves.card(base, rise.scale(size), d.direction().across(rise).scale(size), normal, tint)
			}
		}
	}
	return &mesh{name, []*primitive{wood, leaves}}
}

// spruce has boughs from bare of the way up its trunk.
func spruce(name string, seed uint64, height, bare float64) *mesh {
	d := roll(seed)
	wood, boughs := &primitive{material: barkMaterial}, &primitive{material: spruceTwigs}
	stem := grow(d, vec{y: -0.3}, up, height, 8, 0.02, 0.3)
	trunk(wood, stem, 0.02*height, 0.6, 2)
	const count = 170
	for i := range count {
		high := fraction(i, count)
		from, _ := stem.at(lerp(bare, 1, high))
		turn := goldenTurn*float64(i) + d.around(0.04)
		reach := (0.45 + 0.21*height*(1-high)) * d.between(0.75, 1.1)
		bough := grow(d, from, heading(turn).step(up, lerp(-0.7, 0.35, high*high)).unit(), reach, 3, 0.08, 0.2)
		boughs.strip(bough, heading(turn+0.25), 0.8*reach, 0.24, white.scale(d.between(0.75, 1)))
	}
	top, _ := stem.at(0.97)
	for _, turn := range []float64{0, 0.25} {
		boughs.card(top, up.scale(0.08*height), heading(turn).scale(0.4), heading(turn+0.25), white)
	}
	return &mesh{name, []*primitive{wood, boughs}}
}
