//go:build unix

package main

import (
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// The page's folder is made, and its commands must print and write what it shows.
func TestGettingStarted(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Repo("docs", "getting-started.md"))
	if err != nil {
		t.Fatal(err)
	}
	block := func(language string) string {
		_, rest, _ := strings.Cut(string(page), "```"+language+"\n")
		text, _, _ := strings.Cut(rest, "```")
		return text
	}
	w := bareFolder(t, "", strings.Fields(block("text"))...)
	for _, name := range strings.Fields(block("text")) {
		if text, ok := map[string]string{".gltf": triangleUsing("crate.png", "crate_normal.png"), ".wav": silentWAV}[path.Ext(name)]; ok {
			w.write(name, text)
		}
	}
	for _, step := range strings.Split(block("console"), "$ abuild ")[1:] {
		line, want, _ := strings.Cut(step, "\n")
		command := exec.CommandContext(t.Context(), "abuild", strings.Fields(line)...)
		command.Dir, command.Env = w.path(""), append(os.Environ(), "ABUILD_CACHE_DIR="+w.cache)
		if got, err := command.Output(); err != nil || want != "" && string(got) != want {
			t.Errorf("abuild %s: %v, and it printed:\n%s", line, err, got)
		}
	}
	if got := w.read("ASSETS"); got != block("python") {
		t.Errorf("ASSETS is:\n%s", got)
	}
	w.read("abuild-out/heart.png")
}
