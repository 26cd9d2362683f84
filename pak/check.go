package pak

import (
	"slices"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/filename"
)

// checkRows holds rows to the rules of a pak, and returns the names of
// the assets outside it that they refer to. With allBases, inBases is all that
// the pak's bases hold, so an eager or lazy reference to anything else dangles.
func checkRows(rows []row, inBases []Entry, allBases bool) (outside map[ID]string, err error) {
	for _, r := range rows {
		if err := checkEntry(r.Entry); err != nil {
			return nil, err
		}
	}
	c := newCensus(rows, inBases)
	for i := range c.all {
		if err := c.add(i); err != nil {
			return nil, err
		}
	}
	outside = map[ID]string{}
	for _, r := range rows {
		for _, ref := range r.References {
			id := ref.id()
			i := c.byID.find(id)
			found, known := i >= 0, outside[id]
			if found && c.all[i].Name != "" {
				known = c.all[i].Name
			}
			switch {
			case known != "" && ref.Name != "" && known != ref.Name:
				return nil, sameID(known, ref.Name, id)
			case !found && allBases && ref.Mode != External:
				return nil, diag.Errorf("", "%s refers to %s, which is in neither the pak nor a base", r.Entry, ref)
			case (!found || i >= c.own) && ref.Name != "":
				outside[id] = ref.Name
			}
		}
	}
	return outside, nil
}

func checkEntry(e *Entry) error {
	switch {
	case !validText(e.Name):
		return diag.Errorf("", "%q cannot name an asset: it must be UTF-8 with no zero byte", e.Name).WithFix("rename it")
	case e.Type == "" || !validText(e.Type):
		return diag.Errorf("", "%s cannot have the type %q: it must be UTF-8 with no zero byte, and not empty", e, e.Type)
	case e.Compression > Zstd:
		return diag.Errorf("", "%s has the unknown compression %d", e, e.Compression)
	case !validSizes(e):
		return diag.Errorf("", "%s cannot hold %d bytes in %d with compression %s", e, e.Size, e.StoredSize, e.Compression)
	}
	for _, ref := range e.References {
		if ref.Mode > External || !validText(ref.Name) {
			return diag.Errorf("", "%s cannot refer to %q with mode %s", e, ref.Name, ref.Mode)
		}
	}
	return nil
}

func validSizes(e *Entry) bool {
	return min(e.Size, e.StoredSize) >= 0 && max(e.Size, e.StoredSize) <= maxSize &&
		(e.Compression != None || e.Size == e.StoredSize)
}

// census finds assets that a game could not tell apart.
type census struct {
	all    []row // the pak's own, then its bases'
	own    int
	byID   *table[ID]
	byGUID *table[GUID]
	byFold *table[string]
}

func newCensus(rows []row, inBases []Entry) *census {
	all := slices.Grow(slices.Clip(rows), len(inBases))
	for i := range inBases {
		e := &inBases[i]
		all = append(all, row{Entry: e, id: Reference{Name: e.Name, ID: e.ID}.id()})
	}
	return &census{
		all:    all,
		own:    len(rows),
		byID:   newTable(len(all), func(i int) ID { return all[i].id }),
		byGUID: newTable(len(all), func(i int) GUID { return all[i].GUID }),
		byFold: newTable(len(all), func(i int) string { return filename.FoldCase(all[i].Name) }),
	}
}

func (c *census) add(this int) error {
	r := c.all[this]
	if i := c.byID.add(this); i != this {
		if other := c.all[i].Name; other != r.Name && other != "" && r.Name != "" {
			return sameID(c.describe(i), c.describe(this), r.id)
		}
		if this < c.own {
			return diag.Errorf("", "two assets are named %s", r.Entry).WithFix("give one of them another asset_name")
		}
	}
	// One asset may be in several of the paks, so its own ID is no clash below.
	if r.Name != "" {
		if i := c.byFold.add(this); c.all[i].id != r.id {
			return diag.Errorf("", "%s and %s differ only in case", c.describe(i), c.describe(this)).
				WithFix("rename one: on Windows and macOS they are the same file")
		}
	}
	if i := c.byGUID.add(this); c.all[i].id != r.id {
		return diag.Errorf("", "%s and %s have the same GUID, %s", c.describe(i), c.describe(this), r.GUID).
			WithFix("if one was copied with its .meta file, run `abuild meta`, which gives the copy a GUID of its own")
	}
	return nil
}

func (c *census) describe(i int) string {
	if i >= c.own {
		return c.all[i].String() + " (in a base)"
	}
	return c.all[i].String()
}

func sameID(a, b string, id ID) error {
	return diag.Errorf("", "%s and %s have the same ID, %s", a, b, id).WithFix("rename one of them")
}
