package level

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

type buffer []byte

func (b *buffer) WriteAt(p []byte, at int64) (int, error) {
	*b = append(*b, make([]byte, max(0, int(at)+len(p)-len(*b)))...)
	return copy((*b)[at:], p), nil
}

func run(c *cook.Cooker, options string, input []byte, count int) ([]buffer, error) {
	prepared, err := c.Prepare([]byte(options), cook.Platform{Endian: "little"})
	if err != nil {
		return nil, err
	}
	outputs := make([]buffer, count)
	job := &cook.Job{Options: prepared, Warn: func(cook.Problem) {}, Inputs: []*io.SectionReader{io.NewSectionReader(bytes.NewReader(input), 0, int64(len(input)))}}
	for i := range outputs {
		job.Outputs = append(job.Outputs, &outputs[i])
	}
	return outputs, c.Cook(job)
}

// cookText runs the three cookers with cells of 10, and returns the pieces by name.
func cookText(text string) (map[string][]byte, error) {
	const options = `{"cell_size": 10}`
	whole, err := run(entitiesCooker, "{}", []byte(text), 2)
	if err != nil {
		return nil, err
	}
	scanned, err := run(scanner, options, whole[0], 1)
	if err != nil {
		return nil, err
	}
	var plan []planned
	if err := json.Unmarshal(scanned[0], &plan); err != nil {
		return nil, err
	}
	outputs, err := run(cooker, options, whole[0], 1+len(plan))
	pieces := map[string][]byte{}
	for i, p := range plan {
		pieces[p.Name] = outputs[1+i]
	}
	return pieces, err
}

// worldOf reads entities, for a test to give them what only a model can have.
func worldOf(t *testing.T, text string) *world {
	t.Helper()
	whole, err := run(entitiesCooker, "{}", []byte(text), 2)
	if err != nil {
		t.Fatal(err)
	}
	w, err := readWorld([]*io.SectionReader{io.NewSectionReader(bytes.NewReader(whole[0]), 0, int64(len(whole[0])))}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// expectCells compares the names in each piece, and checks that each node's own
// transform and its parents' still put it where it was.
func expectCells(t *testing.T, w *world, want map[string]string) map[string]*piece {
	t.Helper()
	got, pieces := map[string]string{}, map[string]*piece{}
	err := w.split(10, func(p *piece) error {
		var names []string
		var worlds []vec.Affine
		for _, n := range p.Nodes {
			m := instanceMatrix(cooked.MeshInstance{Translation: n.Translation, Rotation: n.Rotation, Scale: n.Scale})
			if n.Parent >= 0 {
				m = worlds[n.Parent].Mul(m)
			}
			if !near(m, vec.AffineOf(n.World[:])) {
				t.Errorf("%s: %q is at %v, want %v", p.cell.name(), n.Name, m, n.World)
			}
			names, worlds = append(names, n.Name), append(worlds, m)
		}
		got[p.cell.name()], pieces[p.cell.name()] = strings.Join(names, ","), p
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("cells (-want +got):\n%s", diff)
	}
	return pieces
}

func near(a, b vec.Affine) bool {
	for i := range a {
		if !(a[i].Sub(b[i]).Length() < 1e-4) {
			return false
		}
	}
	return true
}

func TestABoundaryBelongsToTheCellAboveIt(t *testing.T) {
	expectCells(t, worldOf(t, `[{"name": "a", "position": [-0.0, 99, 0]}, {"name": "b", "position": [9.999, 0, 10]},
		{"name": "c", "position": [-0.001, 0, -10]}, {"name": "d", "position": [-10.001, 0, 20]}]`),
		map[string]string{"entities": "", "cell/0_0": "a", "cell/0_1": "b", "cell/-1_-1": "c", "cell/-2_2": "d"})
}

func TestGroupsAreLookedThroughAndObjectsStayWhole(t *testing.T) {
	w := worldOf(t, `[{"name": "World", "rotation": [0, 180, 0], "scale": 2, "children": [
		{"name": "cart", "prefab": "cart.glb", "position": [-4, 0, -1], "children": [{"name": "horse", "position": [-6, 0, 0]}]},
		{"name": "house", "position": [9, 0, -1], "children": [{"name": "wall"}, {"name": "door", "position": [2, 0, 0]}]},
		{"name": "sky", "always_loaded": true, "children": [{"name": "moon"}]},
		{"name": "squashed", "scale": [3, 1, 1], "children": [
			{"name": "sheared", "rotation": [0, 45, 0], "position": [-6, 0, -1]}, {"name": "mirrored", "scale": [1, 1, -1], "position": [-9, 0, -1]}]}]}]`)
	expectCells(t, w, map[string]string{
		"entities": "World,sky,moon,squashed", "cell/0_0": "cart,horse", "cell/-2_0": "house,wall,door", "cell/3_0": ",sheared", "cell/5_0": "mirrored",
	})
}

func TestSizeAndGeometryDecide(t *testing.T) {
	w := worldOf(t, `[{"name": "ground", "mesh": "a#mesh/0", "children": [{"name": "applied", "mesh": "a#mesh/1"}]},
		{"name": "grass", "mesh": "a#mesh/2", "position": [10, 0, 0]},
		{"name": "rig", "children": [{"name": "camera"}, {"name": "lamp"}]}, {"name": "sun"}, {"name": "marked", "extras": {"always_loaded": 1}}]`)
	w.boxes[0] = vec.Box{Low: vec.V{-50, 0, -50}, High: vec.V{50, 1, 50}, Filled: true}
	w.boxes[1] = vec.Box{Low: vec.V{-36, 0, 22}, High: vec.V{-34, 1, 24}, Filled: true}
	w.boxes[2] = vec.Box{Low: vec.V{-1, 0, -1}, High: vec.V{1, 1, 1}, Filled: true}
	for _, x := range []float32{1, 25, 2} {
		w.Nodes[2].Instances.Items = append(w.Nodes[2].Instances.Items, cooked.MeshInstance{Translation: [3]float32{x, 0, 5}, Rotation: [4]float32{3: 1}, Scale: [3]float32{1, 1, 1}})
	}
	w.Cameras, w.Lights = []cooked.Camera{{}}, []cooked.Light{{Kind: cooked.LightKindDirectional}, {Kind: cooked.LightKindPoint, Range: 5}}
	w.Nodes[4].Camera, w.Nodes[5].Light, w.Nodes[6].Light = 0, 1, 0
	pieces := expectCells(t, w, map[string]string{
		"entities": "ground,rig,camera,sun,marked", "cell/-4_2": "applied", "cell/1_0": "grass", "cell/3_0": "grass", "cell/0_0": "lamp",
	})
	if p := pieces["cell/1_0"]; len(p.Nodes[0].Instances.Items) != 2 || p.Bounds.Low[0] != 10 || p.Bounds.High[0] != 13 || !cmp.Equal(p.slots, []cooked.Ref{2}) {
		t.Errorf("the grass of 1_0 is %+v, want two instances from x = 10 to 13 and one mesh", p.Prefab)
	}
	if p := pieces["cell/0_0"]; p.Nodes[0].Light != 0 || len(p.Lights) != 1 || p.Lights[0].Range != 5 {
		t.Errorf("the lamp's cell is %+v, want its light alone", p.Prefab)
	}
}

func TestSkinsAndClipsGoWithTheirNodes(t *testing.T) {
	w := worldOf(t, `[{"name": "World", "position": [1, 0, 1], "children": [{"name": "body", "position": [22, 0, 0]},
		{"name": "rock"}, {"name": "hips", "position": [31, 0, 0]}, {"name": "bird"}]}]`)
	w.Nodes[1].Skin, w.Skins, w.Clips = 0, []cooked.PrefabSkin{{Skeleton: 7, Nodes: []uint32{3}}}, []cooked.PrefabClip{{Name: "fly", Clip: 8}, {Name: "walk", Clip: 9}}
	w.addClip(0, &cooked.Clip{Tracks: []cooked.Track{{
		Target: modeljob.NodeID("bird"), Property: cooked.TrackPropertyTranslation, Values: cooked.BulkOf([]float32{0, 0, 0, 90, 0, 0}),
	}}})
	w.addClip(1, &cooked.Clip{Tracks: []cooked.Track{{Target: modeljob.NodeID("hips"), Property: cooked.TrackPropertyRotation}}})
	p := expectCells(t, w, map[string]string{"entities": "World,bird", "cell/0_0": "rock", "cell/2_0": ",body,hips"})["cell/2_0"]
	if !cmp.Equal(p.slots, []cooked.Ref{9, 7}) || p.Clips[0].Name != "walk" || p.Skins[0].Nodes[0] != 2 || p.Nodes[2].Translation[0] != 31 {
		t.Errorf("got %+v with the slots %v, want the walk, the skeleton, and the hips as they were", p.Prefab, p.slots)
	}
}

func TestAnEditChangesOnlyItsCells(t *testing.T) {
	const rest = `{"prefab": "b.glb", "position": [15, 0, 0]}, {"prefab": "a.glb", "position": [15, 0, 0]}]`
	before, err := cookText(`[{"prefab": "a.glb"}, ` + rest)
	after, errAfter := cookText(`[{"prefab": "c.glb"}, {"prefab": "a.glb", "position": [-5, 0, 0]}, ` + rest)
	if err := errors.Join(err, errAfter); err != nil {
		t.Fatal(err)
	}
	if len(before["cell/1_0"]) == 0 || !bytes.Equal(before["cell/1_0"], after["cell/1_0"]) || after["cell/-1_0"] == nil {
		t.Error("the cell that was left alone changed, or the new one is missing")
	}
}

func TestEverySpellingOfATransformAgrees(t *testing.T) {
	// X and then Y, a quarter turn each, take +X to -Z, +Y to +X and +Z to -Y.
	const matrix = `[0,0,-2,0, 2,0,0,0, 0,-2,0,0, 1,2,3,1]`
	want := vec.Affine{{0, 0, -2}, {2, 0, 0}, {0, -2, 0}, {1, 2, 3}}
	for _, keys := range []string{
		`"translation": [1, 2, 3], "rotation": [90, 90, 0], "scale": 2`,
		`"position": {"z": 3, "x": 1, "y": 2}, "rotation": [0.5, 0.5, -0.5, 0.5], "scale": [2, 2, 2], "matrix": null`,
		`"transform": {"position": [1, 2, 3], "rotation": [450, -270, 720], "scale": 2}`,
		`"matrix": ` + matrix, `"transform": ` + matrix, `"transform": {"matrix": ` + matrix + `}`,
	} {
		if n := worldOf(t, "[{"+keys+"}]").Nodes[0]; !near(vec.AffineOf(n.World[:]), want) {
			t.Errorf("%s: got %v", keys, n.World)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"entites": []}`:                                       `line 1, column 2: a file of entities has no key "entites"; did you mean "entities"?`,
		"[\n{\"Position\": 1}]":                                 `line 2, column 2: an entity has no key "Position"; did you mean "position"?`,
		`[{"health": 1}]`:                                       `own data in "components" or "extras"`,
		`[{"position": [1, 2]}]`:                                `"position" is a list of 2, and must be three numbers`,
		`[{"position": [1, "2", 3]}]`:                           "remove the quotes",
		`[{"scale": 1e39}]`:                                     "small enough for a float",
		`[{"scale": 1e30, "children":[{"scale":1e9}]}]`:         "too large for a float",
		`[{"rotation": [0, 1, 0, 90]}]`:                         "has the length 90",
		`[{"model": "a", "prefab": "b"}]`:                       `"prefab" and "model" are both given`,
		`[{"scale": 1, "transform": {}}]`:                       `"transform" and "scale" are both given`,
		`[{"matrix":[1,0,0,5,0,1,0,0,0,0,1,0,0,0,0,1]}]`:        "column by column",
		`{"references": {"a": {"asset": "b", "mode": "weak"}}}`: `"eager", "lazy" or "external"`,
		`{"cell_size": -1}`:                                     "from 0.001",
		`[{"position": [1e30, 0, 0]}]`:                          "cells from the origin",
	} {
		_, err := cookText(text)
		if problem, ok := errors.AsType[*cook.Problem](err); !ok || !strings.Contains(problem.Error()+"; "+problem.Fix, want) {
			t.Errorf("%s: got %#v, want %s", text, err, want)
		}
	}
}

func FuzzEntities(f *testing.F) {
	f.Add(`{"entities": [{"name": "a", "scale": [1, 2, 0], "children": [{"prefab": "b", "rotation": [1, 2, 3], "position": [50, 0, -1]}, {"always_loaded": true}]}],
		"references": {"n": {"asset": "c", "mode": "lazy"}}, "extras": {"x": [1e999]}}`)
	f.Add(`{"mesh": "a#b", "transform": {"matrix": [1,0,0,0,1,1,0,0,0,0,1,0,5,0,0,1]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := cookText(text); err != nil {
			if _, ok := errors.AsType[*cook.Problem](err); !ok {
				t.Fatalf("got %v, want a problem with the input", err)
			}
		}
	})
}

func BenchmarkHundredThousandEntities(b *testing.B) {
	text := []byte("[")
	for i := range 100_000 {
		text = fmt.Appendf(text, `{"name": "tree%d", "prefab": "tree%d.glb", "position": [%d.5, 0, %d], "rotation": [0, %d, 0]},`, i, i%20, i%316, i/316, i)
	}
	for b.Loop() {
		if _, err := cookText(string(text) + "]"); err != nil {
			b.Fatal(err)
		}
	}
}
