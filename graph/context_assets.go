package graph

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
)

type pendingAsset struct {
	asset asset
	file  *fileValue
}

// src returns the one file that the rule cooks, or nil.
func (c *ruleContext) src() *file {
	if c.imported != nil {
		return c.imported
	}
	if a := c.rule.Source; a != nil && !a.IsList() {
		if target, ok := (*c.values.of(a)).(*targetValue); ok && len(target.files()) == 1 {
			return &target.files()[0].(*fileValue).file
		}
	}
	return nil
}

func (c *ruleContext) assetName() string {
	name, _ := sl.AsString(*c.values.of(c.rule.Attr("asset_name")))
	return norm.NFC.String(name)
}

func (c *ruleContext) readFile(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var v *fileValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "file", &v); err != nil {
		return nil, err
	}
	if v.isDir {
		return nil, diag.Errorf("", "read: %s is a folder", v.path).WithFix("use ctx.list, and read its files")
	}
	f, err := c.seal(v)
	if err != nil {
		return nil, err
	}
	data, err := c.read(c.t, f)
	if f.isSource() {
		data = textfile.AsCommitted(data)
	}
	return sl.String(data), err
}

func (c *ruleContext) listFolder(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var v *fileValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "directory", &v); err != nil {
		return nil, err
	}
	if !v.isDir {
		return nil, fmt.Errorf("list: %s is not a folder from declare_directory", v.path)
	}
	f, err := c.seal(v)
	if err != nil {
		return nil, err
	}
	contents, err := c.contents(c.t, []file{f})
	var files []sl.Value
	for _, content := range contents {
		if !content.EmptyDir {
			files = append(files, &fileValue{file: content.file})
		}
	}
	return sl.NewList(files), err
}

// spellings reads a path, or a list of ways in which one may be meant.
func spellings(v sl.Value) ([]string, error) {
	if s, ok := v.(sl.String); ok {
		return []string{string(s)}, nil
	}
	all, err := starvalue.Strings(v)
	if err != nil || len(all) == 0 {
		return nil, fmt.Errorf("path: got %s, want string", v.Type())
	}
	return all, nil
}

// workspacePath returns what a path in the rule's source means, or false if it
// leaves the workspace.
func (c *ruleContext) workspacePath(text string) (string, bool) {
	text = norm.NFC.String(text)
	rest, absolute := strings.CutPrefix(text, "//")
	if !absolute {
		if strings.HasPrefix(text, "/") {
			return "", false
		}
		folder := c.label.Package
		if src := c.src(); src != nil {
			folder = layout.Parent(src.shortPath())
		}
		rest = path.Join(folder, text)
	}
	rest = path.Clean(rest)
	return rest, layout.IsPlainPath(rest)
}

// find returns the first of the paths that is a source file, or nil.
func (c *ruleContext) find(texts []string) (*file, error) {
	for _, text := range texts {
		for _, text := range slices.Compact([]string{text, textfile.Slashed(text)}) {
			if name, ok := c.workspacePath(text); ok {
				if f, p, err := c.findFile(c.t, name); err != nil || p.kind == layout.File {
					return &f, err
				}
			}
		}
	}
	return nil, nil
}

// missing is the error for paths that find did not find. It lies at the file that
// names them, if the rule has one.
func (c *ruleContext) missing(texts []string, where string) error {
	m := &diag.Message{}
	for _, text := range texts {
		name, ok := c.workspacePath(textfile.Slashed(text))
		if !ok && m.Text == "" {
			m.Text, m.Fix = "needs "+text+", which is outside the workspace", "move the file into the workspace, and name it by a relative path"
		} else if ok {
			if fix := c.adviseOnMissing(c.t, name); m.Text == "" || strings.Contains(fix, "only in case") {
				m.Text, m.Fix = "needs "+name+", which does not exist", fix
			}
		}
	}
	// An asset's name is its path from the root, and is easily written for a reference.
	if whole, _, _ := strings.Cut(strings.TrimPrefix(texts[0], "/"), "#"); layout.IsPlainPath(whole) {
		if p, _ := c.lookUp(c.t, whole); p.kind == layout.File {
			m.Fix = "a path starts in the folder of the file that has it: for " + whole + ", write //" + whole + " or a relative path"
		}
	}
	if src := c.src(); src != nil {
		m.File, m.Text = src.shortPath(), cmp.Or(where, "the file")+" "+m.Text
		return diag.List{m}
	}
	m.Text = strings.TrimSpace(where + " " + m.Text)
	return m
}

func (c *ruleContext) source(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var named sl.Value
	var where string
	mandatory := true
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "path", &named, "mandatory?", &mandatory, "where?", &where); err != nil {
		return nil, err
	}
	texts, err := spellings(named)
	if err != nil {
		return nil, fmt.Errorf("source: %w", err)
	}
	f, err := c.find(texts)
	if l, isLabel := c.asLabel(texts[0]); f == nil && err == nil && isLabel {
		f, err = c.find([]string{"//" + l.Path()})
	}
	if err != nil {
		return nil, err
	} else if f == nil && !mandatory {
		return sl.None, nil
	} else if f == nil {
		return nil, c.missing(texts, where)
	}
	c.record.inputs = append(c.record.inputs, subject{file: *f})
	return &fileValue{file: *f}, nil
}

// asLabel reads text as a label, and reports whether it is written as one.
func (c *ruleContext) asLabel(text string) (label.Label, bool) {
	l, err := label.Parse(text, c.label.Package)
	return l, err == nil && (strings.HasPrefix(text, ":") || strings.HasPrefix(text, "//") && strings.Contains(text, ":"))
}

func (c *ruleContext) reference(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var named sl.Value
	var hint, mode, part, where, kind string
	var nested bool
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "path", &named, "hint??", &hint, "mode??", &mode, "part??", &part, "where??", &where,
		"type??", &kind, "nested?", &nested); err != nil {
		return nil, err
	}
	l := link{where: where}
	var err error
	switch v := named.(type) {
	case *linkValue:
		l = v.link
	case *targetValue:
		l.subject = v.subject
	case *fileValue:
		l.file, err = c.seal(v)
	case label.Label:
		l.subject, err = c.resolve(c.t, v, c.label.Package, label.Label{})
	default:
		err = c.findLink(&l, named)
	}
	if err != nil {
		return nil, err
	}
	l.hint, l.part = cmp.Or(hint, l.hint), cmp.Or(norm.NFC.String(part), l.part)
	l.where, l.kind, l.nested = cmp.Or(where, l.where), cmp.Or(kind, l.kind), nested || l.nested
	if index := slices.Index(modeNames, mode); index >= 0 {
		l.mode = byte(index)
	} else if mode != "" {
		return nil, fmt.Errorf(`reference: mode is %q, want "eager", "lazy" or "external"`, mode)
	}
	return &linkValue{link: l}, nil
}

// findLink finds what a file's text names: a path, a label or a GUID, with any part
// after a #.
func (c *ruleContext) findLink(l *link, named sl.Value) error {
	texts, err := spellings(named)
	if err != nil {
		return fmt.Errorf("reference: %w", err)
	}
	found, err := c.findSubject(l, texts)
	for at := 1; !found && err == nil && at < len(texts[0]); at++ {
		if texts[0][at] == '#' {
			found, err = c.findSubject(l, []string{texts[0][:at]})
			l.part = norm.NFC.String(texts[0][at+1:])
		}
	}
	if named, isLabel := c.asLabel(texts[0]); !found && err == nil && isLabel {
		_, err = c.resolve(c.t, named, c.label.Package, label.Label{})
	} else if !found && err == nil {
		err = c.missing(texts, l.where)
	}
	if src := c.src(); src != nil {
		return placed(err, func(m *diag.Message) {
			m.File, m.Text = src.shortPath(), strings.TrimPrefix(l.where+": "+m.Text, ": ")
		})
	}
	return err
}

func (c *ruleContext) findSubject(l *link, texts []string) (bool, error) {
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
		l.file = *cmp.Or(f, &file{})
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
	l.subject, err = c.resolve(c.t, named, c.label.Package, label.Label{})
	return err == nil, err
}

// findByName finds the target whose asset is named package/target.
func (c *ruleContext) findByName(l *link, name string) (bool, error) {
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
			l.subject, err = c.resolve(c.t, named, c.label.Package, label.Label{})
			return err == nil, err
		}
	}
	return false, nil
}

func (c *ruleContext) asset(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var v *fileValue
	var references sl.Value
	var kind, part, name string
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "file", &v, "type", &kind, "references?", &references, "part??", &part, "name??", &name); err != nil {
		return nil, err
	}
	if v.isDir {
		return nil, diag.Errorf("", "asset: %s is a folder", v.path).WithFix("declare an asset for each file of ctx.list")
	}
	if kind == "" {
		return nil, errors.New("asset: the type is empty")
	}
	a := asset{kind: kind, part: cmp.Or(norm.NFC.String(part), c.suffix), isPart: part != ""}
	if part != "" && c.suffix != "" {
		a.part += "#" + c.suffix
	}
	items, err := starvalue.Items(references)
	if err != nil {
		return nil, fmt.Errorf("asset: references: %w", err)
	}
	for i, item := range items {
		l, ok := item.(*linkValue)
		if !ok {
			return nil, diag.Errorf("", "asset: reference %d is a %s", i, item.Type()).WithFix("give what ctx.reference or ctx.asset returns")
		}
		a.references = append(a.references, l.link)
	}
	if err := c.nameAsset(&a, v, norm.NFC.String(name)); err != nil {
		return nil, err
	}
	if c.names[a.name()] {
		return nil, diag.Errorf("", "two assets are named %s", a.name()).WithFix("give each a part of its own")
	}
	if c.names == nil {
		c.names = map[string]bool{}
	}
	c.names[a.name()] = true
	if v.maker != nil && !v.maker.sealed && len(v.maker.outputs) == 1 {
		v.maker.spec.about = a.name()
	}
	c.assets = append(c.assets, pendingAsset{a, v})
	return &linkValue{link: link{asset: len(c.assets)}}, nil
}

// nameAsset gives an asset its name, its source and any pinned GUID.
func (c *ruleContext) nameAsset(a *asset, v *fileValue, name string) (err error) {
	src := c.src()
	if src == nil && !v.generated() && !a.isPart {
		src = &v.file
	}
	switch {
	case src != nil:
		a.source = src.shortPath()
	case v.generated() && !v.declared:
		a.source = v.shortPath()
	}
	if a.whole = cmp.Or(c.assetName(), name); a.whole != "" {
		return nil
	}
	if src == nil || !src.isSource() {
		a.whole = c.label.Path()
		return nil
	}
	a.whole = src.path
	if last := len(c.assets) - 1; last >= 0 && c.assets[last].asset.whole == a.whole {
		a.guid = c.assets[last].asset.guid
		return nil
	}
	a.guid, err = c.pinnedGUID(c.t, src.path)
	return err
}
