package gen

import (
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

var rustWords = scopeOf(`abstract as async await become box break const continue crate do dyn else enum extern false
	final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super
	trait true try type typeof unsafe unsized use virtual where while yield`)

// rustOutput writes the standard library's paths in full, since a schema may
// declare an Option or a None of its own.
type rustOutput struct {
	*output
	names map[*schema.Type]string
	// anchored types hold a pointer, which means nothing in a copy.
	anchored map[*schema.Type]bool
}

// rust puts all in modules, as a file for include! can have no inner attribute.
// The prelude arrives by a glob, so that a `use` beside the include! can put the
// runtime crate's in its place.
func rust(types []*schema.Type, described map[*schema.Type]*tables) []byte {
	r := rustOutput{&output{}, scopeOf("Self").nameTypes(types), map[*schema.Type]bool{}}
	r.line("#[allow(unused_imports)]\nuse super::abuild;\n")
	r.prelude("rust_assert")
	for _, t := range types {
		r.line("")
		r.doc("", t.Doc)
		switch t.Kind {
		case schema.Struct:
			r.record(t)
		case schema.Union:
			r.union(t)
		default:
			r.enum(t)
		}
		r.line("unsafe impl abuild::Plain for %s {}", r.names[t])
		if t.IsAsset() {
			r.root(t, described[t])
		}
	}
	var file, shared output
	shared.prelude("rust")
	file.line("// %s\n\n#[allow(unused_imports)]\npub use self::{declarations::*, standalone::*};", banner)
	rustModule(&file, "standalone", shared.String())
	rustModule(&file, "declarations", r.String())
	return file.Bytes()
}

func rustModule(file *output, name, text string) {
	file.line("\n#[allow(unknown_lints, dead_code, unused_macros, nonstandard_style, unnecessary_transmutes, clippy::all, rustdoc::all)]")
	file.line("#[rustfmt::skip]\nmod %s {", name)
	for line := range strings.Lines(text) {
		if line != "\n" {
			file.WriteString("    ")
		}
		file.WriteString(line)
	}
	file.line("}")
}

func (r rustOutput) root(t *schema.Type, described *tables) {
	steps, rules, members := described.spell(rowFormats{step: `Migration(b"%s\0".as_ptr(), %d, %d, %d, %d)`,
		rule: `Rule(%d, %s, %s, %d, %d, %d, %d, %d, b"%s\0".as_ptr())`, side: "Side(%d, %d, %d, %d, %d, %d)", member: "Member(%d, %d, %d)"})
	r.line("unsafe impl abuild::Root for %s {\n    const MAGIC: u32 = %#x;\n    const VERSION: u32 = %d;", r.names[t], t.Magic, t.Version)
	r.line("    const TYPE: abuild::tables::Type = {\n        use self::abuild::tables::{Member, Migration, Rule, Side, Type};")
	array := func(declaration string, rows []string) {
		r.line("        const %s = &[\n            %s,\n        ];", declaration, strings.Join(rows, ",\n            "))
	}
	array("MIGRATIONS: &[Migration]", steps)
	array("RULES: &[Rule]", rules)
	array("MEMBERS: &[Member]", members)
	array("TEXTS: &[u8]", described.textRows())
	r.line(`        Type {
            name: b"%s\0".as_ptr(), magic: Self::MAGIC, version: Self::VERSION, root_size: %d, validate: 0, migration_count: %d,
            migrations: MIGRATIONS.as_ptr(), rules: RULES.as_ptr(), members: MEMBERS.as_ptr(), texts: TEXTS.as_ptr(),
        }
    };
}`, schema.Snake(t.Name), t.Size, len(steps)-1)
}

// Rust would run an indented or fenced block of a comment as a test.
var rustDocSafe = strings.NewReplacer("```", "'''", "~~~", "---")

func (r rustOutput) doc(indent, doc string) {
	for _, line := range docLines(doc) {
		r.line("%s///%s", indent, strings.TrimRight(" "+strings.Join(strings.Fields(rustDocSafe.Replace(line)), " "), " "))
	}
}

func (r rustOutput) typeOf(t *schema.Type) string {
	switch {
	case t.File != nil:
		return r.names[t]
	case t.Kind == schema.Array:
		return fmt.Sprintf("[%s; %d]", r.typeOf(t.Elem), t.Len)
	case t.Kind == schema.Ref:
		return "abuild::Slot"
	case t.Kind == schema.Bool:
		return "abuild::Bool"
	case !t.IsPointer():
		return t.Name
	}
	var arguments []string
	if t.Kind != schema.String {
		arguments = append(arguments, r.typeOf(t.Elem))
	}
	if t.Section != schema.Static {
		arguments = append(arguments, "{ abuild::"+strings.ToUpper(targets[t.Section])+" }")
	}
	return strings.TrimSuffix("abuild::"+shapes[t.Kind]+"<"+strings.Join(arguments, ", ")+">", "<>")
}

// An enum is a number with constants, since a Rust enum cannot be made of any bytes.
func (r rustOutput) enum(t *schema.Type) {
	name := r.names[t]
	r.line("#[repr(transparent)]\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub struct %s(pub %s);\nimpl %[1]s {", name, t.Elem.Name)
	for _, v := range t.Values {
		r.doc("    ", v.Doc)
		r.line("    pub const %s: Self = Self(%d);", strings.ToUpper(v.Name), v.Number)
	}
	if t.Kind == schema.Flags {
		r.line("\n    pub const fn contains(self, other: Self) -> bool {\n        self.0 & other.0 == other.0\n    }\n}")
		r.line("impl ::std::ops::BitOr for %s {\n    type Output = Self;", name)
		r.line("    fn bitor(self, other: Self) -> Self {\n        Self(self.0 | other.0)\n    }\n}")
	} else {
		r.line("\n    /// The value's name in the schema, if it has one.")
		r.line("    pub const fn name(self) -> ::std::option::Option<&'static str> {\n        ::std::option::Option::Some(match self.0 {")
		for _, v := range t.Values {
			r.line("            %d => %q,", v.Number, v.Name)
		}
		r.line("            #[allow(unreachable_patterns)]\n            _ => return ::std::option::Option::None,\n        })\n    }\n}")
	}
	r.line("const _: () = assert!(::std::mem::size_of::<%s>() == %d);", name, t.Size)
}

func (r rustOutput) begin(t *schema.Type) {
	for _, f := range t.Fields {
		elem, _ := flatten(f.Type)
		r.anchored[t] = r.anchored[t] || elem.IsPointer() || r.anchored[elem]
	}
	traits := "Clone, Copy, Debug"
	if r.anchored[t] {
		traits = "Debug"
	}
	r.line("#[repr(C, align(%d))]\n#[derive(%s)]\npub struct %s {", t.Align, traits, r.names[t])
}

func (r rustOutput) record(t *schema.Type) {
	r.begin(t)
	places := ""
	for _, s := range stretches(t) {
		if s.field == nil {
			r.line("    %s: [u8; %d],", s.padName(), s.size)
			continue
		}
		name := rustWords.avoid(s.field.Name)
		r.doc("    ", docOf(s.field))
		r.line("    pub %s: %s,", name, r.typeOf(s.field.Type))
		places += fmt.Sprintf(" %s %d %d", name, s.offset, s.size)
	}
	r.line("}\nassert_layout!(%s, %d, %d;%s);", r.names[t], t.Size, t.Align, places)
}

// A union's member is a view of its bytes, so all of them stay initialized.
func (r rustOutput) union(t *schema.Type) {
	r.begin(t)
	r.line("    /// 0 for no member.\n    pub tag: u32,")
	if t.Align > 4 {
		r.line("    pad4_: [u8; %d],", t.Align-4)
	}
	r.line("    value: [u8; %d],\n}", t.Size-t.Align)
	r.line("assert_layout!(%s, %d, %d; tag 0 4 value %[3]d %d);\nimpl %[1]s {", r.names[t], t.Size, t.Align, t.Size-t.Align)
	methods := scope{}
	for _, f := range t.Fields {
		methods.unique("as_" + f.Name)
	}
	for i, f := range t.Fields {
		tag, member := strings.ToUpper(f.Name), r.typeOf(f.Type)
		r.line("    pub const %s: u32 = %d;", tag, i+1)
		r.doc("    ", docOf(f))
		r.line("    pub fn as_%s(&self) -> ::std::option::Option<&%s> {", f.Name, member)
		r.line("        (self.tag == Self::%s).then(|| unsafe { &*self.value.as_ptr().cast() })\n    }", tag)
		r.line("    pub fn %s(&mut self) -> ::std::option::Option<&mut %s> {", methods.unique("as_"+f.Name+"_mut"), member)
		r.line("        (self.tag == Self::%s).then(|| unsafe { &mut *self.value.as_mut_ptr().cast() })\n    }", tag)
	}
	r.line("}")
	for _, f := range t.Fields {
		r.line("const _: () = assert!(::std::mem::size_of::<%s>() == %d && ::std::mem::align_of::<%[1]s>() <= %[3]d);", r.typeOf(f.Type), f.Type.Size, t.Align)
	}
}
