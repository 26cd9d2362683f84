package graph

import (
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/units"
)

// leftOut is an asset that a closure has left to a base, as add was given it.
type leftOut struct {
	wanted wanted
	owner  *plan.Analysis
	index  int
}

// checkDrift warns of the assets that a pak leaves to a shipped base, and that are no
// longer what was shipped. Players get the base's, which the team no longer sees.
func (c *closure) checkDrift(s *plan.Spec, set *baseSet) (warnings diag.List, err error) {
	var shipped, built []packing.Base
	var names []string
	for i, base := range set.bases {
		if set.contents[i].isPak() {
			built = append(built, base)
		} else {
			shipped, names = append(shipped, base), append(names, set.contents[i].file.ShortPath())
		}
	}
	if shipped == nil {
		return nil, nil
	}
	rest := c.newClosure(c.t, s, nil)
	plain := s.Terms
	plain.Strip, rest.terms = false, &plain // Each asset is compared in the form that its base has.
	rest.settled = func(name string) bool { return c.byName[name] != nil }
	for _, l := range c.left {
		if err := rest.add(&l.wanted, l.owner, l.index); err != nil {
			rest.fail(err, l.wanted.from, l.wanted.Where, "")
		}
	}
	if err := rest.walk(); err != nil {
		return nil, err
	}
	assets := slices.DeleteFunc(rest.assets, func(p *packed) bool { return holderOf(shipped, p.name) < 0 || holderOf(built, p.name) >= 0 })
	slices.SortFunc(assets, func(x, y *packed) int { return strings.Compare(x.name, y.name) })
	for _, p := range assets {
		if isStripped(shipped[holderOf(shipped, p.name)]) {
			p.Asset = c.stripped(p.Asset)
		}
	}
	entries := rest.plainEntries(assets)
	if err := rest.failed.err(); err != nil {
		return nil, err
	}
	held, err := c.heldBy(shipped, entries)
	if err := set.confirmed(c.builder, err); err != nil {
		return nil, err
	}
	changed := make([][]string, len(shipped))
	for i, p := range assets {
		if at := holderOf(shipped, p.name); !held[i] {
			changed[at] = append(changed[at], p.name)
		}
	}
	for at, list := range changed {
		if list != nil {
			warnings = append(warnings, diag.Errorf(names[at], "%s leaves to this base %s that changed after it was built, so players have the old: %s",
				c.label, units.Count(len(list), "asset"), units.List(list, largestShown)).
				WithFix("ship the change as a patch, with `abuild pak patch`, and name the patch in base too"))
		}
	}
	return warnings, nil
}

func isStripped(base packing.Base) bool { return base.Calls("any.pak") != "any.pak" }
