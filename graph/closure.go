package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/packing"
)

// maxForwards bounds a chain of targets that each give what the next does.
const maxForwards = 100

// packed is an asset in a pak's closure.
type packed struct {
	*asset
	name    string // in the pak, where asset.name is that in the workspace
	renamed bool
	owner   *analysis
	origin  subject
	slots   []string // the name in each
	// parent is an asset that refers to it, at where, or nil for a root.
	parent *packed
	where  string
}

// wanted is a link on its way to an asset: a slot of from, or a root if that is nil.
type wanted struct {
	link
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
	variant variant
	terms   *terms
	bases   []packing.Base
	// settled, if set, reports the assets at which to stop, as at those of a base.
	settled func(name string) bool

	assets   []*packed
	byName   map[string]*packed
	analyses map[*memo.Node]*analysis
	roots    map[link]bool // that a target has passed on
	queue    []wanted
	failed   failures
	loops    bool // an asset is nested in itself

	renamings []bool    // whether each of the terms' has been used
	externals []*packed // what is referred to externally, if anything is forbidden
	left      []leftOut
	leftNames map[string]bool
}

func (b *builder) closureOf(t *memo.Task, s *spec, bases []packing.Base) (*closure, error) {
	c := b.newClosure(t, s, bases)
	for _, root := range s.roots {
		c.queue = append(c.queue, wanted{link: root})
	}
	if err := c.walk(); err != nil {
		return c, err
	}
	c.dropTwins(s)
	return c, c.failed.err()
}

func (c *closure) inBase(name string) bool { return holderOf(c.bases, name) >= 0 }

func (b *builder) newClosure(t *memo.Task, s *spec, bases []packing.Base) *closure {
	return &closure{
		builder: b, t: t, label: s.label, variant: s.variant, bases: bases,
		terms: &s.terms, renamings: make([]bool, len(s.terms.rename)), leftNames: map[string]bool{},
		byName: make(map[string]*packed, len(s.roots)), analyses: make(map[*memo.Node]*analysis, len(s.roots)), roots: map[link]bool{},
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
		nodes[i] = c.analysisOf(c.variant, level[i].subject)
		if _, seen := c.analyses[nodes[i]]; !seen {
			c.analyses[nodes[i]] = nil
			fresh, askers = append(fresh, nodes[i]), append(askers, &level[i])
		}
	}
	errs := c.t.NeedAll(fresh)
	for i, n := range fresh {
		if c.Pause(); errs != nil && errs[i] != nil {
			c.fail(errs[i], askers[i].from, askers[i].where, "")
		} else {
			c.analyses[n] = decodeAnalysis(n.Value())
		}
	}
	for i := range level {
		c.Pause()
		if a := c.analyses[nodes[i]]; a != nil {
			if err := c.follow(&level[i], a); err != nil {
				c.fail(err, level[i].from, level[i].where, "")
			}
		}
	}
}

// follow takes from an analysis what a link asks of it.
func (c *closure) follow(w *wanted, a *analysis) error {
	if w.part != "" && len(a.assets) > 0 {
		if found := a.withPart(w.part, w.hint); len(found) > 0 {
			return c.add(w, a, found[0])
		}
		return a.noPart(w.subject, w.part)
	}
	gives := a.gives
	if w.matched {
		gives = c.matchedBy(a)
	} else if len(gives) == 0 {
		var err error
		if gives, err = c.filesAsLinks(a); err != nil {
			return err
		}
		if len(gives) == 0 && a.kind != "filegroup" && a.kind != "raw" {
			return fmt.Errorf("%s gives no asset", w.subject)
		}
	}
	if w.from != nil && len(gives) != 1 {
		gives = slices.DeleteFunc(slices.Clone(gives), func(l link) bool { return l.asset != 0 && a.assets[l.asset-1].isPart })
		if len(gives) != 1 {
			return diag.Errorf("", "%s gives %d assets, and a reference takes one", w.subject, len(gives)).WithFix("name one file, or a part")
		}
	}
	for _, given := range gives {
		if given.asset != 0 {
			if err := c.add(w, a, given.asset-1); err != nil {
				return err
			}
			continue
		}
		next := *w
		next.subject, next.part, next.forwards = given.subject, cmp.Or(w.part, given.part), w.forwards+1
		next.hint, next.matched = cmp.Or(given.hint, w.hint), given.matched
		switch {
		case next.forwards > maxForwards:
			return fmt.Errorf("cycle: %s gives itself", w.subject)
		case w.from == nil && c.roots[next.link]:
			continue
		case w.from == nil:
			c.roots[next.link] = true
		}
		c.queue = append(c.queue, next)
	}
	return nil
}

// matchedBy returns what a pattern takes from a target: its own assets, or a
// filegroup's members that can be assets. What a command makes is seldom meant to
// be packed as it is.
func (c *closure) matchedBy(a *analysis) (links []link) {
	for _, l := range a.gives {
		if l.asset == 0 {
			if l.matched = l.isTarget(); a.kind != "filegroup" {
				continue
			}
			if rule, err := c.importer(c.t, &l.file); !l.matched && rule == nil && err == nil {
				continue
			}
		}
		links = append(links, l)
	}
	return links
}

// filesAsLinks is what a target with no assets gives: whatever its files do.
func (c *closure) filesAsLinks(a *analysis) (links []link, err error) {
	for _, f := range a.files {
		if !f.isDir {
			links = append(links, link{subject: subject{file: f}})
			continue
		}
		contents, err := c.contents(c.t, []file{f})
		if err != nil {
			return nil, err
		}
		for _, content := range contents {
			if !content.EmptyDir {
				links = append(links, link{subject: subject{file: content.file}})
			}
		}
	}
	return links, nil
}

// add puts an asset in the slot that wants it, and in the closure unless it is left
// to another pak.
func (c *closure) add(w *wanted, a *analysis, index int) error {
	p := &packed{asset: &a.assets[index], name: c.terms.nameOf(&a.assets[index]), owner: a, origin: w.subject, parent: w.from, where: w.where}
	if i := c.terms.renamingOf(p.whole); i >= 0 {
		c.renamings[i], p.renamed = true, c.terms.rename[i].from != c.terms.rename[i].to
	}
	if w.kind != "" && w.kind != p.kind {
		return diag.Errorf("", "%s is a %s, and a %s is needed here", p.name, p.kind, w.kind)
	}
	if w.from != nil {
		w.from.slots[w.slot] = p.name
	}
	switch {
	case w.mode == external:
		if len(c.terms.forbid) > 0 && w.from != nil {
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
		if other.whole != p.whole && (other.renamed || p.renamed) {
			return diag.Errorf("", "after rename, both %s and %s would be named %s", other.asset.name(), p.asset.name(), p.name).
				WithFix("keep one out of this pak, or make the reference to it external")
		}
		if other.asset == p.asset || other.file == p.file && other.kind == p.kind && slices.Equal(other.references, p.references) {
			if w.from == nil {
				other.parent, other.where = nil, w.where
			}
			return nil
		}
		return diag.Errorf("", "%s and %s give different assets that are both named %s", other.maker(), p.maker(), p.name).
			WithFix(`give one of them an asset_name = "..."`)
	}
	c.byName[p.name], c.assets = p, append(c.assets, p)
	p.slots = make([]string, len(p.references))
	for slot, l := range p.references {
		next := wanted{link: l, from: p, slot: slot}
		if l.asset == 0 {
			c.queue = append(c.queue, next)
			continue
		}
		next.subject = w.subject
		if err := c.add(&next, a, l.asset-1); err != nil {
			return err
		}
	}
	return nil
}

// checkNesting reports the first asset that stands inside itself, which a game could
// never finish placing.
func (c *closure) checkNesting() {
	var path []string
	open := map[*packed]bool{} // false once all below it is known to end
	var visit func(p *packed) bool
	visit = func(p *packed) bool {
		for slot, l := range p.references {
			if !l.nested || c.byName[p.slots[slot]] == nil {
				continue
			}
			inner := c.byName[p.slots[slot]]
			path, open[p] = append(path, p.name), true
			isOpen, seen := open[inner]
			if isOpen {
				c.loops = true
				loop := strings.Join(append(path[slices.Index(path, inner.name):], inner.name), " -> ")
				c.fail(diag.Errorf("", "%s is nested in itself: %s", inner.name, loop).WithFix("remove one step of the loop"), p, l.where, "")
			}
			if isOpen || !seen && !visit(inner) {
				return false
			}
			path, open[p] = path[:len(path)-1], false
		}
		return true
	}
	for _, p := range c.assets {
		if _, seen := open[p]; !seen && !visit(p) {
			return
		}
	}
}

// maker names the target that made the asset, as well as is known.
func (p *packed) maker() string {
	if p.origin.isTarget() || p.file.isSource() {
		return p.origin.String()
	}
	return p.file.owner.String()
}

// fail records the error of something that from needs at where, in words that say
// how the pak came to need it. own is the source of what failed, if it is known.
func (c *closure) fail(err error, from *packed, where, own string) {
	if errors.Is(err, errStopped) {
		c.failed.add(err)
		return
	}
	for _, m := range messagesOf(err) {
		m := diag.From(m)
		referrer := ""
		if from != nil {
			referrer = cmp.Or(from.source, from.whole)
		}
		switch {
		case m.File == "" && from == nil:
			c.placeAtLabel(c.t, m, c.label, "assets")
			c.failed.add(diag.List{m})
			continue
		case m.File == "":
			m.File, m.Text = referrer, strings.TrimPrefix(where+": "+m.Text, ": ")
		case m.Is != "" && from != nil && m.File != referrer && (own == "" || own == m.File):
			m.File, m.Text, m.Is = referrer, fmt.Sprintf("%s needs %s, which %s", cmp.Or(where, "the file"), m.File, m.Is), ""
		}
		chain := []string{own}
		for p := from; p != nil; p = p.parent {
			chain = append(chain, cmp.Or(p.source, p.whole))
		}
		chain = slices.Compact(slices.DeleteFunc(chain, func(name string) bool { return name == m.File || name == "" }))
		slices.Reverse(chain)
		note := "needed by " + c.label.String()
		if chain = slices.DeleteFunc(chain, func(name string) bool { return name == own && m.File == referrer }); len(chain) > 0 {
			note += " through " + strings.Join(chain, ", then ")
		}
		m.Notes = append(m.Notes, note)
		c.failed.add(diag.List{m})
	}
}
