// Package mesh cooks one mesh: it makes the normals and tangents that are
// missing, and lays the vertices out for the GPU.
//
// Its input is a GLB that holds that mesh alone, as the model cooker writes one.
// Material i of that file stands for slot i, and says which textures are read
// with which UVs.
package mesh

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Cooker has one input and one output, and the option "scale".
var Cooker = &cook.Cooker{Name: "mesh", Kind: "Mesh", Prepare: modeljob.Prepare, Estimate: estimate, Cook: run}

// estimate allows for flat normals, which can give each index a vertex.
func estimate(job *cook.Job) int64 {
	size := modeljob.Estimate(job)
	if len(job.Inputs) != 1 {
		return size
	}
	f, err := gltf.Parse(job.Inputs[0])
	if err != nil || len(f.Meshes) != 1 {
		return size
	}
	for _, p := range f.Meshes[0].Primitives {
		if _, smooth := p.Attributes["NORMAL"]; !smooth && p.Indices != nil {
			size += int64(f.Accessors[*p.Indices].Count) * int64(96+48*len(p.Attributes))
		}
	}
	return size
}

func run(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	var options modeljob.Options
	if err := json.Unmarshal(job.Options, &options); err != nil {
		return err
	}
	draws, err := read(job, options.Scale)
	if err != nil {
		return modeljob.Blame(err)
	}
	m, err := layOut(draws, options.Order())
	if err == nil {
		err = cooked.Write(job.Outputs[0], m, options.Order())
	}
	if errors.Is(err, cooked.ErrTooLarge) {
		return &cook.Problem{Text: "is 4 GiB or more once cooked", Fix: "split it into several meshes"}
	}
	return err
}

// draw is a submesh before it is laid out.
type draw struct {
	*gltf.Geometry
	material cooked.Ref
}

func read(job *cook.Job, scale float32) ([]draw, error) {
	f, err := modeljob.Parse(job)
	if err != nil {
		return nil, err
	}
	if len(f.Meshes) != 1 || slices.ContainsFunc(f.Buffers, func(b gltf.Buffer) bool { return b.External() }) {
		return nil, &cook.Problem{Text: "is not a self-contained glTF with one mesh", Fix: "cook it with the model rule"}
	}
	if err := f.Load(func(int) *io.SectionReader { return nil }); err != nil {
		return nil, err
	}
	var draws []draw
	for i, p := range f.Meshes[0].Primitives {
		g, err := f.Geometry(0, i)
		if err != nil {
			return nil, err
		}
		if g == nil {
			continue
		}
		where := gltf.Place("primitive", i, "")
		d, material := draw{g, cooked.NoRef}, &gltf.Material{}
		if p.Material != nil {
			d.material, material = cooked.Ref(*p.Material), &f.Materials[*p.Material]
		}
		complete(g, material, func(fix, format string, args ...any) {
			job.Warn(cook.Problem{Where: where, Text: fmt.Sprintf(format, args...), Fix: fix})
		})
		positions := g.Values(gltf.Position, 0)
		for i := range positions {
			if positions[i] *= scale; !gltf.Finite(positions[i]) {
				return nil, &cook.Problem{Where: where, Text: "a position is too large for a float once scaled", Fix: "use a smaller scale"}
			}
		}
		draws = append(draws, d)
	}
	return draws, nil
}

type warner func(fix, format string, args ...any)

// complete gives g all that a shader for its material reads, with no value that
// would poison the shader's sums.
func complete(g *gltf.Geometry, material *gltf.Material, warn warner) {
	for _, a := range g.Attributes {
		if bad := zeroNonFinite(a.Values); bad > 0 && a.Semantic >= gltf.TexCoord {
			warn("mend them and export the model again", "%s has %d numbers that are NaN or infinite, and 0 is used for them", a.Name(), bad)
		}
	}
	normalSet := -1
	for _, b := range material.Bindings {
		set := b.UVSet()
		if g.Values(gltf.TexCoord, set) == nil {
			warn("unwrap the mesh and export it with UVs", "its material reads TEXCOORD_%d, which it lacks, so (0, 0) is used", set)
			g.Put(gltf.TexCoord, set, make([]float32, 2*g.Vertices()))
		}
		if normalSet < 0 && b.IsNormalMap() {
			normalSet = set
		}
	}
	fillGaps(g, gltf.TexCoord, 0)
	fillGaps(g, gltf.Color, 1)

	if g.Values(gltf.Normal, 0) == nil {
		g.Put(gltf.Tangent, 0, nil) // glTF has them ignored without normals
		if g.Mode != gltf.Triangles {
			return
		}
		flatNormals(g)
	} else if bad := mendNormals(g); bad > 0 {
		warn("recalculate the normals and export the model again", "%d normals have no direction, and are taken from the faces", bad)
	}
	if g.Values(gltf.Tangent, 0) != nil {
		mendTangents(g)
	} else if normalSet >= 0 && g.Mode == gltf.Triangles {
		makeTangents(g, normalSet)
	}
}

func zeroNonFinite(values []float32) (count int) {
	for i, v := range values {
		if !gltf.Finite(v) {
			values[i] = 0
			count++
		}
	}
	return count
}

// fillGaps adds the sets that are missing below the highest.
func fillGaps(g *gltf.Geometry, s gltf.Semantic, value float32) {
	higher := false
	for set := gltf.MaxSets - 1; set >= 0; set-- {
		if g.Values(s, set) != nil {
			higher = true
		} else if higher {
			g.Put(s, set, slices.Repeat([]float32{value}, s.Width()*g.Vertices()))
		}
	}
}
