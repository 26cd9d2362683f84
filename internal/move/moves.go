package move

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/internal/schema/lock"
)

// relative returns the way from a folder to a path.
func relative(name, folder string) string {
	up := ""
	for ; !layout.Within(name, folder); folder = layout.Parent(folder) {
		up += "../"
	}
	return path.Join(up, strings.TrimPrefix(name[len(folder):], "/"))
}

// mapping gives new paths to files and folders, and so to all that is in those.
type mapping map[string]string

// root returns the path that is mapped at or above name.
func (m mapping) root(name string) (string, bool) {
	for top := name; top != "" && len(m) > 0; top = layout.Parent(top) {
		if _, ok := m[top]; ok {
			return top, true
		}
	}
	return "", false
}

func (m mapping) apply(name string) string {
	if top, ok := m.root(name); ok {
		return m[top] + name[len(top):]
	}
	return name
}

// arrange works out where each source goes, as mv does, and what goes with it.
func (p *planner) arrange() error {
	var sources []string
	for _, source := range p.Sources {
		sources = append(sources, norm.NFC.String(source))
	}
	slices.Sort(sources)
	sources = slices.Compact(sources)
	// A shell's * takes in the files that go with another anyway.
	sources = slices.DeleteFunc(slices.Clone(sources), func(name string) bool {
		_, found := slices.BinarySearch(sources, companionOf(name))
		return found
	})
	dest := norm.NFC.String(p.Destination)
	into := p.IntoFolder || len(sources) > 1 || p.before.kind(dest) == layout.Folder
	if len(sources) == 1 && p.before.kind(sources[0]) == layout.Folder && p.before.kind(dest) == 0 {
		into = false // As for mv, "a b/" renames a folder.
	}
	var faults diag.List
	taken := map[string]string{}
	for _, from := range sources {
		to := dest
		if into {
			to = path.Join(dest, path.Base(from))
		}
		if m := p.checkSource(from); m != nil {
			faults = append(faults, m)
			continue
		}
		p.Moved = append(p.Moved, Move{from, to})
		for _, suffix := range slices.Concat([]string{""}, sidecars, []string{lock.Suffix, lock.Suffix + meta.Suffix}) {
			if strings.HasPrefix(suffix, lock.Suffix) && !isSchema(from) {
				continue
			}
			if m := p.checkDestination(from+suffix, to+suffix, taken); m != nil {
				faults = append(faults, m)
				break
			}
			if p.before.kind(from+suffix) != 0 {
				p.moves[from+suffix] = to + suffix
			}
		}
	}
	if faults != nil {
		return tidy(faults)
	}
	return nil
}

// sidecars are the endings of files that hold another's identity. Godot's scenes find
// a file by the uid in its .import or .uid file.
var sidecars = []string{meta.Suffix, ".import", ".uid"}

func isSchema(name string) bool { return strings.EqualFold(path.Ext(name), ".schema") }

// companionOf returns the file that this one always moves with, or an impossible path.
func companionOf(name string) string {
	if ending := path.Ext(name); slices.Contains(sidecars, ending) {
		return strings.TrimSuffix(name, ending)
	} else if owner, ok := strings.CutSuffix(name, lock.Suffix); ok && isSchema(owner) {
		return owner
	}
	return "/"
}

func (p *planner) checkSource(from string) *diag.Message {
	switch outer, nested := p.moves.root(layout.Parent(from)); {
	case from == "":
		return diag.Errorf("", "the workspace cannot be moved into itself").WithFix("name the files or folders in it")
	case p.before.kind(from) == 0:
		return p.noSuchFile(from)
	case nested:
		return diag.Errorf(from, "this is inside %s, which is moved too", outer).WithFix("name only one of them")
	case p.before.kind(companionOf(from)) != 0:
		return diag.Errorf(from, "this file belongs to %s", companionOf(from)).WithFix("move that, and this goes with it")
	}
	return p.checkPlace(from)
}

func (p *planner) noSuchFile(name string) *diag.Message {
	missing := name
	for p.before.kind(layout.Parent(missing)) == 0 {
		missing = layout.Parent(missing)
	}
	m := diag.Errorf(name, "there is no such file or folder")
	var others []string
	for _, e := range p.before.entries(layout.Parent(missing)) {
		other := path.Join(layout.Parent(missing), e.Name) + name[len(missing):]
		if others = append(others, other); filename.Fold(other) != filename.Fold(name) {
			continue
		} else if p.before.kind(other) != 0 {
			return m.WithFix("%s differs only in case: use that spelling", other)
		} else if p.before.kind(other[:len(other)-len(name[len(missing):])]) != 0 {
			m.Fix = p.noSuchFile(other).Fix // A later name is amiss too.
			return m
		}
	}
	return m.Suggest(name, others)
}

// checkPlace refuses the paths that are not the user's assets.
func (p *planner) checkPlace(name string) *diag.Message {
	switch top, _, _ := strings.Cut(name, "/"); {
	case name == layout.SettingsFile || name == layout.LocalSettings:
		return diag.Errorf(name, "the settings must stay at the workspace's root")
	case top == layout.OutputFolder || top == ".git":
		return diag.Errorf(name, "%s holds no sources", top).WithFix("name another folder")
	}
	for folder := layout.Parent(name); folder != ""; folder = layout.Parent(folder) {
		if p.before.isWorkspace(folder) {
			return diag.Errorf(name, "this is in %s, which is a workspace of its own", folder).WithFix("move files between workspaces by hand")
		}
	}
	return nil
}

func (p *planner) checkDestination(from, to string, taken map[string]string) *diag.Message {
	exists := p.before.kind(from) != 0
	switch {
	case to == from:
		return diag.Errorf(from, "it is there already").WithFix("name another folder, or another name")
	case layout.Within(filename.Fold(layout.Parent(to)), filename.Fold(from)):
		return diag.Errorf(from, "it cannot be moved into itself, to %s", to)
	case p.before.kind(to) != 0 && !exists:
		return diag.Errorf(to, "this was left by another file, and would pass to %s", companionOf(from)).WithFix("remove it first")
	case p.before.kind(to) != 0:
		return diag.Errorf(to, "this exists already, and mv replaces nothing").WithFix("remove it first, or choose another name")
	case !exists:
		return nil
	case taken[filename.Fold(to)] != "":
		return diag.Errorf(to, "both %s and %s would have this name", taken[filename.Fold(to)], from).WithFix("move them one at a time, to different names")
	case p.before.kind(from) == layout.File && layout.IsPackageFile(from) != layout.IsPackageFile(to):
		return diag.Errorf(from, "it cannot become %s, since a package's file is named ASSETS or ASSETS.star", to)
	case p.before.kind(from) == layout.File && strings.HasSuffix(to, meta.Suffix) && !strings.HasSuffix(from, meta.Suffix):
		return diag.Errorf(to, "a name that ends in %s is kept for GUIDs", meta.Suffix).WithFix("choose another")
	}
	if strings.Contains(to, ":") && !strings.Contains(from, ":") && p.before.holdsPackage(from) {
		return diag.Errorf(to, "a package cannot have a : in its path, since no label could name it").WithFix("choose another name")
	}
	if why := filename.NotOnWindows(to); why != "" && runtime.GOOS == "windows" {
		return diag.Errorf(to, "Windows cannot hold this path: %s", why).WithFix("choose another name")
	} else if why != "" && filename.NotOnWindows(from) == "" && p.before.kind(companionOf(from)) == 0 {
		p.warn(diag.Errorf(to, "Windows cannot hold this path: %s", why).WithFix("choose another if anyone works there"))
	}
	taken[filename.Fold(to)] = from
	return cmp.Or(p.checkPlace(to), p.checkNeighbours(from, to))
}

// checkNeighbours looks at the first part of a destination that does not exist yet.
func (p *planner) checkNeighbours(from, to string) *diag.Message {
	fresh := to
	for p.before.kind(layout.Parent(fresh)) == 0 {
		fresh = layout.Parent(fresh)
	}
	folder := layout.Parent(fresh)
	if p.before.kind(folder) == layout.File {
		return diag.Errorf(folder, "this is a file, so nothing can be moved into it").WithFix("name a folder")
	}
	if p.folded[folder] == nil {
		p.folded[folder] = map[string]string{}
		for _, e := range p.before.entries(folder) {
			p.folded[folder][filename.Fold(e.Name)] = path.Join(folder, e.Name)
		}
	}
	if other := p.folded[folder][filename.Fold(path.Base(fresh))]; other != "" && other != from {
		return diag.Errorf(fresh, "%s differs only in case, and Windows and macOS cannot hold both", other).WithFix("use that spelling, or another name")
	}
	return nil
}

// holdsPackage reports whether a path is a package's file, or a folder with one in or below it.
func (w *world) holdsPackage(name string) bool {
	if w.kind(name) != layout.Folder {
		return layout.IsPackageFile(name)
	}
	return slices.ContainsFunc(w.entries(name), func(e layout.Entry) bool { return w.holdsPackage(path.Join(name, e.Name)) })
}
