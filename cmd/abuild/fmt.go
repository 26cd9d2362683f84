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
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/starlark"
)

func (a *app) fmtVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "fmt [FILE or FOLDER...]",
		Short: "Lay out ASSETS and .star files (all of the workspace's by default)",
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
			fmt.Println(strings.Join(changed, "\n"))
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

// starlarkFiles returns the named files, and those below the named folders.
func starlarkFiles(paths []string, failed *diag.List) (files []string) {
	for _, top := range paths {
		_ = filepath.WalkDir(top, func(name string, e fs.DirEntry, err error) error {
			switch {
			case err != nil:
				*failed = append(*failed, messageOf(name, err))
			case name != top && (strings.HasPrefix(e.Name(), ".") || e.Name() == starlark.OutputFolder):
				if e.IsDir() {
					return fs.SkipDir
				}
			case !e.IsDir() && (name == top || e.Name() == "ASSETS" || filepath.Ext(name) == ".star"):
				files = append(files, name)
			}
			return nil
		})
	}
	return files
}

func formatFile(name string, write bool) (differs bool, err error) {
	source, err := os.ReadFile(name)
	if err != nil {
		return false, err
	}
	formatted, err := starfile.Format(filepath.ToSlash(name), source)
	if err != nil || bytes.Equal(formatted, source) || !write {
		return err == nil && !bytes.Equal(formatted, source), err
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return false, err
	}
	info, err := os.Stat(target)
	if err != nil {
		return false, err
	}
	if info.Mode()&0o200 == 0 {
		return false, diag.Errorf(name, "the file is read-only").WithFix("check it out of version control first")
	}
	return true, atomicfile.Write(target, info.Mode(), func(f *os.File) error {
		_, err := f.Write(formatted)
		return err
	})
}
