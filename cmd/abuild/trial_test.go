//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/internal/testenv"
)

// trial is a workspace, with a cache and room for tools beside it, that the real
// command builds.
type trial struct {
	*testing.T
	dir, cache string
	program    string
	env        []string
	user       *syscall.Credential
}

// newTrial fills a workspace from a txtar archive.
func newTrial(t *testing.T, archive string) *trial {
	dir, err := os.MkdirTemp("", "trial") // Unlike t.TempDir, it can be opened to another user.
	w := &trial{T: t, program: "abuild"}
	w.must(err)
	t.Cleanup(func() { w.must(os.RemoveAll(dir)) })
	w.dir, err = filepath.EvalSymlinks(dir)
	w.must(err)
	w.cache = w.path("../cache")
	w.write("abuild.toml", "")
	for _, f := range txtar.Parse([]byte(archive)).Files {
		w.write(f.Name, string(f.Data))
	}
	return w
}

func (w *trial) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *trial) path(name string) string { return filepath.Join(w.dir, "ws", name) }

func (w *trial) write(name, text string) {
	w.Helper()
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(text), mode))
}

func (w *trial) read(name string) string {
	w.Helper()
	data, err := os.ReadFile(w.path(name))
	w.must(err)
	return string(data)
}

// picture copies an image of the repository's testdata into the workspace.
func (w *trial) picture(name, from string) {
	w.Helper()
	data, err := os.ReadFile(testenv.Repo("testdata", "images", from+".png"))
	w.must(err)
	w.write(name, string(data))
}

func (w *trial) link(name, target string) {
	w.Helper()
	_ = os.Remove(w.path(name))
	w.must(os.Symlink(target, w.path(name)))
}

// copyProgram has the trial run its own copy of abuild, as edit leaves it.
func (w *trial) copyProgram(edit func([]byte) []byte) {
	w.Helper()
	self, err := os.Executable()
	w.must(err)
	data, err := os.ReadFile(self)
	w.must(err)
	w.program = filepath.Join(w.dir, "abuild")
	// A process forked while the file is open for writing would keep it from running.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	w.must(os.WriteFile(w.program, edit(data), 0o755))
}

// trialBuild is one run of the command.
type trialBuild struct {
	*trial
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	status         int
	OK             bool
	Ran            []struct{ Label, Kind, Reason string }
}

type lockedBuffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}

const trialOut = "abuild-out/linux/"

func (w *trial) start(args ...string) *trialBuild {
	w.Helper()
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--platform") }) {
		args = append(args, "--platform=linux")
	}
	b := &trialBuild{trial: w, cmd: exec.CommandContext(w.Context(), w.program, append(args, "--json")...)}
	b.cmd.Dir, b.cmd.Stdout, b.cmd.Stderr = w.path(""), &b.stdout, &b.stderr
	b.cmd.Env = slices.Concat(os.Environ(), []string{"ABUILD_CACHE_DIR=" + w.cache}, w.env)
	b.cmd.SysProcAttr = &syscall.SysProcAttr{Credential: w.user, Setpgid: true}
	w.must(b.cmd.Start())
	return b
}

func (b *trialBuild) wait() *trialBuild {
	b.Helper()
	_ = b.cmd.Wait()
	if b.status = b.cmd.ProcessState.ExitCode(); b.status >= 0 && json.Unmarshal([]byte(b.stdout.String()), b) != nil {
		b.Fatalf("%q: status %d and no JSON:\n%s%s", b.cmd.Args, b.status, &b.stdout, &b.stderr)
	}
	if text := b.stderr.String(); strings.Contains(text, "goroutine ") || strings.Contains(text, "DATA RACE") {
		b.Fatalf("%q printed a Go stack:\n%s", b.cmd.Args, text)
	}
	return b
}

func (b *trialBuild) succeeds() *trialBuild {
	if b.Helper(); b.wait().status != 0 || !b.OK {
		b.Fatalf("%q: status %d\n%s", b.cmd.Args, b.status, &b.stderr)
	}
	return b
}

func (w *trial) build(args ...string) *trialBuild {
	w.Helper()
	return w.start(args...).succeeds()
}

func (w *trial) fails(args ...string) *trialBuild {
	w.Helper()
	b := w.start(args...).wait()
	if b.status != exitFailed || b.OK {
		w.Fatalf("%q: status %d, want a failure\n%s", args, b.status, &b.stderr)
	}
	return b
}

// says requires each text on standard error.
func (b *trialBuild) says(texts ...string) *trialBuild {
	b.Helper()
	for _, text := range texts {
		if !strings.Contains(b.stderr.String(), text) {
			b.Errorf("%q does not say %q:\n%s", b.cmd.Args, text, &b.stderr)
		}
	}
	return b
}

// ran requires that these labels, and no others, had actions run.
func (b *trialBuild) ran(labels ...string) *trialBuild {
	b.Helper()
	var got []string
	for _, step := range b.Ran {
		got = append(got, step.Label)
	}
	if !slices.Equal(got, slices.Sorted(slices.Values(labels))) {
		b.Errorf("%q ran %+v, want %q", b.cmd.Args, b.Ran, labels)
	}
	return b
}

func (w *trial) gives(output, want string) {
	if w.Helper(); w.read(trialOut+output) != want {
		w.Errorf("%s is %.200q, want %.200q", output, w.read(trialOut+output), want)
	}
}

// fork copies the sources to a new folder with an empty cache.
func (w *trial) fork() *trial {
	w.Helper()
	other := newTrial(w.T, "")
	w.must(os.RemoveAll(other.path("")))
	w.must(os.CopyFS(other.path(""), os.DirFS(w.path(""))))
	w.must(os.RemoveAll(other.path("abuild-out")))
	return other
}

// isClean requires that an output is what a clean build of the label gives.
func (w *trial) isClean(label, output string) {
	w.Helper()
	clean := w.fork()
	clean.build(label)
	w.gives(output, clean.read(trialOut+output))
}

// cached returns the files below a folder of the cache.
func (w *trial) cached(folder string) (paths []string) {
	w.Helper()
	w.must(filepath.WalkDir(filepath.Join(w.cache, "v1", folder), func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// patience bounds waits for what must happen, so that a fault is no hang.
const patience = time.Minute

func (w *trial) eventually(what string, holds func() bool) {
	w.Helper()
	for end := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			w.Fatal("it never came about that " + what)
		}
	}
}

// gate is a loopback server of the test's own, at which a command waits to be let on.
type gate struct {
	*trial
	listener *net.TCPListener
}

// newGate replaces CONNECT in the root ASSETS file with a command that waits at the
// gate, and GATED with the attributes that allow it to.
func (w *trial) newGate() gate {
	testenv.Program(w, "bash")
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	w.must(err)
	w.Cleanup(func() { listener.Close() })
	w.write("ASSETS", strings.NewReplacer(
		"CONNECT", fmt.Sprintf("bash -c 'exec 3< /dev/tcp/127.0.0.1/%d || exit; read <&3; true'", listener.Addr().(*net.TCPAddr).Port),
		"GATED", `tools = ["bash", "cat"], tags = ["requires-network"]`,
	).Replace(w.read("ASSETS")))
	return gate{w, listener}
}

// arrival waits for a command, which goes on when the connection is closed.
func (g gate) arrival() net.Conn {
	g.Helper()
	g.must(g.listener.SetDeadline(time.Now().Add(patience)))
	conn, err := g.listener.Accept()
	g.must(err)
	return conn
}

// open lets every command through from now on.
func (g gate) open() {
	g.must(g.listener.SetDeadline(time.Time{}))
	go func() {
		for conn, err := g.listener.Accept(); err == nil; conn, err = g.listener.Accept() {
			conn.Close()
		}
	}()
}
