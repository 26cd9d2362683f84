package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/internal/testenv"
)

func TestWindowsBuildsTheExamplesWithoutAShell(t *testing.T) {
	t.Parallel()
	windows, linux := relaying(t, "glslangValidator", "spirv-cross", "oggenc"), launch(testenv.Abuild(t))
	ours, theirs := copyExamples(t, "linux").shrinkTextures(t), copyExamples(t, "an artist's 森").shrinkTextures(t)
	ourCache, theirCache := t.TempDir(), t.TempDir()
	build := func() []string {
		t.Helper()
		const line = "//... --platform=web --config=quick"
		got := buildPaks(t, windows, theirs.dir, theirCache, line)
		buildPaks(t, linux, ours.dir, ourCache, line).mustEqual(t, got)
		return slices.Sorted(maps.Keys(got.ran))
	}
	if ran := build(); !slices.Contains(ran, "Glslang") || !slices.Contains(ran, "SpirvCross") || !slices.Contains(ran, "Texture") {
		t.Errorf("a cold build ran %v", ran)
	}
	if ran := build(); len(ran) > 0 {
		t.Errorf("a second build ran %v", ran)
	}
	// The studio's own rule reads this file.
	for _, w := range []exampleCopy{ours, theirs} {
		w.write(t, "levels/ranger.txt", append(w.read(t, "levels/ranger.txt"), "RANGER: Mind the roots.\n"...))
	}
	if ran := build(); !slices.Contains(ran, "Write") || slices.Contains(ran, "Texture") || slices.Contains(ran, "Glslang") {
		t.Errorf("a new line of dialogue ran %v", ran)
	}

	theirs.write(t, "shaders/lit.vert", []byte("#version 450\nvoid main() { misspelt; }\n"))
	cmd := windows("//shaders", "--platform=web", "--cache-dir", theirCache)
	cmd.Dir = theirs.dir
	if out, err := cmd.CombinedOutput(); err == nil || !bytes.Contains(out, []byte("shaders/lit.vert:2: 'misspelt'")) {
		t.Errorf("a shader's error gave %v\n%s", err, out)
	}
}

// windowsTools is a workspace of commands, with a tool in bin/ and its DLL in lib/.
type windowsTools struct {
	exampleCopy
	*testing.T
	abuild, cache string
}

func onDriveZ(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

func newWindowsTools(t *testing.T) windowsTools {
	testenv.Wine(t.Context(), t) // It may skip the test, which is best done before compiling.
	w := windowsTools{exampleCopy{dir: t.TempDir()}, t, testenv.Abuild(t, "GOOS=windows"), t.TempDir()}
	archive, err := txtar.ParseFile("testdata/workspaces/windows_commands.txtar")
	orFatal(t, err)
	orFatal(t, txtar.Write(archive, w.dir))
	w.compile("lib/mark.dll", "-shared", "-DMARK=1")
	w.compile("bin/tool.exe", "-municode", "lib/mark.dll")
	for _, name := range []string{"real.exe", "python.exe"} {
		w.write(t, "bin/"+name, w.read(t, "bin/tool.exe"))
	}
	return w
}

func (w windowsTools) compile(out string, flags ...string) {
	w.write(w.T, out, nil)
	cmd := exec.Command(testenv.MinGW, append([]string{"-s", "-o", out, testenv.Repo("cmd/abuild/testdata/windows_tool.c")}, flags...)...)
	cmd.Dir = w.dir
	if said, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%v\n%s", err, said)
	}
}

func (w windowsTools) launch(args ...string) *exec.Cmd {
	cmd := testenv.Wine(w.Context(), w.T, append([]string{w.abuild}, args...)...)
	root := onDriveZ(w.dir)
	cmd.Dir, cmd.Env = w.dir, append(cmd.Env, fmt.Sprintf(`WINEPATH=%s\store;%[1]s\bin;%[1]s\lib`, root))
	return cmd
}

func TestCommandsOnWindows(t *testing.T) {
	t.Parallel()
	w := newWindowsTools(t)
	var names, many string
	for _, name := range []string{"%PATH%", "(a) & b", "-dash", "100%", "^caret", "a!b!", "a;b,c=d", "é森"} {
		w.write(t, "good/names/"+name, []byte(name+"\n"))
		names += name + "\n"
	}
	for i := range 200 {
		w.write(t, fmt.Sprintf("good/many/%060d", i), []byte{'a' + byte(i%26)})
		many += string('a' + rune(i%26))
	}
	build := func(cache string, target string) cookedPaks {
		return buildPaks(t, w.launch, w.dir, cache, target+" --platform=linux")
	}
	got := build(w.cache, "//good:*")
	for name, want := range map[string]string{
		"in a/copy.txt":    "a\n",
		"100% ^&! 森.txt":   "1:" + names,
		"a & b/quoted.txt": `out\good\a & b\x` + "\nto " + `out\good\a & b\quoted.txt` + "\n",
		"loop.txt":         names,
		"many.txt":         many,
		"lines.txt":        "1\n3\nhandled\none\ntwo\né\n",
		"batches.txt":      "a & b\ncalled\nc ^ d\ne\nf\ng\nlast\n",
		"exe.txt":          "%PATH%\na \"b\" c\\\n\n^&!\n森\n",
		"bat.txt":          "a & b\n^!x!\n森\nc d\\\n",
		"own.txt":          "a | b\n",
		"script.txt":       "x\n",
		"shell.txt":        "a & b\n森\n",
	} {
		if text := strings.ReplaceAll(string(got.files["abuild-out/linux/good/"+name]), "\r\n", "\n"); text != want {
			t.Errorf("%s has %q, want %q", name, text, want)
		}
	}

	const all = "abuild-out/linux/good/100% ^&! 森.txt"
	w.compile("lib/mark.dll", "-shared", "-DMARK=2")
	if text := build(w.cache, "//good:all").files[all]; string(text) != "2:"+names {
		t.Errorf("with a new DLL, the output is %q", text)
	}
	w.compile("lib/mark.dll", "-shared", "-DMARK=3")
	if text := build(filepath.Join(w.cache, strings.Repeat("a long folder, ", 16)+"100%"), "//good:all").files[all]; string(text) != "3:"+names {
		t.Errorf("with a cache at a long path, the output is %q", text)
	}
}

func TestCommandsThatFailOnWindows(t *testing.T) {
	t.Parallel()
	w := newWindowsTools(t)
	out, _ := w.launch("//bad:*", "-k", "--json", "--platform=linux", "--cache-dir", w.cache).Output()
	var result struct{ Errors []map[string]any }
	if err := json.Unmarshal(out, &result); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, want := range map[string]string{
		"sh":         "give it `cmd_bat`",
		"early":      "exit status 7",
		"block":      "exit status 1",
		"batch":      "failed with exit status", // Wine's `call` makes it 1.
		"crash":      "an access violation",
		"undeclared": `add "tool" to`,
		"long":       "line 2 of the batch command has 9005 characters",
		"open":       "line 1 of the batch command opens a bracket",
		"case":       "differ only in case",
		"script":     `add "python3" to`,
	} {
		if !slices.ContainsFunc(result.Errors, func(e map[string]any) bool {
			return strings.Contains(fmt.Sprint(e["message"]), `"`+name+`"`) && strings.Contains(fmt.Sprint(e), want)
		}) {
			t.Errorf("no error of %s has %q", name, want)
		}
	}
	if t.Failed() || bytes.Contains(out, []byte("went on")) {
		t.Errorf("abuild printed\n%s", out)
	}
}

// A process that a command started keeps a file locked for as long as it lives.
func TestWindowsCommandsEndWithAbuild(t *testing.T) {
	t.Parallel()
	w := newWindowsTools(t)
	assets := string(w.read(t, "stay/ASSETS"))
	await := func(what string, done func() bool) {
		for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s never happened", what)
			}
		}
	}
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		lock := filepath.Join(t.TempDir(), "lock")
		w.write(t, "stay/ASSETS", []byte(strings.ReplaceAll(assets, "LOCK", "Z:"+lock)))
		cmd := w.launch("//stay", "--platform=linux", "--cache-dir", w.cache)
		orFatal(t, cmd.Start())
		await("the command's start", func() bool { _, err := os.Stat(lock); return err == nil })
		probe := func() error { return testenv.Wine(t.Context(), t, "cmd", "/c", "type", onDriveZ(lock)).Run() }
		if probe() == nil {
			t.Fatal("the file is not locked")
		}
		orFatal(t, cmd.Process.Signal(signal))
		if exit, ok := errors.AsType[*exec.ExitError](cmd.Wait()); !ok || signal == os.Interrupt && exit.ExitCode() != exitInterrupted {
			t.Errorf("after %v, abuild ended with %v", signal, exit)
		}
		await("the end of its processes", func() bool { return probe() == nil })
	}
}
