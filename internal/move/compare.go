package move

import (
	"slices"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
)

// difference is how an attribute after the move falls short of being the one before.
type difference struct {
	label  label.Label      // before; it has no name for defaults
	target *declared.Target // before; nil for defaults
	attr   *declared.Attr   // nil if the target is gone

	missing, extra []thing       // as they are after
	dangling       []label.Label // those that the move leaves naming nothing
	reworded       bool          // what is no label differs
}

// The costs of differences, which trials lower. A file matters most, since a label that
// is derived from its name is mended in another round.
const (
	wordCost   = 1
	labelCost  = 1 << 8
	fileCost   = 1 << 20
	brokenCost = 1 << 50
)

func (d *difference) cost() (sum int64) {
	if d.attr == nil {
		return fileCost
	} else if d.reworded {
		sum += wordCost
	}
	for _, t := range d.missing {
		if sum += labelCost; t.file != "" {
			sum += fileCost
		}
	}
	return sum + int64(len(d.dangling))*labelCost
}

// holding is what an attribute's value holds.
type holding struct {
	things   []thing
	dangling []label.Label
	words    []string
}

func (w *world) holding(a *declared.Attr, v sl.Value, self label.Label) (h holding) {
	for _, leaf := range leaves(v) {
		text, _ := sl.AsString(leaf)
		l, named := leaf.(label.Label)
		if pattern, ok := label.ParsePattern(text, ""); ok && a.Item == declared.Reference && a.IsList() {
			h.things = append(h.things, w.expand(pattern, self)...)
		} else if named && a.Item == declared.Output {
			h.words = append(h.words, l.Name)
		} else if !named {
			h.words = append(h.words, leaf.String())
		} else if t, ok := w.resolve(l, self); ok {
			h.things = append(h.things, t)
		} else {
			h.dangling = append(h.dangling, l)
		}
	}
	return h
}

// expand returns the targets of a pattern that can give a pak an asset.
func (w *world) expand(pattern label.Pattern, self label.Label) (all []thing) {
	for _, pkg := range w.folders {
		if !pattern.Covers(pkg) {
			continue
		}
		for _, t := range w.pkg(pkg).Targets {
			if !t.Manual && t.VisibleTo(self.Package) && !isKind(w.rule(t.Rule), "pak", "genrule", "platform", "tool", "alias") {
				all = append(all, thing{label: label.Label{Package: pkg, Name: t.Name}})
			}
		}
	}
	return all
}

// compare returns the differences in what a package declared before the move.
func (p *planner) compare(pkg string) (all []difference) {
	before := p.before.pkg(pkg)
	for i := range before.Targets {
		t := &before.Targets[i]
		d := difference{label: label.Label{Package: pkg, Name: t.Name}, target: t}
		self := p.labelAfter(d.label)
		after := p.after.target(self)
		if after == nil {
			after = p.successor(pkg, t)
		}
		if after == nil || after.Kind != t.Kind {
			all = append(all, d)
			continue
		}
		self.Name = after.Name
		all = append(all, p.compareAttrs(d, p.before.rule(t.Rule), t.Attrs, after.Attrs, self)...)
	}
	self := label.Label{Package: p.packageAfter(pkg)}
	after := p.after.pkg(self.Package).Defaults
	for i, d := range before.Defaults[:min(len(before.Defaults), len(after))] {
		all = append(all, p.compareAttrs(difference{label: label.Label{Package: pkg}}, p.before.rule(d.Rule), d.Attrs, after[i].Attrs, self)...)
	}
	return all
}

func (p *planner) compareAttrs(model difference, rule *declared.Rule, before, after declared.Attrs, self label.Label) (all []difference) {
	for name, value := range before.All {
		d := model
		d.attr = rule.Attr(name)
		was, is := p.before.holding(d.attr, value, d.label), p.after.holding(d.attr, attribute(after, name), self)
		for i, t := range was.things {
			if d.attr.Item == declared.Reference {
				t = p.standIn(t)
			}
			was.things[i] = p.follow(t)
		}
		d.missing, d.extra = without(was.things, is.things), without(is.things, was.things)
		if len(is.dangling) > len(was.dangling) {
			d.dangling = without(is.dangling, was.dangling)
		}
		d.reworded = value != sl.None && !slices.Equal(was.words, is.words)
		if d.reworded || d.missing != nil || d.extra != nil || d.dangling != nil {
			all = append(all, d)
		}
	}
	return all
}

// without returns once each item that others lack.
func without[T comparable](items, others []T) (rest []T) {
	seen := make(map[T]bool, len(others))
	for _, item := range others {
		seen[item] = true
	}
	for _, item := range items {
		if !seen[item] {
			rest, seen[item] = append(rest, item), true
		}
	}
	return rest
}

// successor returns the target that has taken the place of one whose name comes from its file's.
func (p *planner) successor(pkg string, t *declared.Target) *declared.Target {
	if len(t.Sources) != 1 {
		return nil
	}
	for _, other := range p.after.cooks(p.packageAfter(pkg), p.moves.apply(t.Sources[0])) {
		if other.Kind == t.Kind && p.before.pkg(pkg).Find(other.Name) == nil {
			return other
		}
	}
	return nil
}
