package posetest_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/clip"
	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cook/model/posetest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

func array(kind string, values ...float32) modeltest.Array {
	return modeltest.Array{Type: kind, Values: values}
}

func says(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func (s scene) clipWithin(tolerance float64) *cooked.Clip {
	out, _, err := clip.Cooker.Run(fmt.Appendf(nil, `{"tolerance": %v}`, tolerance), cook.Platform{Endian: "little"}, 1, 1, s.ClipBlobs[0])
	return must(cooked.ReadClip(must(out, err)[0]))
}

func keys(c *cooked.Clip) (n int) {
	for _, t := range c.Tracks {
		n += len(t.Times.Items)
	}
	return n
}

// whip is a chain of twelve bones under a scaled root, with a triangle at its tip.
// They all bend, stretch and slide alike, so that their errors add up.
func whip(bone, root float32) modeltest.Source {
	var times, turns, moves, scales []float32
	for k := range 2000 {
		wave := math.Sin(float64(k) / 300)
		sin, cos := math.Sincos(wave / 20)
		size := float32(1 + wave/50)
		times, turns = append(times, float32(k)/100), append(turns, 0, 0, float32(sin), float32(cos))
		moves, scales = append(moves, bone*float32(wave/10), bone, 0), append(scales, size, size, size)
	}
	nodes := []string{fmt.Sprintf(`{"scale": [%v, %[1]v, %[1]v], "children": [1]}`, root)}
	var channels []string
	for i := 1; i <= 12; i++ {
		nodes = append(nodes, fmt.Sprintf(`{"translation": [0, %v, 0], "children": [%d]}`, bone, i+1))
		for s, path := range []string{"rotation", "translation", "scale"} {
			channels = append(channels, fmt.Sprintf(`{"sampler": %d, "target": {"node": %d, "path": %q}}`, s, i, path))
		}
	}
	return modeltest.GLTF(fmt.Sprintf(`"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
		"nodes": [%s, {"mesh": 0}], "animations": [{"channels": [%s],
		"samplers": [{"input": 1, "output": 2}, {"input": 1, "output": 3}, {"input": 1, "output": 4}]}]`,
		strings.Join(nodes, ","), strings.Join(channels, ",")),
		array("VEC3", 0, 0, 0, bone, 0, 0, 0, 9*bone, 0), array("SCALAR", times...),
		array("VEC4", turns...), array("VEC3", moves...), array("VEC3", scales...))
}

func TestToleranceIsMetresAtTheEndOfAChain(t *testing.T) {
	scaled := whip(10, 1)
	scaled.Scale = 0.01
	for name, source := range map[string]modeltest.Source{
		"metres": whip(0.1, 1), "centimetres under a small root": whip(10, 0.01), "under a large root": whip(0.001, 100), "by the attribute": scaled,
	} {
		s := cookScene(t, source)
		exact, reduced, worst := s.clipWithin(0), s.clipWithin(0.002), 0.0
		for seconds := 0.0; seconds < 20; seconds += 0.037 {
			a, b := s.points(exact, seconds)[13], s.points(reduced, seconds)[13]
			for v := range a {
				worst = max(worst, apart(a[v], b[v]))
			}
		}
		if worst > 0.002 || worst < 0.0003 || reduced.Tolerance != 0.002 || keys(reduced) > keys(exact)/10 {
			t.Errorf("%s: the tip strays %v m of %v, with %d keys of %d", name, worst, reduced.Tolerance, keys(reduced), keys(exact))
		}
	}
}

func TestTheDefaultToleranceFollowsTheSize(t *testing.T) {
	mouse, giant := cookScene(t, whip(1.0/256, 1)).clip(0), cookScene(t, whip(4, 1)).clip(0)
	if giant.Tolerance != 1024*mouse.Tolerance || keys(giant) != keys(mouse) || giant.Tolerance > 84.0/4000 {
		t.Errorf("tolerances of %v and %v m keep %d and %d keys", mouse.Tolerance, giant.Tolerance, keys(mouse), keys(giant))
	}
}

// arm has one triangle under two skins, whose joints are outside the scene. The
// triangle's node has the name of a bone.
func arm() modeltest.Source {
	return modeltest.GLTF(`"scenes": [{"nodes": [0, 4]}], "nodes": [
		{"name": "Hand", "mesh": 0, "skin": 0, "translation": [9, 9, 9]},
		{"name": "Hand", "translation": [1, 0, 0]},
		{"name": "Arm", "children": [1], "matrix": [2,0,0,0, 0,2,0,0, 0,0,2,0, 0,5,0,1]},
		{"name": "Root", "children": [2]},
		{"name": "Other", "mesh": 0, "skin": 1}],
		"skins": [{"joints": [1, 2]}, {"joints": [3, 3], "inverseBindMatrices": 3}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}]`,
		array("VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0), array("VEC4", 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0), array("VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0),
		array("MAT4", slices.Repeat([]float32{0: 1, 5: 1, 10: 1, 14: -3, 15: 1}, 2)...))
}

func sorted(points []point) []point {
	return slices.SortedFunc(slices.Values(points), func(a, b point) int { return slices.Compare(a[:], b[:]) })
}

func TestSkeletons(t *testing.T) {
	source := arm()
	source.Scale = 10
	s := cookScene(t, source)
	skeleton := must(cooked.ReadSkeleton(s.Skeletons[0]))
	var bones []string
	for _, b := range skeleton.Bones {
		bones = append(bones, fmt.Sprint(b.Name, " ", b.Parent, b.Translation, b.Scale[0]))
	}
	says(t, strings.Join(bones, "; "), "Root -1 [0 0 0] 1; Arm 0 [0 50 0] 2; Hand 1 [10 0 0] 1")
	says(t, sorted(posetest.Points(s.Meshes[0], nil, posetest.Palette(skeleton, nil, 0))), "[[0 70 0] [20 50 0] [40 50 0]]")
	says(t, sorted(slices.Concat(s.points(nil, 0)...)), "[[0 0 -30] [0 10 -30] [0 70 0] [10 0 -30] [20 50 0] [40 50 0]]")
}

func TestAClipPlaysOnAnotherFilesSkeleton(t *testing.T) {
	// It has no mesh and no scene, its nodes are in another order, and its keys start late.
	wave := cookScene(t, modeltest.GLTF(`"nodes": [{"name": "Tail"}, {"name": "Arm", "children": [2]}, {"name": "Hand"}],
		"animations": [{"name": "Wave", "samplers": [{"input": 0, "output": 1}], "channels": [
			{"sampler": 0, "target": {"node": 0, "path": "translation"}}, {"sampler": 0, "target": {"node": 2, "path": "translation"}}]}]`,
		array("SCALAR", 1, 3), array("VEC3", 1, 0, 0, 1, 0, 4))).clip(0)
	s := cookScene(t, arm())
	skeleton := must(cooked.ReadSkeleton(s.Skeletons[0]))
	for seconds, want := range []string{"[[0 7 0] [2 5 0] [4 5 0]]", "[[0 7 0] [2 5 0] [4 5 0]]", "[[0 7 0] [2 5 4] [4 5 4]]"} {
		says(t, sorted(posetest.Points(s.Meshes[0], nil, posetest.Palette(skeleton, wave, float64(seconds)))), want)
	}
	says(t, wave.Duration, "3")
}

func TestTwoWalks(t *testing.T) {
	s := cookScene(t, modeltest.File(t, testenv.Repo("testdata", "models", "two_walks.gltf")))
	says(t, []string{s.Plan.Clips[0].Name, s.Plan.Clips[1].Name}, "[clip/Walk.0 clip/Walk.1]")
	says(t, []int{keys(s.clip(0)), keys(s.clip(1)), len(s.prefab.Clips)}, "[2 2 2]")
}

func TestOddChannels(t *testing.T) {
	odd := func(last float32) modeltest.Source {
		return modeltest.GLTF(`"nodes": [{"name": "Lid"}], "animations": [{"name": "Open",
			"samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 2}], "channels": [
			{"sampler": 0, "target": {"path": "translation"}},
			{"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}}},
			{"sampler": 0, "target": {"node": 0, "path": "scale"}},
			{"sampler": 1, "target": {"node": 0, "path": "scale"}}]}]`,
			array("SCALAR", 1, -1), array("VEC3", 1, 1, 1, 2, 2, 2), array("VEC3", 3, 3, 3, 4, 4, last))
	}
	s := cookScene(t, odd(4))
	var warnings []string
	for _, w := range s.Warnings {
		if rest, ok := strings.CutPrefix(w.Error(), `animation 0 "Open"`); ok {
			warnings = append(warnings, rest)
		}
	}
	says(t, strings.Join(warnings, "\n"), `, channel 1: uses KHR_animation_pointer, and is left out
, channel 0: has no node, no keys or nothing to move, and is left out
, channel 2: moves what a later channel also moves, and is left out
: starts at -1 s, and is moved to start at 0
, channel 3 (the scale of node 0 "Lid"): its keys are out of order, and are sorted by time`)
	tracks := s.clip(0).Tracks
	says(t, []any{len(tracks), tracks[0].Times.Items, tracks[0].Values.Items}, "[1 [0 2] [4 4 4 3 3 3]]")

	_, err := odd(float32(math.Inf(1))).Cook()
	says(t, err, `animation 0 "Open", channel 3 (the scale of node 0 "Lid"): key 1, at 0 s, holds +Inf`)
}

func TestManySkinsOnALongChainAreRefused(t *testing.T) {
	var chain strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&chain, `{"children": [%d]},`, i+1)
	}
	_, err := modeltest.GLTF(fmt.Sprintf(`"nodes": [%s {}], "skins": [%s {"joints": []}]`,
		chain.String(), strings.Repeat(`{"joints": [5000]},`, 5000)), array("SCALAR", 0)).Cook()
	says(t, err, "skin 419: the file's skins and animations involve more than 2097152 nodes in all")
}

func FuzzCook(f *testing.F) {
	f.Add(face().Data)
	f.Add(arm().Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := modeltest.Source{Data: data}.Cook()
		problem, ok := errors.AsType[*cook.Problem](err)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && (!ok || strings.Contains(problem.Text, "model cooker")) {
			t.Fatal(err)
		}
	})
}
