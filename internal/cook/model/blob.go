package model

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/source/gltf"
)

// meshBlob returns the mesh cooker's input for one mesh, in pieces, and grows box
// to hold it. The blob has no name and no index of the file in it. It has joints
// unless the mesh is static, for which joints is 0.
func (m *model) meshBlob(index, joints int, box *vec.Box, warn func(cook.Problem)) ([][]byte, error) {
	part, source := &m.Meshes[index], &m.file.Meshes[index]
	b := &gltf.Builder{Borrow: true}
	b.Meshes, b.Textures = make([]gltf.Mesh, 1), make([]gltf.Texture, 1)
	b.Meshes[0].Weights, b.Meshes[0].Extras = source.Weights, json.RawMessage(modeljob.Extras(source.Extras))
	for _, material := range part.Slots {
		b.Materials = append(b.Materials, m.standIn(&m.file.Materials[m.Materials[material].source]))
	}
	for i, from := range source.Primitives {
		g, err := m.file.Geometry(index, i)
		if err != nil {
			return nil, err
		}
		where := m.file.PrimitivePlace(index, i)
		extras := json.RawMessage(modeljob.Extras(from.Extras))
		if g == nil {
			warn(cook.Problem{Where: where, Text: "draws nothing, and is left out"})
			// It keeps its place, so that the mesh cooker's messages count as the file does.
			b.Meshes[0].Primitives = append(b.Meshes[0].Primitives, gltf.Primitive{Extras: extras})
			continue
		}
		if g.Dropped > 0 {
			warn(cook.Problem{Where: where, Text: fmt.Sprintf("its last %d indices make no whole line or triangle, and are left out", g.Dropped)})
		}
		if bind(g, joints > 0) {
			warn(cook.Problem{Where: where, Text: "has no weights in a skinned mesh, and follows the first joint", Fix: "weight its vertices and export the model again"})
		}
		low, high := g.Box()
		box.Add(vec.At(low[:], 0))
		box.Add(vec.At(high[:], 0))
		p := b.AddGeometry(g)
		p.Extras = extras
		if from.Material != nil {
			p.Material = new(gltf.Int(part.slotOf[m.materialOf[int(*from.Material)]]))
		}
		b.Meshes[0].Primitives = append(b.Meshes[0].Primitives, p)
	}
	blob, err := b.Pieces()
	if err != nil {
		return nil, &cook.Problem{Where: gltf.Place("mesh", index, source.Name), Text: "takes 4 GiB or more", Fix: "split it into several meshes"}
	}
	return blob, nil
}

// bind leaves g with joints only if it is skinned, and reports whether it had to
// make them up.
func bind(g *gltf.Geometry, skinned bool) bool {
	isSkin := func(a gltf.Attribute) bool { return a.Semantic == gltf.Joints || a.Semantic == gltf.Weights }
	if !skinned {
		g.Attributes = slices.DeleteFunc(g.Attributes, isSkin)
	}
	if !skinned || slices.ContainsFunc(g.Attributes, isSkin) {
		return false
	}
	g.Put(gltf.Joints, 0, make([]float32, 4*g.Vertices()))
	g.Put(gltf.Weights, 0, slices.Repeat([]float32{1, 0, 0, 0}, g.Vertices()))
	return true
}

// standIn keeps of a material only what it asks of a mesh: the UV sets that it
// reads, and the one that its normal map needs tangents for. Changing a colour
// then cooks no mesh.
func (m *model) standIn(from *gltf.Material) gltf.Material {
	var out gltf.Material
	var sets []int
	for _, b := range from.Bindings {
		if _, ok := m.useOf(b); !ok {
			continue
		}
		if sets = append(sets, b.UVSet()); b.IsNormalMap() && out.NormalTexture == nil {
			out.NormalTexture = &gltf.TextureInfo{TexCoord: gltf.Int(b.UVSet())}
		}
	}
	if len(sets) > 0 {
		// The mesh cooker fills in every set below one that is read.
		out.PBR.BaseColorTexture = &gltf.TextureInfo{TexCoord: gltf.Int(slices.Max(sets))}
	}
	return out
}
