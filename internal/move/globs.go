package move

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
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
		after, err := p.after.glob(to, s.excerpt(start, end, s.edits))
		if err != nil {
			p.allowEmpty(s, call)
			after, _ = p.after.glob(to, s.excerpt(start, end, s.edits))
		}
		var wanted []thing
		at := siteOf(e, stack)
		for _, t := range before {
			if rule := rules[at.call]; rule != nil && rule.Attr(at.keyword) != nil && rule.Attr(at.keyword).Item == declared.Reference {
				t = p.standIn(t)
			}
			wanted = append(wanted, p.follow(t))
		}
		if lost := without(wanted, after); lost != nil {
			more := s.replace(end, end, " + "+p.labelList(lost, to))
			more.off, more.trial = true, fmt.Sprint("glob", start)
		}
	})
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

// labelList writes things as a list of labels for a package.
func (p *planner) labelList(things []thing, pkg string) string {
	var items []string
	read := p.after.labels(pkg, label.Label{})
	for _, t := range things {
		spellings := p.labelSpellings("", pkg)(t)
		i := slices.IndexFunc(spellings, func(text string) bool {
			got, ok := read(text + t.part)
			return ok && got == t
		})
		items = append(items, quoted(spellings[max(i, 0)]+t.part))
	}
	return "[" + strings.Join(items, ", ") + "]"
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
		list := p.labelList(d.missing, p.packageAfter(s.pkg))
		switch value := argument(call, d.attr.Name, -1).(type) {
		case *build.ListExpr:
			more = s.appendTo(value.List, value.Pos, list[1:len(list)-1])
		case *build.CallExpr, *build.BinaryExpr, *build.Ident, *build.Comprehension:
			_, end := s.span(value)
			more = s.replace(end, end, " + "+list)
		default:
			continue
		}
		more.off, more.trial = true, "lists"
	}
	p.try(s)
}
