package move

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/starlark"
)

// setting is an attribute that defaults can give to a file, or to some of its parts.
type setting struct{ kind, part, attr string }

// supply is a setting's value, and the defaults that it comes from.
type supply struct {
	from  scoped
	value sl.Value
}

// supplies returns what defaults give to the file that a rule cooks.
func (w *world) supplies(c cooking, name string) map[setting]supply {
	all := map[setting]supply{}
	hasImages := isKind(c.rule, "model", "level") && !strings.EqualFold(path.Ext(name), ".json")
	for _, d := range w.scope(c.pkg) {
		rule, own := w.rule(d.Rule), c.rule != nil && d.Rule == c.rule.ID
		if !own && (!hasImages || !isKind(rule, "texture")) {
			continue
		}
		for _, part := range d.parts(name) {
			for attr, value := range d.Attrs.All {
				key := setting{rule.Kind, part, attr}
				_, nearer := all[key]
				if !nearer && value != sl.None && (!own || c.target == nil || attribute(c.target.Attrs, attr) == nil) {
					all[key] = supply{d, value}
				}
			}
		}
	}
	return all
}

// parts returns "" if the defaults match a file, and else the patterns for parts of it that they have.
func (d scoped) parts(name string) (parts []string) {
	if d.covers(name) {
		return []string{""}
	}
	for _, pattern := range d.Match {
		whole, part, ok := strings.Cut(pattern, "#")
		if ok && (scoped{pkg: d.pkg, Defaults: &starlark.Defaults{Match: []string{whole}}}).covers(name) {
			parts = append(parts, "#"+part)
		}
	}
	return parts
}

// change is a setting that differs after the move. A supply is zero where there is none.
type change struct {
	setting
	was, is supply
}

// pairing is a file or a target that takes defaults, before the move and after it.
type pairing struct {
	was, is       cooking
	name, newName string // that defaults are matched against
}

func (p *planner) pairings() (all []pairing) {
	for _, c := range p.cookings {
		if c.target == nil {
			name := p.moves.apply(c.sources[0])
			if p.after.claimant(name) == nil {
				all = append(all, pairing{c, p.after.imported(name), c.sources[0], name})
			}
			continue
		}
		label := starlark.Label{Package: c.pkg, Name: c.target.Name}
		after := p.labelAfter(label)
		if t := p.after.target(after); t != nil && c.rule.TakesDefaults() && len(t.Sources) == len(c.sources) {
			is := p.after.cookingOf(after.Package, t)
			if len(c.sources) > 0 {
				all = append(all, pairing{c, is, c.sources[0], p.moves.apply(c.sources[0])})
			} else {
				all = append(all, pairing{c, is, label.Path(), after.Path()})
			}
		}
	}
	return all
}

// suppliesOf also matches a target with no source by all the files that it combines.
func (w *world) suppliesOf(c cooking, name string) map[setting]supply {
	all := w.supplies(c, name)
	if len(c.sources) > 0 {
		return all
	}
	var common map[setting]supply
	for _, value := range c.target.Attrs.All {
		for _, leaf := range leaves(value) {
			if l, ok := leaf.(starlark.Label); ok && common == nil {
				common = w.supplies(c, l.Path())
			} else if ok {
				maps.DeleteFunc(common, func(_ setting, s supply) bool { return !s.from.covers(l.Path()) })
			}
		}
	}
	maps.Insert(all, func(yield func(setting, supply) bool) {
		for key, s := range common {
			if _, named := all[key]; !named && !yield(key, s) {
				return
			}
		}
	})
	return all
}

func (p *planner) changes(pair pairing) (all []change) {
	was, is := p.before.suppliesOf(pair.was, pair.name), p.after.suppliesOf(pair.is, pair.newName)
	for key, s := range was {
		if other, ok := is[key]; !ok || !p.isSame(key.attr, s, other) {
			all = append(all, change{key, s, other})
		}
	}
	for key, s := range is {
		if _, ok := was[key]; !ok {
			all = append(all, change{setting: key, is: s})
		}
	}
	slices.SortFunc(all, func(x, y change) int {
		return cmp.Or(cmp.Compare(x.kind, y.kind), cmp.Compare(x.part, y.part), cmp.Compare(x.attr, y.attr))
	})
	return all
}

func (p *planner) isSame(attr string, was, is supply) bool {
	a := p.before.rule(was.from.Rule).Attr(attr)
	x, y := p.before.holding(a, was.value, starlark.Label{}), p.after.holding(a, is.value, starlark.Label{})
	return (attr == "include_dirs" || slices.Equal(x.words, y.words)) &&
		slices.EqualFunc(x.things, y.things, func(x, y thing) bool { return p.follow(x) == y })
}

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
			return p.packageAfter(d.pkg) == c.is.from.pkg && d.index == c.is.from.index && d.parts(pair.name) != nil
		}
		if c.was.value != nil && (c.is.value == nil || slices.ContainsFunc(p.before.scope(pair.was.pkg), isOld)) && !slices.Contains(all[c.was.from], c.part) {
			all[c.was.from] = append(all[c.was.from], c.part)
		}
	}
	for _, d := range p.before.scope(pair.was.pkg) {
		if !sameRule(pair.was.rule, pair.is.rule) && d.picks(pair.was.rule.ID, pair.name) && all[d] == nil {
			all[d] = []string{""}
			break
		}
	}
	return all
}

func sameRule(x, y *starlark.Rule) bool { return x == y || x != nil && y != nil && x.Kind == y.Kind }

// mendDefaults keeps the settings of the files that leave a match.
func (p *planner) mendDefaults() error {
	patterns := map[carry][]string{}
	for _, pair := range p.pairings() {
		for d, parts := range p.lost(pair) {
			c := carry{d, p.packageAfter(d.pkg)}
			if !within(pair.newName, c.host) || !within(pair.is.pkg, c.host) {
				for c.host = pair.is.pkg; !within(pair.newName, c.host); {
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
		return cmp.Or(cmp.Compare(x.from.pkg, y.from.pkg), x.from.index-y.from.index, cmp.Compare(x.host, y.host))
	}) {
		if err := p.carry(c, slices.Compact(slices.Sorted(slices.Values(patterns[c])))); err != nil {
			return err
		}
	}
	return nil
}

// patternFor matches a file, or the whole folder that it moves with if the defaults matched all of that.
func (p *planner) patternFor(c carry, pair pairing, part string) string {
	if top, ok := p.moves.root(pair.name); ok && top != pair.name && part == "" && within(p.moves[top], c.host) && c.from.covers(top+"/\x01/\x01") {
		if folder, ok := below(p.moves[top], c.host); ok {
			return escapeGlob(folder) + "/**"
		}
		return "**/*" // ** alone picks no importer.
	}
	name, _ := below(pair.newName, c.host)
	return escapeGlob(name) + part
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
	s, err := p.script(p.before.packageFile(c.from.pkg))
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
		for _, pattern := range patterns {
			s.appendTo(list.List, list.End.Pos, pattern)
		}
	case !s.isPortable(call) && c.host != p.packageAfter(s.pkg):
	case match == nil:
		_, at := s.span(call.List[len(call.List)-1])
		_, err = p.transplant(s, call, start, end, c.host, &edit{start: at, end: at, text: ", match = [" + items + "]"})
	default:
		from, to := s.span(match)
		_, err = p.transplant(s, call, start, end, c.host, &edit{start: from, end: to, text: "[" + items + "]"})
	}
	p.after.forget(c.host)
	return err
}

// reportSettings tells of the files that will be cooked in another way.
func (p *planner) reportSettings() {
	for _, pair := range p.pairings() {
		if pair.was.rule == nil {
			continue
		} else if !sameRule(pair.was.rule, pair.is.rule) {
			m := diag.Errorf(pair.newName, "this file was imported by %s, and now has no importer", pair.was.rule.Kind)
			if pair.is.rule != nil {
				m.Text = fmt.Sprintf("this file was imported by %s, and now is by %s", pair.was.rule.Kind, pair.is.rule.Kind)
			}
			p.warn(m.WithFix("if that is not meant, keep its ending, or give it a %s target", pair.was.rule.Kind))
			continue
		}
		var lines []string
		for _, c := range p.changes(pair) {
			lines = append(lines, fmt.Sprintf("%s%s %s: was %s, is %s", c.kind, c.part, c.attr, c.was, c.is))
		}
		if lines != nil {
			m := diag.Errorf(pair.newName, "other defaults match it now, so it will be cooked again").WithFix("if that is not meant, change their match, or set these on a target")
			m.Notes = lines
			p.warn(m)
		}
	}
}

func (s supply) String() string {
	if s.value == nil {
		return "unset"
	}
	return fmt.Sprintf("%s (from //%s)", s.value, s.from.pkg)
}
