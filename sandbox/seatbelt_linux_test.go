//go:build amd64 || arm64

package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/sandbox"
)

// standInFixture has macOS's backend, with the test binary under a name as its sandbox-exec.
func standInFixture(t *testing.T, mode sandbox.Mode, name string) *fixture {
	self, err := os.Executable()
	must(t, err)
	link := filepath.Join(t.TempDir(), name)
	must(t, os.Symlink(self, link))
	f := newFixture(t, mode)
	f.UseSeatbelt(link)
	return f
}

func seatbeltFixture(t *testing.T, mode sandbox.Mode) *fixture {
	f := standInFixture(t, mode, "sandbox-exec")
	backend, err := f.Backend()
	if must(t, err); strings.Contains(f.Weakness(), "no Landlock") {
		testenv.Missing(t, "%s", f.Weakness())
	}
	if backend != "seatbelt" {
		t.Fatalf("the backend is %s: %s", backend, f.Weakness())
	}
	return f
}

func TestSeatbeltIsolates(t *testing.T) {
	linuxOnly := []string{"strict hides the system", "devices and capabilities", "the network must be declared"}
	for _, c := range slices.Concat(isolation, behaviour) {
		if !slices.Contains(linuxOnly, c.name) {
			t.Run(c.name, func(t *testing.T) { c.test(seatbeltFixture(t, sandbox.Default)) })
		}
	}
}

func TestSeatbeltStrict(t *testing.T) {
	const script = "cat /etc/os-release > /dev/null"
	f := seatbeltFixture(t, sandbox.Default)
	if f.prints(f.shell(script, "cat"), ""); f.Weakness() != "" {
		t.Errorf("weakness %q", f.Weakness())
	}
	f = seatbeltFixture(t, sandbox.Strict)
	f.fails(f.shell(script, "cat"))
	f.prints(f.shell("cat pkg/a.txt > out/pkg/b.txt", "cat"), "source\n")
	if f.Confines() || !strings.Contains(f.Weakness(), "temporary folders") {
		t.Errorf("its results would be shared as strict: weakness %q", f.Weakness())
	}
}

func TestSeatbeltTakesPathsAsText(t *testing.T) {
	f := seatbeltFixture(t, sandbox.Default)
	for _, name := range []string{`a\`, `a")) (allow default) ;`, "a\n(allow default)\n", "森 #|"} {
		c := f.shell(`read line < "$0" && echo $line`)
		table := f.write("kits/"+name+"/table", "hello\n")
		c.Args, c.Tools = append(c.Args, table), append(c.Tools, f.tool("cat", "cat", filepath.Dir(table)))
		f.prints(c, "hello\n")
		c.Args[3] = f.write("kits/a/other", "hidden\n")
		f.fails(c)
	}
}

func TestSeatbeltStartsProgramsAsOtherSystemsDo(t *testing.T) {
	f := seatbeltFixture(t, sandbox.Default)
	f.prints(f.shell("echo $0"), "sh\n")
	c := f.shell("echo $PATH $DYLD_LIBRARY_PATH")
	c.Env = []string{"PATH=/nowhere", "DYLD_LIBRARY_PATH=/a b"}
	f.prints(c, "/nowhere /a b\n")

	c = f.shell("")
	c.Args, c.Inputs = []string{"run"}, []process.Input{{Path: "run", Source: f.write("ws/run", "#!/no/such/program\n")}}
	if r := f.fails(c); r.ExitCode != 127 || string(r.Output) != "cannot run run: no such file or directory\n" {
		t.Errorf("exit %d: %q", r.ExitCode, r.Output)
	}
	if r := f.fails(f.shell("echo mine; exit 71")); r.ExitCode != 71 || string(r.Output) != "mine\n" {
		t.Errorf("exit %d: %q", r.ExitCode, r.Output)
	}
}

func TestSeatbeltRunsAnApplication(t *testing.T) {
	f := seatbeltFixture(t, sandbox.Default)
	f.write("apps/Kit.app/Contents/Resources/greeting", "hello\n")
	kit := f.write("apps/Kit.app/Contents/MacOS/Kit", "#!/bin/sh\nread word < ${0%/*}/../Resources/greeting && echo $word\n")
	wrapper := f.write("brew/kit", "#!/bin/sh\n'"+kit+"' \"$@\"\n")
	must(t, os.Symlink(kit, f.dir+"/link"))
	for _, program := range []string{kit, wrapper, f.dir + "/link", f.dir + "/apps/Kit.app", f.dir + "/apps/Kit.app/"} {
		c := f.shell("kit")
		c.Tools = append(c.Tools, f.tool("kit", program))
		if f.prints(c, "hello\n"); !slices.Contains(c.Tools[1].Files, kit) {
			t.Errorf("the key of %s lacks the real program: %q", program, c.Tools[1].Files)
		}
	}
}

func TestSeatbeltConfinesWorkers(t *testing.T) {
	f := seatbeltFixture(t, sandbox.Default)
	if got, err := f.talk("bytes", "echo"); got != "bytes" || err != nil || f.Weakness() != "" {
		t.Errorf("got %q, %v, weakness %q", got, err, f.Weakness())
	}
}

func TestSeatbeltFallsBackForOneCommandsProfile(t *testing.T) {
	f := seatbeltFixture(t, sandbox.Default)
	if f.fails(f.shell("echo sandbox-exec: data object length 70000 exceeds maximum; exit 65")); f.Weakness() != "" {
		t.Errorf("a command talked its way out of the sandbox: %s", f.Weakness())
	}
	if r := f.fails(f.shell("echo kit: Operation not permitted; exit 1")); !strings.Contains(fmt.Sprint(r.Advice), backendVariable+"=staged") {
		t.Errorf("advice %q", r.Advice)
	}
	c := f.shell("cat pkg/a.txt", "cat")
	tool := *c.Tools[len(c.Tools)-1]
	tool.Files = slices.Clone(tool.Files)
	for i := range maxProfile / 200 {
		tool.Files = append(tool.Files, f.write(fmt.Sprintf("libraries/%0200d", i), ""))
	}
	c.Tools[len(c.Tools)-1] = &tool
	if f.prints(c, "source\n"); !strings.Contains(f.Weakness(), "(no seatbelt: sandbox-exec: data object length") {
		t.Errorf("weakness %q", f.Weakness())
	}
	f.fails(f.shell("read line < " + f.write("hidden", "text\n")))
}

func TestSeatbeltFallsBackAndSaysWhy(t *testing.T) {
	for _, c := range []struct{ program, variable, want string }{
		{"nested-sandbox-exec", "", "(no seatbelt: sandbox-exec: sandbox_apply: Operation not permitted)"},
		{"lax-sandbox-exec", "", "(no seatbelt: a hidden file could be read)"},
		{"absent", "", "(no seatbelt: there is no /no/sandbox-exec)"},
		{"sandbox-exec", "staged", "(" + backendVariable + "=staged)"},
	} {
		t.Setenv(backendVariable, c.variable)
		f := standInFixture(t, sandbox.Default, c.program)
		if c.program == "absent" {
			f.UseSeatbelt("/no/sandbox-exec")
		}
		f.prints(f.shell("cat pkg/a.txt", "cat"), "source\n")
		if got, err := f.talk("bytes", "echo"); got != "bytes" || err != nil {
			t.Errorf("%s: a worker gave %q, %v", c.program, got, err)
		}
		backend, err := f.Backend()
		if got := f.Weakness(); err != nil || backend != "staged" || !strings.Contains(got, c.want) || !strings.Contains(got, "built-in cookers") {
			t.Errorf("%s: backend %q, %v, weakness %q", c.program, backend, err, got)
		}
	}
	t.Setenv(backendVariable, "landlock")
	if _, err := standInFixture(t, sandbox.Default, "sandbox-exec").Backend(); err == nil || !strings.Contains(err.Error(), "one of seatbelt, staged") {
		t.Errorf("got %v", err)
	}
}
