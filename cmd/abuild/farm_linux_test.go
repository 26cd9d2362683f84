package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

// farmStudio has each kind of action that a farm runs.
const farmStudio = `
-- ASSETS --
load(":rules.star", "converted", "dialogue", "folder")
dialogue(name = "talk", src = "talk.txt")
genrule(name = "sorted", srcs = ["talk.txt", "née/empty.txt"], outs = ["sorted.txt"], cmd = "cat $(SRCS) | sort -r > $@; echo sorted it", tools = ["cat", "sort"])
genrule(name = "own", srcs = [":sorted"], outs = ["own.txt"], cmd = "$(location :shout.sh) $< > $@", tools = [":shout.sh", "tr"])
genrule(name = "seen", srcs = ["talk.txt", "shout.sh"], outs = ["seen.txt"], tools = ["env", "sort", "stat", "ls"],
        cmd = "{ pwd; env | sort; ls $$PATH $$TMPDIR; stat -c '%n %a %Y' $(SRCS); } > $@")
folder(name = "tree")
genrule(name = "listed", srcs = [":tree"], outs = ["listed.txt"], cmd = "find $< -type f | sort > $@", tools = ["find", "sort"])
converted(name = "converted")
texture(name = "leaf", src = "leaf.png")
pak(name = "all", assets = [":talk", ":leaf"])
-- rules.star --
def _dialogue(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".dlg")
    ctx.actions.run(executable = "python3", arguments = [ctx.file._compiler, ctx.file.src, out], inputs = [ctx.file._compiler, ctx.file.src], outputs = [out])
    return [ctx.asset(file = out, type = "dialogue")]
dialogue = rule(_dialogue, attrs = {"src": attr.label(allow_single_file = True), "_compiler": attr.label(default = "//:dialogue.py", allow_single_file = True)})

def _folder(ctx):
    out, none = ctx.actions.declare_directory("tree"), ctx.actions.declare_directory("none")
    ctx.actions.run_shell(outputs = [out, none], tools = ["mkdir", "chmod"], arguments = [out],
        command = 'cd $1; mkdir -p a/b; echo same > a/b/é; echo same > a.txt; : > empty; echo run > run; chmod +x run')
    return [DefaultInfo(files = depset([out]))]
folder = rule(_folder)

def _converted(ctx):
    out = ctx.actions.declare_file("converted.bin")
    ctx.actions.run_shell(outputs = [out], tools = ["base64"], arguments = [out], cooker = "texture",
        command = "echo iVBORw0KGgoAAAANSUhEUgAAAAQAAAAECAAAAACMmsGiAAAAEElEQVR4nGMQCJhwgQGVAABBFAcBPsvw1wAAAABJRU5ErkJggg== | base64 -d > $1")
    return [DefaultInfo(files = depset([out]))]
converted = rule(_converted)
-- dialogue.py --
import json, sys
json.dump(sorted({line.split(":")[0] for line in open(sys.argv[1])}), open(sys.argv[2], "w"))
-- shout.sh --
#!/bin/sh
tr a-z A-Z < "$1"
-- talk.txt --
ranger: mind the roots
fox: always
-- née/empty.txt --
`

// noLocalCommands makes every command on this machine fail. A farm's workers do not inherit it.
const noLocalCommands = "ABUILD_SANDBOX_BACKEND=none"

// patient keeps a slow machine from being taken for a fault.
const patient = "--remote-timeout=1m"

// farmNews is what a build's JSON says of a farm.
type farmNews struct {
	Remote           struct{ Fetched, Executed int }
	Warnings, Errors []struct{ File, Message, Fix string }
}

func (b *trialBuild) news() (n farmNews) {
	b.Helper()
	b.must(json.Unmarshal([]byte(b.stdout.String()), &n))
	return n
}

// ranOnFarm requires that the farm ran all but what abuild does in its own process, with no warning.
func (b *trialBuild) ranOnFarm() *trialBuild {
	b.Helper()
	want := 0
	for _, step := range b.Ran {
		if step.Kind != "Pak" && step.Kind != "Write" {
			want++
		}
	}
	if n := b.news(); n.Remote.Executed != want || want == 0 || len(n.Warnings) > 0 {
		b.Errorf("the farm ran %d of %d actions:\n%s", n.Remote.Executed, want, &b.stderr)
	}
	return b
}

func (b *trialBuild) saysOnce(text string) *trialBuild {
	if b.Helper(); strings.Count(b.stderr.String(), text) != 1 {
		b.Errorf("%q does not say %q just once:\n%s", b.cmd.Args, text, &b.stderr)
	}
	return b
}

func (w *trial) outputs() map[string]string {
	w.Helper()
	files := map[string]string{}
	w.must(filepath.WalkDir(w.path("abuild-out"), func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() || strings.HasPrefix(e.Name(), ".") {
			return err
		}
		info, err := e.Info()
		w.must(err)
		name := strings.TrimPrefix(path, w.path(""))
		files[name] = fmt.Sprint(info.Mode(), " ", w.read(name))
		return nil
	}))
	return files
}

func (w *trial) hasOutputsOf(other *trial) {
	w.Helper()
	got, want := w.outputs(), other.outputs()
	if len(got) != len(want) || len(want) == 0 {
		w.Errorf("there are %d outputs, want %d", len(got), len(want))
	}
	for name := range want {
		if got[name] != want[name] {
			w.Errorf("%s is %.600q, want %.600q", name, got[name], want[name])
		}
	}
}

func TestFarmGivesTheBytesOfALocalBuild(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	testenv.Program(t, "glslangValidator")
	local := newTrial(t, farmStudio)
	local.picture("leaf.png", "checker")
	local.write("shaders/ASSETS", `shader(name = "flat", src = "flat.frag")`)
	local.write("shaders/flat.frag", "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }\n")
	if b := local.build("//..."); strings.Contains(b.stderr.String(), "ran under") || strings.Contains(b.stderr.String(), "ran on copies") {
		local.write("ASSETS", strings.Replace(local.read("ASSETS"), "pwd; env | sort; ls $$PATH", "ls", 1)) // Those paths are not fixed here.
		local.build("//...")
	}
	studio := func(t *testing.T, url string) {
		w := local.forkFor(t)
		w.env = []string{noLocalCommands}
		w.build("//...", "--remote-executor", url, "--jobs=1", patient).ranOnFarm().says("sorted it")
		w.hasOutputsOf(local)

		second := local.forkFor(t)
		if n := second.build("//...", "--remote-executor", url, patient).cooksNothing().news(); n.Remote.Fetched == 0 {
			t.Errorf("a second checkout did not take all from the farm's cache: %+v", n)
		}
		second.hasOutputsOf(local)
	}
	t.Run("strict fake", func(t *testing.T) {
		t.Parallel()
		studio(t, reapitest.NewFake(t).URL)
	})
	t.Run("reference server", func(t *testing.T) {
		t.Parallel()
		server := reapitest.BusyReference(t)
		studio(t, server.URL)

		here := newTrial(t, "")
		here.must(os.RemoveAll(here.path("")))
		here.must(os.CopyFS(here.path(""), os.DirFS(testenv.Repo("examples"))))
		here.must(os.RemoveAll(here.path("abuild-out")))
		here.write("abuild.toml", "[config.small]\nmax_size = 64\nquality = \"fast\"\n")
		there := here.fork()
		here.build("//levels:forest", "--config=small")
		there.env = []string{noLocalCommands}
		there.build("//levels:forest", "--config=small", "--remote-executor", server.URL, patient).ranOnFarm()
		there.hasOutputsOf(here)
	})
}

// forkFor is fork, for a subtest.
func (w *trial) forkFor(t *testing.T) *trial {
	t.Helper()
	own := *w
	own.T = t
	return own.fork()
}

func TestFarmReportsAsThisMachineDoes(t *testing.T) {
	t.Parallel()
	local := newTrial(t, `
-- ASSETS --
texture(name = "torn", src = "torn.png")
model(name = "odd", src = "odd.obj")
genrule(name = "fails", outs = ["a"], cmd = "echo its own words; exit 3")
genrule(name = "overlooks", outs = ["b"], cmd = "cat undeclared.txt | cat > $@", tools = ["cat"])
-- torn.png --
not a picture
-- odd.obj --
mtllib absent.mtl
usemtl absent
v 0 0 0
v 1 0 0
v 0 1 0
f 1 2 3
f 1 1 1
-- undeclared.txt --
text
`)
	want := local.fails("//...", "--keep-going").news()
	if len(want.Errors) != 3 || len(want.Warnings) == 0 {
		t.Fatalf("this machine gives %+v", want)
	}
	fake := reapitest.NewFake(t)
	for range 2 { // The second time, no failure has been kept.
		before := len(fake.Executed())
		b := local.fork().fails("//...", "--keep-going", "--remote-executor", fake.URL, patient)
		got := b.news()
		if len(fake.Executed()) < before+3 || !slices.Equal(got.Errors, want.Errors) || !slices.Equal(got.Warnings, want.Warnings) {
			t.Errorf("with a farm: %+v\nwant %+v", got, want)
		}
		b.saysOnce("its own words")
	}
}

func TestFarmPlacement(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
genrule(name = "plain", outs = ["a"], cmd = "echo a > $@")
genrule(name = "large", outs = ["b"], cmd = "echo b > $@", exec_properties = {"Pool": "large", "Arch": "", "gpu": "1"})
genrule(name = "kept", outs = ["c"], cmd = "echo c > $@", execution_requirements = {"no-remote": "1"})
genrule(name = "unshared", outs = ["d"], cmd = "echo d > $@", tags = ["no-remote-cache"])
texture(name = "leaf", src = "leaf.png", tags = ["no-remote"])
texture(name = "small", src = "leaf.png", asset_name = "small", max_size = 4, exec_properties = {"Pool": "cooks"})
`)
	w.picture("leaf.png", "checker")
	fake := reapitest.NewFake(t)
	flags := []string{"--remote-executor", fake.URL, patient, "--remote-default-exec-properties=Pool=small", "--remote-default-exec-properties=Arch=amd64"}
	w.build(append(flags, ":kept", ":leaf")...).ran("//:kept", "//:leaf")
	if n := fake.Calls(); n > 0 {
		t.Errorf("no-remote made %d calls", n)
	}
	w.build(append(flags, ":plain", ":large", ":unshared", ":small")...).ranOnFarm()
	var platforms []string
	for _, c := range fake.Executed() {
		var text string
		for _, p := range c.GetPlatform().GetProperties() { //nolint:staticcheck // The fake has checked it against the Action's.
			text += p.GetName() + "=" + p.GetValue() + " "
		}
		platforms = append(platforms, text)
	}
	slices.Sort(platforms)
	if want := []string{"Arch=amd64 Pool=cooks ", "Arch=amd64 Pool=small ", "Arch=amd64 Pool=small ", "Pool=large gpu=1 "}; !slices.Equal(platforms, want) {
		t.Errorf("the platforms are %q, want %q", platforms, want)
	}
	w.fork().build(append(flags, ":plain", ":unshared")...).ran("//:unshared").ranOnFarm()
}

func TestFarmRefusesAnotherAbuild(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "-- ASSETS --\n"+`[genrule(name = n, outs = [n + ".txt"], cmd = "echo %s > $@" % n) for n in ["a", "b", "c", "d"]]`)
	fake := reapitest.NewFake(t)
	binary := func(edit func([]byte) []byte) string {
		other := w.fork()
		other.copyProgram(edit)
		return "--remote-binary=" + other.program
	}
	flags := []string{"//...", "--remote-executor", fake.URL, patient}
	w.fails(append(flags, "--remote-binary="+w.path("ASSETS"))...).saysOnce("ASSETS is not an abuild program")
	if n := fake.Calls("Execute"); n > 0 {
		t.Errorf("%d actions were sent", n)
	}

	// Only the worker can tell that a source was edited in place, under its old hash.
	source, err := os.ReadFile("cookers.go")
	w.must(err)
	w.fails(append(flags, binary(func(data []byte) []byte {
		return bytes.Replace(data, source, bytes.ToUpper(source), 1)
	}))...).saysOnce("has another cooker identity")

	// One for another CPU is sent, and its failure to start costs a warning.
	w.build(append(flags, binary(func(data []byte) []byte {
		data[18] = 0x2b // e_machine
		return data
	}))...).says("warning: ", "exec format error")
	w.gives("a.txt", "a\n")

	w.fork().build(":b", "--remote-executor", reapitest.NewFake(t).URL, patient, binary(func(data []byte) []byte { return append(data, 0) })).ranOnFarm()
}
