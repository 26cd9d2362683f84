package pak

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// Patch is what a patch has that a whole pak does not.
type Patch struct {
	Old, New [16]byte // the checksums of the pak that it applies to, and of the result
	Deleted  []ID     // ascending

	oldDigest, newDigest digest
}

// Change is an entry that two paks do not have alike.
type Change struct {
	Old *Entry // nil if it was added
	New *Entry // nil if it was removed
}

func (c Change) entry() *Entry { return cmp.Or(c.New, c.Old) }

// Diff lists the entries that differ in anything but their offsets, in order of
// name, or of ID where there are no names. It reads the indexes alone.
func Diff(older, newer *Reader) ([]Change, error) {
	before, after, err := bothEntries(older, newer)
	if err != nil {
		return nil, err
	}
	changes := diff(before, after, func(Change) bool { return true })
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.entry().String(), b.entry().String()) })
	return changes, nil
}

func bothEntries(older, newer *Reader) (before, after []Entry, err error) {
	if before, err = older.wholeEntries(); err == nil {
		after, err = newer.wholeEntries()
	}
	return before, after, err
}

func (r *Reader) wholeEntries() ([]Entry, error) {
	if err := r.checkWhole(); err != nil {
		return nil, err
	}
	entries, err := r.Entries()
	return entries, r.named(err)
}

func (r *Reader) checkWhole() error {
	if r.chain != nil || !r.index.isPatch() {
		return nil
	}
	return r.named(diag.Errorf("", "this is a patch, and a whole pak is needed").
		WithFix("give the pak that it applies to, and then the patch with --patch"))
}

// diff gives the changed and added entries in after's order, and then the removed
// ones. sameBytes has the last word on two entries whose rows agree.
func diff(before, after []Entry, sameBytes func(Change) bool) (changes []Change) {
	byID := newTable(len(before), func(i int) ID { return before[i].ID })
	for i := range before {
		byID.add(i)
	}
	kept := make([]bool, len(before))
	for i := range after {
		c := Change{New: &after[i]}
		if k := byID.find(c.New.ID); k >= 0 {
			c.Old, kept[k] = &before[k], true
		}
		if c.Old == nil || !sameRow(c.Old, c.New) || !sameBytes(c) {
			changes = append(changes, c)
		}
	}
	for k := range before {
		if !kept[k] {
			changes = append(changes, Change{Old: &before[k]})
		}
	}
	return changes
}

func sameRow(a, b *Entry) bool {
	return a.Name == b.Name && a.GUID == b.GUID && a.Type == b.Type && a.Size == b.Size && a.StoredSize == b.StoredSize &&
		a.Compression == b.Compression && a.Checksum == b.Checksum &&
		slices.EqualFunc(a.References, b.References, func(a, b Reference) bool { return a.ID == b.ID && a.Mode == b.Mode })
}

// WritePatch verifies two paks, and writes the patch with which the older reads
// as the newer. The older may be a pak with patches, which gives the same bytes as
// the pak that those read as. Signatures on either make no difference.
func WritePatch(ctx context.Context, w io.Writer, older, newer *Reader) error {
	before, after, err := bothEntries(older, newer)
	switch {
	case err != nil:
		return err
	case newer.chain != nil:
		return diag.Errorf("", "a patch leads to a whole pak, not to a pak with patches")
	case older.index.BigEndian != newer.index.BigEndian:
		return newer.named(diag.Errorf("", "the two paks differ in byte order").WithFix("make a patch for each platform"))
	}
	from, err := older.asChain().prove(ctx, nil, true)
	if err != nil {
		return err
	}
	to, err := newer.asChain().prove(ctx, nil, true)
	if err != nil {
		return err
	}
	patch := &Patch{Old: older.asChain().checksum(), New: newer.index.Checksum, oldDigest: from.digest, newDigest: to.digest}
	var entries []Entry
	// Content can be made to keep its checksum, and must not stay behind for that.
	for _, c := range diff(before, after, func(c Change) bool { return bytes.Equal(from.hashesOf(c.Old), to.hashesOf(c.New)) }) {
		if c.New != nil {
			entries = append(entries, *c.New)
		} else {
			patch.Deleted = append(patch.Deleted, c.Old.ID)
		}
	}
	slices.Sort(patch.Deleted)
	outside, known := outsideNames(after), outsideNames(before)
	maps.DeleteFunc(outside, func(id ID, name string) bool { return known[id] == name })

	o, err := newer.Options()
	if err != nil {
		return newer.named(err)
	}
	o.Alignment, o.PageSize = min(o.Alignment, defaultAlignment), 0
	l, err := encode(o, rowsOf(entries), outside, patch)
	if err != nil {
		return err
	}
	return l.write(w, entries, func(i int) error { return newer.copyStored(ctx, w, entries[i]) })
}

// rowsOf is for entries that were read from a pak, and so have their IDs and their order.
func rowsOf(entries []Entry) []row {
	rows := make([]row, len(entries))
	for i := range entries {
		rows[i] = row{&entries[i], entries[i].Name, entries[i].ID, i}
	}
	return rows
}

// outsideNames gives what entries refer to by name and do not include.
func outsideNames(entries []Entry) map[ID]string {
	names := map[ID]string{}
	for _, e := range entries {
		for _, ref := range e.References {
			if ref.Name != "" {
				names[ref.ID] = ref.Name
			}
		}
	}
	for _, e := range entries {
		delete(names, e.ID)
	}
	return names
}

// patch reads the fields of a patch, and gives nil for a whole pak.
func (x *index) patch() (*Patch, error) {
	if !x.isPatch() {
		return nil, nil
	}
	c := x.cursor()
	digests := c.read(c.digests, 0, c.digests.size)
	p := &Patch{Old: x.OldChecksum, New: x.NewChecksum}
	for i := int64(0); i < int64(x.Deleted) && c.err == nil; i++ {
		p.Deleted = append(p.Deleted, ID(c.u64(c.deletedIDs, i)))
	}
	if c.err != nil {
		return nil, c.err
	}
	p.oldDigest, p.newDigest = digest(digests), digest(digests[len(digest{}):])
	return p, nil
}

// verifyPatch checks the parts of a patch's index that its rows do not decide,
// and returns its outside names.
func (x *index) verifyPatch(p *Patch) (map[ID]string, error) {
	c := x.cursor()
	for i, id := range p.Deleted {
		if i > 0 && id <= p.Deleted[i-1] || c.findID(id) >= 0 {
			c.fail("the deleted ID %s is out of order, or is an entry's too", id)
		}
	}
	outside := map[ID]string{}
	for i := int64(0); i < int64(x.Outside) && c.err == nil; i++ {
		name := c.name(int64(x.Entries) + i)
		if outside[IDOf(name)] = name; name == "" || !validText(name) || c.findID(IDOf(name)) >= 0 {
			c.fail("%q cannot name an asset outside the patch", name)
		}
	}
	return outside, c.err
}
