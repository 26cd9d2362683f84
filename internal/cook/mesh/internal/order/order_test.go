package order

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/testenv/meshpeer"
)

// reorder fails the test unless every triangle comes out once, as it went in.
func reorder(t *testing.T, indices []uint32, vertices int) []uint32 {
	t.Helper()
	out := slices.Clone(indices)
	TrianglesOn(2, out, vertices)
	sorted := func(list []uint32) (all [][3]uint32) {
		for c := range slices.Chunk(list, 3) {
			all = append(all, [3]uint32(c))
		}
		slices.SortFunc(all, func(a, b [3]uint32) int {
			return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]), cmp.Compare(a[2], b[2]))
		})
		return all
	}
	if !slices.Equal(sorted(indices), sorted(out)) {
		t.Fatalf("the %d triangles are not those that went in", len(indices)/3)
	}
	return out
}

func TestSoup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		vertices, indices := 1+random.IntN(40), make([]uint32, 3*random.IntN(60))
		for i := range indices {
			indices[i] = uint32(random.IntN(vertices))
		}
		reorder(t, indices, vertices)
	}
}

// Quadratic work would take minutes.
func TestHubsAndIslands(t *testing.T) {
	const n = 200000
	for _, triangle := range []func(i uint32) []uint32{
		func(i uint32) []uint32 { return []uint32{0, i + 1, i + 2} },
		func(i uint32) []uint32 { return []uint32{0, 1, i + 2} },
		func(uint32) []uint32 { return []uint32{0, 1, 2} },
		func(i uint32) []uint32 { return []uint32{3 * i, 3*i + 1, 3*i + 2} },
	} {
		var indices []uint32
		for i := range uint32(n) {
			indices = append(indices, triangle(i*7919%n)...)
		}
		reorder(t, indices, 3*n)
	}
}

func TestLargeMeshIsTheSameOnAnyThreads(t *testing.T) {
	m := meshpeer.Rock(200000)
	if runs := len(cut(m.Indices, m.Vertices())); runs < 2 {
		t.Fatal("it was not cut into runs")
	}
	want := reorder(t, m.Indices, m.Vertices())
	if TrianglesOn(1, m.Indices, m.Vertices()); !slices.Equal(m.Indices, want) {
		t.Error("one thread gave another order")
	}
}

func TestVertices(t *testing.T) {
	fine, coarse := []uint32{4, 2, 0, 0, 2, 5}, []uint32{4, 1, 5}
	moved, used := Vertices(6, fine, coarse)
	if !slices.Equal(moved, []uint32{2, 4, 1, Unused, 0, 3}) || used != 5 ||
		!slices.Equal(fine, []uint32{0, 1, 2, 2, 1, 3}) || !slices.Equal(coarse, []uint32{0, 4, 3}) {
		t.Errorf("moved %v, used %d, lists %v and %v", moved, used, fine, coarse)
	}
}

func TestAgainstMeshoptimizer(t *testing.T) {
	peer := meshpeer.For(t)
	judge := func(t *testing.T, name string, m meshpeer.Mesh) {
		ours, theirs := peer.Misses(m.With(reorder(t, m.Indices, m.Vertices()))), peer.Misses(peer.Order(m))
		for i, allowed := range []float64{1.03, 1.05, 1.05, 1.05, 1.08} {
			if ours[i] > allowed*theirs[i] {
				t.Errorf("%s, %s: a miss ratio of %.3f against %.3f", name, meshpeer.Caches[i], ours[i], theirs[i])
			}
		}
	}
	judge(t, "grid", meshpeer.Terrain(30000))
	judge(t, "rock", meshpeer.Rock(30000))
	judge(t, "scan", peer.Simplify(meshpeer.Rock(60000), 15000).Shuffled())
	t.Run("corpus", func(t *testing.T) {
		meshes, names := meshpeer.Corpus(t, 1000)
		for i, m := range meshes {
			judge(t, names[i], m)
		}
	})
}
