package meta

import (
	"encoding/binary"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
)

const someGUID = "0123456789abcdef0123456789abcdef"

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"fileFormatVersion: 2\nguid: " + someGUID + "\n":                 someGUID,
		"\ufeffguid: " + strings.ToUpper(someGUID) + " \r\n":             someGUID,
		"guid: '01234567-89ab-cdef-0123-456789abcdef' # pinned":          someGUID,
		"fileFormatVersion: 2\nImporter:\n  guid: " + someGUID:           "",
		"guid: " + someGUID + "\nmesh:\n  guid: " + someGUID[1:] + "0\n": someGUID,
		"": "",
	} {
		if got, err := Read("a.meta", []byte(text)); err != nil || got != want {
			t.Errorf("%q: got %q, %v, want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"guid:", "guid: 123", "guid: " + someGUID + "\n=======\nguid: " + someGUID[1:] + "0"} {
		if got, err := Read("a.meta", []byte(text)); err == nil {
			t.Errorf("%q: got %q, want an error", text, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("fileFormatVersion: 2\nguid: " + someGUID))
	f.Fuzz(func(t *testing.T, text []byte) {
		if guid, err := Read("a.meta", text); err == nil && !regexp.MustCompile(`^([0-9a-f]{32})?$`).MatchString(guid) {
			t.Errorf("%q has the GUID %q", text, guid)
		}
	})
}

func utf16Of(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestPinChangesTheGUIDAlone(t *testing.T) {
	const other, rest = "ffffffffffffffffffffffffffffffff", "TextureImporter:\n  guid: ffffffffffffffffffffffffffffffff\n  userData: é\u0a0d😀 \n"
	for old, want := range map[string]string{
		"": "fileFormatVersion: 2\nguid: NEW\n",
		"fileFormatVersion: 2\nguid: " + other + "\n" + rest: "fileFormatVersion: 2\nguid: NEW\n" + rest,
		"fileFormatVersion: 2\n" + rest:                      "fileFormatVersion: 2\nguid: NEW\n" + rest,
		"fileFormatVersion: 3":                               "fileFormatVersion: 3\nguid: NEW",
		rest:                                                 "fileFormatVersion: 2\nguid: NEW\n" + rest,
		"%YAML 1.1\n---\n" + rest:                            "%YAML 1.1\n---\nfileFormatVersion: 2\nguid: NEW\n" + rest,
		"guid :  '{" + other + "}'  # why\n":                 "guid :  'NEW'  # why\n",
		"guid: " + other + "\nguid: " + other:                "guid: NEW\nguid: NEW",
		"guid: " + strings.ToUpper(someGUID) + "\n":          "guid: " + strings.ToUpper(someGUID) + "\n",
	} {
		want = strings.ReplaceAll(want, "NEW", someGUID)
		for way, save := range map[string]func(string) string{
			"as it is": func(s string) string { return s },
			"BOM":      func(s string) string { return "\ufeff" + s },
			"UTF-16LE": func(s string) string { return utf16Of(binary.LittleEndian, "\ufeff"+s) },
			"UTF-16BE": func(s string) string { return utf16Of(binary.BigEndian, "\ufeff"+s) },
		} {
			for _, end := range []string{"\n", "\r\n", "\r"} {
				if end != "\n" && !strings.Contains(old, "\n") {
					continue
				}
				got := Pin([]byte(save(strings.ReplaceAll(old, "\n", end))), someGUID, false)
				if string(got) != save(strings.ReplaceAll(want, "\n", end)) {
					t.Errorf("%q, %s, with %q: got %q", old, way, end, got)
				}
			}
		}
	}
}

func FuzzPin(f *testing.F) {
	f.Add([]byte("fileFormatVersion: 2\r\nguid: 'x' # y"))
	f.Add([]byte("\xff\xfe-\x00-\x00-\x00\n\x00a"))
	f.Fuzz(func(t *testing.T, old []byte) {
		pinned := Pin(old, someGUID, false)
		if guid, err := Read("a.meta", pinned); guid != someGUID || err != nil {
			t.Errorf("%q became %q, which pins %q, %v", old, pinned, guid, err)
		}
	})
}
