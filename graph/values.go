package graph

import (
	"fmt"
	"path"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
)

// opaque has the methods of a Starlark value that cannot change and is no key.
type opaque struct{}

func (opaque) Freeze()               {}
func (opaque) Truth() sl.Bool        { return true }
func (opaque) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable type") }

// fileValue is a File. One that the running rule has declared gets its action
// when that is sealed.
type fileValue struct {
	opaque
	plan.File
	declared bool
	maker    *pendingAction
}

func (v *fileValue) generated() bool { return v.declared || !v.IsSource() }

// short is shortPath, which cannot tell a declared file from a source before it is sealed.
func (v *fileValue) short() string {
	if v.generated() {
		return strings.TrimPrefix(v.Path, plan.GeneratedPrefix)
	}
	return v.Path
}

func (*fileValue) Type() string            { return "File" }
func (v *fileValue) String() string        { return "<file " + v.Path + ">" }
func (v *fileValue) Hash() (uint32, error) { return sl.String(v.Path).Hash() }

func (v *fileValue) CompareSameType(op syntax.Token, other sl.Value, depth int) (bool, error) {
	return sl.String(v.Path).CompareSameType(op, sl.String(other.(*fileValue).Path), depth)
}

func (*fileValue) AttrNames() []string {
	return []string{"basename", "dirname", "extension", "is_directory", "is_source", "owner", "path", "short_path"}
}

func (v *fileValue) Attr(name string) (sl.Value, error) {
	switch name {
	case "path":
		return sl.String(v.Path), nil
	case "short_path":
		return sl.String(v.short()), nil
	case "basename":
		return sl.String(path.Base(v.Path)), nil
	case "dirname":
		return sl.String(path.Dir(v.Path)), nil
	case "extension":
		return sl.String(strings.TrimPrefix(path.Ext(v.Path), ".")), nil
	case "is_source":
		return sl.Bool(!v.generated()), nil
	case "is_directory":
		return sl.Bool(v.IsDir), nil
	case "owner":
		return v.Owner, nil
	}
	return nil, nil
}

func fileValues(files []plan.File) []sl.Value {
	values := make([]sl.Value, len(files))
	for i := range files {
		values[i] = &fileValue{File: files[i]}
	}
	return values
}

// linkValue is what ctx.reference and ctx.asset return.
type linkValue struct {
	opaque
	plan.Link
}

func (*linkValue) Type() string { return "Reference" }

func (v *linkValue) String() string {
	if v.Asset != 0 {
		return "<asset>"
	}
	return "<reference to " + v.Subject.String() + ">"
}

func (v *linkValue) Hash() (uint32, error) { return sl.String(v.String()).Hash() }

func (v *linkValue) CompareSameType(op syntax.Token, other sl.Value, _ int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("references have no order")
	}
	return (v.Link == other.(*linkValue).Link) == (op == syntax.EQL), nil
}

// programValue stands for a tool target where a File would for any other.
type programValue struct {
	opaque
	plan.Tool
}

func (*programValue) Type() string        { return "Program" }
func (v *programValue) String() string    { return "<program " + v.Name() + ">" }
func (*programValue) AttrNames() []string { return []string{"basename", "path"} }

func (v *programValue) Attr(name string) (sl.Value, error) {
	if name == "path" || name == "basename" {
		return sl.String(v.Name()), nil
	}
	return nil, nil
}

// targetValue is a Target: a dependency, analysed.
type targetValue struct {
	opaque
	subject   plan.Subject
	analysis  *plan.Analysis
	providers sl.Tuple // decoded on first use
	fileList  []sl.Value
}

func sourceTarget(f plan.File) *targetValue {
	return &targetValue{subject: plan.Subject{File: f}, analysis: &plan.Analysis{Files: []plan.File{f}}}
}

func (v *targetValue) label() label.Label { return v.subject.OwnLabel() }

func (v *targetValue) files() []sl.Value {
	if v.fileList == nil {
		v.fileList = fileValues(v.analysis.DefaultFiles())
	}
	return v.fileList
}

func (v *targetValue) all() sl.Tuple {
	if v.providers == nil {
		v.providers = providersOf(v.analysis)
	}
	return v.providers
}

// executable returns the File or Program to run for the target, or nil.
func (v *targetValue) executable() sl.Value {
	if info := findProvider(v.all(), starvalue.ToolInfo); info != nil {
		return &programValue{Tool: toolSpecOf(v.label().Name, info)}
	}
	if len(v.analysis.Executable) == 1 {
		return &fileValue{File: v.analysis.Executable[0]}
	}
	if files := v.files(); len(files) == 1 {
		return files[0]
	}
	return nil
}

func (*targetValue) Type() string            { return "Target" }
func (v *targetValue) String() string        { return "<target " + v.label().String() + ">" }
func (v *targetValue) Hash() (uint32, error) { return v.label().Hash() }

func (v *targetValue) CompareSameType(op syntax.Token, other sl.Value, depth int) (bool, error) {
	return v.label().CompareSameType(op, other.(*targetValue).label(), depth)
}

func (*targetValue) AttrNames() []string {
	return []string{"executable", "files", "kind", "label", "providers"}
}

func (v *targetValue) Attr(name string) (sl.Value, error) {
	switch name {
	case "label":
		return v.label(), nil
	case "kind":
		return sl.String(v.analysis.Kind), nil
	case "files":
		return starvalue.NewDepset(v.files())
	case "executable":
		if executable := v.executable(); executable != nil {
			return executable, nil
		}
		return sl.None, nil
	case "providers":
		info, _, err := v.Get(starvalue.DefaultInfo)
		return sl.NewList(append([]sl.Value{info}, v.all()...)), err
	}
	return nil, nil
}

// Get serves target[Provider] and Provider in target.
func (v *targetValue) Get(key sl.Value) (sl.Value, bool, error) {
	p, ok := key.(*starvalue.Provider)
	if !ok {
		return nil, false, fmt.Errorf("a target is indexed by a provider, not by a %s", key.Type())
	}
	if p.ID() == starvalue.DefaultInfo.ID() {
		files, err := starvalue.NewDepset(v.files())
		fields := sl.StringDict{"files": files, "executable": sl.None}
		if len(v.analysis.Executable) == 1 {
			fields["executable"] = &fileValue{File: v.analysis.Executable[0]}
		}
		return starlarkstruct.FromStringDict(starvalue.DefaultInfo, fields), true, err
	}
	if info := findProvider(v.all(), p); info != nil {
		return info, true, nil
	}
	return nil, false, fmt.Errorf("%s has no provider %s", v.label(), p.Name())
}
