package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

func (c *ruleContext) reference(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var named sl.Value
	var hint, mode, part, where, kind string
	var nested bool
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "path", &named, "hint??", &hint, "mode??", &mode, "part??", &part, "where??", &where,
		"type??", &kind, "nested?", &nested); err != nil {
		return nil, err
	}
	l := plan.Link{Where: where}
	var err error
	switch v := named.(type) {
	case *linkValue:
		l = v.Link
	case *targetValue:
		l.Subject = v.subject
	case *fileValue:
		l.File, err = c.seal(v)
	case label.Label:
		l.Subject, err = c.resolve(c.t, v, c.label.Package, label.Label{})
	default:
		err = c.findLink(&l, named)
	}
	if err != nil {
		return nil, err
	}
	l.Hint, l.Part = cmp.Or(hint, l.Hint), cmp.Or(norm.NFC.String(part), l.Part)
	l.Where, l.Kind, l.Nested = cmp.Or(where, l.Where), cmp.Or(kind, l.Kind), nested || l.Nested
	if index := slices.Index(plan.ModeNames, mode); index >= 0 {
		l.Mode = byte(index)
	} else if mode != "" {
		return nil, fmt.Errorf(`reference: mode is %q, want "eager", "lazy" or "external"`, mode)
	}
	return &linkValue{Link: l}, nil
}

// findLink finds what a file's text names: a path, a label or a GUID, with any part
// after a #.
func (c *ruleContext) findLink(l *plan.Link, named sl.Value) error {
	texts, err := spellings(named)
	if err != nil {
		return fmt.Errorf("reference: %w", err)
	}
	found, err := c.findSubject(l, texts)
	for at := 1; !found && err == nil && at < len(texts[0]); at++ {
		if texts[0][at] == '#' {
			found, err = c.findSubject(l, []string{texts[0][:at]})
			l.Part = norm.NFC.String(texts[0][at+1:])
		}
	}
	if named, isLabel := c.asLabel(texts[0]); !found && err == nil && isLabel {
		_, err = c.resolve(c.t, named, c.label.Package, label.Label{})
	} else if !found && err == nil {
		err = c.missing(texts, l.Where)
	}
	if src := c.src(); src != nil {
		return placed(err, func(m *diag.Message) {
			m.File, m.Text = src.ShortPath(), strings.TrimPrefix(l.Where+": "+m.Text, ": ")
		})
	}
	return err
}

func (c *ruleContext) findSubject(l *plan.Link, texts []string) (bool, error) {
	text := texts[0]
	if guid, ok := strings.CutPrefix(text, "guid:"); ok && !strings.Contains(guid, "#") {
		name, err := c.fileWithGUID(c.t, guid)
		if err != nil {
			return false, err
		}
		texts = []string{"//" + name}
	}
	f, err := c.find(texts)
	if f != nil || err != nil {
		l.File = *cmp.Or(f, &plan.File{})
		return err == nil, err
	}
	named, err := label.Parse(text, c.label.Package)
	if err != nil {
		return false, nil
	}
	pkg, err := c.pkg(c.t, named.Package)
	if err != nil {
		return false, err
	}
	if pkg.Find(named.Name) == nil {
		_, isLabel := c.asLabel(text)
		if name, fromRoot := strings.CutPrefix(text, "//"); fromRoot && !isLabel {
			return c.findByName(l, name)
		}
		if p, err := c.lookUp(c.t, named.Path()); err != nil || !isLabel || p.kind != layout.File {
			return false, err
		}
	}
	l.Subject, err = c.resolve(c.t, named, c.label.Package, label.Label{})
	return err == nil, err
}

// findByName finds the target whose asset is named package/target.
func (c *ruleContext) findByName(l *plan.Link, name string) (bool, error) {
	if !layout.IsPlainPath(name) {
		return false, nil
	}
	for folder := name; folder != ""; {
		folder = layout.Parent(folder)
		named := label.In(folder, name)
		pkg, err := c.pkg(c.t, folder)
		if err != nil {
			return false, err
		}
		if pkg.Find(named.Name) != nil {
			l.Subject, err = c.resolve(c.t, named, c.label.Package, label.Label{})
			return err == nil, err
		}
	}
	return false, nil
}

// targetOf waits for the analysis of what a reference names. A part gives None, so
// that two files may still refer to each other's parts.
func (c *ruleContext) targetOf(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var v *linkValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "reference", &v); err != nil {
		return nil, err
	}
	if v.Asset != 0 || v.Part != "" {
		return sl.None, nil
	}
	s := v.Subject
	if !s.IsTarget() {
		if claim, err := c.claimOn(c.t, c.variant, s); err != nil {
			return nil, err
		} else if claim != nil {
			s = claim.target
		}
	}
	a, err := c.analyse(c.t, c.variant, s)
	if err != nil {
		return nil, err
	}
	return &targetValue{subject: s, analysis: a}, nil
}
