package mesh

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/gltf"
)

const (
	position = cooked.VertexSemanticPosition
	normal   = cooked.VertexSemanticNormal
	tangent  = cooked.VertexSemanticTangent
	uv       = cooked.VertexSemanticUv
	color    = cooked.VertexSemanticColor
	joints   = cooked.VertexSemanticJoints
	weights  = cooked.VertexSemanticWeights
	custom   = cooked.VertexSemanticCustom
)

// base is the target of a stream that holds no deltas.
const base = -1

// role tells a draw's streams apart.
type role struct {
	target   int
	semantic cooked.VertexSemantic
	set      int
}

func (r role) compare(o role) int {
	return cmp.Or(cmp.Compare(r.target, o.target), cmp.Compare(r.semantic, o.semantic), cmp.Compare(r.set, o.set))
}

// stream is one attribute, or one morph target's deltas for it.
type stream struct {
	role
	name   string // as glTF has it, if it is from the source
	width  int
	values []float32 // finite, and never -0, so that equal values have equal bits
}

// level is a level of detail after the first. With no indices, it is the same as
// the one before.
type level struct {
	indices   []uint32
	deviation float32
}

// draw is a submesh before it is laid out. Every vertex is used.
type draw struct {
	where    string
	extras   string
	material cooked.Ref
	bindings []gltf.Binding // its material's
	topology cooked.Topology
	indices  []uint32
	streams  []stream // in the order of their roles, so positions are first
	levels   []level
	warnings []cook.Problem
}

func (d *draw) positions() []float32 { return d.streams[0].values }

func (d *draw) vertices() int { return len(d.positions()) / 3 }

func (d *draw) find(r role) (int, bool) {
	return slices.BinarySearchFunc(d.streams, r, func(s stream, r role) int { return s.compare(r) })
}

// values returns those of a stream, or nil.
func (d *draw) values(target int, semantic cooked.VertexSemantic, set int) []float32 {
	if i, ok := d.find(role{target, semantic, set}); ok {
		return d.streams[i].values
	}
	return nil
}

// put adds a stream that the draw lacks.
func (d *draw) put(s stream) {
	i, _ := d.find(s.role)
	d.streams = slices.Insert(d.streams, i, s)
}

// drop removes all sets of these semantics, with their deltas.
func (d *draw) drop(semantics ...cooked.VertexSemantic) {
	d.streams = slices.DeleteFunc(d.streams, func(s stream) bool { return slices.Contains(semantics, s.semantic) })
}

// dropStillTargets removes the deltas that are all zeros.
func (d *draw) dropStillTargets() {
	d.streams = slices.DeleteFunc(d.streams, func(s stream) bool {
		return s.target != base && !slices.ContainsFunc(s.values, func(x float32) bool { return x != 0 })
	})
}

// shapes lists base, and then the targets that move any of these semantics.
func (d *draw) shapes(semantics ...cooked.VertexSemantic) []int {
	targets := []int{base}
	for _, s := range d.streams {
		if s.target != targets[len(targets)-1] && slices.Contains(semantics, s.semantic) {
			targets = append(targets, s.target)
		}
	}
	return targets
}

// morphed returns an attribute with one target at full weight.
func (d *draw) morphed(target int, semantic cooked.VertexSemantic, set int) []float32 {
	rest, deltas := d.values(base, semantic, set), d.values(target, semantic, set)
	if target == base || deltas == nil {
		return rest
	}
	sums := make([]float32, len(rest))
	for i := range sums {
		sums[i] = rest[i] + deltas[i]
	}
	return sums
}

// gather replaces the vertices with copies of those that origin lists. Each
// stream moves into the memory that the one before it left, since touching new
// pages costs more than the copying.
func (d *draw) gather(threads int, origin []uint32) {
	const run = 1 << 15
	var spare []float32
	for i, s := range d.streams {
		to := spare
		if size := s.width * len(origin); size > cap(to) {
			to = make([]float32, size)
		}
		parallel.For(threads, (len(origin)+run-1)/run, func(r int) {
			s.pick(origin[r*run:min(len(origin), (r+1)*run)], to[s.width*r*run:cap(to)])
		})
		d.streams[i].values, spare = to[:s.width*len(origin)], s.values
	}
}

// pick returns the elements that origin lists, in room if they fit there. If
// origin rises, room may be the stream's own values.
func (s *stream) pick(origin []uint32, room []float32) []float32 {
	from, to := s.values, slices.Grow(room[:0], s.width*len(origin))[:s.width*len(origin)]
	switch s.width {
	case 2:
		for i, v := range origin {
			*(*[2]float32)(to[2*i:]) = [2]float32(from[2*int(v):])
		}
	case 3:
		for i, v := range origin {
			*(*[3]float32)(to[3*i:]) = [3]float32(from[3*int(v):])
		}
	default:
		for i, v := range origin {
			copy(to[s.width*i:][:s.width], from[s.width*int(v):])
		}
	}
	return to
}

func (d *draw) warn(fix, format string, args ...any) {
	d.warnings = append(d.warnings, cook.Problem{Where: d.where, Text: fmt.Sprintf(format, args...), Fix: fix})
}
