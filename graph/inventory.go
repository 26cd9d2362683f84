package graph

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/answer"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/wire"
)

// TakeInventory cooks and lays out the request's paks, but writes none and holds none to
// its budget. choose may give each asset a probe, and the probes then run. The
// inventory is nil if the report has errors.
func TakeInventory(ctx context.Context, o Options, r Request, choose func(*inventory.Inventory)) (*inventory.Inventory, *buildlog.Report) {
	s := newSession(ctx, o)
	defer s.close()
	var found *inventory.Inventory
	err := s.overPaks(r, inventoryNode, func(b *builder, key memo.Key) error {
		defer b.Observer.Phase("inventory")()
		b.KeepGoing = o.KeepGoing
		taking := &stocktaking{builder: b, choose: choose, laid: map[memo.ID]*laidPak{}}
		root, snapshot, err := b.redo(key, taking.compute)
		b.summarise(snapshot, root)
		b.report.Warnings = append(b.report.Warnings, taking.warnings...)
		if err == nil {
			taking.listActions(snapshot)
			taking.listUnused(snapshot)
			found = &taking.found
		}
		// The inventory is right whether or not the next one is quick.
		_, _ = snapshot.Save(b.Runner.Cache.Temp, root, nil), b.Runner.Account(usedBy(snapshot, root))
		return err
	})
	if err != nil {
		found = nil
	}
	return found, s.finish(err)
}

// stocktaking is an inventory's pass.
type stocktaking struct {
	*builder
	choose   func(*inventory.Inventory)
	found    inventory.Inventory
	listed   []*laidPak // for each of found.Paks
	laid     map[memo.ID]*laidPak
	usage    usage
	warnings diag.List
}

// laidPak is a pak that has been cooked and laid out.
type laidPak struct {
	spec    *plan.Spec
	closure *closure
	makers  []*memo.Node // for each asset
	tops    []*memo.Node // all that it rests on lies below these
	layout  *packing.Layout
	bases   []string
}

func (k *stocktaking) compute(t *memo.Task, request *wire.Reader) error {
	var failed failures
	for out, n := range k.requestedPaks(t, request, &failed) {
		p, err := k.lay(t, n)
		if failed.add(err); err == nil {
			k.listed, k.found.Paks = append(k.listed, p), append(k.found.Paks, k.describePak(p, out))
		} else if !k.KeepGoing {
			break
		}
	}
	if err := failed.err(); err != nil {
		return err
	}
	if len(k.listed) == 0 {
		return diag.Errorf("", "the labels name no target that makes a pak").WithFix("`abuild query 'kind(pak, //...)'` lists them")
	}
	// What fails from here on costs a warning.
	k.KeepGoing = true
	k.choose(&k.found)
	k.probe(t.Aside())
	k.findUsage(t)
	return k.ctx.Err()
}

// lay does what a pack's node does, short of its budget. The bases that are targets may
// be over theirs, so it lays those out too.
func (k *stocktaking) lay(t *memo.Task, n *memo.Node) (*laidPak, error) {
	if p := k.laid[n.ID()]; p != nil {
		return p, nil
	}
	p := &laidPak{spec: specOf(n.Key())}
	bases, indexes, err := k.basesOf(t, p)
	if err == nil {
		err = k.layOver(t, p, bases, indexes)
	}
	if err != nil {
		return nil, placed(err, func(m *diag.Message) { k.placeAtLabel(t, m, p.spec.Label, "") })
	}
	k.laid[n.ID()] = p
	return p, nil
}

// basesOf returns a pak's bases twice: for its closure, and as the Packer reads them.
func (k *stocktaking) basesOf(t *memo.Task, p *laidPak) (bases, indexes []packing.Base, err error) {
	var shipped []plan.File
	for _, f := range p.spec.Inputs {
		n := k.packNodeOf(&f)
		if n == nil {
			shipped = append(shipped, f)
			continue
		}
		under, err := k.lay(t, n)
		if err != nil {
			return nil, nil, err
		}
		index, err := k.Packer.ReadBase(f.ShortPath(), io.NewSectionReader(bytes.NewReader(under.layout.Head), 0, under.layout.Size))
		if err != nil {
			return nil, nil, err
		}
		bases, indexes, p.bases = append(bases, unbuiltBase{closure: under.closure}), append(indexes, index), append(p.bases, f.ShortPath())
	}
	read, contents, err := k.readBases(t, p.spec.Variant, shipped)
	for _, c := range contents {
		p.bases = append(p.bases, c.file.ShortPath())
	}
	return append(bases, read...), append(indexes, read...), err
}

func (k *stocktaking) layOver(t *memo.Task, p *laidPak, bases, indexes []packing.Base) error {
	c, err := k.closureOf(t, p.spec, bases)
	if err != nil {
		return err
	}
	c.shortenChains()
	slices.SortFunc(c.assets, func(x, y *packed) int { return strings.Compare(x.name, y.name) })
	entries, _ := (&run{builder: k.builder, Spec: p.spec, t: t}).cookAll(c)
	if err := c.failed.err(); err != nil {
		return err
	}
	p.closure, p.makers = c, c.makers()
	p.tops = slices.AppendSeq(slices.Clone(p.makers), maps.Keys(c.analyses))
	for i := 0; i < len(c.assets) && p.spec.Program != ""; i++ {
		p.tops = append(p.tops, k.graph.Node(k.compressorOf(p.spec, c.assets[i])))
	}
	p.layout, err = k.Packer.Lay(p.spec.Data, entries, indexes)
	return err
}

func (k *stocktaking) describePak(p *laidPak, out *buildlog.Output) inventory.Pak {
	c := p.closure
	pak := inventory.Pak{
		Label: p.spec.Label.String(), Platform: out.Platform, Path: out.Path, Size: p.layout.Size, Head: p.layout.Head, Bases: p.bases,
		Assets: make([]inventory.Asset, len(c.assets)),
	}
	for _, l := range p.spec.Terms.Budget {
		pak.Budget = append(pak.Budget, inventory.Limit{Of: l.What, Bytes: l.Bytes})
	}
	hops := map[*packed]map[string]answer.Hop{}
	for i, from := range c.assets {
		a := &pak.Assets[i]
		plain, _ := k.contentOf(c.t, from.File, p.makers[i]) // cookAll has met any error.
		*a = inventory.Asset{
			Name: from.name, Part: from.Part, Type: from.Kind, Source: from.Source, Digest: plain.Digest,
			Mode: "root", Slots: from.slots,
		}
		if parent := from.parent; parent != nil {
			if hops[parent] == nil {
				hops[parent] = parent.hops()
			}
			hop := hops[parent][from.name]
			a.Parent, a.Mode, a.Where = parent.name, hop.Mode, hop.Where
		}
		if maker := p.makers[i]; maker.Key()[0] == actionNode {
			a.Took = timeOf(maker.Detail())
			if s := specOf(maker.Key()); s.Work == plan.CookWork {
				a.Maker = inventory.Maker{Cooker: s.Program, Options: slices.Clone(s.Data), Output: from.File.Output, Outputs: len(s.Outputs)}
			}
		}
	}
	return pak
}

// hops is hopTo for all that the asset refers to, of which a level may have thousands.
func (p *packed) hops() map[string]answer.Hop {
	all := make(map[string]answer.Hop, len(p.slots))
	for mode := len(plan.ModeNames) - 1; mode >= 0; mode-- {
		for slot, l := range slices.Backward(p.References) {
			if int(l.Mode) == mode {
				all[p.slots[slot]] = answer.Hop{Name: p.slots[slot], Mode: plan.ModeNames[mode], Where: l.Where}
			}
		}
	}
	return all
}

func (k *stocktaking) listActions(snapshot *memo.Snapshot) {
	places := map[memo.ID]int{}
	for i, p := range k.listed {
		snapshot.Below(p.tops, actionNode, func(n *memo.Node) {
			at, seen := places[n.ID()]
			if !seen {
				at, places[n.ID()] = len(k.found.Actions), len(k.found.Actions)
				s := specOf(n.Key())
				k.found.Actions = append(k.found.Actions, inventory.Action{
					Label: s.Label.String(), Kind: s.Kind, Took: timeOf(n.Detail()),
					Subject: s.Subject(),
				})
			}
			k.found.Actions[at].Paks = append(k.found.Actions[at].Paks, i)
		})
	}
}
