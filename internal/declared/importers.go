package declared

import (
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/wire"
)

// Importers gives the rules for files that have no target.
type Importers map[Ending]RuleID

// Ending is what an importer takes.
type Ending struct {
	Text string // in lower case, with its dot
	// ByDefaults narrows it to the files that the defaults of its rule pick out.
	ByDefaults bool
}

// Add takes in the importers of a file that the settings name, in place of any that have their endings.
func (all Importers) Add(text string, load func(path string) (*Module, error)) error {
	name, err := label.ParseLoad(text, "")
	if err != nil {
		return err
	}
	m, err := load(name)
	if err == nil {
		maps.Copy(all, m.Importers)
	}
	return err
}

// For returns the rule for the longest ending of a file that has one. picked says
// whether any of the defaults that hold for the file pick it out for a rule.
func (all Importers) For(file string, picked func(RuleID) bool) (RuleID, bool) {
	for text := range layout.Endings(file) {
		text = strings.ToLower(text)
		if id, ok := all[Ending{Text: text, ByDefaults: true}]; ok && picked(id) {
			return id, true
		}
		if id, ok := all[Ending{Text: text}]; ok {
			return id, true
		}
	}
	return RuleID{}, false
}

// Put appends the importers, in one order.
func (all Importers) Put(w *wire.Writer) {
	for _, byDefaults := range []bool{false, true} {
		for _, text := range all.Texts(byDefaults) {
			w.Text(text)
			w.Bool(byDefaults)
			all[Ending{text, byDefaults}].Put(w)
		}
	}
}

// GetImporters reads what Put wrote, which must be all that r has left.
func GetImporters(r *wire.Reader) Importers {
	all := Importers{}
	for !r.Done() {
		ending, id := Ending{r.Text(), r.Bool()}, RuleID{}
		id.Get(r)
		all[ending] = id
	}
	return all
}

// Texts returns the endings of one sort, sorted.
func (all Importers) Texts(byDefaults bool) (texts []string) {
	for e := range all {
		if e.ByDefaults == byDefaults {
			texts = append(texts, e.Text)
		}
	}
	slices.Sort(texts)
	return texts
}
