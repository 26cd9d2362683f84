// Package lock keeps the released versions of a schema file's assets, so that a
// layout cannot change unnoticed and old data can still be read.
//
// The file has a block for each version, in the schema language: the asset on one
// line, and each type that it holds on an indented one. Blocks share nothing and
// lie in order of name and version, so adding one touches no other line. A digest
// of each layout would be smaller, but could not migrate, or say what changed.
package lock

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/textfile"
)

// Suffix follows a schema file's name to make its lock's.
const Suffix = ".lock"

// Limits on a lock.
const (
	MaxSize     = 8 << 20
	maxVersions = 1 << 14
)

const heading = "// The released layouts of the schema beside this file. `abuild lock` writes it; commit it.\n"

// Lock is one lock file. The zero Lock is empty.
type Lock struct {
	versions []version
}

type version struct {
	*schema.Type
	text string
}

// Parse reads a lock. A block that a merge has doubled counts once.
func Parse(name string, data []byte) (*Lock, error) {
	if len(data) > MaxSize {
		return nil, diag.Errorf(name, "a lock is at most %d MiB", MaxSize>>20).WithFix("remove the blocks of versions that nobody has any more")
	}
	l, seen := &Lock{}, map[[2]uint32]version{}
	var block strings.Builder
	first, number := 0, 0
	finish := func() error {
		if block.Len() == 0 {
			return nil
		}
		v, m := parseBlock(name, block.String())
		if block.Reset(); m != nil {
			m.Line = first + max(m.Line, 1) - 1
			return m
		}
		key := [2]uint32{v.Magic, v.Version}
		if other, twice := seen[key]; twice && other.text != v.text {
			return &diag.Message{File: name, Line: first, Text: fmt.Sprintf("version %d of %s is locked twice, with different contents", v.Version, v.Name),
				Fix: "two branches each made that version: keep the block that was released, raise the schema's version, and run `abuild lock`"}
		} else if !twice {
			seen[key], l.versions = v, append(l.versions, v)
		}
		if len(seen) > maxVersions {
			return &diag.Message{File: name, Line: first, Text: fmt.Sprintf("a lock holds at most %d versions", maxVersions)}
		}
		return nil
	}
	for line := range strings.Lines(string(textfile.Decode(data))) {
		number++
		switch bare := strings.TrimSpace(line); {
		case strings.HasPrefix(bare, "<<<<<<<"):
			return nil, &diag.Message{File: name, Line: number, Text: "a merge left a conflict here",
				Fix: "keep the blocks of both sides; where both made the same version, keep the one that was released and raise the schema's"}
		case strings.HasPrefix(bare, "asset "):
			if err := finish(); err != nil {
				return nil, err
			}
		case bare == "" || strings.HasPrefix(bare, "//"):
			if block.Len() == 0 {
				continue
			}
			line = "" // it only counts, for errors
		}
		if block.Len() == 0 {
			first = number
		}
		block.WriteString(strings.TrimRight(line, " \t\n") + "\n")
	}
	if err := finish(); err != nil {
		return nil, err
	}
	l.sort()
	return l, nil
}

func parseBlock(name, text string) (version, *diag.Message) {
	const restore = "restore this file from version control"
	f, err := schema.Parse(name, text)
	if err != nil {
		m := diag.From(err)
		m.Text = "this lock is damaged: " + m.Text
		return version{}, m.WithFix(restore)
	}
	assets := f.Assets()
	if len(assets) != 1 {
		return version{}, diag.Errorf(name, "this lock is damaged: each block starts with its one asset").WithFix(restore)
	}
	return version{assets[0], strings.TrimRight(text, "\n") + "\n"}, nil
}

func (l *Lock) sort() {
	slices.SortStableFunc(l.versions, func(a, b version) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
}

// Text returns the file's contents.
func (l *Lock) Text() []byte {
	text := []byte(heading)
	for _, v := range l.versions {
		text = append(append(text, '\n'), v.text...)
	}
	return text
}

// history returns every locked version of t, oldest first. An asset is known by
// its magic, as it is in cooked data.
func (l *Lock) history(t *schema.Type) (types []*schema.Type) {
	for _, v := range l.versions {
		if v.Magic == t.Magic {
			types = append(types, v.Type)
		}
	}
	slices.SortFunc(types, func(a, b *schema.Type) int { return cmp.Compare(a.Version, b.Version) })
	return types
}

// Older returns the locked versions before t's, oldest first. They have no ranges.
func (l *Lock) Older(t *schema.Type) []*schema.Type {
	return slices.DeleteFunc(l.history(t), func(old *schema.Type) bool { return old.Version >= t.Version })
}

// Drop forgets one version of the named asset, or with 0 all of them, and returns
// those.
func (l *Lock) Drop(name string, number uint32) (dropped []*schema.Type) {
	l.versions = slices.DeleteFunc(l.versions, func(v version) bool {
		gone := v.Name == name && (number == 0 || number == v.Version)
		if gone {
			dropped = append(dropped, v.Type)
		}
		return gone
	})
	return dropped
}

// Orphans returns the names of the locked assets that f does not declare.
func (l *Lock) Orphans(f *schema.File) (names []string) {
	declared := map[uint32]bool{}
	for _, t := range f.Assets() {
		declared[t.Magic] = true
	}
	for _, v := range l.versions {
		if !declared[v.Magic] {
			names = append(names, v.Name)
		}
	}
	return slices.Compact(names)
}

// blockOf spells out an asset, and all that it holds by name.
func blockOf(asset *schema.Type) string {
	held, seen := []*schema.Type{asset}, map[*schema.Type]bool{asset: true}
	for i := 0; i < len(held); i++ {
		for _, f := range held[i].Fields {
			t := f.Type
			for t != nil && t.File == nil {
				t = t.Elem
			}
			if t != nil && !seen[t] {
				held, seen[t] = append(held, t), true
			}
		}
	}
	slices.SortFunc(held[1:], func(a, b *schema.Type) int { return strings.Compare(a.Name, b.Name) })
	var b strings.Builder
	for _, t := range held {
		var members []string
		for _, f := range t.Fields {
			members = append(members, strings.TrimSpace(f.Name+": "+f.Type.Spelling()+" "+f.LastingAttributes()))
		}
		for _, v := range t.Values {
			members = append(members, strings.TrimSpace(fmt.Sprintf("%s = %d %s", v.Name, v.Number, v.Attributes())))
		}
		start := t.Heading()
		if t != asset {
			if start = "  " + start; t.IsAsset() {
				start = "  struct " + t.Name
			}
		}
		fmt.Fprintf(&b, "%s { %s }\n", start, strings.Join(members, ", "))
	}
	return b.String()
}
