package pin

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
)

// findSources marks the files that can become assets: those that have an importer, and
// those that a target names as its source on any platform. It runs no rule, so it needs
// no outside program, and works while duplicates fail the build.
func (p *planner) findSources() {
	extensions := slices.Clone(p.Extensions)
	for _, text := range p.Importers {
		l, err := label.Parse(text, "")
		var m *declared.Module
		if err == nil {
			m, err = p.Browser.Load(l.Path())
		}
		if err != nil {
			p.doubt(err)
			continue
		}
		extensions = slices.AppendSeq(extensions, maps.Keys(m.Importers))
	}
	endings, named := map[string]bool{}, map[string]bool{}
	for _, extension := range extensions {
		endings[strings.TrimSuffix(extension, declared.ByDefaults)] = true
	}
	for _, f := range p.folders {
		if f.spellings["ASSETS"] == "" && f.spellings["ASSETS.star"] == "" {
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
		name := strings.ToLower(path.Base(it.path))
		for i := 0; i < len(name) && !it.isFolder; i++ {
			it.isSource = it.isSource || name[i] == '.' && endings[name[i:]]
		}
	}
}

func (p *planner) doubt(err error) {
	m := *firstOf(err)
	m.Notes = append(slices.Clip(m.Notes), "so files that only it names as sources are not pinned")
	p.warn(&m)
}

func firstOf(err error) *diag.Message {
	if list, ok := errors.AsType[diag.List](err); ok && len(list) > 0 {
		return list[0]
	}
	return diag.From(err)
}
