package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// Shown returns how the user would name a path of the workspace from where they are.
func (w *Workspace) Shown(name string) string {
	if w.Folder == "" {
		return name
	}
	relative, _ := filepath.Rel(filepath.FromSlash(w.Folder), filepath.FromSlash(name))
	return filepath.ToSlash(relative)
}

// FromHere shortens the whole path of a file of the workspace, as dragging one onto a
// terminal gives. Any other label is left as it is.
func (w *Workspace) FromHere(label string) string {
	if !filepath.IsAbs(label) || strings.HasPrefix(label, "//") {
		return label
	}
	// A link inside the workspace is part of the name, so only the way to the root is resolved.
	root, err := os.Stat(w.Root)
	for above := filepath.Dir(label); err == nil && above != filepath.Dir(above); above = filepath.Dir(above) {
		if info, err := os.Stat(above); err == nil && os.SameFile(info, root) {
			name, _ := filepath.Rel(above, label)
			return w.Shown(filepath.ToSlash(name))
		}
	}
	return label
}

// FromRoot writes the absolute path of a file in the workspace as a label would.
func (w *Workspace) FromRoot(word string) string {
	if !filepath.IsAbs(word) || strings.HasPrefix(word, "//") {
		return word
	}
	if name, err := w.PathOf(word); err == nil {
		return "//" + name
	}
	return word
}

// PathOf returns the path from the root that a file's path or label stands for.
func (w *Workspace) PathOf(arg string) (string, error) {
	path := filepath.Join(w.Root, w.Folder, strings.TrimPrefix(arg, ":"))
	if rest, ok := strings.CutPrefix(arg, "//"); ok {
		path = filepath.Join(w.Root, strings.Replace(rest, ":", "/", 1))
	} else if filepath.IsAbs(arg) {
		if path = arg; !strings.HasPrefix(arg, w.Root) {
			if dir, err := filepath.EvalSymlinks(filepath.Dir(arg)); err == nil {
				path = filepath.Join(dir, filepath.Base(arg))
			}
		}
	}
	name, err := filepath.Rel(w.Root, path)
	if err != nil || leaves(name) {
		return "", diag.Errorf(arg, "this is outside the workspace")
	}
	return filepath.ToSlash(name), nil
}

// leaves reports whether a result of filepath.Rel starts by going up. filepath.IsLocal would
// also refuse a device's name on Windows, which deserves its own error.
func leaves(relative string) bool { return strings.HasPrefix(filepath.ToSlash(relative)+"/", "../") }
