package move

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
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
	if d.Covers(name, "") {
		return []string{""}
	}
	for _, pattern := range d.Match {
		whole, part, ok := strings.Cut(pattern, "#")
		if ok && (&declared.Defaults{Package: d.Package, Match: []string{whole}}).Covers(name, "") {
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
		label := label.Label{Package: c.pkg, Name: c.target.Name}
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
			if l, ok := leaf.(label.Label); ok && common == nil {
				common = w.supplies(c, l.Path())
			} else if ok {
				maps.DeleteFunc(common, func(_ setting, s supply) bool { return !s.from.Covers(l.Path(), "") })
			}
		}
	}
	for key, s := range common {
		if _, named := all[key]; !named {
			all[key] = s
		}
	}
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
	x, y := p.before.holding(a, was.value, label.Label{}), p.after.holding(a, is.value, label.Label{})
	return (attr == "include_dirs" || slices.Equal(x.words, y.words)) &&
		slices.EqualFunc(x.things, y.things, func(x, y thing) bool { return p.follow(x) == y })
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
	return fmt.Sprintf("%s (from //%s)", s.value, s.from.Package)
}
