package pak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// chain reads a pak and its patches as one.
type chain struct {
	files []*Reader // the top patch first, and the whole pak last
	count int
}

// Apply returns a Reader of r with a patch over it, which reads as the pak that
// the patch leads to. It refuses a patch for any other pak. An entry's offset is
// then in the file that holds it, and entries with no names are in no set order.
// Both readers must stay open, and are the caller's to close.
func (r *Reader) Apply(patch *Reader) (*Reader, error) {
	if err := r.checkWhole(); err != nil {
		return nil, err
	}
	under := r.asChain()
	count, err := under.countWith(patch)
	if err != nil {
		return nil, patch.named(err)
	}
	c := &chain{files: slices.Concat([]*Reader{patch}, under.files), count: count}
	return &Reader{index: patch.index, chain: c}, nil
}

func (r *Reader) asChain() *chain {
	if r.chain != nil {
		return r.chain
	}
	return &chain{files: []*Reader{r}, count: r.Len()}
}

// named says which file an error is about, unless it says so already.
func (r *Reader) named(err error) error {
	if _, has := errors.AsType[*fs.PathError](err); has || err == nil || r.path == "" {
		return err
	}
	return &fs.PathError{Op: "read", Path: r.path, Err: err}
}

// checksum is that of the pak that c reads as.
func (c *chain) checksum() [16]byte {
	if top := c.files[0].index; top.isPatch() {
		return top.NewChecksum
	}
	return c.files[0].index.Checksum
}

// countWith checks that a patch fits, and returns how many entries c then has.
func (c *chain) countWith(patch *Reader) (int, error) {
	x := patch.index
	switch {
	case patch.chain != nil || !x.isPatch():
		return 0, diag.Errorf("", "this is a whole pak, not a patch").WithFix("`abuild pak patch OLD NEW -o PATCH` makes one")
	case x.OldChecksum != c.checksum() && x.NewChecksum == c.checksum():
		return 0, diag.Errorf("", "the pak already has this patch's changes").WithFix("leave the patch out")
	case x.OldChecksum != c.checksum() || x.BigEndian != c.files[0].index.BigEndian:
		return 0, diag.Errorf("", "this patch is for the pak with checksum %x, not for one with %x", x.OldChecksum, c.checksum()).
			WithFix("give the pak that it was made from, and its patches in their order")
	}
	p, err := x.patch()
	if err != nil {
		return 0, err
	}
	entries, err := patch.Entries()
	if err != nil {
		return 0, err
	}
	count := c.count - len(p.Deleted)
	for _, id := range p.Deleted {
		if _, _, err := c.locate(id); errors.Is(err, ErrNotFound) {
			return 0, damaged("the patch deletes %s, which the pak does not hold", id)
		} else if err != nil {
			return 0, err
		}
	}
	for _, e := range entries {
		if _, _, err := c.locate(e.ID); errors.Is(err, ErrNotFound) {
			count++
		} else if err != nil {
			return 0, err
		}
	}
	return max(count, 0), nil
}

// locate returns the number of the file that holds an ID, and its row there.
func (c *chain) locate(id ID) (file int, row int64, err error) {
	for i, f := range c.files {
		at := f.index.cursor()
		row, deleted := at.findID(id), at.search(at.deletedIDs, id) >= 0
		switch {
		case at.err != nil:
			return 0, 0, f.named(at.err)
		case row >= 0:
			return i, row, nil
		case deleted:
			return 0, 0, ErrNotFound
		}
	}
	return 0, 0, ErrNotFound
}

func (c *chain) find(id ID) (Entry, error) {
	file, row, err := c.locate(id)
	if err != nil {
		return Entry{}, err
	}
	e, err := c.files[file].index.cursor().found(row)
	if err != nil {
		return Entry{}, c.files[file].named(err)
	}
	return e, c.nameReferences(&e, map[ID]string{})
}

func (c *chain) findGUID(g GUID) (Entry, error) {
	for _, f := range c.files {
		e, err := f.FindGUID(g)
		if err == nil {
			// A patch above may have deleted the entry, or given it another GUID.
			e, err = c.find(e.ID)
		}
		switch {
		case err == nil && e.GUID == g:
			return e, nil
		case err != nil && !errors.Is(err, ErrNotFound):
			return Entry{}, f.named(err)
		}
	}
	return Entry{}, ErrNotFound
}

// nameReferences fills in the names that other files hold, and keeps them in known.
func (c *chain) nameReferences(e *Entry, known map[ID]string) error {
	if c.files[0].index.stripped() {
		return nil
	}
	for k, ref := range e.References {
		for i := 0; i < len(c.files) && known[ref.ID] == ""; i++ {
			at := c.files[i].index.cursor()
			if known[ref.ID] = at.nameOf(ref.ID); at.err != nil {
				return c.files[i].named(at.err)
			}
		}
		e.References[k].Name = known[ref.ID]
	}
	return nil
}

func (c *chain) entries() ([]Entry, error) {
	var all []Entry
	names := map[ID]string{}
	for i, f := range slices.Backward(c.files) {
		own, err := f.Entries()
		if err != nil {
			return nil, f.named(err)
		}
		for _, e := range own {
			file, _, err := c.locate(e.ID)
			if err == nil && file == i {
				err = c.nameReferences(&e, names)
				all = append(all, e)
			}
			if err != nil && !errors.Is(err, ErrNotFound) {
				return nil, err
			}
		}
	}
	if len(all) != c.count {
		return nil, damaged("the pak and its patches list %d entries where they should have %d", len(all), c.count)
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

func (c *chain) copy(ctx context.Context, w io.Writer, e Entry) error {
	file, _, err := c.locate(e.ID)
	if err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	return c.files[file].named(c.files[file].Copy(ctx, w, e))
}
