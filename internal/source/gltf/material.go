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
	// Extended has the KHR_materials_* extensions, by name.
	Extended []Extension `json:"-"`
	// Unread names their properties that are neither numbers nor textures.
	Unread []string `json:"-"`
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

// IsColor reports whether the texture holds sRGB colours.
func (b Binding) IsColor() bool {
	return strings.HasSuffix(b.Name, "Color") || slices.Contains([]string{"emissive", "diffuse", "specularGlossiness"}, b.Name)
}

// Extension is a material extension, less its textures.
type Extension struct {
	Name   string
	Params []Param // by name
}

// Param is a number or a list of numbers.
type Param struct {
	Name   string
	Values []float32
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

// IsMaterialExtension reports whether an extension is read into
// Material.Extended. These all consist of numbers and textures, so one that is
// newer than this reader is kept as well.
func IsMaterialExtension(name string) bool {
	return strings.HasPrefix(name, "KHR_materials_") && name != "KHR_materials_variants" && name != "KHR_materials_common"
}

// gather fills in Bindings and Extended.
func (m *Material) gather(where string) error {
	for _, core := range m.CoreTextures() {
		if *core.Info != nil {
			m.Bindings = append(m.Bindings, Binding{Name: core.Name, TextureInfo: *core.Info})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Extensions)) {
		if !IsMaterialExtension(name) {
			continue
		}
		var properties map[string]json.RawMessage
		if json.Unmarshal(m.Extensions[name], &properties) != nil {
			return errorf(where, "%q is not an object", name)
		}
		extension := Extension{Name: name}
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			if key != "extras" && key != "extensions" && !m.gatherProperty(&extension, key, properties[key]) {
				m.Unread = append(m.Unread, name+"."+key)
			}
		}
		m.Extended = append(m.Extended, extension)
	}
	return nil
}

func (m *Material) gatherProperty(e *Extension, key string, value json.RawMessage) bool {
	if string(value) == "null" {
		return true
	}
	if name, ok := strings.CutSuffix(key, "Texture"); ok {
		info := &TextureInfo{}
		if json.Unmarshal(value, info) != nil {
			return false
		}
		m.Bindings = append(m.Bindings, Binding{Extension: e.Name, Name: name, TextureInfo: info})
		return true
	}
	numbers := make([]float64, 1)
	if json.Unmarshal(value, &numbers[0]) != nil && json.Unmarshal(value, &numbers) != nil {
		return false
	}
	p := Param{Name: key}
	for _, x := range numbers {
		// JSON has no infinity, so exporters write the largest double for it.
		p.Values = append(p.Values, float32(min(max(x, -math.MaxFloat32), math.MaxFloat32)))
	}
	e.Params = append(e.Params, p)
	return true
}
