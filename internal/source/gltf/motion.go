package gltf

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Skin binds a mesh to nodes.
type Skin struct {
	Name                string          `json:"name,omitempty"`
	Joints              []Int           `json:"joints"`
	InverseBindMatrices *Int            `json:"inverseBindMatrices,omitempty"`
	Extras              json.RawMessage `json:"extras,omitempty"`
}

// Animation is one clip.
type Animation struct {
	Name     string             `json:"name,omitempty"`
	Channels []Channel          `json:"channels"`
	Samplers []AnimationSampler `json:"samplers"`
	Extras   json.RawMessage    `json:"extras,omitempty"`
}

// Channel has a sampler move one property of one node. After Parse, one that
// moves nothing that is read has no Node, and the sampler of any other has a
// key or more and the type and number of values that its Path needs.
type Channel struct {
	Sampler Int `json:"sampler"`
	Target  struct {
		Node *Int   `json:"node,omitempty"`
		Path string `json:"path"`
	} `json:"target"`
}

// AnimationSampler names the accessors of its keys' times and values. After
// Parse, Interpolation is "LINEAR", "STEP" or "CUBICSPLINE".
type AnimationSampler struct {
	Input         Int    `json:"input"`
	Output        Int    `json:"output"`
	Interpolation string `json:"interpolation,omitempty"`
}

func (f *File) checkSkins(c *checker) {
	for i, s := range f.Skins {
		if c.where = Place("skin", i, s.Name); len(s.Joints) > MaxJoints {
			c.failf("has %d joints, and the limit is %d", len(s.Joints), MaxJoints)
		}
		for _, joint := range s.Joints {
			c.index("node", &joint, len(f.Nodes))
		}
		if c.index("accessor", s.InverseBindMatrices, len(f.Accessors)) {
			if a := f.Accessors[*s.InverseBindMatrices]; a.Type != "MAT4" || a.Count < Int(len(s.Joints)) {
				c.failf("has %d joints, and its matrices are %d of type %s", len(s.Joints), a.Count, a.Type)
			}
		}
	}
}

func (f *File) checkAnimations(c *checker) {
	for i, a := range f.Animations {
		where := Place("animation", i, a.Name) + ", "
		for j := range a.Samplers {
			s := &a.Samplers[j]
			c.where = where + Place("sampler", j, "")
			s.Interpolation = cmp.Or(s.Interpolation, "LINEAR")
			if !slices.Contains([]string{"LINEAR", "STEP", "CUBICSPLINE"}, s.Interpolation) {
				c.failf("interpolation cannot be %.20q", s.Interpolation)
			}
			c.index("accessor", &s.Output, len(f.Accessors))
			if c.index("accessor", &s.Input, len(f.Accessors)) && f.Accessors[s.Input].Type != "SCALAR" {
				c.failf("its times are of type %s, not SCALAR", f.Accessors[s.Input].Type)
			}
		}
		for j := range a.Channels {
			channel := &a.Channels[j]
			c.where = where + Place("channel", j, "")
			c.index("sampler", &channel.Sampler, len(a.Samplers))
			if c.index("node", channel.Target.Node, len(f.Nodes)) && c.err == nil {
				f.checkChannel(c, channel, a.Samplers[channel.Sampler])
			}
		}
	}
}

func (f *File) checkChannel(c *checker, channel *Channel, s AnimationSampler) {
	kind, perKey := "VEC3", Int(1)
	switch channel.Target.Path {
	case "translation", "scale":
	case "rotation":
		kind = "VEC4"
	case "weights":
		kind, perKey = "SCALAR", 0
		if mesh := f.Nodes[*channel.Target.Node].Mesh; mesh != nil {
			perKey = Int(len(f.Meshes[*mesh].Weights))
		}
	default:
		perKey = 0
	}
	if s.Interpolation == "CUBICSPLINE" {
		perKey *= 3
	}
	switch keys, values := f.Accessors[s.Input].Count, f.Accessors[s.Output]; {
	case perKey == 0 || keys == 0:
		channel.Target.Node = nil
	case values.Type != kind:
		c.failf("its %s values are of type %s, not %s", channel.Target.Path, values.Type, kind)
	case values.Count%perKey != 0 || values.Count/perKey != keys:
		c.failf("has %d values for %d keys, and needs %d for each", values.Count, keys, perKey)
	}
}
