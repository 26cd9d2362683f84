package bindgen

import (
	"fmt"
	"strings"
)

func rust(a *api) []byte {
	var o output
	o.line("%s\n\nuse crate::types;\nuse std::mem::{align_of, size_of};\nuse std::os::raw::{c_char, c_int, c_void};", banner)
	for _, d := range a.types {
		switch name := title(d.name, ""); {
		case d.alias != nil:
			o.line("\npub type %s = %s;", name, a.rustType(d.alias))
		case d.values != nil:
			rustEnum(&o, name, d.members())
		case d.fields == nil:
			o.line("\n#[repr(C)]\npub struct %s([u8; 0]);", name)
		default:
			o.line("\n#[repr(C)]\n#[derive(Clone, Copy, Debug)]\npub struct %s {", name)
			for _, f := range d.fields {
				o.line("    pub %s: %s,", avoid(f.name, ".rs"), a.rustType(f.of))
			}
			l := a.layoutOf(d)
			o.line("}\nconst _: () = assert!(size_of::<usize>() != 8 || size_of::<%s>() == %d && align_of::<%[1]s>() == %[3]d);", name, l.size, l.alignment)
			o.line("impl Default for %s {\n    fn default() -> Self {\n        unsafe { std::mem::zeroed() }\n    }\n}", name)
		}
	}
	o.line("\npub(crate) const BUILT_IN: &[types::abuild::tables::Type] = &[")
	for _, name := range a.assets {
		o.line("    <types::%s as types::abuild::Root>::TYPE,", name)
	}
	o.line("];\n\nextern \"C\" {")
	for _, f := range a.functions {
		o.line("    pub fn %s%s;", f.name, a.rustSignature(f.of))
	}
	o.line("}")
	return o.Bytes()
}

// An enum is a number with constants, so that no value from C is invalid.
func rustEnum(o *output, name string, members []string) {
	o.line("\n#[repr(transparent)]\n#[derive(Clone, Copy, PartialEq, Eq, Hash)]\npub struct %s(pub c_int);\nimpl %[1]s {", name)
	for i, m := range members {
		o.line("    pub const %s: Self = Self(%d);", m, i)
	}
	o.line(`}
impl std::fmt::Debug for %s {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["%s"].get(self.0 as usize).unwrap_or(&"?"))
    }
}`, name, strings.Join(members, `", "`))
}

func (a *api) rustSignature(t *cType) string {
	text := "(" + list(t.parameters, ".rs", a.rustType) + ")"
	if !t.elem.is("void") {
		text += " -> " + a.rustType(t.elem)
	}
	return text
}

func (a *api) rustType(t *cType) string {
	switch {
	case t.kind == function:
		return `Option<unsafe extern "C" fn` + a.rustSignature(t) + ">"
	case t.kind == array:
		return fmt.Sprintf("[%s; %d]", a.rustType(t.elem), t.length)
	case t.kind == pointer && t.elem.constant:
		return "*const " + a.rustType(t.elem)
	case t.kind == pointer:
		return "*mut " + a.rustType(t.elem)
	case t.name == "void":
		return "c_void"
	case a.cooked[t.name] != "":
		return "types::" + a.cooked[t.name]
	case a.named[t.name] != nil:
		return title(t.name, "")
	}
	return primitives[t.name].rust
}
