//go:build amd64 || arm64

package sandbox_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/sandbox"
)

const backendVariable = "ABUILD_SANDBOX_BACKEND"

// isolation is what every backend on Linux must do.
var isolation = []struct {
	name string
	test func(f *fixture)
}{
	{"sources are hidden", func(f *fixture) {
		f.fails(f.shell("cat pkg/secret.txt", "cat"), "pkg/secret.txt", "`srcs`")
		f.fails(f.shell("cat "+f.workspace+"/pkg/secret.txt", "cat"), "pkg/secret.txt", "`srcs`")
		f.fails(f.shell("ls "+f.workspace+"/pkg", "ls"))
		f.fails(f.shell("cat "+f.cache+"/blob", "cat"))
		f.fails(f.shell("cat /proc/$PPID/root"+f.workspace+"/pkg/secret.txt", "cat"))
		f.prints(f.shell("echo pkg/* out/pkg/*"), "pkg/a.txt out/pkg/gen.txt\n")
	}},
	{"home is hidden", func(f *fixture) {
		f.Setenv("HOME", filepath.Dir(f.write("home/.netrc", "password")))
		f.fails(f.shell("cat "+f.dir+"/home/.netrc", "cat"))
	}},
	{"hidden under a visible folder", func(f *fixture) {
		f.write("data/table", "visible\n")
		for path, visible := range map[string]bool{"data/table": true, "ws/pkg/secret.txt": false, "cache/blob": false} {
			c := f.shell("cat " + f.dir + "/" + path)
			if c.Tools = append(c.Tools, f.tool("cat", "cat", f.dir)); visible {
				f.prints(c, "visible\n")
			} else {
				f.fails(c)
			}
		}
	}},
	{"inputs are read-only", func(f *fixture) {
		big := f.write("cache/big", "")
		must(f, os.Truncate(big, 17<<20))
		for _, source := range []string{f.workspace + "/pkg/a.txt", big} {
			before, err := os.Stat(source)
			must(f, err)
			for _, input := range []string{"pkg/in", "out/pkg/in"} {
				for _, script := range []string{"echo x >> %s", "rm -f %s", "mv %s out/pkg/b.txt", "chmod 0 %s", "touch %s"} {
					c := f.shell(fmt.Sprintf(script, input), "rm", "mv", "chmod", "touch")
					c.Inputs = append(c.Inputs, process.Input{Path: input, Source: source})
					f.fails(c, input+" is an input", "`outs`")
				}
			}
			after, err := os.Stat(source)
			must(f, err)
			if after.Sys().(*syscall.Stat_t).Ctim != before.Sys().(*syscall.Stat_t).Ctim {
				f.Errorf("the ctime of %s moved", source)
			}
		}
	}},
	{"nothing else is writable", func(f *fixture) {
		for _, path := range []string{"new.txt", "pkg/new.txt", f.workspace + "/new.txt"} {
			f.fails(f.shell("echo x > "+path), path, "`outs`")
		}
		c := f.shell("echo x > " + f.dir + "/data/new.txt")
		c.Tools = append(c.Tools, f.tool("cat", "cat", filepath.Dir(f.write("data/table", ""))))
		f.fails(c)
	}},
	{"programs must be declared", func(f *fixture) {
		cat := testenv.Program(f, "cat")
		f.fails(f.shell("cat pkg/a.txt"), `"cat"`, "`tools`")
		f.fails(f.shell(cat+" pkg/a.txt"), `"cat"`, "`tools`")
		f.fails(f.shell("/usr/bin/env cat pkg/a.txt"), `"cat"`, "`tools`")
		f.prints(f.shell(cat+" pkg/a.txt; /bin/sh -c 'cat pkg/a.txt'", "cat"), "source\nsource\n")
		f.fails(f.shell("cat pkg/a.txt"))
	}},
	{"interpreters of inputs must be declared", func(f *fixture) {
		for _, line := range []string{"#!" + testenv.Program(f, "cat"), "#!/usr/bin/env cat"} {
			c := f.shell("")
			c.Args, c.Inputs = []string{"run"}, []process.Input{{Path: "run", Source: f.write("ws/run", line+"\n")}}
			f.fails(c, `"cat"`, "`tools`")
			c.Tools = append(c.Tools, f.tool("cat", "cat"))
			f.prints(c, line+"\n")
		}
	}},
	{"an installed tool finds its files", func(f *fixture) {
		f.Setenv("HOME", f.dir+"/home")
		f.write("home/kit/share/greeting", "hello\n")
		f.write("home/kit/libexec/helper", "#!/bin/sh\nread word < ${0%/*}/../share/greeting && echo $word\n")
		other := f.write("home/kit/bin/other", "#!/bin/sh\n")
		kit := f.tool("kit", f.write("home/kit/bin/kit", "#!/usr/bin/env sh\n${0%/*}/../libexec/helper\n"))
		c := f.shell("kit")
		c.Tools = append(c.Tools, kit)
		f.prints(c, "hello\n")
		c.Args[2] = other
		f.fails(c, fmt.Sprintf(`tool(name = "other", program = %q)`, other))
	}},
	{"what a wrapper runs must be declared", func(f *fixture) {
		cat := testenv.Program(f, "cat")
		c := f.shell("cat pkg/a.txt")
		c.Tools = append(c.Tools, f.tool("cat", f.write("loose/cat", "#!/bin/sh\ndir="+filepath.Dir(cat)+"\nexec $dir/cat $1")))
		f.fails(c, fmt.Sprintf(`tool(name = "other_cat", program = %q)`, cat))
		c.Tools = append(c.Tools, f.tool("other_cat", cat))
		f.prints(c, "source\n")
	}},
	{"a wrapper runs the namesake that it names in full", func(f *fixture) {
		c := f.shell("cat pkg/a.txt")
		c.Tools = append(c.Tools, f.tool("cat", f.write("loose/cat", "#!/bin/sh\nexec "+testenv.Program(f, "cat")+" $1")))
		f.prints(c, "source\n")
	}},
	{"a loose tool must declare its files", func(f *fixture) {
		f.write("loose/table", "hello\n")
		program := f.write("loose/show", "#!/bin/sh\nread word < ${0%/*}/table && echo $word\n")
		c := f.shell("show")
		c.Tools = append(c.Tools, f.tool("show", program))
		f.fails(c, fmt.Sprintf(`tool(name = "show", program = %q, dirs = [%q])`, program, f.dir+"/loose"))
		c.Tools[1] = f.tool("show", program, f.dir+"/loose")
		f.prints(c, "hello\n")
	}},
	{"a tool in the workspace shows no sources", func(f *fixture) {
		f.write("ws/kit/share/table", "hello\n")
		c := f.shell("kit")
		c.Tools = append(c.Tools, f.tool("kit", f.write("ws/kit/bin/kit", "#!/bin/sh\nread word < ${0%/*}/../share/table\n")))
		f.fails(c, "kit/share/table")
	}},
	{"a replaced tool is the one that runs", func(f *fixture) {
		for _, version := range []string{"1", "2"} {
			must(f, os.Rename(f.write("loose/next", "#!/bin/sh\necho "+version), f.dir+"/loose/tool"))
			f.prints(&process.Command{Args: []string{"tool"}, Tools: []*program.Tool{f.tool("tool", f.dir+"/loose/tool")}}, version+"\n")
		}
	}},
	{"strict hides the system", func(f *fixture) {
		const script = "test -s /etc/os-release && cat /etc/os-release > /dev/null"
		f.prints(f.shell(script, "cat"), "")
		f.open(sandbox.Strict)
		f.fails(f.shell(script, "cat"))
		f.prints(f.shell("cat pkg/a.txt > out/pkg/b.txt", "cat"), "source\n")
	}},
	{"devices and capabilities", func(f *fixture) {
		f.prints(f.shell("head -c 3 /dev/urandom > /dev/null; head -c 1 /dev/zero; echo a > /dev/stderr", "head"), "\x00a\n")
		f.prints(f.shell("umask; grep -E '^Cap(Prm|Eff)' /proc/self/status", "grep"),
			"0022\nCapPrm:\t0000000000000000\nCapEff:\t0000000000000000\n")
	}},
	{"the network must be declared", func(f *fixture) {
		self, err := os.Executable()
		must(f, err)
		short, err := os.MkdirTemp("", "s")
		must(f, err)
		defer os.RemoveAll(short)
		for _, at := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", "@" + short}, {"unix", short + "/socket"}} {
			listener, err := net.Listen(at[0], at[1])
			must(f, err)
			defer listener.Close()
			c := &process.Command{Args: []string{"self", "dial", at[0], listener.Addr().String()}, Tools: []*program.Tool{f.tool("self", self)}}
			f.fails(c, "requires-network")
			if !filepath.IsAbs(at[1]) {
				c.Network = true
				f.prints(c, "")
			}
		}
	}},
}

func init() {
	roles["dial"] = func(args []string) error {
		_, err := net.Dial(args[0], args[1])
		return err
	}
}

// eachBackend runs a test under namespaces, and under Landlock.
func eachBackend(t *testing.T, test func(f *fixture)) {
	for _, backend := range []string{"namespaces", "landlock"} {
		t.Run(backend, func(t *testing.T) { test(backendFixture(t, backend)) })
	}
}

func backendFixture(t *testing.T, backend string) *fixture {
	t.Setenv(backendVariable, backend)
	f := newFixture(t, sandbox.Default)
	f.prints(f.shell(":"), "")
	if strings.Contains(f.Weakness(), "no "+backend) {
		testenv.Missing(t, "%s", f.Weakness())
	}
	return f
}

func TestIsolation(t *testing.T) {
	for _, c := range append(isolation, behaviour...) {
		t.Run(c.name, func(t *testing.T) { eachBackend(t, c.test) })
	}
}

// Root runs the tests again as nobody; other users have already run them so.
func TestAsAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("not root")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "nobody")
	must(t, err)
	defer os.RemoveAll(dir)
	binary, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.WriteFile(dir+"/test", binary, 0o755))
	must(t, os.Chown(dir, nobody, nobody))
	cmd := exec.Command(dir+"/test", "-test.v", "-test.run", "^Test(Isolation|NothingSurvives|FixedIdentity|Worker)")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "TMPDIR=" + dir, "ABUILD_CI=" + os.Getenv("ABUILD_CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(output, []byte("--- PASS: TestIsolation")) {
		t.Fatalf("%v\n%s", err, output)
	}
	if bytes.Contains(output, []byte("--- SKIP")) {
		t.Skipf("%s", output)
	}
}

func TestRootReadsAnotherUsersCheckout(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("not root")
	}
	eachBackend(t, func(f *fixture) {
		must(f, os.Chown(f.workspace, 4321, 4321))
		must(f, os.Chmod(f.workspace, 0o700))
		f.prints(f.shell("cat pkg/a.txt", "cat"), "source\n")
	})
}

func TestFixedIdentity(t *testing.T) {
	f := backendFixture(t, "namespaces")
	for range 2 {
		f.prints(f.shell("pwd; id -u; id -gn; uname -n; echo $PATH $TMPDIR; stat -c '%Y %a' pkg/a.txt", "id", "uname", "stat"),
			"/abuild/work\n1000\nabuild\nabuild\n/abuild/bin /tmp\n315532800 644\n")
	}
	f.prints(f.shell(`set -- /proc/[0-9]*; echo $#`), "1\n")
	if f.Weakness() != "" {
		t.Errorf("weakness %q", f.Weakness())
	}
}

func TestWeakness(t *testing.T) {
	for backend, want := range map[string]string{"landlock": "under Landlock", "staged": "nothing kept them"} {
		if got := backendFixture(t, backend).Weakness(); !strings.Contains(got, want) {
			t.Errorf("%s: weakness %q lacks %q", backend, got, want)
		}
	}
}

// The limit that this lowers is that of a user namespace made for the test.
func TestFallsBackWhereNamespacesAreForbidden(t *testing.T) {
	if os.Getenv("OWN_NAMESPACE") != "" {
		must(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
		f := newFixture(t, sandbox.Default)
		f.fails(f.shell("cat "+f.workspace+"/pkg/secret.txt", "cat"))
		if !strings.Contains(f.Weakness(), "under Landlock (no namespaces: ") {
			t.Errorf("weakness %q", f.Weakness())
		}
		return
	}
	backendFixture(t, "landlock")
	backendFixture(t, "namespaces")
	cmd := exec.Command("/proc/self/exe", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "OWN_NAMESPACE=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// More inputs than are copied, in a folder of sources and among the outputs.
func TestFiftyThousandInputs(t *testing.T) {
	f := backendFixture(t, "namespaces")
	c := f.shell("set -- many/* out/pkg/*; echo $#; cat many/0 many/9999 out/pkg/49999", "cat")
	for i := range 50000 {
		in := process.Input{Path: fmt.Sprint("many/", i), Source: c.Inputs[0].Source}
		if i >= 49000 {
			in.Path = fmt.Sprint("out/pkg/", i)
		}
		c.Inputs = append(c.Inputs, in)
	}
	f.prints(c, "50001\nsource\nsource\nsource\n")
	f.prints(f.shell("echo * out/pkg/*"), "out pkg out/pkg/gen.txt\n")
}
