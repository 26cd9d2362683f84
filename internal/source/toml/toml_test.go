package toml

import (
	stdjson "encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
)

const sample = `# Items.
name = "Axe é"
sizes = [0x10, 0o17, 0b11, +1_000, -1.5e3, -inf, nan]
stats.hp = { max = 9, "a b" = true }
made = 1979-05-27

[[drops]]
item = '''
c:\gem'''
[[drops]]
[drops.odds]
of = 0.25
`

func TestValuesAndPlaces(t *testing.T) {
	const want = `{"name":"Axe é","sizes":[16,15,3,1000,-1.5e3,"-Inf","NaN"],"stats":{"hp":{"max":9,"a b":true}},` +
		`"made":"1979-05-27","drops":[{"item":"c:\\gem"},{"odds":{"of":0.25}}]}`
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n") + "\x1a"} {
		v, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(v.Append(nil)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		of := v.Get("drops").Items[1].Get("odds").Get("of")
		got := of.KeyPlace.Where() + "; " + of.Where() + "; " + v.Get("sizes").Items[1].Where()
		if got != "line 12, column 1; line 12, column 6; line 3, column 16" {
			t.Errorf("the places are %s", got)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\na = 2":                    `line 2, column 1: the key "a" is given twice, first on line 1`,
		"[a]\n\n[a]":                      "line 3",
		"a = {}\n[a.b]":                   "line 2",
		"\n'é' = rare":                    "line 2, column 7",
		"a =\u00a01":                      "no-break space",
		"a = 1,5":                         "decimal point",
		`a = "c:\dir"`:                    "single quotes",
		"\na = \"\xe9\"":                  "save the file as UTF-8",
		"\na = 99999999999999999999":      "line 2",
		strings.Repeat("a.", 600) + "a=1": "nested more than",
	} {
		_, err := Parse([]byte(text))
		if p, ok := errors.AsType[*cook.Problem](err); !ok || !strings.Contains(p.Where+": "+p.Text+"; "+p.Fix, want) {
			t.Errorf("%.40q: got %#v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := Parse(data); err == nil && !stdjson.Valid(v.Append(nil)) {
			t.Errorf("not JSON: %s", v.Append(nil))
		}
	})
}
