package lint

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/rules"
)

func inspect(t *testing.T, files []txtar.File, look func(*Linter)) {
	t.Helper()
	root := t.TempDir()
	for _, f := range files {
		name := filepath.Join(root, f.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, f.Data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	o := graph.Options{
		Root: root, Builtins: rules.Files, Importers: []string{"//tools:listed.star"},
		Configs: map[string][]byte{"release": []byte(`{"tags": ["censored"]}`)},
	}
	if err := Inspect(t.Context(), o, func(w *Workspace) error { look(&Linter{Workspace: w}); return nil }); err != nil {
		t.Fatal(err)
	}
}

func TestFindings(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/findings.txtar")
	if err != nil {
		t.Fatal(err)
	}
	inspect(t, archive.Files, func(l *Linter) {
		for _, f := range archive.Files {
			if !layout.IsPackageFile(f.Name) && filepath.Ext(f.Name) != ".star" {
				continue
			}
			findings, err := l.Check(f.Name, f.Data)
			if broken := l.Workspace.Errors(f.Name); err != nil || broken != nil {
				t.Fatal(err, broken)
			}
			got := map[int][]string{}
			for _, found := range findings {
				got[found.Line] = append(got[found.Line], found.Check+": "+found.Text+"; "+found.Fix)
			}
			for i, line := range strings.Split(string(f.Data), "\n") {
				_, want, marked := strings.Cut(line, " ### ")
				if text := strings.Join(got[i+1], "\n"); marked != (text != "") || !regexp.MustCompile("^"+want+".*$").MatchString(text) {
					t.Errorf("%s:%d: got %q, want %s", f.Name, i+1, text, want)
				}
			}
		}
	})
}

func TestNames(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can hold these names")
	}
	var files []txtar.File
	for _, name := range strings.Fields("a/ASSETS.txt a/notes.txt b/Art/x b/art/x b/art/y c/con/x c/con/y c/ok") {
		files = append(files, txtar.File{Name: name})
	}
	inspect(t, files, func(l *Linter) {
		for top, want := range map[string][]string{".": {"a/ASSETS.txt", "b/art/x", "c/con/x"}, "c": {"c/con/x"}} {
			var got []string
			for _, found := range l.CheckNames(top) {
				got = append(got, found.File)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", top, got, want)
			}
		}
	})
}

func TestFixMendsWhatIsSafeAndNoMore(t *testing.T) {
	for source, want := range map[string]string{
		"load(':a.star','x','y')\r\nnative.pak(assets=['b\\tree.png','a\\sky.png',x])\r\n": "load(\":a.star\", \"x\")\r\n\r\npak(assets = [\r\n" +
			"    \"b/tree.png\",\r\n    \"a/sky.png\",\r\n    x,\r\n])\r\n",
		"load('//a\\tools:a.star','x','y')\nx()\n":      "load(\"//a/tools:a.star\", \"x\")\n\nx()\n",
		"load(':a.star','x')\npak(name='p')\n":          "pak(name = \"p\")\n",
		"print(glob(['a.png']),'one\\ntwo.txt','a\\s')": "print(glob(['a.png']),'one\\ntwo.txt','a\\s')",
	} {
		if got, err := new(Linter).Fix("ASSETS", []byte(source)); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", source, got, err)
		}
	}
}

func TestBuiltInRulesAreClean(t *testing.T) {
	entries, _ := rules.Files.ReadDir(".")
	for _, e := range entries {
		source, _ := rules.Files.ReadFile(e.Name())
		if findings, err := new(Linter).Check(e.Name(), source); err != nil || len(findings) > 0 {
			t.Errorf("%s: %v %v", e.Name(), findings, err)
		}
	}
}

func TestTheManualHasEveryCheck(t *testing.T) {
	page, err := os.ReadFile(testenv.Repo("docs", "editing.md"))
	for _, name := range Checks() {
		if !bytes.Contains(page, []byte("`"+name+"`")) {
			t.Errorf("%s is missing (%v)", name, err)
		}
	}
}

// FuzzFix holds that what is mended still parses.
func FuzzFix(f *testing.F) {
	f.Add("load(':a\\b.star','x')\ndef f(d):\n  while d: native.pak(assets=['a\\s']+[len(x=d)])")
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"ASSETS", "a.star"} {
			if fixed, err := new(Linter).Fix(name, []byte(source)); err == nil {
				if _, err := starfile.Open(name, fixed); err != nil {
					t.Errorf("%q became %q: %v", source, fixed, err)
				}
			}
		}
	})
}
