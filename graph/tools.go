package graph

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

func toolSpecOf(target string, info *starlarkstruct.Struct) plan.Tool {
	field := func(name string) sl.Value {
		v, _ := info.Attr(name)
		return cmp.Or[sl.Value](v, sl.None)
	}
	s := plan.Tool{Target: path.Base(target)}
	s.Program, _ = sl.AsString(field("program"))
	s.Program = cmp.Or(s.Program, s.Target)
	s.SHA256, _ = sl.AsString(field("sha256"))
	s.Dirs, _ = starvalue.Strings(field("dirs"))
	return s
}

// missingTool is the error for a program that cannot be used, with no advice of its own.
type missingTool struct {
	*diag.Message
	hasSettings bool // a file cooked outside a workspace has none
}

func (m missingTool) Unwrap() error { return m.advise("install it") }

func (m missingTool) Error() string { return m.Unwrap().Error() }

// advise returns the error with the way to get the program.
func (m missingTool) advise(install string) *diag.Message {
	if !m.hasSettings {
		return diag.From(m.Message).WithFix("%s", install)
	}
	return diag.From(m.Message).WithFix("%s, or say where it is under [tools] in %s", install, layout.LocalSettings)
}

// computeLocation gives an error's text and fix, or else the tool.
func (b *builder) computeLocation(r *wire.Reader) []byte {
	var s plan.Tool
	s.Get(r)
	found, err := b.locate(&s)
	var w wire.Writer
	if w.Bool(err == nil); err != nil {
		m := diag.From(err)
		putMessage(&m, &w)
	} else {
		(&work.Tool{Found: found}).Put(&w)
	}
	return w
}

func (b *builder) locate(s *plan.Tool) (*program.Tool, error) {
	if s.Program == "" {
		return b.locateShell()
	}
	name := layout.ExpandHome(cmp.Or(b.Tools[s.Target], b.Tools[s.Program], b.besideShell(s), s.Program))
	if strings.ContainsAny(name, `/\`) && !filepath.IsAbs(name) {
		return nil, diag.Errorf("", "the tool %q is neither a program's name nor an absolute path", name).
			WithFix("for a file of the workspace, write %q", ":"+name)
	}
	dirs := slices.Clone(s.Dirs)
	for i, dir := range dirs {
		if dirs[i] = layout.ExpandHome(dir); !filepath.IsAbs(dirs[i]) {
			return nil, diag.Errorf("", "tool %q: %q in dirs is not an absolute path", s.Target, dir).
				WithFix("files of the workspace go in a command's inputs")
		}
	}
	tool, err := program.FindTool(s.Name(), name, dirs)
	if errors.Is(err, exec.ErrNotFound) && slices.Contains([]string{".bat", ".cmd", ".ps1", ".py", ".sh"}, filepath.Ext(name)) {
		err = diag.From(err).WithFix("for a file of the workspace, write %q; or else install it", ":"+name)
	}
	return tool, err
}

// computeTool gives the tool with its digest. Its detail lists its files.
func (b *builder) computeTool(t *memo.Task, r *wire.Reader) ([]byte, error) {
	var s plan.Tool
	s.Get(r)
	location, err := b.get(t, toolKey(locationNode, &s))
	if err != nil {
		return nil, err
	}
	var tool work.Tool
	if r = wire.NewReader(location.Value()); !r.Bool() {
		var m *diag.Message
		if getMessage(&m, r); m.Fix == "" && s.Program != "" {
			return nil, missingTool{m, b.Outside == ""}
		}
		return nil, m
	}
	tool.Get(r)
	var all, detail wire.Writer
	var files []string
	for _, dir := range tool.Found.Dirs {
		if files, err = b.addToolFolder(t, &all, files, filepath.ToSlash(dir)); err != nil {
			return nil, err
		}
	}
	if len(files) > 0 {
		index := tool.Found.AddPlugins(files)
		t.Watch(index, stamp.Of(index))
	}
	files = slices.Concat(tool.Found.Files, files)
	nodes := make([]*memo.Node, len(files))
	for i, name := range files {
		nodes[i] = b.graph.Node(textKey(fileNode, filepath.ToSlash(name)))
	}
	if err := joined(t.NeedAll(nodes)); err != nil {
		return nil, err
	}
	for i, n := range nodes {
		all.Digest(sourceOf(n).Digest)
		tool.Files = append(tool.Files, work.Input{Path: files[i], Blob: sourceOf(n).Blob})
		detail.Digest(n.ID())
	}
	if err := checkPin(&s, tool.Found.Program); err != nil {
		return nil, err
	}
	tool.Digest = digest.Of(all)
	var w wire.Writer
	tool.Put(&w)
	t.SetDetail(detail)
	return w, nil
}

// addToolFolder adds the names below a folder to all, and its files to files.
func (b *builder) addToolFolder(t *memo.Task, all *wire.Writer, files []string, folder string) ([]string, error) {
	l, err := b.listDisk(t, folder)
	if err != nil {
		return nil, err
	}
	all.Int(len(l.entries))
	for _, e := range l.entries {
		all.Text(e.Name)
		all.Byte(byte(e.Kind))
		if name := path.Join(folder, l.spell(e.Name)); e.Kind == layout.File {
			files = append(files, name)
		} else if e.Kind == layout.Folder {
			if files, err = b.addToolFolder(t, all, files, name); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func checkPin(s *plan.Tool, program string) error {
	if s.SHA256 == "" {
		return nil
	}
	hash := sha256.New()
	if _, err := actions.ReadSource(hash, program); err != nil {
		return errors.New(program + " " + err.Error())
	}
	if found := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(found, s.SHA256) {
		return diag.Errorf("", "tool %q: %s has the sha256 %s, and the pin is %s", s.Target, program, found, s.SHA256).
			WithFix("install the pinned version, or change the pin")
	}
	return nil
}

// tools returns a command's tools and their nodes.
func (b *builder) tools(t *memo.Task, s *plan.Spec) (tools []work.Tool, nodes []*memo.Node, err error) {
	specs := s.AllTools()
	for i := range specs {
		n, err := b.get(t, toolKey(toolNode, &specs[i]))
		if err != nil {
			return nil, nil, err
		}
		tool := memo.Decoded(n, func(value []byte) (tool work.Tool) {
			tool.Get(wire.NewReader(value))
			return tool
		})
		for _, name := range specs[i].Names() {
			if name = cmp.Or(name, tool.Found.Name); !slices.ContainsFunc(tools, func(t work.Tool) bool { return t.Found.Name == name }) {
				tools = append(tools, tool.Named(name))
			}
		}
		nodes = append(nodes, n)
	}
	return tools, nodes, nil
}

// confirmTool voids the pass if one of a tool's files has changed in it.
func (b *builder) confirmTool(n *memo.Node) error {
	for r := wire.NewReader(n.Detail()); len(r.Rest()) > 0; {
		if err := b.confirmSource(b.graph.Find(r.Digest())); err != nil {
			return err
		}
	}
	return nil
}
