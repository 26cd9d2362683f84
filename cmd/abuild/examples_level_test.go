package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook/model/posetest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

const forestLevel, foxModel = "levels/forest.gltf", "props/fox.glb"

type unpacked struct {
	Name       string
	References []string
	Modes      []string `json:"reference_modes"`
	data       []byte
}

// unpack returns a pak's entries by name.
func (w exampleCopy) unpack(t *testing.T, pak string) map[string]unpacked {
	t.Helper()
	var listing struct{ Entries []unpacked }
	w.run(t, &listing, "pak", "ls", "--json", pak)
	entries := map[string]unpacked{}
	for _, e := range listing.Entries {
		if strings.HasPrefix(e.Name, forestLevel) || strings.HasPrefix(e.Name, foxModel) {
			var err error
			if e.data, err = w.command("pak", "cat", pak, e.Name).Output(); err != nil {
				t.Fatal(err)
			}
		}
		entries[e.Name] = e
	}
	return entries
}

func decodeEntry[T any](t *testing.T, read func([]byte) (*T, error), e unpacked) *T {
	t.Helper()
	asset, err := read(e.data)
	if err != nil {
		t.Fatalf("%q: %v", e.Name, err)
	}
	return asset
}

func checkForestCells(t *testing.T, w exampleCopy) {
	entries := w.unpack(t, forestPak)
	root := entries[forestLevel]
	level := decodeEntry(t, cooked.ReadLevel, root)
	if len(level.Cells) != 36 || level.CellSize != 20 || root.Modes[level.Entities] != "eager" {
		t.Fatalf("got %d cells of %v, and the modes %v", len(level.Cells), level.CellSize, root.Modes)
	}
	resident := entries[root.References[level.Entities]]
	if want := []string{forestLevel + "#mesh/Terrain", forestLevel + "#collider/Terrain"}; !slices.Equal(resident.References, want) {
		t.Errorf("%v are always loaded, want %v", resident.References, want)
	}
	foxes, solid := 0, map[string]int{}
	for _, cell := range level.Cells {
		e := entries[root.References[cell.Entities]]
		if want := fmt.Sprintf("%s#cell/%d_%d", forestLevel, cell.X, cell.Z); e.Name != want || root.Modes[cell.Entities] != "lazy" {
			t.Errorf("%s is %s, want a lazy %s", e.Name, root.Modes[cell.Entities], want)
		}
		used := map[cooked.Ref]bool{cooked.NoRef: true}
		for _, n := range decodeEntry(t, cooked.ReadPrefab, e).Nodes {
			used[n.Mesh], used[n.Collider], used[n.Prefab] = true, true, true
			if x, z := math.Floor(float64(n.World[12])/20), math.Floor(float64(n.World[14])/20); int32(x) != cell.X || int32(z) != cell.Z {
				t.Errorf("%s has %s, which stands in %v_%v", e.Name, n.Name, x, z)
			}
			if n.Prefab != cooked.NoRef && e.References[n.Prefab] == foxModel {
				foxes++
			}
			if n.Collider != cooked.NoRef {
				solid[n.Name[:3]]++
			}
		}
		if len(used)-1 != len(e.References) {
			t.Errorf("%s uses %d of %v", e.Name, len(used)-1, e.References)
		}
	}
	if foxes != 1 || solid["UCX"] < 100 || solid["Bou"] < 100 || solid["Log"] == 0 || len(solid) != 3 {
		t.Errorf("got %d foxes and the colliders %v, want one fox, and solid trunks, boulders and logs", foxes, solid)
	}
	for _, name := range []string{forestLevel + "#mesh/Terrain", forestLevel + "#mesh/BoulderA", foxModel + "#mesh/Fox"} {
		if lods := decodeEntry(t, cooked.ReadMesh, entries[name]).Submeshes[0].Lods; len(lods) != 3 || 3*lods[2].IndexCount > lods[0].IndexCount {
			t.Errorf("%s has the levels %+v, want three, down to about a quarter", name, lods)
		}
	}

	path := filepath.Join(t.TempDir(), "forest.glb")
	if out, err := w.command("export", forestPak, forestLevel, "-o", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	glb, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	testenv.ValidateGLB(t, glb)
}

func checkFox(t *testing.T, w exampleCopy) {
	entries := w.unpack(t, forestPak)
	fox := decodeEntry(t, cooked.ReadPrefab, entries[foxModel])
	part := func(slot cooked.Ref) []byte { return entries[entries[foxModel].References[slot]].data }
	for name, seconds := range map[string]float64{"Walk": 0.4, "Idle": 1} {
		clip := decodeEntry(t, cooked.ReadClip, entries[foxModel+"#clip/"+name])
		pose := func(at float64) [][3]float64 {
			return slices.Concat(posetest.PrefabPoints(fox, part, part, clip, at)...)
		}
		start, later, end := pose(0), pose(seconds), pose(float64(clip.Duration))
		distance := func(a, b [3]float64) float64 { return math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2]) }
		moved, seam, lowest := 0.0, 0.0, 1.0
		for i, p := range start {
			moved, seam, lowest = max(moved, distance(p, later[i])), max(seam, distance(p, end[i])), min(lowest, later[i][1])
		}
		if moved < 0.05 || moved > 0.4 || seam > 0.002 || math.Abs(lowest) > 0.01 {
			t.Errorf("%s moves the fox by %v m, loops with a jump of %v m, and has its feet at %v m", name, moved, seam, lowest)
		}
	}
	if targets := decodeEntry(t, cooked.ReadMesh, entries[foxModel+"#mesh/Fox"]).Targets; len(targets) != 2 || targets[1].Name != "Blink" {
		t.Errorf("the fox has the morph targets %+v", targets)
	}
}

func checkDen(t *testing.T, w exampleCopy) {
	var result struct{ Warnings []any }
	w.run(t, &result, "//levels:den", "--platform=android", "--json")
	entries := w.unpack(t, "abuild-out/android/levels/den.pak")
	door := entries["levels/den.level.json#cell/0_1"]
	if len(result.Warnings) > 0 || len(entries) != 10 || !slices.Equal(door.References, []string{forestLevel}) || door.Modes[0] != "external" {
		t.Errorf("got %v and the warnings %v, want 10 entries and a way out to the forest", entries, result.Warnings)
	}
}

func checkMovingTheFox(t *testing.T, w exampleCopy) {
	before, original := w.unpack(t, forestPak), w.read(t, forestLevel)
	w.write(t, forestLevel, regexp.MustCompile(`("name":"Fox".*"translation":)\[.*\]`).ReplaceAll(original, []byte("${1}[-50,90,-50]")))
	ran := w.build(t, "--platform=android")
	var changed []string
	for name, e := range w.unpack(t, forestPak) {
		if !bytes.Equal(e.data, before[name].data) {
			changed = append(changed, strings.TrimPrefix(name, forestLevel))
		}
	}
	if slices.Sort(changed); !slices.Equal(changed, []string{"", "#cell/-3_-3", "#cell/0_2"}) || slices.Contains(ran, "Mesh") {
		t.Errorf("ran %v, and changed %q", ran, changed)
	}
	w.write(t, forestLevel, original)
	w.build(t, "--platform=android")
}
