package settings

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var someFlags = []string{"cache-dir", "config", "platform", "remote-cache"}

func empty() *Settings {
	return &Settings{Flags: map[string]Value{}, Lists: map[string][]Value{}, Tools: map[string]string{}, configs: map[string]map[string]any{}}
}

func TestOnePersonsSettingsLieOverTheTeams(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"abuild.toml":       "platform = 'ios'\ncache_dir = 'c'\nimporters = ['a.star']\n[config.release]\nquality = 'best'\nmips = true\n",
		"abuild.local.toml": "\ufeff# Mine.\r\nplatform = ['web', 'linux']\r\nimporters = 'b.star'\r\nconfig.release.mips = false\r\n[tools]\r\npython3.11 = 'bin/python'\r\n",
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	s, err := Read(root, someFlags)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(s.Flags, s.Importers, string(s.Configs()["release"]))
	want := `map[cache-dir:{c abuild.toml 2} platform:{web,linux abuild.local.toml 2}] [a.star b.star]{"mips":false,"quality":"best"}`
	if got != want || s.Tools["python3.11"] != filepath.Join(root, "bin", "python") {
		t.Errorf("got %s and %v\nwant %s", got, s.Tools, want)
	}
}

func TestListsAddUp(t *testing.T) {
	s := empty()
	for _, text := range []string{"remote_header = 'a=1,2'", "\nremote-header = ['b=3', 'c=4']", "[remote_header]\nd.e = 'five'\nf = 6"} {
		if err := s.add("f", text, someFlags); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := fmt.Sprint(s.Lists), "map[remote-header:[{a=1,2 f 1} {b=3 f 2} {c=4 f 2} {d.e=five f 1} {f=6 f 1}]]"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestPathsAreReadAsWindowsUsersTypeThem(t *testing.T) {
	s := empty()
	if err := s.add("f", `cache_dir = "build\new\" # Mine.
remote_cache = "\\nas\team\cache"
importers = ["tools\rules.star"]
[config.a]
text = "one\ntwo.txt"
path = "C:\Users\me"
[tools]
a = "C:\tools\new\bin.exe"
b = "C:\\Tools\\b.exe"
c = '.venv\Scripts\python'
d = "caf\u00e9"
e = "~\bin\x64\e"`, someFlags); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(s.Flags["cache-dir"].Text, s.Flags["remote-cache"].Text, s.Importers, string(s.Configs()["a"]), s.Tools)
	want := `build/new/ \\nas\team\cache [tools\rules.star] {"path":"C:\\Users\\me","text":"one\ntwo.txt"} ` +
		`map[a:C:\tools\new\bin.exe b:C:\Tools\b.exe c:.venv/Scripts/python d:café e:~/bin/x64/e]` + "\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\nplatforms = 'ios'":                  `:2: platforms: no such setting\n  did you mean platform`,
		"platform = ios":                       `:1:12: .*\n  put text in quotes`,
		"platform: ios":                        `write = in place of :`,
		"keep_going = True":                    `write true or false`,
		"; mine":                               `a comment starts with #`,
		"platform = “ios”":                     `curly quote`,
		`cache_dir = "\Users\me"`:              `single quotes`,
		"\nplatform = \"ios”":                  `:2:16: this is a smart quote`,
		"cache_dir = 'caf\xe9'":                `:1: this line is not in UTF-8`,
		"[tools]\nplatform = 'ios'":            `platform is a setting`,
		"platform =\u00a0'ios'":                `no-break space`,
		"version = 1.10":                       `:1: version: want a version in quotes`,
		"[config]\nquality = 'best'":           `:1: config: quality is not a config`,
		"[config.'a/b']":                       `cannot be part of a folder's name`,
		"[tools]\njobs = 4":                    `above the first \[table\]`,
		"[config.a]\nremote_cache = 'b'":       `:2: remote_cache is inside a table`,
		"[remote_header]\na = 1.10":            `each value in quotes`,
		"remote_header = abcdef":               `:1:17: expected value but found an unquoted value instead`,
		"remote_header = 12345678901234567890": `:1:17: an unquoted value is out of range`,
		"[config.release]\nscale = +inf":       `not finite`,
	} {
		if err := empty().add("abuild.toml", text, someFlags); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("platform = ['a']\n[config.release]\nx = 1\n[tools]\na.b = 'c'")
	f.Add(`cache_dir = "D:\a\"`)
	f.Add("remote_header = ['a=b']\n[remote_default_exec_properties]\na.b = 'c'")
	f.Fuzz(func(t *testing.T, text string) {
		s := empty()
		if err := s.add("abuild.toml", text, someFlags); err != nil && !strings.HasPrefix(err.Error(), "abuild.toml") {
			t.Errorf("%q: the error has no place: %v", text, err)
		}
		for name, config := range s.Configs() {
			if !bytes.HasPrefix(config, []byte("{")) {
				t.Errorf("%q: config %s is %q", text, name, config)
			}
		}
	})
}
