package reload

import (
	"slices"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/pak"
)

// Pak is assets of one pak.
type Pak struct {
	Path      string // with slashes
	Platform  string
	BigEndian bool
	Assets    []Asset
	Failed    []pak.ID // assets that it needs, and that could not be made
}

// Asset is an entry of a pak, uncompressed.
type Asset struct {
	ID         pak.ID
	GUID       pak.GUID
	Name, Type string
	References []Reference
	Size       int64
	Checksum   digest.Digest
	File       string // has the payload, unless it has been changed or lost
}

// Reference is a slot of an asset.
type Reference struct {
	ID   pak.ID
	Mode pak.Mode
}

func (a *Asset) equals(b *Asset) bool {
	return b != nil && a.Checksum == b.Checksum && a.GUID == b.GUID && a.Type == b.Type && slices.Equal(a.References, b.References)
}

// catalog is what games should have. It never changes once games can see it: an update
// copies only the few assets that lie over the last survey's.
type catalog struct {
	revision int
	whole    bool // nothing failed, so what it lacks is in no pak
	paks     []*listing
	recent   map[place]update
}

// listing is a pak as of a survey.
type listing struct {
	path, platform string
	bigEndian      bool
	assets         map[pak.ID]*Asset
	failed         map[pak.ID]bool
	kept           map[pak.ID]bool // assets of an earlier survey that this one lacked
}

type place struct {
	pak string
	id  pak.ID
}

type update struct {
	asset    *Asset
	revision int
}

func (c *catalog) find(l *listing, id pak.ID) *Asset {
	if u, ok := c.recent[place{l.path, id}]; ok {
		return u.asset
	}
	return l.assets[id]
}

func (c *catalog) listing(path string) *listing {
	for _, l := range c.paks {
		if l.path == path {
			return l
		}
	}
	return nil
}

// next returns the catalog of a survey, with no recent assets, and where the
// listings differ. If the survey is not whole, what it lacks stays as it was.
func (c *catalog) next(revision int, paks []Pak, whole bool, pause func()) (next *catalog, changed []place) {
	next = &catalog{revision: revision, whole: whole}
	for _, p := range paks {
		l := &listing{p.Path, p.Platform, p.BigEndian, make(map[pak.ID]*Asset, len(p.Assets)), map[pak.ID]bool{}, map[pak.ID]bool{}}
		next.paks = append(next.paks, l)
		for _, id := range p.Failed {
			l.failed[id] = true
		}
		var before map[pak.ID]*Asset
		if old := c.listing(p.Path); old != nil {
			before = old.assets
		}
		for _, a := range p.Assets {
			if pause(); a.equals(before[a.ID]) && a.File == before[a.ID].File {
				l.assets[a.ID] = before[a.ID]
			} else {
				own := a // A pointer into the slice would keep all of it alive.
				l.assets[a.ID], changed = &own, append(changed, place{p.Path, a.ID})
			}
		}
		for id, a := range before {
			if pause(); l.assets[id] == nil && whole {
				changed = append(changed, place{p.Path, id})
			} else if l.assets[id] == nil {
				l.assets[id], l.kept[id] = a, true
			}
		}
	}
	for _, old := range c.paks {
		if next.listing(old.path) == nil && whole {
			for id := range old.assets {
				changed = append(changed, place{old.path, id})
			}
		} else if next.listing(old.path) == nil {
			next.paks = append(next.paks, old)
		}
	}
	return next, changed
}

// inherit keeps the recent assets that the survey has not superseded: those of a later
// revision, and those that it failed to make. It returns the rest.
func (c *catalog) inherit(before *catalog, paks []Pak) (dropped []place) {
	c.recent = map[place]update{}
	for at, u := range before.recent {
		l := c.listing(at.pak)
		surveyed := slices.ContainsFunc(paks, func(p Pak) bool { return p.Path == at.pak })
		if l != nil && (u.revision > c.revision || !c.whole && (!surveyed || l.kept[at.id] || l.assets[at.id] == nil)) {
			c.recent[at] = u
		} else {
			dropped = append(dropped, at)
		}
	}
	return dropped
}
