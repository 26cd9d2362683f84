package lint

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

// unknownConditions finds the choices of a select that no build takes. With a default
// beside it, a misspelt platform is no error to a build.
func (f *file) unknownConditions() {
	if f.workspace == nil || f.workspace.broken {
		return
	}
	f.calls(func(name string, call *build.CallExpr) {
		choices, ok := argument(call, "x", 0).(*build.DictExpr)
		for i := 0; ok && name == "select" && i < len(choices.List); i++ {
			if key, ok := choices.List[i].Key.(*build.StringExpr); ok {
				f.checkCondition(key)
			}
		}
	})
}

func (f *file) checkCondition(key *build.StringExpr) {
	known, condition := f.workspace.conditions, f.Text(key)
	if strings.HasPrefix(condition, ":") && !layout.IsPackageFile(f.name) {
		return // It is in the package that calls the macro.
	} else if l, err := label.Parse(condition, layout.Parent(f.name)); err == nil && label.Is(condition) {
		condition = l.String()
	}
	if slices.Contains(known, condition) {
		return
	}
	m := diag.Errorf("", "%q is no platform, tag or config, so it is never chosen", f.Text(key)).WithFix("declare it, or remove the choice")
	if slices.Contains(known, "config:"+condition) {
		condition = "config:" + condition
	}
	f.report(key.Start, m.Suggest(condition, known), nil)
}

func (f *file) unknownVisibility() {
	if f.workspace == nil {
		return
	}
	f.calls(func(_ string, call *build.CallExpr) {
		for _, s := range slices.Concat(literals(argument(call, "visibility", byNameOnly)), literals(argument(call, "default_visibility", byNameOnly))) {
			l, err := label.Parse(f.Text(s), "")
			if err != nil || !strings.HasPrefix(s.Value, "//") || l.Name != "__pkg__" && l.Name != "__subpackages__" {
				continue
			}
			_, found := f.workspace.packages[l.Package]
			if l.Name == "__subpackages__" {
				_, found = slices.BinarySearch(f.workspace.folders, l.Package)
			}
			if found {
				continue
			}
			m := diag.Errorf("", "there is no package //%s", l.Package).WithFix("correct it, or remove it")
			if near := diag.Nearest(l.Package, slices.Collect(maps.Keys(f.workspace.packages))); near != "" {
				m.Fix = "did you mean //" + near + ":" + l.Name + "?"
			}
			f.report(s.Start, m, nil)
		}
	})
}

func (f *file) unlistedImporters() {
	if f.workspace == nil || slices.Contains(f.workspace.importers, f.name) || layout.IsPackageFile(f.name) {
		return
	}
	for _, statement := range f.Stmt {
		if call, ok := statement.(*build.CallExpr); ok && callee(call) == "importer" {
			start, _ := call.Span()
			f.report(start, diag.Errorf("", "this importer does nothing, as the settings do not name its file").
				WithFix("add %q to importers in %s", "//"+layout.Parent(f.name)+":"+path.Base(f.name), layout.SettingsFile), nil)
		}
	}
}

// unmatchedDefaults finds what glob refuses and defaults allows: a pattern that matches
// nothing. Its files are then cooked with other settings, and no error.
func (f *file) unmatchedDefaults() {
	if f.workspace == nil || f.workspace.broken || !layout.IsPackageFile(f.name) {
		return
	}
	var names []string
	f.calls(func(name string, call *build.CallExpr) {
		if name != "defaults" {
			return
		}
		if names == nil {
			names = f.workspace.matchable(layout.Parent(f.name))
		}
		for _, s := range literals(argument(call, "match", 1)) {
			pattern := layout.CleanGlob(f.Text(s))
			whole, _, _ := strings.Cut(pattern, "#") // A model's parts are known only to a build.
			if !layout.MatchesAny(pattern, names) && !layout.MatchesAny(whole, names) {
				f.report(s.Start, diag.Errorf("", "%q matches no file", pattern).WithFix("%s", adviseOnPattern(pattern, names)), nil)
			}
		}
	})
}

// matchable returns the files, targets and outputs at or below a folder, from there.
func (w *Workspace) matchable(top string) []string {
	var names []string
	for folder, p := range w.packages {
		for i := range p.Targets {
			for _, name := range append([]string{p.Targets[i].Name}, p.Targets[i].Outputs...) {
				names = append(names, path.Join(folder, name))
			}
		}
	}
	slices.Sort(names)
	return slices.Concat(below(w.files, top), below(names, top))
}

func adviseOnPattern(pattern string, names []string) string {
	if near := layout.NearestGlob(pattern, names); near != "" {
		return "did you mean " + strconv.Quote(near) + "?"
	}
	return "correct it, or remove it"
}
