package gen

import (
	"io/fs"
	"slices"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/schema"
)

// The folders of the repository that BuiltIn reads and writes.
const (
	SchemaDir = "asset/"
	GoDir     = "internal/cooked/"
	CDir      = "runtime/include/abuild/"
)

var (
	cName = lazy.Regexp(`\b(ab|AB)_\w+`)
	// cMention is a comment, or the use of a type, which may be a schema's.
	cMention = lazy.Regexp(`(?s)/\*.*?\*/|\b(const ab_\w+|ab_\w+ \*?\w+[,;)])`)
	cPart    = lazy.Regexp(`(?m)^#include "abuild/(\w+\.h)"`)
)

// PublicHeaders returns the paths of abuild.h and of the parts that it includes,
// which declare the runtime's functions.
func PublicHeaders(repo fs.FS) ([]string, error) {
	paths := []string{"runtime/include/abuild.h"}
	umbrella, err := fs.ReadFile(repo, paths[0])
	for _, m := range cPart().FindAllSubmatch(umbrella, -1) {
		if name := string(m[1]); name != "types.h" {
			paths = append(paths, CDir+name)
		}
	}
	return paths, err
}

// BuiltIn returns, by path, every file that is generated from the schemas of
// the repository's built-in types, and from the sample that tests the language.
func BuiltIn(repo fs.FS) (map[string][]byte, error) {
	paths, err := fs.Glob(repo, SchemaDir+"*.schema")
	if err != nil {
		return nil, err
	}
	set := schema.NewSet(func(name string) ([]byte, error) { return fs.ReadFile(repo, SchemaDir+name) })
	written, err := PublicHeaders(repo)
	if err != nil {
		return nil, err
	}
	written = append(written, CDir+"layout.h", CDir+"versions.h")
	generated := map[string][]byte{}
	var files []*schema.File
	for _, path := range paths {
		f, err := set.Load(path[len(SchemaDir):])
		if err != nil {
			return nil, err
		}
		if stemOf(f) == "types" || slices.Contains(written, CDir+stemOf(f)+".h") {
			return nil, diag.Errorf(f.Name, "the runtime has its own %s.h", stemOf(f)).WithFix("rename this file")
		}
		if generated[GoDir+stemOf(f)+".gen.go"], err = Go(f, "cooked"); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	sample, err := schema.NewSet(func(name string) ([]byte, error) { return fs.ReadFile(repo, GoDir+"testdata/"+name) }).
		Load("sample.schema")
	if err != nil {
		return nil, err
	}
	if generated[GoDir+"sample.gen_test.go"], err = Go(sample, "cooked"); err != nil {
		return nil, err
	}
	var reserved []string
	for _, path := range written {
		header, err := fs.ReadFile(repo, path)
		if err != nil {
			return nil, err
		}
		reserved = append(reserved, cName().FindAllString(cMention().ReplaceAllString(string(header), " "), -1)...)
	}
	headers, err := C(files, reserved)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		generated[CDir+stemOf(f)+".h"] = headers[i]
	}
	generated[CDir+"types.h"] = cIndex(files)
	return generated, nil
}
