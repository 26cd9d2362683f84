//go:build linux

package docs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/abuild/abuild/internal/testenv"
)

// exist is for a block of benchmarks or tests, which take too long to run from here.
func (p *page) exist(ts *testscript.TestScript, _ bool, args []string) {
	commands := ownCommand.FindAllStringSubmatch(p.block(ts, args, 1).text, -1)
	if commands == nil {
		ts.Fatalf("the block has no command of Go's or CI's")
	}
	for _, command := range commands {
		if lacking := lacks(command[1], command[2]); lacking != "" {
			ts.Fatalf("%s shows `%s`, and there is no %s", p.name, command[0], lacking)
		}
	}
}

var (
	ownCommand  = regexp.MustCompile(`(go run|go install|go test|go generate|\.ci/run)\b([^#\n]*)`)
	packageName = regexp.MustCompile(` \./([\w/]*\w)`)
	flagName    = regexp.MustCompile(` -(\w[\w-]*)`)
	testPattern = regexp.MustCompile(` -(run|bench)[ =]'?([\w|.]+)`)
)

// lacks returns a package, flag, test or step that a command names and the tree has not.
func lacks(verb, args string) string {
	var files []string
	if strings.HasPrefix(args, " . ") {
		files, _ = filepath.Glob(testenv.Repo("*.go"))
	}
	for _, name := range packageName.FindAllStringSubmatch(args, -1) {
		found, _ := filepath.Glob(testenv.Repo(name[1], "*.go"))
		if found == nil {
			return "package " + name[1]
		}
		files = append(files, found...)
	}
	wanted := map[string]string{}
	switch verb {
	case "go run", "go install":
		for _, flag := range flagName.FindAllStringSubmatch(args, -1) {
			wanted["flag "+flag[1]] = `flag\.\w+\((&[\w.]+, )?"` + flag[1] + `"`
		}
	case "go test":
		for _, m := range testPattern.FindAllStringSubmatch(args, -1) {
			for name := range strings.SplitSeq(m[2], "|") {
				wanted["test "+name] = fmt.Sprintf(`func %s\w*%s`, map[string]string{"run": "Test", "bench": "Benchmark"}[m[1]], name)
			}
		}
	case "go generate":
		wanted["generator"] = "//go:generate "
	default:
		files = []string{testenv.Repo(".ci", "run")}
		for step := range strings.FieldsSeq(args) {
			wanted["step "+step] = `\n` + step + `\(\)`
		}
	}
	for what, pattern := range wanted {
		if !slices.ContainsFunc(files, func(file string) bool {
			text, _ := os.ReadFile(file)
			return regexp.MustCompile(pattern).Match(text)
		}) {
			return what
		}
	}
	return ""
}

func TestACommandMustNameWhatExists(t *testing.T) {
	for command, want := range map[string]string{
		"go run ./bench/builds -dir /tmp/x # -not":  "nothing",
		"go run ./bench/built":                      "package bench/built",
		"go run ./bench/builds -folder x":           "flag folder",
		"go test ./docs -run 'Examples|Specimens'":  "test Specimens",
		"go test ./docs -run '^$' -bench .":         "test .",
		"go generate ./docs/testdata":               "package docs/testdata",
		"go generate ./internal/testenv/ctest":      "generator",
		"bash .ci/run lint_c lint_fortran  # steps": "step lint_fortran",
	} {
		m := ownCommand.FindStringSubmatch(command)
		if got := cmp.Or(lacks(m[1], m[2]), "nothing"); got != want {
			t.Errorf("%s lacks %s, want %s", command, got, want)
		}
	}
}
