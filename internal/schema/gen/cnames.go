package gen

import (
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

const runtimePrefix = "ab_"

// cNames remembers the name of each thing in a group of headers.
type cNames struct {
	prefix string
	given  map[cKey]string
}

type cKey struct {
	owner      *schema.Type
	role, word string
}

// cWords are the keywords of C and C++, and what system headers and compilers define.
var cWords = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool break case catch cdecl char char8_t
	char16_t char32_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr
	constinit continue contract_assert decltype default delete do double dynamic_cast else enum errno explicit export
	extern false far float for friend goto i386 if imaginary inline int int8_t int16_t int32_t int64_t interface linux
	long mutable namespace near new noexcept noreturn not not_eq nullptr operator or or_eq pascal private protected
	public register reinterpret_cast requires restrict return short signed size_t sizeof small static static_assert
	static_cast stderr stdin stdout struct switch template this thread_local throw true try typedef typeid typename
	typeof typeof_unqual uint8_t uint16_t uint32_t uint64_t uintptr_t union unix unsigned using virtual void volatile
	wchar_t while xor xor_eq`)

// name settles a clash in a studio's names. One in the runtime's is an error.
func (c cOutput) name(key cKey, want string) string {
	if c.given[key] == "" {
		if c.prefix == runtimePrefix {
			c.given[key] = c.claim(want, key.owner.Pos)
		} else {
			c.given[key] = c.taken.unique(want)
		}
	}
	return c.given[key]
}

func (c cOutput) stem(t *schema.Type) string { return c.prefix + schema.Snake(t.Name) }

// verb gives a name such as ab_validate_item.
func (c cOutput) verb(word string, t *schema.Type) string {
	return c.name(cKey{t, "verb", word}, c.prefix+word+"_"+schema.Snake(t.Name))
}

func (c cOutput) validatorOf(t *schema.Type) string { return c.verb("validate", t) }

func (c cOutput) constant(t *schema.Type, member string) string {
	return c.name(cKey{t, "constant", member}, strings.ToUpper(c.stem(t)+"_"+member))
}

// cType is the type of t, or of its innermost element if it is a fixed array.
func (c cOutput) cType(t *schema.Type) string {
	switch {
	case t.File != nil:
		return c.name(cKey{owner: t}, c.stem(t))
	case t.Kind == schema.Array:
		return c.cType(t.Elem)
	case t.Kind == schema.Ref:
		return "ab_slot"
	case t.Kind == schema.Bool:
		return "uint8_t"
	case t.Kind == schema.Float && t.Size == 4:
		return "float"
	case t.Kind == schema.Float:
		return "double"
	case t.Section != schema.Static:
		return "ab_span"
	case t.IsPointer():
		return "ab_pointer"
	}
	return goType(t) + "_t"
}

// fieldName also avoids the types of a field's siblings, which in C++ it would hide.
func (c cOutput) fieldName(owner *schema.Type, f *schema.Field) string {
	name := f.Name
	if slices.Contains(cWords, name) {
		name += "_"
	}
	for (strings.HasPrefix(name, c.prefix) || strings.HasPrefix(name, runtimePrefix)) &&
		slices.ContainsFunc(owner.Fields, func(other *schema.Field) bool { return c.cType(other.Type) == name }) {
		name += "_"
	}
	return name
}

// member is the designator of a field in its owner.
func (c cOutput) member(owner *schema.Type, f *schema.Field) string {
	if owner.Kind == schema.Union {
		return "as." + c.fieldName(owner, f)
	}
	return c.fieldName(owner, f)
}
