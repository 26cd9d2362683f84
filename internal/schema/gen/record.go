package gen

import (
	"embed"
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// preludes hold what each language's declarations share, which is copied into
// every file so that it needs no library.
//
//go:embed prelude
var preludes embed.FS

func (o *output) prelude(language string) {
	text, err := preludes.ReadFile("prelude/" + language + ".txt")
	if err != nil {
		panic(err)
	}
	// A checkout may have changed the line ends.
	o.WriteString(strings.ReplaceAll(string(text), "\r\n", "\n"))
}

func (o *output) comment(start, doc string) {
	for _, line := range docLines(doc) {
		o.line("%s", strings.TrimRight(start+" "+line, " "))
	}
}

// A stretch is a field of a struct, or the padding before or after one.
type stretch struct {
	field        *schema.Field // nil for padding
	offset, size int
}

func (s stretch) padName() string { return fmt.Sprintf("pad%d_", s.offset) }

// stretches covers every byte of a struct, so that no compiler adds padding.
func stretches(t *schema.Type) (all []stretch) {
	end := 0
	pad := func(to int) {
		if end < to {
			all = append(all, stretch{nil, end, to - end})
		}
	}
	for _, f := range t.Fields {
		pad(f.Offset)
		all, end = append(all, stretch{f, f.Offset, f.Type.Size}), f.Offset+f.Type.Size
	}
	pad(t.Size)
	return all
}

// The words for a pointer's shape, and for where it leads, in every prelude.
var (
	shapes = map[schema.Kind]string{schema.List: "List", schema.Bulk: "List", schema.String: "Text",
		schema.Optional: "Optional", schema.Box: "One"}
	targets = [schema.Sections]string{"Local", "Dynamic", "Temporary"}
)
