package graph

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/wire"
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
		return b.analyseOutput(t, v, s, label.Label{Package: s.label.Package, Name: target.Name})
	}
	rule, err := b.rule(t, target.Rule)
	if err != nil {
		return nil, err
	}
	c := &ruleContext{builder: b, t: t, variant: v, label: s.label, hint: s.hint, rule: rule, target: target, assetsFile: pkg.File}
	return c.run()
}

// analyseOutput makes one output of a target a subject of its own.
func (b *builder) analyseOutput(t *memo.Task, v variant, s subject, owner label.Label) ([]byte, error) {
	n := b.analysisOf(v, subject{label: owner})
	if err := t.Need(n); err != nil {
		return nil, worded(err)
	}
	output := indexOf(n).files()[generatedPrefix+s.label.Path()]
	t.SetDetail((&record{inputs: []subject{{label: owner}}}).encode())
	return (&analysis{kind: "generated file", files: []file{output}}).encode(), nil
}

// analysisIndex is for the many nodes that each take one piece of a target's analysis.
type analysisIndex struct {
	files  func() map[string]file      // by path
	shares func() map[string]*analysis // by source
}

func indexOf(n *memo.Node) analysisIndex {
	return memo.Decoded(n, func(value []byte) analysisIndex {
		return analysisIndex{
			files:  sync.OnceValue(func() map[string]file { return filesOf(value) }),
			shares: sync.OnceValue(func() map[string]*analysis { return sharesOf(value) }),
		}
	})
}

func filesOf(value []byte) map[string]file {
	a, files := decodeAnalysis(value), map[string]file{}
	for _, f := range slices.Backward(slices.Concat(a.files, a.named)) {
		files[f.path] = f
	}
	return files
}

// analyseFile finds what cooks a file: the target that has it as src, or else the
// importer for its extension.
func (b *builder) analyseFile(t *memo.Task, v variant, s subject) ([]byte, error) {
	name, pkg := s.file.shortPath(), s.file.owner.Package
	if c, err := b.claimOn(t, v, s); err != nil {
		return nil, placed(err, func(m *diag.Message) { m.File = name })
	} else if c != nil {
		t.SetDetail((&record{inputs: []subject{c.target}}).encode())
		return c.share.encode(), nil
	}
	rule, err := b.importer(t, &s.file)
	if err != nil {
		return nil, err
	}
	if rule == nil || s.file.isDir {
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
	c := &ruleContext{builder: b, t: t, variant: v, label: label.In(pkg, name), hint: s.hint, rule: rule, imported: &s.file}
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
