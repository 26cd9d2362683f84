// Package editing takes the ASSETS and .star files that fmt and lint are given from the
// disk to the formatter or the linter, and back.
package editing

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/textfile"
)

// Files returns the named files, and those below the named folders, each once.
// Within a workspace it passes over any other, as a build does.
func Files(paths []string, failed *diag.List) (files []string) {
	seen := map[string]bool{}
	for _, top := range paths {
		info, err := os.Stat(top)
		if slashed := textfile.Slashed(top); err != nil && slashed != top {
			top = slashed
			info, err = os.Stat(top)
		}
		if err == nil && info.IsDir() {
			top += string(filepath.Separator) // which leads through a link
		}
		whole, _ := filepath.Abs(top)
		_, noWorkspace := settings.FindRoot(whole)
		_ = filepath.WalkDir(top, func(name string, e fs.DirEntry, err error) error {
			switch {
			case err != nil:
				*failed = append(*failed, diag.About(name, err))
			case name != top && (strings.HasPrefix(e.Name(), ".") || e.Name() == layout.OutputFolder || e.IsDir() && noWorkspace == nil && layout.IsWorkspace(name)):
				if e.IsDir() {
					return fs.SkipDir
				}
			case name == top && !e.IsDir() && !slices.Contains([]string{"", ".star", ".bzl", ".bazel"}, strings.ToLower(filepath.Ext(name))):
				// Much JSON and TOML parses as Starlark, and would be spoilt by its layout.
				*failed = append(*failed, diag.Errorf(filepath.ToSlash(name), "this is no ASSETS or .star file").WithFix("name one of those, or a folder"))
			case !e.IsDir() && (name == top || e.Name() == "ASSETS" || filepath.Ext(name) == ".star") && !seen[filepath.Clean(name)]:
				seen[filepath.Clean(name)], files = true, append(files, name)
			}
			return nil
		})
	}
	console.SuggestFiles(*failed, paths)
	return files
}

// Format reports whether a file is not laid out, and with write lays it out.
func Format(name string, write bool) (differs bool, err error) {
	source, err := os.ReadFile(name)
	if err != nil {
		return false, err
	}
	formatted, err := starfile.Format(filepath.ToSlash(name), source)
	if err != nil || bytes.Equal(formatted, source) {
		return false, err
	} else if !write {
		return true, nil
	}
	return true, rewrite(name, formatted)
}

// rewrite replaces a user's file, behind any link and with the mode that it had.
func rewrite(name string, data []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if info.Mode()&0o200 == 0 {
		return diag.Errorf(filepath.ToSlash(name), "the file is read-only").WithFix("check it out of version control first")
	}
	return atomicfile.Write(target, info.Mode(), func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}
