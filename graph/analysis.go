package graph

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/starlark"
)

func (b *builder) analysisOf(v variant, s subject) *memo.Node {
	key := newKey(analysisNode, 48+len(s.file.path)+len(s.label.Package)+len(s.label.Name))
	v.put(&key)
	s.put(&key)
	return b.graph.Node(memo.Key(key))
}

func getAnalysisKey(r *wire.Reader) (v variant, s subject) {
	v = getVariant(r)
	s.get(r)
	return v, s
}

func (b *builder) analyse(t *memo.Task, v variant, s subject) (*analysis, error) {
	n := b.analysisOf(v, s)
	if err := t.Need(n); err != nil {
		return nil, worded(err)
	}
	return decodeAnalysis(n.Value()), nil
}

func (b *builder) computeAnalysis(t *memo.Task, r *wire.Reader) ([]byte, error) {
	v, s := getAnalysisKey(r)
	if !s.isTarget() {
		return b.analyseFile(t, v, s)
	}
	pkg, err := b.pkg(t, s.label.Package)
	if err != nil {
		return nil, err
	}
	target := pkg.Find(s.label.Name)
	if target == nil {
		return nil, fmt.Errorf("no target %s", s.label)
	}
	if target.Name != s.label.Name {
		return b.analyseOutput(t, v, s, starlark.Label{Package: s.label.Package, Name: target.Name})
	}
	rule, err := b.rule(t, target.Rule)
	if err != nil {
		return nil, err
	}
	c := &ruleContext{builder: b, t: t, variant: v, label: s.label, hint: s.hint, rule: rule, target: target, assetsFile: pkg.File}
	return c.run()
}

// analyseOutput makes one output of a target a subject of its own.
func (b *builder) analyseOutput(t *memo.Task, v variant, s subject, owner starlark.Label) ([]byte, error) {
	a, err := b.analyse(t, v, subject{label: owner})
	if err != nil {
		return nil, err
	}
	all := slices.Concat(a.files, a.named)
	at := slices.IndexFunc(all, func(f file) bool { return f.path == generatedPrefix+s.label.Path() })
	t.SetDetail((&record{inputs: []subject{{label: owner}}}).encode())
	return (&analysis{kind: "generated file", files: all[at : at+1]}).encode(), nil
}

// analyseFile finds what cooks a file: the target that has it as src, or else the
// importer for its extension.
func (b *builder) analyseFile(t *memo.Task, v variant, s subject) ([]byte, error) {
	name, pkg := s.file.shortPath(), s.file.owner.Package
	claimants, err := b.claimants(t, pkg, name)
	if err != nil {
		return nil, err
	}
	var own, renamed []*analysis
	var rec record
	for _, claimant := range claimants {
		target := subject{label: starlark.Label{Package: pkg, Name: claimant}, hint: s.hint}
		a, err := b.analyse(t, v, target)
		if err != nil {
			return nil, placed(err, func(m *diag.Message) { m.File = name })
		}
		if a.gives = slices.DeleteFunc(a.gives, func(l link) bool { return l.asset == 0 || a.assets[l.asset-1].source != name }); len(a.gives) == 0 {
			continue
		}
		if a.renamed {
			renamed = append(renamed, a)
		} else {
			own, rec.inputs = append(own, a), append(rec.inputs, target)
		}
		if len(renamed) == 1 && len(own) == 0 {
			rec.inputs = append(rec.inputs, target)
		}
	}
	if len(own) > 1 && own[0].assets[own[0].gives[0].asset-1].file != own[1].assets[own[1].gives[0].asset-1].file {
		last := len(rec.inputs) - 1
		return nil, diag.List{diag.Errorf(name, "both %s and %s have this file as src, and would give assets its name", rec.inputs[last-1], rec.inputs[last]).
			WithFix(`give all but one an asset_name = "..."`)}
	}
	if len(own) > 0 || len(renamed) == 1 {
		rec.inputs = rec.inputs[len(rec.inputs)-1:]
		t.SetDetail(rec.encode())
		return slices.Concat(own, renamed)[0].encode(), nil
	}

	rule, err := b.importer(t, name)
	if err != nil {
		return nil, err
	}
	if rule == nil || s.file.isDir {
		m := about(name, "has no importer", fmt.Sprintf(`to pack it as it is, name it in raw(name = "...", srcs = [%q]); or add an importer for %q`,
			labelIn(pkg, name).Name, path.Ext(name)))
		return nil, diag.List{m}
	}
	c := &ruleContext{builder: b, t: t, variant: v, label: labelIn(pkg, name), hint: s.hint, rule: rule, imported: &s.file}
	return c.run()
}

// placeAtTarget puts a message at a target's declaration: at an attribute of it, and
// a string in that, if they are given.
func (b *builder) placeAtTarget(m *diag.Message, assetsFile string, target *starlark.Target, attr, text string) {
	m.Text = fmt.Sprintf("%s %q: %s", target.Kind, target.Name, m.Text)
	if strings.HasPrefix(assetsFile, starlark.BuiltinPackage) {
		return
	}
	source, _ := os.ReadFile(b.onDisk(assetsFile))
	m.File = assetsFile
	m.Line, m.Column = starlark.Locate(source, target.Line, target.Column, attr, text)
}

// placeAtLabel puts a message at what a label names: a target, or a file with none.
func (b *builder) placeAtLabel(t *memo.Task, m *diag.Message, l starlark.Label, attr string) {
	m.File = l.Path()
	if pkg, err := b.pkg(t.Aside(), l.Package); err == nil {
		if target := pkg.Find(l.Name); target != nil {
			b.placeAtTarget(m, pkg.File, target, attr, "")
		}
	}
}
