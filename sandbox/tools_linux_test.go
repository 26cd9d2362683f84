//go:build amd64 || arm64

package sandbox_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/sandbox"
)

// outside runs a program on the machine, to set a test up.
func (f *fixture) outside(name string, args ...string) {
	f.Helper()
	if output, err := exec.Command(testenv.Program(f, name), args...).CombinedOutput(); err != nil {
		f.Fatalf("%v\n%s", err, output)
	}
}

// python is a script among its inputs, for the python3 on PATH.
func (f *fixture) python(script string) *process.Command {
	c := f.shell("", "python3")
	c.Args = []string{"python3", "tools/main.py"}
	c.Inputs = append(c.Inputs, process.Input{Path: "tools/main.py", Source: f.write("ws/tools/main.py", script)})
	return c
}

// follow declares a command's last tool as the advice on its failure says.
func (f *fixture) follow(c *process.Command) {
	f.Helper()
	advice := strings.Join(f.fails(c, "dirs = [").Advice, "\n")
	var values []string
	for _, match := range regexp.MustCompile(`"([^"]*)"`).FindAllStringSubmatch(advice, -1) {
		values = append(values, match[1])
	}
	if f.Failed() {
		f.FailNow()
	}
	c.Tools[len(c.Tools)-1] = f.tool(values[0], values[1], values[2:]...)
}

func TestPython(t *testing.T) {
	eachBackend(t, func(f *fixture) {
		const script = "import json, struct\nopen('out/pkg/b.txt', 'w').write(json.dumps(struct.calcsize('<I')) + 'é')"
		f.prints(f.python(script), "4é")
		f.prints(f.python("import multiprocessing; multiprocessing.Lock()"), "")
		f.open(sandbox.Strict)
		c := f.python(script)
		f.follow(c)
		f.prints(c, "4é")
	})
}

func TestVirtualEnvironmentInTheWorkspace(t *testing.T) {
	eachBackend(t, func(f *fixture) {
		f.outside("python3", "-m", "venv", "--without-pip", f.workspace+"/.venv")
		f.outside(f.workspace+"/.venv/bin/python3", "-c", "import site; open(site.getsitepackages()[0] + '/mine.py', 'w').write('print(7)')")
		f.Setenv("PATH", f.workspace+"/.venv/bin:/usr/bin:/bin")
		c := f.python("import mine")
		f.prints(c, "7\n")
		c.Args = []string{"sh", "-c", "python3 tools/main.py"}
		f.prints(c, "7\n")

		script := f.tool("script", f.write("loose/script", "#!/usr/bin/env python3\nimport mine\n"))
		f.prints(&process.Command{Args: []string{"script"}, Tools: []*program.Tool{script}}, "7\n")

		f.open(sandbox.Strict)
		f.follow(c)
		f.prints(c, "7\n")
	})
}

// Conda installs programs so.
func TestLibrariesBesideTheProgram(t *testing.T) {
	eachBackend(t, func(f *fixture) {
		library, program := f.write("home/env/lib/libseven.so", ""), f.write("home/env/bin/seven", "#!")
		f.outside("cc", "-shared", "-fPIC", "-o", library, f.write("lib.c", "int seven(void) { return 7; }"))
		f.outside("cc", "-o", program, f.write("main.c", "int seven(void); int main(void) { return seven() - 7; }"),
			"-L"+f.dir+"/home/env/lib", "-lseven", "-Wl,-rpath,$ORIGIN/../lib")
		f.open(sandbox.Strict)
		c := f.shell("seven")
		c.Tools = append(c.Tools, f.tool("seven", program))
		f.prints(c, "")
	})
}

func TestCompilerFindsItsHelpers(t *testing.T) {
	eachBackend(t, func(f *fixture) {
		const script = "echo 'int main(void) { return 0; }' | cc -x c -o out/pkg/program - && out/pkg/program"
		f.prints(f.shell(script, "cc", "as", "ld"), "")
	})
}

func TestAdviceInEachWording(t *testing.T) {
	eachBackend(t, func(f *fixture) {
		f.write("ws/pkg/it's é.txt", "")
		f.write("ws/pkg/a b.txt", "")
		f.write("ws/tools/helper.py", "")
		for _, c := range []struct {
			command *process.Command
			want    string
		}{
			{f.shell(`cat "pkg/it's é.txt"`, "cat"), "pkg/it's é.txt is in the workspace"},
			{f.shell(`read x < "pkg/a b.txt"`), "pkg/a b.txt is in the workspace"},
			{f.shell("cd pkg && cp secret.txt $TMPDIR", "cp"), "pkg/secret.txt is in the workspace"},
			{f.shell("test -f pkg/secret.txt"), "pkg/secret.txt is in the workspace"},
			{f.shell("cat out/other/made.bin", "cat"), "out/other/made.bin is not an input"},
			{f.shell("exec sort"), `add "sort" to`},
			{f.shell("no-such-program"), "nor on this machine's PATH"},
			{f.shell("bash -c 'sort pkg/a.txt'", "bash"), `add "sort" to`},
			{f.shell("bash -c 'echo > pkg/a.txt'", "bash"), "pkg/a.txt is an input"},
			{f.shell("sed -i s/a/b/ pkg/a.txt", "sed"), "`outs`"},
			{f.shell("mkdir build", "mkdir"), "build is not an output"},
			{f.shell("pkg/a.txt"), "pkg/a.txt is not a program"},
		} {
			if r := f.fails(c.command, c.want); len(r.Advice) != 1 {
				f.Errorf("%q: advice %q", c.command.Args, r.Advice)
			}
		}
		for script, want := range map[string]string{
			"open('pkg/' + 'secret.txt')":                 "pkg/secret.txt is in the workspace",
			"open('pkg/a.txt', 'w')":                      "pkg/a.txt is an input",
			"import helper":                               "tools/helper.py is in the workspace",
			"import subprocess; subprocess.run(['sort'])": `add "sort" to`,
		} {
			f.fails(f.python(script), want)
		}
		for _, script := range []string{"cat pkg/nowhere.txt", "cat pkg/a.txt; false", "echo 'cannot open file: not found'; false"} {
			if r := f.fails(f.shell(script, "cat")); r.Advice != nil {
				f.Errorf("%s: needless advice %q", script, r.Advice)
			}
		}
	})
}
