// Package modelterms pairs glTF's constants with the cooked ones, so that
// cooking and export read the same tables in opposite directions.
package modelterms

import (
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Table is a list of pairs. Where a value is in several, the first counts.
type Table[S, C comparable] []struct {
	source S
	cooked C
}

// Cooked returns the partner of a glTF value, or zero.
func (t Table[S, C]) Cooked(source S) (none C) {
	for _, pair := range t {
		if pair.source == source {
			return pair.cooked
		}
	}
	return none
}

// Source returns the partner of a cooked value, or zero.
func (t Table[S, C]) Source(cooked C) (none S) {
	for _, pair := range t {
		if pair.cooked == cooked {
			return pair.source
		}
	}
	return none
}

// Filter is what glTF says in one constant.
type Filter struct {
	Texels cooked.SamplerFilter
	Mips   cooked.SamplerMipFilter
}

// The material extensions that have fields of their own.
const (
	Unlit            = "KHR_materials_unlit"
	EmissiveStrength = "KHR_materials_emissive_strength"
)

// The tables. What glTF leaves out gives the cooked zero, which is the default.
var (
	Topologies = Table[gltf.Int, cooked.Topology]{
		{gltf.Points, cooked.TopologyPoints},
		{gltf.Lines, cooked.TopologyLines},
		{gltf.Triangles, cooked.TopologyTriangles},
	}
	Semantics = Table[gltf.Semantic, cooked.VertexSemantic]{
		{gltf.Position, cooked.VertexSemanticPosition},
		{gltf.Normal, cooked.VertexSemanticNormal},
		{gltf.Tangent, cooked.VertexSemanticTangent},
		{gltf.TexCoord, cooked.VertexSemanticUv},
		{gltf.Color, cooked.VertexSemanticColor},
		{gltf.Joints, cooked.VertexSemanticJoints},
		{gltf.Weights, cooked.VertexSemanticWeights},
		{gltf.Custom, cooked.VertexSemanticCustom},
	}
	AlphaModes = Table[string, cooked.AlphaMode]{
		{"MASK", cooked.AlphaModeMask},
		{"BLEND", cooked.AlphaModeBlend},
	}
	Roles = Table[string, cooked.TextureRole]{
		{"baseColor", cooked.TextureRoleBaseColor},
		{"metallicRoughness", cooked.TextureRoleMetallicRoughness},
		{"normal", cooked.TextureRoleNormal},
		{"occlusion", cooked.TextureRoleOcclusion},
		{"emissive", cooked.TextureRoleEmissive},
	}
	Wraps = Table[gltf.Int, cooked.SamplerWrap]{
		{gltf.ClampToEdge, cooked.SamplerWrapClamp},
		{gltf.MirroredRepeat, cooked.SamplerWrapMirror},
	}
	Filters = Table[gltf.Int, Filter]{
		{gltf.Nearest, Filter{cooked.SamplerFilterNearest, cooked.SamplerMipFilterNone}},
		{gltf.Linear, Filter{cooked.SamplerFilterLinear, cooked.SamplerMipFilterNone}},
		{gltf.NearestMipmapNearest, Filter{cooked.SamplerFilterNearest, cooked.SamplerMipFilterNearest}},
		{gltf.LinearMipmapNearest, Filter{cooked.SamplerFilterLinear, cooked.SamplerMipFilterNearest}},
		{gltf.NearestMipmapLinear, Filter{cooked.SamplerFilterNearest, cooked.SamplerMipFilterLinear}},
		{gltf.LinearMipmapLinear, Filter{cooked.SamplerFilterLinear, cooked.SamplerMipFilterLinear}},
	}
)
