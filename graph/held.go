package graph

import (
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/packing"
)

// unbuiltBase is a target that is known by its closure. The verbs that look into a pak
// must not build its bases, which may be over their budgets.
type unbuiltBase struct {
	packing.Base // nil
	closure      *closure
}

func (b unbuiltBase) Has(name string) bool { return b.closure.byName[name] != nil }

func (b unbuiltBase) String() string { return b.closure.label.String() }

// mark sets held for the entries that the base would have just so.
func (b unbuiltBase) mark(entries []packing.Entry, held []bool) error {
	var places []int
	var twins []*packed
	for i := range entries {
		if p := b.closure.byName[entries[i].Name]; p != nil {
			places, twins = append(places, i), append(twins, p)
		}
	}
	for k, twin := range b.closure.plainEntries(twins) {
		e := &entries[places[k]]
		if twin.Type == e.Type && twin.Stored == e.Stored && slices.Equal(twin.References, e.References) {
			held[places[k]] = true
		}
	}
	return b.closure.failed.err()
}

func holderOf(bases []packing.Base, name string) int {
	return slices.IndexFunc(bases, func(base packing.Base) bool { return base.Has(name) })
}

// heldBy reports for each entry whether one of the bases has it just so.
func (b *builder) heldBy(bases []packing.Base, entries []packing.Entry) ([]bool, error) {
	held := make([]bool, len(entries))
	var built []packing.Base
	for _, base := range bases {
		if unbuilt, ok := base.(unbuiltBase); !ok {
			built = append(built, base)
		} else if err := unbuilt.mark(entries, held); err != nil {
			return nil, err
		}
	}
	return held, inParallel(b.Runner.Jobs, len(entries), func(i int) (err error) {
		for k := 0; k < len(built) && !held[i] && err == nil; k++ {
			if b.Pause(); built[k].Has(entries[i].Name) {
				held[i], err = built[k].Holds(b.ctx, &entries[i])
			}
		}
		return err
	})
}

// plainEntries cooks assets, and returns them uncompressed, or nil if any fails. Its
// errors go to the closure.
func (c *closure) plainEntries(assets []*packed) (entries []packing.Entry) {
	makers := make([]*memo.Node, len(assets))
	for i, p := range assets {
		makers[i] = c.nodeOf(&p.File)
	}
	errs := c.t.NeedAll(makers)
	for i, p := range assets {
		c.Pause()
		var err error
		e := p.entry()
		if errs != nil && errs[i] != nil {
			err = errs[i]
		} else if _, err = c.fill(c.t, &e, p.File, makers[i]); err == nil {
			entries = append(entries, e)
		}
		if err != nil {
			c.fail(err, p.parent, p.where, p.Source)
		}
	}
	if len(entries) < len(assets) {
		return nil
	}
	return entries
}
