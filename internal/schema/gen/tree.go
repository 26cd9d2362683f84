package gen

import (
	"io/fs"
	"regexp"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
)

// The folders of the repository that BuiltIn reads and writes.
const (
	SchemaDir = "asset/"
	GoDir     = "internal/cooked/"
	CDir      = "runtime/include/abuild/"
)

var (
	cName = regexp.MustCompile(`\b(ab|AB)_\w+`)
	// cMention is a comment, or the use of a type, which may be a schema's.
	cMention = regexp.MustCompile(`(?s)/\*.*?\*/|\bconst ab_\w+`)
)

// BuiltIn returns, by path, every file that is generated from the schemas of
// the repository's built-in types, and from the sample that tests the language.
func BuiltIn(repo fs.FS) (map[string][]byte, error) {
	paths, err := fs.Glob(repo, SchemaDir+"*.schema")
	if err != nil {
		return nil, err
	}
	set := schema.NewSet(func(name string) ([]byte, error) { return fs.ReadFile(repo, SchemaDir+name) })
	generated := map[string][]byte{}
	var files []*schema.File
	for _, path := range paths {
		f, err := set.Load(path[len(SchemaDir):])
		if err != nil {
			return nil, err
		}
		if Stem(f) == "types" || Stem(f) == "layout" || Stem(f) == "versions" {
			return nil, diag.Errorf(f.Name, "the runtime has its own %s.h", Stem(f)).WithFix("rename this file")
		}
		if generated[GoDir+Stem(f)+".gen.go"], err = Go(f, "cooked"); err != nil {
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
	for _, path := range []string{CDir + "layout.h", CDir + "versions.h", "runtime/include/abuild.h"} {
		header, err := fs.ReadFile(repo, path)
		if err != nil {
			return nil, err
		}
		reserved = append(reserved, cName.FindAllString(cMention.ReplaceAllString(string(header), " "), -1)...)
	}
	headers, err := C(files, reserved)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		generated[CDir+Stem(f)+".h"] = headers[i]
	}
	generated[CDir+"types.h"] = CIndex(files)
	return generated, nil
}
