package plan

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// Staging has the paths at which a command sees files, by their own. An action's key
// has only what the command sees, so it outlasts a move of those files.
type Staging map[string]string

// PathOf returns where the command sees a file.
func (s Staging) PathOf(own string) string { return cmp.Or(s[own], own) }

func (s Staging) put(w *wire.Writer) {
	wire.Put(w, slices.Sorted(maps.Keys(s)), func(own *string, w *wire.Writer) {
		w.Text(*own)
		w.Text(s[*own])
	})
}

// Restore puts files' own paths in a text that has their staged ones.
func (s Staging) Restore(text string) string {
	if len(s) == 0 || text == "" {
		return text
	}
	var pairs []string
	longestFirst := func(x, y string) int { return cmp.Or(len(s[y])-len(s[x]), strings.Compare(x, y)) }
	for _, own := range slices.SortedFunc(maps.Keys(s), longestFirst) {
		pairs = append(pairs, s[own], own, strings.ReplaceAll(s[own], "/", `\`), own)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// RestoreIn does that to what a command has just printed, or failed with.
func (s Staging) RestoreIn(result *work.Result, err error) {
	if m, ok := errors.AsType[*diag.Message](err); ok && len(s) > 0 {
		m.Text, m.Fix = s.Restore(m.Text), s.Restore(m.Fix)
		for i := range m.Notes {
			m.Notes[i] = s.Restore(m.Notes[i])
		}
	} else if err == nil {
		result.Printed = s.Restore(result.Printed)
	}
}

func getStaging(r *wire.Reader) Staging {
	s := Staging{}
	for range r.Count() {
		own := r.Text()
		s[own] = r.Text()
	}
	return s
}
