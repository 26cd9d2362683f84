package move

import (
	"slices"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/terms"
)

// A pak's forbid and rename go by paths, so a file can enter or leave them.

// forbids returns whether a pak's forbid covers a path, leaving aside what the labels of
// targets stand for.
func (w *world) forbids(t *declared.Target, pkg string) func(name string) bool {
	var bans []*terms.Ban
	for _, text := range words(attribute(t.Attrs, "forbid")) {
		if b, err := terms.ParseBan(text, pkg); err == nil {
			for _, p := range b.Patterns { // That of a folder which is no package means its files.
				b.Paths[p.Package] = b.Paths[p.Package] || w.packageAt(p.Package) != p.Package
			}
			bans = append(bans, b)
		}
	}
	return func(name string) bool {
		l := label.In(w.owner(name), name)
		return slices.ContainsFunc(bans, func(b *terms.Ban) bool { return b.CoversPath(name) || b.CoversLabel(l) })
	}
}

func (p *planner) reportBans(l label.Label, before, after *declared.Target) {
	if attribute(before.Attrs, "forbid") == nil {
		return
	}
	var freed, banned []string
	forbade, forbids := p.before.forbids(before, l.Package), p.after.forbids(after, p.packageAfter(l.Package))
	for _, file := range p.files {
		name := p.moves.apply(file)
		if name == file {
			continue
		}
		was, is := forbade(file), forbids(name)
		if was && !is {
			freed = append(freed, name)
		} else if is && !was {
			banned = append(banned, name)
		}
	}
	if freed != nil {
		p.warn(p.at(l, "forbid no longer keeps out %s", listed(freed)).WithFix("if it still should, add the new path"))
	}
	if banned != nil {
		p.warn(p.at(l, "forbid now covers %s", listed(banned)).WithFix("the pak will fail if it needs that"))
	}
}

func renamings(t *declared.Target) (all terms.Terms) {
	for pair := range slices.Chunk(words(attribute(t.Attrs, "rename")), 2) {
		_ = all.AddRenaming(pair[0], pair[len(pair)-1]) // A bad one is for a build to report.
	}
	return all
}

// reportRenamings finds the files that no longer take the name of the one that they stood in for.
func (p *planner) reportRenamings(l label.Label, before, after *declared.Target) {
	if attribute(before.Attrs, "rename") == nil {
		return
	}
	old, now := renamings(before), renamings(after)
	for _, file := range p.files {
		was, name := old.WholeOf(file), p.moves.apply(file)
		if is := now.WholeOf(name); was != file && is != p.moves.apply(was) && (is == name || p.before.isFile(was)) {
			m := p.at(l, "rename no longer gives %s the name %s", name, p.moves.apply(was))
			p.Unmended = append(p.Unmended, m.WithFix("move the other file to match, or add %s: %s", quoted(name), quoted(p.moves.apply(was))))
		}
	}
}
