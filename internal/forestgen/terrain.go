package main

import "math"

const (
	// extent is the distance from the middle of the level to each edge.
	extent     = 60.0
	trailWidth = 3.0
)

// trailX returns where the trail, which runs along Z, crosses z.
func trailX(z float64) float64 { return 3.4*sin((z-38)/42) + 2*sin((z-30)/97) }

func fromTrail(x, z float64) float64 { return math.Abs(x - trailX(z)) }

// ground returns the point of the terrain above or below x, z: a valley that
// climbs toward -Z, and is smooth under the trail.
func ground(x, z float64) vec {
	off := fromTrail(x, z)
	y := 0.7*sin((z-30)/55) + 5*smooth(30, -70, z)
	y += smooth(1, 16, off) * 4.5 * (noise(50).at(x/17, z/17, 2) - 0.3)
	y += smooth(1.6, 4, off) * 0.55 * noise(51).at(x/3, z/3, 2)
	return vec{x, y + 7*smooth(18, 65, off), z}
}

func terrain() *mesh {
	floor, path := &primitive{material: groundMaterial}, &primitive{material: trailMaterial}
	floor.surface(120, 120, func(s, t float64) vertex {
		x, z := lerp(-extent, extent, s), lerp(extent, -extent, t)
		tint := vec{0.6, 0.8, 0.6}.mix(white, noise(52).at(x/6, z/6, 2))
		return vertex{position: ground(x, z), u: x / 2.5, v: z / 2.5, tint: tint}
	})
	path.surface(4, 240, func(s, t float64) vertex {
		z := lerp(extent, -extent, t)
		return vertex{position: ground(trailX(z)+(s-0.5)*trailWidth, z).step(up, 0.03), u: s, v: z / trailWidth, tint: white}
	})
	return &mesh{"Terrain", []*primitive{floor, path}}
}
