package reload

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/pak"
)

// difference is what is known of how a game differs from the catalog.
type difference struct {
	has        map[pak.ID]held
	follows    map[string]bool // by path, for each pak that has been considered
	swept      bool            // all that it has was compared with a whole catalog
	due        map[pak.ID]bool // the assets that may differ
	unsendable map[*Asset]bool
	asked      map[*Asset]bool // what was unsendable before the last survey
}

// paksOf returns the paks of the game's platform, those that it follows first.
func (g *game) paksOf(c *catalog) (paks []*listing, err error) {
	var built []string
	for _, l := range c.paks {
		if g.platform == "" && l.bigEndian == g.bigEndian {
			g.platform = l.platform
		}
		if built = append(built, l.platform+endianNote(l.bigEndian)); l.platform == g.platform && l.bigEndian == g.bigEndian {
			paks = append(paks, l)
		}
	}
	switch {
	case len(paks) > 0 || !c.whole: // The build may not have got as far as the game's.
		return paks, nil
	case len(built) == 0:
		return nil, refuse(wrongPlatform, "abuild watch builds no pak: give it the label of one")
	}
	slices.Sort(built)
	return nil, refuse(wrongPlatform, "the game is for %.100s%s, and abuild watch builds for %s: start it with the game's --platform",
		cmp.Or(g.platform, "any platform"), endianNote(g.bigEndian), strings.Join(slices.Compact(built), ", "))
}

func endianNote(big bool) string {
	if big {
		return " (big-endian)"
	}
	return ""
}

// take notes which assets the news makes worth a look, and puts the followed paks first.
func (g *game) take(n news, paks []*listing) {
	if g.follows == nil {
		g.follows, g.due = map[string]bool{}, map[pak.ID]bool{}
	}
	if n.surveyed {
		g.asked, g.unsendable = g.unsendable, map[*Asset]bool{}
	}
	for at := range n.marked {
		if _, ours := g.follows[at.pak]; ours {
			g.due[at.id] = true
		}
	}
	isNamed := func(l *listing) bool { return slices.Contains(g.mounts, path.Base(l.path)) }
	anyNamed := slices.ContainsFunc(paks, isNamed)
	for _, l := range paks {
		if _, considered := g.follows[l.path]; considered {
			continue
		}
		g.swept = false
		shared := 0
		for id := range l.assets {
			if _, ok := g.has[id]; ok {
				shared++
			}
			g.due[id] = true
		}
		g.follows[l.path] = isNamed(l) || !anyNamed && (len(paks) == 1 || 2*shared >= len(l.assets))
		for at := range n.recent {
			if at.pak == l.path {
				g.due[at.id] = true
			}
		}
	}
	if n.whole && !g.swept {
		g.swept = true
		ours := make([]bool, len(g.mounts))
		for i, name := range g.mounts {
			ours[i] = slices.ContainsFunc(paks, func(l *listing) bool { return path.Base(l.path) == name })
		}
		for id, h := range g.has {
			if h.mount == fromWatch || ours[h.mount] {
				g.due[id] = true
			}
		}
	}
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(paks, func(x, y *listing) int { return rank[g.follows[x.path]] - rank[g.follows[y.path]] })
}

type batch struct {
	assets  []*Asset
	removed []pak.ID
}

// find returns what the game should have under an ID. Paks may differ in that, and then
// the game stays with the mount that won, unless that has only a leftover.
func (g *game) find(c *catalog, paks []*listing, id pak.ID) (found *Asset, in *listing) {
	h, has := g.has[id]
	best := -1
	for _, l := range paks {
		a, rank := c.find(l, id), 0
		if a == nil {
			continue
		}
		if !l.kept[id] {
			rank += 2
		}
		if mount := slices.Index(g.mounts, path.Base(l.path)); has && mount >= 0 && (h.mount == uint32(mount) || h.mount == fromWatch && g.same(h, a)) {
			rank++
			h.mount = uint32(mount)
			g.has[id] = h
		}
		if rank > best {
			found, in, best = a, l, rank
		}
	}
	return found, in
}

// batch returns what can be sent now. All that it must hold back stays due.
func (g *game) batch(c *catalog, paks []*listing) (b batch) {
	chosen := map[pak.ID]*Asset{}
	var queue []*Asset
	for id := range g.due {
		a, l := g.find(c, paks, id)
		switch h, has := g.has[id]; {
		case a == nil && has:
			b.removed = append(b.removed, id)
		case a != nil && (has && !g.same(h, a) || !has && g.follows[l.path]):
			chosen[id], queue = a, append(queue, a)
		default:
			delete(g.due, id)
		}
	}
	// An asset waits for any that it needs, that the game lacks, and that cannot be sent.
	var blocked []pak.ID
	needers := map[pak.ID][]pak.ID{}
	for i := 0; i < len(queue); i++ {
		a := queue[i]
		if info, err := os.Stat(a.File); err != nil || info.Size() != a.Size {
			g.lose(a)
		}
		if g.unsendable[a] {
			blocked = append(blocked, a.ID)
		}
		for _, r := range a.References {
			if _, has := g.has[r.ID]; has || r.Mode == pak.External {
				continue
			}
			needers[r.ID] = append(needers[r.ID], a.ID)
			if needed, _ := g.find(c, paks, r.ID); needed == nil && slices.ContainsFunc(paks, func(l *listing) bool { return l.failed[r.ID] }) {
				blocked = append(blocked, a.ID)
			} else if needed != nil && chosen[r.ID] == nil {
				chosen[r.ID], queue = needed, append(queue, needed)
			}
		}
	}
	for i := 0; i < len(blocked); i++ {
		if id := blocked[i]; chosen[id] != nil {
			delete(chosen, id)
			blocked = append(blocked, needers[id]...)
		}
	}
	b.assets = slices.SortedFunc(maps.Values(chosen), func(x, y *Asset) int { return strings.Compare(x.Name, y.Name) })
	slices.Sort(b.removed)
	return b
}

func (g *game) same(h held, a *Asset) bool {
	if h.checksum != a.Checksum {
		if plain, _ := g.plain.Load(h.checksum); plain != a.Checksum {
			return false
		}
	}
	return h.shape == a.shape()
}

func (d *difference) commit(b batch) {
	for _, a := range b.assets {
		h, had := d.has[a.ID]
		if !had {
			h.mount = fromWatch
		}
		d.has[a.ID] = held{a.Checksum, a.shape(), h.mount}
		delete(d.due, a.ID)
	}
	for _, id := range b.removed {
		delete(d.has, id)
		delete(d.due, id)
	}
	d.due = maps.Collect(maps.All(d.due)) // A map that was once large stays slow to walk.
}
