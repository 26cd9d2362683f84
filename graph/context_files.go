package graph

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
)

func (c *ruleContext) readFile(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var v *fileValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "file", &v); err != nil {
		return nil, err
	}
	if v.IsDir {
		return nil, diag.Errorf("", "read: %s is a folder", v.Path).WithFix("use ctx.list, and read its files")
	}
	f, err := c.seal(v)
	if err != nil {
		return nil, err
	}
	data, err := c.read(c.t, f)
	if f.IsSource() {
		data = textfile.AsCommitted(data)
	}
	return sl.String(data), err
}

func (c *ruleContext) listFolder(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var v *fileValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "directory", &v); err != nil {
		return nil, err
	}
	if !v.IsDir {
		return nil, fmt.Errorf("list: %s is not a folder from declare_directory", v.Path)
	}
	f, err := c.seal(v)
	if err != nil {
		return nil, err
	}
	contents, err := c.contents(c.t, []plan.File{f})
	var files []sl.Value
	for _, content := range contents {
		if !content.EmptyDir {
			files = append(files, &fileValue{File: content.file})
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
			folder = layout.Parent(src.ShortPath())
		}
		rest = path.Join(folder, text)
	}
	rest = path.Clean(rest)
	return rest, layout.IsPlainPath(rest)
}

// find returns the first of the paths that is a source file, or nil.
func (c *ruleContext) find(texts []string) (*plan.File, error) {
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
		m.File, m.Text = src.ShortPath(), cmp.Or(where, "the file")+" "+m.Text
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
	c.record.Inputs = append(c.record.Inputs, plan.Subject{File: *f})
	return &fileValue{File: *f}, nil
}

// asLabel reads text as a label, and reports whether it is written as one.
func (c *ruleContext) asLabel(text string) (label.Label, bool) {
	l, err := label.Parse(text, c.label.Package)
	return l, err == nil && (strings.HasPrefix(text, ":") || strings.HasPrefix(text, "//") && strings.Contains(text, ":"))
}
