package terms

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
)

// Renaming gives the names that start with one prefix another.
type Renaming struct{ From, To string }

func (s *Terms) parseRename(value sl.Value) error {
	pairs, ok := value.(*sl.Dict)
	if !ok && value != sl.None {
		return fmt.Errorf("got %s, want dict", value.Type())
	}
	return starvalue.StringPairs(pairs, s.AddRenaming)
}

// AddRenaming reads one entry of rename.
func (s *Terms) AddRenaming(from, to string) error {
	clean := func(prefix string) string { return strings.TrimPrefix(textfile.Slashed(norm.NFC.String(prefix)), "//") }
	r := Renaming{clean(from), clean(to)}
	at, twice := slices.BinarySearchFunc(s.Rename, r, func(x, y Renaming) int {
		return cmp.Or(len(y.From)-len(x.From), strings.Compare(x.From, y.From))
	})
	switch {
	case strings.Contains(from, "*"):
		return diag.Errorf("", "%q is a pattern", from).WithFix(`give the start of the names, as in {"voice/fr/": "voice/"}`)
	case strings.HasPrefix(r.To, "/") || strings.HasPrefix(r.To, "./"):
		return diag.Errorf("", "no name starts with %q", to).WithFix("write it as a path from the workspace's root")
	case twice:
		return fmt.Errorf("%q is given twice", r.From)
	}
	s.Rename = slices.Insert(s.Rename, at, r)
	return nil
}

// RenamingOf returns the index of the renaming that takes a whole's name, or -1.
func (s *Terms) RenamingOf(whole string) int {
	return slices.IndexFunc(s.Rename, func(r Renaming) bool { return strings.HasPrefix(whole, r.From) })
}

// WholeOf returns what a pak calls the whole that has this name in the workspace.
func (s *Terms) WholeOf(whole string) string {
	if i := s.RenamingOf(whole); i >= 0 {
		return s.Rename[i].To + whole[len(s.Rename[i].From):]
	}
	return whole
}
