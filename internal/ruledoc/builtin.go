package ruledoc

import (
	_ "embed"
	"io/fs"
	"maps"
	"slices"

	sl "go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/starlark"
)

//go:embed language.star
var language string

// Builtin describes the built-in rules, and then the functions of an ASSETS file.
func Builtin(builtins fs.FS) File {
	return describeBuiltins((&starlark.Interpreter{Builtins: builtins}).Builtin())
}

func describeBuiltins(b *declared.Builtins) (f File) {
	for _, name := range slices.Sorted(maps.Keys(b.Rules)) {
		e, _ := describe(name, b.Rules[name])
		f.Entries = append(f.Entries, e)
	}
	f.setImports(b.Importers)
	functions, err := sl.ExecFileOptions(&syntax.FileOptions{}, &sl.Thread{}, "language.star", language, nil)
	if err != nil {
		panic(err)
	}
	for _, name := range functions.Keys() {
		e, _ := describe(name, functions[name])
		f.Entries = append(f.Entries, e)
	}
	return f
}

// setImports gives each rule the extensions that lead to it with no defaults.
func (f File) setImports(importers declared.Importers) {
	extensions := importers.Texts(false)
	for i := range f.Entries {
		e := &f.Entries[i]
		e.Imports = slices.DeleteFunc(append([]string{}, extensions...), func(extension string) bool {
			return importers[declared.Ending{Text: extension}] != e.rule
		})
	}
}
