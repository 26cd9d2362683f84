package move

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

// mendGlobs keeps each glob of an ASSETS file from failing, and offers it the files
// that it loses, by name.
func (p *planner) mendGlobs(s *script) {
	to, rules := p.packageAfter(s.pkg), p.rulesIn(s)
	build.Walk(s.File, func(e build.Expr, stack []build.Expr) {
		call, ok := e.(*build.CallExpr)
		if !ok || callee(call) != "glob" || len(call.List) == 0 {
			return
		}
		start, end := s.span(call)
		before, err := p.before.glob(s.pkg, s.text[start:end])
		if err != nil { // Its arguments are variables.
			allow := p.allowEmpty(s, call)
			allow.off, allow.trial = true, fmt.Sprint("allow_empty", start)
			return
		}
		var wanted []thing
		at := siteOf(e, stack)
		isAttribute := rules[at.call] != nil && rules[at.call].Attr(at.keyword) != nil
		for _, t := range before {
			if isAttribute && rules[at.call].Attr(at.keyword).Item == declared.Reference {
				t = p.standIn(t)
			}
			wanted = append(wanted, p.follow(t))
		}
		evaluate := func() ([]thing, error) { return p.after.glob(to, s.excerpt(start, end, s.edits)) }
		after, err := evaluate()
		if err != nil {
			patterns, dead := p.deadPatterns(s, call)
			if dead != nil && len(dead) == len(patterns) && isAttribute && at.direct && !s.hasComment(start, end) {
				s.replace(start, end, list(p.labelsOf(wanted, to)))
				return
			}
			s.dropItems(patterns, dead)
			if after, err = evaluate(); err != nil {
				p.allowEmpty(s, call)
				after, _ = evaluate()
			}
		}
		beside, lost := listBeside(e, stack), without(wanted, after)
		var more *edit
		switch {
		case lost == nil:
			p.dropRepeats(s, call, beside, without(after, wanted))
			return
		case beside == nil:
			more = s.replace(end, end, " + "+list(p.labelsOf(lost, to)))
		default:
			more = s.appendTo(beside.List, beside.Pos, p.labelsOf(lost, to)...)
		}
		more.off, more.trial = true, fmt.Sprint("glob", start)
	})
}

// deadPatterns returns a glob's patterns, and those of them whose folder leaves the package.
func (p *planner) deadPatterns(s *script, call *build.CallExpr) (all, dead []build.Expr) {
	include, ok := argument(call, "include", 0).(*build.ListExpr)
	if !ok {
		return nil, nil
	}
	for _, item := range include.List {
		if pattern, ok := item.(*build.StringExpr); ok {
			base, _ := doublestar.SplitPattern(s.Text(pattern))
			folder := path.Join(s.pkg, base)
			if base != "." && p.before.kind(folder) == layout.Folder && p.after.owner(p.moves.apply(folder)+"/x") != p.packageAfter(s.pkg) {
				dead = append(dead, item)
			}
		}
	}
	return include.List, dead
}

// listBeside returns a list that is added to an expression, in which a person would name a file.
func listBeside(e build.Expr, stack []build.Expr) *build.ListExpr {
	sum := func(depth int) *build.BinaryExpr {
		if b, ok := stack[max(len(stack)-depth, 0)].(*build.BinaryExpr); ok && b.Op == "+" {
			return b
		}
		return &build.BinaryExpr{}
	}
	if len(stack) == 0 {
		return nil
	}
	inner := sum(1)
	others := []build.Expr{inner.Y}
	if inner.Y == e {
		if others = nil; sum(2).X == inner {
			others = append(others, sum(2).Y)
		}
		others = append(others, inner.X)
	}
	for _, other := range others {
		if l, ok := other.(*build.ListExpr); ok && len(l.List) > 0 {
			return l
		}
	}
	return nil
}

// dropRepeats takes the files that a glob gains out of the list beside it.
func (p *planner) dropRepeats(s *script, call *build.CallExpr, beside *build.ListExpr, gained []thing) {
	if beside == nil {
		return
	}
	read := p.before.labels(s.pkg, label.Label{})
	repeats := slices.DeleteFunc(slices.Clone(beside.List), func(item build.Expr) bool {
		name, isString := item.(*build.StringExpr)
		if !isString {
			return true
		}
		t, ok := read(s.Text(name))
		return !ok || !slices.Contains(gained, p.follow(t))
	})
	_, start := s.span(call)
	if _, end := s.span(beside); len(repeats) == len(beside.List) && start < end && !s.hasComment(start, end) {
		s.replace(start, end, "")
	} else {
		s.dropItems(beside.List, repeats)
	}
}

// glob returns the files that a call gives in a package.
func (w *world) glob(pkg, call string) (files []thing, err error) {
	p, err := w.interpreter.Package(nil, path.Join(pkg, "ASSETS"), []byte(`raw(name = "all", srcs = `+call+")"), w)
	if err != nil {
		return nil, err
	}
	for _, source := range p.Targets[0].Sources {
		files = append(files, thing{file: source})
	}
	return files, nil
}

func (p *planner) allowEmpty(s *script, call *build.CallExpr) *edit {
	if given := argument(call, "allow_empty", 3); given != nil {
		start, end := s.span(given)
		return s.replace(start, end, "True")
	}
	return s.appendTo(call.List, call.Pos, "allow_empty = True")
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// labelsOf writes things as quoted labels for a package.
func (p *planner) labelsOf(things []thing, pkg string) (items []string) {
	read := p.after.labels(pkg, label.Label{})
	for _, t := range things {
		spellings := p.labelSpellings("", pkg)(t)
		i := slices.IndexFunc(spellings, func(text string) bool {
			got, ok := read(text + t.part)
			return ok && got == t
		})
		items = append(items, quoted(spellings[max(i, 0)]+t.part))
	}
	return items
}

// mendLists names in a list what a pattern, or a glob that is not in sight, no longer gives it.
func (p *planner) mendLists(s *script) {
	for _, d := range p.compare(s.pkg) {
		if d.target == nil || d.attr == nil || !d.attr.IsList() || d.missing == nil || d.dangling != nil {
			continue
		}
		// A file and its stand-in would be two assets of one name.
		if slices.ContainsFunc(d.extra, func(t thing) bool { return p.standIns[p.after.was.apply(t.file)].Name != "" }) {
			continue
		}
		call := s.declaration(d.target)
		// What one platform has lost is not for all of them.
		if call == nil || attribute(d.target.Attrs, d.attr.Name).Type() == "select" {
			continue
		}
		var more *edit
		items := p.labelsOf(d.missing, p.packageAfter(s.pkg))
		switch value := argument(call, d.attr.Name, -1).(type) {
		case *build.ListExpr:
			more = s.appendTo(value.List, value.Pos, items...)
		case *build.CallExpr, *build.BinaryExpr, *build.Ident, *build.Comprehension:
			_, end := s.span(value)
			more = s.replace(end, end, " + "+list(items))
		default:
			continue
		}
		more.off, more.trial = true, "lists"
	}
	p.try(s)
}
