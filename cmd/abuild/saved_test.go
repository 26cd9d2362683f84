package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
)

// typedWorkspace has a ¦ wherever a path has a separator. Some names start with a letter
// or a digit that makes an escape of a backslash, and some do not.
const typedWorkspace = `-- abuild.toml --
importers = ["tools¦rules¦note.star"]
cache_dir = ".cache¦new"
-- tools/rules/ASSETS --
-- tools/rules/note.star --
def _note(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".out")
    ctx.actions.write(out, "a.txt\nb.txt" + """
""" + ctx.attr.word + ctx.read(ctx.source("..¦base.txt")))
    return [ctx.asset(file = out, type = "note")]

note = rule(implementation = _note, attrs = {"src": attr.label(allow_single_file = True), "word": attr.string()})
importer([".note"], note)
-- game/props/ASSETS --
raw(name = "crate", srcs = ["crate.txt"], visibility = ["//game¦town:__pkg__"])
-- game/town/ASSETS --
load("//tools¦rules:note.star", "note")

defaults(note, match = ["art¦new¦**"], word = "default")

note(name = "sub¦set", src = "art¦trees¦b.note", word = "target")

pak(
    name = "p",
    assets = [
        "art¦sub¦é.txt",
        "art¦2k¦rock.txt",
        ".¦art¦base.txt",
        "..¦props¦vase.txt",
        "art¦trees¦b.note",
        ":sub¦set",
        "//game¦props:crate",
    ] + glob(["art¦new¦*"], exclude = ["art¦new¦rough.txt"]),
    rename = {"game¦town¦art¦2k": "big¦textures"},
)
-- game/props/crate.txt --
-- game/props/vase.txt --
-- game/town/art/base.txt --
base
-- game/town/art/sub/é.txt --
-- game/town/art/2k/rock.txt --
-- game/town/art/trees/b.note --
-- game/town/art/new/a.note --
-- game/town/art/new/rough.txt --
`

func TestAPakIsTheSameHoweverItsFilesWereSaved(t *testing.T) {
	t.Parallel()
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			wide, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
			return wide
		}
	}
	same := func(text string) string { return text }
	var want []byte
	for _, c := range []struct {
		name, separator string
		save            func(string) string
	}{
		{"plain", "/", same},
		{"backslashes", `\`, same},
		{"pairs, CRLF and a mark", `\\`, func(text string) string { return "\ufeff" + crlf(text) }},
		{"UTF-16", `\`, utf16(unicode.LittleEndian)},
		{"big-endian UTF-16", "/", utf16(unicode.BigEndian)},
	} {
		dir := t.TempDir()
		for _, f := range txtar.Parse([]byte(typedWorkspace)).Files {
			if regexp.MustCompile(`(ASSETS|star|toml)$`).MatchString(f.Name) {
				f.Data = []byte(c.save(strings.ReplaceAll(string(f.Data), "¦", c.separator)))
			}
			name := filepath.Join(dir, f.Name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, f.Data, 0o666)); err != nil {
				t.Fatal(err)
			}
		}
		command := exec.Command("abuild", "-C", dir, "--platform=linux", "game"+c.separator[:1]+"town:p")
		command.Env = append(os.Environ(), workspace.CacheVariable+"=")
		output, err := command.CombinedOutput()
		got, _ := os.ReadFile(filepath.Join(dir, "abuild-out/linux/game/town/p.pak"))
		if _, cacheErr := os.Stat(filepath.Join(dir, ".cache", "new")); err != nil || cacheErr != nil {
			t.Fatalf("%s: %v, %v\n%s", c.name, err, cacheErr, output)
		}
		if want == nil {
			want = got
		}
		if !bytes.Equal(got, want) || !bytes.Contains(got, []byte("a.txt\nb.txt\ndefaultbase")) || !bytes.Contains(got, []byte("big/textures/rock.txt")) {
			t.Errorf("%s: the pak differs", c.name)
		}
	}
}
