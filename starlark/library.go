package starlark

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/internal/batch"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
)

// packageFunctions work on the package being read. A macro finds them in native
// too, as in Bazel.
var packageFunctions = sl.StringDict{
	"glob":         sl.NewBuiltin("glob", glob),
	"defaults":     sl.NewBuiltin("defaults", defaults),
	"package":      sl.NewBuiltin("package", packageBuiltin),
	"package_name": sl.NewBuiltin("package_name", packageName),
	// Every file is public already, and a pak records no licences.
	"exports_files": sl.NewBuiltin("exports_files", ignore),
	"licenses":      sl.NewBuiltin("licenses", ignore),
}

// library is what every file has beside the language's own names.
var library = func() sl.StringDict {
	names := sl.StringDict{
		"rule":         sl.NewBuiltin("rule", rule),
		"importer":     sl.NewBuiltin("importer", importer),
		"provider":     sl.NewBuiltin("provider", provider),
		"depset":       sl.NewBuiltin("depset", starvalue.MakeDepset),
		"select":       sl.NewBuiltin("select", selectBuiltin),
		"struct":       sl.NewBuiltin("struct", starlarkstruct.Make),
		"Label":        sl.NewBuiltin("Label", labelBuiltin),
		"fail":         sl.NewBuiltin("fail", fail),
		"attr":         attrModule,
		"json":         json.Module,
		"math":         exactMath(),
		"structs":      module("structs", "to_dict", toDict),
		"shell":        shellModule(),
		"DefaultInfo":  starvalue.DefaultInfo,
		"ToolInfo":     starvalue.ToolInfo,
		"PlatformInfo": starvalue.PlatformInfo,
	}
	for _, name := range []string{"list", "tuple", "set", "bytes", "sorted", "reversed", "enumerate", "zip", "max", "min"} {
		names[name] = bounded(sl.Universe[name].(*sl.Builtin))
	}
	maps.Copy(names, packageFunctions)
	return names
}()

type builtinFunc = func(*sl.Thread, *sl.Builtin, sl.Tuple, []sl.Tuple) (sl.Value, error)

func module(name, member string, f builtinFunc) *starlarkstruct.Module {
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

// maxItems is the longest range that can be copied or searched at once. A range
// costs nothing until it is, and an allocation that the system refuses ends the
// process before any watchdog could speak.
const maxItems = 1 << 25

func bounded(b *sl.Builtin) sl.Value {
	return sl.NewBuiltin(b.Name(), func(thread *sl.Thread, _ *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
		given := args
		if len(args) == 0 && len(kwargs) > 0 { // sorted takes its list by name too.
			given = kwargs[0][1:]
		}
		if len(given) > 0 && given[0].Type() == "range" && sl.Len(given[0]) > maxItems &&
			!slices.ContainsFunc(given, func(v sl.Value) bool { return sl.Len(v) >= 0 && sl.Len(v) <= maxItems }) { // zip ends with the shortest.
			return nil, fmt.Errorf("%s: %d items are over the limit of %d", b.Name(), sl.Len(given[0]), maxItems)
		}
		return b.CallInternal(thread, args, kwargs)
	})
}

func ignore(*sl.Thread, *sl.Builtin, sl.Tuple, []sl.Tuple) (sl.Value, error) { return sl.None, nil }

// fail is Bazel's, which also takes msg, and attr for the attribute at fault.
func fail(_ *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var msg sl.Value
	attr, sep := "", " "
	if err := sl.UnpackArgs(b.Name(), nil, kwargs, "msg??", &msg, "attr??", &attr, "sep?", &sep); err != nil {
		return nil, err
	}
	if msg != nil {
		args = slices.Concat(sl.Tuple{msg}, args)
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = starvalue.Str(arg)
	}
	message := cmp.Or(strings.Join(words, sep), "fail was called")
	if attr != "" {
		message = attr + ": " + message
	}
	return nil, errors.New(message)
}

// labelBuiltin is Label in an ASSETS file. Each .star file has one for its own package, so
// that a label means the same whichever package calls the function that makes it.
func labelBuiltin(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	return label.Function(b.Name(), evaluationOf(thread).folder).CallInternal(thread, args, kwargs)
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

func shellModule() sl.Value {
	m := module("shell", "quote", shellQuote)
	m.Members["quote_bat"] = sl.NewBuiltin("shell.quote_bat", batchQuote)
	return m
}

func batchQuote(_ *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var text string
	if err := sl.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &text); err != nil {
		return nil, err
	}
	word, err := batch.Quote(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name(), err)
	}
	return sl.String(word), nil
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

func selectBuiltin(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var choices *sl.Dict
	var noMatch string // Bazel's own words for an error, where ours say more
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "x", &choices, "no_match_error?", &noMatch); err != nil {
		return nil, err
	}
	return starvalue.NewSelect(choices, evaluationOf(thread).folder)
}
