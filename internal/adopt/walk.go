package adopt

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
)

// file is one that a glob could match.
type file struct {
	path, host string // in the workspace, in NFC; on this machine
	ending     string // as it is spelt: ".PNG", ".level.json"
	rule       string // of its importer, if it has one

	clutter bool     // it belongs to an editor or the system, and goes unmentioned
	out     Unplaced // with no Reason if nothing keeps it out
	serves  bool     // another file is cooked from it
	hints   []string // with which the files in the pak refer to it

	needs    []*file
	gives    map[*file][]string // hints
	parts    []string
	settings []setting
}

func (f *file) leave(why Reason, message, fix string) { f.out = Unplaced{f.path, why, message, fix} }

// fit reports whether nothing is known against packing the file.
func (f *file) fit() bool { return f.rule != "" && !f.clutter && f.out.Reason == "" }

// packed reports whether the file becomes an asset, and listed whether the pak names it.
func (f *file) packed() bool { return f.fit() && (!f.serves || f.hints != nil) }
func (f *file) listed() bool {
	return f.packed() && (len(f.hints) < 2 || slices.Contains(f.hints, "color"))
}

// tree is a folder of assets.
type tree struct {
	Options
	project     string
	isWorkspace bool
	assetsName  string
	packages    []string
	files       []*file // sorted, and without those of packages
	byPath      map[string]*file
	raw         []*file // with those of packages
	skipped     []Unplaced
	notAssets   map[string]bool // with those of packages
}

// NotAssets returns the paths of the folders and files that init passes over, such as
// an engine's caches.
func NotAssets(root string) (map[string]bool, error) {
	t, err := walk(Options{Root: root, Builtins: &declared.Builtins{}})
	if err != nil {
		return nil, err
	}
	return t.notAssets, nil
}

func walk(o Options) (*tree, error) {
	t := &tree{Options: o, project: "plain", assetsName: layout.PackageFile, byPath: map[string]*file{}, notAssets: map[string]bool{}}
	if err := t.walk(folder{host: o.Root}); err != nil {
		return nil, diag.Errorf(o.Root, "cannot read this folder: %v", diag.Cause(err))
	}
	slices.SortFunc(t.files, func(x, y *file) int { return strings.Compare(x.path, y.path) })
	return t, nil
}

// folder is where the walk is.
type folder struct {
	path, host    string
	engine        string // of the project that it is in
	inPackage     bool
	isProjectRoot bool
}

func (d *folder) has(name string) bool {
	_, err := os.Stat(filepath.Join(d.host, name))
	return err == nil
}

func (t *tree) walk(d folder) error {
	entries, err := os.ReadDir(d.host)
	if err != nil {
		return err
	}
	names := map[string]fs.DirEntry{}
	for _, e := range entries {
		names[e.Name()] = e
	}
	isFile := func(name string) bool { return names[name] != nil && !names[name].IsDir() }
	if why := foreign(isFile); why != "" && d.path != "" {
		t.skip(d, NoSource, why, "")
		return nil
	}
	if isFile(layout.PackageFile) || isFile(layout.OtherPackageFile) {
		t.packages, d.inPackage = append(t.packages, d.path), true
	}
	if isFile("project.godot") {
		d.engine, d.isProjectRoot = "godot", true
	} else if names["Assets"] != nil && d.isUnity() {
		d.engine, d.isProjectRoot = "unity", true
	}
	if d.path == "" {
		t.noteRoot(d, entries, isFile(layout.SettingsFile))
	}
	for _, e := range entries {
		t.visit(d, e)
	}
	return nil
}

// isUnity tells a project from a pack of art that has a folder named Assets.
func (d *folder) isUnity() bool {
	if d.has("ProjectSettings") || d.has("Packages/manifest.json") || d.has("Library") && d.has("Temp") {
		return true
	}
	entries, _ := os.ReadDir(filepath.Join(d.host, "Assets"))
	return (d.has("Library") || d.has("Temp")) && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), ".meta") })
}

func (t *tree) noteRoot(d folder, entries []fs.DirEntry, isWorkspace bool) {
	if t.isWorkspace = isWorkspace; d.isProjectRoot {
		t.project = d.engine
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "assets") }) {
		t.assetsName = layout.OtherPackageFile
	}
}

// foreign says why a folder holds no assets of ours, by a file that marks it.
func foreign(has func(string) bool) string {
	switch {
	case has(layout.SettingsFile):
		return "another workspace"
	case has(".gdignore"):
		return "marked with .gdignore"
	case has("CMakeCache.txt"), has("CACHEDIR.TAG"), has("pyvenv.cfg"):
		return "made by a build or a package manager"
	}
	return ""
}

// foreignName says why a folder in d holds no assets, by its name.
func (d *folder) foreignName(name string) string {
	switch {
	case name == "node_modules", name == "__pycache__", name == "__MACOSX":
		return "made by a build or a package manager"
	case d.engine != "unity":
	case d.isProjectRoot && name != "Assets":
		return "outside Unity's Assets folder"
	case name == "Editor", name == "Editor Default Resources", name == "Gizmos", strings.HasSuffix(name, "~"):
		return "left out of Unity's builds too"
	}
	return ""
}

func (t *tree) skip(d folder, why Reason, message, fix string) {
	if t.notAssets[d.path] = true; !d.inPackage {
		t.skipped = append(t.skipped, Unplaced{d.path + "/", why, message, fix})
	}
}

func (t *tree) visit(d folder, e fs.DirEntry) {
	entry := layout.EntryOf(t.Root, d.host, e)
	name := entry.Name
	below := folder{path: path.Join(d.path, name), host: filepath.Join(d.host, e.Name()), engine: d.engine, inPackage: d.inPackage}
	switch {
	case entry.Hidden():
	case entry.Kind == layout.File:
		t.add(d, &file{path: below.path, host: below.host})
	case d.foreignName(name) != "":
		t.skip(below, NoSource, d.foreignName(name), "")
	case entry.Kind == layout.Loop:
		t.skip(below, NoSource, "a link to a folder that holds it", "")
	default:
		if err := t.walk(below); err != nil {
			t.skip(below, Broken, "cannot read this folder: "+diag.Cause(err).Error(), "`abuild //...` reads every folder, so build //:"+PakName)
		}
	}
}

func (t *tree) add(d folder, f *file) {
	name := path.Base(f.path)
	f.ending = path.Ext(name)
	for ending := range layout.Endings(name) {
		if id, ok := t.Builtins.Importers[declared.Ending{Text: strings.ToLower(ending)}]; ok {
			f.ending, f.rule = ending, t.Builtins.Modules[id.Module].Rules[id.Index].Kind
			break
		}
	}
	f.clutter = d.engine == "unity" && d.isProjectRoot || isClutter(strings.ToLower(name))
	if f.clutter {
		t.notAssets[f.path] = true
	} else if f.rule == "raw" {
		t.raw = append(t.raw, f)
	}
	if d.inPackage {
		return
	}
	if other := t.byPath[f.path]; other != nil {
		other.leave(Collides, "two files have this name, in different Unicode forms", "remove or rename one")
		return
	}
	t.files, t.byPath[f.path] = append(t.files, f), f
}

func isClutter(name string) bool {
	switch name {
	case "thumbs.db", "desktop.ini", "icon\r", "project.godot", "cmakelists.txt", "p4ignore.txt", "p4config.txt",
		"export_presets.cfg", "override.cfg": // Godot 3 keeps signing passwords in the presets.
		return true
	}
	return strings.HasSuffix(name, "~") || slices.Contains([]string{".import", ".uid", ".blend1", ".blend2", ".tmp", ".bak", ".star"}, path.Ext(name))
}
