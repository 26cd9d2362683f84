package starlark

import (
	"io/fs"
	"maps"
	"path"

	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

// Builtin returns what the files of Builtins declare.
func (in *Interpreter) Builtin() *declared.Builtins {
	in.once.Do(in.readBuiltins)
	return &in.builtin
}

// readBuiltins panics on an error, since the files are part of the program.
func (in *Interpreter) readBuiltins() {
	b := &in.builtin
	b.Modules, b.Rules, b.Importers = map[string]*declared.Module{}, map[string]*declared.Rule{}, declared.Importers{}
	native := maps.Clone(packageFunctions)
	files, _ := fs.Glob(in.Builtins, "*.star")
	for _, file := range files {
		m, err := builtinHost{in}.Load(label.BuiltinPackage + "/" + file)
		if err != nil {
			panic(err)
		}
		maps.Copy(b.Importers, m.Importers)
		for name, v := range m.Globals {
			if r, ok := v.(*declared.Rule); ok && r.Kind == name && name[0] != '_' {
				native[name], b.Rules[name] = r, r
			}
		}
	}
	in.names = maps.Clone(library)
	maps.Copy(in.names, native)
	in.names["native"] = &starlarkstruct.Module{Name: "native", Members: native}
	source, err := fs.ReadFile(in.Builtins, layout.PackageFile)
	if err == nil {
		b.Stock, err = in.readPackage(nil, label.BuiltinPackage+"/"+layout.PackageFile, source, builtinHost{in})
	}
	if err != nil {
		panic(err)
	}
}

type builtinHost struct{ *Interpreter }

func (builtinHost) List(string) ([]layout.Entry, error) { return nil, nil }
func (builtinHost) Folder(string) (string, error)       { return label.BuiltinPackage, nil }

func (h builtinHost) Load(file string) (*declared.Module, error) {
	modules := h.builtin.Modules
	if m := modules[file]; m != nil {
		return m, nil
	}
	source, err := fs.ReadFile(h.Builtins, path.Base(file))
	if err == nil {
		modules[file], err = h.readModule(file, source, h, library)
	}
	return modules[file], err
}
