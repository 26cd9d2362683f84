package mesh

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/source/gltf"
)

// complete welds a draw, and gives it all that a shader for its material reads,
// with no value that would poison the shader's sums.
func (d *draw) complete(o *options) error {
	for _, s := range d.streams {
		if bad := clean(s.values); bad > 0 && s.target != base {
			d.warn("mend them and export the model again", "%s of morph target %d has %d numbers that are NaN or infinite, and 0 is used for them", s.name, s.target, bad)
		} else if bad > 0 && s.semantic >= uv {
			d.warn("mend them and export the model again", "%s has %d numbers that are NaN or infinite, and 0 is used for them", s.name, bad)
		}
	}
	d.dropStillTargets()
	parts := modelterms.FloatParts
	if o.Quantize {
		parts = math.MaxUint16
	}
	d.reduceWeights(parts)
	normalSet := d.supplySets()

	smooth := d.values(base, normal, 0) != nil
	if smooth {
		d.mendNormals()
	} else {
		d.drop(tangent) // glTF has them ignored without normals
	}
	hasTangents := d.values(base, tangent, 0) != nil
	if hasTangents {
		d.mendTangents()
	}
	d.weld()
	if !smooth && d.topology == cooked.TopologyTriangles {
		if err := d.makeFlatNormals(); err != nil {
			return err
		}
	}
	if !hasTangents && normalSet >= 0 && d.topology == cooked.TopologyTriangles {
		if err := d.makeTangents(normalSet); err != nil {
			return err
		}
	}
	return d.scale(o.Scale)
}

// clean makes 0 of -0, and of what is not finite, which it counts.
func clean(values []float32) (bad int) {
	const signBit, exponent = 1 << 31, 0xFF << 23
	for i, v := range values {
		if b := math.Float32bits(v); b&exponent == exponent {
			values[i] = 0
			bad++
		} else if b == signBit {
			values[i] = 0
		}
	}
	return bad
}

// scale comes after normals are made, since its rounding would bend flat faces.
func (d *draw) scale(by float32) error {
	for _, s := range d.streams {
		if s.semantic != position || by == 1 {
			continue
		}
		for i := range s.values {
			s.values[i] *= by
		}
		if clean(s.values) > 0 {
			return &cook.Problem{Where: d.where, Text: "a position is too large for a float once scaled", Fix: "use a smaller scale"}
		}
	}
	return nil
}

// supplySets adds the UVs that its material reads and the draw lacks, and returns
// the set of its normal map or -1.
func (d *draw) supplySets() int {
	normalSet := -1
	for _, b := range d.bindings {
		set := b.UVSet()
		if d.values(base, uv, set) == nil {
			d.warn("unwrap the mesh and export it with UVs", "its material reads TEXCOORD_%d, which it lacks, so (0, 0) is used", set)
			d.put(stream{role: role{base, uv, set}, width: 2, values: make([]float32, 2*d.vertices())})
		}
		if normalSet < 0 && b.IsNormalMap() {
			normalSet = set
		}
	}
	d.fillGaps(uv, 0, 0)
	d.fillGaps(color, 1, 1, 1, 1)
	return normalSet
}

// fillGaps adds the sets that are missing below the highest.
func (d *draw) fillGaps(s cooked.VertexSemantic, value ...float32) {
	higher := false
	for set := gltf.MaxSets - 1; set >= 0; set-- {
		if d.values(base, s, set) != nil {
			higher = true
		} else if higher {
			d.put(stream{role: role{base, s, set}, width: len(value), values: slices.Repeat(value, d.vertices())})
		}
	}
}
