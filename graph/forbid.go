package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/terms"
)

// resolveBan adds what a target stands for to its ban, so that those assets are refused
// however they are reached. It reports whether the workspace has what the ban names.
func (c *closure) resolveBan(b *terms.Ban) (exists bool, err error) {
	if b.Patterns != nil {
		return c.resolvePatterns(b)
	} else if pkg, err := c.pkg(c.t, b.Label.Package); err != nil {
		return false, err
	} else if pkg.Find(b.Label.Name) != nil {
		return true, c.banGiven(b, plan.Link{Subject: plan.Subject{Label: b.Label}}, map[plan.Link]bool{})
	}
	for _, place := range slices.Sorted(maps.Keys(b.Paths)) {
		for place, _, _ = strings.Cut(place, "#"); len(b.Globs) > 0 && strings.ContainsAny(place, layout.GlobMarks); {
			place = layout.Parent(place)
		}
		p, err := c.lookUp(c.t, place)
		if err != nil || p.kind != 0 {
			return true, err
		}
	}
	if b.Label.Name == "all" && strings.HasSuffix(b.Text, ":all") { // With no such target, it is Bazel's pattern.
		b.Patterns = []label.Pattern{{Package: b.Label.Package}}
		return c.resolvePatterns(b)
	}
	return false, nil
}

// resolvePatterns takes the pattern of a folder that is no package to mean its files.
func (c *closure) resolvePatterns(b *terms.Ban) (exists bool, err error) {
	for _, pattern := range b.Patterns {
		p, err := c.lookUp(c.t, pattern.Package)
		if err != nil {
			return false, err
		}
		if exists = exists || p.kind != 0; p.pkg != pattern.Package {
			b.Paths[pattern.Package] = true
		}
	}
	return exists, nil
}

func (c *closure) banGiven(b *terms.Ban, l plan.Link, seen map[plan.Link]bool) error {
	if seen[l] {
		return nil
	}
	if seen[l] = true; !l.IsTarget() {
		n := c.packNodeOf(&l.File)
		if n == nil {
			b.Paths[plan.AssetName(l.File.ShortPath(), l.Part)] = true
			return nil
		}
		return c.banAll(b, specOf(n.Key()).Roots, seen)
	}
	a, err := c.analyse(c.t, c.variant, l.Subject)
	if err != nil {
		return err
	}
	for i := range a.Assets {
		b.Paths[plan.AssetName(a.Assets[i].Whole, l.Part)] = true
	}
	links := a.Gives
	if l.Matched {
		links = c.matchedBy(a)
	} else if len(links) == 0 {
		for _, f := range a.Files {
			links = append(links, plan.Link{Subject: plan.Subject{File: f}})
		}
	}
	return c.banAll(b, links, seen)
}

func (c *closure) banAll(b *terms.Ban, links []plan.Link, seen map[plan.Link]bool) error {
	for _, l := range links {
		if l.Asset == 0 {
			if err := c.banGiven(b, l, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

// censor finds what a pak's bans cover.
type censor struct {
	*closure
	bans    []*terms.Ban
	actions map[memo.ID]offence
}

// offence is the ban that covers something, if one does, and the ingredient that it
// covers, if not the thing itself.
type offence struct {
	ban        *terms.Ban
	ingredient string
}

func (c *censor) ofName(p *packed) offence {
	for _, b := range c.bans {
		if b.CoversPath(p.OwnName()) || b.CoversPath(p.Whole) || b.CoversPath(p.Source) || b.CoversLabel(p.origin.Label) ||
			b.Patterns != nil && b.CoversLabel(cmp.Or(p.origin.File.Owner, p.origin.Label)) {
			return offence{ban: b}
		}
	}
	return offence{}
}

// ofFile looks at a file and all that it is made from: an atlas has no reference to its
// sprites, and shows them all the same.
func (c *censor) ofFile(f *plan.File) offence {
	for _, b := range c.bans {
		if b.CoversPath(f.ShortPath()) || b.CoversLabel(f.Owner) {
			return offence{b, f.ShortPath()}
		}
	}
	if f.IsSource() {
		return offence{}
	}
	o, known := c.actions[f.Action]
	if !known {
		inputs := specOf(c.nodeOf(f).Key()).Inputs
		for i := 0; i < len(inputs) && o.ban == nil; i++ {
			o = c.ofFile(&inputs[i])
		}
		c.actions[f.Action] = o
	}
	return o
}

// checkForbidden adds to the closure's errors one for each way into what is forbidden,
// and returns warnings.
func (c *closure) checkForbidden() (warnings diag.List) {
	judge := &censor{closure: c, actions: map[memo.ID]offence{}}
	for _, text := range c.terms.Forbid {
		b, _ := terms.ParseBan(text, c.label.Package)
		if exists, err := c.resolveBan(b); err != nil {
			c.failed.add(placed(err, func(m *diag.Message) { c.placeAtLabel(c.t, m, c.label, "forbid") }))
		} else if !exists {
			warnings = append(warnings, diag.Errorf(c.label.String(), "forbid: %q names no file, folder or target", text).
				WithFix("check the spelling and letter case: as it is, it may keep nothing out"))
		}
		judge.bans = append(judge.bans, b)
	}
	if judge.bans == nil {
		return nil
	}
	offences := map[*packed]offence{}
	for _, p := range c.assets {
		c.Pause()
		if o := judge.ofName(p); o.ban != nil {
			offences[p] = o
		} else if o := judge.ofFile(&p.File); o.ban != nil {
			offences[p] = o
		}
	}
	if len(offences) > 0 {
		c.refuse(offences)
	}
	for _, p := range c.externals {
		if o := judge.ofName(p); o.ban != nil && !c.terms.Strip {
			warnings = append(warnings, diag.Errorf(c.label.String(), "the name %s is in the pak, since %s has an external reference to it, and forbid has %q",
				p.name, p.parent.name, o.ban.Text).WithFix("set strip_names = True, which leaves only its ID, or drop the reference"))
		}
	}
	return warnings
}

// refuse leaves out the offences that only follow from another.
func (c *closure) refuse(offences map[*packed]offence) {
	assets := c.assets
	c.shortenChains()
	for _, p := range c.assets {
		o, above := offences[p], p.parent
		for above != nil && offences[above].ban == nil {
			above = above.parent
		}
		if o.ban == nil || above != nil {
			continue
		}
		subject := p.OwnName()
		if o.ingredient != "" {
			subject += " is made from " + o.ingredient + ", which"
		}
		m := diag.Errorf("", "%s is forbidden by %q", subject, o.ban.Text).WithFix("cut one step of the chain that pulls it in:")
		m.Notes = []string{c.label.String()}
		for _, hop := range p.chain() {
			m.Notes = append(m.Notes, fmt.Sprintf("  -> %s  (%s)", hop.Name, strings.TrimSuffix(hop.Mode+", "+hop.Where, ", ")))
		}
		c.placeAtLabel(c.t, m, c.label, "forbid")
		c.failed.add(diag.List{m})
	}
	c.assets = assets
}
