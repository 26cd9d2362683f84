// Package mesh cooks one mesh: it welds the vertices, makes the normals and
// tangents that are missing and the levels of detail, and lays it all out for the
// GPU.
//
// Its input is a GLB that holds that mesh alone, as the model cooker writes one.
// Material i of that file stands for slot i, and says which textures are read
// with which UVs. If the mesh has joints, the next slot is its skeleton's.
package mesh

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Cooker has the options "scale", "quantize", "lods" and "needs". Its inputs are
// the geometry, and then a modeljob.Needs for each slot that "needs" lists.
var Cooker = &cook.Cooker{Name: "mesh", Kind: "Mesh", Prepare: prepare, Estimate: estimate, Cook: run}

func run(job *cook.Job) error {
	o := &options{}
	if err := cook.DecodeOptions(job.Options, o); err != nil {
		return err
	}
	if err := job.Expect(1+len(o.Needs), 1); err != nil {
		return err
	}
	m, draws, err := read(job)
	if err == nil {
		err = addNeeds(job, draws, o.Needs)
	}
	if err != nil {
		return err
	}
	if err = refine(job, draws, o); err == nil {
		err = layOut(m, draws, o.Quantize)
	}
	if err == nil {
		err = write(job.Outputs[0], m, draws, o.Order)
	}
	if errors.Is(err, cooked.ErrTooLarge) {
		return &cook.Problem{Text: "is 4 GiB or more once cooked", Fix: "split it into several meshes"}
	}
	return err
}

// addNeeds makes each draw serve the shader that replaces its material, by standing
// in the glTF textures that would ask the same of it.
func addNeeds(job *cook.Job, draws []*draw, slots []int) error {
	for i, slot := range slots {
		var needs modeljob.Needs
		if err := json.NewDecoder(io.NewSectionReader(job.Inputs[1+i], 0, 1024)).Decode(&needs); err != nil {
			return err
		}
		var more []gltf.Binding
		if needs.Tangents {
			more = append(more, gltf.Binding{Name: "normal", TextureInfo: &gltf.TextureInfo{}})
		}
		if needs.UVSets > 0 {
			more = append(more, gltf.Binding{Name: "baseColor", TextureInfo: &gltf.TextureInfo{TexCoord: gltf.Int(min(needs.UVSets, gltf.MaxSets) - 1)}})
		}
		for _, d := range draws {
			if d.material == cooked.Ref(slot) {
				d.bindings = slices.Concat(d.bindings, more)
			}
		}
	}
	return nil
}

// refine takes the draws from the source's state to the one that is stored.
func refine(job *cook.Job, draws []*draw, o *options) error {
	errs, threadsEach := make([]error, len(draws)), max(1, job.Threads/max(1, len(draws)))
	parallel.For(job.Threads, len(draws), func(i int) {
		if errs[i] = draws[i].complete(o); errs[i] == nil {
			draws[i].arrange(threadsEach)
		}
	})
	for i, d := range draws {
		for _, w := range d.warnings {
			job.Warn(w)
		}
		if errs[i] != nil {
			return errs[i]
		}
	}
	if len(o.Lods) > 0 {
		locked := junctions(draws)
		parallel.For(job.Threads, len(draws), func(i int) {
			draws[i].makeLevels(o.Lods, locked[i], threadsEach)
		})
	}
	return nil
}

// read returns a mesh that lacks its submeshes, and those.
func read(job *cook.Job) (*cooked.Mesh, []*draw, error) {
	f, err := modeljob.ParseOneMesh(job)
	if err != nil {
		return nil, nil, err
	}
	from := &f.Meshes[0]
	m := &cooked.Mesh{Skeleton: cooked.NoRef, Extras: modeljob.Extras(from.Extras)}
	for i, name := range from.TargetNames() {
		m.Targets = append(m.Targets, cooked.MorphTarget{Name: name, Weight: from.Weights[i]})
	}
	var draws []*draw
	for i, p := range from.Primitives {
		g, err := f.Geometry(0, i)
		if err != nil {
			return nil, nil, err
		}
		if g == nil {
			continue
		}
		d := &draw{where: gltf.Place("primitive", i, ""), material: cooked.NoRef, topology: modelterms.Topologies.Cooked(g.Mode), indices: g.Indices}
		d.extras = modeljob.Extras(p.Extras)
		if p.Material != nil {
			d.material, d.bindings = cooked.Ref(*p.Material), f.Materials[*p.Material].Bindings
		}
		d.take(base, g.Attributes)
		for target, deltas := range g.Targets {
			d.take(target, deltas)
		}
		if slices.ContainsFunc(d.streams, func(s stream) bool { return s.semantic == joints }) {
			m.Skeleton = cooked.Ref(len(f.Materials))
		}
		draws = append(draws, d)
	}
	return m, draws, nil
}

func (d *draw) take(target int, attributes []gltf.Attribute) {
	for _, a := range attributes {
		d.put(stream{role{target, modelterms.Semantics.Cooked(a.Semantic), a.Set}, a.Name(), a.Width(), a.Values})
	}
}
