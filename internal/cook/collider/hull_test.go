package collider

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

// checkHull fails unless h is closed, convex and flat-faced, and returns its volume.
func checkHull(t *testing.T, h *cooked.ColliderHull) (volume float64) {
	t.Helper()
	vertices, edges := h.Vertices.Items, map[edge]int{}
	noise, origin := newCloud(vertices).noise, wide(vertices[0])
	for _, f := range h.Faces.Items {
		corners := h.Indices.Items[f.FirstIndex:][:f.IndexCount]
		for i, v := range corners {
			next := corners[(i+1)%len(corners)]
			edges[edge{int(v), int(next)}]++
			if off := float64(f.Distance) - wide(f.Normal).Dot(wide(vertices[v])); off < 0 || off > 16*noise || !near(wide(f.Normal).Length(), 1, 1e-6) {
				t.Fatalf("a corner of the face %v is %v roundings behind it", f, off/noise)
			}
			volume += wide(vertices[corners[0]]).Sub(origin).Cross(wide(vertices[v]).Sub(origin)).Dot(wide(vertices[next]).Sub(origin)) / 6
		}
	}
	for e, count := range edges {
		if count != 1 || edges[edge{e.to, e.from}] != 1 {
			t.Fatalf("the edge %v is not between two faces", e)
		}
	}
	if len(vertices) > maxHullVertices || len(vertices)-len(edges)/2+len(h.Faces.Items) != 2 || !(volume > 0) {
		t.Fatalf("%d vertices, %d edges and %d faces hold %v", len(vertices), len(edges)/2, len(h.Faces.Items), volume)
	}
	return volume
}

func TestCoplanarPointsMakeWholeFaces(t *testing.T) {
	all := clouds()
	for name, want := range map[string]float64{"lattice": 8, "quad": 0.002, "grid": 19 * 19 * 19 * math.Sqrt2 / 10000, "point": 1e-9} {
		for _, name := range []string{name, "tilted " + name} {
			h := cookAs(t, all[name], Convex).Shape.Convex
			if volume := checkHull(t, h); len(h.Vertices.Items) != 8 || len(h.Faces.Items) != 6 || !near(volume, want, want/100) {
				t.Errorf("%s has %d vertices, %d faces and a volume of %v, want 8, 6 and %v", name, len(h.Vertices.Items), len(h.Faces.Items), volume, want)
			}
		}
	}
}

func TestHullsAgreeWithQhull(t *testing.T) {
	qconvex, all := testenv.Program(t, "qconvex"), clouds()
	all["small ball"] = sample(250, func(_ int, r *rand.Rand) vec.V { return onSphere(r) })
	for _, name := range []string{"cloud", "tilted cloud", "lattice", "small ball", "ball", "lens", "tilted needle"} {
		input := fmt.Appendf(nil, "3 %d\n", len(all[name].points))
		for _, p := range all[name].points {
			input = fmt.Appendln(input, float64(p[0]), float64(p[1]), float64(p[2]))
		}
		cmd := exec.Command(qconvex, "FS", "Fx")
		cmd.Stdin = strings.NewReader(string(input))
		out, err := cmd.Output()
		var ignored, want float64
		var vertices int
		if err == nil {
			_, err = fmt.Sscan(string(out), &ignored, &ignored, &ignored, &want, &vertices)
		}
		if err != nil {
			t.Fatal(err)
		}
		h := cookAs(t, all[name], Convex).Shape.Convex
		ratio, got := checkHull(t, h)/want, len(h.Vertices.Items)
		t.Log(name, ratio, got, vertices)
		if vertices <= maxHullVertices && (got != vertices || !near(ratio, 1, 1e-6)) || ratio < 0.999999 || ratio > 1.05 {
			t.Errorf("%s has %d vertices for qhull's %d, and %v of its volume", name, got, vertices, ratio)
		}
	}
}

// FuzzFit draws points from a coarse lattice, where ties of every kind are common.
func FuzzFit(f *testing.F) {
	f.Add([]byte("the quick brown fox jumps over"), uint8(3), int8(0), int8(0), true)
	f.Add([]byte("aaabbbcccabcabc"), uint8(200), int8(-14), int8(12), false)
	f.Fuzz(func(t *testing.T, data []byte, steps uint8, squash, shift int8, turn bool) {
		s := sample(min(len(data)/3, 300), func(i int, _ *rand.Rand) vec.V {
			var p vec.V
			for c := range p {
				p[c] = float64(int(data[3*i+c]) % (int(steps) + 1))
			}
			p[0], p[1] = p[0]+math.Ldexp(1, int(shift%30)), math.Ldexp(p[1], int(squash%30))
			return p
		})
		if turn {
			s = tilted(s)
		}
		for _, shape := range []Shape{Box, Sphere, Capsule, Convex} {
			if len(s.points) > 0 {
				checkHolds(t, s, shape)
			}
		}
	})
}
