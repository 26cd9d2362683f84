package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/textfile"
)

func (a *app) fmtVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "fmt [FILE or FOLDER...]",
		Short: "Lay out ASSETS and .star files (all of the workspace's by default)",

		Annotations: failsInJSON,
	}
	check := verb.Flags().Bool("check", false, "change nothing, and fail if a file would change")
	verb.RunE = func(verb *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			w, err := a.openWorkspace(verb)
			if err != nil {
				return err
			}
			paths = []string{w.shown(".")}
		}
		changed, failed := []string{}, diag.List{}
		for _, name := range starlarkFiles(paths, &failed) {
			if differs, err := formatFile(name, !*check); err != nil {
				failed = append(failed, messageOf(name, err))
			} else if differs {
				changed = append(changed, filepath.ToSlash(name))
			}
		}
		ok := len(failed) == 0 && (!*check || len(changed) == 0)
		printMessages("", failed)
		if a.json {
			_ = printJSON(map[string]any{"ok": ok, "changed": changed, "errors": failed})
		} else if len(changed) > 0 {
			fmt.Println(progress.Printable(strings.Join(changed, "\n")))
		}
		if !ok {
			return errReported
		}
		return nil
	}
	return verb
}

func messageOf(name string, err error) *diag.Message {
	if list, ok := errors.AsType[diag.List](err); ok {
		return list[0]
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return diag.Errorf(name, "%v", e.Err)
	}
	return diag.From(err)
}

// starlarkFiles returns the named files, and those below the named folders, each once.
// Within a workspace it passes over any other, as a build does.
func starlarkFiles(paths []string, failed *diag.List) (files []string) {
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
				*failed = append(*failed, messageOf(name, err))
			case name != top && (strings.HasPrefix(e.Name(), ".") || e.Name() == layout.OutputFolder || e.IsDir() && noWorkspace == nil && layout.IsWorkspace(name)):
				if e.IsDir() {
					return fs.SkipDir
				}
			case !e.IsDir() && (name == top || e.Name() == "ASSETS" || filepath.Ext(name) == ".star") && !seen[filepath.Clean(name)]:
				seen[filepath.Clean(name)], files = true, append(files, name)
			}
			return nil
		})
	}
	suggestFiles(*failed, paths)
	return files
}

func formatFile(name string, write bool) (differs bool, err error) {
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
