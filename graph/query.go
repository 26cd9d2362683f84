package graph

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/graph/internal/query"
	"github.com/abuild/abuild/internal/answer"
)

// CheckQuery fails if the expression is wrong whatever the workspace holds.
func CheckQuery(expression string) error {
	_, err := query.Parse(expression)
	return err
}

// Query evaluates an expression for the request's first platform, cooking only what
// analysis reads. Matches are sorted by label, but for a path, which is in its order.
// With KeepGoing, an error comes with all that could still be found.
func Query(ctx context.Context, o Options, r Request, expression string) (matches []answer.Match, err error) {
	e, err := query.Parse(expression)
	if err != nil {
		return nil, err
	}
	err = inspect(ctx, o, r, func(b *builder, t *memo.Task, v plan.Variant) error {
		q := b.newQuerier(t, v, r.Package)
		matches = q.matches(q.evaluate(e), e.Op == query.Somepath)
		return q.failed.err()
	})
	if err != nil && !o.KeepGoing {
		return nil, err
	}
	return matches, err
}

type querier struct {
	dependencies
	folder string
}

func (b *builder) newQuerier(t *memo.Task, v plan.Variant, folder string) *querier {
	return &querier{folder: folder, dependencies: dependencies{
		builder: b, t: t, variant: v, vertices: map[vertexKey]*vertex{}, analyses: map[*memo.Node]analysed{},
	}}
}

// set may hold a vertex more than once. Sets are compared by label.
type set []*vertex

func (s set) labels() map[string]bool {
	labels := make(map[string]bool, len(s))
	for _, v := range s {
		labels[v.label] = true
	}
	return labels
}

// among returns the vertices whose labels are in the other set, or those that are not.
func (s set) among(other set, wanted bool) set {
	labels := other.labels()
	return slices.DeleteFunc(slices.Clone(s), func(v *vertex) bool { return labels[v.label] != wanted })
}

func (q *querier) evaluate(e *query.Expr) set {
	if e.Op == query.Word {
		return q.word(e.Word)
	}
	var first, last set
	for _, operand := range e.Operands {
		first, last = last, q.evaluate(operand)
	}
	switch e.Op {
	case query.Deps:
		found, _ := walkFrom(last, e.Depth, q.forward)
		return found
	case query.Rdeps:
		if len(e.Operands) == 1 {
			// A file that a target reads, such as an include, need not cook by itself.
			first, _ = walkFrom(q.word("//..."), query.Unbounded, q.forward)
			first = append(first, last.among(first, false)...)
		}
		return q.rdeps(first, last, e.Depth)
	case query.Somepath:
		return q.somepath(first, last)
	case query.Kind:
		q.expand(last)
		return last.among(slices.DeleteFunc(slices.Clone(last), func(v *vertex) bool { return !slices.ContainsFunc(v.kinds(), e.Kind.MatchString) }), true)
	case query.Union:
		return append(first, last...)
	}
	return first.among(last, e.Op == query.Intersect)
}

// kinds is all that kind() may match, with the one to show first.
func (v *vertex) kinds() (kinds []string) {
	if v.kind != "" {
		kinds = append(kinds, v.kind)
	}
	switch {
	case v.part != "":
		return append(kinds, "part")
	case v.IsTarget() && v.kind != "generated file":
		return append(kinds, v.kind+" rule")
	case !v.IsTarget() && v.File.IsSource():
		return append(kinds, "source file")
	}
	return append(kinds, "generated file")
}

// word returns what a label or pattern names. A label may end with # and a part.
func (q *querier) word(text string) (found set) {
	subjects, err := q.subjects(q.t, q.folder, []string{text})
	for at := 1; at < len(text) && len(subjects) == 0; at++ {
		if text[at] != '#' {
			continue
		}
		if wholes, _ := q.subjects(q.t, q.folder, []string{text[:at]}); len(wholes) == 1 {
			return q.partOf(wholes[0], text[at+1:])
		}
	}
	q.failed.add(err)
	for _, s := range subjects {
		found = append(found, q.named(s))
	}
	return found
}

func (q *querier) partOf(whole plan.Subject, part string) set {
	q.load([]plan.Subject{whole})
	a, rec := q.loaded(whole)
	if a == nil {
		return nil
	}
	if len(a.WithPart(part, "")) == 0 {
		q.failed.add(a.NoPart(whole, part))
		return nil
	}
	whole, _ = whole.Claimant(rec)
	return set{q.vertex(whole, asPacked, part)}
}

// stepper calls visit for each edge that leads on from a level.
type stepper func(level set, visit func(from, to *vertex))

func (q *querier) forward(level set, visit func(from, to *vertex)) {
	q.expand(level)
	for _, v := range level {
		for _, e := range v.edges {
			visit(v, e.to)
		}
	}
}

// walkFrom goes breadth first, and returns what it finds, nearest first, with the
// vertex from which it came to each. A step within one label costs no depth.
func walkFrom(starts set, depth int, step stepper) (found set, parents map[*vertex]*vertex) {
	parents = map[*vertex]*vertex{}
	add := func(from, to *vertex) {
		if _, seen := parents[to]; !seen {
			parents[to], found = from, append(found, to)
		}
	}
	for _, v := range starts {
		add(nil, v)
	}
	for start := 0; start < len(found) && depth != 0; depth-- {
		for closed := start; closed < len(found); {
			level := found[closed:]
			closed = len(found)
			step(level, func(from, to *vertex) {
				if from.label == to.label {
					add(from, to)
				}
			})
		}
		level := found[start:]
		start = len(found)
		step(level, add)
	}
	return found, parents
}

func (q *querier) rdeps(universe, of set, depth int) set {
	all, _ := walkFrom(universe, query.Unbounded, q.forward)
	users := map[*vertex]set{}
	q.forward(all, func(from, to *vertex) { users[to] = append(users[to], from) })
	found, _ := walkFrom(all.among(of, true), depth, func(level set, visit func(from, to *vertex)) {
		for _, v := range level {
			for _, user := range users[v] {
				visit(v, user)
			}
		}
	})
	return found
}

func (q *querier) somepath(from, to set) (path set) {
	all, parents := walkFrom(from, query.Unbounded, q.forward)
	if ends := all.among(to, true); len(ends) > 0 {
		for v := ends[0]; v != nil; v = parents[v] {
			path = append(path, v)
		}
	}
	slices.Reverse(path)
	return path
}

func (q *querier) matches(found set, ordered bool) []answer.Match {
	q.expand(found)
	labels := found.labels()
	kinds, deps := map[string]string{}, map[string]map[answer.Dependency]bool{}
	matches := make([]answer.Match, 0, len(labels))
	for _, v := range found {
		if deps[v.label] == nil {
			deps[v.label], matches = map[answer.Dependency]bool{}, append(matches, answer.Match{Label: v.label})
		}
		if v.kind != "" || kinds[v.label] == "" {
			kinds[v.label] = strings.TrimSpace(v.kinds()[0])
		}
		for _, e := range v.edges {
			if labels[e.to.label] && e.to.label != v.label {
				deps[v.label][answer.Dependency{Label: e.to.label, Mode: e.mode}] = true
			}
		}
	}
	for i := range matches {
		m := &matches[i]
		m.Kind, m.Deps = kinds[m.Label], slices.AppendSeq([]answer.Dependency{}, maps.Keys(deps[m.Label]))
		slices.SortFunc(m.Deps, func(x, y answer.Dependency) int {
			return cmp.Or(strings.Compare(x.Label, y.Label), strings.Compare(x.Mode, y.Mode))
		})
	}
	if !ordered {
		slices.SortFunc(matches, func(x, y answer.Match) int { return strings.Compare(x.Label, y.Label) })
	}
	return matches
}
