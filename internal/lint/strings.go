package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// The functions and the arguments whose strings are paths or labels.
var (
	pathFunctions = []string{"glob", "Label"}
	pathArguments = []string{"actual", "assets", "base", "forbid", "match", "out", "outs", "src", "srcs", "visibility"}
)

// eachString visits the strings, and says of each whether it stands where a path does.
func (f *file) eachString(visit func(s *build.StringExpr, asPath bool)) {
	build.Walk(f.File, func(e build.Expr, stack []build.Expr) {
		if s, ok := e.(*build.StringExpr); ok && !s.TripleQuote {
			visit(s, standsForPath(stack))
		}
	})
}

func standsForPath(stack []build.Expr) bool {
	for _, outer := range slices.Backward(stack) {
		switch outer := outer.(type) {
		case *build.LoadStmt:
			return true
		case *build.CallExpr:
			if name := callee(outer); name != "select" {
				return slices.Contains(pathFunctions, name)
			}
		case *build.AssignExpr:
			if slices.Contains(pathArguments, keyword(outer)) {
				return true
			}
		case *build.DotExpr, *build.IndexExpr:
			return false
		}
	}
	return false
}

// backslashPaths finds the paths that abuild reads as they were meant, but that other
// tools for Starlark refuse, and that a macro sees with a tab in them.
func (f *file) backslashPaths() {
	f.eachString(func(s *build.StringExpr, asPath bool) {
		written := f.Written(s)
		body := []byte(written[1 : len(written)-1])
		if written[0] == 'r' || !textfile.IsTypedPath(body) {
			return
		}
		slashed := textfile.Slashed(f.Text(s))
		switch {
		case f.exists(f.Text(s)): // A name on Linux can have a tab.
		case asPath || f.exists(slashed):
			f.report(s.Start, diag.Errorf("", "a backslash starts an escape in %s", written).WithFix("write %q", slashed), func() { s.Value = slashed })
		case textfile.IsOnlyAPath(body):
			f.report(s.Start, diag.Errorf("", "a backslash starts an escape in %s", written).WithFix("write %q, or r%s", slashed, written), nil)
		}
	})
}

// exists reports whether a path from an ASSETS file's folder is a file.
func (f *file) exists(name string) bool {
	if f.workspace == nil || !layout.IsPackageFile(f.name) {
		return false
	}
	_, found := slices.BinarySearch(f.workspace.files, path.Join(layout.Parent(f.name), name))
	return found
}

func (f *file) pastedCharacters() {
	f.eachString(func(s *build.StringExpr, asPath bool) {
		// Macs put a narrow no-break space in a screenshot's name, and many names have a dash.
		if !asPath || f.exists(s.Value) {
			return
		}
		for _, c := range s.Value {
			if l, ok := textfile.LookalikeOf(c); ok && (l.Plain == "" || l.Plain == `"` || f.workspace != nil && f.exists(textfile.Plain(s.Value))) {
				f.report(s.Start, diag.Errorf("", "%q holds %s", f.Text(s), l.Name).WithFix("%s", l.Fix()), nil)
				return
			}
		}
	})
}

func (f *file) duplicateAssets() {
	f.calls(func(name string, call *build.CallExpr) {
		if name != "pak" {
			return
		}
		lines := map[string]int{}
		for _, s := range literals(argument(call, "assets", byNameOnly)) {
			asset := strings.TrimPrefix(textfile.Slashed(f.Text(s)), ":")
			if line, twice := lines[asset]; twice {
				f.report(s.Start, diag.Errorf("", "%q is named on line %d already", asset, line).WithFix("remove it, or name the asset that was meant"), nil)
			} else {
				lines[asset] = s.Start.Line
			}
		}
	})
}
