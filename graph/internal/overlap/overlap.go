// Package overlap finds the assets that several paks all carry.
package overlap

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/wire"
)

// Carrier is a pak of a build, and a place in the list of what it carries.
type Carrier struct {
	Label         string
	Size          int64
	Assets, Users int          // Users have it as a base
	List          *wire.Reader // of names, each with its stored size
	name          []byte       // of the entry at hand, or nil at the end
	stored        int64
}

func (c *Carrier) advance() {
	if c.name = nil; len(c.List.Rest()) > 0 {
		c.name, c.stored = c.List.Bytes(), c.List.Int64()
	}
}

// Compare merges the carriers' lists, which are sorted, so that only a name that is
// shared costs memory.
func Compare(platform string, carriers []*Carrier, pause func()) (all []buildlog.Shared) {
	type repeat struct {
		name  []byte
		saved int64
	}
	type group struct {
		carriers []*Carrier
		repeats  []repeat
	}
	var groups []*group
	var queue []*Carrier // by the name at hand, and then by label
	enqueue := func(c *Carrier) {
		if c.advance(); c.name != nil {
			at, _ := slices.BinarySearchFunc(queue, c, func(x, y *Carrier) int {
				return cmp.Or(bytes.Compare(x.name, y.name), strings.Compare(x.Label, y.Label))
			})
			queue = slices.Insert(queue, at, c)
		}
	}
	for _, c := range carriers {
		enqueue(c)
	}
	byLabels := map[string]*group{}
	var same []*Carrier
	var labels wire.Writer
	for len(queue) > 1 {
		pause()
		count := 1
		for count < len(queue) && bytes.Equal(queue[count].name, queue[0].name) {
			count++
		}
		same = append(same[:0], queue[:count]...)
		if queue = slices.Delete(queue, 0, count); count > 1 {
			var total, largest int64
			labels = labels[:0]
			for _, c := range same {
				total, largest = total+c.stored, max(largest, c.stored)
				labels.Text(c.Label)
			}
			g := byLabels[string(labels)]
			if g == nil {
				g = &group{carriers: slices.Clone(same)}
				byLabels[string(labels)], groups = g, append(groups, g)
			}
			g.repeats = append(g.repeats, repeat{same[0].name, total - largest})
		}
		for _, c := range same {
			enqueue(c)
		}
	}
	for _, g := range groups {
		s := buildlog.Shared{Platform: platform, Base: bestBase(g.carriers, len(g.repeats)).Label, Count: len(g.repeats)}
		for _, c := range g.carriers {
			s.Paks = append(s.Paks, c.Label)
		}
		slices.SortStableFunc(g.repeats, func(x, y repeat) int { return cmp.Compare(y.saved, x.saved) })
		var names wire.Writer
		for _, r := range g.repeats {
			s.Size += r.saved
			names.Bytes(r.name)
		}
		s.Names = names
		all = append(all, s)
	}
	return all
}

// bestBase prefers a pak that holds nothing but the shared assets, and else goes by one
// order for all groups, so that no two pieces of advice name each other's pak.
func bestBase(carriers []*Carrier, shared int) *Carrier {
	if i := slices.IndexFunc(carriers, func(c *Carrier) bool { return c.Assets == shared }); i >= 0 {
		return carriers[i]
	}
	return slices.MaxFunc(carriers, func(x, y *Carrier) int { return cmp.Or(x.Users-y.Users, cmp.Compare(x.Size, y.Size)) })
}
