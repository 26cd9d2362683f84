package graph

import (
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/work"
)

// renamingOf returns the index of the renaming that takes a whole's name, or -1.
func (s *terms) renamingOf(whole string) int {
	return slices.IndexFunc(s.rename, func(r renaming) bool { return strings.HasPrefix(whole, r.from) })
}

// wholeOf and nameOf return what a pak calls an asset's whole, and the asset.
func (s *terms) wholeOf(a *asset) string {
	if i := s.renamingOf(a.whole); i >= 0 {
		return s.rename[i].to + a.whole[len(s.rename[i].from):]
	}
	return a.whole
}

func (s *terms) nameOf(a *asset) string {
	return (&asset{whole: s.wholeOf(a), part: a.part}).name()
}

// adapt makes p the asset as the pak has it. The analysis keeps its own, which other
// paks may want as it is.
func (c *closure) adapt(p *packed) (err error) {
	if c.terms.strip {
		p.asset = c.stripped(p.asset)
	}
	whole := c.terms.wholeOf(p.asset)
	switch whole {
	case p.whole:
		return nil
	case "":
		return diag.Errorf("", "rename leaves %s with no name", p.whole).WithFix("give its prefix something to become")
	}
	own := *p.asset
	p.asset = &own
	// A GUID goes with a name, so that every language's pak answers to the same one.
	if p.guid = ""; layout.IsPlainPath(whole) {
		p.guid, err = c.pinnedGUID(c.t, whole)
	}
	return err
}

// stripped returns an asset as a pak without names has it.
func (b *builder) stripped(a *asset) *asset {
	stripper := b.Packer.Stripper(a.kind)
	if stripper == "" {
		return a
	}
	s := spec{
		work: cookWork, kind: b.Runner.Cookers[stripper].Kind, label: a.file.owner, source: a.source, about: a.name(),
		inputs: []file{a.file}, outputs: []work.Output{{Path: generatedPrefix + a.file.shortPath()}}, program: stripper, data: []byte("{}"),
	}
	own := *a
	own.file = file{path: s.outputs[0].Path, owner: a.file.owner, action: b.graph.Node(s.key()).ID()}
	return &own
}

// doubtRenamings warns of the prefixes that rename nothing, and of the first name that
// no file could have, as comes of a slash on one side only.
func (c *closure) doubtRenamings() (warnings diag.List) {
	for _, p := range c.assets {
		if p.renamed && layout.IsPlainPath(p.whole) && !layout.IsPlainPath(c.terms.wholeOf(p.asset)) {
			warnings = append(warnings, diag.Errorf(c.label.String(), "rename: %s becomes %s, which is no plain path", p.asset.name(), p.name).
				WithFix(`end both prefixes with a slash, as in {"voice/fr/": "voice/"}`))
			break
		}
	}
	for i, r := range c.terms.rename {
		if !c.renamings[i] {
			warnings = append(warnings, diag.Errorf(c.label.String(), "rename: %q renames no asset", r.from).
				WithFix("a name is a path from the workspace's root, and `abuild pak ls` lists them"))
		}
	}
	return warnings
}

// dropTwins takes out the renamed assets that a base has just as they are. The name
// alone cannot tell: a base with one language has the names of every other, and the
// pak is there to override those.
func (c *closure) dropTwins(s *spec) {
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
		if whole, err = c.openBases(c.t, s.variant, s.inputs, true); err == nil {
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
