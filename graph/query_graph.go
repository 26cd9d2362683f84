package graph

import (
	"cmp"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
)

// What a label depends on turns on how it is used: a command that reads a model's file
// needs none of its textures, and a pak that refers to the file does. So one label may
// be several vertices, which differ in their role.
type role byte

const (
	asBytes  role = iota // a file that is read
	asInputs             // the whole that a part is cut from: its build inputs alone
	asBuilt              // a target that is an input: its own inputs and references
	asNamed              // what a query names: also what it would give to a pak, where it could
	asPacked             // what is referred to: also what it gives, with plain files imported
)

type vertexKey struct {
	subject
	role role
	part string
}

type vertex struct {
	vertexKey
	label    string
	expanded bool
	kind     string // of the rule, or a part's type
	edges    []arrow
}

type arrow struct {
	to   *vertex
	mode string // "input", or a reference's
}

const inputMode = "input"

// dependencies is the graph that a query walks. It grows as it is asked.
type dependencies struct {
	*builder
	t        *memo.Task
	variant  variant
	vertices map[vertexKey]*vertex
	analyses map[*memo.Node]analysed
	failed   failures
}

// analysed is what a query has read of an analysis node. It is zero if that failed.
type analysed struct {
	analysis *analysis
	record   record
}

// ownLabel is the label of the target or file itself.
func (s *subject) ownLabel() label.Label {
	if s.isTarget() {
		return s.label
	}
	return label.In(s.file.owner.Package, s.file.shortPath())
}

func (d *dependencies) vertex(s subject, r role, part string) *vertex {
	key := vertexKey{s, r, part}
	v := d.vertices[key]
	if v == nil {
		v = &vertex{vertexKey: key, label: s.ownLabel().String()}
		if part != "" {
			v.label += "#" + part
		}
		d.vertices[key] = v
	}
	return v
}

func (d *dependencies) named(s subject) *vertex {
	if !s.isTarget() {
		rule, err := d.importer(d.t, &s.file)
		if d.failed.add(err); rule == nil || s.file.isDir {
			return d.vertex(s, asBytes, "")
		}
	}
	return d.vertex(s, asNamed, "")
}

// load analyses subjects in parallel.
func (d *dependencies) load(subjects []subject) {
	var fresh []*memo.Node
	for _, s := range subjects {
		n := d.analysisOf(d.variant, s)
		if _, seen := d.analyses[n]; !seen {
			d.analyses[n], fresh = analysed{}, append(fresh, n)
		}
	}
	errs := d.t.NeedAll(fresh)
	for i, n := range fresh {
		if errs == nil || errs[i] == nil {
			d.analyses[n] = analysed{decodeAnalysis(n.Value()), decodeRecord(n.Detail())}
		} else {
			d.failed.add(placed(errs[i], func(m *diag.Message) { m.File = describe(n.Key()) }))
		}
	}
}

// loaded returns a subject's analysis, or nil if that failed.
func (d *dependencies) loaded(s subject) (*analysis, record) {
	a := d.analyses[d.analysisOf(d.variant, s)]
	return a.analysis, a.record
}

// claimant returns the target that cooks a file in place of its importer, if one does.
func (s *subject) claimant(rec record) (subject, bool) {
	if !s.isTarget() && len(rec.inputs) == 1 && rec.inputs[0].isTarget() {
		return rec.inputs[0], true
	}
	return *s, false
}

// expand gives vertices their kinds and edges.
func (d *dependencies) expand(level []*vertex) {
	var open []*vertex
	var subjects []subject
	for _, v := range level {
		if v.expanded {
			continue
		}
		if v.expanded = true; v.role != asBytes {
			open, subjects = append(open, v), append(subjects, v.subject)
		} else if !v.file.isSource() {
			owner, err := d.resolve(d.t, v.file.owner, anyPackage, label.Label{})
			if d.failed.add(err); err == nil {
				v.edges = []arrow{{d.vertex(owner, asInputs, ""), inputMode}}
			}
		}
	}
	d.load(subjects)
	links := make([][]link, len(open))
	subjects = nil
	for i, v := range open {
		links[i] = d.describe(v)
		for _, l := range links[i] {
			subjects = append(subjects, l.subject)
		}
	}
	d.load(subjects)
	for i, v := range open {
		for _, l := range links[i] {
			d.refer(v, l)
		}
	}
}

// describe gives a vertex its kind and inputs, and returns its references.
func (d *dependencies) describe(v *vertex) (links []link) {
	a, rec := d.loaded(v.subject)
	if _, claimed := v.claimant(rec); a == nil || claimed {
		return nil
	}
	v.kind = a.kind
	if v.part != "" {
		v.edges = []arrow{{d.vertex(v.subject, asInputs, ""), inputMode}}
	} else {
		d.addInputs(v, a, rec)
	}
	if v.role == asInputs {
		return nil
	}
	if v.part != "" {
		for _, i := range a.withPart(v.part, v.hint) {
			v.kind, links = a.assets[i].kind, append(links, a.assets[i].references...)
		}
	} else {
		for i := range a.assets {
			if !a.assets[i].isPart {
				links = append(links, a.assets[i].references...)
			}
		}
	}
	if v.part == "" || len(a.assets) == 0 {
		links = append(links, d.passedOn(v, a, rec)...)
	}
	for i, l := range links {
		if l.asset != 0 {
			links[i] = link{subject: v.subject, mode: l.mode}
			if own := &a.assets[l.asset-1]; own.isPart {
				links[i].part = own.part
			}
		}
	}
	return links
}

func (d *dependencies) addInputs(v *vertex, a *analysis, rec record) {
	// A rule may look into a file that one part refers to. The other parts do not need it.
	referred := map[file]bool{}
	for i := 0; i < len(a.assets) && v.role == asInputs; i++ {
		for _, l := range a.assets[i].references {
			referred[l.file] = l.file.path != a.assets[i].source
		}
	}
	for _, s := range rec.inputs {
		if s.isTarget() {
			v.edges = append(v.edges, arrow{d.vertex(s, asBuilt, ""), inputMode})
		} else if !referred[s.file] {
			v.edges = append(v.edges, arrow{d.vertex(s, asBytes, ""), inputMode})
		}
	}
}

// passedOn returns what a whole gives to a pak, and the roots of any that it makes.
func (d *dependencies) passedOn(v *vertex, a *analysis, rec record) []link {
	links := slices.DeleteFunc(slices.Clone(a.gives), func(l link) bool {
		return l.asset == 0 && v.role == asBuilt
	})
	if len(links) == 0 && v.role == asPacked {
		for _, f := range a.files {
			if !f.isDir { // Only a build can tell what a folder holds.
				links = append(links, link{subject: subject{file: f}})
			}
		}
	}
	for i := range links {
		links[i].hint, links[i].part = cmp.Or(links[i].hint, v.hint), cmp.Or(v.part, links[i].part)
	}
	// A group may hold files that no pak could, so what it passes on is named in its turn.
	links = slices.DeleteFunc(links, func(l link) bool {
		named := l.asset == 0 && v.role == asNamed && l.part == "" && !l.matched
		if named {
			v.edges = append(v.edges, arrow{d.named(l.subject), inputMode})
		}
		return named
	})
	for _, action := range rec.actions {
		if key := d.graph.Find(action.id).Key(); key[0] == packNode {
			links = append(links, decodeSpec(key).roots...)
		}
	}
	return links
}

func (d *dependencies) refer(from *vertex, l link) {
	a, rec := d.loaded(l.subject)
	if l.matched && a != nil && !slices.ContainsFunc(a.gives, func(l link) bool { return l.asset != 0 }) {
		return
	}
	s, _ := l.claimant(rec)
	from.edges = append(from.edges, arrow{d.vertex(s, asPacked, l.part), modeNames[l.mode]})
}
