package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const isolationWorkspace = `
-- ASSETS --
genrule(name = "good", srcs = ["a.txt"], outs = ["good.txt"], cmd = "cat $< > $@", tools = ["cat"])
genrule(name = "file", srcs = ["a.txt"], outs = ["file.txt"], cmd = "cat $< secret.txt > $@", tools = ["cat"])
genrule(name = "absolute", outs = ["absolute.txt"], cmd = "cat ROOT/secret.txt > $@", tools = ["cat"])
genrule(name = "tool", srcs = ["a.txt"], outs = ["tool.txt"], cmd = "cat $< > $@")
genrule(name = "tool_path", srcs = ["a.txt"], outs = ["tool_path.txt"], cmd = "/bin/cat $< > $@")
genrule(name = "write", srcs = ["a.txt"], outs = ["write.txt"], cmd = "echo more >> $<; echo > $@")
genrule(name = "write_generated", srcs = [":good"], outs = ["wg.txt"], cmd = "echo more >> $<; echo > $@")
genrule(name = "connect", outs = ["connect.txt"], cmd = "CONNECT; echo > $@", tools = ["bash"])
genrule(name = "allowed", outs = ["allowed.txt"], cmd = "CONNECT; echo > $@", GATED)
genrule(name = "system", outs = ["system.txt"], cmd = "cat /etc/os-release > $@", tools = ["cat"])
-- a.txt --
source
-- secret.txt --
secret
`

func newIsolationTrial(t *testing.T) *trial {
	w := newTrial(t, isolationWorkspace)
	w.write("ASSETS", strings.Replace(w.read("ASSETS"), "ROOT", w.path(""), 1))
	w.newGate().open()
	return w
}

// needsIsolation skips where the machine has no backend that hides anything.
func (w *trial) needsIsolation(first *trialBuild) {
	if text := first.stderr.String(); strings.Contains(text, "warning: ") && !strings.Contains(text, "under Landlock") {
		w.Skip(text)
	}
}

func (w *trial) becomeNobody() {
	if os.Geteuid() != 0 {
		w.Skip("the other cases have run as a user who is not root")
	}
	const nobody = 65534
	w.copyProgram(func(same []byte) []byte { return same })
	w.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	w.must(filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) }))
}

func TestACommandGetsOnlyWhatItDeclares(t *testing.T) {
	for _, backend := range []string{"namespaces", "landlock"} {
		for _, variant := range []string{"default", "strict", "nobody"} {
			t.Run(backend+"/"+variant, func(t *testing.T) {
				t.Parallel()
				w := newIsolationTrial(t)
				w.env = []string{"ABUILD_SANDBOX_BACKEND=" + backend}
				if variant == "nobody" {
					w.becomeNobody()
				} else {
					w.write("abuild.toml", `sandbox = "`+variant+`"`)
				}
				first := w.build(":good", ":allowed")
				w.needsIsolation(first)
				if backend == "landlock" {
					first.says("commands ran under Landlock")
				}
				w.fails(":file").says("ASSETS:2:", "secret.txt is in the workspace, but is not declared: add it to `srcs`")
				w.fails(":absolute").says("add secret.txt to `srcs`")
				w.fails(":tool").says("add \"cat\" to `tools`")
				w.fails(":tool_path").says("/bin/cat", "`tools`")
				w.fails(":write").says("a.txt is an input", "write to a path in `outs`")
				w.fails(":write_generated").says("out/good.txt is an input", "write to a path in `outs`")
				w.fails(":connect").says(`execution_requirements = {"requires-network": "1"}`)
				if variant == "strict" {
					w.fails(":system").says("os-release is hidden")
				} else {
					w.build(":system")
				}
				w.must(os.RemoveAll(w.path("abuild-out")))
				w.build(":good").ran().gives("good.txt", "source\n")
				if w.read("a.txt") != "source\n" {
					t.Error("a command changed a source")
				}
			})
		}
	}
}

func TestAWeakerSandboxLeavesNothingForAStrongerOne(t *testing.T) {
	t.Parallel()
	w := newIsolationTrial(t)
	w.needsIsolation(w.build(":system"))
	w.fails(":system", "--sandbox=strict")
	w.build(":absolute", ":connect", ":tool_path", "--sandbox=off").gives("absolute.txt", "secret\n")
	w.fails(":absolute")
	w.fails(":write", "--sandbox=off")
	if w.read("a.txt") != "source\n" {
		t.Error("with no sandbox, a command changed a source")
	}
}

func TestAToolInAHomeFolder(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
genrule(name = "plain", outs = ["plain.txt"], cmd = "true > $@")
genrule(name = "greet", outs = ["greet.txt"], cmd = "greet > $@", tools = ["greet"])
`)
	home := w.path("../home")
	w.write("../home/kit/bin/greet", "#!/bin/sh\n. "+home+"/words/greeting\necho $greeting\n")
	w.write("../home/words/greeting", "greeting=hello\n")
	w.env = []string{"HOME=" + home, "PATH=" + home + "/kit/bin:" + os.Getenv("PATH")}
	w.needsIsolation(w.build(":plain"))

	// The error shows the tool to write, and that works.
	_, advice, _ := strings.Cut(w.fails(":greet").says("`tool(").stderr.String(), "`tool(")
	advice, _, _ = strings.Cut(advice, "`")
	w.write("ASSETS", "tool("+advice+"\n"+`genrule(name = "g", outs = ["greet.txt"], cmd = "greet > $@", tools = [":greet"])`)
	w.build(":g").gives("greet.txt", "hello\n")
	w.write("../home/words/greeting", "greeting=howdy\n")
	w.build(":g", "--sandbox=strict").gives("greet.txt", "howdy\n")
	w.build(":g").gives("greet.txt", "howdy\n")
}
