package obj

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/source/obj"
)

// definition is a material, and the input that holds it.
type definition struct {
	*obj.Material
	input int
}

// document is a GLB that has only the materials and images that are used.
type document struct {
	gltf.Builder
	options
	warn        func(cook.Problem)
	definitions map[string]definition
	materialOf  map[string]gltf.Int
	imageOf     map[string]gltf.Int
	needs       map[string]need
}

func newDocument(o options, warn func(cook.Problem)) *document {
	return &document{
		options: o, warn: warn,
		definitions: map[string]definition{}, materialOf: map[string]gltf.Int{}, imageOf: map[string]gltf.Int{}, needs: map[string]need{},
	}
}

// define keeps the first material of each name.
func (d *document) define(input int, materials []*obj.Material) {
	for _, m := range materials {
		if _, ok := d.definitions[m.Name]; !ok {
			d.definitions[m.Name] = definition{m, input}
		}
	}
}

// material keeps the name of one that is not defined, so that it can be replaced.
func (d *document) material(draw *obj.Draw) *gltf.Int {
	from, defined := d.definitions[draw.Material]
	// Blender writes "(null)" for faces that have no material.
	if draw.Material == "" || draw.Material == "(null)" && !defined {
		return nil
	}
	index, added := d.materialOf[draw.Material]
	if added {
		return &index
	}
	if !defined {
		from.Material = &obj.Material{Name: draw.Material}
		if !d.Incomplete {
			d.warn(cook.Problem{
				Where: cook.Line(draw.Line, 0), Text: fmt.Sprintf("no library has the material %.80q, so it is plain grey", draw.Material),
				Fix: "define it in an MTL file, and name that after mtllib",
			})
		}
	}
	index = gltf.Int(len(d.Materials))
	d.materialOf[draw.Material], d.Materials = index, append(d.Materials, d.convert(from))
	return &index
}

func unit(x float32) float32 { return min(max(x, 0), 1) }

func (d *document) convert(from definition) gltf.Material {
	out := gltf.Material{Name: from.Name}
	d.addColor(&out, from)
	d.addFinish(&out, from)
	d.addEmission(&out, from)
	// 3ds Max often names the colour map here too, as heights.
	if bump := cmp.Or(from.Maps["norm"], from.Maps["bump"]); bump != nil && !sameFile(bump, from.Maps["map_kd"]) {
		if out.NormalTexture = d.texture(from, bump); bump.Strength != 1 {
			out.NormalTexture.Scale = &bump.Strength
		}
	} else {
		d.leaveOut(from, bump, "a bump map that is the colour map", "bake a normal map, and name it after norm")
	}
	if specular := d.texture(from, from.Maps["map_ks"]); specular != nil {
		d.extend(&out, "KHR_materials_specular", "specularColorTexture", specular)
	}
	d.leaveOut(from, from.Maps["map_ns"], "map_Ns", "name a roughness map after map_Pr")
	d.leaveOut(from, from.Maps["disp"], "disp", "bake a normal map, and name it after norm")
	return out
}

// addColor ignores Kd beside a map. Exporters write there the colour that the map
// stands in for, which in Maya is black.
func (d *document) addColor(out *gltf.Material, from definition) {
	color, ok := from.Values["kd"]
	if out.PBR.BaseColorTexture = d.texture(from, from.Maps["map_kd"]); out.PBR.BaseColorTexture != nil {
		color = [3]float32{1, 1, 1}
	} else if !ok {
		color = [3]float32{0.8, 0.8, 0.8}
	}
	alpha := float32(1)
	if opacity, ok := from.Values["d"]; ok {
		alpha = unit(opacity[0])
	} else if tr := from.Values["tr"][0]; tr < 1 { // some write Tr 1 for opaque
		alpha = unit(1 - tr)
	}
	out.PBR.BaseColorFactor = []float32{unit(color[0]), unit(color[1]), unit(color[2]), alpha}
	if alpha < 1 || from.Maps["map_d"] != nil {
		out.AlphaMode = "BLEND"
	}
	if !sameFile(from.Maps["map_d"], from.Maps["map_kd"]) {
		d.leaveOut(from, from.Maps["map_d"], "a map_d that is not the colour map", "put it in the colour map's alpha, as a texture's `channels` can")
	}
}

// addFinish takes Ns as Blender writes it. A grey roughness map serves as glTF's
// packed one, so long as metalness is 0 or comes from the same image.
func (d *document) addFinish(out *gltf.Material, from definition) {
	roughness, metallic := float32(1), unit(from.Values["pm"][0])
	if pr, ok := from.Values["pr"]; ok {
		roughness = unit(pr[0])
	} else if ns, ok := from.Values["ns"]; ok {
		roughness = 1 - float32(math.Sqrt(float64(unit(ns[0]/1000))))
	}
	rough, metal := from.Maps["map_pr"], from.Maps["map_pm"]
	if out.PBR.MetallicRoughnessTexture = d.texture(from, rough); rough != nil {
		roughness = 1
	}
	if sameFile(metal, rough) {
		metallic = 1
	} else {
		d.leaveOut(from, metal, "a map_Pm that is not the roughness map", "pack roughness in green and metalness in blue, and name that image after both map_Pr and map_Pm")
	}
	out.PBR.RoughnessFactor, out.PBR.MetallicFactor = &roughness, &metallic
}

func (d *document) addEmission(out *gltf.Material, from definition) {
	color := from.Values["ke"]
	strength := max(color[0], color[1], color[2])
	if out.EmissiveTexture = d.texture(from, from.Maps["map_ke"]); strength <= 0 {
		if out.EmissiveTexture == nil {
			return
		}
		color = [3]float32{1, 1, 1}
	}
	if strength > 1 {
		d.extend(out, "KHR_materials_emissive_strength", "emissiveStrength", strength)
	}
	for _, c := range color {
		out.EmissiveFactor = append(out.EmissiveFactor, unit(c/max(strength, 1)))
	}
}

func sameFile(a, b *obj.Map) bool {
	return a != nil && b != nil && path.Clean(a.Readings[0]) == path.Clean(b.Readings[0])
}

func (d *document) leaveOut(from definition, m *obj.Map, what, fix string) {
	if m != nil {
		d.warn(cook.Problem{Input: from.input, Where: cook.Line(m.Line, 0), Text: what + " has no place in a metallic-roughness material, and is left out", Fix: fix})
	}
}

func (d *document) use(extension string) {
	if !slices.Contains(d.ExtensionsUsed, extension) {
		d.ExtensionsUsed = append(d.ExtensionsUsed, extension)
	}
}

func (d *document) extend(m *gltf.Material, extension, property string, value any) {
	if m.Extensions == nil {
		m.Extensions = map[string]json.RawMessage{}
	}
	m.Extensions[extension], _ = json.Marshal(map[string]any{property: value}) // its numbers are finite
	d.use(extension)
}

// texture returns nil for nil.
func (d *document) texture(from definition, m *obj.Map) *gltf.TextureInfo {
	if m == nil {
		return nil
	}
	library := d.Libraries[from.input-1]
	paths := spellings(path.Dir(library), m.Path)
	name := strings.TrimPrefix(paths[0], "./")
	image, ok := d.imageOf[name]
	if !ok {
		image = gltf.Int(len(d.Images))
		d.imageOf[name], d.Images = image, append(d.Images, gltf.Image{URI: strings.ReplaceAll((&url.URL{Path: name}).EscapedPath(), ":", "%3A")})
		d.needs[name] = need{Where: cook.Line(m.Line, 0) + " of " + path.Clean(library) + inPlaceOf(m.Path), Spellings: paths}
	}
	texture := gltf.Texture{Source: &image}
	if m.Clamp {
		d.Samplers, texture.Sampler = []gltf.Sampler{{WrapS: gltf.ClampToEdge, WrapT: gltf.ClampToEdge}}, new(gltf.Int(0))
	}
	info := &gltf.TextureInfo{Index: gltf.Int(len(d.Textures))}
	d.Textures = append(d.Textures, texture)
	if m.Scale != [2]float32{1, 1} || m.Offset != [2]float32{} {
		// The file's V runs the other way, both before the transform and after it.
		info.Extensions.Transform = &gltf.TextureTransform{Scale: m.Scale[:], Offset: []float32{m.Offset[0], 1 - m.Scale[1] - m.Offset[1]}}
		d.use("KHR_texture_transform")
	}
	return info
}
