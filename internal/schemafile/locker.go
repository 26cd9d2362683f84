package schemafile

import (
	"context"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/changeset"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/lock"
)

// Version is one of an asset's. In a drop, version 0 stands for all.
type Version struct {
	File    string `json:"file"` // the lock
	Type    string `json:"type"`
	Version uint32 `json:"version"`
}

// Locker adds versions to locks, in one call of Run or several.
type Locker struct {
	Root  string
	Check bool      // changes nothing, and has an error for what is not locked
	Drops []Version // to forget first

	Locked, Dropped  []Version
	Errors, Warnings diag.List

	done []string // schema files
}

// Run locks the files and their imports, and reports whether all went well. It
// writes nothing unless every one of them can be locked.
func (r *Locker) Run(ctx context.Context, names []string) bool {
	var locked, dropped []Version
	changes := changeset.Set{Root: r.Root}
	for _, f := range r.load(names) {
		l, old, err := readLock(r.Root, f)
		if err != nil {
			r.Errors = append(r.Errors, diag.From(err))
			continue
		}
		name, before := f.Name+lock.Suffix, len(locked)+len(dropped)
		for _, d := range r.Drops {
			dropped = appendVersions(dropped, name, l.Drop(d.Type, d.Version))
		}
		for _, orphan := range l.Orphans(f) {
			r.Warnings = append(r.Warnings, diag.Errorf(name, "%s is locked, and the schema no longer declares it", orphan).
				WithFix("if it was renamed, give it the magic that is in the lock; if it moved, move its blocks too; if it is gone, add --drop %s", orphan))
		}
		if r.Check {
			r.Errors = append(r.Errors, l.Check(f)...)
			continue
		}
		added, faults := l.Add(f)
		locked, r.Errors = appendVersions(locked, name, added), append(r.Errors, faults...)
		if len(locked)+len(dropped) > before {
			changes.Writes = append(changes.Writes, changeset.Write{Path: name, Old: old, New: l.Text()})
		}
	}
	if r.checkDrops(dropped); len(r.Errors) == 0 {
		r.Errors = diag.All(changes.Apply(ctx))
	}
	if len(r.Errors) == 0 {
		r.Locked, r.Dropped = append(r.Locked, locked...), append(r.Dropped, dropped...)
	}
	return len(r.Errors) == 0
}

// load returns those of the files and their imports that it has not met before.
func (r *Locker) load(names []string) (files []*schema.File) {
	for _, name := range names {
		root, err := Load(r.Root, name)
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
func (r *Locker) checkDrops(dropped []Version) {
	for _, d := range r.Drops {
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
	r.Drops = nil
}

func appendVersions(list []Version, file string, types []*schema.Type) []Version {
	for _, t := range types {
		list = append(list, Version{file, t.Name, t.Version})
	}
	return list
}
