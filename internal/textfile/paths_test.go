package textfile

import (
	"slices"
	"testing"
)

func TestSlashed(t *testing.T) {
	if got := Slashed("é\\x\art\bark\fir\new\rock\tree\vine"); got != "é/x/art/bark/fir/new/rock/tree/vine" {
		t.Errorf("got %q", got)
	}
}

func TestPathsAreToldFromText(t *testing.T) {
	const text, either, path = "text", "either", "a path"
	for body, want := range map[string]string{
		`art\sky.png`: path, `C:\Program Files (x86)\Tools\x.exe`: path, `art\**\*.png`: path, `..\ui\ok.png`: path,
		`a\..\b.png`: path, `\\nas\art\x`: path, `tex\2k\rock.png`: path, `art\\sub\é.png`: path, `//art\props:crate`: path,
		`.venv\Scripts\python`: path, `x\.git\hooks`: path, `art\%s.png`: path, `models\3d`: path, `ui\01.png`: path,
		`tools\x64\texconv.exe`: path, `bin\x64`: path, `icons\x128.png`: path, `a\x20b.png`: either, `a\x64\x65`: either,
		`art\tree.png`: either, `a.txt\nb.txt`: either, `a\0b`: either,
		`art\\sky.png`: text, `caf\u00e9.png`: text, `\d+`: text, `a\+b`: text, `cp a\s $@`: text, `C:\Tools\n`: text,
		`say \"hi\"`: text, `it\'s`: text, `\033[1m`: text, `plain`: text,
	} {
		got := text
		if IsOnlyAPath([]byte(body)) {
			got = path
		} else if IsTypedPath([]byte(body)) {
			got = either
		}
		if got != want {
			t.Errorf("%s is read as %s, want %s", body, got, want)
		}
	}
}

func TestStringsPassesOverAllElse(t *testing.T) {
	text := []byte("# \"c\\x\"\na = r\"r\\x\" + \"\"\"t\\x\" \"u\\x\"\"\" + \"1\\\"#\" or'2\\x' + \"none\" + \"open\\x\n\"3\\x\"")
	for rawQuote, want := range map[byte][]string{0: {`1\"#`, `2\x`, `3\x`}, '\'': {`1\"#`, `3\x`}} {
		var got []string
		for start, end := range Strings(text, rawQuote) {
			got = append(got, string(text[start:end]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzStrings(f *testing.F) {
	f.Add([]byte(`a = "b\c" '''d\`))
	f.Fuzz(func(t *testing.T, text []byte) {
		for start, end := range Strings(text, 0) {
			if text[start-1] != text[end] {
				t.Errorf("%q: %q has no quotes around it", text, text[start:end])
			}
		}
	})
}
