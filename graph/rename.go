package graph

import (
	"slices"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
)

// nameOf returns what the pak calls an asset.
func (c *closure) nameOf(a *plan.Asset) string {
	return plan.AssetName(c.terms.WholeOf(a.Whole), a.Part)
}

// adapt makes p the asset as the pak has it. The analysis keeps its own, which other
// paks may want as it is.
func (c *closure) adapt(p *packed) (err error) {
	if c.terms.Strip {
		p.Asset = c.stripped(p.Asset)
	}
	whole := c.terms.WholeOf(p.Whole)
	switch whole {
	case p.Whole:
		return nil
	case "":
		return diag.Errorf("", "rename leaves %s with no name", p.Whole).WithFix("give its prefix something to become")
	}
	own := *p.Asset
	p.Asset = &own
	// A GUID goes with a name, so that every language's pak answers to the same one.
	if p.GUID = ""; layout.IsPlainPath(whole) {
		p.GUID, err = c.pinnedGUID(c.t, whole)
	}
	return err
}

// stripped returns an asset as a pak without names has it.
func (b *builder) stripped(a *plan.Asset) *plan.Asset {
	stripper := b.Packer.Stripper(a.Kind)
	if stripper == "" {
		return a
	}
	s := b.cookOf(stripper, []byte("{}"), a, a.OwnName())
	s.Outputs[0].Path = plan.GeneratedPrefix + a.File.ShortPath()
	own := *a
	own.File = plan.File{Path: s.Outputs[0].Path, Owner: a.File.Owner, Action: b.graph.Node(specKey(&s)).ID()}
	return &own
}

// doubtRenamings warns of the prefixes that rename nothing, and of the first name that
// no file could have, as comes of a slash on one side only.
func (c *closure) doubtRenamings() (warnings diag.List) {
	for _, p := range c.assets {
		if p.renamed && layout.IsPlainPath(p.Whole) && !layout.IsPlainPath(c.terms.WholeOf(p.Whole)) {
			warnings = append(warnings, diag.Errorf(c.label.String(), "rename: %s becomes %s, which is no plain path", p.OwnName(), p.name).
				WithFix(`end both prefixes with a slash, as in {"voice/fr/": "voice/"}`))
			break
		}
	}
	for i, r := range c.terms.Rename {
		if !c.renamings[i] {
			warnings = append(warnings, diag.Errorf(c.label.String(), "rename: %q renames no asset", r.From).
				WithFix("a name is a path from the workspace's root, and `abuild pak ls` lists them"))
		}
	}
	return warnings
}

// dropTwins takes out the renamed assets that a base has just as they are. The name
// alone cannot tell: a base with one language has the names of every other, and the
// pak is there to override those.
func (c *closure) dropTwins(s *plan.Spec) {
	var suspects []*packed
	for _, p := range c.assets {
		if p.renamed && c.inBase(p.name) {
			suspects = append(suspects, p)
		}
	}
	entries := c.plainEntries(suspects)
	if entries == nil {
		return
	}
	held, err := c.heldBy(c.bases, entries)
	if err != nil { // An index does not say what a compressed entry holds.
		var whole *baseSet
		if whole, err = c.openBases(c.t, s.Variant, s.Inputs, true); err == nil {
			held, err = c.heldBy(whole.bases, entries)
			err = whole.confirmed(c.builder, err)
		}
	}
	if err != nil {
		c.failed.add(placed(err, func(m *diag.Message) { c.placeAtLabel(c.t, m, c.label, "base") }))
		return
	}
	for i, p := range suspects {
		if held[i] {
			delete(c.byName, p.name)
		}
	}
	c.assets = slices.DeleteFunc(c.assets, func(p *packed) bool { return c.byName[p.name] == nil })
}
