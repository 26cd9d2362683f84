package sandbox_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/sandbox"
)

func init() {
	// echo uses what a cooker would: threads, timers, memory and the collector.
	roles["echo"] = func([]string) error {
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				runtime.LockOSThread()
				time.Sleep(time.Millisecond)
				runtime.KeepAlive(make([]byte, 8<<20))
				runtime.GC()
			})
		}
		wg.Wait()
		_, err := io.Copy(os.Stdout, os.Stdin)
		return err
	}
	roles["hang"] = func([]string) error {
		time.Sleep(100 * time.Second)
		return errors.New("never killed")
	}
	roles["crash"] = func([]string) error { panic("bad asset") }
	roles["reach"] = func(args []string) error {
		_, read := os.ReadFile(args[0])
		_, stat := os.Stat(args[0])
		write := os.WriteFile(args[0]+".new", nil, 0o644)
		_, dial := net.Dial("tcp", args[1])
		run := (&exec.Cmd{Path: args[2], Args: []string{"", "echo"}, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}).Run()
		_, err := fmt.Print(read == nil, stat == nil, write == nil, dial == nil, run == nil)
		return err
	}
}

// talk starts a worker, gives it some input, and returns its output.
func (f *fixture) talk(input string, args ...string) (string, error) {
	w, err := f.StartWorker(args...)
	must(f, err)
	defer w.Close()
	_, _ = io.WriteString(w.Stdin, input)
	w.Stdin.Close()
	output, err := io.ReadAll(w.Stdout)
	must(f, err)
	return string(output), w.Wait()
}

func TestWorker(t *testing.T) {
	f := newFixture(t, sandbox.Default)
	if got, err := f.talk("bytes", "echo"); got != "bytes" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := f.talk("", "crash"); err == nil || !strings.Contains(err.Error(), "panic: bad asset") {
		t.Errorf("got %v", err)
	}
	w, err := f.StartWorker("hang")
	must(t, err)
	w.Close()
	if err := w.Wait(); err == nil || strings.Contains(err.Error(), "never killed") {
		t.Errorf("got %v", err)
	}
}

func TestWorkerIsConfined(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	self, err := os.Executable()
	must(t, err)
	for mode, want := range map[sandbox.Mode]string{sandbox.Off: "true true true true true", sandbox.Default: "false false false false false"} {
		f := newFixture(t, mode)
		got, err := f.talk("", "reach", f.write("ws/file", ""), listener.Addr().String(), self)
		if f.Weakness() != "" {
			if runtime.GOOS != "linux" {
				continue
			}
			testenv.Missing(t, "%s", f.Weakness())
		}
		if got != want || err != nil {
			t.Errorf("mode %d: read, stat, write, dial and run: %q, %v", mode, got, err)
		}
	}
}
