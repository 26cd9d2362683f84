package shader

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/spirv"
)

// resource is one resource, with its variable in each stage that declares it.
type resource struct {
	cooked.ShaderResource
	in           map[*stage]*spirv.Variable
	stated, used bool
	hlsl         bool
}

func (r *resource) isPushed() bool { return r.Kind == cooked.ShaderResourceKindPushConstants }

// sameAs reports whether two stages declare one thing.
func (r *resource) sameAs(other *resource) bool {
	a, b := r.ShaderResource, other.ShaderResource
	if a.Stages&b.Stages != 0 {
		return false
	}
	if b.Stages, b.Instance = a.Stages, a.Instance; !r.stated || !other.stated {
		b.Set, b.Binding = a.Set, a.Binding
	}
	return reflect.DeepEqual(a, b)
}

// bind merges the stages' resources and gives each a binding of its own, in the
// modules too. The compiler does not: it numbers each stage from 0, gives 0 to
// all that is unused, and makes one binding of HLSL's b0, t0 and s0.
func bind(stages []*stage) ([]*resource, error) {
	var all []*resource
	for _, s := range stages {
		for _, v := range s.Variables {
			described, err := s.describe(v)
			if err != nil {
				return nil, err
			} else if described == nil {
				continue
			}
			r := &resource{*described, map[*stage]*spirv.Variable{s: v}, s.states("binding", v), v.Used, s.hlsl}
			r.Stages = s.mask()
			i := slices.IndexFunc(all, r.sameAs)
			if i < 0 {
				all = append(all, r)
				continue
			}
			first := all[i]
			if r.stated {
				first.Set, first.Binding, first.stated = r.Set, r.Binding, true
			}
			first.in[s], first.used, first.Stages = v, first.used || r.used, first.Stages|r.Stages
		}
	}
	assignBindings(all)
	for _, r := range all {
		for s, v := range r.in {
			s.Set(v.Target, spirv.DescriptorSet, r.Set)
			s.Set(v.Target, spirv.Binding, r.Binding)
		}
	}
	slices.SortStableFunc(all, func(a, b *resource) int {
		return cmp.Or(falseFirst(a.isPushed(), b.isPushed()), cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding))
	})
	return all, nil
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// assignBindings lets each resource keep its binding if none with a better claim has it,
// and gives the others the lowest that are free in their sets.
func assignBindings(all []*resource) {
	claims := slices.DeleteFunc(slices.Clone(all), (*resource).isPushed)
	slices.SortStableFunc(claims, func(a, b *resource) int {
		return cmp.Or(falseFirst(b.stated, a.stated), falseFirst(b.used, a.used), cmp.Compare(a.Kind, b.Kind))
	})
	holders := map[[2]uint32]*resource{}
	var homeless []*resource
	for _, r := range claims {
		switch holder := holders[[2]uint32{r.Set, r.Binding}]; {
		case holder == nil:
			holders[[2]uint32{r.Set, r.Binding}] = r
		case r.stated && !r.hlsl && r.Kind == holder.Kind: // two views of one descriptor
		default:
			homeless = append(homeless, r)
		}
	}
	for _, r := range homeless {
		for r.Binding = 0; holders[[2]uint32{r.Set, r.Binding}] != nil; {
			r.Binding++
		}
		holders[[2]uint32{r.Set, r.Binding}] = r
	}
}
