package graph

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

// People delete what is listed as unused, so a file counts as used if any pak of the
// workspace needs it, and not only one that was asked about. Those others are analysed
// and not cooked.

// usage is which files the workspace has, and which of them are used.
type usage struct {
	files   []inventory.File
	targets map[label.Label]*declared.Target
	used    map[string]bool
	walked  map[memo.ID]bool // actions whose inputs are in used
	tops    []*memo.Node     // analyses, which may have read other files
	// usedTargets are those whose sources are in used.
	usedTargets map[label.Label]bool
}

const doubtful = "so the report may list as unused some files that are used"

func (k *stocktaking) findUsage(t *memo.Task) {
	u := &k.usage
	*u = usage{targets: map[label.Label]*declared.Target{}, used: map[string]bool{}, walked: map[memo.ID]bool{}, usedTargets: map[label.Label]bool{}}
	// Builds would check every folder of the workspace, were the listing saved.
	k.listFiles(t.Aside())
	kinds := map[string]bool{"pak": true, "genrule": true}
	var variants []plan.Variant
	for _, p := range k.listed {
		if target := u.targets[p.spec.Label]; target != nil {
			kinds[target.Kind] = true
		}
		if !slices.Contains(variants, p.spec.Variant) {
			variants = append(variants, p.spec.Variant)
		}
	}
	var analyses []*memo.Node
	for _, l := range slices.SortedFunc(maps.Keys(u.targets), func(x, y label.Label) int { return strings.Compare(x.String(), y.String()) }) {
		for i := 0; i < len(variants) && kinds[u.targets[l].Kind]; i++ {
			analyses = append(analyses, k.analysisOf(variants[i], plan.Subject{Label: l}))
		}
	}
	errs := t.NeedAll(analyses)
	for i, n := range analyses {
		if errs != nil && errs[i] != nil {
			k.warn(errs[i], doubtful)
			continue
		}
		u.tops = append(u.tops, n)
		for _, f := range plan.DecodeAnalysis(n.Value()).DefaultFiles() {
			k.useFile(t, f)
		}
	}
}

// listFiles finds the targets of the workspace, and the files that a rule could cook.
func (k *stocktaking) listFiles(t *memo.Task) {
	u := &k.usage
	claimed := map[string]string{}
	// A package comes before the folders below it, which is where its files are.
	err := k.walk(t, "", func(folder string, entries []layout.Entry) {
		if layout.PackageFiles(entries) != nil {
			pkg, err := k.pkg(t, folder)
			k.warn(err, doubtful)
			for i := 0; err == nil && i < len(pkg.Targets); i++ {
				target := &pkg.Targets[i]
				u.targets[label.Label{Package: folder, Name: target.Name}] = target
				for _, source := range target.Sources {
					claimed[source] = target.Kind
				}
			}
		}
		here, _ := k.lookUp(t, folder) // The walk has met any error.
		listed, _ := k.list(t, folder)
		for _, e := range entries {
			if e.Kind != layout.File || e.Hidden() {
				continue
			}
			name := path.Join(folder, e.Name)
			kind := claimed[name]
			if kind == "" {
				kind = k.importerKind(t, &plan.File{Path: name, Owner: label.In(here.pkg, name)})
			}
			if kind != "" {
				u.files = append(u.files, inventory.File{Path: name, Host: k.onDisk(path.Join(here.disk, listed.spell(e.Name))), Rule: kind})
			}
		}
	})
	k.warn(err, "so the report's list of unused files is cut short")
}

func (k *stocktaking) importerKind(t *memo.Task, f *plan.File) string {
	if rule, err := k.importer(t, f); err == nil && rule != nil {
		return rule.Name()
	}
	return ""
}

// useFile notes the sources that a file is made from, without making it.
func (k *stocktaking) useFile(t *memo.Task, f plan.File) {
	u := &k.usage
	if f.IsSource() {
		u.used[f.Path] = true
		return
	}
	if u.walked[f.Action] {
		return
	}
	u.walked[f.Action] = true
	n := k.nodeOf(&f)
	s := specOf(n.Key())
	for _, input := range s.Inputs {
		k.useFile(t, input)
	}
	if s.Work == plan.PackWork {
		k.usePak(t, n, s)
	} else if target := u.targets[s.Label]; target != nil && len(target.Sources) > 0 && !u.usedTargets[s.Label] {
		u.usedTargets[s.Label] = true
		for _, source := range target.Sources { // Those of other platforms are among them.
			u.used[source] = true
		}
	}
}

// usePak counts what a pak leaves to its bases or to another pak as used too.
func (k *stocktaking) usePak(t *memo.Task, n *memo.Node, s *plan.Spec) {
	var c *closure
	if p := k.laid[n.ID()]; p != nil && len(p.bases) == 0 {
		c = p.closure
	} else {
		var err error
		if c, err = k.closureOf(t, s, nil); len(s.Inputs) == 0 { // With no bases it may break terms that it keeps with them.
			k.warn(err, doubtful)
		}
	}
	for n, a := range c.analyses {
		if a != nil {
			k.usage.tops = append(k.usage.tops, n)
		}
	}
	for _, p := range c.assets {
		k.usage.used[p.Source] = true
		k.useFile(t, p.File)
		for slot, l := range p.References {
			if l.Mode == plan.External {
				whole, _, _ := strings.Cut(p.slots[slot], "#")
				k.usage.used[whole], k.usage.used[l.File.Path] = true, true
			}
		}
	}
}

func (k *stocktaking) listUnused(snapshot *memo.Snapshot) {
	u := &k.usage
	snapshot.Below(u.tops, fileNode, func(n *memo.Node) { u.used[norm.NFC.String(string(n.Key()[1:]))] = true })
	k.found.Used = u.used
	k.found.Unused = slices.DeleteFunc(u.files, func(f inventory.File) bool { return u.used[f.Path] })
}
