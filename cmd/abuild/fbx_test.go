package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook/model/posetest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/export"
	exported "github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/testenv"
)

// cookedModel is the prefab of a file that `abuild cook model` made a pak of.
type cookedModel struct {
	modelDir
	*cooked.Prefab
	pak    string
	paks   *export.Paks
	source string
	asset  *exported.Asset
}

func (d modelDir) cookAlone(file string, flags ...string) *cookedModel {
	d.Helper()
	out := filepath.Join(d.TempDir(), "out.pak")
	if _, warnings := d.run(append([]string{"cook", "model", file, "-o", out}, flags...)...); warnings != "" {
		d.Errorf("%s: %s", file, warnings)
	}
	m := &cookedModel{modelDir: d, pak: out, paks: export.Open(out, nil, nil), source: filepath.Base(file)}
	d.Cleanup(m.paks.Close)
	m.asset = m.load("")
	var err error
	m.Prefab, err = cooked.ReadPrefab(m.asset.Data)
	d.must(err)
	return m
}

func (m *cookedModel) load(part string) *exported.Asset {
	m.Helper()
	a, _, err := m.paks.Load(m.Context(), m.source+part)
	m.must(err)
	return a
}

// points returns every vertex in the model's space, at rest if there is no clip's name.
func (m *cookedModel) points(clipName string, seconds float64) [][3]float64 {
	m.Helper()
	var clip *cooked.Clip
	if clipName != "" {
		var err error
		clip, err = cooked.ReadClip(m.load("#clip/" + clipName).Data)
		m.must(err)
	}
	fetch := func(slot cooked.Ref) []byte {
		a, err := m.asset.Reference(int(slot))
		m.must(err)
		return a.Data
	}
	return slices.Concat(posetest.PrefabPoints(m.Prefab, fetch, fetch, clip, seconds)...)
}

// vertexLines reads the "v X Y Z" lines of a text.
func vertexLines(text []byte, convert func([3]float64) [3]float64) (points [][3]float64) {
	for line := range strings.Lines(string(text)) {
		var p [3]float64
		if n, _ := fmt.Sscanf(line, "v %g %g %g", &p[0], &p[1], &p[2]); n == 3 {
			points = append(points, convert(p))
		}
	}
	return points
}

// wantSamePoints checks that each point of either set lies near one of the other,
// within a share of their size.
func wantSamePoints(t *testing.T, got, want [][3]float64, share float64) {
	t.Helper()
	if len(got) == 0 || len(want) == 0 {
		t.Fatalf("got %d points, want %d", len(got), len(want))
	}
	squared := func(a, b [3]float64) (sum float64) {
		for i := range a {
			sum += (a[i] - b[i]) * (a[i] - b[i])
		}
		return sum
	}
	var size, worst float64
	for _, p := range want {
		size = max(size, squared(p, want[0]))
	}
	for _, sets := range [][2][][3]float64{{got, want}, {want, got}} {
		for _, p := range sets[0] {
			nearest := math.Inf(1)
			for _, q := range sets[1] {
				nearest = min(nearest, squared(p, q))
			}
			worst = max(worst, nearest)
		}
	}
	if off := math.Sqrt(worst / size); !(off <= share) {
		t.Errorf("a vertex is off by %.2g of the model's size, %.3g m", off, math.Sqrt(size))
	}
}

func scaledBy(unit float64) func([3]float64) [3]float64 {
	return func(p [3]float64) [3]float64 { return [3]float64{p[0] * unit, p[1] * unit, p[2] * unit} }
}

func upright(unit float64) func([3]float64) [3]float64 {
	return func(p [3]float64) [3]float64 { return scaledBy(unit)([3]float64{p[0], p[2], -p[1]}) }
}

// The OBJ files are the poses as Maya, 3ds Max and Blender themselves exported them.
func TestFBXPosesAreThoseOfTheirMakers(t *testing.T) {
	testenv.Program(t, "assimp")
	const inch, centimetre = 0.0254, 0.01
	for _, c := range []struct {
		fbx, obj, clip string
		seconds        float64
		convert        func([3]float64) [3]float64
	}{
		{"blender_279_sausage_7400_binary", "blender_279_sausage_spin_15", "Skeleton|Spin", 15.0 / 24, scaledBy(1)},
		{"blender_282_suzanne_7400_binary", "blender_282_suzanne", "", 0, scaledBy(1)},
		{"max_geometry_transform_7700_binary", "max_geometry_transform", "", 0, upright(inch)},
		{"max_transformed_skin_7500_binary", "max_transformed_skin_5", "Take 001", 5.0 / 30, upright(centimetre)},
		{"max_transformed_skin_7500_binary", "max_transformed_skin_15", "Take 001", 15.0 / 30, upright(centimetre)},
		{"maya_blend_inbetween_7500_binary", "maya_blend_inbetween_30", "Take 001", 29.0 / 24, scaledBy(centimetre)}, //nolint:misspell // the files' names
		{"maya_game_sausage_7500_binary_combined", "maya_game_sausage_spin_7", "spin", 7.0 / 24, scaledBy(centimetre)},
		{"maya_game_sausage_7500_ascii_combined", "maya_game_sausage_wiggle_10", "wiggle", 9.0 / 24, scaledBy(centimetre)},
		{"maya_kenney_character_7700_binary", "maya_kenney_character_4", "Take 001", 4.0 / 24, scaledBy(centimetre)},
		{"maya_kenney_character_7700_binary", "maya_kenney_character_9", "Take 001", 9.0 / 24, scaledBy(centimetre)},
		{"maya_pivots_7500_binary", "maya_pivots", "", 0, scaledBy(centimetre)},
	} {
		t.Run(c.obj, func(t *testing.T) {
			t.Parallel()
			d := newModelDir(t)
			m := d.cookAlone(testenv.Corpus(t, "fbx", c.fbx+".fbx"), "--tolerance=0")
			obj, err := os.ReadFile(testenv.Corpus(t, "fbx", "expected", c.obj+".obj"))
			d.must(err)
			wantSamePoints(t, m.points(c.clip, c.seconds), vertexLines(obj, c.convert), 1e-3)
			if bytes.Contains(m.asset.Data, []byte("AssimpFbx")) {
				t.Error("the prefab has assimp's helper nodes")
			}
		})
	}
}

func TestFBXSizeAndOrientationAreBlenders(t *testing.T) {
	testenv.Program(t, "assimp")
	files := []string{testenv.Corpus(t, "game", "kaykit-adventurers", "Assets", "fbx", "axe_1handed.fbx")}
	for _, name := range []string{
		"blender_293_embedded_textures_7400", "blender_293_instancing_7400", "blender_340_z_up_7400",
		"maya_pivots_7500", "maya_cube_7400", "maya_textured_cube_7500", "max_transformed_skin_7500",
	} {
		files = append(files, testenv.Corpus(t, "fbx", name+"_binary.fbx"))
	}
	printed := output(t, "blender", append([]string{
		"--background", "--factory-startup", "--python-exit-code", "1", "--python", "testdata/print_fbx.py", "--",
	}, files...)...)
	d := newModelDir(t)
	for i, text := range bytes.Split(printed, []byte("\nfile\n"))[1:][:len(files)] {
		t.Run(filepath.Base(files[i]), func(t *testing.T) {
			wantSamePoints(t, d.cookAlone(files[i]).points("", 0), vertexLines(text, upright(1)), 1e-4)
		})
	}
}

// The file's cube is a centimetre wide. One channel rests at -100%, and its shape
// for 50% lowers a corner by 0.123; the other rests at 200% of a move by -0.467.
func TestFBXShapesRestBeyondTheirKeys(t *testing.T) {
	testenv.Program(t, "assimp")
	m := newModelDir(t).cookAlone(testenv.Corpus(t, "fbx", "maya_blend_inbetween_7500_binary.fbx")) //nolint:misspell // the file's name
	var top, back float64
	for _, p := range m.points("", 0) {
		top, back = max(top, 100*p[1]), min(back, 100*p[2])
	}
	if math.Abs(top-(0.5+2*0.123)) > 0.002 || math.Abs(back-(-0.5-2*0.467)) > 0.002 {
		t.Errorf("the top is at %v cm, and the back at %v", top, back)
	}
}

func TestBlendersUnitAndAxesLeaveTheTopNodes(t *testing.T) {
	testenv.Program(t, "assimp")
	m := newModelDir(t).cookAlone(testenv.Corpus(t, "fbx", "blender_282_suzanne_7400_binary.fbx"))
	for i, got := range posetest.Prefab(m.Prefab, nil, 0)[0] {
		if want := (posetest.Matrix{0: 1, 5: 1, 10: 1, 15: 1})[i]; math.Abs(got-want) > 1e-5 {
			t.Errorf("element %d of the top node's matrix is %v, want %v", i, got, want)
		}
	}
}

func TestFBXGivesTheSameValidBytesInEverySandbox(t *testing.T) {
	testenv.Program(t, "assimp")
	files, _ := filepath.Glob(testenv.Corpus(t, "fbx") + "/*_7[0-9]00_*.fbx")
	if len(files) == 0 {
		t.Fatal("the corpus has no FBX files")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			d := newModelDir(t)
			// Unlike a model, a rule of our own can hand out the converter's GLB itself.
			d.write("raw.star", []byte(`
def _raw(ctx):
    out = ctx.actions.declare_file("raw.glb")
    ctx.actions.run(executable = "assimp", arguments = ["export", ctx.file.src, out, "-fglb2"], inputs = [ctx.file.src],
        outputs = [out], env = {"MALLOC_PERTURB_": ctx.attr.garbage}, cooker = "fbx")
    return [DefaultInfo(files = depset([out]))]
raw = rule(implementation = _raw, attrs = {"src": attr.label(allow_single_file = True), "garbage": attr.string()})
`))
			source, err := os.ReadFile(file)
			d.must(err)
			d.write("m.fbx", source)
			var results [][]byte
			for i, mode := range []string{"default", "strict"} {
				d.write("ASSETS", fmt.Appendf(nil, "load(':raw.star', 'raw')\nraw(name = 'raw', src = 'm.fbx', garbage = '%d')", 17+i))
				d.run("//:raw", "--platform=linux", "--sandbox="+mode)
				glb, err := os.ReadFile(filepath.Join(d.dir, "abuild-out/linux/raw.glb"))
				d.must(err)
				results = append(results, glb)
			}
			if !bytes.Equal(results[0], results[1]) {
				t.Error("two runs gave different bytes")
			}
			d.run("cook", "model", "m.fbx", "-o", "m.glb")
			glb, err := os.ReadFile(filepath.Join(d.dir, "m.glb"))
			d.must(err)
			testenv.ValidateGLB(t, glb)
		})
	}
}

func TestFBXMeshesKeepTheirOwnBindPoses(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "assimp")
	d := newModelDir(t)
	file := filepath.Join(d.dir, "rig.fbx")
	printed := output(t, "blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python", "testdata/make_rig.py", "--", file)
	wantSamePoints(t, d.cookAlone(file).points("Scene", 0.5), vertexLines(printed, upright(1)), 1e-3)
}
