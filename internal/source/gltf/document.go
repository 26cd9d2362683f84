// Package gltf reads glTF 2.0 and GLB files, and writes GLB.
//
// [Parse] reads the JSON and checks every index in it, so that callers may
// follow them freely. [File.Load] finds the buffers, and [File.Geometry],
// [File.Floats] and [File.ImageBytes] decode them. The package opens no file and
// fetches no URI: [Spellings] tells the caller what to look for. [Builder] writes.
// A fault in a file is a *cook.Problem.
package gltf

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/abuild/abuild/internal/cook"
)

const exportAgain = "export the model again"

func errorf(where, format string, args ...any) *cook.Problem {
	return &cook.Problem{Where: where, Text: fmt.Sprintf(format, args...), Fix: exportAgain}
}

// Place names one object of a file, as in `mesh 2 "Trunk"`.
func Place(kind string, index int, name string) string {
	if name == "" {
		return fmt.Sprintf("%s %d", kind, index)
	}
	return fmt.Sprintf("%s %d %.80q", kind, index, name)
}

// Int is a whole number, which glTF may also spell 3.0 or 3e0. Its size is
// bounded so that sums, and products with a stride, cannot overflow.
type Int int64

// UnmarshalJSON implements json.Unmarshaler.
func (n *Int) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	v, err := strconv.ParseFloat(string(text), 64)
	if err != nil || v != math.Trunc(v) || math.Abs(v) > 1<<48 {
		return &json.UnmarshalTypeError{Value: fmt.Sprintf("%.40s", text), Type: reflect.TypeFor[Int]()}
	}
	*n = Int(v)
	return nil
}

// Document is a file's JSON. Its types and fields are those of the glTF 2.0
// specification, and a nil pointer is a property that was left out.
type Document struct {
	Asset              Asset           `json:"asset"`
	ExtensionsUsed     []string        `json:"extensionsUsed,omitempty"`
	ExtensionsRequired []string        `json:"extensionsRequired,omitempty"`
	Scene              *Int            `json:"scene,omitempty"`
	Scenes             []Scene         `json:"scenes,omitempty"`
	Nodes              []Node          `json:"nodes,omitempty"`
	Meshes             []Mesh          `json:"meshes,omitempty"`
	Materials          []Material      `json:"materials,omitempty"`
	Textures           []Texture       `json:"textures,omitempty"`
	Samplers           []Sampler       `json:"samplers,omitempty"`
	Images             []Image         `json:"images,omitempty"`
	Accessors          []Accessor      `json:"accessors,omitempty"`
	BufferViews        []BufferView    `json:"bufferViews,omitempty"`
	Buffers            []Buffer        `json:"buffers,omitempty"`
	Skins              []Skin          `json:"skins,omitempty"`
	Animations         []Animation     `json:"animations,omitempty"`
	Cameras            []Camera        `json:"cameras,omitempty"`
	Extras             json.RawMessage `json:"extras,omitempty"`
	Extensions         struct {
		Lights Lights `json:"KHR_lights_punctual,omitzero"`
	} `json:"extensions,omitzero"`
}

// Asset says which glTF a file is.
type Asset struct {
	Version    string `json:"version"`
	MinVersion string `json:"minVersion,omitempty"`
	Generator  string `json:"generator,omitempty"`
}

// Mesh is what one node draws.
type Mesh struct {
	Name       string      `json:"name,omitempty"`
	Primitives []Primitive `json:"primitives"`
	// After Parse, Weights has one number for each morph target.
	Weights []float32       `json:"weights,omitempty"`
	Extras  json.RawMessage `json:"extras,omitempty"`
}

// Primitive is one draw.
type Primitive struct {
	Attributes map[string]Int   `json:"attributes"`
	Indices    *Int             `json:"indices,omitempty"`
	Material   *Int             `json:"material,omitempty"`
	Mode       *Int             `json:"mode,omitempty"`
	Targets    []map[string]Int `json:"targets,omitempty"`
	Extensions struct {
		Draco *struct{} `json:"KHR_draco_mesh_compression,omitempty"`
	} `json:"extensions,omitzero"`
	Extras json.RawMessage `json:"extras,omitempty"`
}

// Texture pairs an image with a sampler. After Parse, Source is the WebP image if
// there is one.
type Texture struct {
	Source     *Int `json:"source,omitempty"`
	Sampler    *Int `json:"sampler,omitempty"`
	Extensions struct {
		WebP struct {
			Source *Int `json:"source,omitempty"`
		} `json:"EXT_texture_webp,omitzero"`
	} `json:"extensions,omitzero"`
}

// Sampler holds OpenGL's constants, with zero for a default.
type Sampler struct {
	MagFilter Int `json:"magFilter,omitempty"`
	MinFilter Int `json:"minFilter,omitempty"`
	WrapS     Int `json:"wrapS,omitempty"`
	WrapT     Int `json:"wrapT,omitempty"`
}

// The values in a Sampler.
const (
	Nearest              = 9728
	Linear               = 9729
	NearestMipmapNearest = 9984
	LinearMipmapNearest  = 9985
	NearestMipmapLinear  = 9986
	LinearMipmapLinear   = 9987
	Repeat               = 10497
	ClampToEdge          = 33071
	MirroredRepeat       = 33648
)

// Image lies in a buffer view, a data URI or another file.
type Image struct {
	Name       string `json:"name,omitempty"`
	URI        string `json:"uri,omitempty"`
	MimeType   string `json:"mimeType,omitempty"`
	BufferView *Int   `json:"bufferView,omitempty"`
}

// External reports whether the image is a file of its own.
func (i *Image) External() bool { return i.BufferView == nil && isPath(i.URI) }

// Accessor is a typed array. With no view, it is all zeros but for Sparse.
type Accessor struct {
	BufferView    *Int      `json:"bufferView,omitempty"`
	ByteOffset    Int       `json:"byteOffset,omitempty"`
	ComponentType Int       `json:"componentType"`
	Normalized    bool      `json:"normalized,omitempty"`
	Count         Int       `json:"count"`
	Type          string    `json:"type"`
	Min           []float64 `json:"min,omitempty"`
	Max           []float64 `json:"max,omitempty"`
	Sparse        *Sparse   `json:"sparse,omitempty"`
}

// Sparse replaces some of an accessor's elements.
type Sparse struct {
	Count   Int        `json:"count"`
	Indices SparsePart `json:"indices"`
	Values  SparsePart `json:"values"`
}

// SparsePart locates a tightly packed array. Only indices have a ComponentType.
type SparsePart struct {
	BufferView    Int `json:"bufferView"`
	ByteOffset    Int `json:"byteOffset,omitempty"`
	ComponentType Int `json:"componentType,omitempty"`
}
