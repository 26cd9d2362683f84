package move

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

// A pak's forbid and rename go by paths, so a file can enter or leave them.

// forbids reports whether a pak's forbid covers a path, leaving aside the labels of targets.
func forbids(t *declared.Target, pkg, name string) bool {
	for _, text := range words(attribute(t.Attrs, "forbid")) {
		place := strings.Trim(strings.Replace(strings.TrimSuffix(strings.TrimSuffix(text, ":*"), "..."), ":", "/", 1), "/")
		places := []string{place}
		if !strings.HasPrefix(text, "//") {
			places = append(places, path.Join(pkg, place))
		}
		if strings.ContainsAny(text, layout.GlobMarks) && !strings.ContainsAny(text, "/:") {
			places = append(places, "**/"+place)
		}
		for _, place := range places {
			if layout.Within(name, place) || doublestar.MatchUnvalidated(place, name) || doublestar.MatchUnvalidated(place+"/**", name) {
				return true
			}
		}
	}
	return false
}

func (p *planner) reportBans(l label.Label, before, after *declared.Target) {
	if attribute(before.Attrs, "forbid") == nil {
		return
	}
	var freed, banned []string
	for _, file := range p.files {
		name := p.moves.apply(file)
		if name == file {
			continue
		}
		was, is := forbids(before, l.Package, file), forbids(after, p.packageAfter(l.Package), name)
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

// renamed returns the name that a pak gives an asset.
func renamed(t *declared.Target, name string) string {
	from, to := "", ""
	for pair := range slices.Chunk(words(attribute(t.Attrs, "rename")), 2) {
		if prefix := strings.TrimPrefix(pair[0], "//"); strings.HasPrefix(name, prefix) && len(prefix) >= len(from) {
			from, to = prefix, strings.TrimPrefix(pair[len(pair)-1], "//")
		}
	}
	return to + name[len(from):]
}

// reportRenamings finds the files that no longer take the name of the one that they stood in for.
func (p *planner) reportRenamings(l label.Label, before, after *declared.Target) {
	if attribute(before.Attrs, "rename") == nil {
		return
	}
	for _, file := range p.files {
		was, name := renamed(before, file), p.moves.apply(file)
		if is := renamed(after, name); was != file && is != p.moves.apply(was) && (is == name || p.before.isFile(was)) {
			m := p.at(l, "rename no longer gives %s the name %s", name, p.moves.apply(was))
			p.Unmended = append(p.Unmended, m.WithFix("move the other file to match, or add %s: %s", quoted(name), quoted(p.moves.apply(was))))
		}
	}
}
