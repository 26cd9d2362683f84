package move

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
)

// tree is the workspace's files: those on disk, or those of another tree as they will
// be after some moves. As in a build, names are matched against listings and never by
// the system.
type tree struct {
	root      string
	listings  map[string][]layout.Entry
	spellings map[string]string // of the names that are not in NFC on disk, by path
	links     map[string]bool
	unread    diag.List // the folders that could not be listed

	base       *tree
	there, was mapping
	added      map[string][]layout.Entry // by folder
}

func onDisk(root string) *tree {
	return &tree{root: root, listings: map[string][]layout.Entry{}, spellings: map[string]string{}, links: map[string]bool{}}
}

func (t *tree) moved(moves mapping) *tree {
	after := &tree{base: t, there: moves, was: mapping{}, listings: map[string][]layout.Entry{}, added: map[string][]layout.Entry{}}
	for from, to := range moves {
		after.was[to] = from
		after.add(to, t.kind(from))
	}
	return after
}

// add puts a name in a moved tree, with the folders above it.
func (t *tree) add(name string, kind layout.EntryKind) {
	for ; name != ""; name, kind = layout.Parent(name), layout.Folder {
		t.added[layout.Parent(name)] = append(t.added[layout.Parent(name)], layout.Entry{Name: path.Base(name), Kind: kind})
		delete(t.listings, layout.Parent(name))
	}
}

// spelling returns a path as the disk has it.
func (t *tree) spelling(name string) string {
	if name == "" || len(t.spellings) == 0 {
		return name
	}
	return path.Join(t.spelling(layout.Parent(name)), cmp.Or(t.spellings[name], path.Base(name)))
}

func (t *tree) host(name string) string {
	return filepath.Join(t.root, filepath.FromSlash(t.spelling(name)))
}

// entries lists a folder that exists.
func (t *tree) entries(folder string) []layout.Entry {
	entries, ok := t.listings[folder]
	if ok {
		return entries
	}
	if t.base == nil {
		entries = t.readFolder(folder)
	} else {
		entries = slices.Clone(t.added[folder])
		if origin := t.was.apply(folder); t.there.apply(origin) == folder && t.base.isFolder(origin) {
			for _, e := range t.base.entries(origin) {
				if _, gone := t.there[path.Join(origin, e.Name)]; !gone {
					entries = append(entries, e)
				}
			}
		}
	}
	slices.SortStableFunc(entries, func(x, y layout.Entry) int { return strings.Compare(x.Name, y.Name) })
	t.listings[folder] = slices.CompactFunc(entries, func(x, y layout.Entry) bool { return x.Name == y.Name })
	return t.listings[folder]
}

func (t *tree) readFolder(folder string) (entries []layout.Entry) {
	dir := t.host(folder)
	found, err := os.ReadDir(dir)
	if err != nil {
		t.unread = append(t.unread, diag.Errorf(path.Join(".", folder), "cannot read this folder: %v", errors.Unwrap(err)))
	}
	for _, f := range found {
		e := layout.EntryOf(t.root, dir, f)
		name := path.Join(folder, e.Name)
		if e.Name != f.Name() {
			t.spellings[name] = f.Name()
		}
		if layout.IsLink(f) {
			t.links[name] = true
		}
		entries = append(entries, e)
	}
	return entries
}

// kind returns what is at a path, or zero.
func (t *tree) kind(name string) layout.EntryKind {
	if name == "" {
		return layout.Folder
	} else if !layout.IsPlainPath(name) || !t.isFolder(layout.Parent(name)) {
		return 0
	}
	entries := t.entries(layout.Parent(name))
	if i, ok := layout.Search(entries, path.Base(name)); ok {
		return entries[i].Kind
	}
	return 0
}

func (t *tree) isFolder(name string) bool { return t.kind(name) >= layout.Folder }
func (t *tree) isFile(name string) bool   { return t.kind(name) == layout.File }

func (t *tree) isWorkspace(folder string) bool {
	return t.isFile(path.Join(folder, layout.SettingsFile))
}

// packageFile returns the path of a folder's ASSETS file, or "".
func (t *tree) packageFile(folder string) string {
	if t.isFolder(folder) {
		if names := layout.PackageFiles(t.entries(folder)); names != nil {
			return path.Join(folder, names[0])
		}
	}
	return ""
}

// packageAt returns the package that a folder is in.
func (t *tree) packageAt(folder string) string {
	for folder != "" && t.packageFile(folder) == "" {
		folder = layout.Parent(folder)
	}
	return folder
}

func (t *tree) owner(file string) string { return t.packageAt(layout.Parent(file)) }

// walk returns the packages and the other files at or below a folder, less what a
// glob passes over and other workspaces.
func (t *tree) walk(folder string) (packages, files []string) {
	if t.packageFile(folder) != "" {
		packages = append(packages, folder)
	}
	for _, e := range t.entries(folder) {
		switch name := path.Join(folder, e.Name); {
		case e.Hidden():
		case e.Kind == layout.File:
			files = append(files, name)
		case e.Kind == layout.Folder && !t.isWorkspace(name):
			morePackages, moreFiles := t.walk(name)
			packages, files = append(packages, morePackages...), append(files, moreFiles...)
		}
	}
	return packages, files
}

// read returns the bytes of a file on disk, which must not be larger than limit.
func (t *tree) read(name string, limit int64) ([]byte, error) {
	info, err := os.Stat(t.host(name))
	var data []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, diag.Errorf(name, "this is not a plain file")
	case info.Size() > limit:
		return nil, diag.Errorf(name, "the file is larger than %d MiB", limit>>20)
	default:
		data, err = os.ReadFile(t.host(name))
	}
	if err != nil {
		return nil, diag.Errorf(name, "cannot be read: %v", errors.Unwrap(err))
	}
	return data, nil
}
