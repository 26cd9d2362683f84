//go:build amd64 || arm64

package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox"
)

// sleepers starts two processes that sleep for a telltale time, and goes on once
// they run. Where the backend can follow it, one is a daemon in its own session.
func sleepers(f *fixture, seconds, then string) *process.Command {
	setsid := "setsid"
	if os.Getenv(backendVariable) == "staged" {
		setsid = ""
	}
	return f.shell(fmt.Sprintf(`(%s sh -c ': > $TMPDIR/up; exec sleep %s' &); sleep %[2]s &
		until test -e $TMPDIR/up; do sleep 0.01; done; %s`, setsid, seconds, then), "sleep", "setsid")
}

func telltale() string { return fmt.Sprintf("100.%d", rand.Uint32()) }

// running counts the processes whose last argument is the word.
func running(word string) (n int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if args, _ := os.ReadFile(file); bytes.HasSuffix(args, []byte("\x00"+word+"\x00")) {
			n++
		}
	}
	return n
}

func eventually(t testing.TB, word string, want int) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); running(word) != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("%d processes run, want %d", running(word), want)
			return
		}
	}
}

// orphan starts the test binary as a parent, and kills it once it has started
// some processes.
func orphan(t *testing.T, test, word string, processes int) {
	parent := exec.Command("/proc/self/exe", "-test.run", "^"+test+"$")
	parent.Env = append(os.Environ(), "TELLTALE="+word, "TMPDIR="+t.TempDir())
	must(t, parent.Start())
	eventually(t, word, processes)
	must(t, parent.Process.Kill())
	_ = parent.Wait()
	eventually(t, word, 0)
}

func TestNothingSurvives(t *testing.T) {
	if seconds := os.Getenv("TELLTALE"); seconds != "" {
		f := newFixture(t, sandbox.Default)
		f.run(sleepers(f, seconds, "wait"))
		return
	}
	for _, backend := range []string{"namespaces", "landlock", "staged"} {
		t.Run(backend, func(t *testing.T) {
			f, seconds := backendFixture(t, backend), telltale()
			gone := func(when string) {
				if backend == "staged" {
					eventually(t, seconds, 0)
				} else if running(seconds) != 0 {
					t.Errorf("a process survived %s", when)
				}
			}
			_, err := f.Run(t.Context(), sleepers(f, seconds, ":"), func(string) error {
				gone("success")
				return nil
			})
			must(t, err)

			c := sleepers(f, seconds, "wait")
			c.Timeout = 200 * time.Millisecond
			f.fails(c)
			gone("a time-out")

			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				eventually(t, seconds, 2)
				cancel()
			}()
			if _, err := f.Run(ctx, sleepers(f, seconds, "wait"), nil); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			gone("cancelling")
			f.prints(f.shell("echo next"), "next\n")

			orphan(t, "TestNothingSurvives", seconds, 2)
		})
	}
}

func TestWorkerDiesWithItsParent(t *testing.T) {
	if word := os.Getenv("TELLTALE"); word != "" {
		w, err := newFixture(t, sandbox.Default).StartWorker("hang", word)
		must(t, err)
		must(t, w.Wait())
		return
	}
	orphan(t, "TestWorkerDiesWithItsParent", telltale(), 1)
}
