package move

import (
	"path"
	"strings"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
)

// naming is how anything but the targets that cook a file names it, which may be in both ways.
type naming uint8

const (
	byReference naming = 1 << iota // for which a target's label would do as well
	otherwise
)

// survey reads the workspace as it is.
func (p *planner) survey() error {
	const note = "abuild mv must read this to find what names the files, so it has changed nothing"
	w := p.before
	if w.folders, p.files = w.walk(""); w.unread != nil {
		return noted(w.unread, note)
	}
	// A path can name what a walk passes over.
	for _, m := range p.Moved {
		if !strings.Contains("/"+m.From, "/.") {
			continue
		} else if w.isFile(m.From) {
			p.files = append(p.files, m.From)
		} else {
			folders, files := w.walk(m.From)
			w.folders, p.files = append(w.folders, folders...), append(p.files, files...)
		}
	}
	for _, text := range p.Importers {
		t, _ := w.modulesFrom("")(text)
		p.importers = append(p.importers, t.file)
	}
	if err := w.readImporters(p.importers); err != nil {
		return noted(err, note)
	}
	for _, folder := range w.folders {
		pkg, err := w.evaluate(folder)
		if err != nil {
			return noted(err, note)
		}
		for i := range pkg.Targets {
			t := &pkg.Targets[i]
			for _, name := range append([]string{t.Name}, t.Outputs...) {
				w.targets[label.Label{Package: folder, Name: name}] = true
			}
			p.cookings = append(p.cookings, w.cookingOf(folder, t))
		}
	}
	for _, file := range p.files {
		if p.endings[path.Ext(file)] = true; w.claimant(file) == nil {
			p.cookings = append(p.cookings, w.imported(file))
		}
	}
	delete(p.endings, "")
	for _, c := range p.cookings {
		if p.ctx.Err() != nil {
			break
		}
		p.surveyLabels(c)
		p.surveySources(c)
	}
	return nil
}

func (p *planner) surveyLabels(c cooking) {
	if c.target == nil {
		return
	}
	self := label.Label{Package: c.pkg, Name: c.target.Name}
	for name, value := range c.target.Attrs.All {
		// These take a file for the asset that it gives. The others take its bytes.
		a := c.rule.Attr(name)
		if a == c.rule.Source || a.Item != declared.Reference && !isKind(c.rule, "filegroup", "alias", "material") && isBuiltin(c.rule.ID) {
			continue
		}
		h := p.before.holding(a, value, self)
		for _, t := range h.things {
			if a.Item == declared.Reference {
				p.named[t.file] |= byReference
			} else {
				p.named[t.file] |= otherwise
			}
		}
		for _, l := range h.dangling {
			p.noteUse(l.Name, p.before.labels(c.pkg, self), otherwise)
		}
	}
}

func (p *planner) surveySources(c cooking) {
	for _, name := range c.sources {
		switch {
		case !p.before.isFile(name):
		case isReferrer(c, name):
			p.readReferrer(c, name)
		case isKind(c.rule, "model", "level") || c.rule != nil && !isBuiltin(c.rule.ID) || strings.EqualFold(path.Ext(name), ".mtl"):
			for _, m := range p.mentionsIn(c, name) {
				if p.mentions = append(p.mentions, m); !strings.HasPrefix(m.where, "buffer") && !strings.EqualFold(path.Ext(m.text), ".mtl") {
					p.noteUse(m.text, m.reader(p.before, name, c.pkg), otherwise)
				}
			}
		}
	}
}
