// Package collider fits a shape for physics to one mesh.
//
// Its input is a GLB that holds that mesh alone, of which it reads the positions
// and indices.
package collider

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Cooker has one input and one output, and the options "scale" and "collider".
var Cooker = &cook.Cooker{Name: "collider", Kind: "Collider", Prepare: prepare, Estimate: modeljob.Estimate, Cook: run}

type options struct {
	modeljob.Options
	Shape Shape `json:"collider"`
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	given := struct {
		Scale    float64 `json:"scale"`
		Collider string  `json:"collider"`
	}{1, string(None)}
	if err := cook.DecodeOptions(text, &given); err != nil {
		return nil, err
	}
	shape, err := parseShape(given.Collider)
	if err != nil {
		return nil, err
	}
	shared, err := modeljob.NewOptions(given.Scale, platform)
	if err != nil {
		return nil, err
	}
	return json.Marshal(options{shared, shape})
}

func run(job *cook.Job) error {
	var o options
	if err := job.Start(1, 1, &o); err != nil {
		return err
	}
	s, err := read(job, o.Scale)
	if err != nil {
		return err
	}
	c := fit(s, o.Shape)
	if c.Shape == (cooked.ColliderShape{}) && o.Shape != None {
		job.Warn(cook.Problem{Text: "has no triangle with an area, so its collider is empty", Fix: "give the mesh faces, or take its collider away"})
	}
	err = cooked.Write(job.Outputs[0], c, o.Order)
	if errors.Is(err, cooked.ErrTooLarge) {
		return &cook.Problem{Text: "is 4 GiB or more as a collider", Fix: "split it into several meshes"}
	}
	return err
}

// maxCoordinate leaves room for a shape that is larger than its points.
const maxCoordinate = 1e36

// soup is a mesh's points, and the triangles among them.
type soup struct {
	points    [][3]float32
	triangles [][3]uint32
}

func wide(p [3]float32) vec.V { return vec.V{float64(p[0]), float64(p[1]), float64(p[2])} }

func read(job *cook.Job, scale float32) (*soup, error) {
	f, err := modeljob.ParseOneMesh(job)
	if err != nil {
		return nil, err
	}
	s := &soup{}
	for i := range f.Meshes[0].Primitives {
		g, err := f.Geometry(0, i)
		if err != nil {
			return nil, err
		}
		if g == nil {
			continue
		}
		base := uint32(len(s.points))
		s.points = slices.Grow(s.points, g.Vertices())
		for p := range slices.Chunk(g.Values(gltf.Position, 0), 3) {
			scaled := vec.At(p, 0).Scale(float64(scale))
			if max(math.Abs(scaled[0]), math.Abs(scaled[1]), math.Abs(scaled[2])) > maxCoordinate {
				return nil, &cook.Problem{Where: gltf.Place("primitive", i, ""), Text: "a position is beyond 1e36, which is too far out for a collider", Fix: "use a smaller scale"}
			}
			s.points = append(s.points, scaled.Float32())
		}
		if g.Mode == gltf.Triangles {
			s.triangles = slices.Grow(s.triangles, len(g.Indices)/3)
			for t := range slices.Chunk(g.Indices, 3) {
				s.triangles = append(s.triangles, [3]uint32{base + t[0], base + t[1], base + t[2]})
			}
		}
	}
	return s, nil
}
