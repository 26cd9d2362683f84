package pin

import (
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
)

// findSources marks the files that can become assets: those that have an importer, and
// those that a target names as its source on any platform. It runs no rule, so it needs
// no outside program, and works while duplicates fail the build.
func (p *planner) findSources() {
	importers := maps.Clone(p.Builtin)
	for _, text := range p.Importers {
		if err := importers.Add(text, p.Browser.Load); err != nil {
			p.doubt(err)
		}
	}
	named := map[string]bool{}
	for _, f := range p.folders {
		if f.spellings[layout.PackageFile] == "" && f.spellings[layout.OtherPackageFile] == "" {
			continue
		}
		pkg, err := p.Browser.Package(strings.TrimPrefix(f.path, "."))
		if err != nil {
			p.doubt(err)
			continue
		}
		for i := range pkg.Targets {
			maps.Copy(named, setOf(pkg.Targets[i].Sources))
		}
	}
	for _, it := range p.items {
		if named[it.path] && !it.isFolder {
			it.isSource, it.foreign = true, false
		}
		// Defaults may come to pick out any file that has the ending.
		if _, ok := importers.For(it.path, func(declared.RuleID) bool { return true }); ok && !it.isFolder {
			it.isSource = true
		}
	}
}

func (p *planner) doubt(err error) {
	m := *diag.All(err)[0]
	m.Notes = append(slices.Clip(m.Notes), "so files that only it names as sources are not pinned")
	p.warn(&m)
}
