package graph

import (
	"cmp"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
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
	plan.Subject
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
	variant  plan.Variant
	vertices map[vertexKey]*vertex
	analyses map[*memo.Node]analysed
	failed   failures
}

// analysed is what a query has read of an analysis node. It is zero if that failed.
type analysed struct {
	analysis *plan.Analysis
	record   plan.Record
}

func (d *dependencies) vertex(s plan.Subject, r role, part string) *vertex {
	key := vertexKey{s, r, part}
	v := d.vertices[key]
	if v == nil {
		v = &vertex{vertexKey: key, label: s.OwnLabel().String()}
		if part != "" {
			v.label += "#" + part
		}
		d.vertices[key] = v
	}
	return v
}

func (d *dependencies) named(s plan.Subject) *vertex {
	if !s.IsTarget() {
		rule, err := d.importer(d.t, &s.File)
		if d.failed.add(err); rule == nil || s.File.IsDir {
			return d.vertex(s, asBytes, "")
		}
	}
	return d.vertex(s, asNamed, "")
}

// load analyses subjects in parallel.
func (d *dependencies) load(subjects []plan.Subject) {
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
			d.analyses[n] = analysed{plan.DecodeAnalysis(n.Value()), plan.DecodeRecord(n.Detail())}
		} else {
			d.failed.add(placed(errs[i], func(m *diag.Message) { m.File = describe(n.Key()) }))
		}
	}
}

// loaded returns a subject's analysis, or nil if that failed.
func (d *dependencies) loaded(s plan.Subject) (*plan.Analysis, plan.Record) {
	a := d.analyses[d.analysisOf(d.variant, s)]
	return a.analysis, a.record
}

// expand gives vertices their kinds and edges.
func (d *dependencies) expand(level []*vertex) {
	var open []*vertex
	var subjects []plan.Subject
	for _, v := range level {
		if v.expanded {
			continue
		}
		if v.expanded = true; v.role != asBytes {
			open, subjects = append(open, v), append(subjects, v.Subject)
		} else if !v.File.IsSource() {
			owner, err := d.resolve(d.t, v.File.Owner, anyPackage, label.Label{})
			if d.failed.add(err); err == nil {
				v.edges = []arrow{{d.vertex(owner, asInputs, ""), inputMode}}
			}
		}
	}
	d.load(subjects)
	links := make([][]plan.Link, len(open))
	subjects = nil
	for i, v := range open {
		links[i] = d.describe(v)
		for _, l := range links[i] {
			subjects = append(subjects, l.Subject)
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
func (d *dependencies) describe(v *vertex) (links []plan.Link) {
	a, rec := d.loaded(v.Subject)
	if _, claimed := v.Claimant(rec); a == nil || claimed {
		return nil
	}
	v.kind = a.Kind
	if v.part != "" {
		v.edges = []arrow{{d.vertex(v.Subject, asInputs, ""), inputMode}}
	} else {
		d.addInputs(v, a, rec)
	}
	if v.role == asInputs {
		return nil
	}
	if v.part != "" {
		for _, i := range a.WithPart(v.part, v.Hint) {
			v.kind, links = a.Assets[i].Kind, append(links, a.Assets[i].References...)
		}
	} else {
		for i := range a.Assets {
			if !a.Assets[i].IsPart {
				links = append(links, a.Assets[i].References...)
			}
		}
	}
	if v.part == "" || len(a.Assets) == 0 {
		links = append(links, d.passedOn(v, a, rec)...)
	}
	for i, l := range links {
		if l.Asset != 0 {
			links[i] = plan.Link{Subject: v.Subject, Mode: l.Mode}
			if own := &a.Assets[l.Asset-1]; own.IsPart {
				links[i].Part = own.Part
			}
		}
	}
	return links
}

func (d *dependencies) addInputs(v *vertex, a *plan.Analysis, rec plan.Record) {
	// A rule may look into a file that one part refers to. The other parts do not need it.
	referred := map[plan.File]bool{}
	for i := 0; i < len(a.Assets) && v.role == asInputs; i++ {
		for _, l := range a.Assets[i].References {
			referred[l.File] = l.File.Path != a.Assets[i].Source
		}
	}
	for _, s := range rec.Inputs {
		if s.IsTarget() {
			v.edges = append(v.edges, arrow{d.vertex(s, asBuilt, ""), inputMode})
		} else if !referred[s.File] {
			v.edges = append(v.edges, arrow{d.vertex(s, asBytes, ""), inputMode})
		}
	}
}

// passedOn returns what a whole gives to a pak, and the roots of any that it makes.
func (d *dependencies) passedOn(v *vertex, a *plan.Analysis, rec plan.Record) []plan.Link {
	links := slices.DeleteFunc(slices.Clone(a.Gives), func(l plan.Link) bool {
		return l.Asset == 0 && v.role == asBuilt
	})
	if len(links) == 0 && v.role == asPacked {
		for _, f := range a.Files {
			if !f.IsDir { // Only a build can tell what a folder holds.
				links = append(links, plan.Link{Subject: plan.Subject{File: f}})
			}
		}
	}
	for i := range links {
		links[i].Hint, links[i].Part = cmp.Or(links[i].Hint, v.Hint), cmp.Or(v.part, links[i].Part)
	}
	// A group may hold files that no pak could, so what it passes on is named in its turn.
	links = slices.DeleteFunc(links, func(l plan.Link) bool {
		named := l.Asset == 0 && v.role == asNamed && l.Part == "" && !l.Matched
		if named {
			v.edges = append(v.edges, arrow{d.named(l.Subject), inputMode})
		}
		return named
	})
	for _, action := range rec.Actions {
		if key := d.graph.Find(action.ID).Key(); key[0] == packNode {
			links = append(links, specOf(key).Roots...)
		}
	}
	return links
}

func (d *dependencies) refer(from *vertex, l plan.Link) {
	a, rec := d.loaded(l.Subject)
	if l.Matched && a != nil && !slices.ContainsFunc(a.Gives, func(l plan.Link) bool { return l.Asset != 0 }) {
		return
	}
	s, _ := l.Claimant(rec)
	from.edges = append(from.edges, arrow{d.vertex(s, asPacked, l.Part), plan.ModeNames[l.Mode]})
}
