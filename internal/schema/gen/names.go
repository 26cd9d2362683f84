package gen

import (
	"strings"

	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/schema"
)

// scope holds the names that are in use in one namespace.
type scope map[string]bool

func scopeOf(words ...string) scope {
	s := scope{}
	for _, list := range words {
		for word := range strings.FieldsSeq(list) {
			s[word] = true
		}
	}
	return s
}

// unique takes name, with as many underscores after it as make it free. No name
// in a schema ends in one, so a changed name displaces no other.
func (s scope) unique(name string) string {
	name = s.avoid(name)
	s[name] = true
	return name
}

// avoid is unique for a name that need not be kept from later ones.
func (s scope) avoid(name string) string {
	for s[name] {
		name += "_"
	}
	return name
}

// nameTypes goes before any other name is taken, so that types keep theirs.
func (s scope) nameTypes(types []*schema.Type) map[*schema.Type]string {
	names := map[*schema.Type]string{}
	for _, t := range types {
		names[t] = s.unique(t.Name)
	}
	return names
}

var notInWord = lazy.Regexp(`[^a-z0-9]+`)

// identifier makes a lower-case name of any text.
func identifier(text string) string {
	name := strings.Trim(notInWord().ReplaceAllString(strings.ToLower(text), "_"), "_")
	if name == "" || name[0] <= '9' {
		return strings.TrimSuffix("schema_"+name, "_")
	}
	return name
}

// IsKeyword reports whether a field may not have a name in .rs, .zig or .odin files.
func IsKeyword(name, extension string) bool {
	return map[string]scope{".rs": rustWords, ".zig": zigDialect.words, ".odin": odinWords}[extension][name]
}
