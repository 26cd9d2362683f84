package bindgen

import (
	"fmt"
	"strings"
)

func odin(a *api) []byte {
	var o, checks output
	o.line(`%s

package abuild

import "types"

// Build the runtime with CMake, and copy its library into this folder.
when ODIN_OS == .Windows {
	foreign import lib {"abuild_runtime.lib", "system:ws2_32.lib"}
} else {
	foreign import lib {"libabuild_runtime.a", "system:pthread"}
}`, banner)
	for _, d := range a.types {
		switch name := title(d.name, "_"); {
		case d.alias != nil:
			o.line("\n%s :: %s", name, a.odinType(d.alias))
		case d.values != nil:
			o.line("\n%s :: enum i32 {", name)
			for _, m := range d.members() {
				o.line("\t%s,", title(m, "_"))
			}
			o.line("}")
		case d.fields == nil:
			o.line("\n%s :: struct {}", name)
		default:
			l := a.layoutOf(d)
			checks.line("\t#assert(size_of(%s) == %d)", name, l.size)
			o.line("\n%s :: struct {", name)
			for i, f := range d.fields {
				o.line("\t%s: %s,", avoid(f.name, ".odin"), a.odinType(f.of))
				checks.line("\t#assert(offset_of(%s, %s) == %d)", name, avoid(f.name, ".odin"), l.offsets[i])
			}
			o.line("}")
		}
	}
	o.line("\n@(default_calling_convention = \"c\", link_prefix = \"ab_\")\nforeign lib {")
	for _, f := range a.functions {
		o.line("\t%s :: proc%s ---", strings.TrimPrefix(f.name, "ab_"), a.odinSignature(f.of))
	}
	o.line("}\n\nwhen size_of(rawptr) == 8 {\n%s}", &checks)
	return o.Bytes()
}

func (a *api) odinSignature(t *cType) string {
	text := "(" + list(t.parameters, ".odin", a.odinType) + ")"
	if !t.elem.is("void") {
		text += " -> " + a.odinType(t.elem)
	}
	return text
}

// The [^]T that raw_data gives for a slice converts to the ^T of a parameter.
func (a *api) odinType(t *cType) string {
	switch {
	case t.kind == function:
		return `proc "c" ` + a.odinSignature(t)
	case t.kind == array:
		return fmt.Sprintf("[%d]%s", t.length, a.odinType(t.elem))
	case t.kind == pointer && t.elem.is("void"):
		return "rawptr"
	case t.kind == pointer && t.elem.is("char") && t.elem.constant:
		return "cstring"
	case t.kind == pointer:
		return "^" + a.odinType(t.elem)
	case a.cooked[t.name] != "":
		return "types." + a.cooked[t.name]
	case a.named[t.name] != nil:
		return title(t.name, "_")
	}
	return primitives[t.name].odin
}
