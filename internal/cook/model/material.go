package model

import (
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/source/gltf"
)

func override(field, value *float32) {
	if value != nil {
		*field = *value
	}
}

func (m *model) material(part *Part, warn func(cook.Problem)) *cooked.Material {
	from := &m.file.Materials[part.source]
	out := cooked.DefaultMaterial()
	out.BaseColor = [4]float32{1, 1, 1, 1}
	copy(out.BaseColor[:], from.PBR.BaseColorFactor)
	copy(out.Emissive[:], from.EmissiveFactor)
	override(&out.Metallic, from.PBR.MetallicFactor)
	override(&out.Roughness, from.PBR.RoughnessFactor)
	override(&out.AlphaCutoff, from.AlphaCutoff)
	out.AlphaMode = modelterms.AlphaModes.Cooked(from.AlphaMode)
	out.Extras = modeljob.Extras(from.Extras)
	if from.DoubleSided {
		out.Flags |= cooked.MaterialFlagsDoubleSided
	}

	where := gltf.Place("material", part.source, from.Name)
	textures := map[string][]cooked.MaterialTexture{} // by extension
	for _, b := range from.Bindings {
		u, ok := m.useOf(b)
		if !ok {
			warn(cook.Problem{
				Where: where,
				Text:  b.Name + "Texture has no image that abuild reads, and is left out",
				Fix:   "export the model with PNG, JPEG or WebP images",
			})
			continue
		}
		textures[b.Extension] = append(textures[b.Extension], m.texture(b, part.slotOf[m.textureOf[u]]))
	}
	out.Textures = textures[""]

	for _, e := range from.Extended {
		switch e.Name {
		case modelterms.Unlit:
			out.Flags |= cooked.MaterialFlagsUnlit
		case modelterms.EmissiveStrength:
			if i := slices.IndexFunc(e.Params, func(p gltf.Param) bool { return p.Name == "emissiveStrength" && len(p.Values) == 1 }); i >= 0 {
				out.EmissiveStrength = e.Params[i].Values[0]
			}
		default:
			extension := cooked.MaterialExtension{Name: text(e.Name), Textures: textures[e.Name]}
			for _, p := range e.Params {
				extension.Params = append(extension.Params, cooked.MaterialParam{Name: text(p.Name), Values: p.Values, Json: modeljob.Extras(p.JSON)})
			}
			out.Extensions = append(out.Extensions, extension)
		}
	}
	return &out
}

func (m *model) texture(b gltf.Binding, slot int) cooked.MaterialTexture {
	t := cooked.MaterialTexture{Name: text(b.Name), Texture: cooked.Ref(slot), UvSet: uint8(b.UVSet()), UvScale: [2]float32{1, 1}, Strength: 1}
	if b.Extension == "" {
		t.Role = modelterms.Roles.Cooked(b.Name)
	}
	if b.IsNormalMap() || b.Extension != "" {
		override(&t.Strength, b.Scale)
	} else if t.Role == cooked.TextureRoleOcclusion {
		override(&t.Strength, b.Strength)
	}
	if x := b.Extensions.Transform; x != nil {
		copy(t.UvOffset[:], x.Offset)
		copy(t.UvScale[:], x.Scale)
		t.UvRotation = x.Rotation
	}
	if index := m.file.Textures[b.Index].Sampler; index != nil {
		s := m.file.Samplers[*index]
		minify := modelterms.Filters.Cooked(s.MinFilter)
		t.Sampler = cooked.Sampler{
			MagFilter: modelterms.Filters.Cooked(s.MagFilter).Texels, MinFilter: minify.Texels, MipFilter: minify.Mips,
			WrapU: modelterms.Wraps.Cooked(s.WrapS), WrapV: modelterms.Wraps.Cooked(s.WrapT),
		}
	}
	return t
}
