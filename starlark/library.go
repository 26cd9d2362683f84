package starlark

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// packageFunctions work on the package being read. A macro finds them in native
// too, as in Bazel.
var packageFunctions = sl.StringDict{
	"glob":         sl.NewBuiltin("glob", glob),
	"defaults":     sl.NewBuiltin("defaults", defaults),
	"package":      sl.NewBuiltin("package", packageBuiltin),
	"package_name": sl.NewBuiltin("package_name", packageName),
}

// library is what every file has beside the language's own names.
var library = func() sl.StringDict {
	names := sl.StringDict{
		"rule":         sl.NewBuiltin("rule", rule),
		"importer":     sl.NewBuiltin("importer", importer),
		"provider":     sl.NewBuiltin("provider", provider),
		"depset":       sl.NewBuiltin("depset", depset),
		"select":       sl.NewBuiltin("select", selectBuiltin),
		"struct":       sl.NewBuiltin("struct", starlarkstruct.Make),
		"Label":        sl.NewBuiltin("Label", labelBuiltin),
		"attr":         attrModule,
		"json":         json.Module,
		"math":         exactMath(),
		"structs":      module("structs", "to_dict", toDict),
		"shell":        module("shell", "quote", shellQuote),
		"DefaultInfo":  DefaultInfo,
		"ToolInfo":     ToolInfo,
		"PlatformInfo": PlatformInfo,
	}
	for _, name := range []string{"list", "tuple", "set", "bytes", "sorted", "reversed", "enumerate", "zip"} {
		names[name] = bounded(sl.Universe[name].(*sl.Builtin))
	}
	maps.Copy(names, packageFunctions)
	return names
}()

type builtinFunc = func(*sl.Thread, *sl.Builtin, sl.Tuple, []sl.Tuple) (sl.Value, error)

func module(name, member string, f builtinFunc) sl.Value {
	return &starlarkstruct.Module{Name: name, Members: sl.StringDict{member: sl.NewBuiltin(name+"."+member, f)}}
}

// exactMath has only the functions that give the same bits on every CPU.
func exactMath() sl.Value {
	m := &starlarkstruct.Module{Name: "math", Members: sl.StringDict{}}
	for name := range strings.FieldsSeq("ceil copysign degrees e fabs floor mod pi radians remainder round sqrt") {
		m.Members[name] = math.Module.Members[name]
	}
	return m
}

// maxItems is the longest sequence that can be copied at once. A range costs
// nothing until it is, and an allocation that the system refuses ends the process
// before any watchdog could speak.
const maxItems = 1 << 25

func bounded(b *sl.Builtin) sl.Value {
	return sl.NewBuiltin(b.Name(), func(thread *sl.Thread, _ *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
		shortest := -1
		for _, arg := range args {
			if n := sl.Len(arg); n >= 0 && (shortest < 0 || n < shortest) {
				shortest = n
			}
		}
		if shortest > maxItems && args[0].Type() == "range" {
			return nil, fmt.Errorf("%s: %d items are over the limit of %d", b.Name(), shortest, maxItems)
		}
		return b.CallInternal(thread, args, kwargs)
	})
}

func labelBuiltin(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var text string
	if err := sl.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &text); err != nil {
		return nil, err
	}
	return ParseLabel(text, evaluationOf(thread).folder)
}

func toDict(_ *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var s *starlarkstruct.Struct
	if err := sl.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &s); err != nil {
		return nil, err
	}
	names := s.AttrNames()
	d := sl.NewDict(len(names))
	for _, name := range names {
		value, _ := s.Attr(name)
		_ = d.SetKey(sl.String(name), value)
	}
	return d, nil
}

func shellQuote(_ *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var text string
	if err := sl.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &text); err != nil {
		return nil, err
	}
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("shell.quote: no shell word can hold a zero byte")
	}
	plain := text != "" && !strings.ContainsFunc(text, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("/._-+,:@", c)
	})
	if plain {
		return args[0], nil
	}
	return sl.String("'" + strings.ReplaceAll(text, "'", `'\''`) + "'"), nil
}
