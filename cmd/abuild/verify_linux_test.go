package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/abuild/abuild/cmd/abuild/internal/verify"
	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/testenv"
)

// newVerifyTrial has a temporary folder of its own.
func newVerifyTrial(t *testing.T, archive string) *trial {
	t.Parallel()
	w := newTrial(t, archive)
	w.must(os.Mkdir(w.path("../tmp"), 0o755))
	w.env = []string{"TMPDIR=" + w.path("../tmp")}
	return w
}

func (b *trialBuild) verified() (r verified) {
	b.Helper()
	b.must(json.Unmarshal([]byte(b.stdout.String()), &r))
	return r
}

// leftNothing requires that there is no cache, output or temporary file.
func (w *trial) leftNothing() {
	w.Helper()
	left, _ := filepath.Glob(w.path("../tmp/*"))
	for _, name := range []string{w.cache, w.path("abuild-out")} {
		if _, err := os.Lstat(name); err == nil {
			left = append(left, name)
		}
	}
	if len(left) > 0 {
		w.Errorf("verify left %q", left)
	}
}

func TestVerifyNamesEachCause(t *testing.T) {
	w := newVerifyTrial(t, `
-- tools/stamp.star --
def _stamped(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.run_shell(outputs = [out], tools = ["date"], command = "date '+built at %s' > " + out.path)
    return [ctx.asset(file = out, type = "text")]

stamped = rule(implementation = _stamped)

def _litter(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(outputs = [out], command = "cd %s; : > same; : > mask$(umask)" % out.path)
    return [DefaultInfo(files = depset([out]))]

litter = rule(implementation = _litter)
-- ASSETS --
load("//tools:stamp.star", "litter", "stamped")
pak(name = "all", assets = [":credits", ":copied"])
raw(name = "copied", srcs = ["a_copy.txt", "steady.txt"])
genrule(name = "a_copy", srcs = [":credits"], outs = ["a_copy.txt"], tools = ["cat"], cmd = "cat $< > $@")
stamped(name = "credits")
genrule(name = "folder", outs = ["folder.txt"], cmd = "pwd > $@")
genrule(name = "random", outs = ["zero.bin", "random.bin"], tools = ["head"],
    cmd = "set -- $(OUTS); head -c 70000 /dev/zero > $$1; head -c 70000 /dev/zero > $$2; head -c 32 /dev/urandom >> $$2")
genrule(name = "steady", outs = ["steady.txt"], tools = ["date"], cmd = "date -d @$$SOURCE_DATE_EPOCH > $@")
litter(name = "litter")
`)
	b := w.fails("verify", "//:all", "//:folder", "//:random", "//:litter", "--keep", "../kept")
	b.says("ASSETS:5: //:credits (rule stamped, action ", "is not reproducible: credits.txt differs at offset 1", `first:  "`, "litter/mask0022 was made only by the first build")
	var got []string
	for _, d := range b.verified().Differences {
		if got = append(got, d.Label+" "+d.Rule+" "+d.Output); d.Offset == nil {
			continue
		}
		first, second := w.read(d.Kept+"/first"+filepath.Ext(d.Output)), w.read(d.Kept+"/second"+filepath.Ext(d.Output))
		if at := *d.Offset; first[:at] != second[:at] || first[at] == second[at] || d.Label == "//:random" && at < 70000 {
			t.Errorf("%s does not first differ at %d", d.Output, at)
		}
	}
	want := []string{"//:credits stamped credits.txt", "//:folder genrule folder.txt", "//:random genrule random.bin", "//:litter litter litter/mask0022"}
	if !slices.Equal(got, want) {
		t.Errorf("the causes are %q, want %q", got, want)
	}
	w.leftNothing()
}

func TestVerifyVariesAndPasses(t *testing.T) {
	testenv.Program(t, "glslangValidator")
	w := newVerifyTrial(t, `
-- abuild.toml --
cache_dir = "abuild-out/cache"
-- art/ASSETS --
pak(name = "all", assets = glob(["*.png", "*.frag"]), compression = "zstd")
-- art/flat.frag --
#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1); }
`)
	w.picture("art/leaves.png", "leaves")
	w.must(os.Symlink("../..", w.path("art/above"))) // No pattern follows it, wherever the workspace seems to be.
	w.write("../other/ASSETS", `pak(name = "other")`)
	r := w.build("verify", "-C", "art", "...", "-j", "2").verified()
	x, y := r.Builds[0], r.Builds[1]
	if x.Folder == y.Folder || x.Jobs == y.Jobs || x.Locale == y.Locale || x.TimeZone == y.TimeZone || x.Umask == y.Umask || y.Vector || codec.Vector && !x.Vector {
		t.Errorf("a condition was not varied: %+v", r.Builds)
	}
	if r.Actions < 3 {
		t.Errorf("only %d actions were compared", r.Actions)
	}
	w.leftNothing()
}

func TestVerifyIsStrictAndSaysWhatToAdd(t *testing.T) {
	w := newVerifyTrial(t, `
-- ASSETS --
genrule(name = "system", outs = ["system.txt"], tools = ["cat"], cmd = "cat /etc/os-release > $@")
`)
	w.write("abuild.toml", "sandbox = \"default\"\n")
	if r := w.fails("verify", ":system").says("/etc/os-release is hidden", "dirs = [").verified(); len(r.Builds) != 1 {
		t.Errorf("%d builds, though the first failed", len(r.Builds))
	}
	w.leftNothing()
	w.fails(":system", "--manifest", "m.json").says("/etc/os-release is hidden")
	if _, err := os.Stat(w.path("m.json")); err == nil {
		t.Error("a failed build wrote a manifest")
	}
	w.build(":system")
}

const gatedWorkspace = `
-- ASSETS --
genrule(name = "copy", srcs = ["in.txt"], outs = ["copy.txt"], tools = ["cat"], cmd = "cat $< > $@")
genrule(name = "slow", srcs = ["copy.txt"], outs = ["slow.txt"], cmd = "CONNECT; cat $< > $@", GATED)
-- in.txt --
old
`

func TestVerifyInterrupted(t *testing.T) {
	w := newVerifyTrial(t, gatedWorkspace)
	g := w.newGate()
	// A terminal signals the whole group, and a CI runner may signal only abuild.
	for _, sign := range []int{-1, 1} {
		b := w.start("verify", ":slow")
		command := g.arrival()
		w.must(syscall.Kill(sign*b.cmd.Process.Pid, syscall.SIGINT))
		if b.wait().status != exitInterrupted {
			t.Errorf("status %d\n%s", b.status, &b.stderr)
		}
		command.Close()
		w.leftNothing()
	}
}

func TestVerifyTellsAnEditFromAFault(t *testing.T) {
	w := newVerifyTrial(t, gatedWorkspace)
	g := w.newGate()
	b := w.start("verify", ":slow")
	g.arrival().Close()
	second := g.arrival()
	w.write("in.txt", "new\n")
	g.open()
	second.Close()
	if b.wait().says("in.txt: this source was changed between the two builds"); b.status != exitFailed || len(b.verified().Differences) > 0 {
		t.Errorf("status %d\n%s", b.status, &b.stdout)
	}
}

type verified struct {
	OK bool
	verify.Result
	Errors diag.List
}
