package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

// resolveBan adds what a target stands for to its ban, so that those assets are refused
// however they are reached. It reports whether the workspace has what the ban names.
func (c *closure) resolveBan(b *ban) (exists bool, err error) {
	if b.patterns != nil {
		return c.resolvePatterns(b)
	} else if pkg, err := c.pkg(c.t, b.label.Package); err != nil {
		return false, err
	} else if pkg.Find(b.label.Name) != nil {
		return true, c.banGiven(b, link{subject: subject{label: b.label}}, map[link]bool{})
	}
	for _, place := range slices.Sorted(maps.Keys(b.paths)) {
		for place, _, _ = strings.Cut(place, "#"); len(b.globs) > 0 && strings.ContainsAny(place, globMarks); {
			place = layout.Parent(place)
		}
		p, err := c.lookUp(c.t, place)
		if err != nil || p.kind != 0 {
			return true, err
		}
	}
	if b.label.Name == "all" && strings.HasSuffix(b.text, ":all") { // With no such target, it is Bazel's pattern.
		b.patterns = []label.Pattern{{Package: b.label.Package}}
		return c.resolvePatterns(b)
	}
	return false, nil
}

// resolvePatterns takes the pattern of a folder that is no package to mean its files.
func (c *closure) resolvePatterns(b *ban) (exists bool, err error) {
	for _, pattern := range b.patterns {
		p, err := c.lookUp(c.t, pattern.Package)
		if err != nil {
			return false, err
		}
		if exists = exists || p.kind != 0; p.pkg != pattern.Package {
			b.paths[pattern.Package] = true
		}
	}
	return exists, nil
}

func (c *closure) banGiven(b *ban, l link, seen map[link]bool) error {
	if seen[l] {
		return nil
	}
	if seen[l] = true; !l.isTarget() {
		n := c.nodeOf(&l.file)
		if n.Key()[0] != packNode {
			b.paths[(&asset{whole: l.file.shortPath(), part: l.part}).name()] = true
			return nil
		}
		return c.banAll(b, decodeSpec(n.Key()).roots, seen)
	}
	a, err := c.analyse(c.t, c.variant, l.subject)
	if err != nil {
		return err
	}
	for i := range a.assets {
		b.paths[(&asset{whole: a.assets[i].whole, part: l.part}).name()] = true
	}
	links := a.gives
	if l.matched {
		links = c.matchedBy(a)
	} else if len(links) == 0 {
		for _, f := range a.files {
			links = append(links, link{subject: subject{file: f}})
		}
	}
	return c.banAll(b, links, seen)
}

func (c *closure) banAll(b *ban, links []link, seen map[link]bool) error {
	for _, l := range links {
		if l.asset == 0 {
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
	bans    []*ban
	actions map[memo.ID]offence
}

// offence is the ban that covers something, if one does, and the ingredient that it
// covers, if not the thing itself.
type offence struct {
	ban        *ban
	ingredient string
}

func (c *censor) ofName(p *packed) offence {
	for _, b := range c.bans {
		if b.coversPath(p.asset.name()) || b.coversPath(p.whole) || b.coversPath(p.source) || b.coversLabel(p.origin.label) ||
			b.patterns != nil && b.coversLabel(cmp.Or(p.origin.file.owner, p.origin.label)) {
			return offence{ban: b}
		}
	}
	return offence{}
}

// ofFile looks at a file and all that it is made from: an atlas has no reference to its
// sprites, and shows them all the same.
func (c *censor) ofFile(f *file) offence {
	for _, b := range c.bans {
		if b.coversPath(f.shortPath()) || b.coversLabel(f.owner) {
			return offence{b, f.shortPath()}
		}
	}
	if f.isSource() {
		return offence{}
	}
	o, known := c.actions[f.action]
	if !known {
		inputs := decodeSpec(c.nodeOf(f).Key()).inputs
		for i := 0; i < len(inputs) && o.ban == nil; i++ {
			o = c.ofFile(&inputs[i])
		}
		c.actions[f.action] = o
	}
	return o
}

// checkForbidden adds to the closure's errors one for each way into what is forbidden,
// and returns warnings.
func (c *closure) checkForbidden() (warnings diag.List) {
	judge := &censor{closure: c, actions: map[memo.ID]offence{}}
	for _, text := range c.terms.forbid {
		b, _ := parseBan(text, c.label.Package)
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
		} else if o := judge.ofFile(&p.file); o.ban != nil {
			offences[p] = o
		}
	}
	if len(offences) > 0 {
		c.refuse(offences)
	}
	for _, p := range c.externals {
		if o := judge.ofName(p); o.ban != nil && !c.terms.strip {
			warnings = append(warnings, diag.Errorf(c.label.String(), "the name %s is in the pak, since %s has an external reference to it, and forbid has %q",
				p.name, p.parent.name, o.ban.text).WithFix("set strip_names = True, which leaves only its ID, or drop the reference"))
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
		subject := p.asset.name()
		if o.ingredient != "" {
			subject += " is made from " + o.ingredient + ", which"
		}
		m := diag.Errorf("", "%s is forbidden by %q", subject, o.ban.text).WithFix("cut one step of the chain that pulls it in:")
		m.Notes = []string{c.label.String()}
		for _, hop := range p.chain() {
			m.Notes = append(m.Notes, fmt.Sprintf("  -> %s  (%s)", hop.Name, strings.TrimSuffix(hop.Mode+", "+hop.Where, ", ")))
		}
		c.placeAtLabel(c.t, m, c.label, "forbid")
		c.failed.add(diag.List{m})
	}
	c.assets = assets
}
