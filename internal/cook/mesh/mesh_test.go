package mesh_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// faces lists the triangles of corner positions, in an order of their own.
func faces(corners []float32) [][]float32 {
	return slices.SortedFunc(slices.Chunk(corners, 9), slices.Compare)
}

// soup gives each corner a vertex.
func soup(g *gltf.Geometry) *gltf.Geometry {
	out := &gltf.Geometry{Mode: g.Mode}
	for _, a := range g.Attributes {
		var values []float32
		for _, v := range g.Indices {
			values = append(values, a.Values[int(v)*a.Width():][:a.Width()]...)
		}
		out.Put(a.Semantic, a.Set, values)
	}
	for i := range g.Indices {
		out.Indices = append(out.Indices, uint32(i))
	}
	return out
}

func TestWeldingKeepsEveryTriangle(t *testing.T) {
	g := hills(20, 0)
	g.Indices = append(g.Indices, 0, 1, 22, 5, 5, 6, 7, 7, 7) // a double, and two with no area
	loose := soup(g)
	want := faces(slices.Clone(loose.Values(gltf.Position, 0)))
	loose.Values(gltf.Position, 0)[0] = float32(math.Copysign(0, -1))
	loose.Put(gltf.TexCoord, 0, nil)
	r := cookAll(t, "{}", loose)
	same(t, r.Submeshes[0].VertexCount, uint32(21*21))
	same(t, faces(r.drawn(cooked.VertexSemanticPosition)), want)
}

func TestWeldingKeepsLipsApart(t *testing.T) {
	g := triangles([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, -1, 0}, 0, 1, 2, 3, 4, 5)
	g.Put(gltf.Normal, 0, slices.Repeat([]float32{0, 0, 1}, 6))
	deltas := make([]float32, 18)
	deltas[13] = -0.25
	g.Targets = [][]gltf.Attribute{{{Semantic: gltf.Normal, Values: make([]float32, 18)}}, {{Semantic: gltf.Position, Values: deltas}}}
	r := cookAll(t, `{"scale": 2}`, g)
	s := r.Submeshes[0]
	same(t, []int{int(s.VertexCount), len(r.Targets), len(s.Morphs), int(s.Morphs[0].Target)}, []int{5, 2, 1, 1})
	same(t, slices.Min(r.corners(0, 0, &s.Morphs[0].Attribute)), float32(-0.5))
}

func TestMorphTargetsGetNormalsAndTangents(t *testing.T) {
	g := triangles([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0}, 0, 1, 2)
	g.Put(gltf.TexCoord, 0, []float32{0, 1, 1, 1, 0, 0})
	g.Targets = [][]gltf.Attribute{{{Semantic: gltf.Position, Values: []float32{0, 0, 0, -1, 0, 1, 0, 0, 0}}}} // a quarter turn
	r := cookAll(t, "{}", g)
	morphs := r.Submeshes[0].Morphs
	same(t, len(morphs), 3)
	same(t, r.corners(0, 0, &morphs[1].Attribute), slices.Repeat([]float32{-1, 0, -1}, 3))
	same(t, r.corners(0, 0, &morphs[2].Attribute), slices.Repeat([]float32{-1, 0, 1}, 3))
}

func TestWeights(t *testing.T) {
	g := triangles([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0}, 0, 1, 2)
	g.Put(gltf.Joints, 0, []float32{1, 2, 3, 4, 9, 8, 7, 6, 300, 5, 0, 0})
	g.Put(gltf.Weights, 0, []float32{0.0625, 0.25, 0.125, 0.125, 0, -1, float32(math.NaN()), 0, 1, 1, 0, 0})
	g.Put(gltf.Joints, 1, []float32{1, 5, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0})
	g.Put(gltf.Weights, 1, []float32{0.4375, 0.001, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0})
	r := cookAll(t, "{}", g)
	same(t, r.drawn(cooked.VertexSemanticJoints), []float32{1, 2, 3, 4, 9, 0, 0, 0, 5, 6, 300, 0})
	weights := r.drawn(cooked.VertexSemanticWeights)
	same(t, weights, []float32{0.5, 0.25, 0.125, 0.125, 1, 0, 0, 0, 1. / 3, 1. / 3, 1. / 3, 0})
	if sum := float64(weights[8]) + float64(weights[9]) + float64(weights[10]); sum != 1 {
		t.Errorf("three thirds are %v", sum)
	}
	same(t, r.Skeleton, cooked.Ref(1))
}

// TestQuantizationErrors holds the bounds in docs/meshes.md, in both byte orders.
func TestQuantizationErrors(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		size, uvRange := math.Pow(10, 8*r.Float64()-4), []float64{1, 3, 16, 500}[r.IntN(4)]
		brightest, bones := []float64{1, 1, 8}[r.IntN(3)], []int{3, 256, 65536}[r.IntN(3)]
		input := blob(t, creature(r, size, uvRange, brightest, bones), creature(r, size/3, uvRange, brightest, bones))
		exact := cookOn(t, little, 1, "{}", input)
		got := cookOn(t, cook.Platform{Endian: []string{"little", "big"}[seed%2]}, 1, `{"quantize": true}`, input)
		limits := map[cooked.VertexSemantic]float64{
			cooked.VertexSemanticPosition: 3 * size / 128000, cooked.VertexSemanticUv: min(uvRange, 16) / 128000,
			cooked.VertexSemanticNormal: 1. / 253, cooked.VertexSemanticTangent: 1. / 253,
			cooked.VertexSemanticColor: 1. / 128000, cooked.VertexSemanticWeights: 1. / 65000,
		}
		farthest := 0.0
		for i, s := range got.Submeshes {
			check := func(a, from *cooked.VertexAttribute, limit func(largest float64) float64, isDelta bool) {
				if a.Offset%4 != 0 || a.Stride%4 != 0 {
					t.Fatalf("seed %d: %+v is not aligned", seed, a)
				}
				values, want := got.corners(i, 0, a), exact.corners(i, 0, from)
				for j := range want {
					off := math.Abs(float64(values[j]) - float64(want[j]))
					if !(off <= limit(float64(slices.Max(a.Scale[:a.Components])))) || isDelta && want[j] == 0 && off != 0 {
						t.Fatalf("seed %d: %v became %v in %+v", seed, want[j], values[j], a)
					}
				}
			}
			for j, a := range s.Attributes {
				check(&a, &exact.Submeshes[i].Attributes[j], func(float64) float64 { return limits[a.Semantic] }, false)
				if a.Semantic == cooked.VertexSemanticWeights {
					for w := range slices.Chunk(got.corners(i, 0, &a), 4) {
						sum := 0.0
						for _, x := range w {
							sum += math.Round(float64(x) * 65535)
						}
						same(t, sum, 65535.0)
					}
				}
			}
			for j, m := range s.Morphs {
				steps := 65000.0
				if m.Attribute.Semantic == cooked.VertexSemanticNormal || m.Attribute.Semantic == cooked.VertexSemanticTangent {
					steps = 253
				}
				check(&m.Attribute, &exact.Submeshes[i].Morphs[j].Attribute, func(largest float64) float64 { return largest / steps }, true)
			}
			positions, want := got.corners(i, 0, &s.Attributes[0]), exact.corners(i, 0, &exact.Submeshes[i].Attributes[0])
			for j := 0; j < len(want); j += 3 {
				farthest = max(farthest, distance(positions[j:], want[j:]))
				if !holds(s.Bounds, positions[j:]) || !holds(got.Bounds, positions[j:]) {
					t.Fatalf("seed %d: %v is out of bounds", seed, positions[j:j+3])
				}
			}
		}
		if recorded := float64(got.QuantizationError); recorded < farthest || recorded > 1.001*farthest || recorded == 0 {
			t.Fatalf("seed %d: positions moved by %v, and %v is recorded", seed, farthest, recorded)
		}
		a, b := got.Submeshes[0].Attributes[0], got.Submeshes[1].Attributes[0]
		if a.Scale != b.Scale || a.Bias != b.Bias {
			t.Fatalf("seed %d: the submeshes have two grids", seed)
		}
	}
}

func distance(a, b []float32) float64 {
	return math.Hypot(math.Hypot(float64(a[0])-float64(b[0]), float64(a[1])-float64(b[1])), float64(a[2])-float64(b[2]))
}

func holds(b cooked.Bounds, p []float32) bool {
	for c := range 3 {
		if p[c] < b.Low[c] || p[c] > b.High[c] {
			return false
		}
	}
	return distance(p, b.Center[:]) <= float64(b.Radius)
}

func TestQuantizedBytes(t *testing.T) {
	g := triangles([]float32{-1, 2, 5, 3, 2, 5, -1, 4, 5}, 0, 1, 2)
	g.Put(gltf.Color, 0, slices.Repeat([]float32{1, 0, 0.2, 1}, 3))
	r := cookOn(t, cook.Platform{Endian: "big"}, 1, `{"quantize": true}`, blob(t, g))
	same(t, r.Vertices.Items[16:32], []byte{255, 255, 0, 0, 0, 0, 0, 0, 0, 0, 127, 0, 255, 0, 51, 255})
	same(t, r.Indices.Items, []byte{0, 0, 0, 1, 0, 2})
	same(t, r.QuantizationError, float32(0))
}

func TestLevels(t *testing.T) {
	const n = 40
	line := hills(2, 0)
	line.Mode = gltf.Lines
	input := blob(t, hills(n, 0), hills(n, n), line)
	r := cookOn(t, little, 1, `{"lods": [0.5, 0.1, 0.0001]}`, input)
	for i, s := range r.Submeshes[:2] {
		same(t, len(s.Lods), 4)
		for lod, share := range []float64{1, 0.5, 0.1} {
			if got := float64(s.Lods[lod].IndexCount) / (6 * n * n); got > share || got < 0.95*share {
				t.Errorf("level %d has %v of the triangles", lod, got)
			}
			if !(s.Lods[lod].Deviation < s.Lods[lod+1].Deviation) {
				t.Errorf("the error does not grow: %+v", s.Lods)
			}
		}
		border := map[float32]bool{}
		for p := range slices.Chunk(r.corners(i, 3, &s.Attributes[0]), 3) {
			if p[0] == 1 {
				border[p[1]] = true
			}
		}
		same(t, len(border), n+1)
	}
	same(t, r.Submeshes[2].Lods, slices.Repeat([]cooked.MeshLod{{IndexCount: 24}}, 4))
	same(t, r.corners(2, 3, &r.Submeshes[2].Attributes[0]), soup(line).Values(gltf.Position, 0))

	scaled := cookOn(t, little, 1, `{"lods": [0.5, 0.1, 0.0001], "scale": 4}`, input)
	same(t, scaled.Submeshes[0].Lods[2].Deviation/4, r.Submeshes[0].Lods[2].Deviation)
}

func TestThreadsChangeNoByte(t *testing.T) {
	for _, input := range [][]byte{blob(t, hills(90, 0)), blob(t, hills(30, 0), hills(30, 30), hills(9, 0))} {
		const options = `{"lods": 3, "quantize": true}`
		if !bytes.Equal(cookOn(t, little, 1, options, input).data, cookOn(t, little, 5, options, input).data) {
			t.Error("the bytes differ")
		}
	}
}

func TestLodsOption(t *testing.T) {
	prepare := func(lods string) (string, error) {
		out, err := mesh.Cooker.Prepare(fmt.Appendf(nil, `{"lods": %s}`, lods), little)
		return string(out), err
	}
	for lods, want := range map[string]string{"0": "[]", "false": "null", "true": "3", "2": "[0.5, 0.25]", "[1, 0.3]": "[0.3]", "0.4": "[0.4]"} {
		a, err := prepare(lods)
		if b, _ := prepare(want); err != nil || a != b {
			t.Errorf("%s gives %s and %v, and %s gives %s", lods, a, err, want, b)
		}
	}
	for _, lods := range []string{"-1", "16", "1.5", "[0.25, 0.5]", "[0.5, 0.5]", "[0]", "[50]", `["half"]`, `"3"`} {
		if _, err := prepare(lods); err == nil || !strings.Contains(err.Error(), "lods is") {
			t.Errorf("%s gives %v", lods, err)
		}
	}
}

type discard struct{}

func (discard) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

func newJob(t testing.TB, options string, input []byte) *cook.Job {
	t.Helper()
	prepared, err := mesh.Cooker.Prepare([]byte(options), little)
	if err != nil {
		t.Fatal(err)
	}
	return &cook.Job{
		Inputs: []*io.SectionReader{io.NewSectionReader(bytes.NewReader(input), 0, int64(len(input)))}, Outputs: []io.WriterAt{discard{}},
		Options: prepared, Threads: 1, Warn: func(cook.Problem) {},
	}
}

// All that a cook allocates is an upper bound on what it holds.
func TestEstimate(t *testing.T) {
	flat, bare, morphed := hills(100, 0), hills(100, 0), hills(100, 0)
	flat.Put(gltf.Normal, 0, nil)
	bare.Put(gltf.TexCoord, 0, nil)
	morphed.Targets = slices.Repeat([][]gltf.Attribute{morphed.Attributes[:2]}, 8)
	for name, g := range map[string]*gltf.Geometry{"smooth": hills(100, 0), "flat": flat, "bare": bare, "morphed": morphed, "soup": soup(hills(100, 0))} {
		for _, options := range []string{"{}", `{"lods": 4}`} {
			job := newJob(t, options, blob(t, g))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if err := mesh.Cooker.Cook(job); err != nil {
				t.Fatal(err)
			}
			runtime.ReadMemStats(&after)
			ratio := float64(mesh.Cooker.Estimate(job)) / float64(after.TotalAlloc-before.TotalAlloc)
			t.Logf("%s with %s: the estimate is %.2f of what is allocated", name, options, ratio)
			if ratio < 0.8 || ratio > 4 {
				t.Error("that is too far off")
			}
		}
	}
}

func FuzzCook(f *testing.F) {
	flat := hills(2, 0)
	flat.Put(gltf.Normal, 0, nil)
	flat.Targets = [][]gltf.Attribute{flat.Attributes}
	f.Add(blob(f, creature(rand.New(rand.NewPCG(1, 1)), 1, 3, 1, 5)), true)
	f.Add(blob(f, flat, hills(3, 0)), false)
	f.Fuzz(func(t *testing.T, input []byte, quantize bool) {
		out, _, err := mesh.Cooker.Run(fmt.Appendf(nil, `{"lods": 2, "quantize": %v}`, quantize), little, 1, 1, input)
		if err != nil {
			return
		}
		m, err := cooked.ReadMesh(out[0])
		if err != nil {
			t.Fatal(err)
		}
		r := result{Mesh: m, t: t, data: out[0]}
		for i, s := range m.Submeshes {
			for _, morph := range s.Morphs {
				s.Attributes = append(s.Attributes, morph.Attribute)
			}
			for _, a := range s.Attributes {
				if slices.ContainsFunc(r.corners(i, 2, &a), func(x float32) bool { return !gltf.Finite(x) }) {
					t.Fatalf("a %s is not finite", a.Semantic)
				}
			}
		}
	})
}

func BenchmarkMillionTriangles(b *testing.B) {
	bare := hills(707, 0)
	bare.Put(gltf.TexCoord, 0, nil)
	for name, input := range map[string][]byte{"plain": blob(b, bare), "tangents": blob(b, hills(707, 0))} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := mesh.Cooker.Cook(newJob(b, "{}", input)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
