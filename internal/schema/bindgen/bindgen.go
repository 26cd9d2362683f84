// Package bindgen writes the raw layer of the runtime's Rust, Zig and Odin bindings
// from its public C headers, and their declarations of the built-in types.
package bindgen

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/gen"
)

const (
	dir    = "runtime/bindings/"
	banner = "// Code generated from the runtime's C headers, which document it. DO NOT EDIT."
)

// Files returns, by path, every generated file of the bindings.
func Files(repo fs.FS) (map[string][]byte, error) {
	types, err := builtIn(repo)
	if err != nil {
		return nil, err
	}
	declared, err := gen.Declarations(types, gen.Options{Name: "types"})
	if err != nil {
		return nil, err
	}
	a, err := read(repo, types)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		dir + "rust/src/sys.rs": rust(a), dir + "rust/src/types.rs": declared[".rs"],
		dir + "zig/src/c.zig": zig(a), dir + "zig/src/types.zig": declared[".zig"],
		dir + "odin/abuild/c.odin": odin(a), dir + "odin/abuild/types/types.odin": declared[".odin"],
	}, nil
}

// builtIn returns a file that imports every built-in schema.
func builtIn(repo fs.FS) (*schema.File, error) {
	paths, err := fs.Glob(repo, gen.SchemaDir+"*.schema")
	if err != nil {
		return nil, err
	}
	var imports output
	for _, p := range paths {
		imports.line("import %q", path.Base(p))
	}
	return schema.NewSet(func(name string) ([]byte, error) {
		if name == "all" {
			return imports.Bytes(), nil
		}
		return fs.ReadFile(repo, gen.SchemaDir+name)
	}).Load("all")
}

func read(repo fs.FS, types *schema.File) (*api, error) {
	a := &api{cooked: map[string]string{}, named: map[string]*declaration{}}
	for _, f := range types.Imports {
		for _, t := range f.Types {
			a.cooked["ab_"+schema.Snake(t.Name)] = t.Name
			if t.IsAsset() {
				a.assets = append(a.assets, t.Name)
			}
		}
	}
	paths, err := gen.PublicHeaders(repo)
	if err != nil {
		return nil, err
	}
	for _, p := range paths {
		text, err := fs.ReadFile(repo, p)
		if err != nil {
			return nil, err
		}
		if err := a.parse(string(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", p, err)
		}
	}
	return a, nil
}

type output struct{ bytes.Buffer }

func (o *output) line(format string, args ...any) { fmt.Fprintf(o, format+"\n", args...) }

// title turns ab_mount_id into MountId, or with a separator into Mount_Id.
func title(name, separator string) string {
	words := strings.Split(strings.ToLower(strings.TrimPrefix(name, "ab_")), "_")
	for i, w := range words {
		words[i] = strings.ToUpper(w[:1]) + w[1:]
	}
	return strings.Join(words, separator)
}

// avoid is the rule of generated declarations for a name that is a keyword.
func avoid(name, extension string) string {
	if gen.IsKeyword(name, extension) {
		return name + "_"
	}
	return name
}

// list spells parameters, which have one form in all three languages.
func list(parameters []variable, extension string, typeOf func(*cType) string) string {
	var all []string
	for _, p := range parameters {
		all = append(all, avoid(p.name, extension)+": "+typeOf(p.of))
	}
	return strings.Join(all, ", ")
}
