package posetest_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cook/model/posetest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

type point = [3]float64

func apart(a, b point) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return math.Sqrt(x*x + y*y + z*z)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// scene is a cooked file's default prefab.
type scene struct {
	*modeltest.Result
	prefab *cooked.Prefab
}

func cookScene(t *testing.T, source modeltest.Source) scene {
	t.Helper()
	r := source.MustCook(t)
	return scene{r, must(cooked.ReadPrefab(r.Prefab))}
}

func (s scene) index(ref cooked.Ref) int       { return s.Plan.Prefabs[0].Slots[ref].Index }
func (s scene) mesh(ref cooked.Ref) []byte     { return s.Meshes[s.index(ref)] }
func (s scene) skeleton(ref cooked.Ref) []byte { return s.Skeletons[s.index(ref)] }
func (s scene) clip(i int) *cooked.Clip        { return must(cooked.ReadClip(s.Clips[i])) }

func (s scene) points(clip *cooked.Clip, seconds float64) [][]point {
	return posetest.PrefabPoints(s.prefab, s.mesh, s.skeleton, clip, seconds)
}

// numbers is what source_poses.py prints.
type numbers []byte

func (n *numbers) next() float64 {
	v := math.Float64frombits(binary.LittleEndian.Uint64(*n))
	*n = (*n)[8:]
	return v
}

func (n *numbers) points(count int) []point {
	out := make([]point, count)
	for i := range out {
		out[i] = point{n.next(), n.next(), n.next()}
	}
	return out
}

// twins pairs the vertices of a node that were modelled at one place, since the
// cooker welds and reorders them.
type twins struct {
	node, count int
	groups      map[[3]float32]*[2][]int // the source's and the cooked
}

func pairUp(node int, source, ours []point) twins {
	w := twins{node: node, count: len(source), groups: map[[3]float32]*[2][]int{}}
	for side, points := range [][]point{source, ours} {
		for v, p := range points {
			key := [3]float32{float32(p[0]), float32(p[1]), float32(p[2])}
			if w.groups[key] == nil {
				w.groups[key] = &[2][]int{}
			}
			w.groups[key][side] = append(w.groups[key][side], v)
		}
	}
	return w
}

// farthest returns how far a vertex of either side is from its nearest twin.
func (w twins) farthest(sides ...[]point) (worst float64) {
	for _, group := range w.groups {
		for side, vertices := range group {
			for _, v := range vertices {
				nearest := math.Inf(1)
				for _, twin := range group[1-side] {
					nearest = min(nearest, apart(sides[side][v], sides[1-side][twin]))
				}
				worst = max(worst, nearest)
			}
		}
	}
	return worst
}

func numpy(t *testing.T) string {
	t.Helper()
	python := testenv.Program(t, "/usr/bin/python3")
	if exec.Command(python, "-c", "import numpy").Run() != nil {
		testenv.Missing(t, "python3-numpy is not installed")
	}
	return python
}

// match compares every pose with a file's, through the prefab and with each
// skeleton alone.
func (s scene) match(t *testing.T, python, path string) {
	script := exec.Command(python, "testdata/source_poses.py", path)
	script.Stderr, script.Env = os.Stderr, append(os.Environ(), "OPENBLAS_NUM_THREADS=1")
	n := numbers(must(script.Output()))

	var drawn []twins
	count := int(n.next())
	for i, node := range s.prefab.Nodes {
		if node.Mesh != cooked.NoRef && len(drawn) < count {
			flat := make([]float64, len(must(cooked.ReadMesh(s.mesh(node.Mesh))).Targets))
			drawn = append(drawn, pairUp(i, n.points(int(n.next())), posetest.Points(s.mesh(node.Mesh), flat, nil)))
		}
	}
	if len(drawn) != count {
		t.Fatalf("%d nodes have a mesh, and %d have one in the source", len(drawn), count)
	}
	// Positions are floats, and skin weights have 16 bits.
	rounding := 3e-5 * float64(s.prefab.Bounds.Radius)
	for c := -1; c < len(s.Clips); c++ {
		clip := &cooked.Clip{}
		if c >= 0 {
			clip = s.clip(c)
		}
		for range int(n.next()) {
			seconds := n.next()
			points := s.points(clip, seconds)
			for _, w := range drawn {
				want, node := n.points(w.count), &s.prefab.Nodes[w.node]
				off := w.farthest(want, points[w.node])
				if node.Skin >= 0 {
					palette := posetest.Palette(must(cooked.ReadSkeleton(s.skeleton(s.prefab.Skins[node.Skin].Skeleton))), clip, seconds)
					off = max(off, w.farthest(want, posetest.Points(s.mesh(node.Mesh), posetest.Weights(node, clip, seconds), palette)))
				}
				if !(off <= float64(clip.Tolerance)+rounding) {
					t.Fatalf("clip %d at %v s: a vertex of %q is %v m off, and the tolerance is %v", c, seconds, node.Name, off, clip.Tolerance)
				}
			}
		}
	}
	if len(n) > 0 {
		t.Fatal("the source has more clips")
	}
}

func TestPosesOfTheCorpusMatchTheSource(t *testing.T) {
	root, python, found := testenv.Corpus(t), numpy(t), 0
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".gltf" && filepath.Ext(name) != ".glb" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(root, name))
		has := func(key string) bool { return bytes.Contains(data, []byte(`"`+key+`"`)) }
		if (has("inverseBindMatrices") || has("JOINTS_0") || has("channels")) && !has("KHR_draco_mesh_compression") {
			found++
			t.Run(name, func(t *testing.T) {
				path := filepath.Join(root, name)
				s := cookScene(t, modeltest.File(t, path))
				s.match(t, python, path)
				s.export(t)
			})
		}
		return err
	})
	if err != nil || found < 30 {
		t.Fatalf("found %d animated models: %v", found, err)
	}
}

// The times are those of keys, since Blender does not turn at an even speed
// between them.
func TestPosesMatchBlenders(t *testing.T) {
	for _, c := range []struct{ path, clip string }{
		{"gltf/khronos/Fox/glTF-Binary/Fox.glb", "Walk"},
		{"gltf/khronos/AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb", ""},
		{"gltf/khronos/RiggedSimple/glTF-Binary/RiggedSimple.glb", ""},
	} {
		t.Run(filepath.Base(c.path), func(t *testing.T) {
			path := testenv.Corpus(t, c.path)
			s, times := cookScene(t, modeltest.File(t, path)), []float64{1.0 / 6, 1.0 / 3, 0.5, 2.0 / 3}
			args := []string{"-b", "--factory-startup", "-P", "testdata/blender_poses.py", "--", path, c.clip}
			for _, seconds := range times {
				args = append(args, fmt.Sprint(seconds))
			}
			out, err := testenv.Blender(t, args...).CombinedOutput()
			_, text, _ := strings.Cut(string(out), "POSES ")
			var poses [][]point
			if err != nil || json.NewDecoder(strings.NewReader(text)).Decode(&poses) != nil {
				t.Fatalf("%v: %s", err, out)
			}
			var clip *cooked.Clip
			for _, named := range s.prefab.Clips {
				if named.Name == c.clip || c.clip == "" {
					clip = s.clip(s.index(named.Clip))
				}
			}
			for i, seconds := range times {
				ours := slices.Concat(s.points(clip, seconds)...)
				all := pairUp(0, make([]point, len(poses[i])), make([]point, len(ours)))
				if off := all.farthest(poses[i], ours); !(off <= float64(clip.Tolerance)) {
					t.Errorf("at %v s a vertex is %v m from Blender's, and the tolerance is %v", seconds, off, clip.Tolerance)
				}
				if rest := slices.Concat(s.points(nil, 0)...); all.farthest(poses[i], rest) < 5*float64(clip.Tolerance) {
					t.Errorf("at %v s the model is at rest, which proves nothing", seconds)
				}
			}
		})
	}
}
