package schema_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/abuild/abuild/internal/schema"
)

func studio(files map[string]string) (*schema.File, error) {
	return schema.NewSet(func(name string) ([]byte, error) {
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}).Reserve(map[string]uint32{"Texture": 0x58455441}).Load("data/a.schema")
}

func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

var studioFaults = []struct{ source, want string }{
	{"asset Texture { x: u8 }", "1:7: Texture is a built-in type of asset"},
	{"asset TEXTURE { x: u8 }", "Texture is a built-in type of asset"},
	{`asset A "ATEX" { x: u8 }`, "A has the same magic as the built-in Texture"},
	{"asset Hud { x: u8 } asset HUD { x: u8 }", "HUD and Hud would both be of type hud"},
	{"struct A { x: ref Textur }", "1:15: unknown type of asset Textur\n  did you mean Texture?"},
	{"struct A { x: ref Dialogue }", `ref "dialogue"`},
	{"struct A { x: ref A }", "a reference leads to an asset, and A is none"},
	{"struct A { x: Texture }", "refer to one with `ref Texture`"},
	{"struct A { x: float }", "did you mean f32?"},
	{"struct A { maxHP: u8 }", "as in max_hp"},
	{"struct loot_table { x: u8 }", "as in LootTable"},
	{"struct A { u8 x }", "a field is written `name: type`"},
	{"struct A { x: f32[3] }", "write [4]f32"},
	{"struct A version 2 { x: u8 }", "write `asset A`"},
	{"asset A v2 { x: u8 }", "asset A version 2"},
	{"struct A { x: u8 @lazy }", "to references"},
	{"struct A { x: ref @lazy @external }", "one of @eager, @lazy and @external"},
	{`struct A { x: u8 @was("y"), y: u8 }`, "x and y both have or had the name y"},
	{`enum E { a @was("c"), b @was("c") }`, "a and b both have or had the name c"},
	{`struct A { x: u8 @was(y) }`, "an earlier name in quotes"},
	{"enum E: u8 { a = 255, b }", "E has no room for b in a u8"},
	{"flags F: u64 { a = 0x8000000000000000, b }", "no room for b"},
	{"enum E { a = 1, b = 0, c }", "a already has the value 1"},
	{`struct A { x: ref = "a.png" }`, "this default must be null"},
	{"struct A { x: bulk u8 = [1] }", "bulk data cannot have a default"},
	{"struct A { x: B = {wdth: 1} } struct B { width: u8 }", "did you mean width?"},
	{"struct A { x: B = {y: 1, y: 2} } struct B { y: u8 }", "gives y twice"},
	{"struct A { x: B = {y: 9} } struct B { y: u8 @range(0, 5) }", "from 0 to 5"},
	{"struct A { x: [][]u8 = [[9]] @range(0, 5) }", "from 0 to 5"},
	{"struct A { x: U = {a: 1, b: 2} } union U { a: u8, b: u8 }", "one member in braces"},
	{"struct A { x: [1]u8 = {a: 1} }", "1 values in brackets"},
	{"struct A { next: ?A = {} }", "the defaults of A hold another A, without end"},
	{"struct A { n: u8, next: ?A = {n: 1} }", "without end"},
	{repeat(40, "struct S%d { x: []S%d = [{}, {}] }\n") + "struct S40 { x: u8 }", "is over 16 MiB"},
	{repeat(40, "struct S%d { n: u8, x: []S%d = [{n: 1}, {n: 1}] }\n") + "struct S40 { n: u8 }", "defaults"},
	{repeat(99, "struct S%d { x: S%d }\n") + "struct S99 { x: u8 }", "more than 64 deep"},
	{repeat(5000, "struct S%d { x%d: u8 }\n"), "4097:8: a schema and its imports hold at most 4096 types"},
	{"struct A {" + repeat(5000, " a%d_%d: u8") + "}", "A has over 4096 members"},
	{"struct A" + strings.Repeat("a", 200), "over 100 letters"},
	{strings.Repeat(" ", schema.MaxFileSize+1), "at most 1 MiB"},
	{`import "../../x.schema"`, `1:8: "../../x.schema" is no file in the workspace`},
	{`import "common/b.schema"`, "cannot read data/common/b.schema"},
	{`import "//common/b.schema" struct A { c: C }`, "import common/c.schema, which declares it"},
	{"<<<<<<< HEAD", "a merge left a conflict"},
}

func withImports(source string) map[string]string {
	return map[string]string{
		"data/a.schema": source, "common/b.schema": `import "c.schema" struct B { c: C }`, "common/c.schema": "struct C { x: u8 }",
	}
}

func TestStudioFaults(t *testing.T) {
	for _, c := range studioFaults {
		if _, err := studio(withImports(c.source)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.200s\n got: %v\nwant: %s", c.source, err, c.want)
		}
	}
}

func TestTooManyFiles(t *testing.T) {
	files := map[string]string{"data/a.schema": `import "0.schema"`}
	for i := range 300 {
		files[fmt.Sprintf("data/%d.schema", i)] = fmt.Sprintf(`import "%d.schema"`, i+1)
	}
	if _, err := studio(files); err == nil || !strings.Contains(err.Error(), "254.schema:1:8: a schema is at most 256 files") {
		t.Error(err)
	}
}

const brief = `import "//common:b.schema"; import "..\\common\\c.schema"
asset Item {
  icon: ?ref Texture @hint("normal") @lazy // é
  talk: []ref "dialogue" @external;
  next: ref Item = null @was("after", "then")
  b: B = {c: {x = 3}}
  kinds: []Kind = [c, a] @temporary
  spare: ?f32 = 0.5 @range(0, 1) @static
}
enum Kind { a, b = 5, c @was("see") }
flags Marks: u8 { a, b, c = 16, d }
struct Texture { x: u8 }
`

func TestLittleNeedsSayingHoweverItIsSaved(t *testing.T) {
	// A made magic is in shipped data: it must never change.
	const want = `asset Item "iqXt" version 1
 icon ?ref Texture @lazy @hint("normal")é
 talk []ref "dialogue" @external
 next ref Item = null @was("after", "then")
 b B = {c: {x: 3}}
 kinds []Kind = [c, a] @temporary
 spare ?f32 = 0.5 @range(0, 1)
enum Kind: u32 a=0 b=5 c=6@was("see")
flags Marks: u8 a=1 b=2 c=16 d=32
struct Texture
 x u8 
`
	wide := []byte{0xff, 0xfe}
	for _, c := range utf16.Encode([]rune(brief)) {
		wide = append(wide, byte(c), byte(c>>8))
	}
	for _, source := range []string{brief, "\ufeff" + strings.ReplaceAll(brief, "\n", "\r\n"), strings.ReplaceAll(brief, "\n", "\r"), string(wide)} {
		f, err := studio(withImports(source))
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, typ := range f.Types {
			got.WriteString(typ.Heading())
			for _, f := range typ.Fields {
				fmt.Fprintf(&got, "\n %s %s %s%s", f.Name, f.Type.Spelling(), f.Attributes(), f.Doc)
			}
			for _, v := range typ.Values {
				fmt.Fprintf(&got, " %s=%d%s", v.Name, v.Number, v.Attributes())
			}
			got.WriteString("\n")
		}
		if got.String() != want {
			t.Errorf("got\n%swant\n%s", &got, want)
		}
	}
}
