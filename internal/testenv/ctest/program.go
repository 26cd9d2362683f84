package ctest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/testenv"
)

// patience is how long a program may take before it is thought to hang.
const patience = 5 * time.Minute

// A Program is built for one machine. On every machine its arguments are
// UTF-8, its standard streams are binary, and it can open the test's own paths.
type Program struct {
	machine *Machine
	path    string
}

// Command is for a test that sets a folder, streams or more variables itself. The
// program is killed if it hangs, or when the test ends.
func (p *Program) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	args = append([]string{p.path}, args...)
	if p.machine == Windows {
		return testenv.Wine(ctx, t, args...)
	}
	if p.machine.emulator != "" {
		args = append([]string{p.machine.emulator}, args...)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "ASAN_OPTIONS=exitcode=99", "UBSAN_OPTIONS=exitcode=99:print_stacktrace=1",
		"TSAN_OPTIONS=exitcode=99:halt_on_error=1:atexit_sleep_ms=0")
	return cmd
}

// Run returns all that the program prints, and fails the test if it fails.
func (p *Program) Run(t testing.TB, args ...string) string {
	t.Helper()
	out, ok := p.Try(t, args...)
	if !ok {
		t.Fatalf("%q failed:\n%s", args, out)
	}
	return out
}

// Try is Run for a program that may exit with 1. Any other end, such as a crash or a
// sanitizer's report, still fails the test.
func (p *Program) Try(t testing.TB, args ...string) (output string, ok bool) {
	t.Helper()
	out, err := p.Command(t, args...).CombinedOutput()
	var exit *exec.ExitError
	if err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
		t.Fatalf("%q: %v\n%s", args, err, out)
	}
	return string(out), err == nil
}

// A Process is a running program that a test talks to, a line at a time.
type Process struct {
	t     testing.TB
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	heard strings.Builder
	wait  func() error
}

// Start runs the program with pipes. Its errors and output arrive as one stream, which
// it must flush.
func (p *Program) Start(t testing.TB, args ...string) *Process {
	t.Helper()
	cmd := p.Command(t, args...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	process := &Process{t: t, cmd: cmd, in: in, out: bufio.NewReader(out), wait: sync.OnceValue(cmd.Wait)}
	t.Cleanup(process.Kill)
	return process
}

// Send writes a line to the program.
func (p *Process) Send(format string, args ...any) {
	p.t.Helper()
	if _, err := fmt.Fprintf(p.in, format+"\n", args...); err != nil {
		p.Wait()
		p.t.Fatalf("the program no longer reads: %v\n%s", err, &p.heard)
	}
}

// Line waits for the program's next line.
func (p *Process) Line() string {
	p.t.Helper()
	return p.Expect("^.*$")[0]
}

// Expect passes over lines until one matches a regular expression, and returns the
// match and its groups.
func (p *Process) Expect(pattern string) []string {
	p.t.Helper()
	for want := regexp.MustCompile(pattern); ; {
		line, err := p.out.ReadString('\n')
		p.heard.WriteString(line)
		if err != nil {
			p.t.Fatalf("the program ended (%v) before it printed %q:\n%s", p.wait(), pattern, &p.heard)
		}
		if match := want.FindStringSubmatch(strings.TrimSuffix(line, "\n")); match != nil {
			return match
		}
	}
}

// Wait closes the program's input, and fails the test unless it then succeeds. It
// returns what was not yet read.
func (p *Process) Wait() string {
	p.t.Helper()
	_ = p.in.Close()
	rest, _ := io.ReadAll(p.out)
	p.heard.Write(rest)
	if err := p.wait(); err != nil {
		p.t.Fatalf("%v\n%s", err, &p.heard)
	}
	return string(rest)
}

// Kill ends the program as a crash would.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	_ = p.wait()
}
