package main

import (
	"fmt"
	"math"
	"slices"
)

// scene is a tree of nodes.
type scene struct {
	name  string
	roots []*node
	rig   *rig // or nil
}

type node struct {
	name       string
	mesh       *mesh
	camera     bool
	prefab     string // the path of a model to nest here
	position   vec
	yaw, pitch float64 // in turns
	size       float64
	children   []*node
}

// group adds a root for nodes of one kind.
func (s *scene) group(name string) *node {
	g := &node{name: name, size: 1}
	s.roots = append(s.roots, g)
	return g
}

// plant stands an instance of a mesh on the ground.
func (n *node) plant(m *mesh, x, z, yaw, size float64) {
	name := fmt.Sprintf("%s.%d", m.name, len(n.children))
	n.children = append(n.children, &node{name: name, mesh: m, position: ground(x, z), yaw: yaw, size: size})
}

// near reports whether a child stands within reach times its size of x, z.
func (n *node) near(x, z, reach float64) bool {
	for _, c := range n.children {
		if (vec{x, c.position.y, z}).sub(c.position).length() < reach*c.size {
			return true
		}
	}
	return false
}

// eye is where the camera stands. What is near it is placed one by one, and
// the rest is scattered.
var eye = ground(trailX(46), 46).step(up, 1.5)

func forest() *scene {
	s := &scene{name: "Forest", roots: []*node{
		{name: "Terrain", mesh: terrain(), size: 1},
		{name: "Camera", camera: true, position: eye, yaw: 0.03, pitch: 0.009, size: 1},
	}}
	plantTrees(s.group("Trees"))
	rocks, props := s.group("Rocks"), s.group("Props")
	placeProps(rocks, props)
	plantUndergrowth(s.group("Undergrowth"), rocks, props)
	z := eye.z - 6
	s.roots = append(s.roots, &node{name: "Fox", prefab: "../props/fox.glb", position: ground(trailX(z), z).step(up, 0.03), yaw: -0.17, size: 1.3})
	return s
}

// pickup is a model of its own, as a game would spawn it.
func pickup() *scene {
	return &scene{name: "Toadstool", roots: []*node{{name: "Toadstool", mesh: toadstool(), size: 1}}}
}

// inGlade reports whether x, z is in the clearing that lets the sun reach the camera.
func inGlade(x, z float64) bool {
	return vec{x - eye.x + 7, 0, z - eye.z + 12}.length() < 14
}

func plantTrees(trees *node) {
	birches := []*mesh{birch.mesh("BirchA", 1), birch.mesh("BirchB", 2)}
	beechs := []*mesh{beech.mesh("BeechA", 3), beech.mesh("BeechB", 4)}
	tall, young := spruce("SpruceTall", 5, 16, 0.2), spruce("SpruceYoung", 6, 9, 0.1)

	trees.plant(beechs[0], eye.x+3.6, eye.z-10, 0.1, 1.05)
	trees.plant(beechs[1], eye.x-10, eye.z-25, 0.4, 1)
	trees.plant(birches[0], eye.x-6.2, eye.z-7.5, 0, 0.95)
	trees.plant(birches[1], eye.x-7.6, eye.z-8.6, 0.3, 0.8)
	trees.plant(birches[1], eye.x-9.5, eye.z-16, 0.7, 0.9)
	trees.plant(birches[0], eye.x+0.6, eye.z-18, 0.5, 1)
	trees.plant(young, eye.x-13, eye.z-14, 0, 0.5)

	d := roll(60)
	for range 1100 {
		x, z := d.around(extent-2), d.around(extent-2)
		kind, yaw, size := noise(61).at(x/14, z/14, 1)+d.around(0.3), d.Float64(), d.between(0.75, 1.2)
		variant := d.IntN(2)
		if fromTrail(x, z) < 3.8 || inGlade(x, z) || trees.near(x, z, 4.2) {
			continue
		}
		switch {
		case kind < 0.24:
			trees.plant(beechs[variant], x, z, yaw, size)
		case kind < 0.5:
			trees.plant(birches[variant], x, z, yaw, size)
		case kind < 0.62:
			trees.plant(young, x, z, yaw, size)
		default:
			trees.plant(tall, x, z, yaw, size)
		}
	}

	// A node whose name starts with UCX_ is a convex collider, and is not drawn.
	slim, stout := post("SlimTrunk", birch.radius), post("StoutTrunk", beech.radius)
	for _, tree := range trees.children {
		shape := stout
		if tree.mesh == young || slices.Contains(birches, tree.mesh) {
			shape = slim
		}
		tree.children = []*node{{name: "UCX_" + tree.name, mesh: shape, size: 1}}
	}
}

func placeProps(rocks, props *node) {
	boulders := []*mesh{boulder("BoulderA", 70), boulder("BoulderB", 71)}
	log, fungus := fallenLog(), toadstool()

	rocks.plant(boulders[0], eye.x-4.7, eye.z-6.2, 0.3, 0.85)
	rocks.plant(boulders[1], eye.x-3.7, eye.z-5.4, 0.4, 0.4)
	rocks.plant(boulders[1], eye.x+0.4, eye.z-12, 0.6, 1.1)
	props.plant(log, eye.x+2.9, eye.z-6.9, 0.06, 1)
	for i, size := range []float64{1.7, 1.1, 0.8, 1.35, 0.9} {
		p := eye.add(vec{1.3, 0, -4.9}).step(heading(goldenTurn*float64(i)), 0.27*math.Sqrt(float64(i)))
		props.plant(fungus, p.x, p.z, goldenTurn*float64(i), size)
	}

	d := roll(72)
	for i := range 240 {
		x, z, yaw, size := d.around(extent/2), d.around(extent-2), d.Float64(), d.between(0.3, 1.3)
		switch {
		case fromTrail(x, z) < 3.2 || ground(x, z).sub(eye).length() < 11:
		case i%16 == 0:
			props.plant(log, x, z, yaw, 1)
		case i%4 == 0:
			props.plant(fungus, x, z, yaw, 0.6+size)
		default:
			rocks.plant(boulders[i%2], x, z, yaw, size)
		}
	}
	for i := range 130 {
		z := d.around(extent - 2)
		rocks.plant(boulders[i%2], trailX(z)+sides[d.IntN(2)]*d.between(0.8, 1.3), z, d.Float64(), d.between(0.07, 0.2))
	}
}

// plantUndergrowth is thickest along the trail, and leaves the props in view.
func plantUndergrowth(plants, rocks, props *node) {
	ferns := []*mesh{fern("FernA", 80), fern("FernB", 81)}
	grass := clump("Grass", 82, grassLeaves, 44, 0.95, 0.36)
	flowers := clump("Lupins", 83, lupinLeaves, 7, 0.5, 0.75)
	plants.plant(ferns[0], eye.x-3.9, eye.z-3.6, 0, 1)
	plants.plant(ferns[1], eye.x+2.5, eye.z-4.2, 0, 1)
	d := roll(84)
	for i := range 4200 {
		z := lerp(extent-1, 1-extent, d.Float64())
		if i%3 == 0 {
			z = eye.z - 24*d.Float64()
		}
		far := d.Float64()
		x := trailX(z) + sides[i%2]*(2+far*(4+20*far))
		kind, yaw, size := d.Float64(), d.Float64(), d.between(0.75, 1.25)
		drift := noise(85).at(x/4, z/4, 1)
		switch {
		case rocks.near(x, z, 1.6):
		case props.near(x, z, 0.5):
			plants.plant(grass, x, z, yaw, 0.4*size)
		case props.near(x, z, 0.95):
			plants.plant(grass, x, z, yaw, 0.65*size)
		case kind < 0.3 && drift > 0.62:
			plants.plant(flowers, x, z, yaw, size)
		case kind > 0.7 && drift < 0.62:
			plants.plant(ferns[i/2%2], x, z, yaw, size)
		default:
			plants.plant(grass, x, z, yaw, size)
		}
	}
}
