package graph

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/packing"
)

// baseSet is a pak's bases, each read through its patches.
type baseSet struct {
	bases    []packing.Base
	contents []content // of each base, and then of the patches
	warnings diag.List
}

// confirmed returns the error of reading the bases, unless one has moved meanwhile.
func (s *baseSet) confirmed(b *builder, err error) error {
	return cmp.Or(b.confirm(s.contents, err != nil), err)
}

// readBases reads the indexes of a pak's bases.
func (b *builder) readBases(t *memo.Task, v plan.Variant, files []plan.File) ([]packing.Base, []content, error) {
	s, err := b.openBases(t, v, files, false)
	if err != nil {
		return nil, nil, err
	}
	return s.bases, s.contents, nil
}

// openBases reads no more of a target than its index, unless whole is set. A target's
// own bases are among the files already. Those of a shipped pak are looked for beside it.
func (b *builder) openBases(t *memo.Task, v plan.Variant, files []plan.File, whole bool) (*baseSet, error) {
	named, err := b.contents(t, files)
	if err != nil {
		return nil, err
	}
	s := &baseSet{}
	var patches []content
	unused := map[plan.File]packing.Base{}
	for i := 0; i < len(named); i++ {
		c := named[i]
		base, err := b.readBase(t, c, whole)
		if err != nil {
			return nil, placed(err, func(m *diag.Message) { m.File = c.file.ShortPath() })
		}
		if base.IsPatch() {
			patches, unused[c.file] = append(patches, c), base
		} else {
			s.bases, s.contents = append(s.bases, base), append(s.contents, c)
		}
		if c.file.IsSource() {
			if named, err = b.withShippedBases(t, s, c.file, base, named); err != nil {
				return nil, err
			}
		}
	}
	for i, c := range s.contents {
		if s.bases[i], err = patched(s.bases[i], patches, unused); err != nil {
			return nil, placed(err, func(m *diag.Message) { m.File = c.file.ShortPath() })
		}
		if built := s.bases[i].Platform(); c.file.IsSource() && built != v.Platform.Name {
			s.warnings = append(s.warnings, diag.Errorf(c.file.Path, "this base was built for %s, and the pak is for %s", built, v.Platform.Name).
				WithFix("choose each platform's own base with select"))
		}
	}
	for _, c := range patches {
		if unused[c.file] != nil {
			return nil, diag.List{diag.Errorf(c.file.ShortPath(), "this patch fits none of the other bases").
				WithFix("name in base the pak that it was made from, and each patch that leads to it")}
		}
	}
	s.contents = append(s.contents, patches...)
	return s, nil
}

// patched applies those of the unused patches that lead on from a base, in whatever
// order they were named.
func patched(base packing.Base, patches []content, unused map[plan.File]packing.Base) (packing.Base, error) {
	for i := 0; i < len(patches); i++ {
		if patch := unused[patches[i].file]; patch != nil {
			next, err := base.Apply(patch)
			if err != nil {
				return nil, err
			} else if next != nil {
				delete(unused, patches[i].file)
				base, i = next, -1
			}
		}
	}
	return base, nil
}

// withShippedBases adds to those that are named the bases of a shipped file.
func (b *builder) withShippedBases(t *memo.Task, s *baseSet, shipped plan.File, base packing.Base, named []content) ([]content, error) {
	for _, name := range base.Bases() {
		f, found, err := b.shippedBase(t, shipped, base, name, named)
		switch {
		case err != nil:
			return nil, err
		case !found && base.Calls(name) != name:
			s.warnings = append(s.warnings, diag.Errorf(shipped.Path, "one of its bases, whose name is stripped, is not beside it, so the assets of that are packed again").
				WithFix("put that pak in the same folder, under the name that it was built with"))
		case !found:
			s.warnings = append(s.warnings, diag.Errorf(shipped.Path, "its base %s is not beside it, so the assets of that are packed again", name).
				WithFix("put %s in the same folder, or name it in base too", path.Base(name)))
		case !slices.ContainsFunc(named, func(other content) bool { return other.file == f }):
			more, err := b.contents(t, []plan.File{f})
			if err != nil {
				return nil, err
			}
			named = append(named, more...)
		}
	}
	return named, nil
}

// shippedBase finds the pak that a shipped one knows by name: among the bases that
// are named, beside it, or where a copy of a folder of outputs would have it.
func (b *builder) shippedBase(t *memo.Task, shipped plan.File, base packing.Base, name string, named []content) (plan.File, bool, error) {
	for _, c := range named {
		if c.file != shipped && base.Calls(path.Base(c.file.Path)) == path.Base(name) {
			return c.file, true, nil
		}
	}
	places := []string{path.Join(layout.Parent(shipped.Path), path.Base(name))}
	for folder := shipped.Path; folder != ""; {
		folder = layout.Parent(folder)
		places = append(places, path.Join(folder, name))
	}
	if base.Calls(name) != name {
		l, err := b.list(t, layout.Parent(shipped.Path))
		if err != nil {
			return plan.File{}, false, err
		}
		places = nil
		for _, e := range l.entries {
			if strings.HasSuffix(e.Name, ".pak") && base.Calls(e.Name) == name {
				places = append(places, path.Join(layout.Parent(shipped.Path), e.Name))
			}
		}
	}
	for _, place := range places {
		if place == shipped.Path || !layout.IsPlainPath(place) {
			continue
		}
		if f, p, err := b.findFile(t, place); err != nil || p.kind == layout.File {
			return f, true, err
		}
	}
	return plan.File{}, false, nil
}

func (b *builder) readBase(t *memo.Task, c content, whole bool) (packing.Base, error) {
	if c.isPak() && !whole {
		head, err := b.head(t, c.node)
		if err != nil {
			return nil, err
		}
		return b.Packer.ReadBase(c.file.ShortPath(), io.NewSectionReader(bytes.NewReader(head), 0, c.Size))
	}
	paths, err := b.fetch(t, []content{c})
	if err != nil {
		return nil, err
	}
	base, err := b.Packer.ReadBase(c.file.ShortPath(), io.NewSectionReader(fileAt(paths[0]), 0, c.Size))
	return base, cmp.Or(b.confirm([]content{c}, err != nil), err)
}

// fileAt reads the file at a path without holding it open: a survey keeps its bases for
// hours, and on Windows nobody could replace one.
type fileAt string

func (name fileAt) ReadAt(data []byte, offset int64) (int, error) {
	f, err := os.Open(string(name))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.ReadAt(data, offset)
}
