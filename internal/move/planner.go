package move

import (
	"context"
	"path"

	"github.com/abuild/abuild/internal/changeset"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/schema"
)

// planner works out a plan. Its paths are those before the move, unless they say otherwise.
type planner struct {
	Options
	*Plan
	ctx           context.Context
	before, after *world
	moves         mapping
	folded        map[string]map[string]string // the paths in a folder, by their names without case

	// What the survey found.
	files     []string
	importers []string
	cookings  []cooking
	referrers []*referrer
	mentions  []mention
	endings   map[string]bool   // of the files' names
	named     map[string]naming // by path, or by "guid:…"
	schemas   map[string]evaluated[schema.File]

	// relabelled has the targets that change otherwise than with their package.
	relabelled  map[label.Label]label.Label
	relocations []relocation
	standIns    map[string]label.Label // by the file that each cooks
	documents   map[string]*document
	scripts     map[string]*script
}

func newPlanner(ctx context.Context, o Options) *planner {
	disk := onDisk(o.Root)
	return &planner{
		Options: o, ctx: ctx,
		Plan:   &Plan{Pinned: []Pin{}, Renamed: []Asset{}, Edited: []Edit{}, Unmended: diag.List{}, Warnings: diag.List{}, set: changeset.Set{Root: o.Root}},
		before: newWorld(disk, o.Interpreter, func(name string) ([]byte, error) { return disk.read(name, maxText) }),
		moves:  mapping{}, folded: map[string]map[string]string{}, endings: map[string]bool{}, named: map[string]naming{}, standIns: map[string]label.Label{},
		schemas: map[string]evaluated[schema.File]{}, relabelled: map[label.Label]label.Label{},
	}
}

func (p *planner) document(name string, mayBeLatin bool) (*document, error) {
	if p.documents[name] == nil {
		saved, err := p.before.read(name, maxText)
		if err != nil {
			return nil, err
		}
		p.documents[name] = newDocument(name, saved, mayBeLatin)
	}
	return p.documents[name], nil
}

// noted returns an error with a note on each of its messages.
func noted(err error, note string) (all diag.List) {
	for _, m := range diag.All(err) {
		m = diag.From(m)
		m.Notes, all = append(m.Notes, note), append(all, m)
	}
	return all
}

// mend edits the scripts until the targets are as near as can be to what they were, and
// then the files that refer to those.
func (p *planner) mend() error {
	p.reset()
	if err := p.chooseRelocations(); err != nil {
		return err
	}
	if err := p.mendScripts(); err != nil {
		return err
	}
	// A target whose name comes from its file's has a new label, which others must use.
	known := len(p.relabelled)
	for _, c := range p.cookings {
		if c.target == nil {
			continue
		}
		l := label.Label{Package: c.pkg, Name: c.target.Name}
		if p.after.target(p.labelAfter(l)) != nil {
			continue
		} else if t := p.successor(c.pkg, c.target); t != nil {
			p.relabelled[l] = label.Label{Package: p.packageAfter(c.pkg), Name: t.Name}
		}
	}
	if len(p.relabelled) > known {
		for _, d := range p.documents {
			d.edits = nil
		}
		for _, s := range p.scripts {
			clear(s.loaded)
		}
		if err := p.mendScripts(); err != nil {
			return err
		}
	}
	for _, step := range []func() error{p.keepNames, p.evaluateAfter, p.mendDefaults, p.evaluateAfter, p.mendFiles} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) reset() {
	p.documents, p.scripts = map[string]*document{}, map[string]*script{}
	p.after = newWorld(p.before.moved(p.moves), p.Interpreter, func(name string) ([]byte, error) {
		name = p.after.was.apply(name)
		if d := p.documents[name]; d != nil {
			return d.bytes()
		}
		return p.before.read(name, maxText)
	})
	for _, folder := range p.before.folders {
		p.after.folders = append(p.after.folders, p.packageAfter(folder))
	}
}

func (p *planner) mendScripts() error {
	clear(p.after.targets)
	for l := range p.before.targets {
		p.after.targets[p.labelAfter(l)] = true
	}
	var names []string
	for _, file := range p.files {
		if path.Ext(file) == ".star" {
			names = append(names, file)
		}
	}
	for _, folder := range p.before.folders {
		names = append(names, p.before.packageFile(folder))
	}
	var scripts []*script
	for _, name := range names {
		s, err := p.script(name)
		if _, loaded := p.before.modules[name]; err != nil && !loaded && !layout.IsPackageFile(name) {
			continue // Nothing uses it.
		} else if err != nil {
			return err
		}
		scripts = append(scripts, s)
		s.edits = append(s.edits, p.literalEdits(s, p.after.owner(p.moves.apply(name)), s.Stmt...)...)
		if s.isPackage {
			p.mendGlobs(s)
		}
	}
	for _, r := range p.relocations {
		if err := p.relocate(r); err != nil {
			return err
		}
	}
	p.after.forgetAll()
	for _, s := range scripts {
		p.try(s)
	}
	for _, s := range scripts {
		if s.isPackage {
			p.mendLists(s)
		}
	}
	return nil
}

// evaluateAfter fails if the move would leave a package that cannot be read.
func (p *planner) evaluateAfter() error {
	const note = "that would come of the move, so nothing was changed"
	p.after.forgetAll()
	var importers []string
	for _, file := range p.importers {
		importers = append(importers, p.moves.apply(file))
	}
	if err := p.after.readImporters(importers); err != nil {
		return noted(err, note)
	}
	for _, folder := range append([]string{""}, p.after.folders...) {
		if _, err := p.after.evaluate(folder); err != nil {
			return noted(err, note)
		}
	}
	return nil
}

func (p *planner) mendFiles() error {
	for _, r := range p.referrers {
		if err := p.mendReferrer(r); err != nil {
			return err
		}
	}
	for _, c := range p.cookings {
		for _, source := range c.sources {
			if isKind(c.rule, "shader") && p.before.isFile(source) {
				p.mendShader(c, source)
			}
		}
	}
	for _, file := range p.files {
		if isSchema(file) {
			p.mendSchema(file)
		}
	}
	if err := p.mendSettings(layout.SettingsFile); err != nil {
		return err
	}
	return p.mendSettings(layout.LocalSettings)
}

func (p *planner) report() error {
	// Messages give the lines that the files will have.
	edited := map[string][]byte{}
	for name, d := range p.documents {
		if p.scripts[name] != nil {
			edited[p.moves.apply(name)], _ = p.edited(d)
		}
	}
	source := p.after.source
	p.after.source = func(name string) ([]byte, error) {
		if text, ok := edited[name]; ok {
			return text, nil
		}
		return source(name)
	}
	p.after.forgetAll()
	p.Unmended = append(p.Unmended, p.staleMentions(p.mentions)...)
	p.reportTargets()
	p.reportClaims()
	p.reportSettings()
	p.reportLinks()
	return nil
}
