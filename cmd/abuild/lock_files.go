package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
)

func isSchema(name string) bool { return strings.EqualFold(filepath.Ext(name), ".schema") }

// withSchemas calls use with the paths in the workspace of the schemas that args
// name, and again with any that come to light once those are locked, for as long
// as it returns true.
func (a *app) withSchemas(verb *cobra.Command, w *workspace, args []string, use func(names []string) bool) error {
	var names, labels []string
	for _, arg := range args {
		name, err := w.pathOf(arg)
		if err != nil {
			return err
		}
		found, exists := schemasAt(w.root, name)
		switch {
		case exists && len(found) == 0:
			return diag.Errorf(arg, "this is no .schema file, and holds none")
		case !exists && isSchema(arg):
			return diag.Errorf(arg, "there is no such file")
		case !exists:
			labels = append(labels, `"`+arg+`"`)
		}
		names = append(names, found...)
	}
	if len(args) == 0 {
		names, _ = schemasAt(w.root, ".")
	}
	if len(labels) == 0 {
		use(names)
		return nil
	}
	// Data cannot be analysed while its schema is at odds with its lock, and what
	// it refers to stays hidden until then.
	a.keepGoing = true
	for known := 0; ; known = len(names) {
		found, failure := a.schemasNeededBy(verb, w, labels)
		names = slices.Compact(slices.Sorted(slices.Values(append(names, found...))))
		switch {
		case len(names) == 0 && failure == nil:
			return diag.Errorf("", "%s needs no schema", strings.Join(args, " "))
		case len(names) == known:
			return failure
		case !use(names) || failure == nil:
			return nil
		}
	}
}

func (a *app) schemasNeededBy(verb *cobra.Command, w *workspace, labels []string) (names []string, err error) {
	err = a.ask(verb, nil, func(o graph.Options, r graph.Request) error {
		matches, err := graph.Query(verb.Context(), o, r, "deps("+strings.Join(labels, " + ")+")")
		var met []string
		for _, m := range matches {
			met = append(met, m.Label)
		}
		for _, m := range messagesOf(err) {
			met = append(met, "//"+m.File)
		}
		for _, label := range met {
			if name, bad := w.pathOf(label); bad == nil && isSchema(name) {
				found, _ := schemasAt(w.root, name)
				names = append(names, found...)
			}
		}
		return err
	})
	return names, err
}

// pathOf returns the path from the root that a file's path or label stands for.
func (w *workspace) pathOf(arg string) (string, error) {
	path := filepath.Join(w.root, w.folder, strings.TrimPrefix(arg, ":"))
	if rest, ok := strings.CutPrefix(arg, "//"); ok {
		path = filepath.Join(w.root, strings.Replace(rest, ":", "/", 1))
	} else if filepath.IsAbs(arg) {
		if path = arg; !strings.HasPrefix(arg, w.root) {
			if dir, err := filepath.EvalSymlinks(filepath.Dir(arg)); err == nil {
				path = filepath.Join(dir, filepath.Base(arg))
			}
		}
	}
	name, err := filepath.Rel(w.root, path)
	if err != nil || !filepath.IsLocal(name) {
		return "", diag.Errorf(arg, "this is outside the workspace")
	}
	return filepath.ToSlash(name), nil
}

// schemasAt returns the schema of this name, or those below the folder.
func schemasAt(root, top string) (names []string, exists bool) {
	if _, err := os.Stat(filepath.Join(root, top)); err != nil || strings.HasSuffix(top, "...") {
		return nil, false
	}
	_ = fs.WalkDir(os.DirFS(root), top, func(name string, e fs.DirEntry, err error) error {
		hidden := name != top && err == nil && (strings.HasPrefix(e.Name(), ".") || e.Name() == layout.OutputFolder)
		switch {
		case hidden && e.IsDir():
			return fs.SkipDir
		case !hidden && err == nil && !e.IsDir() && isSchema(name):
			names = append(names, name)
		}
		return nil
	})
	return names, true
}
