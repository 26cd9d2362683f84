package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/clip"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

var interpolations = map[string]cooked.Interpolation{
	"STEP": cooked.InterpolationStep, "LINEAR": cooked.InterpolationLinear, "CUBICSPLINE": cooked.InterpolationCubic,
}

// channel is a track, and where it came from.
type channel struct {
	cooked.Track
	index, node int
}

// clipBlob returns the clip cooker's input for one animation.
func (m *model) clipBlob(animation int, warn func(cook.Problem)) ([]byte, error) {
	from := &m.file.Animations[animation]
	where := gltf.Place("animation", animation, from.Name)
	place := func(c *channel) string {
		return fmt.Sprintf("%s, channel %d (the %s of %s)", where, c.index, c.Property, gltf.Place("node", c.node, m.file.Nodes[c.node].Name))
	}
	// A fault of the exporter's is in every channel, and one warning says it.
	var first cook.Problem
	mends := 0
	channels, err := m.channels(from, where, warn)
	if err != nil {
		return nil, err
	}
	if early := startAtZero(channels); early > 0 {
		warn(cook.Problem{
			Where: where, Text: fmt.Sprintf("starts at %v s, and is moved to start at 0", -early),
			Fix: "move its keys to frame 0 or later",
		})
	}
	out := &cooked.Clip{Extras: modeljob.Extras(from.Extras)}
	for i := range channels {
		c := &channels[i]
		err := clip.Mend(&c.Track, func(text string) {
			if mends++; mends == 1 {
				first = cook.Problem{Where: place(c), Text: text, Fix: "bake the animation and export it again"}
			}
		})
		if err != nil {
			return nil, &cook.Problem{Where: place(c), Text: err.Error(), Fix: "delete or correct that key, and export the model again"}
		}
		out.Duration, out.Tracks = max(out.Duration, c.Times.Items[len(c.Times.Items)-1]), append(out.Tracks, c.Track)
	}
	if mends > 1 {
		first.Text += fmt.Sprintf(" (and %d more such mends)", mends-1)
	}
	if mends > 0 {
		warn(first)
	}
	source := &clip.Source{Clip: out}
	if err := m.weigh(source, channels, where); err != nil {
		return nil, err
	}
	return source.Blob()
}

// channels reads those that move a node, by target and then property.
func (m *model) channels(from *gltf.Animation, where string, warn func(cook.Problem)) ([]channel, error) {
	var out []channel
	var idle, pointers []int
	for i, c := range from.Channels {
		property, known := cooked.ParseTrackProperty(c.Target.Path)
		if c.Target.Path == "pointer" {
			pointers = append(pointers, i)
			continue
		}
		if c.Target.Node == nil || !known {
			idle = append(idle, i)
			continue
		}
		node, sampler := int(*c.Target.Node), from.Samplers[c.Sampler]
		t := cooked.Track{Target: m.ids[node], Name: text(m.names[node]), Property: property, Interpolation: interpolations[sampler.Interpolation]}
		if t.Components = property.Components(); t.Components == 0 {
			t.Components = uint32(len(m.file.Meshes[*m.file.Nodes[node].Mesh].Weights))
		}
		var err error
		if t.Times.Items, err = m.file.Floats(sampler.Input); err != nil {
			return nil, err
		}
		if t.Values.Items, err = m.file.Floats(sampler.Output); err != nil {
			return nil, err
		}
		unit := 1.0
		if property == cooked.TrackPropertyTranslation {
			unit = m.unit
		}
		for k, v := range t.Values.Items {
			t.Values.Items[k] = vec.Round(float64(v) * unit)
		}
		out = append(out, channel{t, i, node})
	}

	order := func(a, b channel) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Property, b.Property))
	}
	slices.SortFunc(out, func(a, b channel) int { return cmp.Or(order(a, b), b.index-a.index) })
	var overruled []int
	for i := 1; i < len(out); i++ {
		if order(out[i-1], out[i]) == 0 {
			overruled = append(overruled, out[i].index)
		}
	}
	leftOut := func(channels []int, why, fix string) {
		if len(channels) == 0 {
			return
		}
		if why += ", and is left out"; len(channels) > 1 {
			why += fmt.Sprintf(" (with %d more like it)", len(channels)-1)
		}
		warn(cook.Problem{Where: fmt.Sprintf("%s, channel %d", where, slices.Min(channels)), Text: why, Fix: fix})
	}
	leftOut(pointers, "uses KHR_animation_pointer", "animate only nodes' transforms and morph weights")
	leftOut(idle, "has no node, no keys or nothing to move", "delete it")
	leftOut(overruled, "moves what a later channel also moves", "delete one of the two")
	return slices.CompactFunc(out, func(a, b channel) bool { return order(a, b) == 0 }), nil
}

// startAtZero delays all tracks alike if any starts early, and says by how much.
func startAtZero(channels []channel) (early float32) {
	for i := range channels {
		for _, t := range channels[i].Times.Items {
			if gltf.Finite(t) {
				early = max(early, -t)
			}
		}
	}
	for i := range channels {
		for k := range channels[i].Times.Items {
			channels[i].Times.Items[k] += early
		}
	}
	return early
}
