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

func TestAsCommittedConvertsOnlyWhatGitTakesForText(t *testing.T) {
	for saved, want := range map[string]string{"a\r\nb\r\n": "a\nb\n", "\xe9\t\r\n\x1a": "\xe9\t\n\x1a", "a\nb": "a\nb"} {
		if got := AsCommitted([]byte(saved)); string(got) != want {
			t.Errorf("%q: got %q", saved, got)
		}
	}
	for _, binary := range []string{"a\x00\r\n", "a\r\nb\r", "a\rb\r\n", "\x89PNG\r\n\x1a\n", "\x01\x02\r\n"} {
		if got := AsCommitted([]byte(binary)); string(got) != binary {
			t.Errorf("%q: got %q", binary, got)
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

func TestEncodeUndoesDecode(t *testing.T) {
	for _, saved := range []string{
		"", "a\né", "a\r\né", "a\ré", "\ufeffa\r\né", "# \xe9\r\n",
		"\xff\xfea\x00\r\x00\n\x00\x3d\xd8\x00\xde", "\xfe\xff\x00a\x00\n\x00\xe9", "a\x00\n\x00\xe9\x00",
	} {
		if got := Encode(Decode([]byte(saved)), []byte(saved)); string(got) != saved {
			t.Errorf("%q: got %q", saved, got)
		}
	}
	for saved, want := range map[string]string{"a\r\nb\r\nc\n": "x\r\n", "a\r\nb\nc\n": "x\n"} {
		if got := Encode([]byte("x\n"), []byte(saved)); string(got) != want {
			t.Errorf("after %q: got %q", saved, got)
		}
	}
}
