package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook/strip"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/pak"
)

// Paks follows references from a pak into its bases, which it opens only
// when one leads there.
type Paks struct {
	paths   []string // the pak, those that the user gave, then the bases found so far
	patches []string // over the first
	readers []pakfile.File
	isPatch bool     // the first is, with nothing under it
	loaded  int64    // bytes
	missing []string // bases that were not found
	assets  map[pak.ID]*model.Asset

	Warnings diag.List
}

// Open takes a pak, patches over it, and other paks to look in. It reads nothing yet.
func Open(path string, patches, bases []string) *Paks {
	return &Paks{paths: append([]string{path}, bases...), patches: patches, assets: map[pak.ID]*model.Asset{}}
}

// Load reads the entry of the first pak that a user named.
func (f *Paks) Load(ctx context.Context, name string) (*model.Asset, pak.Entry, error) {
	r, err := f.reader(0)
	if err != nil {
		return nil, pak.Entry{}, err
	}
	e, err := pakfile.Find(r, name)
	if err == nil && f.assets[e.ID] == nil {
		f.assets[e.ID], err = f.load(ctx, 0, e)
	}
	return f.assets[e.ID], e, err
}

// Close closes every pak that was opened.
func (f *Paks) Close() {
	for _, r := range f.readers {
		r.Close()
	}
}

// reader returns the pak at paths[i], and adds its bases to paths. The paks
// before it must have been asked for.
func (f *Paks) reader(i int) (*pak.Reader, error) {
	if i < len(f.readers) {
		return f.readers[i].Reader, nil
	}
	var patches []string
	if i == 0 {
		patches = f.patches
	}
	r, err := pakfile.Open(f.paths[i], patches)
	if err != nil {
		return nil, err
	}
	f.readers = append(f.readers, r)
	if info, err := r.Info(); i == 0 && err == nil {
		f.isPatch = info.Patch != nil
	}
	o, err := r.Options()
	if err != nil {
		return nil, pakfile.About(f.paths[i], err)
	}
	for _, base := range o.Bases {
		if path := findBase(f.paths[i], base); path == "" {
			f.missing = append(f.missing, pakfile.Printable(base))
		} else if !slices.Contains(f.paths, path) {
			f.paths = append(f.paths, path)
		}
	}
	return r.Reader, nil
}

// findBase looks where a build puts a base, which is below one of the folders
// above the pak, and then beside the pak, where a game may ship it.
func findBase(pakPath, base string) string {
	pakPath, err := filepath.Abs(pakPath)
	if err != nil {
		return ""
	}
	var places []string
	beside, _ := os.ReadDir(filepath.Dir(pakPath))
	for _, e := range beside {
		if strip.Hash(e.Name()) == base {
			base = e.Name()
		}
	}
	for dir := pakPath; filepath.IsLocal(base) && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		places = append(places, filepath.Join(dir, base))
	}
	for _, path := range append(places, filepath.Join(filepath.Dir(pakPath), filepath.Base(base))) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != pakPath {
			return path
		}
	}
	return ""
}

// load reads an entry of the pak at paths[i].
func (f *Paks) load(ctx context.Context, i int, e pak.Entry) (*model.Asset, error) {
	// Any number of entries may share a few compressed bytes.
	if f.loaded += e.Size; f.loaded > math.MaxUint32 {
		return nil, diag.Errorf(f.paths[i], "an export reads less than 4 GiB, and %s takes it past that", pakfile.Printable(e.String())).
			WithFix("export a smaller part, or print an entry's bytes with `abuild pak cat`")
	}
	// The stored size is known to fit the file, and the other is only a claim.
	data := bytes.NewBuffer(make([]byte, 0, e.StoredSize))
	if err := f.readers[i].Copy(ctx, data, e); err != nil {
		return nil, pakfile.About(f.paths[i], err)
	}
	return &model.Asset{Name: e.String(), Type: e.Type, Data: data.Bytes(), Reference: func(slot int) (*model.Asset, error) {
		if slot < 0 || slot >= len(e.References) {
			return nil, fmt.Errorf("it uses reference %d, and has %d", slot, len(e.References))
		}
		return f.follow(ctx, e.References[slot])
	}}, nil
}

// follow returns the asset that ref names, or else warns and returns nil.
func (f *Paks) follow(ctx context.Context, ref pak.Reference) (*model.Asset, error) {
	if a, done := f.assets[ref.ID]; done {
		return a, nil
	}
	var a *model.Asset
	for i := 0; i < len(f.paths) && a == nil; i++ {
		r, err := f.reader(i)
		if err != nil {
			return nil, err
		}
		e, err := r.Find(ref.ID)
		if err == nil {
			a, err = f.load(ctx, i, e)
		}
		if err != nil && !errors.Is(err, pak.ErrNotFound) {
			return nil, pakfile.About(f.paths[i], err)
		}
	}
	if a == nil {
		w := diag.Errorf(f.paths[0], "%s is in another pak, and is left out", pakfile.Printable(ref.String())).WithFix("name that pak with --base")
		if f.isPatch {
			w.Fix = "this is a patch: give the pak that it applies to, and then the patch with --patch"
		} else if len(f.missing) > 0 {
			const mostShown = 8
			w.Notes = []string{"bases not found: " + strings.Join(f.missing[:min(len(f.missing), mostShown)], ", ")}
		}
		f.Warnings = append(f.Warnings, w)
	}
	f.assets[ref.ID] = a
	return a, nil
}
