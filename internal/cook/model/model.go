// Package model cooks glTF and GLB files, in three steps that the model rule
// joins:
//
//   - "model_scan" lists a file's parts and the other files that it needs.
//   - "model" reads the file once. It writes the prefab and the materials, and
//     cuts out each mesh and each embedded image as a blob that depends on nothing
//     else in the file.
//   - "mesh" and "texture" cook those blobs. One that an edit left alone is not
//     cooked again, and one that two files share is cooked once.
package model

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cooked"
)

// Cookers are all that the model rule needs, but for the texture cooker.
var Cookers = []*cook.Cooker{Scanner, Cooker, mesh.Cooker}

// Scanner writes the Plan of its one input, as JSON. It has no options.
var Scanner = &cook.Cooker{
	Name: "model_scan", Kind: "ModelScan", Estimate: modeljob.Estimate,
	Prepare: func(options []byte, _ cook.Platform) ([]byte, error) {
		return []byte("{}"), cook.DecodeOptions(options, &struct{}{})
	},
	Cook: func(job *cook.Job) error { return modeljob.Blame(scan(job)) },
}

// Cooker has the option "scale". Its inputs are the file and then the Plan's
// Buffers. Its outputs are the prefab and then the Plan's Materials, Meshes and
// Images.
var Cooker = &cook.Cooker{
	Name: "model", Kind: "Model", Prepare: modeljob.Prepare, Estimate: modeljob.Estimate,
	Cook: func(job *cook.Job) error { return modeljob.Blame(cut(job)) },
}

func scan(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	m, err := open(job)
	if err != nil {
		return err
	}
	text, err := json.Marshal(m.Plan)
	if err != nil {
		return err
	}
	_, err = job.Outputs[0].WriteAt(text, 0)
	return err
}

func cut(job *cook.Job) error {
	var options modeljob.Options
	if err := json.Unmarshal(job.Options, &options); err != nil {
		return err
	}
	m, err := open(job)
	if err != nil {
		return err
	}
	if err := job.Expect(1+len(m.Buffers), 1+len(m.Materials)+len(m.Meshes)+len(m.Images)); err != nil {
		return err
	}
	if err := m.load(job); err != nil {
		return err
	}
	m.warnOfOmissions(job.Warn)

	outputs := job.Outputs[1:]
	for i := range m.Materials {
		if err := cooked.Write(outputs[i], m.material(&m.Materials[i], job.Warn), options.Order()); err != nil {
			return err
		}
	}
	outputs = outputs[len(m.Materials):]
	boxes := make([]vec.Box, len(m.Meshes))
	for i := range m.Meshes {
		blob, err := m.meshBlob(i, &boxes[i], job.Warn)
		if err != nil {
			return err
		}
		if _, err := outputs[i].WriteAt(blob, 0); err != nil {
			return err
		}
	}
	outputs = outputs[len(m.Meshes):]
	for i, image := range m.Images {
		blob, err := m.file.ImageBytes(image)
		if err != nil {
			return err
		}
		if _, err := outputs[i].WriteAt(blob, 0); err != nil {
			return err
		}
	}
	prefab, err := m.prefab(boxes, float64(options.Scale), job.Warn)
	if err != nil {
		return err
	}
	return cooked.Write(job.Outputs[0], prefab, options.Order())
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
