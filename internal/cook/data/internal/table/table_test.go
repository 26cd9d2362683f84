package table

import (
	stdjson "encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/schema"
)

func itemType(t testing.TB) *schema.Type {
	t.Helper()
	file, err := schema.NewSet(func(string) ([]byte, error) {
		return []byte(`enum Rarity: u8 { common = 0, very_rare = 1 }
flags Traits: u8 { cursed = 1, two_handed = 2 }
struct Stats { max_hp: u16, speed: f32 }
struct Drop { item: string, odds: f32 }
union Effect { heal: u32, script: string }
struct Item {
  name: string, weight: f32, price: i64 @was("old_cost"), stacks: bool, rarity: Rarity, traits: Traits, stats: ?Stats
  drops: []Drop, effect: Effect, size: [3]f32 = [1, 2, 3], tags: []string, curve: []f32, icon: ref, huge: [500000]u8
}`), nil
	}).Load("items.schema")
	if err != nil {
		t.Fatal(err)
	}
	return file.Types[len(file.Types)-1]
}

func expect(t *testing.T, text, want string) {
	t.Helper()
	if v, err := Parse([]byte(text), itemType(t)); err != nil {
		t.Errorf("%q: %v", text, err)
	} else if got := string(v.Append(nil)); got != want {
		t.Errorf("%q:\ngot  %s\nwant %s", text, got, want)
	}
}

const usual = "name,weight,stacks\nÉpée,1.5,true\n\"a,\nb\",2,false\n"

func TestFilesAsTheyAreSaved(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune("name\tweight\tstacks\r\nÉpée\t1,5\tWAHR\r\n\"a,\nb\"\t2\tFALSCH\r\n")) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{
		usual, "\ufeff" + usual, string(wide), usual + "\x1a", "```csv\n" + usual + "```\n",
		strings.ReplaceAll(usual, "\n", "\r\n"), strings.ReplaceAll(usual, "\n", "\r"),
		strings.Replace(usual, "Épée", "\xc9p\xe9e", 1),
		"name;weight;stacks\nÉpée;1,5;TRUE\n\"a,\nb\";2;FALSE",
		"sep=:\nname:weight:stacks\nÉpée:1.5:yes\n\"a,\nb\":2:no",
		"Name\n\"Our\" 5\" items, by weight\n,,\n" + usual,
		"\n,Name , WEIGHT,Stacks,#note,,\n,,,,,,\n, Épée , 1.5 ,1,heavy,,\n  \n,,,,only a note\n,\"a,\nb\",+2,0\n",
		"name,weight,stacks\n# Swords, \"long\" ones\n \"Épée\" ,\"1,5\",x\nname,weight,stacks\n\"a,\nb\",002,n\n",
	} {
		expect(t, text, `[{"name":"Épée","weight":1.5,"stacks":true},{"name":"a,\nb","weight":2,"stacks":false}]`)
	}
}

func TestCells(t *testing.T) {
	for text, want := range map[string]string{
		"Old Cost\n3":                              `{"price":3}`,
		"name,price\n":                             ``,
		"name,price\n5\" nail,\n,3.0":              `{"name":"5\" nail"},{"price":3}`,
		"name\na,b;c\n#1 fan\n\" x \"":             `{"name":"a,b;c"},{"name":"#1 fan"},{"name":" x "}`,
		"icon,price\n//ui:a,0x10\n#b,2":            `{"price":16,"icon":"//ui:a"}`,
		"Stats.Max HP,rarity\n7,Very Rare":         `{"rarity":"very_rare","stats":{"max_hp":7}}`,
		"traits\nTwo handed, cursed\nnone":         `{"traits":["two_handed","cursed"]},{"traits":[]}`,
		"drops[1].item,drops[0].item\nb,a\nc,":     `{"drops":[{"item":"a"},{"item":"b"}]},{"drops":[{"item":"c"}]}`,
		"effect.heal,effect.script\n,go":           `{"effect":{"script":"go"}}`,
		"size.y,size[2]\n5,":                       `{"size":[1,5,3]}`,
		"size;curve;tags\n1,2,3;0,5 1,5;a b, c":    `{"size":[1,2,3],"tags":["a b","c"],"curve":[0.5,1.5]}`,
		"drops\n[{\"odds\": 1}]":                   `{"drops":[{"odds":1}]}`,
		"weight,price\n1.234,\"1,234\"\n.5,−1 000": `{"weight":1.234,"price":1234},{"weight":0.5,"price":-1000}`,
		"weight;price\n1,234;1.234\n0,125;1e3":     `{"weight":1.234,"price":1234},{"weight":0.125,"price":1000}`,
		"weight;price\n1.234;\n2.345,5;":           `{"weight":1234},{"weight":2345.5}`,
	} {
		expect(t, text, "["+want+"]")
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"name,wieght\n":                        `line 1, column 6: Item has no field "wieght"; did you mean "weight"?`,
		"Name\n\nname;colour\na;1\n":           `line 3, column 6: Item has no field "colour"`,
		"nam,wieght\n":                         `did you mean "name"?`,
		"name,Weight (kg)\n":                   `did you mean "weight"?`,
		"name,price,Price\n":                   "line 1, column 12: columns 2 and 3",
		"size[0],size\n":                       "fill the same field",
		"size[3]\n":                            "count from 0",
		"Sword,1\n":                            "no header",
		"\n \n":                                "no rows",
		"name;weight\né;1,234":                 `line 2, column 3: "weight" is "1,234", in which ',' could mark decimals or thousands; write 1,2340 or 1234`,
		"name;weight\na;1.234":                 "decimals or thousands",
		"name;weight\na;1.234\nb;0,5":          "decimals or thousands",
		"name;weight\na;1.5\nb;2,5":            `line 3, column 3: "weight" is "2,5", but "1.5" on line 2`,
		"name;curve\na;1,5":                    "one number or several",
		"name,price\na,1.2E+17":                "last digits are lost",
		"name,price\na,1.5":                    "whole number",
		"name,weight\na,01. Mai":               "a date",
		"name,weight\na,1/2/2024":              "a date",
		"name,weight\na,5%":                    "percentage",
		"name,weight\n#N/A,1":                  "in place of a value",
		"name,weight\n#Axe,1":                  "start of a comment",
		"name,weight\na,1,5":                   "line 2, column 5: \"5\" is in column 3",
		"name,weight\n\"a,1\nb,2\n":            "line 2, column 1: a quoted cell",
		"name,weight\n# a,\"b\nc,2\n":          "a quoted cell",
		"Axe,1\nname,weight\n":                 "looks like data",
		"name,price\na,1\nb,2\nTotal,3":        "line 4, column 1: this row looks like the total",
		"name,weight\na,NaN":                   "a missing value",
		"name,stacks\na,maybe":                 "true or false",
		"name\n\xcc\xe5\xf7\xe8":               "line 2, column 1: this text is neither",
		"PK\x03\x04":                           "own file",
		"huge[0]\n" + strings.Repeat("1\n", 9): "too many elements",
	} {
		_, err := Parse([]byte(text), itemType(t))
		if p, ok := errors.AsType[*cook.Problem](err); !ok || !strings.Contains(p.Where+": "+p.Text+"; "+p.Fix, want) {
			t.Errorf("%q: got %#v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(usual))
	f.Add([]byte("sep=;\nsize.x;curve;traits;drops[0].odds;price;stats\n1,5;1 2;cursed|x;1.234,5;1e3;{}\n\"a\" ;5\"\n"))
	row := itemType(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := Parse(data, row); err == nil && !stdjson.Valid(v.Append(nil)) {
			t.Errorf("not JSON: %s", v.Append(nil))
		}
	})
}
