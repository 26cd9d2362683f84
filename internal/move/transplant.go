package move

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/starlark"
)

// Only a target in a file's own package cooks it for those who name the file. So where
// the file leaves that package and something names it, the target goes with it.

// relocation is a target that follows its file.
type relocation struct {
	from *script
	call *build.CallExpr
	to   starlark.Label
}

// chooseRelocations must know the references in files, and come before any label is spelt.
func (p *planner) chooseRelocations() error {
	taken := map[starlark.Label]bool{}
	for l := range p.before.targets {
		taken[p.labelAfter(l)] = true
	}
	for _, file := range p.files {
		t, pkg := p.before.claimant(file), p.before.owner(file)
		if t == nil || !p.isNamed(file) {
			continue
		}
		to := starlark.Label{Package: p.after.owner(p.moves.apply(file)), Name: t.Name}
		staysBehind := func(source string) bool { return p.after.owner(p.moves.apply(source)) != to.Package }
		if taken[to] || t.Outputs != nil || slices.ContainsFunc(t.Sources, staysBehind) {
			continue
		}
		s, err := p.script(p.before.packageFile(pkg))
		if err != nil {
			return err
		}
		if call := s.declaration(t); call != nil && s.isPortable(call) {
			taken[to], p.relabelled[starlark.Label{Package: pkg, Name: t.Name}] = true, to
			p.relocations = append(p.relocations, relocation{s, call, to})
		}
	}
	return nil
}

// isPortable reports whether a call would mean the same in another file, once its labels
// are respelt and its rule is loaded.
func (s *script) isPortable(call *build.CallExpr) bool {
	portable, rule := true, ruleOf(call)
	build.Walk(call, func(e build.Expr, stack []build.Expr) {
		id, ok := e.(*build.Ident)
		if !ok || e == rule {
			return
		}
		if a, ok := stack[len(stack)-1].(*build.AssignExpr); !ok || a.LHS != e {
			portable = portable && slices.Contains([]string{"True", "False", "None", "select", "defaults"}, id.Name)
		}
	})
	_, named := rule.(*build.Ident)
	return portable && named
}

func ruleOf(call *build.CallExpr) build.Expr {
	if callee(call) == "defaults" {
		return argument(call, "rule", 0)
	}
	return call.X
}

func (p *planner) relocate(r relocation) error {
	start, end := r.from.withComments(r.call)
	if _, err := p.transplant(r.from, r.call, start, end, r.to.Package); err != nil {
		return err
	}
	// One of the empty lines around it goes too.
	text := r.from.text
	if end = min(end+1, len(text)); strings.HasPrefix(text[end:], "\n") {
		end++
	} else if end == len(text) && strings.HasSuffix(text[:start], "\n\n") && !slices.ContainsFunc(r.from.edits, func(e *edit) bool { return e.end == start }) {
		start--
	}
	r.from.replace(start, end, "")
	return nil
}

// transplant copies the range of a script that holds a call to the end of a package's
// ASSETS file. The first of its edits in one place wins, so those given come first.
func (p *planner) transplant(from *script, call *build.CallExpr, start, end int, pkg string, edits ...*edit) (*script, error) {
	to, err := p.scriptAfter(pkg)
	if err != nil {
		return nil, err
	}
	name := ruleOf(call).(*build.Ident).Name
	there, _ := to.loadOf(name)
	if load, original := from.loadOf(name); load != nil && there == nil && !to.loaded[name] {
		binding := quoted(original)
		if name != original {
			binding = name + " = " + binding
		}
		module := respeller{planner: p, script: from, to: pkg}.module(from.Text(load.Module))
		to.prependLoad(fmt.Sprintf("load(%s, %s)", quoted(module), binding))
		to.loaded[name] = true
	}
	to.appendStatement(from.excerpt(start, end, append(edits, p.literalEdits(from, pkg, call)...)))
	p.after.forget(pkg)
	return to, nil
}
