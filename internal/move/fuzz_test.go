package move

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// A document's text is what parsers see, and an edit changes no other part of it.
func FuzzDocument(f *testing.F) {
	for _, seed := range []string{"a\r\nb\rc\n", "\ufeffcaf\xe9\n", notepad("é😀\nx"), "\xfe\xff\x00a\x00\r\x00\n"} {
		f.Add([]byte(seed), uint8(1), uint8(2))
	}
	f.Fuzz(func(t *testing.T, saved []byte, line, column uint8) {
		d := newDocument("a", saved, false)
		if same, _ := d.bytes(); !bytes.Equal(same, saved) {
			t.Fatalf("with no edit it is %q", same)
		}
		// Decoders differ on what is not UTF-16, and on a second byte order mark.
		if strings.ContainsAny(d.text, "\ufffd\ufeff\x00") && d.order != nil || strings.Contains(d.text, "\x00") {
			return
		} else if want := string(textfile.Decode(saved)); d.text != want {
			t.Fatalf("its text is %q, want %q", d.text, want)
		}
		at := d.offset(int(line), int(column))
		d.replace(at, at, "<é>")
		edited, _ := d.bytes()
		if got, want := string(textfile.Decode(edited)), d.text[:at]+"<é>"+d.text[at:]; got != want && utf8.ValidString(d.text) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// These read text that nothing has checked.
func FuzzScanners(f *testing.F) {
	for _, seed := range []string{"map_Kd -s 1 1 art/a.png\n", "\x00\x09//art/a.png\x00", `x = "//:art/a.png" # '`, `"a""b`, `"""`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := newPlanner(t.Context(), Options{Interpreter: interpreter})
		p.before.listings[""] = []layout.Entry{{Name: layout.SettingsFile, Kind: layout.File}, {Name: "art", Kind: layout.Folder}}
		p.before.listings["art"] = []layout.Entry{{Name: "a.png", Kind: layout.File}}
		p.moves["art"], p.endings[".png"] = "new", true
		p.reset()
		for _, m := range p.scan(mention{file: "m.mtl", reader: exported}, []byte(text)) {
			if !strings.Contains(text, m.text) || !strings.HasSuffix(m.text, "a.png") {
				t.Errorf("found %q", m.text)
			}
		}
		d := newDocument(layout.SettingsFile, []byte(text), false)
		p.documents[d.name] = d
		cursor{}.edit(d, 0, "art/a.png", "new,a.png")
		if err := p.mendSettings(d.name); err != nil {
			t.Fatal(err)
		}
		if _, err := d.bytes(); err != nil {
			t.Error(err)
		}
	})
}
