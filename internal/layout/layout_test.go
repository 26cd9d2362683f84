package layout

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/abuild/abuild/internal/textfile"
)

func TestNearestGlob(t *testing.T) {
	paths := []string{"art/trees/oak_n.png", "art/Sky.PNG", "sounds/wind.wav"}
	for pattern, want := range map[string]string{
		"sonuds/*.wav": "sounds/*.wav", "sonuds/*.wva": "sounds/*.wav", "art/tres/*_n.png": "art/trees/*_n.png",
		"*.wav": "**/*.wav", "trees/*": "**/trees/*", "sounds": "sounds/**", "Sounds/**": "sounds/**", "*.gltf": "",
	} {
		if got := NearestGlob(pattern, paths); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestEndingsComeLongestFirst(t *testing.T) {
	if got := slices.Collect(Endings("a.b/Forest.level.JSON")); !slices.Equal(got, []string{".level.JSON", ".JSON"}) {
		t.Errorf("got %q", got)
	}
}

func TestLinksHaveTheKindOfWhatTheyLeadTo(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "art")
	if err := errors.Join(os.Mkdir(dir, 0o777), os.Mkdir(filepath.Join(root, "beside"), 0o777)); err != nil {
		t.Fatal(err)
	}
	want := map[string]EntryKind{"nowhere": File, "../beside": Folder, ".": Loop, "..": Loop, "../..": Loop}
	for target, kind := range want {
		link := filepath.Join(dir, "cafe\u0301")
		if err := os.Symlink(filepath.FromSlash(target), link); err != nil {
			t.Skip(err) // Windows asks for a privilege.
		}
		entries, _ := os.ReadDir(dir)
		if got := EntryOf(root, dir, entries[0]); got != (Entry{"caf\u00e9", kind}) {
			t.Errorf("to %s: got %v, want kind %d", target, got, kind)
		}
		if err := os.Remove(link); err != nil {
			t.Fatal(err)
		}
	}
}

func FuzzAnEscapedNameMatchesItself(f *testing.F) {
	for _, name := range []string{"a[1]/{b,c}*.png", `a\b?`, "}]", "a\tb\n", "\xff.png", "**/[!a]"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		glob := EscapeGlob(name)
		if matched, err := doublestar.Match(glob, name); !matched || err != nil || textfile.Slashed(glob) != glob || !utf8.ValidString(glob) {
			t.Errorf("%q for %q: %v, %v", glob, name, matched, err)
		}
		if name != "" && MatchesAny(glob, []string{name + "x"}) {
			t.Errorf("%q matches more than %q", glob, name)
		}
	})
}
