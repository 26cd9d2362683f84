package packer

import (
	"context"
	"io"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/cook/strip"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/pak"
)

// basePak is a pak that another leaves its assets to, or a patch of one.
type basePak struct {
	name    string
	reader  *pak.Reader
	info    pak.Info
	options pak.Options
	entries []pak.Entry
	byID    map[pak.ID]*pak.Entry
}

func (packer) ReadBase(name string, file *io.SectionReader) (packing.Base, error) {
	r, err := pak.NewReader(file, file.Size())
	if err != nil {
		return nil, err
	}
	return readBase(name, r)
}

func readBase(name string, r *pak.Reader) (_ packing.Base, err error) {
	b := &basePak{name: name, reader: r, byID: make(map[pak.ID]*pak.Entry, r.Len())}
	if b.info, err = r.Info(); err != nil {
		return nil, err
	}
	if b.options, err = r.Options(); err != nil {
		return nil, err
	}
	b.entries, err = r.Entries()
	for i := range b.entries {
		b.byID[b.entries[i].ID] = &b.entries[i]
	}
	return b, err
}

func (b *basePak) Bases() []string { return b.options.Bases }

func (b *basePak) Calls(name string) string { return baseLabel(name, b.options.StripNames) }

// baseLabel is what a pak's header calls a base. Without names it is the ID of the file's
// name, by which the runtime can still tell whether the base is mounted.
func baseLabel(name string, stripped bool) string {
	if stripped {
		return strip.Hash(path.Base(name))
	}
	return name
}

func (b *basePak) Platform() string { return b.options.Platform }

func (b *basePak) IsPatch() bool { return b.info.Patch != nil }

func (b *basePak) Apply(patch packing.Base) (packing.Base, error) {
	over := patch.(*basePak)
	if over.info.Patch.Old != b.info.Checksum {
		return nil, nil
	}
	r, err := b.reader.Apply(over.reader)
	if err != nil {
		return nil, diag.Errorf(over.name, "%v", err)
	}
	return readBase(b.name, r)
}

// Has leaves another name with the same ID for Lay to refuse.
func (b *basePak) Has(name string) bool {
	found := b.byID[pak.IDOf(name)]
	return found != nil && (found.Name == name || found.Name == "")
}

func (b *basePak) Holds(ctx context.Context, a *packing.Entry) (bool, error) {
	e := b.byID[pak.IDOf(a.Name)]
	if e == nil || e.Type != a.Type || e.Size != a.Size || !slices.EqualFunc(e.References, a.References, func(x pak.Reference, y packing.Reference) bool {
		return x.ID == pak.IDOf(y.Name) && x.Mode.String() == y.Mode
	}) {
		return false, nil
	}
	if e.Compression == pak.None {
		return e.Checksum == a.Stored.Digest, nil
	}
	sum := xxh3.New()
	if err := b.reader.Copy(ctx, sum, *e); err != nil {
		m := diag.From(err)
		m.File = b.name
		return false, m
	}
	return sum.Sum128().Bytes() == a.Stored.Digest, nil
}
