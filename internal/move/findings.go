package move

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

func (p *planner) warn(m *diag.Message) { p.Warnings = append(p.Warnings, m) }

// at returns a message at the declaration that a target will have.
func (p *planner) at(l label.Label, format string, args ...any) *diag.Message {
	l = p.labelAfter(l)
	m := diag.Errorf(p.after.packageFile(l.Package), format, args...)
	if t := p.after.target(l); t != nil {
		m.Line, m.Text = t.Line, fmt.Sprintf("%s %q: %s", t.Kind, t.Name, m.Text)
	}
	return m
}

func listed[T any](items []T) string {
	const most = 5
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, fmt.Sprint(item))
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(names, ", ")
}

// reportTargets tells how the targets will differ in spite of the edits.
func (p *planner) reportTargets() {
	for _, pkg := range p.before.folders {
		for _, d := range p.compare(pkg) {
			switch {
			case d.attr == nil:
				m := p.at(d.label, "the target %q is no longer declared", d.label.Name)
				p.Unmended = append(p.Unmended, m.WithFix("a loop or a macro made it for a file that has moved: declare it where that is now"))
			case d.dangling != nil:
				m := p.at(d.label, "%s still has %s, by a string that is computed", d.attr.Name, listed(d.dangling))
				p.Unmended = append(p.Unmended, m.WithFix("make it give %s", listed(d.missing)))
			case d.missing != nil:
				m := p.at(d.label, "%s no longer has %s", d.attr.Name, listed(d.missing))
				if m.Fix = "a glob or a pattern gave it: add it by name, if it is still wanted"; d.extra != nil {
					m.Fix = "it has " + listed(d.extra) + " instead: check that this is meant"
				}
				p.Unmended = append(p.Unmended, m)
			case d.extra != nil:
				p.warn(p.at(d.label, "%s now also has %s", d.attr.Name, listed(d.extra)).WithFix("if that is not meant, exclude it from the glob or the pattern"))
			}
		}
	}
	for _, c := range p.cookings {
		if c.target != nil {
			p.reportTarget(c, label.Label{Package: c.pkg, Name: c.target.Name})
		}
	}
}

func (p *planner) reportTarget(c cooking, l label.Label) {
	self := p.labelAfter(l)
	after := p.after.target(self)
	if after == nil {
		return
	}
	if self != (label.Label{Package: p.packageAfter(l.Package), Name: l.Name}) {
		p.warn(p.at(l, "this was %s, and has followed its file", l).WithFix("call it %s in scripts", self))
	}
	for name, value := range c.target.Attrs.All {
		a := c.rule.Attr(name)
		for _, t := range p.before.holding(a, value, l).things {
			if t.file == "" && !p.before.target(t.label).VisibleTo(l.Package) {
				continue
			} else if a.Item == declared.Reference {
				t = p.standIn(t)
			}
			if other := p.after.target(p.labelAfter(t.label)); t.file == "" && other != nil && !other.VisibleTo(self.Package) {
				m := p.at(l, "%s is not visible from //%s", p.labelAfter(t.label), self.Package)
				p.Unmended = append(p.Unmended, m.WithFix("add %q to its visibility", "//"+self.Package+":__pkg__"))
			}
		}
		if a.Item == declared.String && a.Name != "asset_name" && a.Name != "tags" && (isKind(c.rule, "genrule") || !isBuiltin(c.rule.ID)) {
			p.reportPaths(l, a.Name, attribute(after.Attrs, name))
		}
	}
	if isKind(c.rule, "pak") {
		p.reportBans(l, c.target, after)
		p.reportRenamings(l, c.target, after)
	} else if isKind(c.rule, "atlas") {
		p.reportSprites(l, c)
	}
}

// reportSprites is for an atlas, in which a game finds each image by its path from the package.
func (p *planner) reportSprites(l label.Label, c cooking) {
	var changed []string
	for _, t := range p.before.holding(c.rule.Attr("srcs"), attribute(c.target.Attrs, "srcs"), l).things {
		was, is := strings.TrimPrefix(t.file, l.Package+"/"), strings.TrimPrefix(p.follow(t).file, p.labelAfter(l).Package+"/")
		if was != is {
			changed = append(changed, was+" to "+is)
		}
	}
	if changed != nil {
		p.warn(p.at(l, "the names of sprites change: %s", listed(changed)).WithFix("a sprite has no GUID, so a game must use the new name"))
	}
}

// reportPaths looks for old paths in strings that are no labels, such as commands.
func (p *planner) reportPaths(l label.Label, attr string, value sl.Value) {
	for _, text := range words(value) {
		fields := strings.FieldsFunc(location().ReplaceAllString(text, ""), func(c rune) bool { return strings.ContainsRune(" \t\n\"'<>|;=&()", c) })
		for _, word := range without(append(fields, text), nil) {
			name, local := path.Clean(strings.TrimPrefix(word, "//")), path.Join(l.Package, word)
			m := p.at(l, "%s still names %s", attr, word)
			if pkg := p.labelAfter(l).Package; p.before.isFile(name) && !p.after.isFile(name) {
				p.Unmended = append(p.Unmended, m.WithFix("change that to %s", p.moves.apply(name)))
			} else if word == text && p.before.isFile(local) && !p.after.isFile(path.Join(pkg, word)) && !p.before.isFile(name) {
				p.Unmended = append(p.Unmended, m.WithFix("if that is a path, change it to %s", relative(p.moves.apply(local), pkg)))
			}
		}
	}
}

// reportClaims tells of the files that others name, and that another target will cook.
func (p *planner) reportClaims() {
	for _, file := range p.files {
		name := p.moves.apply(file)
		was, is := p.before.claimant(file), p.after.claimant(name)
		var before, after label.Label
		if was != nil {
			before = p.labelAfter(label.Label{Package: p.before.owner(file), Name: was.Name})
		}
		if is != nil {
			after = label.Label{Package: p.after.owner(name), Name: is.Name}
		}
		_, standsIn := p.standIns[file]
		switch {
		case before == after || p.namingOf(file) == 0 || standsIn && p.namingOf(file) == byReference:
		case is != nil:
			p.warn(diag.Errorf(name, "what names this file now gets it as %s cooks it", after))
		case p.after.target(before) != nil && !p.isPlain(file, was):
			m := diag.Errorf(name, "what names this file no longer gets it as %s cooks it, since that is in another package", before)
			p.Unmended = append(p.Unmended, m.WithFix("move that target to //%s, or name it in place of the file", p.after.owner(name)))
		}
	}
}

// reportLinks tells of the symbolic links that will lead elsewhere.
func (p *planner) reportLinks() {
	for name := range p.before.links {
		text, err := os.Readlink(p.before.host(name))
		if err != nil || filepath.IsAbs(text) {
			continue
		}
		link := p.moves.apply(name)
		want := p.moves.apply(path.Join(layout.Parent(name), filepath.ToSlash(text)))
		if path.Join(layout.Parent(link), filepath.ToSlash(text)) != want {
			m := diag.Errorf(link, "this link still leads to %s", text)
			p.Unmended = append(p.Unmended, m.WithFix("make it lead to %s", relative(want, layout.Parent(link))))
		}
	}
}
