package collider

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

func blob(t testing.TB, s *soup) []byte {
	t.Helper()
	g := &gltf.Geometry{Mode: gltf.Triangles}
	var positions []float32
	for i, p := range s.points {
		if positions = append(positions, p[:]...); s.triangles == nil {
			g.Mode, g.Indices = gltf.Points, append(g.Indices, uint32(i))
		}
	}
	for _, triangle := range s.triangles {
		g.Indices = append(g.Indices, triangle[:]...)
	}
	g.Put(gltf.Position, 0, positions)
	b := &gltf.Builder{}
	b.Meshes = []gltf.Mesh{{Primitives: []gltf.Primitive{b.AddGeometry(g)}}}
	glb, err := b.GLB()
	if err != nil {
		t.Fatal(err)
	}
	return glb
}

func cookBytes(t testing.TB, s *soup, options string) ([]byte, []cook.Problem) {
	t.Helper()
	out, warnings, err := Cooker.Run([]byte(options), cook.Platform{Endian: "little"}, 1, 1, blob(t, s))
	if err != nil {
		t.Fatal(err)
	}
	return out[0], warnings
}

func cookAs(t testing.TB, s *soup, shape Shape) *cooked.Collider {
	t.Helper()
	data, _ := cookBytes(t, s, fmt.Sprintf(`{"collider": %q}`, shape))
	c, err := cooked.ReadCollider(data)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// The samples avoid all that differs between CPUs.
func inCube(r *rand.Rand) vec.V {
	return vec.V{float64(r.IntN(1 << 20)), float64(r.IntN(1 << 20)), float64(r.IntN(1 << 20))}.Scale(0x1p-19).Sub(vec.V{1, 1, 1})
}

func onSphere(r *rand.Rand) vec.V {
	v, _ := inCube(r).Unit()
	return v
}

func sample(count int, at func(i int, r *rand.Rand) vec.V) *soup {
	s, r := &soup{}, rand.New(rand.NewPCG(1, uint64(count)))
	for i := range count {
		s.points = append(s.points, at(i, r).Float32())
	}
	return s
}

var tilt = vec.Compose(vec.V{3, -2, 1}, vec.Quat{1, 2, 3, 5}.Unit(), vec.V{1, 1, 1})

func tilted(s *soup) *soup {
	return sample(len(s.points), func(i int, _ *rand.Rand) vec.V { return tilt.Point(wide(s.points[i])) })
}

// lattice fills a box of 1 by 2 by 4, so that most of its surface is coplanar.
func lattice(n int) *soup {
	return sample(n*n*n, func(i int, _ *rand.Rand) vec.V {
		return vec.V{float64(i % n), float64(2 * (i / n % n)), float64(4 * (i / n / n))}.Scale(1 / float64(n-1))
	})
}

func clouds() map[string]*soup {
	all := map[string]*soup{
		"point":    {points: [][3]float32{{1, 2, 3}, {1, 2, 3}}},
		"origin":   {points: [][3]float32{{}}},
		"line":     sample(50, func(i int, _ *rand.Rand) vec.V { return vec.V{1, 2, 3}.Scale(float64(i)) }),
		"triangle": {points: [][3]float32{{}, {1, 0, 0}, {0, 1, 0}}},
		"quad":     {points: [][3]float32{{}, {2, 0, 0}, {2, 0, 1}, {0, 0, 1}}},
		"grid":     sample(400, func(i int, _ *rand.Rand) vec.V { return vec.V{float64(i % 20), 0, float64(i / 20)} }),
		"lattice":  lattice(12),
		"cloud":    sample(2000, func(_ int, r *rand.Rand) vec.V { return inCube(r) }),
		"ball":     sample(3000, func(_ int, r *rand.Rand) vec.V { return onSphere(r) }),
		"lens":     sample(1000, func(_ int, r *rand.Rand) vec.V { v := onSphere(r); return vec.V{v[0], v[1] / 5000, v[2]} }),
		"needle":   sample(500, func(_ int, r *rand.Rand) vec.V { v := onSphere(r); return vec.V{v[0] * 5000, v[1], v[2]} }),
		"disc": sample(600, func(_ int, r *rand.Rand) vec.V {
			v, _ := inCube(r).Reject(worldAxes[1]).Unit()
			return v
		}),
		"far":  sample(300, func(_ int, r *rand.Rand) vec.V { return inCube(r).Add(vec.V{1e5, -3e5, 0}) }),
		"huge": sample(300, func(_ int, r *rand.Rand) vec.V { return inCube(r).Scale(1e35) }),
		"tiny": sample(300, func(_ int, r *rand.Rand) vec.V { return inCube(r).Scale(1e-20) }),
	}
	for _, name := range slices.Collect(maps.Keys(all)) {
		all["tilted "+name] = tilted(all[name])
	}
	return all
}

// outside returns how far a point is outside a solid shape, or less than 0.
func outside(shape cooked.ColliderShape, p vec.V) float64 {
	most := math.Inf(-1)
	switch {
	case shape.Sphere != nil:
		return p.Sub(wide(shape.Sphere.Center)).Length() - float64(shape.Sphere.Radius)
	case shape.Capsule != nil:
		a, b := wide(shape.Capsule.Start), wide(shape.Capsule.End)
		if a != b {
			a = a.Add(b.Sub(a).Scale(min(max(p.Sub(a).Dot(b.Sub(a))/b.Sub(a).Dot(b.Sub(a)), 0), 1)))
		}
		return p.Sub(a).Length() - float64(shape.Capsule.Radius)
	case shape.Box != nil:
		q := shape.Box.Rotation
		frame := vec.Compose(vec.V{}, vec.Quat{float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])}.Unit(), vec.V{1, 1, 1})
		for i, half := range shape.Box.HalfExtents {
			most = max(most, math.Abs(frame[i].Dot(p.Sub(wide(shape.Box.Center))))-float64(half))
		}
	default:
		for _, f := range shape.Convex.Faces.Items {
			most = max(most, wide(f.Normal).Dot(p)-float64(f.Distance))
		}
	}
	return most
}

func checkHolds(t *testing.T, s *soup, shape Shape) {
	t.Helper()
	c, noise := cookAs(t, s, shape), newCloud(s.points).noise
	for _, p := range s.points {
		if by := outside(c.Shape, wide(p)); !(by <= noise/1e6) {
			t.Fatalf("%v is outside the %s by %v", p, shape, by)
		}
		for i, x := range p {
			if !(float64(c.Bounds.Low[i]-x) <= 16*noise && float64(x-c.Bounds.High[i]) <= 16*noise) {
				t.Fatalf("%v is outside the %s's bounds %v", p, shape, c.Bounds)
			}
		}
	}
	if shape == Convex {
		checkHull(t, c.Shape.Convex)
	}
}

func TestEveryPointIsInside(t *testing.T) {
	for name, s := range clouds() {
		t.Run(name, func(t *testing.T) {
			for _, shape := range []Shape{Box, Sphere, Capsule, Convex} {
				checkHolds(t, s, shape)
			}
		})
	}
}

func near(a, b, within float64) bool { return math.Abs(a-b) <= within }

func TestBoxIsTurnedOnlyWhereThatIsTighter(t *testing.T) {
	want := cooked.ColliderBox{Center: [3]float32{0.5, 1, 2}, HalfExtents: [3]float32{0.5, 1, 2}, Rotation: [4]float32{0, 0, 0, 1}}
	if got := *cookAs(t, lattice(3), Box).Shape.Box; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := cookAs(t, clouds()["ball"], Box).Shape.Box; got.Rotation != want.Rotation {
		t.Errorf("a ball's box is turned by %v", got.Rotation)
	}
	upright := lattice(2)
	nudge := vec.Compose(vec.V{}, vec.Quat{0, 0.005, 0, 1}.Unit(), vec.V{1, 1, 1})
	nudged := sample(8, func(i int, _ *rand.Rand) vec.V { return nudge.Point(wide(upright.points[i])) })
	for s, want := range map[*soup]vec.V{tilted(lattice(5)): {0.5, 1, 2}, nudged: {0.5, 1, 2}, clouds()["tilted quad"]: {0, 0.5, 1}} {
		half := wide(cookAs(t, s, Box).Shape.Box.HalfExtents)
		if slices.Sort(half[:]); half.Sub(want).Length() > 2e-3 {
			t.Errorf("the half extents are %v, want %v", half, want)
		}
	}
}

func TestSphereAndCapsuleAreTheLeast(t *testing.T) {
	// The middle of this one's box is far from its sphere's.
	dome := sample(4000, func(_ int, r *rand.Rand) vec.V { v := onSphere(r); v[1] = max(v[1], -0.2); return v })
	for s, want := range map[*soup]float64{tilted(dome): 1, tilted(lattice(4)): math.Sqrt(21) / 2, clouds()["triangle"]: math.Sqrt(0.5), clouds()["disc"]: 1} {
		if got := cookAs(t, s, Sphere).Shape.Sphere.Radius; !near(float64(got), want, 1e-5) {
			t.Errorf("the radius is %v, want %v", got, want)
		}
	}
	pill := sample(5000, func(_ int, r *rand.Rand) vec.V { v := onSphere(r).Scale(0.5); v[1] += math.Copysign(2, v[1]); return v })
	c := cookAs(t, tilted(pill), Capsule).Shape.Capsule
	if length := wide(c.End).Sub(wide(c.Start)).Length(); !near(float64(c.Radius), 0.5, 0.01) || !near(length, 4, 0.05) {
		t.Errorf("the capsule is %v long with a radius of %v, want 4 and 0.5", length, c.Radius)
	}
}

func TestSameBytesOnEveryCPU(t *testing.T) {
	sum, all := sha256.New(), clouds()
	for _, name := range []string{"tilted ball", "tilted lattice", "tilted line", "tilted disc", "cloud"} {
		for _, shape := range []Shape{Box, Sphere, Capsule, Convex} {
			data, _ := cookBytes(t, all[name], fmt.Sprintf(`{"collider": %q, "scale": 0.3}`, shape))
			sum.Write(data)
		}
	}
	data, _ := cookBytes(t, rubble(2000), `{"collider": "trimesh", "scale": 0.3}`)
	sum.Write(data)
	if got := fmt.Sprintf("%x", sum.Sum(nil)[:8]); got != "625d6189632e6656" {
		t.Errorf("the digest is %s", got)
	}
}

func TestOptions(t *testing.T) {
	data, _ := cookBytes(t, lattice(2), `{"collider": "box", "scale": 0.5}`)
	if c, err := cooked.ReadCollider(data); err != nil || c.Bounds.High != [3]float32{0.5, 1, 2} {
		t.Errorf("got %v, %v", c, err)
	}
	for options, want := range map[string]string{`{"collider": "cube"}`: `"cube", which is no shape`, `{"scale": 0}`: "scale is 0", `{"collider": "box", "scale": 1e9}`: "too far out"} {
		_, _, err := Cooker.Run([]byte(options), cook.Platform{Endian: "little"}, 1, 1, blob(t, clouds()["huge"]))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", options, err, want)
		}
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"UCX_Crate_01": "convex false", "ubx_wall.001": "box false", "USP_": "sphere false", "props:UCP_Post": "capsule false",
		"Floor-col": "mesh true", "Floor-COL.012": "mesh true", "Rock-convcol": "convex true", "a-colonly.001": "mesh false", "a-ConvColOnly": "convex false",
		"": "none true", "UCX": "none true", "protocol": "none true", "Roman-column": "none true", "my_UCX_x": "none true", "a-col.b": "none true",
	} {
		if shape, drawn := FromName(name); fmt.Sprint(shape, " ", drawn) != want {
			t.Errorf("%q gives %s %v, want %s", name, shape, drawn, want)
		}
	}
}

func BenchmarkMillionTriangles(b *testing.B) {
	const side = 708
	s := sample(side*side, func(i int, _ *rand.Rand) vec.V {
		y, x := math.Pi*float64(i/side)/(side-1), 2*math.Pi*float64(i%side)/(side-1)
		return vec.V{math.Sin(y) * math.Cos(x), math.Cos(y), math.Sin(y) * math.Sin(x)}
	})
	for i := range uint32(side * (side - 1)) {
		if i%side < side-1 {
			s.triangles = append(s.triangles, [3]uint32{i, i + 1, i + side}, [3]uint32{i + 1, i + side + 1, i + side})
		}
	}
	for _, shape := range []Shape{Box, Sphere, Capsule, Convex, Mesh} {
		b.Run(string(shape), func(b *testing.B) {
			for b.Loop() {
				fit(s, shape)
			}
		})
	}
}
