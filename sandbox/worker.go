package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/abuild/abuild/sandbox/internal/proctree"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

const (
	roleWorker     = "worker"
	roleFreeWorker = "unconfined worker"
	roleProbe      = "probe"

	maxWorkerStderr = 16 << 10
)

// A Worker is this program, started again with nothing but its pipes.
type Worker struct {
	// Stdin and Stdout are the worker's standard input and output.
	Stdin  io.WriteCloser
	Stdout io.ReadCloser

	process *os.Process
	ended   chan struct{}
	err     error
}

// StartWorker starts this program with the given arguments. By the time that
// [Init] returns in the worker, it has lost the file system, the network and the
// starting of processes. A worker dies with its parent, and ignores the terminal's
// Ctrl-C.
func (s *Sandbox) StartWorker(args ...string) (*Worker, error) {
	if !initialized {
		return nil, errNoInit
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: self, Args: append([]string{os.Args[0]}, args...), Env: ownEnvironment(roleWorker)}
	if s.opts.Mode == Off || !s.host.confineWorker(cmd) {
		cmd.Env = ownEnvironment(roleFreeWorker)
		s.weaken("built-in cookers ran in their own processes, but nothing kept them from files or the network")
	}
	// exec.Cmd's own pipes would be closed by Wait, with replies still unread.
	stdin, toWorker, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	fromWorker, stdout, err := os.Pipe()
	if err != nil {
		toWorker.Close()
		return nil, err
	}
	defer stdout.Close()
	stderr := stage.NewCapture(maxWorkerStderr)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	release, err := proctree.StartTied(cmd)
	if errors.Is(err, syscall.ENOEXEC) {
		if cmd = emulated(cmd); cmd != nil {
			release, err = proctree.StartTied(cmd)
		}
	}
	if err != nil {
		toWorker.Close()
		fromWorker.Close()
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	w := &Worker{Stdin: toWorker, Stdout: fromWorker, process: cmd.Process, ended: make(chan struct{})}
	go func() {
		defer close(w.ended)
		defer release()
		w.err = cmd.Wait()
		if text := strings.TrimSpace(string(stderr.Bytes())); w.err != nil && text != "" {
			w.err = fmt.Errorf("%w\n%s", w.err, text)
		}
	}()
	return w, nil
}

// emulated returns the command as run by QEMU, or nil if there is none. A running
// program that the kernel cannot start again is under an emulator that the kernel
// has not been told of.
func emulated(cmd *exec.Cmd) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	name := "qemu-" + strings.NewReplacer("arm64", "aarch64", "amd64", "x86_64").Replace(runtime.GOARCH)
	for _, name := range []string{name, name + "-static"} {
		if qemu, err := exec.LookPath(name); err == nil {
			args := append([]string{name, "-0", cmd.Args[0], self}, cmd.Args[1:]...)
			return &exec.Cmd{Path: qemu, Args: args, Env: cmd.Env, Stdin: cmd.Stdin, Stdout: cmd.Stdout, Stderr: cmd.Stderr}
		}
	}
	return nil
}

// Wait waits for the worker to end. If it failed, the error holds how, and
// what it wrote to standard error. Wait may be called any number of times.
func (w *Worker) Wait() error {
	<-w.ended
	return w.err
}

// Close kills the worker if it still runs, waits for it, and closes its pipes.
// It may be called at any time, from any goroutine, and more than once.
func (w *Worker) Close() {
	_ = w.process.Kill() // It fails only if the worker has ended.
	<-w.ended
	w.Stdin.Close()
	w.Stdout.Close()
}

func becomeWorker(confined bool) error {
	proctree.FollowParent()
	if confined {
		return confineSelf()
	}
	return nil
}

// ownEnvironment passes on only what changes no result: the choice of vector
// kernels, and what tunes or observes the Go runtime.
func ownEnvironment(role string) []string {
	env := []string{roleVariable + "=" + role}
	for _, name := range []string{"ABUILD_SIMD", "GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GOTRACEBACK", "GORACE"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
