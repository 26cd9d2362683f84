// Package obj turns an OBJ file and its MTL files into a GLB for the model rule.
package obj

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/source/obj"
)

// Cookers are the two that the rule runs in turn.
var Cookers = []*cook.Cooker{scanner, converter}

// scanner writes a plan of its one input, as JSON. It has no options.
var scanner = &cook.Cooker{
	Name: "obj_scan", Kind: "ObjScan", Estimate: modeljob.Estimate, Cook: scan,
	Prepare: cook.NoOptions,
}

// converter's inputs are the model and then its libraries. Its outputs are the GLB,
// and a JSON object that has a need for the path of each image in it.
var converter = &cook.Cooker{
	Name: "obj", Kind: "Obj", Estimate: modeljob.Estimate, Cook: convert,
	Prepare: cook.OptionsAsGiven[options],
}

type options struct {
	Libraries []string `json:"libraries"` // the path of each from the model's folder
	// Incomplete says that one is missing, which the rule has warned of.
	Incomplete bool `json:"incomplete"`
}

type plan struct {
	Libraries     []need `json:"libraries"`
	UsesMaterials bool   `json:"uses_materials"`
}

// need is another file.
type need struct {
	Where     string   `json:"where"`
	Spellings []string `json:"spellings"` // from the model's folder, likeliest first
}

// elsewhere matches an absolute path or an address.
var elsewhere = lazy.Regexp(`^(/|~/|[A-Za-z]:|[A-Za-z][A-Za-z0-9+.-]+:/)`)

// spellings returns the paths that a file in a folder may mean. Of one on the
// artist's disk, only the name is of use.
func spellings(folder string, p obj.Path) (paths []string) {
	for _, folder := range slices.Compact([]string{folder, "."}) {
		for _, reading := range p.Readings {
			if elsewhere().MatchString(reading) {
				reading = path.Base(reading)
			}
			if reading = path.Join(folder, reading); strings.Contains(reading, ":") {
				reading = "./" + reading // or it could pass for a label or a GUID
			}
			paths = append(paths, reading)
		}
	}
	return paths
}

// inPlaceOf explains why a message names another path than its line does.
func inPlaceOf(p obj.Path) string {
	if !elsewhere().MatchString(p.Readings[0]) {
		return ""
	}
	return fmt.Sprintf(", in place of %.200q,", p.Readings[0])
}

func read(job *cook.Job, input int) ([]byte, error) {
	size := job.Inputs[input].Size()
	if size > obj.MaxSize {
		return nil, &cook.Problem{Input: input, Text: "is 2 GiB or more, which is the limit", Fix: "split the model, or export it as GLB"}
	}
	// An exporter with no materials to write leaves an empty library.
	if input == 0 || size > 0 {
		if err := job.CheckSource(input); err != nil {
			return nil, err
		}
	}
	return cook.ReadAll(job.Inputs[input])
}

func problem(input int, e *obj.Error) *cook.Problem {
	return &cook.Problem{Input: input, Where: cook.Line(e.Line, 0), Text: e.Text, Fix: e.Fix}
}

func blame(input int, err error) error {
	if e, ok := errors.AsType[*obj.Error](err); ok {
		return problem(input, e)
	}
	return err
}

func scan(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	data, err := read(job, 0)
	if err != nil {
		return err
	}
	libraries, used, err := obj.Libraries(data)
	if err != nil {
		return blame(0, err)
	}
	p := plan{Libraries: []need{}, UsesMaterials: used}
	for _, library := range libraries {
		paths := spellings(".", library)
		p.Libraries = append(p.Libraries, need{cook.Line(library.Line, 0) + inPlaceOf(library), append(paths, "./"+path.Base(paths[0]), paths[0]+".mtl")})
	}
	return cook.WriteJSON(job.Outputs[0], p)
}

func convert(job *cook.Job) error {
	var o options
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return err
	}
	if err := job.Expect(1+len(o.Libraries), 2); err != nil {
		return err
	}
	data, err := read(job, 0)
	if err != nil {
		return err
	}
	m, err := obj.Parse(data)
	if err != nil {
		return blame(0, err)
	}
	for _, warning := range m.Warnings {
		job.Warn(*problem(0, warning))
	}
	d := newDocument(o, job.Warn)
	for input := 1; input < len(job.Inputs); input++ {
		if data, err = read(job, input); err != nil {
			return err
		}
		materials, err := obj.ParseMaterials(data)
		if err != nil {
			return blame(input, err)
		}
		d.define(input, materials)
	}
	if err := d.addModel(m); err != nil {
		return blame(0, err)
	}
	glb, err := d.GLB()
	if err != nil {
		return &cook.Problem{Text: "is 4 GiB or more once its faces are triangles", Fix: "split it into several files"}
	}
	if _, err := job.Outputs[0].WriteAt(glb, 0); err != nil {
		return err
	}
	return cook.WriteJSON(job.Outputs[1], d.needs)
}

// addModel makes a node and a mesh of each object.
func (d *document) addModel(m *obj.Model) error {
	d.Scenes, d.Scene = make([]gltf.Scene, 1), new(gltf.Int(0))
	meshOf := map[*obj.Draw]int{}
	for i, object := range m.Objects {
		d.Scenes[0].Nodes = append(d.Scenes[0].Nodes, gltf.Int(i))
		d.Nodes = append(d.Nodes, gltf.Node{Name: object.Name, Mesh: new(gltf.Int(i))})
		d.Meshes = append(d.Meshes, gltf.Mesh{Name: object.Name})
		for _, draw := range object.Draws {
			meshOf[draw] = i
		}
	}
	return m.Geometries(func(draw *obj.Draw, g *gltf.Geometry) {
		p := d.AddGeometry(g)
		p.Material = d.material(draw)
		mesh := &d.Meshes[meshOf[draw]]
		mesh.Primitives = append(mesh.Primitives, p)
	})
}
