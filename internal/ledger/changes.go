package ledger

import (
	"encoding/hex"
	"maps"
	"slices"
)

// Change is a file that is not the same in two ledgers.
type Change struct {
	Kind string `json:"kind"` // source, tool or output
	Name string `json:"name"`
	How  string `json:"change"` // changed, added or removed
	// Expected and Found are SHA-256 digests.
	Expected string `json:"expected,omitempty"`
	Found    string `json:"found,omitempty"`
}

// Changes lists sources, then tools, then outputs, each by name.
func Changes(expected, found *Ledger) (changes []Change) {
	was, is := expected.byKind(), found.byKind()
	for _, kind := range []string{"source", "tool", "output"} {
		names := slices.AppendSeq(slices.Collect(maps.Keys(was[kind])), maps.Keys(is[kind]))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			gone, added := without(was[kind][name], is[kind][name]), without(is[kind][name], was[kind][name])
			for i := range max(len(gone), len(added)) {
				switch {
				case i >= len(added):
					changes = append(changes, Change{kind, name, "removed", gone[i], ""})
				case i >= len(gone):
					changes = append(changes, Change{kind, name, "added", "", added[i]})
				default:
					changes = append(changes, Change{kind, name, "changed", gone[i], added[i]})
				}
			}
		}
	}
	return changes
}

// byKind gives the digests of each name. There are several where two tools share one.
func (l *Ledger) byKind() map[string]map[string]map[string]bool {
	all := map[string]map[string]map[string]bool{"source": {}, "tool": {}, "output": {}}
	add := func(kind string, f File) {
		if all[kind][f.Name] == nil {
			all[kind][f.Name] = map[string]bool{}
		}
		all[kind][f.Name][hex.EncodeToString(f.SHA256[:])] = true
	}
	for _, f := range l.Sources {
		add("source", f)
	}
	for _, f := range l.Tools {
		add("tool", f.File)
	}
	for _, f := range l.Outputs {
		add("output", f.File)
	}
	return all
}

func without(these, those map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(these)), func(sum string) bool { return those[sum] })
}
