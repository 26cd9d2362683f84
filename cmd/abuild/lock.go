package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/lock"
)

func (a *app) lockVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "lock [FILE, FOLDER or LABEL...]",
		Short: "Record schemas' versions, so that their layouts cannot change unnoticed",
		Long: `Record schemas' versions, so that their layouts cannot change unnoticed.

Each .schema file that declares an asset gets a FILE.lock beside it, to be committed.
New versions are added to it, and a locked one is never changed. A file brings its
imports, a label the schemas that it needs, and no argument the whole workspace.`,
		Example:     "  abuild lock data/items.schema\n  abuild lock data/items.schema --drop Item@2   # version 2 was never released",
		Annotations: failsInJSON,
	}
	check := verb.Flags().Bool("check", false, "change nothing, and fail if a version is not locked as it stands")
	drops := verb.Flags().StringSlice("drop", nil, "first forget `ASSET[@VERSION]`, whose cooked data will no longer load")
	verb.RunE = func(verb *cobra.Command, args []string) error {
		r := &lockReport{Locked: []lockedVersion{}, Dropped: []lockedVersion{}, Errors: diag.List{}, Warnings: diag.List{}, check: *check}
		for _, text := range *drops {
			name, number, numbered := strings.Cut(text, "@")
			n, err := strconv.ParseUint(number, 10, 32)
			if name == "" || numbered && (err != nil || n == 0) {
				return usageError(verb, fmt.Sprintf("--drop takes an asset's name and any version, as in Item@2, not %q", text))
			}
			r.drops = append(r.drops, lockedVersion{Type: name, Version: uint32(n)})
		}
		if *check && len(r.drops) > 0 {
			return usageError(verb, "--check changes nothing, so it cannot go with --drop")
		}
		var err error
		if r.workspace, err = a.openWorkspace(verb); err != nil {
			return err
		}
		if err := a.withSchemas(verb, r.workspace, args, r.run); err != nil {
			return err
		}
		return r.print(a.json)
	}
	return verb
}

type lockedVersion struct {
	File    string `json:"file"` // the lock
	Type    string `json:"type"`
	Version uint32 `json:"version"`
}

type lockReport struct {
	OK       bool            `json:"ok"`
	Locked   []lockedVersion `json:"locked"`
	Dropped  []lockedVersion `json:"dropped"`
	Errors   diag.List       `json:"errors"`
	Warnings diag.List       `json:"warnings"`

	workspace *workspace
	check     bool
	drops     []lockedVersion
	done      []string // schema files
}

// readAtMost stops one byte past the limit, which is enough for a parser to refuse.
func readAtMost(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		return io.ReadAll(io.LimitReader(f, limit+1))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrNotExist
	}
	return nil, err
}

// loadSchema reads a schema, named by its path from root.
func loadSchema(root, name string) (*schema.File, error) {
	return cooked.StudioSet(func(name string) ([]byte, error) {
		return readAtMost(filepath.Join(root, name), schema.MaxFileSize)
	}).Load(name)
}

// loadLock reads the lock of f, and gives an empty one if there is none.
func loadLock(root string, f *schema.File) (*lock.Lock, error) {
	text, err := readAtMost(filepath.Join(root, f.Name+lock.Suffix), lock.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return lock.Parse(f.Name+lock.Suffix, text)
}

// run locks the files and their imports, and reports whether all went well. It
// writes nothing unless every one of them can be locked.
func (r *lockReport) run(names []string) bool {
	var locked, dropped []lockedVersion
	var changed []string
	var texts [][]byte
	for _, f := range r.load(names) {
		l, err := loadLock(r.workspace.root, f)
		if err != nil {
			r.Errors = append(r.Errors, diag.From(err))
			continue
		}
		name, before := f.Name+lock.Suffix, len(locked)+len(dropped)
		for _, d := range r.drops {
			dropped = appendVersions(dropped, name, l.Drop(d.Type, d.Version))
		}
		for _, orphan := range l.Orphans(f) {
			r.Warnings = append(r.Warnings, diag.Errorf(name, "%s is locked, and the schema no longer declares it", orphan).
				WithFix("if it was renamed, give it the magic that is in the lock; if it moved, move its blocks too; if it is gone, add --drop %s", orphan))
		}
		if r.check {
			r.Errors = append(r.Errors, l.Check(f)...)
			continue
		}
		added, faults := l.Add(f)
		locked, r.Errors = appendVersions(locked, name, added), append(r.Errors, faults...)
		if len(locked)+len(dropped) > before {
			changed, texts = append(changed, name), append(texts, l.Text())
		}
	}
	r.checkDrops(dropped)
	for i, name := range changed {
		if len(r.Errors) > 0 {
			break
		} else if err := writeLock(filepath.Join(r.workspace.root, name), texts[i]); err != nil {
			m := messageOf(name, err)
			m.File, r.Errors = name, append(r.Errors, m)
			break
		}
		other := func(v lockedVersion) bool { return v.File != name }
		r.Locked = append(r.Locked, slices.DeleteFunc(slices.Clone(locked), other)...)
		r.Dropped = append(r.Dropped, slices.DeleteFunc(slices.Clone(dropped), other)...)
	}
	return len(r.Errors) == 0
}

// load returns those of the files and their imports that it has not met before.
func (r *lockReport) load(names []string) (files []*schema.File) {
	for _, name := range names {
		root, err := loadSchema(r.workspace.root, name)
		if err != nil {
			if !slices.ContainsFunc(r.Errors, func(m *diag.Message) bool { return m.Error() == err.Error() }) {
				r.Errors = append(r.Errors, diag.From(err))
			}
			continue
		}
		for _, f := range root.Closure() {
			if !slices.Contains(r.done, f.Name) {
				files, r.done = append(files, f), append(r.done, f.Name)
			}
		}
	}
	return files
}

// checkDrops makes sure that each --drop meant one thing, and spends them.
func (r *lockReport) checkDrops(dropped []lockedVersion) {
	for _, d := range r.drops {
		var files []string
		for _, v := range dropped {
			if v.Type == d.Type && (d.Version == 0 || d.Version == v.Version) {
				files = append(files, v.File)
			}
		}
		if files = slices.Compact(files); len(files) > 1 {
			r.Errors = append(r.Errors, diag.Errorf("", "%s is in %s", d.Type, strings.Join(files, " and ")).WithFix("name one schema"))
		} else if len(files) == 0 && d.Version != 0 {
			r.Errors = append(r.Errors, diag.Errorf("", "version %d of %s is not locked, so it cannot be dropped", d.Version, d.Type))
		} else if len(files) == 0 {
			r.Errors = append(r.Errors, diag.Errorf("", "%s is not locked, so it cannot be dropped", d.Type))
		}
	}
	r.drops = nil
}

func appendVersions(list []lockedVersion, file string, types []*schema.Type) []lockedVersion {
	for _, t := range types {
		list = append(list, lockedVersion{file, t.Name, t.Version})
	}
	return list
}

func writeLock(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && info.Mode()&0o200 == 0 {
		return diag.Errorf("", "the file is read-only").WithFix("check it out of version control first")
	}
	return atomicfile.WriteBytes(path, text)
}

func (r *lockReport) print(asJSON bool) error {
	r.OK = len(r.Errors) == 0
	printMessages("warning: ", r.Warnings)
	printMessages("", r.Errors)
	var text strings.Builder
	for _, v := range r.Dropped {
		fmt.Fprintf(&text, "%s: dropped %s version %d\n", r.workspace.shown(v.File), v.Type, v.Version)
	}
	for _, v := range r.Locked {
		fmt.Fprintf(&text, "%s: locked %s version %d\n", r.workspace.shown(v.File), v.Type, v.Version)
	}
	if text.Len() == 0 && r.OK {
		text.WriteString("every version is locked\n")
	}
	var err error
	if asJSON {
		err = printJSON(r)
	} else {
		err = printText(text.String())
	}
	if !r.OK {
		return errReported
	}
	return err
}
