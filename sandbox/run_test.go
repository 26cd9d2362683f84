package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox"
)

func unixOnly(f *fixture) {
	if runtime.GOOS == "windows" {
		f.Skip("needs Unix's links, modes or signals")
	}
}

// behaviour is what every backend must do, the staged folder too.
var behaviour = []struct {
	name string
	test func(f *fixture)
}{
	{"inputs to outputs", func(f *fixture) {
		f.prints(f.shell("cp pkg/a.txt out/pkg/b.txt && cat out/pkg/gen.txt >> out/pkg/b.txt", "cp", "cat"), "source\ngenerated\n")
	}},
	{"inputs of every size arrive whole", func(f *fixture) {
		for _, size := range []int{0, 1, 32<<10 - 1, 32 << 10, 100_000, 17 << 20} {
			content := strings.Repeat("0123456", size/7+1)[:size]
			c := f.shell("cat pkg/a.txt > out/pkg/b.txt", "cat")
			c.Inputs[0].Source = f.write("sized", content)
			if _, got := f.run(c); got != content {
				f.Errorf("%d bytes arrived as %d", size, len(got))
			}
		}
	}},
	{"outputs anywhere", func(f *fixture) {
		for _, output := range []string{"top", "pkg/beside", "out/a/b/c", "top"} {
			c := f.shell("cat pkg/a.txt out/pkg/gen.txt > "+output, "cat")
			c.Outputs = []string{output}
			f.prints(c, "source\ngenerated\n")
		}
	}},
	{"folders and odd names", func(f *fixture) {
		unixOnly(f)
		f.write("tree/deep/it's 森.png", "one\n")
		must(f, os.Mkdir(f.dir+"/tree/empty", 0o755))
		must(f, os.Symlink(f.workspace+"/pkg/a.txt", f.dir+"/tree/link"))
		c := f.shell("cp -R out/pkg/tree/* out/pkg/made && cd out/pkg/made && echo * && cat deep/* link", "cp", "cat")
		c.Inputs = append(c.Inputs, process.Input{Path: "out/pkg/tree", Source: f.dir + "/tree"},
			process.Input{Path: "out/pkg/tree/link", Source: f.dir + "/tree/link"})
		c.OutputDirs = []string{"out/pkg/made"}
		f.prints(c, "deep empty link\none\nsource\n")
		f.prints(c, "deep empty link\none\nsource\n")
	}},
	{"inputs run without their executable bit", func(f *fixture) {
		unixOnly(f)
		script := f.write("cache/script", "#!/bin/sh\necho ran $1\n")
		must(f, os.Chmod(script, 0o444))
		c := f.shell("out/pkg/script twice")
		c.Inputs = append(c.Inputs, process.Input{Path: "out/pkg/script", Source: script})
		f.prints(c, "ran twice\n")
		c.Args = []string{"out/pkg/script", "once"}
		f.prints(c, "ran once\n")
	}},
	{"a command leaves nothing for the next", func(f *fixture) {
		unixOnly(f)
		f.prints(f.shell("mkdir -p $TMPDIR/a/b out/pkg/c/d out/e && chmod 0 $TMPDIR/a $TMPDIR out/pkg/c out/e && chmod 500 out/pkg", "mkdir", "chmod"), "")
		f.prints(f.shell("echo out/* out/pkg/* > out/pkg/b.txt; cd $TMPDIR && echo * && echo > x"), "*\nout/pkg out/pkg/gen.txt\n")
	}},
	{"the environment is fixed", func(f *fixture) {
		f.Setenv("LEAK", "1")
		c := f.shell(`echo "$LEAK,$USER,$TZ,$LC_ALL,$SOURCE_DATE_EPOCH,$MINE"; read line || echo empty`)
		c.Env = []string{"MINE=a=b", "TZ=UTC0"}
		f.prints(c, ",,UTC0,C,315532800,a=b\nempty\n")
	}},
	{"a changed input fails the command", func(f *fixture) {
		f.fails(f.shell("echo x > out/pkg/gen.txt"), "out/pkg/gen.txt is an input")
	}},
	{"status and signal", func(f *fixture) {
		unixOnly(f)
		if r := f.fails(f.shell("echo out; echo err >&2; exit 3")); r.ExitCode != 3 || string(r.Output) != "out\nerr\n" || r.Advice != nil {
			f.Errorf("%+v", r)
		}
		if r := f.fails(f.shell("kill -TERM $$")); r.ExitCode != 143 || r.Signal != "SIGTERM" || r.TimedOut {
			f.Errorf("%+v", r)
		}
	}},
	{"time-out", func(f *fixture) {
		c := f.shell("while :; do echo more; done")
		c.Timeout = 50 * time.Millisecond
		if r := f.fails(c); !r.TimedOut {
			f.Errorf("exit %d, not timed out", r.ExitCode)
		}
		f.prints(f.shell("echo next"), "next\n")
	}},
	{"output is capped", func(f *fixture) {
		c := f.shell("echo first; head -c 1000000 /dev/zero; echo last", "head")
		c.MaxOutput = 1000
		r, _ := f.run(c)
		if got := string(r.Output); len(got) != 1000 || !strings.HasPrefix(got, "first\n") || !strings.HasSuffix(got, "last\n") ||
			!strings.Contains(got, "1000011 bytes") {
			f.Errorf("%q", got)
		}
	}},
	{"arguments past the limit", func(f *fixture) {
		unixOnly(f)
		if r := f.fails(f.shell(strings.Repeat(" ", 8<<20))); !strings.Contains(string(r.Output), "in a file") {
			f.Errorf("%q", r.Output)
		}
	}},
	{"collect is not led out of the sandbox", func(f *fixture) {
		unixOnly(f)
		c := f.shell("rmdir out/pkg && ln -s "+f.workspace+"/pkg out/pkg", "rmdir", "ln")
		c.Inputs = nil
		if _, err := f.Run(f.Context(), c, nil); err == nil || !strings.Contains(err.Error(), "out/pkg") {
			f.Errorf("got %v", err)
		}
		f.prints(f.shell("echo out/pkg/*"), "out/pkg/gen.txt\n")
		_, err := os.Stat(f.workspace + "/pkg/secret.txt")
		must(f, err)
	}},
	{"a bad source is named", func(f *fixture) {
		unixOnly(f)
		must(f, os.Symlink("nowhere", f.dir+"/dangling"))
		must(f, os.Symlink("..", f.workspace+"/pkg/up"))
		for source, want := range map[string]string{f.dir + "/dangling": "input bad:", f.workspace: "input bad/pkg/up:"} {
			c := f.shell(":")
			c.Inputs = append(c.Inputs, process.Input{Path: "bad", Source: source})
			if _, err := f.Run(f.Context(), c, nil); err == nil || !strings.Contains(err.Error(), want) {
				f.Errorf("got %v, want %q", err, want)
			}
		}
		f.prints(f.shell("echo next"), "next\n")
	}},
	{"commands run side by side", func(f *fixture) {
		var wg sync.WaitGroup
		for i := range 4 {
			commands := []*process.Command{f.shell(fmt.Sprint("echo ", i, " > out/pkg/b.txt")), f.shell(fmt.Sprint("echo ", i, " | cat"), "cat")}
			wg.Go(func() {
				for j := range 6 {
					f.prints(commands[j%2], fmt.Sprintln(i))
				}
			})
		}
		wg.Wait()
	}},
}

func TestStaged(t *testing.T) {
	for _, c := range behaviour {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, sandbox.Off)
			c.test(f)
			if left, _ := os.ReadDir(filepath.Join(f.cache, "tmp")); f.Weakness() != "" || len(left) > 0 {
				t.Errorf("weakness %q, left %v", f.Weakness(), left)
			}
		})
	}
}

func TestCollectError(t *testing.T) {
	f := newFixture(t, sandbox.Default)
	full := errors.New("disk full")
	if _, err := f.Run(t.Context(), f.shell(":"), func(string) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestBadCommands(t *testing.T) {
	f := newFixture(t, sandbox.Default)
	for want, spoil := range map[string]func(c *process.Command){
		"no arguments":          func(c *process.Command) { c.Args = nil },
		"neither a tool":        func(c *process.Command) { c.Args[0] = "/bin/sh" },
		"NAME=VALUE":            func(c *process.Command) { c.Env = []string{"A"} },
		`input "../a" is not`:   func(c *process.Command) { c.Inputs[0].Path = "../a" },
		`output "/a" is not`:    func(c *process.Command) { c.Outputs[0] = "/a" },
		`output "a/./b" is not`: func(c *process.Command) { c.OutputDirs = []string{"a/./b"} },
		"not absolute":          func(c *process.Command) { c.Inputs[0].Source = "a" },
		"is both":               func(c *process.Command) { c.Inputs[1].Path = c.Inputs[0].Path },
		"would overwrite":       func(c *process.Command) { c.Outputs[0] = "pkg/a.txt" },
		"two tools are named":   func(c *process.Command) { c.Tools = append(c.Tools, &program.Tool{Name: "sh", Program: f.dir}) },
	} {
		c := f.shell(":")
		spoil(c)
		if _, err := f.Run(t.Context(), c, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
