package data

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
)

const items = `
enum Rarity: u8 { common = 1, very_rare = 2 @was("epic") }
flags Traits: u16 { stacks = 1, cursed = 4 }
union Effect { heal: u32, script: string }
struct Item {
  name: string @was("title")
  rarity: Rarity = common
  weight: f32 = 1 @range(0, 500)
  icon: ref Texture
}
asset Items "ITMS" version 1 { rows: []Item }
struct Inner { level: u8 @range(1, 9) }
asset Needy "NEED" version 1 { inner: Inner }
struct Tree { next: ?Tree }
asset All "ALL0" version 3 {
  small: i8
  big: u64
  low: i64
  real: f64
  on: bool = true
  traits: Traits
  effect: Effect
  color: [3]f32 = [1, 1, 1]
  maybe: ?u16
  charges: u16 = 3 @dynamic
  glow: bulk u16 @temporary
  blob: bulk u8
  any: ref
  other: ref
  tree: Tree
}
asset Preset { list: []u8 = [1, 2], some: ?u8 = 5, effect: Effect = {heal: 2} @dynamic, inner: Inner = {level: 4}, next: ref @lazy @hint("normal") }
struct Wide { cells: [100000]u64 }
asset Wides "WIDE" version 1 { rows: []Wide }
`

type fixture struct {
	file   *schema.File
	cooked []byte
}

func load(t testing.TB, text string) fixture {
	t.Helper()
	file, err := cooked.StudioSet(func(string) ([]byte, error) { return []byte(text), nil }).Load("test.schema")
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	data, err := cooked.Marshal(cooked.Describe(file), cooked.Little)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{file, data}
}

type result struct {
	manifest
	asset []byte
}

func (f fixture) cook(kind, format, endian, text string) (r result, err error) {
	options := fmt.Appendf(nil, `{"type": %q, "format": %q}`, kind, format)
	out, _, err := Cooker.Run(options, cook.Platform{Endian: endian}, 1, 2, []byte(text), f.cooked)
	if err != nil {
		return r, err
	}
	r.asset = out[0]
	return r, json.Unmarshal(out[1], &r.manifest)
}

// export gives the asset as JSON with no spaces, and with paths for references.
func (f fixture) export(t testing.TB, r result) string {
	t.Helper()
	kind, err := named(f.file, r.Type)
	if err != nil {
		t.Fatal(err)
	}
	var dump, compact bytes.Buffer
	hooks := wire.Hooks{Ref: func(_ *schema.Type, slot uint32) string { return fmt.Sprintf("%q", r.References[slot].Path) }}
	if err := errors.Join(wire.DumpWith(&dump, r.asset, kind, hooks), json.Compact(&compact, dump.Bytes())); err != nil {
		t.Fatal(err)
	}
	return compact.String()
}

func TestValues(t *testing.T) {
	f := load(t, items)
	for text, want := range map[string]string{
		`{"$schema": "x"}`: `{"small":0,"big":0,"low":0,"real":0,"on":true,"traits":[],"effect":null,"color":[1,1,1],` +
			`"maybe":null,"charges":3,"glow":[],"blob":"","any":null,"other":null,"tree":{"next":null}}`,
		`{"big": 18446744073709551615, "low": -9223372036854775808}`: `"big":18446744073709551615,"low":-9223372036854775808`,
		`{"big": "9007199254740993", "low": 9.007199254740993e15}`:   `"big":9007199254740993,"low":9007199254740993`,
		`{"small": -12.0, "big": "0xff", "low": -0}`:                 `"small":-12,"big":255,"low":0`,
		`{"real": "-Inf", "on": 0}`:                                  `"real":"-Inf","on":false`,
		`{"on": null}`:                                               `"on":true`,
		`{"traits": ["cursed", "stacks"]}`:                           `"traits":["stacks","cursed"]`,
		`{"traits": "Cursed | stacks"}`:                              `"traits":["stacks","cursed"]`,
		`{"effect": {"script": "é"}}`:                                `"effect":{"script":"é"}`,
		`{"color": {"b": 3, "g": 2, "r": 1}, "maybe": 0}`:            `"color":[1,2,3],"maybe":0`,
		`{"glow": [7, 258], "blob": [1, 2]}`:                         `"glow":[7,258],"blob":"AQI="`,
	} {
		for _, endian := range []string{"little", "big"} {
			r, err := f.cook("All", "json", endian, text)
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			if got := f.export(t, r); !strings.Contains(got, want) || (r.asset[0] == 'A') != (endian == "little") {
				t.Errorf("%s, %s:\ngot  %s\nwant %s", text, endian, got, want)
			}
		}
	}
}

// The bytes are those that docs/schema.md works out.
func TestLayout(t *testing.T) {
	f := load(t, `enum Rarity: u8 { common = 0, rare = 1 }
asset Item "ITEM" version 1 { rarity: Rarity, weight: f32 = 1, icon: ref Texture, name: string, charges: u16 @dynamic, glow: bulk u16 @temporary }`)
	r, err := f.cook("", "json", "little", `{"rarity": "rare", "icon": "a.png", "name": "Axe", "charges": 3, "glow": [7, 8]}`)
	if err != nil {
		t.Fatal(err)
	}
	want := "30000000280000006000000002000000700000000400000001000000" + "0000803f0000000018000000030000000000000001000000" +
		"000000000200000041786500" + "0000000000000000" + "03000000000000000000000000000000" + "07000800"
	if got := fmt.Sprintf("%x", r.asset[24:]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOneTableHoweverItIsSaved(t *testing.T) {
	f := load(t, items)
	const plain = `{"rows": [{"name": "Axé", "weight": 2.5, "icon": "axe.png"}, {"name": "Gem", "rarity": "very_rare"}]}`
	want, err := f.cook("Items", "json", "little", plain)
	if err != nil {
		t.Fatal(err)
	}
	loose := "// Items\r\n[\r\n{\"icon\": \"axe.png\", \"weight\": 25e-1, \"title\": \"Axé\",},\r\n/* new */ {\"name\": \"Gem\", \"rarity\": \"VeryRare\"},\r\n]\r\n"
	wide := []byte{0xff, 0xfe}
	for _, c := range utf16.Encode([]rune(loose)) {
		wide = append(wide, byte(c), byte(c>>8))
	}
	for _, c := range []struct{ format, text string }{
		{"json", loose},
		{"json", "\ufeff" + strings.Replace(plain, "very_rare", "epic", 1)},
		{"json", string(wide)},
		{"toml", "[[rows]]\nname = 'Axé'\nweight = 2.5\nicon = 'axe.png'\n[[rows]]\nname = 'Gem'\nrarity = 'very_rare'\n"},
		{"csv", "Name;Rarity;Weight;Icon\r\nAxé;;2,5;axe.png\r\nGem;very_rare;;\r\n"},
	} {
		for _, kind := range []string{"Items", "Item", "items"} {
			if got, err := f.cook(kind, c.format, "little", c.text); err != nil || got.Type != "items" || !bytes.Equal(got.asset, want.asset) {
				t.Errorf("%q as %s gives other bytes, or %v", c.text, kind, err)
			}
		}
	}
}

func TestDefaultsOfEveryKind(t *testing.T) {
	f := load(t, items)
	for text, want := range map[string]string{
		`{}`: `{"list":[1,2],"some":5,"effect":{"heal":2},"inner":{"level":4},"next":null}`,
		`{"list": [], "some": null, "effect": null, "inner": null, "next": "a"}`: `{"list":[],"some":null,"effect":null,"inner":{"level":4},"next":"a"}`,
	} {
		r, err := f.cook("Preset", "json", "little", text)
		if err != nil {
			t.Fatal(err)
		}
		if got := f.export(t, r); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", text, got, want)
		}
		for _, reference := range r.References {
			if reference.Mode != "lazy" || reference.Hint != "normal" {
				t.Errorf("got %+v, without what the schema says of it", reference)
			}
		}
	}
}

func TestSlotsFollowTheFields(t *testing.T) {
	r, err := load(t, items).cook("All", "json", "little", "{\"other\": {\"asset\": \"b\", \"mode\": \"lazy\"},\n\"any\": \"a\"}")
	if got := fmt.Sprint(r.References); err != nil || got != "[{{a  eager  false 0} line 2, column 8} {{b  lazy  false 0} line 1, column 21}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestErrors(t *testing.T) {
	f := load(t, items)
	for _, c := range []struct{ kind, text, want string }{
		{"Item", `[{"wieght": 1}]`, `line 1, column 3: Item has no field "wieght" / did you mean "weight"?`},
		{"Item", `[{"rarity": "comon"}]`, `column 13: Rarity has no member "comon" / did you mean "common"?`},
		{"Item", `[{"rarity": 7}]`, `must be a member of Rarity / they are common, very_rare`},
		{"Item", `[{"weight": 501}]`, `"weight" is 501, and must be a number from 0 to 500 / the nearest allowed is 500`},
		{"Item", `[{"weight": -1}]`, `the nearest allowed is 0`},
		{"Item", `[{"weight": "NaN"}]`, `must be a number from 0 to 500`},
		{"Item", `[{"weight": "5"}]`, `remove the quotes`},
		{"Item", `[{"name": 5}]`, `put it in quotes`},
		{"Item", `[{"name": "\u0000"}]`, `no NUL`},
		{"Item", `[{"name": "a", "title": "b"}]`, `"name" and "title" are the same field`},
		{"Item", "[{\"name\": \"a\",\n\"name\": \"b\"}]", `line 2, column 1: the key "name" is given twice, first on line 1`},
		{"Item", `[{"icon": 3}]`, `a path, a label or a guid:`},
		{"Item", `[null]`, `must be an object with the fields of Item`},
		{"Item", `{"name": "a"}`, `Item cannot be a file's type`},
		{"Item", "[{\"icon\": 1,\n\"name\": 2}]", "line 1, column 11: \"icon\" is 1, and must be a path, a label or a guid: / \nline 2"},
		{"Item", "[" + strings.Repeat("1,", 99) + "]", "more errors than these 20"},
		{"All", `{"small": 128}`, `from -128 to 127 / the nearest allowed is 127`},
		{"All", `{"big": 18446744073709551616}`, `the nearest allowed is 18446744073709551615`},
		{"All", `{"big": -1}`, `the nearest allowed is 0`},
		{"All", `{"big": 1e999999999999}`, `the nearest allowed`},
		{"All", `{"big": 1.5}`, `round it`},
		{"All", `{"color": [1e39, 0, 0]}`, `"color[0]" is 1e39, and must be a number that an f32 can hold`},
		{"All", `{"color": [1, 0]}`, `"color" is a list of 2, and must be a list of 3 / add 1`},
		{"All", `{"traits": ["curst"]}`, `did you mean "cursed"?`},
		{"All", `{"effect": {"heal": 1, "script": ""}}`, `Effect holds one member`},
		{"All", `{"effect": {"hael": 1}}`, `did you mean "heal"?`},
		{"All", `{"blob": "!"}`, `base64`},
		{"All", `{"tree":` + strings.Repeat(`{"next":`, 65) + "{}" + strings.Repeat("}", 66), `more than 64`},
		{"Needy", `{}`, `this Needy needs "inner.level", which has no default and must be a whole number from 1 to 9`},
		{"Wides", "[" + strings.Repeat("{},", 9999) + "]", `grows too large`},
		{"Inner", `[]`, `asset InnerTable { rows: []Inner }`},
		{"Itemz", `[]`, `did you mean "Item`},
		{"", `[]`, `several asset types`},
	} {
		_, err := f.cook(c.kind, "json", "little", c.text)
		p, ok := errors.AsType[*cook.Problem](err)
		if !ok {
			t.Errorf("%.80s: got %v", c.text, err)
			continue
		}
		got := ""
		for _, p := range append([]cook.Problem{*p}, p.More...) {
			got += p.Error() + " / " + p.Fix + "\n"
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.80s:\ngot  %swant %s", c.text, got, c.want)
		}
	}
}

// What cooks, cooks again from its export to the same bytes.
func FuzzCook(f *testing.F) {
	s := load(f, items)
	f.Add(`{"big": 1.2e3, "traits": "stacks", "effect": {"heal": 1}, "color": {"x": 1, "y": 2, "z": 3}, "glow": [1], "blob": "AQ==", "tree": {"next": {}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		first, err := s.cook("All", "json", "big", text)
		if _, placed := errors.AsType[*cook.Problem](err); err != nil && !placed {
			t.Fatal(err)
		} else if err != nil || len(first.References) > 0 {
			return
		}
		if again, err := s.cook("All", "json", "big", s.export(t, first)); err != nil || !bytes.Equal(again.asset, first.asset) {
			t.Fatalf("other bytes, or %v", err)
		}
	})
}

func BenchmarkRows(b *testing.B) {
	f := load(b, items)
	for format, form := range map[string][3]string{
		"json": {"[", `{"name": "Item %d", "rarity": "common", "weight": 1.5, "icon": "%d.png"},` + "\n", "]"},
		"toml": {"", "[[rows]]\nname = 'Item %d'\nrarity = 'common'\nweight = 1.5\nicon = '%d.png'\n", ""},
		"csv":  {"name,rarity,weight,icon\n", "Item %d,common,1.5,%d.png\n", ""},
	} {
		text := []byte(form[0])
		for i := range 100_000 {
			text = fmt.Appendf(text, form[1], i, i%100)
		}
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if _, err := f.cook("Items", format, "little", string(text)+form[2]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
