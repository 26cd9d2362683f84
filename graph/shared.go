package graph

import (
	"cmp"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/overlap"
	"github.com/abuild/abuild/graph/internal/plan"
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

// findShared compares the paks among a request's outputs, which have been built.
func (b *builder) findShared(t *memo.Task, outputs []buildlog.Output, files []*plan.File) (all []buildlog.Shared, err error) {
	byPlatform := map[string][]*memo.Node{}
	var platforms []string
	for i, f := range files {
		p := outputs[i].Platform
		if n := b.packNodeOf(f); n != nil && !slices.Contains(byPlatform[p], n) {
			if byPlatform[p] = append(byPlatform[p], n); len(byPlatform[p]) == 2 {
				platforms = append(platforms, p)
			}
		}
	}
	for _, platform := range platforms {
		nodes := byPlatform[platform]
		if err := joined(t.NeedAll(nodes)); err != nil {
			return nil, err
		}
		carriers, users := make([]*overlap.Carrier, len(nodes)), map[memo.ID]int{}
		for i, n := range nodes {
			s, p := plan.GetSpecHead(wire.NewReader(n.Key()[1:])), planOf(n, false)
			carriers[i] = &overlap.Carrier{Label: s.Label.String(), Size: blobOf(n, 0).Size, Assets: p.assets, List: wire.NewReader(p.shareable)}
			for _, base := range s.Inputs {
				users[base.Action]++
			}
		}
		for i, n := range nodes {
			carriers[i].Users = users[n.ID()]
		}
		all = append(all, overlap.Compare(platform, carriers, b.Pause)...)
	}
	slices.SortStableFunc(all, func(x, y buildlog.Shared) int { return cmp.Compare(y.Size, x.Size) })
	return all, nil
}
