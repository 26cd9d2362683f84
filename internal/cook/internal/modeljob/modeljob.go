// Package modeljob holds what the cookers of a model and of its parts share.
package modeljob

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Options are what Prepare returns.
type Options struct {
	Scale float32      `json:"scale"`
	Order cooked.Order `json:"endian"`
}

// Prepare is a cooker's Prepare.
func Prepare(options []byte, platform cook.Platform) ([]byte, error) {
	given := struct {
		Scale float64 `json:"scale"`
	}{Scale: 1}
	if err := cook.DecodeOptions(options, &given); err != nil {
		return nil, err
	}
	o, err := NewOptions(given.Scale, platform)
	if err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

// NewOptions checks a scale, for a cooker that has other options too.
func NewOptions(scale float64, platform cook.Platform) (Options, error) {
	if scale < 1e-9 || scale > 1e9 {
		return Options{}, diag.Errorf("", "scale is %v, and must be from 1e-9 to 1e9", scale).
			WithFix("give the length of the model's unit in metres, such as 0.01 for centimetres")
	}
	order, err := cooked.ParseOrder(platform.Endian)
	return Options{Scale: float32(scale), Order: order}, err
}

// Estimate allows for the inputs, their vertices as floats, and two copies on
// the way out.
func Estimate(job *cook.Job) int64 {
	size := int64(1 << 20)
	for _, in := range job.Inputs {
		size += 12 * in.Size()
	}
	return size
}

// Parse reads the glTF that is a job's first input.
func Parse(job *cook.Job) (*gltf.File, error) {
	if len(job.Inputs) == 0 {
		return nil, errors.New("this cooker's first input is a glTF file, and it was given none")
	}
	if err := job.CheckSource(0); err != nil {
		return nil, err
	}
	return gltf.Parse(job.Inputs[0])
}

// ParseOneMesh reads and loads a first input that holds one mesh and all its bytes.
func ParseOneMesh(job *cook.Job) (*gltf.File, error) {
	f, err := Parse(job)
	if err != nil {
		return nil, err
	}
	if len(f.Meshes) != 1 || slices.ContainsFunc(f.Buffers, func(b gltf.Buffer) bool { return b.External() }) {
		return nil, &cook.Problem{Text: "is not a self-contained glTF with one mesh", Fix: "cook it with the model rule"}
	}
	return f, f.Load(func(int) *io.SectionReader { return nil })
}

// Bounds walks the points twice, and rounds outwards.
func Bounds(points iter.Seq[vec.V]) cooked.Bounds {
	var box vec.Box
	for p := range points {
		box.Add(p)
	}
	center, farthest := box.Center(), 0.0
	for p := range points {
		d := p.Sub(center)
		farthest = max(farthest, d.Dot(d))
	}
	b := cooked.Bounds{Center: center.Float32(), Radius: vec.RoundUp(math.Sqrt(farthest))}
	for c := range 3 {
		b.Low[c], b.High[c] = 0-vec.RoundUp(-box.Low[c]), vec.RoundUp(box.High[c])
	}
	return b
}

// Needs is what a material's shader reads of a mesh. It passes from one cook to the
// other as a file of its own, so that a change of colour cooks no mesh.
type Needs struct {
	UVSets   int  `json:"uv_sets"`
	Tangents bool `json:"tangents"`
}
