//go:build linux

package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

// TestExamples runs testdata/PAGE.txtar for each page, and fails for a block of code
// that names a language and that the script leaves alone. testing.md has the commands.
func TestExamples(t *testing.T) {
	abuild := testenv.Abuild(t)
	cache := t.TempDir()
	for _, name := range pages(t) {
		script := filepath.Join("testdata", scriptName(name)+".txtar")
		p := &page{name: name, blocks: blocksOf(read(t, name))}
		if _, err := os.Stat(script); err != nil {
			p.checkAllUsed(t, script)
			continue
		}
		t.Run(scriptName(name), func(t *testing.T) {
			t.Parallel()
			p.t = t
			for _, need := range needs.FindAllStringSubmatch(read(t, script), -1) {
				for program := range strings.FieldsSeq(need[1]) {
					require(t, abuild, program)
				}
			}
			t.Cleanup(func() {
				if !t.Failed() {
					p.checkAllUsed(t, script)
				}
			})
			testscript.Run(t, testscript.Params{
				Files: []string{script},
				Cmds:  p.commands(),
				Setup: func(env *testscript.Env) error {
					env.Setenv("PATH", filepath.Dir(abuild)+":"+os.Getenv("PATH"))
					env.Setenv("REPO", testenv.Repo())
					env.Setenv("ABUILD_CACHE_DIR", cache)
					env.Setenv("ABUILD_SANDBOX_BACKEND", os.Getenv("ABUILD_SANDBOX_BACKEND"))
					return p.fill(script, env.WorkDir)
				},
			})
		})
	}
}

// needs is the line of a script that lists its outside programs.
var needs = regexp.MustCompile(`(?m)^# needs: (.*)$`)

// require skips a page for want of a program, or of the sandbox whose messages it shows.
func require(t *testing.T, abuild, need string) {
	if need != "namespaces" {
		testenv.Program(t, need)
		return
	}
	report, _ := exec.Command(abuild, "doctor", "-C", t.TempDir(), "--cache-dir", t.TempDir()).Output()
	if !regexp.MustCompile(`(?m)^ok +sandbox +namespaces`).Match(report) {
		testenv.Missing(t, "commands cannot run in namespaces here:\n%s", report)
	}
}

// scriptName is "cli" for cli.md, and "examples-README" for ../examples/README.md.
func scriptName(page string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.TrimSuffix(page, ".md"), "../"), "/", "-")
}

type page struct {
	t      *testing.T
	name   string
	blocks []*block
	server *reapitest.Fake
}

func (p *page) checkAllUsed(t *testing.T, script string) {
	for _, b := range p.blocks {
		if !b.used && b.language != "" {
			t.Errorf("%s:%d: %s does not test this example", p.name, b.line, script)
		}
	}
}

// fill puts the page's blocks into the script's files, each for a line `@@ WORDS`.
func (p *page) fill(script, dir string) error {
	archive, err := txtar.ParseFile(script)
	if err != nil {
		return err
	}
	for _, file := range archive.Files {
		lines := slices.Collect(strings.Lines(string(file.Data)))
		for i, line := range lines {
			if words, ok := strings.CutPrefix(strings.TrimSpace(line), "@@ "); ok {
				b, err := find(p.blocks, words)
				if err != nil {
					return err
				}
				lines[i] = b.text
			}
		}
		if err := os.WriteFile(filepath.Join(dir, file.Name), []byte(strings.Join(lines, "")), 0o666); err != nil {
			return err
		}
	}
	return nil
}
