package pak

import "fmt"

func (c *cursor) found(i int64) (Entry, error) {
	if c.err == nil && i < 0 {
		return Entry{}, ErrNotFound
	}
	if e := newDecoder(c).entry(i); c.err == nil {
		return e, nil
	}
	return Entry{}, c.err
}

// decoder turns rows into entries. It keeps one copy of each string that they
// share, so that they take memory in proportion to the index.
type decoder struct {
	*cursor
	types map[uint32]string
	names map[ID]string
}

func newDecoder(c *cursor) *decoder { return &decoder{c, map[uint32]string{}, map[ID]string{}} }

func (d *decoder) entry(i int64) Entry {
	b := d.read(d.rows, rowSize*i, rowSize)
	if d.err != nil {
		return Entry{}
	}
	e := Entry{
		Name:        d.name(i),
		ID:          ID(d.bytes.Uint64(b[rowID:])),
		GUID:        GUID(b[rowGUID:]),
		Type:        d.typeName(d.bytes.Uint32(b[rowType:])),
		Offset:      int64(d.u64(d.offsets, i)),
		Size:        int64(d.bytes.Uint64(b[rowPlainSize:])),
		StoredSize:  int64(d.bytes.Uint64(b[rowStoredSize:])),
		Compression: Compression(b[rowCompression]),
		Checksum:    [16]byte(b[rowChecksum:]),
		References:  d.references(i),
	}
	switch {
	case d.err != nil:
	case e.Compression > Zstd || b[rowFlags] != 0:
		d.err = fmt.Errorf("%s has compression %d and flags %#x, which need a newer abuild", e, e.Compression, b[rowFlags])
	case !validSizes(&e) || e.Offset < d.headEnd || e.Offset > int64(d.FileSize)-e.StoredSize:
		d.fail("%s has an impossible offset or size", e)
	}
	return e
}

func (d *decoder) typeName(n uint32) string {
	name, ok := d.types[n]
	if !ok {
		name = d.label(1 + int64(d.Bases) + int64(n))
		d.types[n] = name
	}
	return name
}

func (d *decoder) references(i int64) []Reference {
	ids, modes := d.run(d.refStarts, d.refIDs, i, 8), d.run(d.refStarts, d.refModes, i, 1)
	if len(modes) == 0 {
		return nil
	}
	refs := make([]Reference, len(modes))
	for k, mode := range modes {
		if Mode(mode) > External {
			d.fail("a reference has the unknown mode %d", mode)
		}
		id := ID(d.bytes.Uint64(ids[8*k:]))
		name, ok := d.names[id]
		if !ok {
			name = d.nameOf(id)
			d.names[id] = name
		}
		refs[k] = Reference{name, id, Mode(mode)}
	}
	return refs
}
