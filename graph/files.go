package graph

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/internal/wire"
)

// listing is the value of a folder node.
type listing struct {
	entries []layout.Entry
	// spellings gives the name on disk where that is not in NFC, or "" where two
	// names on disk have the same NFC.
	spellings map[string]string
	problem   string // why it cannot be read

	fold   sync.Once
	folded map[string]string // the names, by their folds
}

func (b *builder) computeFolder(t *memo.Task, folder string) []byte {
	host := b.onDisk(folder)
	s := stamp.Of(host)
	if !s.Settle() {
		s = stamp.Untrusted
	}
	found, err := os.ReadDir(host)
	var w wire.Writer
	if err != nil && (s != stamp.Absent || errors.Is(err, fs.ErrPermission)) {
		s = stamp.Untrusted
		w.Text(errors.Unwrap(err).Error())
	} else {
		w.Text("")
	}
	t.Watch(folder, s)
	type item struct {
		layout.Entry
		spelling string
	}
	items := make([]item, len(found))
	for i, e := range found {
		if layout.IsLink(e) { // What it leads to can change while this folder does not.
			t.Watch(path.Join(folder, e.Name()), stamp.Of(filepath.Join(host, e.Name())))
		}
		if items[i].Entry = layout.EntryOf(b.Root, host, e); items[i].Name != e.Name() {
			items[i].spelling = e.Name()
		}
	}
	slices.SortStableFunc(items, func(x, y item) int { return strings.Compare(x.Name, y.Name) })
	wire.Put(&w, items, func(it *item, w *wire.Writer) {
		w.Text(it.Name)
		w.Byte(byte(it.Kind))
		w.Text(it.spelling)
	})
	return w
}

func decodeListing(value []byte) *listing {
	r := wire.NewReader(value)
	l := &listing{problem: r.Text(), spellings: map[string]string{}}
	count := r.Count()
	l.entries = make([]layout.Entry, 0, count)
	for range count {
		e, spelling := layout.Entry{Name: r.Text(), Kind: layout.EntryKind(r.Byte())}, r.Text()
		if last := len(l.entries) - 1; last >= 0 && l.entries[last].Name == e.Name {
			l.spellings[e.Name] = ""
			continue
		}
		if l.entries = append(l.entries, e); spelling != "" {
			l.spellings[e.Name] = spelling
		}
	}
	return l
}

// listDisk lists a folder by its path on disk.
func (b *builder) listDisk(t *memo.Task, folder string) (*listing, error) {
	n, err := b.get(t, textKey(folderNode, folder))
	if err != nil {
		return nil, err
	}
	l := memo.Decoded(n, decodeListing)
	if l.problem != "" {
		return nil, diag.List{diag.Errorf(path.Join(".", folder), "cannot read this folder: %s", l.problem)}
	}
	return l, nil
}

// list lists a folder of the workspace. What is no folder has no entries.
func (b *builder) list(t *memo.Task, folder string) (*listing, error) {
	p, err := b.lookUp(t, folder)
	if err != nil || !p.isFolder() {
		return &listing{}, err
	}
	return b.listDisk(t, p.disk)
}

// place is the value of a path node. Names are matched against listings, never by
// the system, so that letter case and Unicode forms mean the same on all of them.
type place struct {
	kind    layout.EntryKind // zero if nothing is there
	disk    string           // the path as the disk spells it
	pkg     string           // the package that owns it; a package's folder is its own
	hasMeta bool
}

func (p *place) isFolder() bool { return p.kind == layout.Folder || p.kind == layout.Loop }

func (b *builder) computePath(t *memo.Task, name string) ([]byte, error) {
	parent, err := b.lookUp(t, layout.Parent(name))
	if err != nil {
		return nil, err
	}
	p := place{pkg: parent.pkg}
	if parent.isFolder() && name != layout.OutputFolder {
		l, err := b.listDisk(t, parent.disk)
		if err != nil {
			return nil, err
		}
		base := path.Base(name)
		if i, ok := layout.Search(l.entries, base); ok {
			_, p.hasMeta = layout.Search(l.entries, base+".meta")
			p.kind = l.entries[i].Kind
			spelling, odd := l.spellings[base]
			if odd && spelling == "" {
				return nil, diag.List{diag.Errorf(name, "two files have this name, in different Unicode forms").WithFix("remove or rename one")}
			} else if odd || parent.disk != layout.Parent(name) {
				p.disk = path.Join(parent.disk, l.spell(base))
			}
		}
	}
	if _, elsewhere := b.mounted(name); p.isFolder() && !elsewhere {
		l, err := b.listDisk(t, cmp.Or(p.disk, name))
		if err != nil {
			return nil, err
		}
		if layout.PackageFiles(l.entries) != nil {
			p.pkg = name
		}
	}
	var w wire.Writer
	w.Byte(byte(p.kind))
	w.Text(p.disk)
	w.Int(len(p.pkg))
	w.Bool(p.hasMeta)
	return w, nil
}

func (l *listing) spell(name string) string { return cmp.Or(l.spellings[name], name) }

func (b *builder) lookUp(t *memo.Task, name string) (place, error) {
	if name == "" {
		return place{kind: layout.Folder}, nil
	}
	n, err := b.get(t, textKey(pathNode, name))
	if err != nil {
		return place{}, err
	}
	r := wire.NewReader(n.Value())
	return place{layout.EntryKind(r.Byte()), cmp.Or(r.Text(), name), name[:r.Int()], r.Bool()}, nil
}

// findFile returns the source file at a path, which may be written with
// backslashes, and whether there is one.
func (b *builder) findFile(t *memo.Task, name string) (plan.File, place, error) {
	p, err := b.lookUp(t, name)
	if slashed := textfile.Slashed(name); err == nil && p.kind == 0 && slashed != name && layout.IsPlainPath(slashed) {
		return b.findFile(t, slashed)
	}
	f := plan.File{Path: name, Owner: label.In(p.pkg, name)}
	if p.disk != name {
		f.Inner = p.disk
	}
	return f, p, err
}

// source is the value of a file node.
type source struct {
	actions.Source
	problem string // why it cannot be read, worded to follow its name
}

func (b *builder) computeFile(t *memo.Task, name string) []byte {
	s, err := actions.ReadSource(io.Discard, b.onDisk(name))
	w := make(wire.Writer, 0, 24)
	if s.Young || err != nil && s.Stamp != stamp.Absent {
		t.Watch(name, stamp.Untrusted)
	} else {
		t.Watch(name, s.Stamp)
	}
	s.Put(&w)
	w.Bool(s.Pointer)
	if err != nil {
		w.Text(err.Error())
	}
	detail := make(wire.Writer, 0, 32)
	for _, n := range [...]int64{s.Stamp.Size, s.Stamp.Mtime, s.Stamp.Ctime, int64(s.Stamp.Inode)} {
		detail.Int64(n)
	}
	detail.Bool(s.Young)
	t.SetDetail(detail)
	return w
}

func sourceOf(n *memo.Node) (s source) {
	r, detail := wire.NewReader(n.Value()), wire.NewReader(n.Detail())
	s.Get(r)
	if s.Pointer = r.Bool(); len(r.Rest()) > 0 {
		s.problem = r.Text()
	}
	s.Stamp = stamp.Stamp{Size: detail.Int64(), Mtime: detail.Int64(), Ctime: detail.Int64(), Inode: uint64(detail.Int64())}
	s.Young = detail.Bool()
	return s
}

// check fails unless the source is fit to be read.
func (s *source) check(name string) error {
	switch {
	case s.problem != "":
		return diag.List{about(name, s.problem, "mend it, or take it out of the build")}
	case s.Pointer:
		return diag.List{about(name, "is a Git LFS pointer", "run `git lfs pull`")}
	}
	return nil
}

// about returns a message on a whole file, given as what follows its name.
func about(name, is, fix string) *diag.Message {
	return &diag.Message{File: name, Text: "the file " + is, Is: is, Fix: fix}
}
