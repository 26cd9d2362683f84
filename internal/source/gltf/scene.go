package gltf

import (
	"encoding/json"
	"slices"
)

// Scene lists root nodes.
type Scene struct {
	Name   string          `json:"name,omitempty"`
	Nodes  []Int           `json:"nodes,omitempty"`
	Extras json.RawMessage `json:"extras,omitempty"`
}

// Node has either a matrix or any of translation, rotation and scale. After Parse,
// only one with a mesh has a skin, instances or weights, and the weights are as
// many as the mesh's, or none.
type Node struct {
	Name        string          `json:"name,omitempty"`
	Children    []Int           `json:"children,omitempty"`
	Mesh        *Int            `json:"mesh,omitempty"`
	Skin        *Int            `json:"skin,omitempty"`
	Camera      *Int            `json:"camera,omitempty"`
	Matrix      []float32       `json:"matrix,omitempty"`
	Translation []float32       `json:"translation,omitempty"`
	Rotation    []float32       `json:"rotation,omitempty"`
	Scale       []float32       `json:"scale,omitempty"`
	Weights     []float32       `json:"weights,omitempty"`
	Extras      json.RawMessage `json:"extras,omitempty"`
	Extensions  struct {
		Light      *NodeLight  `json:"KHR_lights_punctual,omitempty"`
		Instancing *Instancing `json:"EXT_mesh_gpu_instancing,omitempty"`
	} `json:"extensions,omitzero"`
}

// NodeLight is a node's part of KHR_lights_punctual.
type NodeLight struct {
	Light Int `json:"light"`
}

// Instancing is EXT_mesh_gpu_instancing.
type Instancing struct {
	Attributes map[string]Int `json:"attributes"`
}

// Camera has the projection that its Type names.
type Camera struct {
	Name         string          `json:"name,omitempty"`
	Type         string          `json:"type"`
	Perspective  *Perspective    `json:"perspective,omitempty"`
	Orthographic *Orthographic   `json:"orthographic,omitempty"`
	Extras       json.RawMessage `json:"extras,omitempty"`
}

// Perspective has zero for a property that was left out.
type Perspective struct {
	AspectRatio float32 `json:"aspectRatio,omitempty"`
	YFov        float32 `json:"yfov"`
	ZFar        float32 `json:"zfar,omitempty"`
	ZNear       float32 `json:"znear"`
}

// Orthographic is a parallel projection.
type Orthographic struct {
	XMag  float32 `json:"xmag"`
	YMag  float32 `json:"ymag"`
	ZFar  float32 `json:"zfar"`
	ZNear float32 `json:"znear"`
}

// Lights is the document's part of KHR_lights_punctual.
type Lights struct {
	Lights []Light `json:"lights,omitempty"`
}

// Light is a directional, point or spot light.
type Light struct {
	Name      string          `json:"name,omitempty"`
	Type      string          `json:"type"`
	Color     []float32       `json:"color,omitempty"`
	Intensity *float32        `json:"intensity,omitempty"`
	Range     float32         `json:"range,omitempty"`
	Spot      *Spot           `json:"spot,omitempty"`
	Extras    json.RawMessage `json:"extras,omitempty"`
}

// Spot holds a spot light's angles. After Parse, every spot light has them.
type Spot struct {
	InnerConeAngle float32  `json:"innerConeAngle,omitempty"`
	OuterConeAngle *float32 `json:"outerConeAngle,omitempty"`
}

func (f *File) checkCameras(c *checker) {
	for i := range f.Cameras {
		camera := &f.Cameras[i]
		switch c.where = Place("camera", i, camera.Name); {
		case camera.Perspective != nil && (camera.Type == "perspective" || camera.Orthographic == nil):
			camera.Type, camera.Orthographic = "perspective", nil
		case camera.Orthographic != nil:
			camera.Type, camera.Perspective = "orthographic", nil
		default:
			c.failf("is neither perspective nor orthographic")
		}
	}
}

func (f *File) checkLights(c *checker) {
	for i := range f.Extensions.Lights.Lights {
		light := &f.Extensions.Lights.Lights[i]
		c.where = Place("light", i, light.Name)
		c.length("color", light.Color, 3)
		if !slices.Contains([]string{"directional", "point", "spot"}, light.Type) {
			c.failf("its type cannot be %.20q", light.Type)
		}
		if light.Type == "spot" && light.Spot == nil {
			light.Spot = &Spot{}
		}
	}
}
