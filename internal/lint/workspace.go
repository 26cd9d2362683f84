package lint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
)

// Workspace is what lies around the files that are checked.
type Workspace struct {
	browser  graph.Browser
	files    []string                     // sorted, less those that a glob passes over
	folders  []string                     // sorted
	packages map[string]*declared.Package // nil for one that has an error
	// conditions are all that a select could match, unless broken hides some.
	conditions []string
	broken     bool
	importers  []string // the files that the settings name
}

// Inspect evaluates every package of a workspace, and calls look with the result. It
// needs the options' Root, Builtins, Configs and Importers.
func Inspect(ctx context.Context, o graph.Options, look func(*Workspace) error) error {
	return graph.Browse(ctx, o, func(b graph.Browser) error {
		w := &Workspace{browser: b, packages: map[string]*declared.Package{}, conditions: []string{"default", "//conditions:default"}}
		b.Walk("", w.add)
		slices.Sort(w.files)
		slices.Sort(w.folders)
		w.addPlatforms(label.BuiltinPackage, w.evaluate(label.BuiltinPackage))
		for _, folder := range slices.Sorted(maps.Keys(w.packages)) {
			w.addPlatforms(folder, w.packages[folder])
		}
		for name, text := range o.Configs {
			var config struct{ Tags []string }
			_ = json.Unmarshal(text, &config) // Tags of another type are the build's to refuse.
			w.conditions = append(append(w.conditions, "config:"+name), config.Tags...)
		}
		for _, text := range o.Importers {
			if name, err := label.ParseLoad(text, ""); err == nil {
				w.importers = append(w.importers, textfile.Slashed(name))
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return look(w)
	})
}

func (w *Workspace) add(folder string, entries []layout.Entry) bool {
	w.folders = append(w.folders, folder)
	if layout.PackageFiles(entries) != nil {
		w.packages[folder] = w.evaluate(folder)
	}
	for _, e := range entries {
		if e.Kind == layout.File && !e.Hidden() {
			w.files = append(w.files, path.Join(folder, e.Name))
		}
	}
	return true
}

func (w *Workspace) evaluate(folder string) *declared.Package {
	p, err := w.browser.Package(folder)
	w.broken = w.broken || err != nil
	return p
}

func (w *Workspace) addPlatforms(folder string, p *declared.Package) {
	for i := 0; p != nil && i < len(p.Targets); i++ {
		t := &p.Targets[i]
		if t.Kind != "platform" && t.Kind != "alias" {
			continue
		}
		w.conditions = append(w.conditions, t.Name, label.Label{Package: folder, Name: t.Name}.String())
		t.Attrs.All(func(name string, value sl.Value) bool {
			if name == "tags" {
				tags, _ := starvalue.Strings(value)
				w.conditions = append(w.conditions, tags...)
			}
			return true
		})
	}
}

// Errors returns those that a build would meet in evaluating a file.
func (w *Workspace) Errors(name string) diag.List {
	var err error
	if layout.IsPackageFile(name) {
		_, err = w.browser.Package(layout.Parent(name))
	} else if path.Ext(name) == ".star" {
		_, err = w.browser.Load(name)
	}
	if list, ok := errors.AsType[diag.List](err); ok || err == nil {
		return list
	}
	m := diag.From(err)
	m.File = cmp.Or(m.File, name)
	return diag.List{m}
}

// below returns the sorted paths that lie below a folder, as they are from there.
func below(paths []string, folder string) (found []string) {
	if folder == "" {
		return paths
	}
	first, _ := slices.BinarySearch(paths, folder+"/")
	for _, name := range paths[first:] {
		rest, ok := strings.CutPrefix(name, folder+"/")
		if !ok {
			break
		}
		found = append(found, rest)
	}
	return found
}
