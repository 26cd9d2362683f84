package gen

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// printer writes C that prints assets as JSON, by the names that the manual gives.
type printer struct {
	output
	prefix string
}

func (p *printer) start() {
	p.line(`#include <stdio.h>
#include <stdlib.h>
static void *dynamic;
static const void *temporary;
static size_t size;
static void *load(const char *path) {
    FILE *f = fopen(path, "rb");
    void *data;
    fseek(f, 0, SEEK_END), size = (size_t)ftell(f), rewind(f);
    if (fread(data = malloc(size), 1, size, f) != size) abort();
    return fclose(f), data;
}`)
}

func (p *printer) name(t *schema.Type) string { return p.prefix + schema.Snake(t.Name) }

func (p *printer) types(f *schema.File) {
	var all []*schema.Type
	for _, f := range withImports(nil, f) {
		all = append(all, f.Types...)
	}
	for _, t := range all {
		p.line("void print_%s(const %[1]s *v);", p.name(t))
	}
	for _, t := range all {
		p.line("void print_%s(const %[1]s *v) {\nconst char *before = \"\";\n(void)before;", p.name(t))
		p.body(t)
		if p.line("}"); t.IsAsset() {
			p.line(`void show_%s(const char *path) {
    const char *fault;
    void *data = load(path);
    const %[1]s *v = %sopen_%s(data, size, &fault);
    if (v) {
        dynamic = (void *)ab_section_of(v, AB_SECTION_DYNAMIC), temporary = ab_section_of(v, AB_SECTION_TEMPORARY);
        print_%[1]s(v);
        if (%[2]sopen_%[3]s((char *)data + 4, size - 4, NULL)) abort();
    }
    puts(v ? "" : fault), free(data);
}`, p.name(t), p.prefix, schema.Snake(t.Name))
		}
	}
}

func (p *printer) body(t *schema.Type) {
	constant := func(name string) string { return strings.ToUpper(p.name(t) + "_" + name) }
	switch t.Kind {
	case schema.Enum:
		for _, v := range t.Values {
			p.line(`if (*v == %s) printf("\"%s\"");`, constant(v.Name), v.Name)
		}
	case schema.Flags:
		p.line(`printf("[");`)
		for _, v := range t.Values {
			p.line(`if (*v & %s) printf("%%s\"%s\"", before), before = ",";`, constant(v.Name), v.Name)
		}
		p.line(`printf("]");`)
	case schema.Union:
		p.line(`if (!v->tag) printf("null");`)
		for _, f := range t.Fields {
			p.line(`if (v->tag == %s) { printf("{\"%s\":");`, constant(f.Name), f.Name)
			p.value(f.Type, "v->as."+f.Name, p.accessor(t, f), 0)
			p.line(`printf("}"); }`)
		}
	default:
		for i, f := range t.Fields {
			p.line(`printf("%c\"%s\":");`, "{,"[min(i, 1)], f.Name)
			p.value(f.Type, "v->"+strings.Replace(f.Name, "small", "small_", 1), p.accessor(t, f), 0)
		}
		p.line(`printf("}");`)
	}
}

func (p *printer) accessor(t *schema.Type, f *schema.Field) string {
	return p.name(t) + "_" + f.Name + []string{"(v)", "(v, dynamic)", "(v, temporary)"}[f.Type.Section]
}

// value is given, for a field, the call that follows its pointer.
func (p *printer) value(t *schema.Type, value, target string, level int) {
	if target == "" {
		target = "ab_pointer_data(&" + value + ")"
	}
	list := func(count, items string) {
		p.line(`printf("["); for (size_t i%d = 0; i%[1]d < %s; i%[1]d++) { if (i%[1]d) printf(",");`, level, count)
		p.value(t.Elem, fmt.Sprintf("%s[i%d]", items, level), "", level+1)
		p.line(`} printf("]");`)
	}
	switch {
	case t.File != nil:
		p.line("print_%s(&%s);", p.name(t), value)
	case t.Kind == schema.Array:
		list(fmt.Sprint(t.Len), value)
	case t.Kind == schema.String:
		p.line(`printf("\"%%s\"", ab_text(%s));`, target)
	case t.IsPointer():
		lengths, elem := "", t.Elem
		for ; elem.Kind == schema.Array; elem = elem.Elem {
			lengths += fmt.Sprintf("[%d]", elem.Len)
		}
		name := p.name(elem)
		if elem.File == nil {
			name = cOutput{}.cType(elem)
		}
		p.line("{ const %s (*p%d)%s = (const %[1]s (*)%[3]s)%s;", name, level, lengths, target)
		if t.Kind == schema.List || t.Kind == schema.Bulk {
			list(value+".count", fmt.Sprint("p", level))
		} else {
			p.line(`if (!p%d) printf("null"); else {`, level)
			p.value(t.Elem, fmt.Sprintf("p%d[0]", level), "", level+1)
			p.line("}")
		}
		p.line("}")
	default:
		p.line(map[schema.Kind]string{
			schema.Uint: `printf("%%llu", (unsigned long long)%s);`, schema.Int: `printf("%%lld", (long long)%s);`,
			schema.Float: `printf("%%.17g", (double)%s);`, schema.Bool: `printf(%s ? "true" : "false");`,
			schema.Ref: `if (%s == AB_NO_SLOT) printf("null"); else printf("%%u", (unsigned)%[1]s);`}[t.Kind], value)
	}
}

// compileHeaders checks them as C and as C++, for this machine and for 32-bit x86.
func compileHeaders(t *testing.T, dir, includes string) []string {
	write(t, filepath.Join(dir, "headers.c"), []byte(includes))
	common := []string{"-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-pedantic", "-I" + testenv.Repo("runtime", "include"), "headers.c"}
	run(t, dir, append([]string{"g++", "-xc++", "-std=c++17"}, common...)...)
	check := append([]string{"cc", "-std=gnu99", "-trigraphs"}, common...)
	if _, err := attempt(t, dir, "cc", "-m32", "-fsyntax-only", "-xc", "/dev/null"); err == nil {
		run(t, dir, append(check, "-m32", "-ffreestanding")...)
	}
	run(t, dir, check...)
	return check
}

func TestC(t *testing.T) {
	t.Parallel()
	dir, item := workspace(t, "*.h")
	// This one shares an import, and the prefix, with every.h.
	other := load(t, "testdata", `import "shared.schema" struct Other { rarity: Rarity }`)
	write(t, filepath.Join(dir, "other.h"), declare(t, other, Options{Prefix: "every_"})[".h"])
	check := compileHeaders(t, dir, "#include \"every.h\"\n#include \"other.h\"\n#include \"names.h\"\n#include \"builtin.h\"\n#include \"random.h\"\n")
	write(t, filepath.Join(dir, "clash.h"), declare(t, load(t, "", "struct Rarity { x: u32 }"), Options{Prefix: "every_"})[".h"])
	mustNotCompile(t, dir, "headers.c", "other.h", "clash.h", "every_rarity", check...)
	mustNotCompile(t, dir, "every.h", "uint16_t bone;\n    uint8_t weights[2];", "uint8_t weights[2]; uint16_t bone;", "negative", check...)
	mustNotCompile(t, dir, "every.h", "struct AB_ALIGNED_8", "struct __attribute__((packed))", "negative", check...)

	p := printer{prefix: "every_"}
	p.line(`#include "every.h"`)
	p.start()
	p.types(item.File)
	p.line("int main(int argc, char **argv) { while (--argc) show_every_item(*++argv); }")
	judge(t, item, ctest.Compile(t, append(ctest.Sanitizers(t), write(t, filepath.Join(dir, "dump.c"), p.Bytes()))...))
}

// randomSchema holds earlier types by value, and points to any but the asset.
func randomSchema(r *rand.Rand) string {
	const types = 6
	pick := func(words string) string {
		all := strings.Split(words, ",")
		return all[r.IntN(len(all))]
	}
	var typeOf func(earlier, depth int) string
	typeOf = func(earlier, depth int) string {
		switch n := r.IntN(10); {
		case n < 2 && earlier > 0:
			return fmt.Sprint("T", r.IntN(earlier))
		case n == 2 && depth > 0:
			return fmt.Sprintf("[%d]%s", 1+r.IntN(3), typeOf(earlier, depth-1))
		case (n == 3 || n == 4) && depth > 0:
			return pick("[],?") + typeOf(types, depth-1)
		}
		return pick("u8,u16,u32,u64,i8,i16,i32,i64,f32,f64,bool,ref,string,bulk u16,bulk [3]i64")
	}
	source := ""
	for i := range types + 1 {
		kind := pick("struct,struct,union,union,enum,flags")
		switch {
		case i == types:
			source += `asset Root "ROOT" version 1 {`
			for f := range 10 {
				source += fmt.Sprintf(" f%d: %s%s,", f, typeOf(i, 3), pick(",, @dynamic, @temporary"))
			}
		case kind == "enum" || kind == "flags":
			source += fmt.Sprintf("%s T%d: %s { a = 2, b = 128", kind, i, pick("u8,u16,u32,u64"))
		default:
			source += fmt.Sprintf("%s T%d {", kind, i)
			for f := range 1 + r.IntN(4) {
				source += fmt.Sprintf(" f%d: %s,", f, typeOf(i, 3))
			}
		}
		source += " }\n"
	}
	return source
}

func TestRandomSchemasInC(t *testing.T) {
	t.Parallel()
	dir, includes, calls := t.TempDir(), "", ""
	var roots []*schema.Type
	var assets [][]byte
	var p printer
	p.start()
	for seed := range uint64(25) {
		name := fmt.Sprint("s", seed)
		f := load(t, "", randomSchema(rand.New(rand.NewPCG(seed, 0))))
		write(t, filepath.Join(dir, name+".h"), declare(t, f, Options{Name: name})[".h"])
		p.prefix, includes = name+"_", includes+"#include \""+name+".h\"\n"
		p.types(f)
		for i := range uint64(4) {
			file := fmt.Sprint(name, "_", i)
			roots = append(roots, f.Find("Root"))
			assets = append(assets, cook(t, filepath.Join(dir, file), f.Find("Root"), 4*seed+i, wire.Little))
			calls += fmt.Sprintf("show_%s_root(%q);\n", name, file)
		}
	}
	compileHeaders(t, dir, includes)
	source := write(t, filepath.Join(dir, "dump.c"), fmt.Appendf(nil, "%s%sint main(void) {\n%s}\n", includes, p.Bytes(), calls))
	lines := strings.Split(run(t, dir, ctest.Compile(t, source)), "\n")
	for i, root := range roots {
		sameAsDump(t, lines[i], assets[i], root)
	}
}
