package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/testenv"
)

// TestErrorsArePlaced builds each workspace of testdata/errors/*.txt, where a line
// of === parts them. One is an ASSETS file and then any other files as in a txtar.
// The offending line ends with ### and a pattern for what follows "FILE:LINE:".
func TestErrorsArePlaced(t *testing.T) {
	tables, _ := filepath.Glob("testdata/errors/*.txt")
	if len(tables) == 0 {
		t.Fatal("no tables")
	}
	for _, table := range tables {
		text, err := os.ReadFile(table)
		if err != nil {
			t.Fatal(err)
		}
		line := 1
		for workspace := range strings.SplitSeq(string(text), "===\n") {
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(table), line), func(t *testing.T) {
				t.Parallel()
				checkPlacedError(t, txtar.Parse([]byte("-- abuild.toml --\n-- ASSETS --\n"+workspace)))
			})
			line += strings.Count(workspace, "\n") + 1
		}
	}
}

func checkPlacedError(t *testing.T, workspace *txtar.Archive) {
	image, err := os.ReadFile(testenv.Repo("testdata", "images", "size_1x1.png"))
	if err != nil {
		t.Fatal(err)
	}
	dir, want := t.TempDir(), ""
	for _, f := range append(workspace.Files, txtar.File{Name: "sky.png", Data: image}) {
		lines := strings.Split(string(f.Data), "\n")
		for i := range lines {
			if code, pattern, ok := strings.Cut(lines[i], " ### "); ok {
				lines[i], want = code, fmt.Sprintf(`(?s)^%s(:%d)?:%s`, regexp.QuoteMeta(f.Name), i+1, pattern)
			}
		}
		name := filepath.Join(dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(strings.Join(lines, "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("abuild", "-C", dir, "--cache-dir", t.TempDir(), "--json", "--platform=android", "//...")
	output, _ := command.Output()
	var result struct{ Errors diag.List }
	if err := json.Unmarshal(output, &result); err != nil || command.ProcessState.ExitCode() != exitFailed || len(result.Errors) != 1 {
		t.Fatalf("got status %d and %s, want one error", command.ProcessState.ExitCode(), output)
	}
	if got := result.Errors[0].Error(); want == "" || !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
