package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/terms"
)

// maxForwards bounds a chain of targets that each give what the next does.
const maxForwards = 100

// packed is an asset in a pak's closure.
type packed struct {
	*plan.Asset
	name    string // in the pak, where asset.name is that in the workspace
	renamed bool
	owner   *plan.Analysis
	origin  plan.Subject
	slots   []string // the name in each
	// parent is an asset that refers to it, at where, or nil for a root.
	parent *packed
	where  string
}

// wanted is a link on its way to an asset: a slot of from, or a root if that is nil.
type wanted struct {
	plan.Link
	from     *packed
	slot     int
	forwards int
}

// closure walks references a level at a time, so that each level is analysed in
// parallel. An analysis never waits for what it refers to, so cycles cannot block it.
type closure struct {
	*builder
	t       *memo.Task
	label   label.Label // of the pak
	variant plan.Variant
	terms   *terms.Terms
	bases   []packing.Base
	// settled, if set, reports the assets at which to stop, as at those of a base.
	settled func(name string) bool

	assets   []*packed
	byName   map[string]*packed
	analyses map[*memo.Node]*plan.Analysis
	roots    map[plan.Link]bool // that a target has passed on
	queue    []wanted
	failed   failures
	loops    bool // an asset is nested in itself

	renamings []bool    // whether each of the terms' has been used
	externals []*packed // what is referred to externally, if anything is forbidden
	left      []leftOut
	leftNames map[string]bool
}

func (b *builder) closureOf(t *memo.Task, s *plan.Spec, bases []packing.Base) (*closure, error) {
	c := b.newClosure(t, s, bases)
	for _, root := range s.Roots {
		c.queue = append(c.queue, wanted{Link: root})
	}
	if err := c.walk(); err != nil {
		return c, err
	}
	c.dropTwins(s)
	return c, c.failed.err()
}

func (c *closure) inBase(name string) bool { return holderOf(c.bases, name) >= 0 }

func (b *builder) newClosure(t *memo.Task, s *plan.Spec, bases []packing.Base) *closure {
	return &closure{
		builder: b, t: t, label: s.Label, variant: s.Variant, bases: bases,
		terms: &s.Terms, renamings: make([]bool, len(s.Terms.Rename)), leftNames: map[string]bool{},
		byName: make(map[string]*packed, len(s.Roots)), analyses: make(map[*memo.Node]*plan.Analysis, len(s.Roots)), roots: map[plan.Link]bool{},
	}
}

// walk follows the queue to its end.
func (c *closure) walk() error {
	for len(c.queue) > 0 {
		c.step()
	}
	c.checkNesting()
	return c.failed.err()
}

// step analyses all that the queue names, at once, and follows it.
func (c *closure) step() {
	level := c.queue
	c.queue = nil
	nodes := make([]*memo.Node, len(level))
	var fresh []*memo.Node
	var askers []*wanted
	for i := range level {
		c.Pause()
		nodes[i] = c.analysisOf(c.variant, level[i].Subject)
		if _, seen := c.analyses[nodes[i]]; !seen {
			c.analyses[nodes[i]] = nil
			fresh, askers = append(fresh, nodes[i]), append(askers, &level[i])
		}
	}
	errs := c.t.NeedAll(fresh)
	for i, n := range fresh {
		if c.Pause(); errs != nil && errs[i] != nil {
			c.fail(errs[i], askers[i].from, askers[i].Where, "")
		} else {
			c.analyses[n] = plan.DecodeAnalysis(n.Value())
		}
	}
	for i := range level {
		c.Pause()
		if a := c.analyses[nodes[i]]; a != nil {
			if err := c.follow(&level[i], a); err != nil {
				c.fail(err, level[i].from, level[i].Where, "")
			}
		}
	}
}

// follow takes from an analysis what a link asks of it.
func (c *closure) follow(w *wanted, a *plan.Analysis) error {
	if w.Part != "" && len(a.Assets) > 0 {
		if found := a.WithPart(w.Part, w.Hint); len(found) > 0 {
			return c.add(w, a, found[0])
		}
		return a.NoPart(w.Subject, w.Part)
	}
	gives := a.Gives
	if w.Matched {
		gives = c.matchedBy(a)
	} else if len(gives) == 0 {
		var err error
		if gives, err = c.filesAsLinks(a); err != nil {
			return err
		}
		if len(gives) == 0 && a.Kind != "filegroup" && a.Kind != "raw" {
			return fmt.Errorf("%s gives no asset", w.Subject)
		}
	}
	if w.from != nil && len(gives) != 1 {
		gives = slices.DeleteFunc(slices.Clone(gives), func(l plan.Link) bool { return l.Asset != 0 && a.Assets[l.Asset-1].IsPart })
		if len(gives) != 1 {
			return diag.Errorf("", "%s gives %d assets, and a reference takes one", w.Subject, len(gives)).WithFix("name one file, or a part")
		}
	}
	for _, given := range gives {
		if given.Asset != 0 {
			if err := c.add(w, a, given.Asset-1); err != nil {
				return err
			}
			continue
		}
		next := *w
		next.Subject, next.Part, next.forwards = given.Subject, cmp.Or(w.Part, given.Part), w.forwards+1
		next.Hint, next.Matched = cmp.Or(given.Hint, w.Hint), given.Matched
		switch {
		case next.forwards > maxForwards:
			return fmt.Errorf("cycle: %s gives itself", w.Subject)
		case w.from == nil && c.roots[next.Link]:
			continue
		case w.from == nil:
			c.roots[next.Link] = true
		}
		c.queue = append(c.queue, next)
	}
	return nil
}

// matchedBy returns what a pattern takes from a target: its own assets, or a
// filegroup's members that can be assets. What a command makes is seldom meant to
// be packed as it is.
func (c *closure) matchedBy(a *plan.Analysis) (links []plan.Link) {
	for _, l := range a.Gives {
		if l.Asset == 0 {
			if l.Matched = l.IsTarget(); a.Kind != "filegroup" {
				continue
			}
			if rule, err := c.importer(c.t, &l.File); !l.Matched && rule == nil && err == nil {
				continue
			}
		}
		links = append(links, l)
	}
	return links
}

// filesAsLinks is what a target with no assets gives: whatever its files do.
func (c *closure) filesAsLinks(a *plan.Analysis) (links []plan.Link, err error) {
	for _, f := range a.Files {
		if !f.IsDir {
			links = append(links, plan.Link{Subject: plan.Subject{File: f}})
			continue
		}
		contents, err := c.contents(c.t, []plan.File{f})
		if err != nil {
			return nil, err
		}
		for _, content := range contents {
			if !content.EmptyDir {
				links = append(links, plan.Link{Subject: plan.Subject{File: content.file}})
			}
		}
	}
	return links, nil
}

// add puts an asset in the slot that wants it, and in the closure unless it is left
// to another pak.
func (c *closure) add(w *wanted, a *plan.Analysis, index int) error {
	p := &packed{Asset: &a.Assets[index], name: c.nameOf(&a.Assets[index]), owner: a, origin: w.Subject, parent: w.from, where: w.Where}
	if i := c.terms.RenamingOf(p.Whole); i >= 0 {
		c.renamings[i], p.renamed = true, c.terms.Rename[i].From != c.terms.Rename[i].To
	}
	if w.Kind != "" && w.Kind != p.Kind {
		return diag.Errorf("", "%s is a %s, and a %s is needed here", p.name, p.Kind, w.Kind)
	}
	if w.from != nil {
		w.from.slots[w.slot] = p.name
	}
	switch {
	case w.Mode == plan.External:
		if len(c.terms.Forbid) > 0 && w.from != nil {
			c.externals = append(c.externals, p)
		}
		return nil
	case c.settled != nil && c.settled(p.name):
		return nil
	case !p.renamed && c.inBase(p.name):
		if !c.leftNames[p.name] {
			c.leftNames[p.name], c.left = true, append(c.left, leftOut{*w, a, index})
		}
		return nil
	}
	if err := c.adapt(p); err != nil {
		return err
	}
	if other := c.byName[p.name]; other != nil {
		if other.Whole != p.Whole && (other.renamed || p.renamed) {
			return diag.Errorf("", "after rename, both %s and %s would be named %s", other.OwnName(), p.OwnName(), p.name).
				WithFix("keep one out of this pak, or make the reference to it external")
		}
		if other.Asset == p.Asset || other.File == p.File && other.Kind == p.Kind && slices.Equal(other.References, p.References) {
			if w.from == nil {
				other.parent, other.where = nil, w.Where
			}
			return nil
		}
		return diag.Errorf("", "%s and %s give different assets that are both named %s", other.maker(), p.maker(), p.name).
			WithFix(`give one of them an asset_name = "..."`)
	}
	c.byName[p.name], c.assets = p, append(c.assets, p)
	p.slots = make([]string, len(p.References))
	for slot, l := range p.References {
		next := wanted{Link: l, from: p, slot: slot}
		if l.Asset == 0 {
			c.queue = append(c.queue, next)
			continue
		}
		next.Subject = w.Subject
		if err := c.add(&next, a, l.Asset-1); err != nil {
			return err
		}
	}
	return nil
}
