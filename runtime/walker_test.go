package runtime_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/testenv"
)

// builtinTypes is every type that the built-in schemas declare.
func builtinTypes(t *testing.T) (types []*schema.Type) {
	set := schema.NewSet(func(name string) ([]byte, error) { return os.ReadFile(testenv.Repo("asset", name)) })
	paths, err := filepath.Glob(testenv.Repo("asset", "*.schema"))
	check(t, err)
	for _, path := range paths {
		file, err := set.Load(filepath.Base(path))
		check(t, err)
		types = append(types, file.Types...)
	}
	return types
}

// useArgs adds the sources behind fuzz/use.h to a program's. One is generated from the
// schemas, so that no accessor is left out.
func useArgs(t *testing.T, args ...string) []string {
	var w walker
	var declarations, cases string
	for _, typ := range builtinTypes(t) {
		if typ.Kind != schema.Struct && typ.Kind != schema.Union {
			continue
		}
		name := schema.Snake(typ.Name)
		signature := fmt.Sprintf("static void walk_%s(digest *d, const ab_%[1]s *v, const void *temporary)", name)
		declarations += signature + ";\n"
		fmt.Fprintf(&w, "%s {\n(void)temporary;\n", signature)
		w.fields(typ)
		w.WriteString("}\n")
		if typ.IsAsset() {
			cases += fmt.Sprintf("if (magic == %d) walk_%s(d, root, ab_section_of(root, AB_SECTION_TEMPORARY));\n", typ.Magic, name)
		}
	}
	path := filepath.Join(t.TempDir(), "walk.c")
	text := fmt.Sprintf("#include \"use.h\"\n%s%svoid walk_asset(digest *d, uint32_t magic, const void *root) {\n%s}\n", declarations, &w, cases)
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return append(args, "fuzz/use.c", path, "-Ifuzz")
}

type walker struct{ strings.Builder }

func (w *walker) fields(owner *schema.Type) {
	for i, f := range owner.Fields {
		member := "v->" + f.Name
		if owner.Kind == schema.Union {
			member = "v->as." + f.Name
			fmt.Fprintf(w, "if (v->tag == %d) ", i+1)
		}
		if !f.Type.IsPointer() {
			w.items(f.Type, "&"+member, "1")
			continue
		}
		data := fmt.Sprintf("ab_%s_%s(v%s)", schema.Snake(owner.Name), f.Name, map[schema.Section]string{schema.Temporary: ", temporary"}[f.Type.Section])
		switch {
		case f.Type.Kind == schema.String:
			fmt.Fprintf(w, "note_numbers(d, %s, 1, strlen(%[1]s));\n", data)
		case f.Type.Kind == schema.Bulk && f.Type.Elem.Size == 1:
			// Such bytes may hold numbers, which only use.c knows how to find.
			fmt.Fprintf(w, "touch(d, %s, %s.count);\n", data, member)
		default:
			w.items(f.Type.Elem, data, member+".count")
		}
	}
}

func (w *walker) items(typ *schema.Type, first, count string) {
	switch typ.Kind {
	case schema.Array:
		w.items(typ.Elem, first, fmt.Sprintf("(size_t)%d * %s", typ.Len, count))
	case schema.Struct, schema.Union:
		fmt.Fprintf(w, "for (size_t i = 0; i < %s; i++) walk_%s(d, (const ab_%[2]s *)%s + i, temporary);\n", count, schema.Snake(typ.Name), first)
	default:
		fmt.Fprintf(w, "note_numbers(d, %s, %d, %s);\n", first, typ.Size, count)
	}
}
