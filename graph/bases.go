package graph

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/starlark"
)

// readBases reads the indexes of a pak's bases. A target's own bases are among the
// files already. Those of a shipped pak are looked for beside it.
func (b *builder) readBases(t *memo.Task, v variant, files []file) (bases []Base, contents []content, err error) {
	if contents, err = b.contents(t, files); err != nil {
		return nil, nil, err
	}
	var warnings diag.List
	for i := 0; i < len(contents); i++ {
		c := contents[i]
		base, err := b.readBase(t, c)
		if err != nil {
			return nil, nil, placed(err, func(m *diag.Message) { m.File = c.file.shortPath() })
		}
		if bases = append(bases, base); !c.file.isSource() {
			continue
		}
		if base.Platform() != v.platform.Name {
			warnings = append(warnings, diag.Errorf(c.file.path, "this base was built for %s, and the pak is for %s", base.Platform(), v.platform.Name).
				WithFix("choose each platform's own base with select"))
		}
		for _, name := range base.Bases() {
			f, found, err := b.shippedBase(t, c.file, name, contents)
			switch {
			case err != nil:
				return nil, nil, err
			case !found:
				warnings = append(warnings, diag.Errorf(c.file.path, "its base %s is not beside it, so the assets of that are packed again", name).
					WithFix("put %s in the same folder, or name it in base too", path.Base(name)))
			case !slices.ContainsFunc(contents, func(other content) bool { return other.file == f }):
				more, err := b.contents(t, []file{f})
				if err != nil {
					return nil, nil, err
				}
				contents = append(contents, more...)
			}
		}
	}
	setWarnings(t, warnings...)
	return bases, contents, nil
}

// shippedBase finds the pak that a shipped one knows by name: among the bases that
// are named, beside it, or where a copy of a folder of outputs would have it.
func (b *builder) shippedBase(t *memo.Task, shipped file, name string, named []content) (file, bool, error) {
	for _, c := range named {
		if c.file != shipped && path.Base(c.file.path) == path.Base(name) {
			return c.file, true, nil
		}
	}
	places := []string{path.Join(parentOf(shipped.path), path.Base(name))}
	for folder := shipped.path; folder != ""; {
		folder = parentOf(folder)
		places = append(places, path.Join(folder, name))
	}
	for _, place := range places {
		if place == shipped.path || !starlark.IsPlainPath(place) {
			continue
		}
		if f, p, err := b.findFile(t, place); err != nil || p.kind == starlark.File {
			return f, true, err
		}
	}
	return file{}, false, nil
}

func (b *builder) readBase(t *memo.Task, c content) (Base, error) {
	if c.isPak() {
		head, err := b.head(t, c.node)
		if err != nil {
			return nil, err
		}
		return b.Packer.ReadBase(c.file.shortPath(), io.NewSectionReader(bytes.NewReader(head), 0, c.Size))
	}
	paths, err := b.fetch(t, []content{c})
	if err != nil {
		return nil, err
	}
	f, err := os.Open(paths[0])
	if err != nil {
		return nil, cmp.Or(b.confirm([]content{c}, true), err)
	}
	defer f.Close()
	base, err := b.Packer.ReadBase(c.file.shortPath(), io.NewSectionReader(f, 0, c.Size))
	return base, cmp.Or(b.confirm([]content{c}, err != nil), err)
}
