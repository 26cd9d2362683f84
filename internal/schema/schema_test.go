package schema_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/gen"
)

func load(source string) (*schema.File, error) {
	files := map[string]string{
		"a.schema":    source,
		"vec.schema":  `struct Vec { x: f32 } asset Base "BASE" version 1 { v: Vec }`,
		"loop.schema": `import "a.schema"`,
	}
	return schema.NewSet(func(name string) ([]byte, error) {
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}).Load("a.schema")
}

func generate(f *schema.File) error {
	if _, err := gen.Go(f, "cooked"); err != nil {
		return err
	}
	_, err := gen.C([]*schema.File{f}, []string{"ab_store"})
	return err
}

var faults = []struct{ source, want string }{
	{"strcut A { x: u8 }", "a.schema:1:1: expected asset, struct, union, enum or flags, found \"strcut\"\n  did you mean struct?"},
	{"struct A {\n  x: stirng\n}", "a.schema:2:6: unknown type stirng\n  did you mean string?"},
	{"struct A { x: u8", `1:17: expected a member's name or "}", found the end of the file`},
	{`struct A { x: string = "é" ! }`, `1:28: unexpected character '!'`},
	{"# note", "a comment starts with //"},
	{`import "vec`, "1:8: this string is not closed"},
	{"struct a { x: u8 }", `1:8: "a" cannot name a type`},
	{"struct A { maxHp: u8 }", `1:12: "maxHp" cannot name a member`},
	{"struct A {}", "1:8: A has no members"},
	{"struct A { x: u8, x: u8 }", "1:19: A has two members named x"},
	{"struct A { b: B } struct B { a: [2]A }", "1:8: A holds itself"},
	{"struct A { x: [0]u8 }", "1:16: an array's length must be a whole number from 1"},
	{"struct A { x: [][1048576][1048576]u64 }", "this type is over 1 MiB"},
	{"struct A { x: " + strings.Repeat("[]", 99) + "u8 }", "nests more than 16 deep"},
	{"struct A { x: bulk B } struct B { a: u8, b: u16 }", "1:15: the items of x cannot be bulk data"},
	{"struct A { x: bulk bool }", "cannot be bulk data"},
	{"struct A { x: []B @dynamic } struct B { y: string @temporary }", "1:12: x is @dynamic and holds y, which is @temporary"},
	{"struct A { x: u8 @dynamic @temporary }", "x is already in the dynamic section"},
	{"struct A { x: u8 @temporery }", "unknown attribute @temporery\n  did you mean temporary?"},
	{"struct A { x: u8 @reversed }", "@reversed applies to a variable array"},
	{"struct A { x: string @range(0, 1) }", "@range applies once, to numbers"},
	{"struct A { x: u8 @range(2, 1) }", "1:25: this range is empty"},
	{"struct A { x: u8 = 256 }", `1:20: "256" is not a value of u8`},
	{"struct A { x: f32 = 1e39 }", "is not a value of f32"},
	{"struct A { x: f32 = -inf }", "is not a value of f32"},
	{"struct A { x: u8 = 5 @range(0, 4) }", "this default must be from 0 to 4"},
	{"struct A { x: [2]u8 = [1] }", "this default must be 2 values in brackets"},
	{"struct A { x: E = rde } enum E: u8 { red = 1 }", "did you mean red?"},
	{"union A { x: u8 = 1 }", "a union's member cannot have a default"},
	{"enum E: i8 { a = 1 }", "1:9: expected u8, u16, u32 or u64"},
	{"enum E: u8 { a = 256 }", "from 0 to 255, not 256"},
	{"enum E: u8 { a = 1, b = 1 }", "a already has the value 1"},
	{"flags F: u8 { a = 3 }", "a flag is one bit"},
	{`asset A "TOOLONG" version 1 { x: u8 }`, "a magic is four letters or digits"},
	{`asset A "AAAA" version 0 { x: u8 }`, "a version must be a whole number from 1"},
	{`import "vec.schema" asset A "BASE" version 1 { x: u8 }`, "A has the same magic as Base"},
	{`import "vec.schema" struct Vec { x: u8 }`, "Vec is already declared at vec.schema:1"},
	{`import "gone.schema"`, "a.schema:1:8: cannot read gone.schema"},
	{`import "loop.schema"`, "loop.schema:1:8: imports form a cycle: a.schema -> loop.schema -> a.schema"},
	{`struct A { x: u8 } import "vec.schema"`, "imports go before all declarations"},
	{"struct A { b: string } struct AB { x: u8 } struct A_B { x: u8 }", `"A_B" cannot name a type`},
	{"struct Mesh { lod: []u8 } struct MeshLod { x: u8 }", "the generated name ab_mesh_lod is already in use"},
	{"struct Store { x: u8 }", "the generated name ab_store is already in use"},
	{"struct A { uv0: u8, uv_0: u8 }", "the generated name A.Uv0 is already in use"},
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for _, c := range faults {
		f, err := load(c.source)
		if err == nil {
			err = generate(f)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\n got: %v\nwant: %s", c.source, err, c.want)
		}
	}
}

const sound = "\ufeff" + `import "vec.schema"
// Not a doc.

// First line.
// Second line.
struct Outer {
  a: u8 // beside
  // above
  b: f64
  c: [03]Inner
  d: []Outer
  e: Choice
  f: Vec @dynamic
}
struct Inner { x: u16, y: bool }
union Choice { small: u8, large: [2]u64 }
`

func TestLayoutIsNaturalAndOrdered(t *testing.T) {
	f, err := load(strings.ReplaceAll(sound, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, typ := range f.Types {
		fmt.Fprintf(&got, "%s %d/%d%q:", typ.Name, typ.Size, typ.Align, typ.Doc)
		for _, field := range typ.Fields {
			fmt.Fprintf(&got, " %s@%d%s", field.Name, field.Offset, field.Doc)
		}
		got.WriteString("\n")
	}
	want := `Inner 4/2"": x@0 y@2
Choice 24/8"": small@8 large@8
Outer 72/8"First line.\nSecond line.": a@0beside b@8above c@16 d@28 e@40 f@64
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func TestSnake(t *testing.T) {
	for name, want := range map[string]string{"TextureMip": "texture_mip", "BVHNode": "bvh_node", "Vec3": "vec3", "ItemID": "item_id"} {
		if got := schema.Snake(name); got != want {
			t.Errorf("Snake(%s) = %s, want %s", name, got, want)
		}
	}
}

// Any text either generates code or gets an error with a place.
func FuzzLoad(f *testing.F) {
	f.Add(sound)
	for _, c := range faults {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, err := load(source)
		if err == nil {
			err = generate(file)
		}
		if err != nil && diag.From(err).Line == 0 {
			t.Errorf("an error with no place: %v", err)
		}
	})
}
