package gltf

import "encoding/json"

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

// Channel has a sampler move one property of one node.
type Channel struct {
	Sampler Int `json:"sampler"`
	Target  struct {
		Node *Int   `json:"node,omitempty"`
		Path string `json:"path"`
	} `json:"target"`
}

// AnimationSampler names the accessors of its keys' times and values.
type AnimationSampler struct {
	Input         Int    `json:"input"`
	Output        Int    `json:"output"`
	Interpolation string `json:"interpolation,omitempty"`
}
