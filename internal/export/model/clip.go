package model

import (
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

var (
	interpolationNames = map[cooked.Interpolation]string{
		cooked.InterpolationStep: "STEP", cooked.InterpolationLinear: "LINEAR", cooked.InterpolationCubic: "CUBICSPLINE",
	}
	valueTypes = map[uint32]string{0: "SCALAR", 3: "VEC3", 4: "VEC4"}
)

func readClip(a *Asset) (*cooked.Clip, error) {
	c, err := cooked.ReadClip(a.Data)
	if err != nil {
		return nil, err
	}
	for i := range c.Tracks {
		if !c.Tracks[i].Whole() {
			return nil, fmt.Errorf("the times and values of track %d do not agree", i)
		}
	}
	return c, nil
}

// clip adds the tracks that have something to move. glTF allows no animation
// without one.
func (e *exporter) clip(a *Asset, name string, nodeOf map[uint64]gltf.Int) error {
	if err := e.reuse(a); err != nil {
		return err
	}
	c, err := readClip(a)
	if err != nil {
		return err
	}
	out := gltf.Animation{Name: name, Extras: extras(c.Extras)}
	for _, t := range c.Tracks {
		node, ok := nodeOf[t.Target]
		if !ok || t.Property == cooked.TrackPropertyWeights && int(t.Components) != e.morphTargets(node) {
			continue
		}
		if len(out.Channels) == 0 {
			holdUntil(&t, c.Duration)
		}
		if len(t.Times.Items) == 1 && t.Interpolation == cooked.InterpolationCubic {
			t.Interpolation, t.Values.Items = cooked.InterpolationStep, t.Values.Items[t.Components:2*t.Components]
		}
		channel := gltf.Channel{Sampler: gltf.Int(len(out.Samplers))}
		channel.Target.Node, channel.Target.Path = &node, t.Property.String()
		out.Channels = append(out.Channels, channel)
		out.Samplers = append(out.Samplers, gltf.AnimationSampler{
			Input:         e.AddFloats("SCALAR", t.Times.Items),
			Output:        e.AddFloats(valueTypes[t.Property.Components()], t.Values.Items),
			Interpolation: interpolationNames[t.Interpolation],
		})
	}
	if len(out.Channels) > 0 {
		e.Animations = append(e.Animations, out)
	}
	return nil
}

func (e *exporter) morphTargets(node gltf.Int) int {
	if mesh := e.Nodes[node].Mesh; mesh != nil {
		return len(e.Meshes[*mesh].Primitives[0].Targets)
	}
	return 0
}

// holdUntil repeats the last key at the end, since only keys tell glTF how long
// a clip is.
func holdUntil(t *cooked.Track, end float32) {
	times, values, floats := t.Times.Items, t.Values.Items, t.KeyFloats()
	if !(times[len(times)-1] < end) {
		return
	}
	t.Times.Items, t.Values.Items = slices.Concat(times, []float32{end}), slices.Concat(values, values[len(values)-floats:])
	if t.Interpolation == cooked.InterpolationCubic {
		clear(t.Values.Items[len(values)-int(t.Components):][:2*t.Components])
	}
}

// clipAlone gives each target a bare node of its name, and a point to morph where
// it needs one: a clip knows nothing of the tree that it moves.
func (e *exporter) clipAlone(a *Asset) error {
	c, err := readClip(a)
	if err != nil {
		return err
	}
	nodeOf := map[uint64]gltf.Int{}
	for _, t := range c.Tracks {
		if _, ok := nodeOf[t.Target]; !ok {
			nodeOf[t.Target] = e.addNode(gltf.Node{Name: t.Name}, nil)
		}
		if t.Property == cooked.TrackPropertyWeights {
			point := []gltf.Attribute{{Semantic: gltf.Position, Values: make([]float32, 3)}}
			g := &gltf.Geometry{Mode: gltf.Points, Indices: []uint32{0}, Attributes: point, Targets: slices.Repeat([][]gltf.Attribute{point}, int(t.Components))}
			e.Nodes[nodeOf[t.Target]].Mesh = new(gltf.Int(len(e.Meshes)))
			e.Meshes = append(e.Meshes, gltf.Mesh{Primitives: []gltf.Primitive{e.AddGeometry(g)}})
		}
	}
	return e.clip(a, ownName(a), nodeOf)
}
