package abuild

import (
	"flag"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var updateAPI = flag.String("api", "", "write what no other file in testdata/api has to the one of this `VERSION`")

// Each file of testdata/api has what one release added, and is never edited after it.
func TestExportedNames(t *testing.T) {
	var now []string
	for _, p := range publicPackages(t) {
		now = append(now, describePackage(p)...)
	}
	slices.Sort(now)

	var promised []string
	next := filepath.Join("testdata", "api", *updateAPI+".txt")
	files, _ := filepath.Glob("testdata/api/*.txt")
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return file == next }) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		promised = append(promised, strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' })...)
	}
	if gone := without(promised, now); gone != "" {
		t.Errorf("a release promised these, and they are gone or changed:\n%s", gone)
	}
	if added := without(now, promised); *updateAPI != "" {
		if err := os.WriteFile(next, []byte(added), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if added != "" {
		t.Errorf("these are new, and would be kept for good:\n%s"+
			"unexport them, or run `go test . -run ExportedNames -api VERSION` with the next release's version", added)
	}
}

func without(lines, others []string) (text string) {
	for _, line := range lines {
		if !slices.Contains(others, line) {
			text += line + "\n"
		}
	}
	return text
}

// publicPackages reads what the compiler made of those that another module can import.
func publicPackages(t *testing.T) (all []*types.Package) {
	t.Helper()
	list := func(args ...string) []string {
		cmd := exec.Command("go", append([]string{"list"}, args...)...)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}
	paths := slices.DeleteFunc(list("-find", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."),
		func(path string) bool { // Building the examples leaves a schema's Go among their outputs.
			return strings.Contains(path+"/", "/internal/") || strings.Contains(path, "/abuild-out/")
		})
	compiled := map[string]string{}
	for _, line := range list(append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(line, " ")
		compiled[path] = file
	}
	from := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, path := range paths {
		p, err := from.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

// describePackage has a line for each exported name, field and method, with all that a
// caller can depend on. An alias promises what its type has.
func describePackage(p *types.Package) (lines []string) {
	add := func(format string, args ...any) {
		for i, arg := range args {
			if typ, ok := arg.(types.Type); ok {
				args[i] = types.TypeString(unnamed(typ), func(other *types.Package) string {
					return strings.TrimPrefix(types.RelativeTo(p)(other), module+"/")
				})
			}
		}
		lines = append(lines, p.Name()+": "+fmt.Sprintf(format, args...))
	}
	for _, name := range slices.DeleteFunc(p.Scope().Names(), func(name string) bool { return !token.IsExported(name) }) {
		switch o := p.Scope().Lookup(name).(type) {
		case *types.Const:
			add("const %s %s = %s", name, o.Type(), o.Val().ExactString())
		case *types.Var:
			add("var %s %s", name, o.Type())
		case *types.Func:
			add("func %s %s", name, o.Type())
		case *types.TypeName:
			describeType(name, types.Unalias(o.Type()), add)
		}
	}
	return lines
}

func describeType(name string, typ types.Type, add func(string, ...any)) {
	switch under := typ.Underlying().(type) {
	case *types.Struct:
		add("type %s struct", name)
		for f := range under.Fields() {
			if f.Exported() {
				add("field %s.%s %s", name, f.Name(), f.Type())
			}
		}
	case *types.Interface: // One more method would break those who implement it.
		add("type %s interface of %d methods", name, under.NumMethods())
	default:
		add("type %s %s", name, under)
	}
	onValue := types.NewMethodSet(typ)
	for m := range onValue.Methods() {
		if m.Obj().Exported() {
			add("method %s.%s %s", name, m.Obj().Name(), m.Type())
		}
	}
	for m := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if m.Obj().Exported() && onValue.Lookup(nil, m.Obj().Name()) == nil {
			add("method (*%s).%s %s", name, m.Obj().Name(), m.Type())
		}
	}
}

// unnamed drops the names of a function's parameters and results, which are free to change.
func unnamed(typ types.Type) types.Type {
	f, ok := typ.(*types.Signature)
	if !ok || f.TypeParams() != nil {
		return typ
	}
	strip := func(tuple *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range tuple.Variables() {
			all = append(all, types.NewParam(token.NoPos, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(all...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(f.Params()), strip(f.Results()), f.Variadic())
}

func TestDescriptionsHaveWhatCallersDependOn(t *testing.T) {
	const source = `package p
const (first = iota; Second)
type hidden struct{ Shown, secret int }
func (hidden) Value(name string, f func(n int)) {}
func (*hidden) Pointer(...int) (err error) { return }
func (hidden) private() {}
type Alias = hidden
type Host interface{ Load() }
var V []Host`
	set := token.NewFileSet()
	file, err := parser.ParseFile(set, "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := new(types.Config).Check("p", set, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	const want = `p: type Alias struct
p: field Alias.Shown int
p: method Alias.Value func(string, func(int))
p: method (*Alias).Pointer func(...int) error
p: type Host interface of 1 methods
p: method Host.Load func()
p: const Second untyped int = 1
p: var V []Host`
	if got := strings.Join(describePackage(p), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
