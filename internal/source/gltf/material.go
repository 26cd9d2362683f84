package gltf

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
)

// Material is glTF's metallic-roughness material.
type Material struct {
	Name             string                     `json:"name,omitempty"`
	PBR              PBR                        `json:"pbrMetallicRoughness,omitzero"`
	NormalTexture    *TextureInfo               `json:"normalTexture,omitempty"`
	OcclusionTexture *TextureInfo               `json:"occlusionTexture,omitempty"`
	EmissiveTexture  *TextureInfo               `json:"emissiveTexture,omitempty"`
	EmissiveFactor   []float32                  `json:"emissiveFactor,omitempty"`
	AlphaMode        string                     `json:"alphaMode,omitempty"`
	AlphaCutoff      *float32                   `json:"alphaCutoff,omitempty"`
	DoubleSided      bool                       `json:"doubleSided,omitempty"`
	Extensions       map[string]json.RawMessage `json:"extensions,omitempty"`
	Extras           json.RawMessage            `json:"extras,omitempty"`

	// Parse fills in the rest.

	// Bindings has every texture that the material names: the core ones in a
	// fixed order, then those of Extended.
	Bindings []Binding `json:"-"`
	// Extended has the extensions, by name.
	Extended []Extension `json:"-"`
}

// PBR is the metallic-roughness part of a material.
type PBR struct {
	BaseColorFactor          []float32    `json:"baseColorFactor,omitempty"`
	BaseColorTexture         *TextureInfo `json:"baseColorTexture,omitempty"`
	MetallicFactor           *float32     `json:"metallicFactor,omitempty"`
	RoughnessFactor          *float32     `json:"roughnessFactor,omitempty"`
	MetallicRoughnessTexture *TextureInfo `json:"metallicRoughnessTexture,omitempty"`
}

// TextureInfo is a material's use of a texture.
type TextureInfo struct {
	Index      Int      `json:"index"`
	TexCoord   Int      `json:"texCoord,omitempty"`
	Scale      *float32 `json:"scale,omitempty"`
	Strength   *float32 `json:"strength,omitempty"`
	Extensions struct {
		Transform *TextureTransform `json:"KHR_texture_transform,omitempty"`
	} `json:"extensions,omitzero"`
}

// TextureTransform is KHR_texture_transform.
type TextureTransform struct {
	Offset   []float32 `json:"offset,omitempty"`
	Rotation float32   `json:"rotation,omitempty"`
	Scale    []float32 `json:"scale,omitempty"`
	TexCoord *Int      `json:"texCoord,omitempty"`
}

// UVSet returns the set of texture coordinates that the texture is read with.
func (t *TextureInfo) UVSet() int {
	if x := t.Extensions.Transform; x != nil && x.TexCoord != nil {
		return int(*x.TexCoord)
	}
	return int(t.TexCoord)
}

// Binding is one texture of a material.
type Binding struct {
	Extension string // empty for a core texture
	Name      string // the property's, less "Texture": "baseColor"
	*TextureInfo
}

// IsNormalMap reports whether the texture holds normals in tangent space.
func (b Binding) IsNormalMap() bool { return b.Name == "normal" || strings.HasSuffix(b.Name, "Normal") }

// colorTextures are the colours whose names do not say so. The last three are VRM's.
var colorTextures = []string{"emissive", "diffuse", "specularGlossiness", "matcap", "shadeMultiply", "rimMultiply"}

// IsColor reports whether the texture holds sRGB colours.
func (b Binding) IsColor() bool {
	return strings.HasSuffix(b.Name, "Color") || slices.Contains(colorTextures, b.Name)
}

// Extension is a material extension, less its textures.
type Extension struct {
	Name   string
	Params []Param // by name
}

// Param is a property of an extension.
type Param struct {
	Name   string          // within nested objects, a JSON pointer less its first "/"
	Values []float32       // a boolean is 0 or 1
	JSON   json.RawMessage // for all but a number and a list of two numbers or more
}

// CoreTexture is where a material keeps one of glTF's own textures.
type CoreTexture struct {
	Name string
	Info **TextureInfo
}

// CoreTextures lists the five places for textures that need no extension.
func (m *Material) CoreTextures() []CoreTexture {
	return []CoreTexture{
		{"baseColor", &m.PBR.BaseColorTexture},
		{"metallicRoughness", &m.PBR.MetallicRoughnessTexture},
		{"normal", &m.NormalTexture},
		{"occlusion", &m.OcclusionTexture},
		{"emissive", &m.EmissiveTexture},
	}
}

// gather fills in Bindings and Extended.
func (m *Material) gather(where string) error {
	for _, core := range m.CoreTextures() {
		if *core.Info != nil {
			m.Bindings = append(m.Bindings, Binding{Name: core.Name, TextureInfo: *core.Info})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Extensions)) {
		if !keptOnMaterial(name) {
			continue
		}
		var properties map[string]json.RawMessage
		if json.Unmarshal(m.Extensions[name], &properties) != nil {
			return errorf(where, "%.80q is not an object", name)
		}
		e := Extension{Name: name}
		m.gatherObject(&e, "", properties)
		slices.SortFunc(e.Params, func(a, b Param) int { return strings.Compare(a.Name, b.Name) })
		m.Extended = append(m.Extended, e)
	}
	return nil
}

// An object within an extension is taken apart until its path is this deep or long.
const (
	maxDepth = 8
	maxPath  = 256
)

var pathEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (m *Material) gatherObject(e *Extension, prefix string, properties map[string]json.RawMessage) {
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		path, value := prefix+pathEscapes.Replace(key), properties[key]
		var inner map[string]json.RawMessage
		var info TextureInfo
		_ = json.Unmarshal(value, &inner) // it stays empty for anything but an object
		switch name, texture := strings.CutSuffix(path, "Texture"); {
		case string(value) == "null":
		case (texture || key == "texture") && inner["index"] != nil && json.Unmarshal(value, &info) == nil:
			m.Bindings = append(m.Bindings, Binding{Extension: e.Name, Name: name, TextureInfo: &info})
		case len(inner) > 0 && key != "extras" && strings.Count(path, "/") < maxDepth && len(path) < maxPath:
			m.gatherObject(e, path+"/", inner)
		default:
			e.Params = append(e.Params, param(path, value))
		}
	}
}

func param(name string, value json.RawMessage) Param {
	p, numbers := Param{Name: name}, make([]float64, 1)
	switch {
	case string(value) == "true":
		p.JSON, numbers[0] = value, 1
	case string(value) == "false":
		p.JSON = value
	case json.Unmarshal(value, &numbers[0]) == nil:
	case json.Unmarshal(value, &numbers) != nil:
		p.JSON, numbers = value, nil
	case len(numbers) < 2:
		p.JSON = value
	}
	for _, x := range numbers {
		// JSON has no infinity, so exporters write the largest double for it.
		p.Values = append(p.Values, float32(min(max(x, -math.MaxFloat32), math.MaxFloat32)))
	}
	return p
}

// TextureProperty is the inverse of a Binding's Name.
func TextureProperty(name string) string {
	if name == "texture" || strings.HasSuffix(name, "/texture") {
		return name
	}
	return name + "Texture"
}

var pathUnescapes = strings.NewReplacer("~0", "~", "~1", "/")

// Path returns the keys that lead to an extension's property.
func Path(name string) []string {
	keys := strings.Split(name, "/")
	for i, key := range keys {
		keys[i] = pathUnescapes.Replace(key)
	}
	return keys
}
