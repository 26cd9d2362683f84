package migrate

import (
	"slices"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
)

// label is what identifies a field or a value from one version to the next.
type label struct {
	name string
	was  []string
	pos  schema.Pos
}

func labelsOf(t *schema.Type) (labels []label) {
	for _, f := range t.Fields {
		labels = append(labels, label{f.Name, f.Was, f.Pos})
	}
	for _, v := range t.Values {
		labels = append(labels, label{v.Name, v.Was, v.Pos})
	}
	return labels
}

// match returns, for each member of to, the indices of the members of from that it
// continues: none if it is new, and several only where an enum's or flags' merge.
func (p *planner) match(from, to *schema.Type) ([][]int, error) {
	old, next := labelsOf(from), labelsOf(to)
	index := map[string]int{}
	var names []string
	for i, l := range old {
		index[l.name], names = i, append(names, l.name)
	}
	// No two members of a type share a name, present or earlier, so none of from has two heirs.
	sources := make([][]int, len(next))
	for i, l := range next {
		for _, name := range slices.Concat([]string{l.name}, l.was) {
			if source, found := index[name]; found {
				sources[i] = append(sources[i], source)
			}
		}
		switch at := siteOf(to, l.name, l.pos); {
		case len(sources[i]) == 0 && len(l.was) > 0:
			fix := "give the name that it had in that version"
			if near := diag.Nearest(l.was[0], names); near != "" {
				fix += ", perhaps " + near
			}
			return nil, p.errorf(at, "it says @was(%q), and %s had no such member", l.was[0], from.Name).
				WithFix("%s; or drop @was if it is new", fix)
		case len(sources[i]) > 1 && len(to.Fields) > 0:
			return nil, p.errorf(at, "it could take the value of %s or of %s", names[sources[i][0]], names[sources[i][1]]).
				WithFix("keep one of the two among its name and its @was")
		}
	}
	return sources, nil
}

// record plans a struct or a union, once for each pair of types.
func (p *planner) record(r *Rule) (*Rule, error) {
	from, to := r.From, r.To
	if known := p.records[[2]*schema.Type{from, to}]; known != nil {
		return known, nil
	}
	p.records[[2]*schema.Type{from, to}] = r
	sources, err := p.match(from, to)
	if err != nil {
		return nil, err
	}
	if r.Op = Struct; to.Kind == schema.Union {
		r.Op, r.Members = Union, make([]Member, len(from.Fields))
	}
	unchanged := from.Plain && to.Plain && len(from.Fields) == len(to.Fields)
	for i, f := range to.Fields {
		source, kept, at := 0, len(sources[i]) > 0, siteOf(to, f.Name, f.Pos)
		rule := &Rule{Op: Constant, To: f.Type}
		if kept {
			source = sources[i][0]
			rule, err = p.rule(from.Fields[source].Type, f.Type, f.Default, at)
		} else if r.Op == Struct {
			rule.Value, err = p.defaultOf(f.Type, f.Default, at)
		}
		switch {
		case err != nil:
			return nil, err
		case r.Op == Struct:
			r.Members = append(r.Members, Member{uint64(source), uint64(i), rule})
		case kept:
			r.Members[source] = Member{uint64(source + 1), uint64(i + 1), rule}
		}
		unchanged = unchanged && source == i && rule.Op == Copy
	}
	if unchanged {
		r.Op = Copy
	}
	return r, nil
}

// values plans an enum or a set of flags.
func (p *planner) values(r *Rule, fallback *schema.Literal, at site) error {
	sources, err := p.match(r.From, r.To)
	if err != nil {
		return err
	}
	kept := make([]bool, len(r.From.Values))
	for i := range sources {
		for _, source := range sources[i] {
			kept[source] = true
			r.Members = append(r.Members, Member{From: r.From.Values[source].Number, To: r.To.Values[i].Number})
		}
	}
	if r.Op = Flags; r.To.Kind == schema.Flags {
		return nil
	}
	r.Op = Enum
	for i, v := range r.From.Values {
		if kept[i] {
			continue
		}
		if r.Value, err = p.defaultOf(r.To, fallback, at); err != nil {
			return p.errorf(at, "%s no longer has %s, and no default can take its place", r.To.Name, v.Name).
				WithFix("give the field a default, or %s a member of value 0; if %s was renamed, say @was(%[2]q)", r.To.Name, v.Name)
		}
	}
	return nil
}
