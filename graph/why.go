package graph

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/answer"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/packing"
)

// Why finds the references that bring an asset into the pak that is the request's one
// label. The asset is given by its name, or by a path, label or GUID and any part.
// Why cooks only what analysis reads.
func Why(ctx context.Context, o Options, r Request, name string) (p *answer.Provenance, err error) {
	err = inspect(ctx, o, r, func(b *builder, t *memo.Task, v plan.Variant) error {
		s, err := b.packOf(t, v, r)
		if err != nil {
			return err
		}
		contents := pakContents{b, t, map[memo.ID]*closure{}}
		c, err := contents.closure(s)
		if err != nil {
			return err
		}
		spellings := []string{norm.NFC.String(name), norm.NFC.String(path.Join(r.Package, strings.ReplaceAll(name, `\`, "/")))}
		if l, err := label.Parse(name, r.Package); err == nil {
			spellings = append(spellings, l.String(), l.Path())
		}
		if text, ok := strings.CutPrefix(name, "guid:"); ok {
			guid, _, _ := strings.Cut(text, "#")
			file, err := b.fileWithGUID(t, guid)
			if err != nil {
				return err
			}
			spellings = []string{norm.NFC.String(file + text[len(guid):])}
		}
		for _, text := range spellings {
			if renamed := s.Terms.WholeOf(text); renamed != text {
				spellings = append(spellings, renamed)
			}
		}
		p, err = c.provenance(s, spellings)
		return err
	})
	return p, err
}

// packOf returns the action that makes a request's pak.
func (b *builder) packOf(t *memo.Task, v plan.Variant, r Request) (*plan.Spec, error) {
	subjects, err := b.subjects(t, r.Package, r.Labels)
	if err != nil {
		return nil, err
	}
	if len(subjects) == 1 && subjects[0].IsTarget() {
		a, err := b.analyse(t, v, subjects[0])
		if err != nil {
			return nil, err
		}
		if len(a.Files) == 1 && b.packNodeOf(&a.Files[0]) != nil {
			return specOf(b.nodeOf(&a.Files[0]).Key()), nil
		}
	}
	return nil, diag.Errorf("", "%s is not a target that makes one pak", strings.Join(r.Labels, " ")).WithFix("`abuild query 'kind(pak, //...)'` lists them")
}

// pakContents works out what paks would hold, without making them.
type pakContents struct {
	*builder
	t     *memo.Task
	known map[memo.ID]*closure
}

// labelledBase is a shipped base.
type labelledBase struct {
	packing.Base
	label string
}

func (b labelledBase) String() string { return b.label }

func (p pakContents) closure(s *plan.Spec) (*closure, error) {
	var shipped []plan.File
	var bases []packing.Base
	for _, f := range s.Inputs {
		n := p.packNodeOf(&f)
		if n == nil {
			shipped = append(shipped, f)
			continue
		}
		c := p.known[n.ID()]
		if c == nil {
			var err error
			if c, err = p.closure(specOf(n.Key())); err != nil {
				return nil, err
			}
			p.known[n.ID()] = c
		}
		bases = append(bases, unbuiltBase{closure: c})
	}
	read, contents, err := p.readBases(p.t, s.Variant, shipped)
	if err != nil {
		return nil, err
	}
	for i, base := range read {
		bases = append(bases, labelledBase{base, contents[i].file.Owner.String()})
	}
	return p.closureOf(p.t, s, bases)
}

func (c *closure) provenance(s *plan.Spec, spellings []string) (*answer.Provenance, error) {
	p := &answer.Provenance{Pak: c.label.String(), Chain: []answer.Hop{}}
	c.shortenChains()
	if found := c.find(spellings); found != nil {
		p.Name, p.Packed, p.Chain = found.name, true, found.chain()
		if found.renamed {
			p.RenamedFrom = found.OwnName()
		}
		return p, nil
	}
	// The same walk with no bases shows what the pak leaves to them.
	whole := c
	if len(c.bases) > 0 {
		whole, _ = c.closureOf(c.t, s, nil)
		whole.shortenChains()
	}
	if found := whole.find(spellings); found != nil {
		p.Name, p.Chain = found.name, found.chain()
	}
	names := slices.Sorted(maps.Keys(whole.byName))
	for _, from := range whole.assets {
		names = append(names, from.slots...)
		for _, name := range from.slots {
			if before, _, _ := strings.Cut(name, "#"); p.Name == "" && (slices.Contains(spellings, name) || slices.Contains(spellings, before)) {
				p.Name, p.Chain = name, append(from.chain(), from.hopTo(name))
			}
		}
	}
	for _, base := range c.bases {
		if name := cmp.Or(p.Name, spellings[0]); p.Base == "" && base.Has(name) {
			p.Name, p.Base = name, base.(fmt.Stringer).String()
		}
	}
	if p.Name != "" {
		return p, nil
	}
	m := diag.Errorf("", "%s holds no asset %s, and refers to none", p.Pak, spellings[0]).WithFix("`abuild pak ls` lists what a pak holds")
	if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, spellings[0]) }); i >= 0 {
		return nil, m.WithFix("did you mean %s?", names[i])
	}
	return nil, m.Suggest(spellings[0], names)
}

// shortenChains puts the assets in order of their distance from a root, and gives each
// a parent on a shortest chain. The walk's own need not be one: it takes a file's parts
// at once, and spends a level on each target that only passes a link on.
func (c *closure) shortenChains() {
	order := slices.DeleteFunc(slices.Clone(c.assets), func(p *packed) bool { return p.parent != nil })
	reached := map[*packed]bool{}
	for i := 0; i < len(order); i++ {
		from := order[i]
		for slot, l := range from.References {
			if p := c.byName[from.slots[slot]]; p != nil && p.parent != nil && l.Mode != plan.External && !reached[p] {
				p.parent, p.where, reached[p] = from, l.Where, true
				order = append(order, p)
			}
		}
	}
	for _, p := range c.assets {
		if p.parent != nil && !reached[p] { // Its way leads through a twin of a base's.
			order = append(order, p)
		}
	}
	c.assets = order
}

// find returns the asset that has one of the names, or else the nearest to a root of
// those that come from such a file or target and are any part that it names.
func (c *closure) find(spellings []string) *packed {
	for _, text := range spellings {
		if p := c.byName[text]; p != nil {
			return p
		}
		for _, p := range c.assets {
			for _, owner := range []string{p.Whole, c.terms.WholeOf(p.Whole), p.Source, p.maker()} {
				if rest, ok := strings.CutPrefix(text, owner); ok && (rest == "" || p.Part != "" && rest == "#"+p.Part) {
					return p
				}
			}
		}
	}
	return nil
}

func (p *packed) chain() []answer.Hop {
	var hops []answer.Hop
	for ; p.parent != nil; p = p.parent {
		hops = append(hops, p.parent.hopTo(p.name))
	}
	hops = append(hops, answer.Hop{Name: p.name, Mode: "root"})
	slices.Reverse(hops)
	return hops
}

// hopTo returns the strongest of the asset's references to another.
func (p *packed) hopTo(name string) answer.Hop {
	best := plan.Link{Mode: plan.External}
	for slot, l := range slices.Backward(p.References) {
		if p.slots[slot] == name && l.Mode <= best.Mode {
			best = l
		}
	}
	return answer.Hop{Name: name, Mode: plan.ModeNames[best.Mode], Where: best.Where}
}
