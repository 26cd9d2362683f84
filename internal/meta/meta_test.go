package meta

import (
	"regexp"
	"strings"
	"testing"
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
