// Package fbx makes a sound GLB of an FBX file and of what assimp made of it.
//
// Only the meshes and materials are assimp's. It keeps the file's unit and axes,
// splits a node with pivots into a chain of helpers, gives all meshes one bind
// pose, and drops the animation of blend shapes and the tangents of keys. So the
// nodes, skins and clips are read from the FBX itself. Every byte is written anew,
// since assimp leaves some uninitialised.
package fbx

import (
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/source/fbx"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Cookers are those that the model rule needs for FBX.
var Cookers = []*cook.Cooker{scanner, cooker}

// scanner refuses a file that assimp would refuse in worse words, or crash on. Its
// output is "meshes" if there is anything for assimp to do, and else empty.
var scanner = &cook.Cooker{Name: "fbx_scan", Kind: "FbxScan", Prepare: cook.NoOptions, Estimate: modeljob.Estimate, Cook: scan}

// cooker writes a GLB. Its inputs are assimp's GLB, if the file has meshes, and the FBX.
var cooker = &cook.Cooker{
	Name: "fbx", Kind: "Fbx", Prepare: cook.NoOptions, Estimate: modeljob.Estimate,
	Cook: convert,
}

// parse reads the job's last input.
func parse(job *cook.Job) (*fbx.File, error) {
	last := len(job.Inputs) - 1
	if err := job.CheckSource(last); err != nil {
		return nil, err
	}
	data, err := cook.ReadAll(job.Inputs[last])
	if err != nil {
		return nil, err
	}
	return fbx.Parse(data)
}

func scan(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	file, err := parse(job)
	if err != nil {
		return err
	}
	c := &converter{file: file}
	if err := c.readNodes(); err != nil {
		return err
	}
	for _, n := range c.nodes {
		if len(n.Children("Geometry")) > 0 {
			_, err = job.Outputs[0].WriteAt([]byte("meshes"), 0)
			break
		}
	}
	return err
}

// converter builds the GLB.
type converter struct {
	file   *fbx.File
	assimp *gltf.File
	out    gltf.Builder
	warn   func(cook.Problem)

	space  space
	nodes  []*node // as in out, parents first
	nodeOf map[*fbx.Object]*node
	named  map[string]bool // the nodes' names
	meshes map[meshKey]*gltf.Int
	skins  []*skin

	samples, maxSamples int // spent so far on clips, and allowed
}

func convert(job *cook.Job) (err error) {
	if err := job.Expect(min(max(len(job.Inputs), 1), 2), 1); err != nil {
		return err
	}
	c := &converter{warn: job.Warn, meshes: map[meshKey]*gltf.Int{}}
	if c.file, err = parse(job); err != nil {
		return err
	}
	c.maxSamples = sampleLimit(job.Inputs[len(job.Inputs)-1].Size())
	steps := []func() error{c.readNodes, c.chooseSpace, c.writeNodes}
	if len(job.Inputs) == 2 {
		if c.assimp, err = gltf.Parse(job.Inputs[0]); err != nil {
			return err
		}
		load := func() error {
			return c.assimp.Load(func(int) *io.SectionReader { return io.NewSectionReader(nil, 0, 0) })
		}
		steps = append(steps, load, c.writeMaterials, c.writeMeshes)
	}
	for _, step := range append(steps, c.writeClips) {
		if err := step(); err != nil {
			return err
		}
	}
	glb, err := c.out.GLB()
	if err != nil {
		return &cook.Problem{Text: "cannot be converted: " + err.Error(), Fix: "export it again"}
	}
	_, err = job.Outputs[0].WriteAt(glb, 0)
	return err
}
