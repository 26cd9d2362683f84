package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/export/texture"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/source/gltf"
)

// clamp brings values within 0 and 1, as glTF demands of colours and factors.
// Cooking keeps what the source had.
func clamp(values []float32) []float32 {
	for i, v := range values {
		values[i] = min(max(v, 0), 1)
	}
	return values
}

func (e *exporter) material(a *Asset) (*gltf.Int, error) {
	m, err := cooked.ReadMaterial(a.Data)
	if err != nil {
		return nil, err
	}
	if peak := slices.Max(m.Emissive[:]); peak > 1 {
		m.Emissive = [3]float32{m.Emissive[0] / peak, m.Emissive[1] / peak, m.Emissive[2] / peak}
		m.EmissiveStrength *= peak
	}
	factors := clamp([]float32{m.Metallic, m.Roughness})
	out := gltf.Material{
		Name:           ownName(a),
		PBR:            gltf.PBR{BaseColorFactor: unless(clamp(m.BaseColor[:]), 1, 1, 1, 1), MetallicFactor: &factors[0], RoughnessFactor: &factors[1]},
		EmissiveFactor: unless(clamp(m.Emissive[:]), 0, 0, 0),
		AlphaMode:      modelterms.AlphaModes.Source(m.AlphaMode),
		DoubleSided:    m.Flags&cooked.MaterialFlagsDoubleSided != 0,
		Extras:         extras(m.Extras),
		Extensions:     map[string]json.RawMessage{},
	}
	if m.AlphaMode == cooked.AlphaModeMask {
		out.AlphaCutoff = new(max(m.AlphaCutoff, 0))
	}
	for _, t := range m.Textures {
		for _, core := range out.CoreTextures() {
			if core.Name != modelterms.Roles.Source(t.Role) {
				continue
			}
			if *core.Info, err = e.textureInfo(a, &t); err != nil {
				return nil, err
			}
		}
	}
	if m.Flags&cooked.MaterialFlagsUnlit != 0 {
		m.Extensions = append(m.Extensions, cooked.MaterialExtension{Name: modelterms.Unlit})
	}
	if m.EmissiveStrength != 1 {
		strength := cooked.MaterialParam{Name: "emissiveStrength", Values: []float32{m.EmissiveStrength}}
		m.Extensions = append(m.Extensions, cooked.MaterialExtension{Name: modelterms.EmissiveStrength, Params: []cooked.MaterialParam{strength}})
	}
	for _, extension := range m.Extensions {
		if out.Extensions[extension.Name], err = e.extension(a, &extension); err != nil {
			return nil, err
		}
	}
	e.Materials = append(e.Materials, out)
	return new(gltf.Int(len(e.Materials) - 1)), nil
}

func (e *exporter) extension(owner *Asset, from *cooked.MaterialExtension) (json.RawMessage, error) {
	e.use(from.Name)
	properties := map[string]any{}
	for _, p := range from.Params {
		if err := e.setProperty(properties, p.Name, paramValue(from.Name, &p)); err != nil {
			return nil, err
		}
	}
	for _, t := range from.Textures {
		info, err := e.textureInfo(owner, &t)
		if info != nil {
			err = e.setProperty(properties, gltf.TextureProperty(t.Name), info)
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(properties)
}

// setProperty makes the objects on the way to a property, and declares the
// extensions among them.
func (e *exporter) setProperty(object map[string]any, name string, value any) error {
	keys := gltf.Path(name)
	if len(keys) > maxNesting {
		return fmt.Errorf("a property is nested more than %d deep", maxNesting)
	}
	for i, key := range keys {
		if i > 0 && keys[i-1] == "extensions" {
			e.use(key)
		}
		if i == len(keys)-1 {
			if value != nil {
				object[key] = value
			}
			break
		}
		inner, ok := object[key].(map[string]any)
		if !ok {
			inner = map[string]any{}
			object[key] = inner
		}
		object = inner
	}
	return nil
}

// unbounded lists the parameters of Khronos's extensions that may pass 1 though
// they are factors or colours.
var unbounded = []string{"thicknessFactor", "specularColorFactor"}

// paramValue brings the parameters of Khronos's extensions within what they
// allow, which exporters often do not. It returns nil for one to leave out.
func paramValue(extension string, p *cooked.MaterialParam) any {
	if p.Json != "" || len(p.Values) == 0 {
		return json.RawMessage(cmp.Or(p.Json, "{}"))
	}
	values := p.Values
	switch name := p.Name; {
	case !strings.HasPrefix(extension, "KHR_materials_") || strings.Contains(name, "/") || name == "anisotropyRotation":
	case name == "attenuationDistance" && values[0] <= 0:
		return nil
	case name == "iridescenceIor" || name == "ior" && values[0] != 0:
		values[0] = max(values[0], 1)
	case !slices.Contains(unbounded, name) && (strings.HasSuffix(name, "Factor") || strings.HasSuffix(name, "Color") || name == "anisotropyStrength"):
		clamp(values)
	case name == "emissiveStrength" || name == "dispersion" || strings.HasPrefix(name, "iridescence") || slices.Contains(unbounded, name):
		for i, v := range values {
			values[i] = min(max(v, 0), math.MaxFloat32)
		}
	}
	if len(values) == 1 {
		return values[0]
	}
	return values
}

func (e *exporter) textureInfo(owner *Asset, t *cooked.MaterialTexture) (*gltf.TextureInfo, error) {
	image, err := e.follow(owner, t.Texture, "texture", e.image)
	if image == nil {
		return nil, err
	}
	info := &gltf.TextureInfo{Index: e.texture(*image, t.Sampler), TexCoord: gltf.Int(t.UvSet)}
	switch {
	case t.Strength == 1:
	case t.Role == cooked.TextureRoleOcclusion:
		info.Strength = &clamp([]float32{t.Strength})[0]
	default:
		info.Scale = new(t.Strength)
	}
	x := &gltf.TextureTransform{Offset: unless(t.UvOffset[:], 0, 0), Scale: unless(t.UvScale[:], 1, 1), Rotation: t.UvRotation}
	if x.Offset != nil || x.Scale != nil || x.Rotation != 0 {
		info.Extensions.Transform = x
		e.use("KHR_texture_transform")
	}
	return info, nil
}

func (e *exporter) image(a *Asset) (*gltf.Int, error) {
	png, err := texture.PNG(a.Data, 0)
	if err != nil {
		return nil, err
	}
	return new(e.AddPNG(ownName(a), png)), nil
}

func (e *exporter) texture(image gltf.Int, from cooked.Sampler) gltf.Int {
	s := gltf.Sampler{
		MagFilter: modelterms.Filters.Source(modelterms.Filter{Texels: from.MagFilter, Mips: cooked.SamplerMipFilterNone}),
		MinFilter: modelterms.Filters.Source(modelterms.Filter{Texels: from.MinFilter, Mips: from.MipFilter}),
		WrapS:     modelterms.Wraps.Source(from.WrapU),
		WrapT:     modelterms.Wraps.Source(from.WrapV),
	}
	sampler := intern(e.samplerOf, s, &e.Samplers, s)
	return intern(e.textureOf, [2]gltf.Int{image, sampler}, &e.Textures, gltf.Texture{Source: &image, Sampler: &sampler})
}

// intern appends item to list unless its key is known, and returns its index.
func intern[K comparable, T any](known map[K]gltf.Int, key K, list *[]T, item T) gltf.Int {
	index, ok := known[key]
	if !ok {
		index = gltf.Int(len(*list))
		known[key], *list = index, append(*list, item)
	}
	return index
}
