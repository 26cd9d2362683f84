package json

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tailscale/hujson"

	"github.com/abuild/abuild/internal/cook"
)

const sample = "// A door.\n{\"né\": \"a\\u00e9 // [\", \"big\": 9007199254740993,\n  /* } */ \"list\": [1.50, true, null,],\n} // end"

func TestTextMeansTheSameHoweverItWasSaved(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), string(wide), sample + "\n\x1a"} {
		v, err := Parse([]byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, want := string(v.Append(nil)), `{"né":"aé // [","big":9007199254740993,"list":[1.50,true,null]}`; got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
		if big, item := v.Get("big"), v.Get("list").Items[1]; big.KeyPlace != (Place{2, 24}) || big.Place != (Place{2, 31}) || item.Place != (Place{3, 26}) {
			t.Errorf("%q: the places are %v, %v and %v", text, big.KeyPlace, big.Place, item.Place)
		}
	}
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"{\"a\": 1,\n \"a\": 2}": `line 2, column 2: the key "a" is given twice, first on line 1`,
		"[\"é\" 2]":              "line 1, column 6: invalid character '2'",
		"[1,\n2\n":               "line 2, column 2: the file ends too soon",
		"\n/* [":                 "line 2, column 1: this comment has no end",
		`["props\oak.glb"]`:      "line 1, column 2: this string has a bad escape",
		"[\"\xe9\"]":             "line 1, column 2: this string is not UTF-8",
		"[01]":                   "line 1, column 2: invalid literal: 01",
		"[1,,]":                  "line 1, column 4: invalid character ','",
		"{} x":                   "line 1, column 4: invalid character 'x'",
		`{"a" 1}`:                "line 1, column 6: invalid character '1'",
		`{"a":0,"b":0,"c":0,"d":0,"e":0,"f":0,"g":0,"h":0,"i":0,"j":0,"a":0}`: `line 1, column 62: the key "a" is given twice`,
		"[NaN]":                    "line 1, column 2: invalid literal: NaN",
		strings.Repeat("[", 1<<22): "line 1, column 513: lists and objects are nested more than 512 deep",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

func TestADecimalCommaIsNamed(t *testing.T) {
	_, err := Parse([]byte(`{"weight": 1,5}`))
	if p, ok := errors.AsType[*cook.Problem](err); !ok || !strings.Contains(p.Fix, "decimal point") {
		t.Errorf("got %#v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`{"a":[-0.1e+9,"\ud83d\ude00\\",{}]}`))
	decode := func(t *testing.T, text []byte) (v any) {
		d := json.NewDecoder(bytes.NewReader(text))
		d.UseNumber()
		if err := d.Decode(&v); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		return v
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Parse(data)
		if !bytes.ContainsFunc(data, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' }) && len(data) < MaxDepth {
			_, judged := hujson.Parse(append(bytes.Clone(data), '\n'))
			if (err == nil) != (judged == nil) && (err == nil || !strings.Contains(err.Error(), "given twice")) {
				t.Fatalf("got %v, and hujson gives %v", err, judged)
			}
		}
		if err != nil {
			if problem, ok := errors.AsType[*cook.Problem](err); !ok || problem.Where == "" || problem.Text == "" {
				t.Fatalf("got %#v, want a problem with a place", err)
			}
			return
		}
		if got := decode(t, v.Append(nil)); json.Valid(data) && !reflect.DeepEqual(got, decode(t, data)) {
			t.Errorf("got %v, and encoding/json reads %v", got, decode(t, data))
		}
	})
}
