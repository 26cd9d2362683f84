package label

import (
	"testing"

	"github.com/abuild/abuild/internal/layout"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Label{
		"//levels:forest": {"levels", "forest"},
		"//art/trees":     {"art/trees", "trees"},
		"//:root":         {"", "root"},
		":forest":         {"pkg", "forest"},
		"a b:c%$.png":     {"pkg", "a b:c%$.png"},
		"//art:a:b":       {"art", "a:b"},
		"./:odd":          {"pkg", ":odd"},
		"../art/x.png":    {"", "art/x.png"},
		"cafe\u0301.png":  {"pkg", "caf\u00e9.png"},
	} {
		if got, err := Parse(text, "pkg"); err != nil || got != want {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", ":", "//", "//a//b:c", "//../a:b", "/etc/x", "../../x", "a\x00"} {
		if got, err := Parse(text, "pkg"); err == nil {
			t.Errorf("%q: got %v, want an error", text, got)
		}
	}
}

func TestParseLoad(t *testing.T) {
	for text, want := range map[string]string{
		"//tools:a.star": "tools/a.star", "//tools/a.star": "tools/a.star", ":a.star": "pkg/a.star", "../a.star": "a.star",
	} {
		if got, err := ParseLoad(text, "pkg"); err != nil || got != want {
			t.Errorf("%q: got %q, %v, want %q", text, got, err, want)
		}
	}
}

func TestParsePattern(t *testing.T) {
	for text, want := range map[string]string{
		"//...": "//...", "//a/...": "//a/...", "//a/...:*": "//a/...", "...": "//pkg/...", "sub/...": "//pkg/sub/...",
		":*": "//pkg:*", "//:*": "//:*", "//a:*": "//a:*", "//a": "", "a...": "", "*": "", "//../...": "",
	} {
		if got, ok := ParsePattern(text, "pkg"); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%q: got %v, %v, want %q", text, got, ok, want)
		}
	}
}

// FuzzLabels holds that nothing leads out of the workspace, and that what is printed
// reads back the same.
func FuzzLabels(f *testing.F) {
	for _, seed := range []string{"//a/b:c", "//a", ":x", "../x", "//a/...", ":*", "e\u0301"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if l, err := Parse(text, "pkg"); err == nil && l.Package != BuiltinPackage {
			if again, err := Parse(l.String(), "other"); !layout.IsPlainPath(l.Path()) || err != nil || again.Path() != l.Path() {
				t.Errorf("%q is %v, and then %v, %v", text, l, again, err)
			}
		}
		if p, ok := ParsePattern(text, "pkg"); ok && !p.Covers(p.Package) || ok && p.Package != "" && !layout.IsPlainPath(p.Package) {
			t.Errorf("%q is %v", text, p)
		}
	})
}
