// Package model cooks glTF and GLB files, in three steps that the model rule
// joins:
//
//   - "model_scan" lists a file's parts and the other files that it needs.
//   - "model" reads the file once. It writes the prefabs, materials and skeletons,
//     and cuts out each mesh, clip and embedded image as a blob that depends on
//     nothing else in the file.
//   - "mesh", "collider", "clip" and "texture" cook those blobs. One that an edit
//     left alone is not cooked again, and one that two files share is cooked once.
package model

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/clip"
	"github.com/abuild/abuild/internal/cook/collider"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cooked"
)

// Cookers are all that the model rule needs, but for the texture cooker.
var Cookers = []*cook.Cooker{Scanner, Cooker, mesh.Cooker, collider.Cooker, clip.Cooker}

// Scanner writes the Plan of its one input, as JSON. It has no options.
var Scanner = &cook.Cooker{
	Name: "model_scan", Kind: "ModelScan", Estimate: modeljob.Estimate,
	Prepare: cook.NoOptions,
	Cook:    scan,
}

// Cooker has the options "scale" and "colliders", which lists those of the Plan's
// Colliders that the prefabs hold. Its inputs are the file and then the Plan's
// Buffers. Its outputs are the Plan's Prefabs, Materials, Meshes, Images, Skeletons
// and Clips.
var Cooker = &cook.Cooker{
	Name: "model", Kind: "Model", Prepare: prepare, Estimate: modeljob.Estimate,
	Cook: cut,
}

type options struct {
	modeljob.Options
	Colliders []int `json:"colliders,omitempty"`
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	given := struct {
		Scale     float64 `json:"scale"`
		Colliders []int   `json:"colliders"`
	}{Scale: 1}
	if err := cook.DecodeOptions(text, &given); err != nil {
		return nil, err
	}
	shared, err := modeljob.NewOptions(given.Scale, platform)
	if err != nil {
		return nil, err
	}
	return json.Marshal(options{shared, given.Colliders})
}

func scan(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	m, err := open(job)
	if err != nil {
		return err
	}
	return cook.WriteJSON(job.Outputs[0], m.Plan)
}

func cut(job *cook.Job) error {
	var o options
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return err
	}
	m, err := open(job)
	if err != nil {
		return err
	}
	parts := len(m.Materials) + len(m.Meshes) + len(m.Images) + len(m.Skeletons) + len(m.Clips)
	if err := job.Expect(1+len(m.Buffers), len(m.Prefabs)+parts); err != nil {
		return err
	}
	if err := m.load(job); err != nil {
		return err
	}
	m.warnOfOmissions(job.Warn)
	m.unit = float64(o.Scale)
	m.poseNodes()

	w := &writer{outputs: job.Outputs[len(m.Prefabs):]}
	w.each(len(m.Materials), func(i int, out io.WriterAt) error {
		return cooked.Write(out, m.material(&m.Materials[i], job.Warn), o.Order)
	})
	boxes := make([]vec.Box, len(m.Meshes))
	w.pieces(len(m.Meshes), func(i int) ([][]byte, error) {
		if m.Meshes[i].Undrawn {
			return whole(m.shapeBlob(i))
		}
		return m.meshBlob(i, m.Meshes[i].joints, &boxes[i], job.Warn)
	})
	w.blobs(len(m.Images), func(i int) ([]byte, error) { return m.file.ImageBytes(m.Images[i]) })
	w.each(len(m.Skeletons), func(i int, out io.WriterAt) error {
		skeleton, err := m.skeleton(i, job.Warn)
		if err != nil {
			return err
		}
		return cooked.Write(out, skeleton, o.Order)
	})
	w.blobs(len(m.Clips), func(i int) ([]byte, error) { return m.clipBlob(i, job.Warn) })

	// The prefabs' bounds need the meshes' boxes.
	s := newStage(m, boxes, o.Colliders, job.Warn)
	w.outputs = job.Outputs
	w.each(len(m.Prefabs), func(i int, out io.WriterAt) error {
		prefab, err := s.prefab(&m.Prefabs[i])
		if err != nil {
			return err
		}
		return cooked.Write(out, prefab, o.Order)
	})
	return w.err
}

// writer fills outputs in order, and stops at the first error.
type writer struct {
	outputs []io.WriterAt
	err     error
}

func (w *writer) each(count int, write func(i int, out io.WriterAt) error) {
	for i := 0; i < count && w.err == nil; i++ {
		w.err = write(i, w.outputs[i])
	}
	w.outputs = w.outputs[count:]
}

func (w *writer) blobs(count int, blob func(i int) ([]byte, error)) {
	w.pieces(count, func(i int) ([][]byte, error) { return whole(blob(i)) })
}

func whole(blob []byte, err error) ([][]byte, error) { return [][]byte{blob}, err }

func (w *writer) pieces(count int, blob func(i int) ([][]byte, error)) {
	w.each(count, func(i int, out io.WriterAt) error {
		pieces, err := blob(i)
		to := io.NewOffsetWriter(out, 0)
		for ; err == nil && len(pieces) > 0; pieces = pieces[1:] {
			_, err = to.Write(pieces[0])
		}
		return err
	})
}

func (m *model) load(job *cook.Job) error {
	for i, buffer := range m.Buffers {
		err := job.CheckSource(1 + i)
		if problem, ok := errors.AsType[*cook.Problem](err); ok {
			problem.Where = buffer.Where
		}
		if err != nil {
			return err
		}
	}
	input := 0
	return m.file.Load(func(int) *io.SectionReader {
		input++
		return job.Inputs[input]
	})
}
