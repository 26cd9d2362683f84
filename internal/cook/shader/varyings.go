package shader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/spirv"
)

// located returns the inputs or outputs that are not built in.
func (s *stage) located(storage spirv.Storage) (list []*spirv.Variable) {
	for _, v := range s.Variables {
		base, _ := v.Type.Base()
		if v.Storage == storage && (s.Has(v.Target, spirv.Location) || s.Has(base.Member(0), spirv.Location)) {
			list = append(list, v)
		}
	}
	return list
}

func (s *stage) location(v *spirv.Variable) uint32 {
	if base, _ := v.Type.Base(); !s.Has(v.Target, spirv.Location) {
		return s.Value(base.Member(0), spirv.Location)
	}
	return s.Value(v.Target, spirv.Location)
}

// variables reflects the inputs or outputs.
func (s *stage) variables(storage spirv.Storage) (list []cooked.ShaderVariable) {
	for _, v := range s.located(storage) {
		base, count := v.Type.Base()
		row := cooked.ShaderVariable{
			Name: strings.TrimLeft(strings.TrimPrefix(s.nameOf(v), "@entryPointOutput"), "."), Semantic: s.Semantic(v.Target),
			Location: s.location(v), Count: count,
		}
		row.Scalar, row.Rows, row.Columns, _ = shapeOf(base)
		list = append(list, row)
	}
	slices.SortStableFunc(list, func(a, b cooked.ShaderVariable) int { return cmp.Compare(a.Location, b.Location) })
	return list
}

// separate moves each input or output whose location the compiler chose off those
// that the source states, which the compiler does not look at.
func (s *stage) separate(storage spirv.Storage) {
	var chosen []*spirv.Variable
	var taken [][2]uint32
	span := func(v *spirv.Variable, at uint32) [2]uint32 {
		t := v.Type
		if perVertex := s.Model >= 1 && s.Model <= 3 && (storage == spirv.Input || s.Model == 1); perVertex && t.Kind == spirv.Array {
			t = t.Element
		}
		return [2]uint32{at, at + slotsOf(t)}
	}
	for _, v := range s.located(storage) {
		if s.hlsl || s.states("location", v) || !s.Has(v.Target, spirv.Location) {
			taken = append(taken, span(v, s.location(v)))
		} else {
			chosen = append(chosen, v)
		}
	}
	if len(taken) == 0 {
		return
	}
	for _, v := range chosen {
		want := span(v, 0)
		for range taken {
			if i := slices.IndexFunc(taken, func(t [2]uint32) bool { return t[0] < want[1] && want[0] < t[1] }); i >= 0 {
				want = span(v, taken[i][1])
			}
		}
		s.Set(v.Target, spirv.Location, want[0])
		taken = append(taken, want)
	}
}

var firstOfSemantic = lazy.Regexp(`(\D)0$`)

// varyingKey is what OpenGL and Direct3D match an input with an output by.
func (s *stage) varyingKey(v *spirv.Variable) string {
	return cmp.Or(firstOfSemantic().ReplaceAllString(strings.ToUpper(s.Semantic(v.Target)), "$1"), s.nameOf(v))
}

// joinVaryings gives each input of the fragment stage whose location is not stated
// that of the output of its name, since the compiler only counts them in order.
func joinVaryings(vertex, fragment *stage) error {
	outputs, spare := vertex.located(spirv.Output), uint32(0)
	for _, out := range outputs {
		spare = max(spare, vertex.location(out)+slotsOf(out.Type))
	}
	for _, in := range fragment.located(spirv.Input) {
		stated := fragment.states("location", in) || vertex.hlsl != fragment.hlsl
		i := slices.IndexFunc(outputs, func(out *spirv.Variable) bool {
			if at, start := fragment.location(in), vertex.location(out); stated {
				return at >= start && at-start < slotsOf(out.Type)
			}
			return vertex.varyingKey(out) == fragment.varyingKey(in)
		})
		switch {
		case i < 0 && in.Used:
			p := &cook.Problem{
				Input: fragment.source, Text: fmt.Sprintf("reads %s, which the vertex stage does not write", fragment.nameOf(in)),
				Fix: "give the vertex stage an output of that name or semantic",
			}
			if stated {
				p.Fix = fmt.Sprintf("give the vertex stage an output at location %d", fragment.location(in))
			}
			return p
		case stated:
		case i < 0:
			fragment.Set(in.Target, spirv.Location, spare)
			spare += slotsOf(in.Type)
		default:
			fragment.Set(in.Target, spirv.Location, vertex.location(outputs[i]))
		}
	}
	return nil
}

// slotsOf returns how many locations a type takes.
func slotsOf(t *spirv.Type) uint32 {
	base, count := t.Base()
	switch {
	case base.Kind == spirv.Matrix:
		return count * base.Count
	case base.Kind != spirv.Struct:
		return count
	}
	sum := uint32(0)
	for _, member := range base.Members {
		sum += slotsOf(member)
	}
	return count * sum
}
