package graph

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/wire"
)

// shareableOf lists for a plan the entries that another pak could share, by name.
func shareableOf(c *closure, entries []packing.Entry) (w wire.Writer) {
	for i := range entries {
		if !c.assets[i].renamed {
			w.Text(entries[i].Name)
			w.Int64(entries[i].Stored.Size)
		}
	}
	return w
}

// carrier is a pak of a build, and a place in the list of what it carries.
type carrier struct {
	label         string
	size          int64
	assets, users int // users have it as a base
	list          *wire.Reader
	name          []byte // of the entry at hand, or nil at the end
	stored        int64
}

func (c *carrier) advance() {
	if c.name = nil; len(c.list.Rest()) > 0 {
		c.name, c.stored = c.list.Bytes(), c.list.Int64()
	}
}

// findShared compares the paks among a request's outputs, which have been built.
func (b *builder) findShared(t *memo.Task, outputs []buildlog.Output, files []*file) (all []buildlog.Shared, err error) {
	byPlatform := map[string][]*memo.Node{}
	var platforms []string
	for i, f := range files {
		p := outputs[i].Platform
		if outputs[i].Assets >= 0 && !slices.Contains(byPlatform[p], b.nodeOf(f)) && b.nodeOf(f).Key()[0] == packNode {
			if byPlatform[p] = append(byPlatform[p], b.nodeOf(f)); len(byPlatform[p]) == 2 {
				platforms = append(platforms, p)
			}
		}
	}
	for _, platform := range platforms {
		nodes := byPlatform[platform]
		if err := joined(t.NeedAll(nodes)); err != nil {
			return nil, err
		}
		carriers, users := make([]*carrier, len(nodes)), map[memo.ID]int{}
		for i, n := range nodes {
			r := wire.NewReader(n.Key()[1:])
			s, p := decodeSpecHead(r), planOf(n, false)
			carriers[i] = &carrier{label: s.label.String(), size: blobOf(n, 0).Size, assets: p.assets, list: wire.NewReader(p.shareable)}
			for _, base := range wire.Get(r, (*file).get) {
				users[base.action]++
			}
		}
		for i, n := range nodes {
			carriers[i].users = users[n.ID()]
		}
		all = append(all, b.compare(platform, carriers)...)
	}
	slices.SortStableFunc(all, func(x, y buildlog.Shared) int { return cmp.Compare(y.Size, x.Size) })
	return all, nil
}

// compare merges the carriers' lists, which are sorted, so that only a name that is
// shared costs memory.
func (b *builder) compare(platform string, carriers []*carrier) (all []buildlog.Shared) {
	type repeat struct {
		name  []byte
		saved int64
	}
	type group struct {
		carriers []*carrier
		repeats  []repeat
	}
	var groups []*group
	var queue []*carrier // by the name at hand, and then by label
	enqueue := func(c *carrier) {
		if c.advance(); c.name != nil {
			at, _ := slices.BinarySearchFunc(queue, c, func(x, y *carrier) int {
				return cmp.Or(bytes.Compare(x.name, y.name), strings.Compare(x.label, y.label))
			})
			queue = slices.Insert(queue, at, c)
		}
	}
	for _, c := range carriers {
		enqueue(c)
	}
	byLabels := map[string]*group{}
	var same []*carrier
	var labels wire.Writer
	for len(queue) > 1 {
		b.Pause()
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
				labels.Text(c.label)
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
		s := buildlog.Shared{Platform: platform, Base: bestBase(g.carriers, len(g.repeats)).label, Count: len(g.repeats)}
		for _, c := range g.carriers {
			s.Paks = append(s.Paks, c.label)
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
func bestBase(carriers []*carrier, shared int) *carrier {
	if i := slices.IndexFunc(carriers, func(c *carrier) bool { return c.assets == shared }); i >= 0 {
		return carriers[i]
	}
	return slices.MaxFunc(carriers, func(x, y *carrier) int { return cmp.Or(x.users-y.users, cmp.Compare(x.size, y.size)) })
}
