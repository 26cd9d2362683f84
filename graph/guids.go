package graph

import (
	"path"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/internal/wire"
)

// pinnedGUID returns the GUID in a file's .meta, or "" if there is none.
func (b *builder) pinnedGUID(t *memo.Task, name string) (string, error) {
	if p, err := b.lookUp(t, name); err != nil || !p.hasMeta {
		return "", err
	}
	f, p, err := b.findFile(t, name+meta.Suffix)
	if err != nil || p.kind != layout.File {
		return "", err
	}
	text, err := b.read(t, f)
	if err != nil {
		return "", err
	}
	return meta.Read(f.Path, text)
}

// computeGUIDs looks at the whole workspace, which only a reference by GUID needs.
func (b *builder) computeGUIDs(t *memo.Task) ([]byte, error) {
	var w wire.Writer
	var pinned []string
	err := b.walk(t, "", func(folder string, entries []layout.Entry) {
		for _, e := range entries {
			if e.Kind != layout.File || e.Hidden() {
				continue
			}
			if _, hasMeta := layout.Search(entries, e.Name+meta.Suffix); hasMeta {
				pinned = append(pinned, path.Join(folder, e.Name))
			} else {
				w.Text(b.Packer.GUID(path.Join(folder, e.Name)))
				w.Text(path.Join(folder, e.Name))
			}
		}
	})
	for i := 0; i < len(pinned) && err == nil; i++ {
		var guid string
		if guid, err = b.pinnedGUID(t, pinned[i]); guid == "" {
			guid = b.Packer.GUID(pinned[i])
		}
		w.Text(guid)
		w.Text(pinned[i])
	}
	return w, err
}

func (b *builder) fileWithGUID(t *memo.Task, text string) (string, error) {
	guid, ok := meta.ParseGUID(text)
	if !ok {
		return "", diag.Errorf("", "guid:%s is not 32 hex digits", text)
	}
	n, err := b.get(t, textKey(guidsNode, ""))
	if err != nil {
		return "", err
	}
	holders := memo.Decoded(n, func(value []byte) map[string][]string {
		all := map[string][]string{}
		for r := wire.NewReader(value); !r.Done(); {
			guid := r.Text()
			all[guid] = append(all[guid], r.Text())
		}
		return all
	})[guid]
	switch len(holders) {
	case 0:
		return "", diag.Errorf("", "no file has guid:%s", guid).WithFix("restore the file along with its .meta, or name it by path")
	case 1:
		return holders[0], nil
	}
	return "", diag.Errorf("", "both %s and %s have guid:%s", holders[0], holders[1], guid).
		WithFix("run `abuild meta`, which gives the copy a GUID of its own")
}
