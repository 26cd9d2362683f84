package move

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
)

// Only a target in a file's own package cooks it for those who name the file. So where
// the file leaves that package and something names it, the target goes with it. One
// that cannot, as a macro's cannot, stands in for the file in references to that.

// relocation is a target that follows its file.
type relocation struct {
	from *script
	call *build.CallExpr
	to   label.Label
}

// chooseRelocations must know the references in files, and come before any label is spelt.
func (p *planner) chooseRelocations() error {
	taken := map[label.Label]bool{}
	for l := range p.before.targets {
		taken[p.labelAfter(l)] = true
	}
	for _, file := range p.files {
		t, pkg := p.before.claimant(file), p.before.owner(file)
		if t == nil || p.isPlain(file, t) {
			continue
		}
		from, to := label.Label{Package: pkg, Name: t.Name}, label.Label{Package: p.after.owner(p.moves.apply(file)), Name: t.Name}
		if _, chosen := p.relabelled[from]; chosen || to == p.labelAfter(from) || p.namingOf(file) == 0 {
			continue
		}
		s, err := p.script(p.before.packageFile(pkg))
		if err != nil {
			return err
		}
		staysBehind := func(source string) bool { return p.after.owner(p.moves.apply(source)) != to.Package }
		// One that not every package may use would be hidden from its own.
		isTied := !t.VisibleTo("\x00") || taken[to] || t.Outputs != nil || slices.ContainsFunc(t.Sources, staysBehind)
		if call := s.declaration(t); call != nil && s.isPortable(call) && !isTied {
			taken[to], p.relabelled[from] = true, to
			p.relocations = append(p.relocations, relocation{s, call, to})
		} else if len(t.Sources) == 1 {
			p.standIns[file] = from
		}
	}
	return nil
}

// isPlain reports whether a file would give the same asset without its target.
func (p *planner) isPlain(file string, t *declared.Target) bool {
	return isKind(p.before.rule(t.Rule), "raw") && !t.Renamed && isKind(p.before.importer(file), "raw")
}

// standIn returns what a reference to a thing must name, as it is before the move.
func (p *planner) standIn(t thing) thing {
	if l, ok := p.standIns[t.file]; ok {
		return thing{label: l, part: t.part}
	}
	return t
}

func (p *planner) withStandIns(read reader) reader {
	return func(text string) (thing, bool) {
		t, ok := read(text)
		return p.standIn(t), ok
	}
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
	if err := p.transplant(r.from, r.call, start, end, r.to.Package); err != nil {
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
func (p *planner) transplant(from *script, call *build.CallExpr, start, end int, pkg string, edits ...*edit) error {
	to, err := p.scriptAfter(pkg)
	if err != nil {
		return err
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
	return nil
}
