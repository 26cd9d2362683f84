package graph

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// toolSpec is a program outside the workspace, as a rule names it. The zero one is
// the shell.
type toolSpec struct {
	program string // a name on the PATH, or a path
	target  string // the name of the tool target that describes it, if one does
	dirs    []string
	sha256  string
	// besideShell says to take the program from the shell's folder if that has one.
	besideShell bool
}

func toolSpecOf(target string, info *starlarkstruct.Struct) toolSpec {
	field := func(name string) sl.Value {
		v, _ := info.Attr(name)
		return cmp.Or[sl.Value](v, sl.None)
	}
	s := toolSpec{target: path.Base(target)}
	s.program, _ = sl.AsString(field("program"))
	s.program = cmp.Or(s.program, s.target)
	s.sha256, _ = sl.AsString(field("sha256"))
	s.dirs, _ = starvalue.Strings(field("dirs"))
	return s
}

// name is what a command calls the program.
func (s *toolSpec) name() string { return s.program[strings.LastIndexAny(s.program, `/\`)+1:] }

// names are all that it has on a command's PATH.
func (s *toolSpec) names() []string {
	return slices.Compact([]string{s.name(), cmp.Or(s.target, s.name())})
}

func (s *toolSpec) put(w *wire.Writer) {
	w.Text(s.program)
	w.Text(s.target)
	w.Texts(s.dirs)
	w.Text(s.sha256)
	w.Bool(s.besideShell)
}

func (s *toolSpec) get(r *wire.Reader) {
	*s = toolSpec{r.Text(), r.Text(), r.Texts(), r.Text(), r.Bool()}
}

func (s *toolSpec) key(kind byte) memo.Key {
	key := newKey(kind, 8+len(s.program))
	s.put(&key)
	return memo.Key(key)
}

func expandHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return name
}

// missingTool is the error for a program that cannot be used, with no advice of its own.
type missingTool struct{ *diag.Message }

func (m missingTool) Unwrap() error { return m.advise("install it") }

func (m missingTool) Error() string { return m.Unwrap().Error() }

// advise returns the error with the way to get the program.
func (m missingTool) advise(install string) *diag.Message {
	return diag.From(m.Message).WithFix("%s, or say where it is under [tools] in %s", install, layout.LocalSettings)
}

// computeLocation gives an error's text and fix, or else the tool.
func (b *builder) computeLocation(r *wire.Reader) []byte {
	var s toolSpec
	s.get(r)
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

func (b *builder) locate(s *toolSpec) (*program.Tool, error) {
	if s.program == "" {
		return b.locateShell()
	}
	name := expandHome(cmp.Or(b.Tools[s.target], b.Tools[s.program], b.besideShell(s), s.program))
	if strings.ContainsAny(name, `/\`) && !filepath.IsAbs(name) {
		return nil, diag.Errorf("", "the tool %q is neither a program's name nor an absolute path", name).
			WithFix("for a file of the workspace, write %q", ":"+name)
	}
	dirs := slices.Clone(s.dirs)
	for i, dir := range dirs {
		if dirs[i] = expandHome(dir); !filepath.IsAbs(dirs[i]) {
			return nil, diag.Errorf("", "tool %q: %q in dirs is not an absolute path", s.target, dir).
				WithFix("files of the workspace go in a command's inputs")
		}
	}
	return program.FindTool(s.name(), name, dirs)
}

// computeTool gives the tool with its digest. Its detail lists its files.
func (b *builder) computeTool(t *memo.Task, r *wire.Reader) ([]byte, error) {
	var s toolSpec
	s.get(r)
	location, err := b.get(t, s.key(locationNode))
	if err != nil {
		return nil, err
	}
	var tool work.Tool
	if r = wire.NewReader(location.Value()); !r.Bool() {
		var m *diag.Message
		if getMessage(&m, r); m.Fix == "" && s.program != "" {
			return nil, missingTool{m}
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

func checkPin(s *toolSpec, program string) error {
	if s.sha256 == "" {
		return nil
	}
	hash := sha256.New()
	if _, err := actions.ReadSource(hash, program); err != nil {
		return errors.New(program + " " + err.Error())
	}
	if found := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(found, s.sha256) {
		return diag.Errorf("", "tool %q: %s has the sha256 %s, and the pin is %s", s.target, program, found, s.sha256).
			WithFix("install the pinned version, or change the pin")
	}
	return nil
}

// tools returns a command's tools and their nodes.
func (b *builder) tools(t *memo.Task, s *spec) (tools []work.Tool, nodes []*memo.Node, err error) {
	specs := s.allTools()
	for i := range specs {
		n, err := b.get(t, specs[i].key(toolNode))
		if err != nil {
			return nil, nil, err
		}
		tool := memo.Decoded(n, func(value []byte) (tool work.Tool) {
			tool.Get(wire.NewReader(value))
			return tool
		})
		for _, name := range specs[i].names() {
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
