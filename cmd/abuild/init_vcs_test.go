//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// gitConverting runs Git as it is set up on Windows.
func (w *trial) gitConverting(args ...string) string {
	w.Helper()
	settings := strings.Fields("-c core.autocrlf=true -c user.name=t -c user.email=t@example.invalid")
	git := exec.CommandContext(w.Context(), testenv.Program(w.T, "git"), append(settings, args...)...)
	git.Dir, git.Env = w.path(""), []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + w.dir, "PATH=" + os.Getenv("PATH")}
	out, err := git.Output()
	if err != nil {
		w.Fatalf("git %q: %v", args, err)
	}
	return string(out)
}

func TestInitKeepsRawBytesThroughGit(t *testing.T) {
	t.Parallel()
	const attributes = "* text=auto\r\n*.ttf filter=lfs diff=lfs merge=lfs -text\r\n*.csv filter=lfs\r\n*.py eol=lf\r\n*.ini eol=lf"
	const ignore = "*.o\r\n/abuild.local.toml"
	files := map[string]string{
		"a.lua": "1\n2\n", "s/B.LUA": "1\r\n2\r\n", "s/mixed.xml": "1\r\n2\n", "t.csv": "1\n", "f.ttf": "1\n", "p.py": "1\n", "crlf.ini": "1\r\n",
		"nested/n.json": "1\n", "own/x.dlg": "1\n", "own/READ ME": "1\n",
	}
	w := bareFolder(t, `
-- nested/.gitattributes --
*.json text
-- own/ASSETS --
raw(name = "r", srcs = ["x.dlg", "READ ME"])
-- control.cs --
1
`)
	w.write(".gitattributes", attributes)
	w.write(".gitignore", ignore)
	for name, text := range files {
		w.write(name, text)
	}
	w.adopted()
	for name, old := range map[string]string{".gitattributes": attributes, ".gitignore": ignore} {
		added, kept := strings.CutPrefix(w.read(name), old+"\r\n")
		if !kept || strings.Count(added, "\n") != strings.Count(added, "\r\n") ||
			strings.Contains(added, "ttf") || strings.Contains(added, "py") || strings.Contains(added, "local") {
			t.Errorf("%s is now %q", name, w.read(name))
		}
	}
	w.gitConverting("init", "-q")
	w.gitConverting("add", ".")
	w.gitConverting("commit", "-qm", "All")
	w.gitConverting("clone", "-q", ".", "../clone")
	files["control.cs"] = "1\r\n"
	for name, want := range files {
		if got := w.read("../clone/" + name); got != want {
			t.Errorf("%s is checked out as %q, want %q", name, got, want)
		}
	}
	if got := w.gitConverting("check-attr", "filter", "t.csv"); got != "t.csv: filter: lfs\n" {
		t.Errorf("Git says %q", got)
	}
	if tracked := w.gitConverting("ls-files"); strings.Contains(tracked, "abuild-out") {
		t.Errorf("Git tracks:\n%s", tracked)
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	t.Parallel()
	old := map[string]string{
		"abuild.toml": "jobs = 1", "ASSETS": "# Mine.", ".gitignore": "\xff\xfea\x00\n\x00", ".gitattributes": "# Locked.\n", ".p4config": "",
	}
	w := bareFolder(t, "", "a.png")
	w.env = []string{"P4IGNORE="}
	for name, text := range old {
		w.write(name, text)
	}
	w.must(os.Chmod(w.path(".gitattributes"), 0o444))
	w.build("init").says(".gitignore: left as it is: it is in UTF-16", ".gitattributes: left as it is: it is read-only", "*.lua -text")
	for name, text := range old {
		if w.read(name) != text {
			t.Errorf("%s is now %q", name, w.read(name))
		}
	}
	if got := w.read(".p4ignore"); !strings.HasSuffix(got, "\nabuild-out/\nabuild.local.toml\n") {
		t.Errorf(".p4ignore is %q", got)
	}
}
