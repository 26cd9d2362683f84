package mesh_test

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv"
)

const reexport = `
import bpy, json, sys
bpy.ops.wm.read_factory_settings(use_empty=True)
with open(sys.argv[-2]) as f:
    positions, uvs, faces = json.load(f)
mesh = bpy.data.meshes.new("m")
mesh.from_pydata(positions, [], faces)
layer = mesh.uv_layers.new()
for loop in mesh.loops:
    layer.data[loop.index].uv = uvs[loop.vertex_index]
for face in mesh.polygons:
    face.use_smooth = True
bpy.context.scene.collection.objects.link(bpy.data.objects.new("m", mesh))
bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_tangents=True)
`

// The UVs are shaken so hard that triangles are mirrored at random, which makes
// vertices with many fans.
func TestTangentsAreBlenders(t *testing.T) {
	dir := t.TempDir()
	g, r := hills(24, 0), rand.New(rand.NewPCG(5, 5))
	positions, uvs := g.Values(gltf.Position, 0), g.Values(gltf.TexCoord, 0)
	for i, shake := range random(r, len(uvs), -0.04, 0.04) {
		uvs[i] += shake
	}
	for i, shake := range random(r, len(positions), -0.012, 0.012) {
		positions[i] += shake
	}
	for v := 30; v < g.Vertices()-1; v += 37 {
		copy(uvs[2*v:][:2], uvs[2*v+2:]) // triangles with no area in the texture
	}
	text, err := json.Marshal([]any{slices.Collect(slices.Chunk(positions, 3)), slices.Collect(slices.Chunk(uvs, 2)), slices.Collect(slices.Chunk(g.Indices, 3))})
	source, exported := filepath.Join(dir, "mesh.json"), filepath.Join(dir, "mesh.glb")
	if err == nil {
		err = os.WriteFile(source, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if log, err := testenv.Blender(t, "-b", "--factory-startup", "--python-exit-code", "1", "--python-expr", reexport, "--", source, exported).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	theirs := firstPrimitive(t, exported)
	want := cornersByPlace(cookAll(t, "{}", theirs))
	theirs.Put(gltf.Tangent, 0, nil)
	got, worst := cornersByPlace(cookAll(t, "{}", theirs)), 0.0
	same(t, len(got), len(g.Indices)/3)
	for place, tangents := range want {
		for at := 0; at < 12; at += 4 {
			if [4]float32(tangents[at:]) == [4]float32{1, 0, 0, -1} {
				continue // what MikkTSpace leaves at a corner in no fan
			}
			worst = max(worst, distance(tangents[at:], got[place][at:]), math.Abs(float64(tangents[at+3]-got[place][at+3])))
		}
	}
	t.Logf("the worst tangent is off by %.2g", worst)
	if worst > 2e-3 {
		t.Error("that is too much")
	}
}

// cornersByPlace returns the tangents of each triangle, by its positions.
func cornersByPlace(r result) map[[9]float32][]float32 {
	positions, tangents, out := r.drawn(cooked.VertexSemanticPosition), r.drawn(cooked.VertexSemanticTangent), map[[9]float32][]float32{}
	for i := range len(positions) / 9 {
		out[[9]float32(positions[9*i:])] = tangents[12*i:][:12]
	}
	return out
}

func firstPrimitive(t *testing.T, path string) *gltf.Geometry {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	f, err := gltf.Parse(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err == nil {
		err = f.Load(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	g, err := f.Geometry(0, 0)
	if err != nil {
		t.Fatal(err)
	}
	if g.Values(gltf.Tangent, 0) == nil {
		t.Fatal("Blender wrote no tangents")
	}
	return g
}

// Two triangles that touch at one vertex share no edge, so they share no tangent.
func TestTangentsSplitAtABowTie(t *testing.T) {
	g := triangles([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0}, 0, 1, 2, 0, 3, 4, 0, 0, 1)
	g.Put(gltf.Normal, 0, slices.Repeat([]float32{0, 0, 1}, 5))
	g.Put(gltf.TexCoord, 0, []float32{0, 0, 1, 0, 0, -1, 0, -1, -1, 0})
	same(t, cornersByPlace(cookAll(t, "{}", g)), map[[9]float32][]float32{
		{0, 0, 0, 1, 0, 0, 0, 1, 0}:   slices.Repeat([]float32{1, 0, 0, 1}, 3),
		{0, 0, 0, -1, 0, 0, 0, -1, 0}: slices.Repeat([]float32{0, 1, 0, 1}, 3),
		{0, 0, 0, 0, 0, 0, 1, 0, 0}:   slices.Repeat([]float32{1, 0, 0, 1}, 3),
	})
}

func TestLevelsKeepAMirrorSeam(t *testing.T) {
	g := hills(40, -20)
	uvs := g.Values(gltf.TexCoord, 0)
	for i := 0; i < len(uvs); i += 2 {
		uvs[i] = max(uvs[i], -uvs[i])
	}
	r := cookAll(t, `{"lods": [0.05]}`, g)
	s := r.Submeshes[0]
	if s.Lods[1].IndexCount > s.Lods[0].IndexCount/10 {
		t.Fatalf("the levels are %+v", s.Lods)
	}
	for corners := range slices.Chunk(r.corners(0, 1, &s.Attributes[2]), 12) {
		if corners[3] != corners[7] || corners[3] != corners[11] {
			t.Fatalf("a triangle has the tangents %v", corners)
		}
	}
}
