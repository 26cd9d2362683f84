package lock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/migrate"
)

// Check returns what is wrong with each of f's assets that is not locked as it
// stands, or whose locked versions cannot migrate to it.
func (l *Lock) Check(f *schema.File) (faults diag.List) {
	for _, t := range f.Assets() {
		if locked, m := l.judge(t); m != nil {
			faults = append(faults, m)
		} else if !locked {
			faults = append(faults, at(t, "version %d of %s is not in %s", t.Version, t.Name, f.Name+Suffix).
				WithFix("run `%s`, and commit the lock", command(t)))
		}
	}
	return faults
}

// Add locks the versions of f's assets that are new, and returns them. After a
// fault the lock must not be saved.
func (l *Lock) Add(f *schema.File) (added []*schema.Type, faults diag.List) {
	size := len(l.Text())
	for _, t := range f.Assets() {
		locked, m := l.judge(t)
		if m == nil && !locked {
			text := blockOf(t)
			if size += 1 + len(text); size > MaxSize || len(l.versions) == maxVersions {
				return nil, append(faults, at(t, "%s would be over %d MiB or %d versions", f.Name+Suffix, MaxSize>>20, maxVersions).
					WithFix("split the schema, or forget old versions with --drop"))
			}
			added, l.versions = append(added, t), append(l.versions, version{t, text})
		} else if m != nil {
			faults = append(faults, m)
		}
	}
	l.sort()
	return added, faults
}

// judge reports whether t's version is locked, and why it cannot stand if it cannot.
func (l *Lock) judge(t *schema.Type) (locked bool, fault *diag.Message) {
	history := l.history(t)
	if len(history) == 0 {
		if i := slices.IndexFunc(l.versions, func(v version) bool { return v.Name == t.Name }); i >= 0 {
			return false, at(t, "%s was released with the magic %q, and now has %q", t.Name, l.versions[i].MagicText(), t.MagicText()).
				WithFix("write `asset %s %q`, or give up its old data with `%s --drop %[1]s`", t.Name, l.versions[i].MagicText(), command(t))
		}
		return false, nil
	}
	newest := history[len(history)-1]
	if newest.Version > t.Version {
		return false, at(t, "%s is version %d, and version %d is already locked", t.Name, t.Version, newest.Version).
			WithFix("raise its version; if %d was never released, run `%s --drop %s@%[1]d`", newest.Version, command(t), newest.Name)
	}
	if locked = newest.Version == t.Version; locked {
		if changes := Changes(newest, t); changes != "" {
			return true, at(t, "the layout of %s has changed, and it is still version %d: %s", t.Name, t.Version, changes).
				WithFix("write `version %d` before its brace and run `%s`; if version %d was never released, run `%[2]s --drop %[4]s@%[3]d`",
					uint64(t.Version)+1, command(t), t.Version, newest.Name)
		}
	}
	chain := append(l.Older(t), t)
	if locked && len(chain) > 1 {
		// The locked copy is what will migrate once there is a later version.
		if changes := renamings(chain[len(chain)-2], newest, t); changes != "" {
			return true, at(t, "version %d of %s now migrates otherwise than it was locked to: %s", t.Version, t.Name, changes).
				WithFix("undo that, or lock it anew with `%s --drop %s@%d`; its layout is the same, so its data stays valid", command(t), newest.Name, t.Version)
		}
	}
	for i, old := range chain[:len(chain)-1] {
		if err := migrate.Check(old, chain[i+1]); err != nil {
			return locked, stranded(t, old, diag.From(err), chain[i+1] == t)
		}
	}
	return locked, nil
}

// stranded words why old cannot reach t. Only the last step has a place in the schema.
func stranded(t, old *schema.Type, why *diag.Message, lastStep bool) *diag.Message {
	m := at(t, "%s", why.Text)
	if lastStep && why.Line != 0 && why.File != old.File.Name {
		m.File, m.Line, m.Column = why.File, why.Line, why.Column
	}
	drop := fmt.Sprintf("give up the data of version %d with `%s --drop %s@%[1]d`", old.Version, command(t), old.Name)
	if m.Fix = drop; lastStep && why.Fix != "" {
		m.Fix = why.Fix + "; or " + drop
	}
	return m
}

func at(t *schema.Type, format string, args ...any) *diag.Message {
	m := diag.Errorf(t.File.Name, format, args...)
	m.Line, m.Column = t.Pos.Line, t.Pos.Column
	return m
}

// command works from any folder of the workspace.
func command(t *schema.Type) string {
	if strings.ContainsAny(t.File.Name, " &()'") {
		return `abuild lock "//` + t.File.Name + `"`
	}
	return "abuild lock //" + t.File.Name
}
