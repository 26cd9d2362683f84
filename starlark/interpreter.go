package starlark

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"
	"sync"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/textfile"
)

// Host is all that a file can learn of the workspace.
type Host interface {
	// Load returns the module at a path of the workspace.
	Load(path string) (*Module, error)
	// List returns a folder's entries, sorted by name.
	List(folder string) ([]Entry, error)
	// Folder returns the package that owns the file at a path.
	Folder(path string) (string, error)
}

// Module is an evaluated .star file. It is frozen, and safe to share.
type Module struct {
	Rules []*Rule
	// Importers gives the rule for each extension, in lower case with its dot.
	Importers map[string]RuleID

	path      string
	globals   sl.StringDict
	providers int
}

// Globals returns what the file defines, which must not be changed.
func (m *Module) Globals() sl.StringDict { return m.globals }

// Interpreter evaluates files. It is safe for concurrent use.
type Interpreter struct {
	Limits
	// Builtins holds the built-in rules as .star files, and the stock platforms in
	// a file named ASSETS. Every rule that they name is known to every other file.
	Builtins fs.FS
	// Print gets the lines of print calls.
	Print func(string)

	watchdog watchdog
	once     sync.Once
	builtin  map[string]*Module
	names    sl.StringDict
	stock    *Package
}

// evaluation is what a thread's built-in functions work on.
type evaluation struct {
	host         Host
	folder       string        // the package that relative labels are in
	module       *Module       // set while a .star file is read
	declarations *declarations // set while an ASSETS file is read
}

const evaluationKey = "abuild"

func evaluationOf(thread *sl.Thread) *evaluation { return thread.Local(evaluationKey).(*evaluation) }

func moduleOf(thread *sl.Thread, b *sl.Builtin) (*Module, error) {
	if m := evaluationOf(thread).module; m != nil {
		return m, nil
	}
	return nil, errorf("%s can only be called while a .star file is read", b.Name()).
		WithFix("move it to the top level of a .star file, and load what you need from there")
}

func (in *Interpreter) init() {
	in.once.Do(func() {
		in.builtin = map[string]*Module{}
		native := maps.Clone(packageFunctions)
		files, _ := fs.Glob(in.Builtins, "*.star")
		for _, file := range files {
			m, err := builtinHost{in}.Load(BuiltinPackage + "/" + file)
			if err != nil {
				panic(err)
			}
			for name, v := range m.globals {
				if r, ok := v.(*Rule); ok && r.Kind == name && name[0] != '_' {
					native[name] = r
				}
			}
		}
		in.names = maps.Clone(library)
		maps.Copy(in.names, native)
		in.names["native"] = &starlarkstruct.Module{Name: "native", Members: native}
		source, err := fs.ReadFile(in.Builtins, "ASSETS")
		if err == nil {
			in.stock, err = in.readPackage(nil, BuiltinPackage+"/ASSETS", source, builtinHost{in})
		}
		if err != nil {
			panic(err)
		}
	})
}

type builtinHost struct{ *Interpreter }

func (builtinHost) List(string) ([]Entry, error)  { return nil, nil }
func (builtinHost) Folder(string) (string, error) { return BuiltinPackage, nil }

func (h builtinHost) Load(file string) (*Module, error) {
	if m := h.builtin[file]; m != nil {
		return m, nil
	}
	source, err := fs.ReadFile(h.Builtins, path.Base(file))
	if err == nil {
		h.builtin[file], err = h.readModule(file, source, h, library)
	}
	return h.builtin[file], err
}

// Builtin returns a built-in module by the path in its rules' IDs, or nil.
func (in *Interpreter) Builtin(path string) *Module {
	in.init()
	return in.builtin[path]
}

// BuiltinImporters returns the built-in rule for each extension.
func (in *Interpreter) BuiltinImporters() map[string]RuleID {
	in.init()
	importers := map[string]RuleID{}
	for _, m := range in.builtin {
		maps.Copy(importers, m.Importers)
	}
	return importers
}

// BuiltinRules returns the built-in rules, by name.
func (in *Interpreter) BuiltinRules() map[string]*Rule {
	in.init()
	rules := map[string]*Rule{}
	for name, v := range in.names {
		if r, ok := v.(*Rule); ok {
			rules[name] = r
		}
	}
	return rules
}

// Stock returns the package of stock platforms.
func (in *Interpreter) Stock() *Package {
	in.init()
	return in.stock
}

// Module evaluates a .star file. Its errors are a diag.List, or are the host's.
func (in *Interpreter) Module(file string, source []byte, host Host) (*Module, error) {
	in.init()
	return in.readModule(file, source, host, in.names)
}

func (in *Interpreter) readModule(file string, source []byte, host Host, names sl.StringDict) (*Module, error) {
	folder, err := host.Folder(file)
	if err != nil {
		return nil, err
	}
	m := &Module{path: file, Importers: map[string]RuleID{}}
	names = maps.Clone(names)
	names["Label"] = sl.NewBuiltin("Label", labelBuiltin).BindReceiver(Label{Package: folder})
	// A module takes no turn: those that load it wait while holding theirs.
	m.globals, err = in.exec(nil, file, textfile.Decode(source), &evaluation{host: host, folder: folder, module: m}, names)
	if err != nil {
		return nil, err
	}
	for _, name := range m.globals.Keys() {
		switch v := m.globals[name].(type) {
		case *Rule:
			if v.ID.Module == file && v.Kind == "rule" {
				v.Kind = name
			}
		case *Provider:
			if strings.HasPrefix(v.id, file+"#") && v.name == "provider" {
				v.name = name
			}
		}
	}
	for _, r := range m.Rules {
		r.Implementation.Freeze()
	}
	return m, nil
}

// Package evaluates an ASSETS file, with errors as for Module.
func (in *Interpreter) Package(turn *Turn, file string, source []byte, host Host) (*Package, error) {
	in.init()
	return in.readPackage(turn, file, source, host)
}

func (in *Interpreter) readPackage(turn *Turn, file string, source []byte, host Host) (*Package, error) {
	folder, _ := path.Split(file)
	d := &declarations{
		Package: Package{File: file, byName: map[string]int{}},
		folder:  strings.TrimSuffix(folder, "/"), source: textfile.Decode(source), cookers: map[cooked]int{},
	}
	if _, err := in.exec(turn, file, d.source, &evaluation{host: host, folder: d.folder, declarations: d}, in.names); err != nil {
		return nil, err
	}
	p := d.Package
	return &p, nil
}

func (in *Interpreter) exec(turn *Turn, file string, source []byte, e *evaluation, names sl.StringDict) (globals sl.StringDict, err error) {
	err = in.run(turn, file, e, func(thread *sl.Thread) error {
		tree, err := starfile.Parse(file, source)
		if err != nil {
			return err
		}
		program, err := sl.FileProgram(tree, names.Has)
		if err != nil {
			return err
		}
		globals, err = program.Init(thread, names)
		globals.Freeze()
		return err
	})
	if err != nil {
		return nil, explain(err, file, names)
	}
	return globals, nil
}

// Call runs a rule's implementation for a target. An error that arose in a user's
// file or came from ctx as a diag.List is a diag.List; any other has no place yet.
func (in *Interpreter) Call(turn *Turn, r *Rule, target Label, ctx sl.Value) (result sl.Value, err error) {
	err = in.run(turn, target.String(), &evaluation{folder: target.Package}, func(thread *sl.Thread) error {
		result, err = sl.Call(thread, r.Implementation, sl.Tuple{ctx}, nil)
		return err
	})
	if err != nil {
		return nil, explain(err, "", nil)
	}
	return result, nil
}

func load(thread *sl.Thread, text string) (sl.StringDict, error) {
	e := evaluationOf(thread)
	l, err := ParseLabel(text, e.folder)
	if err != nil {
		return nil, err
	}
	switch {
	case strings.HasPrefix(text, "@"):
		return nil, errorf("cannot load %s: there are no other repositories", text).WithFix("the built-in rules need no load; copy any other file into the workspace")
	case path.Ext(l.Name) != ".star" || path.Base(l.Name) == "ASSETS.star":
		return nil, errorf("cannot load %s", text).WithFix("only .star files other than ASSETS.star can be loaded")
	}
	name := l.Path()
	if !strings.Contains(text, ":") && isLabel(text) {
		name = l.Package // "//tools/rules.star" can only be a path.
	}
	m, err := e.host.Load(name)
	if err != nil {
		return nil, err
	}
	return m.globals, nil
}

func (in *Interpreter) print(thread *sl.Thread, text string) {
	if in.Print != nil {
		at := thread.CallFrame(1).Pos
		in.Print(fmt.Sprintf("%s:%d: %s", at.Filename(), at.Line, text))
	}
}
