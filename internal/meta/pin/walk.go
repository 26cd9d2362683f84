package pin

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/adopt"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/meta"
)

// item is a file or folder that a build can see.
type item struct {
	path, disk string // in NFC, and as the disk spells it
	in         *folder
	isFolder   bool
	isSource   bool // it can become an asset
	chosen     bool // it may change
	kept       bool // the user says that it is an original
	foreign    bool // it is in a cache or outside the workspace, and nobody named it

	sidecar string // its .meta file, as the disk spells it
	guid    string // "" for a folder that has none
	pinned  bool
	saved   time.Time // when the .meta file was
}

type folder struct {
	path          string
	self          *item
	resolved      string            // with links resolved
	spellings     map[string]string // of each name in it, by its NFC
	folded        map[string]string // the names, and those to come, by filename.Fold
	inUnityAssets bool              // it is Unity's Assets folder, or below that
}

// tree is the workspace, as the build's own walk finds it.
type tree struct {
	items   []*item
	folders []*folder
	names   map[string]int // how many folders have each resolved path
}

type walker struct {
	*tree
	root                   string
	paths, keep, notAssets map[string]bool
	faults                 diag.List
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, name := range paths {
		set[norm.NFC.String(name)] = true
	}
	return set
}

func walk(ctx context.Context, o Options) (*tree, error) {
	notAssets, err := adopt.NotAssets(o.Root)
	if err != nil {
		return nil, err
	}
	w := &walker{
		tree: &tree{names: map[string]int{}}, notAssets: notAssets, paths: setOf(o.Paths), keep: setOf(o.Keep),
	}
	if w.root, err = filepath.EvalSymlinks(o.Root); err != nil {
		return nil, err
	}
	w.enter(ctx, &item{path: ".", chosen: w.paths["."], kept: w.keep["."], in: &folder{}}, w.root)
	w.checkNamed(o)
	if len(w.faults) > 0 && ctx.Err() == nil {
		return nil, w.faults
	}
	return w.tree, ctx.Err()
}

func (w *walker) enter(ctx context.Context, self *item, resolved string) {
	entries, err := os.ReadDir(resolved)
	if err != nil && self.chosen && !self.foreign {
		w.faults = append(w.faults, diag.Errorf(self.path, "cannot read this folder: %v", errors.Unwrap(err)))
	}
	f := &folder{path: self.path, self: self, resolved: resolved, spellings: make(map[string]string, len(entries))}
	for _, e := range entries {
		f.spellings[norm.NFC.String(e.Name())] = e.Name()
	}
	if ctx.Err() != nil || self.path != "." && f.spellings[layout.SettingsFile] != "" {
		return
	}
	f.inUnityAssets = self.in.inUnityAssets || path.Base(self.path) == "Assets" && self.in.spellings["ProjectSettings"] != ""
	w.folders = append(w.folders, f)
	w.names[resolved]++
	for _, e := range entries {
		w.visit(ctx, f, e)
	}
}

func (w *walker) visit(ctx context.Context, f *folder, e fs.DirEntry) {
	entry := layout.EntryOf(w.root, filepath.Join(w.root, f.self.disk), e)
	if entry.Hidden() {
		return
	}
	resolved, isFolder, isLink := filepath.Join(f.resolved, e.Name()), entry.Kind != layout.File, layout.IsLink(e)
	if isLink {
		resolved, _ = filepath.EvalSymlinks(resolved)
	}
	it := &item{path: path.Join(f.path, entry.Name), disk: path.Join(f.self.disk, e.Name()), in: f, isFolder: isFolder}
	if f.spellings[entry.Name] != e.Name() {
		if f.self.chosen {
			w.faults = append(w.faults, diag.Errorf(it.path, "two files have this name, in different Unicode forms").WithFix("remove or rename one"))
		}
		return
	}
	if sidecar := f.spellings[entry.Name+meta.Suffix]; sidecar != "" {
		it.sidecar = path.Join(f.self.disk, sidecar)
	}
	it.chosen, it.kept = f.self.chosen || w.paths[it.path], f.self.kept || w.keep[it.path]
	it.foreign = !w.paths[it.path] && !w.keep[it.path] && (f.self.foreign || w.notAssets[it.path] || isLink && isFolder && !holds(w.root, resolved))
	it.isSource = !isFolder && w.paths[it.path]
	w.items = append(w.items, it)
	if entry.Kind == layout.Folder {
		w.enter(ctx, it, resolved)
	}
}

// holds reports whether a path is the folder or lies below it.
func holds(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}

// checkNamed objects to paths that the walk did not meet. A shell's * brings ASSETS and
// orphans along with the assets, so those are faults only where nothing else is named.
func (w *walker) checkNamed(o Options) {
	found := map[string]bool{".": true}
	for _, it := range w.items {
		found[it.path] = true
	}
	isFound := func(name string) bool { return found[norm.NFC.String(name)] }
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(w.root, name))
		return err == nil
	}
	some := slices.ContainsFunc(o.Paths, isFound)
	for i, name := range slices.Concat(o.Paths, o.Keep) {
		if isFound(name) {
			continue
		}
		var near []string
		for _, it := range w.items {
			if path.Dir(it.path) == path.Dir(name) || strings.EqualFold(path.Base(it.path), path.Base(name)) {
				near = append(near, it.path)
			}
		}
		miscased := slices.ContainsFunc(near, func(other string) bool { return strings.EqualFold(other, name) })
		switch {
		case !miscased && some && i < len(o.Paths) && (exists(name) || exists(name+meta.Suffix)):
		case !miscased && exists(name):
			w.faults = append(w.faults, diag.Errorf(name, "this has no GUID").WithFix("dot files, ASSETS and settings files, abuild-out and other workspaces hold no assets"))
		default:
			w.faults = append(w.faults, diag.Errorf(name, "no such file or folder").
				WithFix("name a source file: a target's GUID is that of its src, or comes from its name").Suggest(name, near))
		}
	}
}
