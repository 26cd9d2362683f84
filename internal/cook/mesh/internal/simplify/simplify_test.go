package simplify

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/testenv/meshpeer"
)

func input(m meshpeer.Mesh) Mesh {
	return Mesh{Indices: m.Indices, Positions: m.Positions, Normals: m.Normals, Attributes: [][]float32{m.UVs}}
}

func reduce(m meshpeer.Mesh, triangles int) (meshpeer.Mesh, float32) {
	level := Chain(input(m), []int{triangles}, 1)[0]
	return m.With(level.Indices), level.Error
}

func plane(n int) meshpeer.Mesh {
	return meshpeer.Grid(n, func(u, v float64) [3]float64 { return [3]float64{u, v, 0} }).Smooth()
}

// openEdges returns the edges, by position, that are not run once each way.
func openEdges(m meshpeer.Mesh) (open [][2][3]float32) {
	runs := map[[2][3]float32]int{}
	for i, v := range m.Indices {
		runs[[2][3]float32{m.Position(v), m.Position(m.Indices[i/3*3+(i+1)%3])}]++
	}
	for edge, count := range runs {
		if count != 1 || runs[[2][3]float32{edge[1], edge[0]}] != 1 {
			open = append(open, edge)
		}
	}
	return open
}

// uvAreas returns the area that the triangles cover in UV space, and that of those
// which are mirrored there.
func uvAreas(m meshpeer.Mesh) (front, back float64) {
	for c := range slices.Chunk(m.Indices, 3) {
		at := func(i, k int) float64 { return float64(m.UVs[2*int(c[i])+k] - m.UVs[2*int(c[0])+k]) }
		area := (at(1, 0)*at(2, 1) - at(1, 1)*at(2, 0)) / 2
		front, back = front+max(area, 0), back+max(-area, 0)
	}
	return front, back
}

func TestClosedSurfaceKeepsItsSeams(t *testing.T) {
	for name, rock := range map[string]meshpeer.Mesh{"smooth": meshpeer.Rock(4800), "faceted": meshpeer.Rock(4800).Faceted()} {
		for v := range rock.Vertices() {
			rock.UVs[2*v] += float32(v / (rock.Vertices() / 6) * 2)
		}
		targets := []int{2400, 600, 150}
		for i, level := range Chain(input(rock), targets, 1) {
			m := rock.With(level.Indices)
			if m.Triangles() != targets[i] {
				t.Errorf("%s: %d triangles, want %d", name, m.Triangles(), targets[i])
			}
			if open := openEdges(m); len(open) > 0 {
				t.Errorf("%s: level %d has %d open edges", name, i, len(open))
			}
			if front, back := uvAreas(m); math.Abs(front-back-6) > 1e-4 {
				t.Errorf("%s: level %d covers %g charts, want 6", name, i, front-back)
			}
			for c := range slices.Chunk(m.Indices, 3) {
				if chart := uint32(rock.Vertices() / 6); c[0]/chart != c[1]/chart || c[0]/chart != c[2]/chart {
					t.Fatalf("%s: triangle %v spans two charts", name, c)
				}
			}
		}
	}
}

func TestTerrainKeepsItsOutlineAndFlipsNothing(t *testing.T) {
	terrain := meshpeer.Terrain(5000).Irregular()
	for _, level := range Chain(input(terrain), []int{2500, 500, 50, 0}, 1) {
		m := terrain.With(level.Indices)
		// The UVs are the view from above.
		if front, back := uvAreas(m); math.Abs(front-1) > 1e-3 || back > 1e-3 {
			t.Errorf("%d triangles cover %g of the square, and %g upside down", m.Triangles(), front, back)
		}
		for _, e := range openEdges(m) {
			onSide := func(k int) bool { return e[0][k] == e[1][k] && (e[0][k] == 0 || e[0][k] == 1) }
			if !onSide(0) && !onSide(2) {
				t.Errorf("with %d triangles, the open edge %v is off the border", m.Triangles(), e)
			}
		}
	}
}

func TestPlaneBecomesTwoTriangles(t *testing.T) {
	for n := 1; n <= 32; n++ {
		if m, err := reduce(plane(n), 1); m.Triangles() != 2 || err > 1e-6 {
			t.Errorf("%d squares to a side: %d triangles with an error of %g", n, m.Triangles(), err)
		}
	}
}

func TestClosedIslandKeepsABody(t *testing.T) {
	rock := meshpeer.Rock(300)
	rock.Normals, rock.UVs = nil, nil
	if m, _ := reduce(rock, 1); m.Triangles() < 4 || m.Triangles() > 30 || len(openEdges(m)) > 0 {
		t.Errorf("%d triangles with %d open edges", m.Triangles(), len(openEdges(m)))
	}
}

func TestTwoSidedSheetKeepsItsOutline(t *testing.T) {
	sheet := plane(10)
	sheet.Normals = nil
	for c := range slices.Chunk(slices.Clone(sheet.Indices), 3) {
		sheet.Indices = append(sheet.Indices, c[0], c[2], c[1])
	}
	m, err := reduce(sheet, 40)
	if front, back := uvAreas(m); m.Triangles() > 40 || err > 1e-6 || math.Abs(front-1)+math.Abs(back-1) > 1e-5 {
		t.Errorf("%d triangles cover %g and %g, with an error of %g", m.Triangles(), front, back, err)
	}
}

func TestFacetedBoxKeepsItsNormals(t *testing.T) {
	box := meshpeer.Rock(768)
	for v := range box.Vertices() {
		face, p := v/(box.Vertices()/6), box.Positions[3*v:]
		side := float32(1 - face/3*2)
		p[face%3], p[(face+1)%3], p[(face+2)%3] = side, side*(2*box.UVs[2*v]-1), 2*box.UVs[2*v+1]-1
	}
	clear(box.UVs)
	m, err := reduce(box.Faceted(), 12)
	if m.Triangles() != 12 || err > 1e-6 {
		t.Fatalf("%d triangles with an error of %g", m.Triangles(), err)
	}
	for i, v := range m.Indices {
		if n, want := m.Normals[3*v:][:3], m.Normal(i/3); float64(n[0])*want[0]+float64(n[1])*want[1]+float64(n[2])*want[2] != 4 {
			t.Errorf("a triangle that faces %v has the normal %v", want, n)
		}
	}
}

func TestCracksOfALastBitAreNoBorders(t *testing.T) {
	rock := meshpeer.Rock(1200).Faceted()
	for i := 0; i < len(rock.Positions); i += 7 {
		rock.Positions[i] = math.Nextafter32(rock.Positions[i], 9)
	}
	if m, _ := reduce(rock, 600); m.Triangles() > 600 {
		t.Errorf("%d triangles are left", m.Triangles())
	}
}

func TestSeamInNormalsAloneStays(t *testing.T) {
	rock := meshpeer.Rock(4800)
	clear(rock.UVs)
	m, _ := reduce(rock, 300)
	for c := range slices.Chunk(m.Indices, 3) {
		if chart := uint32(rock.Vertices() / 6); c[0]/chart != c[1]/chart || c[0]/chart != c[2]/chart {
			t.Fatalf("triangle %v spans a seam", c)
		}
	}
}

func TestLockedVerticesStay(t *testing.T) {
	in := input(plane(20))
	in.Locked = make([]bool, 21*21)
	locked := []uint32{3, 4, 100, 220}
	for _, v := range locked {
		in.Locked[v] = true
	}
	indices := Chain(in, []int{1}, 1)[0].Indices
	for _, v := range locked {
		if !slices.Contains(indices, v) {
			t.Errorf("vertex %d is gone", v)
		}
	}
	if len(indices) > 3*20 {
		t.Errorf("%d triangles are left", len(indices)/3)
	}
}

func TestErrorIsInTheMeshsUnits(t *testing.T) {
	rock := meshpeer.Rock(1200)
	want, unit := reduce(rock, 300)
	for _, scale := range []float32{0x1p-80, 0x1p100} {
		scaled := rock
		scaled.Positions = nil
		for _, x := range rock.Positions {
			scaled.Positions = append(scaled.Positions, x*scale)
		}
		if got, err := reduce(scaled, 300); err != unit*scale || err == 0 || !slices.Equal(got.Indices, want.Indices) {
			t.Errorf("scaled by %g, the error is %g and not %g, or the triangles differ", scale, err, unit*scale)
		}
	}
}

// Quadratic work at the hub would take minutes.
func TestConeWithAHub(t *testing.T) {
	const n = 50000
	cone := meshpeer.Mesh{Positions: []float32{0, 0, 1}}
	for i := range uint32(n) {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / n)
		cone.Positions = append(cone.Positions, float32(cos), float32(sin), 0)
		cone.Indices = append(cone.Indices, 0, 1+i, 1+(i+1)%n)
	}
	if m, err := reduce(cone, 500); m.Triangles() != 500 || err > 1e-3 {
		t.Errorf("%d triangles with an error of %g", m.Triangles(), err)
	}
}

func TestSoup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var m meshpeer.Mesh
		for range 3 * (1 + random.IntN(30)) {
			m.Positions = append(m.Positions, float32(random.IntN(4)))
		}
		for range 2 * m.Vertices() {
			m.UVs = append(m.UVs, float32(random.IntN(8)/7))
		}
		for range 3 * (1 + random.IntN(40)) {
			m.Indices = append(m.Indices, random.Uint32N(uint32(m.Vertices())))
		}
		before := Level{Indices: m.Indices}
		for _, level := range Chain(input(m), []int{m.Triangles() / 2, 0}, 1) {
			if n := len(level.Indices); n == 0 || n%3 != 0 || n > len(before.Indices) || int(slices.Max(level.Indices)) >= m.Vertices() ||
				!(level.Error >= before.Error && level.Error < 6) {
				t.Fatalf("%v gave %v after %v", m, level, before)
			}
			before = level
		}
	}
}

func TestSameOnEveryCPUAndThreadCount(t *testing.T) {
	in, targets := input(meshpeer.Rock(90000).Irregular()), []int{30000, 1000}
	levels := Chain(in, targets, 1)
	if !reflect.DeepEqual(levels, Chain(in, targets, 5)) {
		t.Error("five threads gave other levels")
	}
	sum := crc32.NewIEEE()
	for _, level := range levels {
		_ = binary.Write(sum, binary.LittleEndian, level.Indices)
		_ = binary.Write(sum, binary.LittleEndian, level.Error)
	}
	if got := sum.Sum32(); got != 0x3e2d770d {
		t.Errorf("the checksum is %#x", got)
	}
}

// One level's greatest error is a matter of luck, so they are judged together.
func TestAgainstMeshoptimizer(t *testing.T) {
	peer := meshpeer.For(t)
	judge := func(t *testing.T, meshes []meshpeer.Mesh) {
		var logMean, logWorst, count float64
		for _, m := range meshes {
			ours, stated := reduce(m, m.Triangles()/3)
			mean, worst := peer.Distance(m, ours)
			if ratio := float64(stated) / worst; ratio < 0.75 || ratio > 1.5 {
				t.Errorf("of %d triangles: the error is stated as %g and is %g", m.Triangles(), stated, worst)
			}
			if theirs := peer.Simplify(m, ours.Triangles()); theirs.Triangles() <= ours.Triangles() {
				theirMean, theirWorst := peer.Distance(m, theirs)
				logMean, logWorst, count = logMean+math.Log(mean/theirMean), logWorst+math.Log(worst/theirWorst), count+1
			}
		}
		if mean, worst := math.Exp(logMean/count), math.Exp(logWorst/count); !(mean < 1.1 && worst < 1.25) {
			t.Errorf("the mean error is %.2f times meshoptimizer's, and the greatest %.2f times", mean, worst)
		}
	}
	t.Run("generated", func(t *testing.T) {
		judge(t, []meshpeer.Mesh{meshpeer.Rock(5000), meshpeer.Rock(3000).Irregular().Shuffled(), meshpeer.Terrain(5000)})
	})
	t.Run("corpus", func(t *testing.T) {
		meshes, _ := meshpeer.Corpus(t, 4000)
		judge(t, slices.DeleteFunc(meshes, func(m meshpeer.Mesh) bool { return m.Triangles() > 10000 }))
	})
}
