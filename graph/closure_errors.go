package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// checkNesting reports the first asset that stands inside itself, which a game could
// never finish placing.
func (c *closure) checkNesting() {
	var path []string
	open := map[*packed]bool{} // false once all below it is known to end
	var visit func(p *packed) bool
	visit = func(p *packed) bool {
		for slot, l := range p.References {
			if !l.Nested || c.byName[p.slots[slot]] == nil {
				continue
			}
			inner := c.byName[p.slots[slot]]
			path, open[p] = append(path, p.name), true
			isOpen, seen := open[inner]
			if isOpen {
				c.loops = true
				loop := strings.Join(append(path[slices.Index(path, inner.name):], inner.name), " -> ")
				c.fail(diag.Errorf("", "%s is nested in itself: %s", inner.name, loop).WithFix("remove one step of the loop"), p, l.Where, "")
			}
			if isOpen || !seen && !visit(inner) {
				return false
			}
			path, open[p] = path[:len(path)-1], false
		}
		return true
	}
	for _, p := range c.assets {
		if _, seen := open[p]; !seen && !visit(p) {
			return
		}
	}
}

// maker names the target that made the asset, as well as is known.
func (p *packed) maker() string {
	if p.origin.IsTarget() || p.File.IsSource() {
		return p.origin.String()
	}
	return p.File.Owner.String()
}

// fail records the error of something that from needs at where, in words that say
// how the pak came to need it. own is the source of what failed, if it is known.
func (c *closure) fail(err error, from *packed, where, own string) {
	if errors.Is(err, errStopped) {
		c.failed.add(err)
		return
	}
	for _, m := range messagesOf(err) {
		m := diag.From(m)
		referrer := ""
		if from != nil {
			referrer = cmp.Or(from.Source, from.Whole)
		}
		switch {
		case m.File == "" && from == nil:
			c.placeAtLabel(c.t, m, c.label, "assets")
			c.failed.add(diag.List{m})
			continue
		case m.File == "":
			m.File, m.Text = referrer, strings.TrimPrefix(where+": "+m.Text, ": ")
		case m.Is != "" && from != nil && m.File != referrer && (own == "" || own == m.File):
			m.File, m.Text, m.Is = referrer, fmt.Sprintf("%s needs %s, which %s", cmp.Or(where, "the file"), m.File, m.Is), ""
		}
		chain := []string{own}
		for p := from; p != nil; p = p.parent {
			chain = append(chain, cmp.Or(p.Source, p.Whole))
		}
		chain = slices.Compact(slices.DeleteFunc(chain, func(name string) bool { return name == m.File || name == "" }))
		slices.Reverse(chain)
		note := "needed by " + c.label.String()
		if chain = slices.DeleteFunc(chain, func(name string) bool { return name == own && m.File == referrer }); len(chain) > 0 {
			note += " through " + strings.Join(chain, ", then ")
		}
		if c.Outside == "" { // Else the user has named no label.
			m.Notes = append(m.Notes, note)
		}
		c.failed.add(diag.List{m})
	}
}
