//go:build linux

package main

import (
	"fmt"
	"strconv"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/testenv/meshpeer"
	"github.com/abuild/abuild/internal/units"
)

// works are the like flags of the two programs. Given -si, gltfpack writes the
// simplified level alone, where abuild writes level 0 too.
var works = []struct {
	name         string
	ours, theirs []string
}{
	{"plain", nil, []string{"-noq"}},
	{"quantized", []string{"--quantize"}, nil},
	{"with a level of half", []string{"--lods", "0.5"}, []string{"-noq", "-si", "0.5"}},
}

func (b bench) cook(source string, flags ...string) harness.Cost {
	return b.command(abuild.Path, append([]string{"cook", "model", source, "-o", "out.pak"}, flags...)...)
}

// level exports a level of what was cooked last.
func (b bench) level(source string, lod int) meshpeer.Mesh {
	b.command(abuild.Path, "export", "out.pak", source+"#mesh/shape", "-o", "level.glb", "--lod", strconv.Itoa(lod))
	return b.read("level.glb")
}

func (b bench) times(s shape) {
	source := b.source(s, *triangles)
	var measured [][]harness.Cost
	for _, w := range works {
		u := harness.Fastest(*runs,
			func() harness.Cost { return b.cook(source, w.ours...) },
			func() harness.Cost {
				return b.command("gltfpack", append([]string{"-i", source, "-o", "out.glb"}, w.theirs...)...)
			})
		row(fmt.Sprintf("%s: time, %s", s.name, w.name), u[0].String(), "gltfpack "+u[1].String(), u[0].Over(u[1]), 1)
		measured = append(measured, u)
	}
	// It takes gltfpack two runs to make both levels, though it then reads the source twice.
	plain, half := measured[0], measured[len(works)-1]
	both := harness.Cost{Wall: plain[1].Wall + half[1].Wall, CPU: plain[1].CPU + half[1].CPU}
	row(s.name+": time, both levels", half[0].String(), "gltfpack twice "+both.String(), half[0].Over(both), 0)
}

func (b bench) misses(s shape) {
	source := b.source(s, *triangles)
	b.cook(source)
	ours, theirs := b.peer.Misses(b.level(source, 0)), b.peer.Misses(b.peer.Order(b.read(source)))
	for i, cache := range meshpeer.Caches {
		goal := 0.0
		if i == 0 {
			goal = 1.03
		}
		row(fmt.Sprintf("%s: miss ratio, %s", s.name, cache), fmt.Sprintf("%.3f", ours[i]), fmt.Sprintf("meshoptimizer %.3f", theirs[i]), ours[i]/theirs[i], goal)
	}
}

func (b bench) lods(s shape) {
	source := b.source(s, *triangles)
	b.cook(source, "--lods", "0.5,0.1,0.01")
	original := b.read(source)
	for lod := 1; lod <= 3; lod++ {
		ours := b.level(source, lod)
		var theirs meshpeer.Mesh
		var errors [2][2]float64
		parallel.For(2, 2, func(side int) {
			level := ours
			if side == 1 {
				theirs = b.peer.Simplify(original, ours.Triangles())
				level = theirs
			}
			errors[side][0], errors[side][1] = b.peer.Distance(original, level)
		})
		for i, measure := range []string{"mean", "greatest"} {
			row(fmt.Sprintf("%s: %s error at %d triangles", s.name, measure, ours.Triangles()), fmt.Sprintf("%.3g", errors[0][i]),
				fmt.Sprintf("meshoptimizer %.3g at %d", errors[1][i], theirs.Triangles()), errors[0][i]/errors[1][i], 1.25)
		}
	}
}

// growth cooks with levels, which takes in all the other work.
func (b bench) growth(s shape) {
	sizes := []int{*triangles / 10, *triangles, *triangles * 10}
	var trials []func() harness.Cost
	for _, size := range sizes {
		source := b.source(s, size)
		trials = append(trials, func() harness.Cost { return b.cook(source, "--lods", "2") })
	}
	u := harness.Fastest(*runs, trials...)
	for i := 1; i < len(u); i++ {
		span := fmt.Sprintf("at %d triangles against %d", sizes[i], sizes[i-1])
		row(s.name+": time "+span, u[i].String(), u[i-1].String(), u[i].Over(u[i-1]), 12)
		row(s.name+": memory "+span, units.Size(int64(u[i].Peak)), units.Size(int64(u[i-1].Peak)), u[i].Peak/u[i-1].Peak, 12)
	}
}
