package abuild

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/abuild/abuild"

// isSource reports whether Go compiles a file of this name on some system.
func isSource(name string) bool {
	return !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "_test.go") &&
		slices.Contains([]string{".go", ".s", ".h"}, path.Ext(name))
}

// importGraph returns the folders of this module that each folder imports. It
// parses every file, so that those for other systems count too.
func importGraph(t *testing.T) map[string][]string {
	t.Helper()
	imports := map[string][]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir() && slices.Contains([]string{".git", "testdata", "abuild-out", "node_modules"}, e.Name()):
			return fs.SkipDir
		case !isSource(e.Name()) || path.Ext(name) != ".go":
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		dir := path.Dir(name)
		list := imports[dir]
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if rest, ours := strings.CutPrefix(imported+"/", module+"/"); ours {
				list = append(list, path.Clean(rest))
			}
		}
		imports[dir] = list
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

// reach returns the roots and all that they import, each with its chain of imports.
func reach(imports map[string][]string, roots ...string) map[string]string {
	chains := map[string]string{}
	var visit func(dir, chain string)
	visit = func(dir, chain string) {
		if _, seen := chains[dir]; !seen {
			chains[dir] = chain
			for _, next := range imports[dir] {
				visit(next, chain+" -> "+next)
			}
		}
	}
	for _, root := range roots {
		visit(root, root)
	}
	return chains
}

// matches takes patterns as the go command does: "a/..." is a and all below it.
func matches(dir string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		top, tree := strings.CutSuffix(pattern, "/...")
		return dir == top || tree && strings.HasPrefix(dir, top+"/")
	})
}

// helpers know nothing of assets or of the engine, and any package may import them.
const helpers = "internal/atomicfile internal/batch internal/busy internal/filename internal/changeset internal/chunked internal/diag internal/digest internal/inventory internal/label internal/layout internal/lazy internal/ledger internal/meta internal/parallel internal/privatekey " +
	"internal/stamp internal/rmtree internal/declared internal/starfile internal/starvalue internal/terms internal/textfile internal/units internal/wire"

// vocabulary has the packages of plain data in which each part of the engine is spoken to.
// Whatever may import the one may import the others.
var vocabulary = map[string]string{
	"sandbox/...": "internal/process internal/program",
	"actions/...": "internal/work",
	"graph/...":   "internal/answer internal/buildlog internal/packing",
}

// layers has all else that a package may import, even indirectly. The first that
// matches holds, and each may import itself. internal/cook is only the interface
// of a cooker.
var layers = []struct{ packages, mayImport string }{
	{helpers, ""},
	{"internal/progress internal/testenv internal/testenv/proxy internal/trace internal/watch", ""},
	{"internal/testenv/ctest", "internal/testenv"},
	{".", ""},
	{"rules", ""},
	{"internal/settings", ""},
	{"starlark/...", ""},
	{"internal/answer internal/packing internal/program", ""},
	{"internal/process", "internal/program"},
	{"internal/work", "internal/cook internal/program"},
	{"internal/buildlog", "internal/cook internal/program internal/work"},
	{"sandbox/...", ""},
	{"internal/remote", ""},
	{"internal/remote/access internal/remote/folder", "internal/remote"},
	{"internal/remote/httpcache", "internal/remote internal/remote/access"},
	{"internal/remote/reapi/...", "internal/remote internal/remote/access"},
	{"internal/testenv/cachetest internal/testenv/reapitest/...", "internal/remote internal/testenv"},
	{"actions/...", "sandbox/... internal/cook internal/remote"},
	{"graph/...", "starlark/... actions/... sandbox/... internal/cook internal/remote"},

	{"internal/cook", ""},
	{"internal/codec/...", ""},
	{"internal/schema/...", ""},
	{"internal/cooked", "internal/schema/... internal/cook"},
	{"asset/...", "internal/cooked internal/schema/... internal/cook"},
	{"internal/gpusize", "internal/cooked internal/schema/... internal/cook"},
	{"pak/...", ""},
	{"internal/reload/...", "pak/..."},
	{"internal/source/...", "internal/cook internal/codec/..."},
	{"internal/modelterms", "internal/cook internal/cooked internal/schema/... internal/source/..."},
	{"internal/testenv/meshpeer", "internal/testenv internal/cook internal/cooked internal/schema/... internal/source/..."},
	{"internal/cook/...", "internal/codec/... internal/cooked internal/gpusize internal/modelterms internal/schema/... internal/source/..."},
	{"internal/pakfile", "pak/... internal/cook/compress/chunked"},
	{"internal/schemafile", "internal/cook internal/cooked internal/schema/... internal/settings"},
	{"internal/export", "pak/... internal/codec/... internal/cook/... internal/cooked internal/export/... internal/modelterms internal/pakfile internal/schema/... internal/schemafile internal/settings internal/source/..."},
	{"internal/export/...", "internal/codec/... internal/cook internal/cooked internal/modelterms internal/schema/... internal/source/..."},
	{"internal/testenv/meshpeer", "internal/testenv internal/codec/... internal/cook internal/source/..."},
	{"internal/testenv/paktest", "pak"},
	{"internal/report/...", "pak internal/pakfile internal/codec/... internal/cook/... internal/cooked internal/gpusize internal/modelterms internal/schema/... internal/source/..."},
	{"internal/adopt", "graph/... starlark/... actions/... sandbox/... internal/remote internal/codec/... internal/cook internal/source/image/..."},
	{"internal/meta/pin", "internal/adopt graph/... starlark/... actions/... sandbox/... pak internal/remote internal/codec/... internal/cook/... internal/source/image/..."},
	{"internal/move", "starlark/... pak internal/codec/... internal/cook/... internal/cooked internal/gpusize internal/modelterms internal/schema/... internal/source/..."},
	{"internal/ruledoc/... internal/complete", "graph/... starlark/... actions/... sandbox/... internal/remote internal/cook rules"},
	{"internal/doctor", "starlark/... actions/... sandbox/... internal/cook internal/remote internal/watch"},
	{"internal/lint", "graph/... starlark/... actions/... sandbox/... internal/cook internal/remote"},
	{"internal/forestgen", ""},
	{"internal/identitygen", ""},
	{"internal/release", ""},
}

func TestImportsPointOneWay(t *testing.T) {
	imports := importGraph(t)
	if !slices.Contains(imports["graph"], "actions") {
		t.Fatalf("no import of actions was found in graph, but only %v", imports["graph"])
	}
	for dir := range imports {
		if matches(dir, "cmd/...", "bench/...") {
			continue
		}
		i := slices.IndexFunc(layers, func(l struct{ packages, mayImport string }) bool {
			return matches(dir, strings.Fields(l.packages)...)
		})
		if i < 0 {
			t.Errorf("%s is in no layer: add it to this test and to docs/architecture.md", dir)
			continue
		}
		allowed := strings.Fields(helpers + " " + layers[i].packages + " " + layers[i].mayImport)
		for _, pattern := range allowed {
			allowed = append(allowed, strings.Fields(vocabulary[pattern])...)
		}
		for imported, chain := range reach(imports, dir) {
			if !matches(imported, allowed...) {
				t.Errorf("forbidden import: %s", chain)
			}
		}
	}
}
