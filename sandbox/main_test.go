package sandbox_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/sandbox"
)

// roles are the other programs that the test binary can be, by first argument.
var roles = map[string]func(args []string) error{}

func TestMain(m *testing.M) {
	sandbox.Init()
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		if err := roles[os.Args[1]](os.Args[2:]); err != nil {
			os.Stderr.WriteString(err.Error() + "\n")
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// A fixture is a workspace, a cache and a sandbox.
type fixture struct {
	testing.TB
	*sandbox.Sandbox
	dir, workspace, cache string
}

func newFixture(t testing.TB, mode sandbox.Mode) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{TB: t, dir: dir, workspace: filepath.Join(dir, "ws"), cache: filepath.Join(dir, "cache")}
	f.write("ws/pkg/a.txt", "source\n")
	f.write("ws/pkg/secret.txt", "secret\n")
	f.write("cache/blob", "generated\n")
	f.open(mode)
	return f
}

func (f *fixture) open(mode sandbox.Mode) {
	s := sandbox.New(sandbox.Options{Mode: mode, TempDir: filepath.Join(f.cache, "tmp"), Workspace: f.workspace, Hide: []string{f.cache}})
	f.Sandbox = s
	f.Cleanup(func() { must(f, s.Close()) })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes a file, executable if it is a script, and returns its path.
func (f *fixture) write(name, content string) string {
	f.Helper()
	path, mode := filepath.Join(f.dir, name), fs.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	must(f, os.MkdirAll(filepath.Dir(path), 0o755))
	must(f, os.WriteFile(path, []byte(content), mode))
	return path
}

func (f *fixture) tool(name, path string, dirs ...string) *program.Tool {
	f.Helper()
	tool, err := program.FindTool(name, path, dirs)
	must(f, err)
	return tool
}

// shell is a script with a source and a generated input, and one output.
func (f *fixture) shell(script string, tools ...string) *process.Command {
	f.Helper()
	sh, err := program.Shell()
	if err != nil {
		testenv.Missing(f, "%v", err)
	}
	c := &process.Command{
		Args: []string{"sh", "-c", script},
		Inputs: []process.Input{
			{Path: "pkg/a.txt", Source: filepath.Join(f.workspace, "pkg", "a.txt")},
			{Path: "out/pkg/gen.txt", Source: filepath.Join(f.cache, "blob")},
		},
		Outputs: []string{"out/pkg/b.txt"},
		Tools:   []*program.Tool{sh},
	}
	for _, name := range tools {
		testenv.Program(f, name)
		c.Tools = append(c.Tools, f.tool(name, name))
	}
	return c
}

// run returns the result, and the first output if there is one.
func (f *fixture) run(c *process.Command) (process.Result, string) {
	f.Helper()
	var output []byte
	result, err := f.Run(f.Context(), c, func(root string) error {
		if len(c.Outputs) > 0 {
			output, _ = os.ReadFile(filepath.Join(root, c.Outputs[0]))
		}
		return nil
	})
	must(f, err)
	return result, string(output)
}

// prints requires success, and that the command's messages and then its output are want.
func (f *fixture) prints(c *process.Command, want string) {
	f.Helper()
	result, output := f.run(c)
	if got := string(result.Output) + output; result.ExitCode != 0 || got != want {
		f.Errorf("%.200q: exit %d, advice %q\n got %q\nwant %q", c.Args, result.ExitCode, result.Advice, got, want)
	}
}

// fails requires failure, with each of the words in the advice.
func (f *fixture) fails(c *process.Command, words ...string) process.Result {
	f.Helper()
	result, _ := f.run(c)
	if result.ExitCode == 0 {
		f.Errorf("%q succeeded, and printed %q", c.Args, result.Output)
	}
	for _, word := range words {
		if !strings.Contains(strings.Join(result.Advice, "\n"), word) {
			f.Errorf("%q printed %q\nadvice %q lacks %q", c.Args, result.Output, result.Advice, word)
		}
	}
	return result
}
