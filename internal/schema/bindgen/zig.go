package bindgen

import (
	"fmt"
	"strings"
)

func zig(a *api) []byte {
	var o, checks output
	o.line("%s\n\nconst std = @import(\"std\");\nconst types = @import(\"types.zig\");", banner)
	for _, d := range a.types {
		switch name := title(d.name, ""); {
		case d.alias != nil:
			o.line("\npub const %s = %s;", name, a.zigType(d.alias))
		case d.values != nil:
			o.line("\npub const %s = enum(c_int) {", name)
			for _, m := range d.members() {
				o.line("    %s,", avoid(strings.ToLower(m), ".zig"))
			}
			o.line("};")
		case d.fields == nil:
			o.line("\npub const %s = opaque {};", name)
		default:
			l := a.layoutOf(d)
			checks.line("        std.debug.assert(@sizeOf(%s) == %d);", name, l.size)
			o.line("\npub const %s = extern struct {", name)
			for i, f := range d.fields {
				o.line("    %s: %s = %s,", avoid(f.name, ".zig"), a.zigType(f.of), a.zigZero(f.of))
				checks.line("        std.debug.assert(@offsetOf(%s, %q) == %d);", name, avoid(f.name, ".zig"), l.offsets[i])
			}
			o.line("};")
		}
	}
	zigErrors(&o, a.named["ab_result"].members()[1:])
	for _, f := range a.functions {
		o.line("pub extern fn %s(%s) %s;", f.name, list(f.of.parameters, ".zig", a.zigType), a.zigType(f.of.elem))
	}
	o.line("\ncomptime {\n    if (@sizeOf(usize) == 8) {\n%s    }\n}", &checks)
	return o.Bytes()
}

func zigErrors(o *output, members []string) {
	var names, toError, toResult output
	for _, m := range members {
		name, value := title(m, ""), avoid(strings.ToLower(m), ".zig")
		if name == "Memory" {
			name = "OutOfMemory"
		}
		names.line("    %s,", name)
		toError.line("        .%s => error.%s,", value, name)
		toResult.line("        error.%s => .%s,", name, value)
	}
	o.line("\npub const Error = error{\n%s};", &names)
	o.line("\npub fn check(result: Result) Error!void {\n    return switch (result) {\n        .ok => {},\n%s    };\n}", &toError)
	o.line("\npub fn resultOf(failure: anyerror) Result {\n    return switch (failure) {\n%s        else => .unsupported,\n    };\n}\n", &toResult)
}

func (a *api) zigZero(t *cType) string {
	switch d := a.named[t.name]; {
	case t.kind == array:
		return "@splat(" + a.zigZero(t.elem) + ")"
	case t.kind != named:
		return "null"
	case d != nil && d.values != nil:
		return "@enumFromInt(0)"
	case d != nil && d.fields != nil:
		return ".{}"
	case d != nil && d.alias != nil:
		return a.zigZero(d.alias)
	}
	return "0"
}

func (a *api) zigType(t *cType) string {
	switch {
	case t.kind == function:
		return fmt.Sprintf("?*const fn (%s) callconv(.c) %s", list(t.parameters, ".zig", a.zigType), a.zigType(t.elem))
	case t.kind == array:
		return fmt.Sprintf("[%d]%s", t.length, a.zigType(t.elem))
	case t.kind == pointer:
		return a.zigPointer(t.elem)
	case t.name == "void":
		return "void"
	case a.cooked[t.name] != "":
		return "types." + a.cooked[t.name]
	case a.named[t.name] != nil:
		return title(t.name, "")
	}
	return primitives[t.name].zig
}

// C does not say whether a pointer leads to one item or to many, and [*c] takes both.
func (a *api) zigPointer(to *cType) string {
	constant := map[bool]string{true: "const "}[to.constant]
	switch d := a.named[to.name]; {
	case to.is("void"):
		return "?*" + constant + "anyopaque"
	case to.is("char") && to.constant:
		return "?[*:0]const u8"
	case a.cooked[to.name] != "" || d != nil && d.alias == nil && d.values == nil && d.fields == nil:
		return "?*" + constant + a.zigType(to)
	}
	return "[*c]" + constant + a.zigType(to)
}
