package starfile

import (
	"bytes"
	"io/fs"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/rules"
)

func TestFormatAgreesWithBuildifier(t *testing.T) {
	buildifier := testenv.Program(t, "buildifier")
	for _, c := range []struct{ file, kind, source string }{
		{"ASSETS", "build", "X=[1,2]\npak(name='p',assets=(['a.png']+glob(['*.wav'])),base=[\n]) # why\n"},
		{"a.star", "bzl", "load(':b.star','z','a')\ndef f(a,b=1):\n  \"\"\"Doc.\n\n  More.\n  \"\"\"\n  return {'k':a if b else .5}\n"},
	} {
		command := exec.Command(buildifier, "-type="+c.kind)
		command.Stdin = strings.NewReader(c.source)
		want, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Format(c.file, []byte(c.source)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
		}
	}
}

func TestFormatKeepsHowAFileWasSavedAndTyped(t *testing.T) {
	for source, want := range map[string]string{
		"\ufeffx=1\r\ny=2\r\n":                "\ufeffx = 1\r\n\r\ny = 2\r\n",
		"\xff\xfex\x00=\x001\x00\r\x00\n\x00": "\xff\xfex\x00 \x00=\x00 \x001\x00\r\x00\n\x00",
		"x=1 # caf\xe9\n":                     "x = 1  # caf\xe9\n",
		`x='art\sub\tree.png'+"a\sub\b"`:      `x = "art\sub\tree.png" + "a\sub\b"` + "\n",
		`x="art\tree.png"+'a\\b'+r'c\d'`:      `x = "art\tree.png" + "a\\b" + r"c\d"` + "\n",
	} {
		if got, err := Format("ASSETS", []byte(source)); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", source, got, err)
		}
	}
}

func TestMeaningSeesAChange(t *testing.T) {
	for _, pair := range [][2]string{
		{"x = (1 + 2) * 3", "x = 1 + 2 * 3"}, {"x = (1,)", "x = (1)"}, {"x = y[1:]", "x = y[:1]"},
		{`x = ["a", "b"]`, `x = ["b", "a"]`}, {`x = "1"`, "x = 1"}, {`x = r"\n"`, `x = "\n"`},
	} {
		before, _ := Parse("", []byte(pair[0]))
		after, _ := Parse("", []byte(pair[1]))
		if slices.Equal(meaning(before), meaning(after)) {
			t.Errorf("%s passes for %s", pair[1], pair[0])
		}
	}
}

func TestBuiltinsAreFormatted(t *testing.T) {
	files, _ := fs.Glob(rules.Files, "*")
	for _, file := range files {
		source, _ := fs.ReadFile(rules.Files, file)
		if got, err := Format(file, source); err != nil || !bytes.Equal(got, source) {
			t.Errorf("%s: run abuild fmt on it (%v)", file, err)
		}
	}
}

// FuzzFormat holds that whatever is formatted still parses.
func FuzzFormat(f *testing.F) {
	for _, seed := range []string{"pak(name='p')", "def f():\n  while x: y=b'\\xff'", "x='\\u00e9'+r'\\d'", `x='a\s\2'`, "x = “a”"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		if once, err := Format("a.star", source); err == nil {
			if _, err := Parse("", textfile.Decode(once)); err != nil {
				t.Errorf("%q became %q: %v", source, once, err)
			}
		}
	})
}
