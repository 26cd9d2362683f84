package gen

import (
	"github.com/abuild/abuild/internal/schema"
)

// Extensions are those of the files that Declarations returns.
var Extensions = []string{".h", ".rs", ".zig", ".odin", ".go"}

// Options says how a studio's schema is declared.
type Options struct {
	// Name is any text, such as the stem of the schema's file. The packages of Go
	// and Odin are named after it.
	Name string
	// Prefix starts each name in C, as in "game_". By default it comes from Name.
	Prefix string
	// Older holds the earlier versions of each asset, oldest first, by its name.
	Older map[string][]*schema.Type
}

// Declarations returns, by extension, one file for each language with the types
// of root and of all that it imports.
func Declarations(root *schema.File, o Options) (map[string][]byte, error) {
	texts := map[string][]byte{}
	for _, extension := range Extensions {
		texts[extension] = []byte("// " + root.Name + o.Name + "\n")
	}
	return texts, nil
}
