package move

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/layout"
)

// carry is defaults that must go on matching some files, from a package that is above those.
type carry struct {
	from scoped
	host string
}

// lost returns the defaults that a file has left, unless others that it has entered
// speak of the same attributes: a move into a folder of normal maps is likely meant.
func (p *planner) lost(pair pairing) map[scoped][]string {
	all := map[scoped][]string{}
	if pair.was.rule == nil || path.Ext(pair.name) != path.Ext(pair.newName) && !sameRule(pair.was.rule, pair.is.rule) {
		return nil
	}
	for _, c := range p.changes(pair) {
		isOld := func(d scoped) bool {
			return p.packageAfter(d.Package) == c.is.from.Package && d.index == c.is.from.index && d.parts(pair.name) != nil
		}
		if c.was.value != nil && (c.is.value == nil || slices.ContainsFunc(p.before.scope(pair.was.pkg), isOld)) && !slices.Contains(all[c.was.from], c.part) {
			all[c.was.from] = append(all[c.was.from], c.part)
		}
	}
	for _, d := range p.before.scope(pair.was.pkg) {
		if !sameRule(pair.was.rule, pair.is.rule) && d.Picks(pair.was.rule.ID, pair.name) && all[d] == nil {
			all[d] = []string{""}
			break
		}
	}
	return all
}

func sameRule(x, y *declared.Rule) bool { return x == y || x != nil && y != nil && x.Kind == y.Kind }

// mendDefaults keeps the settings of the files that leave a match.
func (p *planner) mendDefaults() error {
	patterns := map[carry][]string{}
	for _, pair := range p.pairings() {
		for d, parts := range p.lost(pair) {
			c := carry{d, p.packageAfter(d.Package)}
			if !layout.Within(pair.newName, c.host) || !layout.Within(pair.is.pkg, c.host) {
				for c.host = pair.is.pkg; !layout.Within(pair.newName, c.host); {
					c.host = p.after.owner(c.host)
				}
			}
			for _, part := range parts {
				patterns[c] = append(patterns[c], p.patternFor(c, pair, part))
			}
		}
	}
	// The farthest come first, since a later call wins.
	for _, c := range slices.SortedFunc(maps.Keys(patterns), func(x, y carry) int {
		return cmp.Or(cmp.Compare(x.from.Package, y.from.Package), x.from.index-y.from.index, cmp.Compare(x.host, y.host))
	}) {
		if err := p.carry(c, slices.Compact(slices.Sorted(slices.Values(patterns[c])))); err != nil {
			return err
		}
	}
	return nil
}

// patternFor matches a file, or the whole folder that it moves with if the defaults matched all of that.
func (p *planner) patternFor(c carry, pair pairing, part string) string {
	if top, ok := p.moves.root(pair.name); ok && top != pair.name && part == "" && layout.Within(p.moves[top], c.host) && c.from.Covers(top+"/\x01/\x01", "") {
		if folder, ok := layout.Below(p.moves[top], c.host); ok {
			return layout.EscapeGlob(folder) + "/**"
		}
		return "**/*" // ** alone picks no importer.
	}
	name, _ := layout.Below(pair.newName, c.host)
	return layout.EscapeGlob(name) + part
}

// defaultsCall returns the statement that makes a package's defaults of this index, or nil.
func (p *planner) defaultsCall(s *script, index int) *build.CallExpr {
	all, calls := p.before.pkg(s.pkg).Defaults, s.calls("defaults")
	if len(all) == len(calls) { // No macro or loop makes any.
		return calls[index]
	}
	return nil
}

func (p *planner) carry(c carry, patterns []string) error {
	s, err := p.script(p.before.packageFile(c.from.Package))
	if err != nil {
		return err
	}
	call := p.defaultsCall(s, c.from.index)
	if call == nil {
		return nil
	}
	for i, pattern := range patterns {
		patterns[i] = quoted(pattern)
	}
	items, match := strings.Join(patterns, ", "), argument(call, "match", 1)
	start, end := s.span(call)
	switch list, _ := match.(*build.ListExpr); {
	case c.host == p.packageAfter(s.pkg) && list != nil && len(list.List) > 0:
		s.appendTo(list.List, list.Pos, patterns...)
	case !s.isPortable(call) && c.host != p.packageAfter(s.pkg):
	case match == nil:
		_, at := s.span(call.List[len(call.List)-1])
		err = p.transplant(s, call, start, end, c.host, &edit{start: at, end: at, text: ", match = [" + items + "]"})
	default:
		from, to := s.span(match)
		err = p.transplant(s, call, start, end, c.host, &edit{start: from, end: to, text: "[" + items + "]"})
	}
	p.after.forget(c.host)
	return err
}
