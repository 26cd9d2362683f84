package textfile

import (
	"bytes"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, saved := range []string{
		"a\né", "a\r\né", "a\ré", "\ufeffa\né",
		"\xff\xfea\x00\r\x00\n\x00\xe9\x00", "\xfe\xff\x00a\x00\n\x00\xe9", "a\x00\n\x00\xe9\x00",
	} {
		if got := Decode([]byte(saved)); string(got) != "a\né" {
			t.Errorf("%q: got %q", saved, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00"))
	f.Fuzz(func(t *testing.T, saved []byte) {
		if got := Decode(saved); bytes.ContainsRune(got, '\r') {
			t.Errorf("%q: got %q", saved, got)
		}
	})
}
