package cooked

import (
	"bytes"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema"
)

const studioTypes = `asset Item version 3 {
  icon: ref Texture @lazy @hint("normal")
  talk: ?ref "dialogue" = null
  weight: f32 = 1e-3 @range(-0.5, 0x1p4) @was("mass")
  name: string = "a\"\u00a0\n"
  path: []Point = [{y: -2}, {}] @reversed @dynamic
  effect: ?Effect = {say: ""}
  marks: Marks = [b, a]
  kind: Kind = two @temporary
  glow: bulk [2]u16
}
struct Point { x: i16 = 1, y: i16 }
union Effect { heal: u32, say: string }
flags Marks: u8 { a, b @was("c") }
enum Kind: u64 { one, two }`

func cookSchema(text string, order Order) ([]byte, error) {
	f, err := StudioSet(func(string) ([]byte, error) { return []byte(text), nil }).Load("a.schema")
	if err != nil {
		return nil, err
	}
	return Marshal(Describe(f), order)
}

func TestACookedSchemaIsCheckedAsTextIs(t *testing.T) {
	data, err := cookSchema(studioTypes, Big)
	if err != nil {
		t.Fatal(err)
	}
	f, err := LoadSchema(data)
	if err != nil {
		t.Fatal(err)
	}
	if item := f.Find("Item"); item.Version != 3 || item.Fields[3].Default.Text != "a\"\u00a0\n" || item.Fields[0].Type.Hint != "normal" {
		t.Errorf("Item came back as %+v", item)
	}
	const item, point = 1, 4
	for want, damage := range map[string]func(d []SchemaDeclaration){
		"its layout is not":  func(d []SchemaDeclaration) { d[point].Size = 1 << 30 },
		"not the one":        func(d []SchemaDeclaration) { d[item].Members[1].Number++ },
		"that its types":     func(d []SchemaDeclaration) { d[point].Members[0].Attributes = ", z: u8" },
		"Point holds itself": func(d []SchemaDeclaration) { d[point].Members[0] = SchemaMember{Name: "x", Spelling: "Point"} },
		"unknown type Gone":  func(d []SchemaDeclaration) { d[point].Members[0].Spelling = "Gone" },
		"over 1 MiB":         func(d []SchemaDeclaration) { d[point].Members[1].Spelling = "[999999]u64" },
		"unexpected":         func(d []SchemaDeclaration) { d[item].Name = "It\"em\"<" },
	} {
		s, _ := ReadSchema(data)
		damage(s.Declarations)
		bad, _ := Marshal(s, Little)
		if _, err := LoadSchema(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Whatever a studio's text cooks to loads again.
func FuzzSchemaText(f *testing.F) {
	f.Add(studioTypes)
	f.Add("struct A { x: ??u8 = 1, y: []?A = [null, {y: []}], z: ref @dynamic @lazy, b: [2]bool = [true, false] }")
	f.Fuzz(func(t *testing.T, text string) {
		if data, err := cookSchema(text, Little); err == nil {
			if _, err := LoadSchema(data); err != nil {
				t.Error(err)
			}
		}
	})
}

// Whatever loads is what its own text cooks to.
func FuzzLoadSchema(f *testing.F) {
	for _, order := range []Order{Little, Big} {
		data, _ := cookSchema(studioTypes, order)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		loaded, err := LoadSchema(data)
		if err != nil {
			return
		}
		parsed, err := schema.Parse("", loaded.Source)
		if err != nil {
			t.Fatal(err)
		}
		stored, _ := ReadSchema(data)
		a, _ := Marshal(stored, Little)
		if b, _ := Marshal(Describe(parsed), Little); !bytes.Equal(a, b) {
			t.Error("it holds more than its types")
		}
	})
}
