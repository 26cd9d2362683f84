package mesh

import (
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Bytes of scratch, beside the vertices.
const (
	perIndex         = 28 // the list, and what orders it
	perTangentIndex  = 40
	perSimplifyIndex = 48
	perVertex        = 64
)

// estimate counts the input, and three copies of the vertices: as read, split
// and ordered. Flat normals can give each index a vertex.
func estimate(job *cook.Job) int64 {
	var o options
	if len(job.Inputs) == 0 || cook.DecodeOptions(job.Options, &o) != nil {
		return modeljob.Estimate(job)
	}
	f, err := gltf.Parse(job.Inputs[0])
	if err != nil || len(f.Meshes) != 1 {
		return modeljob.Estimate(job)
	}
	size := 1<<20 + job.Inputs[0].Size()
	for _, p := range f.Meshes[0].Primitives {
		positions, drawn := p.Attributes["POSITION"]
		if !drawn {
			continue
		}
		vertices := int64(f.Accessors[positions].Count)
		indices := vertices
		if p.Indices != nil {
			indices = int64(f.Accessors[*p.Indices].Count)
		}
		streams, scratch, shapes := len(p.Attributes), int64(perIndex), 1+len(p.Targets)
		for _, target := range p.Targets {
			streams += len(target)
		}
		if _, smooth := p.Attributes["NORMAL"]; !smooth && (p.Mode == nil || *p.Mode >= gltf.Triangles) {
			vertices, streams = indices, streams+shapes
		}
		if _, given := p.Attributes["TANGENT"]; !given && p.Material != nil && (len(o.Needs) > 0 || f.Materials[*p.Material].NormalTexture != nil) {
			streams, scratch = streams+shapes, scratch+perTangentIndex
		}
		if len(o.Lods) > 0 {
			scratch += perSimplifyIndex + perVertex*min(vertices, indices)/max(indices, 1)
		}
		for _, share := range o.Lods {
			scratch += int64(share * perIndex)
		}
		size += 4096*int64(streams) + indices*scratch + min(vertices, indices)*(perVertex+3*14*int64(streams))
	}
	return size
}
