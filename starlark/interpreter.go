package starlark

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"
	"sync"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
)

// Host is all that a file can learn of the workspace.
type Host interface {
	// Load returns the module at a path of the workspace.
	Load(path string) (*declared.Module, error)
	// List returns a folder's entries, sorted by name.
	List(folder string) ([]layout.Entry, error)
	// Folder returns the package that owns the file at a path.
	Folder(path string) (string, error)
}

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
	builtin  declared.Builtins
	names    sl.StringDict
}

// evaluation is what a thread's built-in functions work on.
type evaluation struct {
	host         Host
	folder       string        // the package that relative labels are in
	declarations *declarations // set while an ASSETS file is read

	// These are set while a .star file is read.
	module    *declared.Module
	file      string
	providers int
}

const evaluationKey = "abuild"

func evaluationOf(thread *sl.Thread) *evaluation { return thread.Local(evaluationKey).(*evaluation) }

func readingModule(thread *sl.Thread, b *sl.Builtin) (*evaluation, error) {
	if e := evaluationOf(thread); e.module != nil {
		return e, nil
	}
	return nil, errorf("%s can only be called while a .star file is read", b.Name()).
		WithFix("move it to the top level of a .star file, and load what you need from there")
}

// Module evaluates a .star file. Its errors are a diag.List, or are the host's.
func (in *Interpreter) Module(file string, source []byte, host Host) (*declared.Module, error) {
	in.once.Do(in.readBuiltins)
	return in.readModule(file, source, host, in.names)
}

func (in *Interpreter) readModule(file string, source []byte, host Host, names sl.StringDict) (*declared.Module, error) {
	folder, err := host.Folder(file)
	if err != nil {
		return nil, err
	}
	m := &declared.Module{Importers: declared.Importers{}}
	names = maps.Clone(names)
	names["Label"] = label.Function("Label", folder)
	// A module takes no turn: those that load it wait while holding theirs.
	m.Globals, err = in.exec(nil, file, textfile.Decode(source), &evaluation{host: host, folder: folder, module: m, file: file}, names)
	if err != nil {
		return nil, err
	}
	for _, name := range m.Globals.Keys() {
		switch v := m.Globals[name].(type) {
		case *declared.Rule:
			if v.ID.Module == file && v.Kind == "rule" {
				v.Kind = name
			}
		case *starvalue.Provider:
			if v.IsFrom(file) {
				v.SetName(name)
			}
		}
	}
	for _, r := range m.Rules {
		r.Implementation.Freeze()
	}
	return m, nil
}

// Package evaluates an ASSETS file, with errors as for Module.
func (in *Interpreter) Package(turn *Turn, file string, source []byte, host Host) (*declared.Package, error) {
	in.once.Do(in.readBuiltins)
	return in.readPackage(turn, file, source, host)
}

func (in *Interpreter) readPackage(turn *Turn, file string, source []byte, host Host) (*declared.Package, error) {
	folder, _ := path.Split(file)
	d := &declarations{
		Package: declared.Package{File: file, ByName: map[string]int{}},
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
func (in *Interpreter) Call(turn *Turn, r *declared.Rule, target label.Label, ctx sl.Value) (result sl.Value, err error) {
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
	name, err := label.ParseLoad(text, e.folder)
	if err != nil {
		return nil, err
	}
	switch {
	case strings.HasPrefix(text, "@"):
		return nil, errorf("cannot load %s: there are no other repositories", text).WithFix("the built-in rules need no load; copy any other file into the workspace")
	case path.Ext(name) != ".star" || layout.IsPackageFile(name):
		return nil, errorf("cannot load %s", text).WithFix("only .star files other than ASSETS.star can be loaded")
	}
	m, err := e.host.Load(name)
	if err != nil {
		return nil, err
	}
	return m.Globals, nil
}

func (in *Interpreter) print(thread *sl.Thread, text string) {
	if in.Print != nil {
		at := thread.CallFrame(1).Pos
		in.Print(fmt.Sprintf("%s:%d: %s", at.Filename(), at.Line, text))
	}
}
