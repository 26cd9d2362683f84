package report

import (
	"cmp"
	"slices"

	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/pak"
)

// Compare returns how a pak differs from an older one, whose file has this name and size.
// Either may have had its names stripped.
func Compare(older *pak.Reader, name string, size int64, p *inventory.Pak) (*Change, error) {
	newer, err := indexOf(p)
	if err != nil {
		return nil, err
	}
	changes, err := pak.Diff(older, newer)
	if err != nil {
		return nil, err
	}
	names := make(map[pak.ID]string, len(p.Assets))
	for i := range p.Assets {
		names[pak.IDOf(p.Assets[i].Name)] = p.Assets[i].Name
	}
	c := &Change{Against: name, OldSize: size, Assets: []Changed{}}
	for _, d := range changes {
		switch {
		case d.New == nil:
			c.Assets = append(c.Assets, Changed{d.Old.String(), d.Old.Type, "removed", d.Old.StoredSize, 0})
		case d.Old == nil:
			c.Assets = append(c.Assets, Changed{names[d.New.ID], d.New.Type, "added", 0, d.New.StoredSize})
		case !alike(d.Old, d.New):
			c.Assets = append(c.Assets, Changed{names[d.New.ID], d.New.Type, "changed", d.Old.StoredSize, d.New.StoredSize})
		}
	}
	moved := func(a Changed) int64 { return max(a.StoredSize-a.OldStoredSize, a.OldStoredSize-a.StoredSize) }
	slices.SortFunc(c.Assets, func(x, y Changed) int { return cmp.Or(cmp.Compare(moved(y), moved(x)), cmp.Compare(x.Name, y.Name)) })
	return c, nil
}

// alike reports whether two entries differ in no more than having names.
func alike(a, b *pak.Entry) bool {
	return a.Checksum == b.Checksum && a.Compression == b.Compression && a.Type == b.Type && a.GUID == b.GUID &&
		slices.EqualFunc(a.References, b.References, func(x, y pak.Reference) bool { return x.ID == y.ID && x.Mode == y.Mode })
}
