package graph

import (
	"fmt"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/wire"
)

func (b *builder) analysisOf(v plan.Variant, s plan.Subject) *memo.Node {
	key := newKey(analysisNode, 48+len(s.File.Path)+len(s.Label.Package)+len(s.Label.Name))
	v.Put(&key)
	s.Put(&key)
	return b.graph.Node(memo.Key(key))
}

func getAnalysisKey(r *wire.Reader) (v plan.Variant, s plan.Subject) {
	v = plan.GetVariant(r)
	s.Get(r)
	return v, s
}

func (b *builder) analyse(t *memo.Task, v plan.Variant, s plan.Subject) (*plan.Analysis, error) {
	n := b.analysisOf(v, s)
	if err := t.Need(n); err != nil {
		return nil, worded(err)
	}
	return plan.DecodeAnalysis(n.Value()), nil
}

func (b *builder) computeAnalysis(t *memo.Task, r *wire.Reader) ([]byte, error) {
	v, s := getAnalysisKey(r)
	if !s.IsTarget() {
		return b.analyseFile(t, v, s)
	}
	pkg, err := b.pkg(t, s.Label.Package)
	if err != nil {
		return nil, err
	}
	target := pkg.Find(s.Label.Name)
	if target == nil {
		return nil, fmt.Errorf("no target %s", s.Label)
	}
	if target.Name != s.Label.Name {
		return b.analyseOutput(t, v, s, label.Label{Package: s.Label.Package, Name: target.Name})
	}
	rule, err := b.rule(t, target.Rule)
	if err != nil {
		return nil, err
	}
	c := &ruleContext{builder: b, t: t, variant: v, label: s.Label, hint: s.Hint, rule: rule, target: target, assetsFile: pkg.File}
	return c.run()
}

// analyseOutput makes one output of a target a subject of its own.
func (b *builder) analyseOutput(t *memo.Task, v plan.Variant, s plan.Subject, owner label.Label) ([]byte, error) {
	n := b.analysisOf(v, plan.Subject{Label: owner})
	if err := t.Need(n); err != nil {
		return nil, worded(err)
	}
	output := indexOf(n).files()[plan.GeneratedPrefix+s.Label.Path()]
	t.SetDetail((&plan.Record{Inputs: []plan.Subject{{Label: owner}}}).Encode())
	return (&plan.Analysis{Kind: "generated file", Files: []plan.File{output}}).Encode(), nil
}

// analysisIndex is for the many nodes that each take one piece of a target's analysis.
type analysisIndex struct {
	files  func() map[string]plan.File      // by path
	shares func() map[string]*plan.Analysis // by source
}

func indexOf(n *memo.Node) analysisIndex {
	return memo.Decoded(n, func(value []byte) analysisIndex {
		return analysisIndex{
			files:  sync.OnceValue(func() map[string]plan.File { return plan.FilesOf(value) }),
			shares: sync.OnceValue(func() map[string]*plan.Analysis { return plan.SharesOf(value) }),
		}
	})
}

// analyseFile finds what cooks a file: the target that has it as src, or else the
// importer for its extension.
func (b *builder) analyseFile(t *memo.Task, v plan.Variant, s plan.Subject) ([]byte, error) {
	name, pkg := s.File.ShortPath(), s.File.Owner.Package
	if c, err := b.claimOn(t, v, s); err != nil {
		return nil, placed(err, func(m *diag.Message) { m.File = name })
	} else if c != nil {
		t.SetDetail((&plan.Record{Inputs: []plan.Subject{c.target}}).Encode())
		return c.share.Encode(), nil
	}
	rule, err := b.importer(t, &s.File)
	if err != nil {
		return nil, err
	}
	if rule == nil || s.File.IsDir {
		fix := fmt.Sprintf(`to pack it as it is, name it in raw(name = "...", srcs = [%q])`, label.In(pkg, name).Name)
		switch extension := path.Ext(name); extension {
		case "":
		case ".pak":
			fix = "to leave a pak's assets out of another, name it in base"
		default:
			fix += fmt.Sprintf("\nto cook it, call importer([%q], RULE) in a .star file, and list that under importers in %s", extension, layout.SettingsFile)
		}
		return nil, diag.List{about(name, "has no importer", fix)}
	}
	c := &ruleContext{builder: b, t: t, variant: v, label: label.In(pkg, name), hint: s.Hint, rule: rule, imported: &s.File}
	return c.run()
}

// placeAtTarget puts a message at a target's declaration: at an attribute of it, and
// a string in that, if they are given.
func (b *builder) placeAtTarget(m *diag.Message, assetsFile string, target *declared.Target, attr, text string) {
	m.Text = fmt.Sprintf("%s %q: %s", target.Kind, target.Name, m.Text)
	if strings.HasPrefix(assetsFile, label.BuiltinPackage) {
		return
	}
	source, _ := os.ReadFile(b.onDisk(assetsFile))
	m.File = assetsFile
	m.Line, m.Column = starfile.Locate(source, target.Line, target.Column, attr, text)
}

// placeAtLabel puts a message at what a label names: a target, or a file with none.
func (b *builder) placeAtLabel(t *memo.Task, m *diag.Message, l label.Label, attr string) {
	m.File = l.Path()
	if pkg, err := b.pkg(t.Aside(), l.Package); err == nil {
		if target := pkg.Find(l.Name); target != nil {
			b.placeAtTarget(m, pkg.File, target, attr, "")
		}
	}
}
