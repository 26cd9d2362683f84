package testenv

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// MinGW is the C compiler for Windows.
const MinGW = "x86_64-w64-mingw32-gcc"

// Wine returns a command that runs a Windows program, which may be written in Go. It
// finds this machine's paths as they are, or on drive Z.
func Wine(ctx context.Context, t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	wine := Program(t, "wine")
	Program(t, MinGW)
	env, err := wineSession()
	if err != nil {
		t.Fatalf("cannot start Wine: %v", err)
	}
	cmd := exec.CommandContext(ctx, wine, args...)
	cmd.Env = append(os.Environ(), env...)
	return cmd
}

// wineKeeper is the input of a shell that keeps Wine's server up until the test binary
// ends, however it ends. The server then leaves with its last client.
var wineKeeper io.Writer //nolint:unused // It is held so that the collector does not close it.

// wineSession returns the variables that select the prefix. All tests share one, since
// it takes seconds and 700 MB to make.
var wineSession = sync.OnceValues(func() (env []string, err error) {
	prefix, err := CacheDir("wine")
	if err != nil {
		return nil, err
	}
	env = []string{
		"WINEPREFIX=" + prefix, "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "DISPLAY=",
		// No downloads, no menus on the user's desktop, and no debugger to wait for.
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
	}
	// A server that is just leaving turns a client away.
	for range 10 {
		if err = startKeeper(env); err == nil {
			return env, addProcessPrng(filepath.Join(prefix, "drive_c", "windows", "system32"))
		}
		time.Sleep(time.Second)
	}
	return nil, err
})

// startKeeper starts Wine's first program. Its services inherit that one's streams,
// and would keep a test's pipes open.
func startKeeper(env []string) error {
	cmd := exec.Command("wine", "cmd", "/k", "echo ready")
	cmd.Env, cmd.Dir = append(os.Environ(), env...), os.TempDir()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		return fmt.Errorf("its shell ended: %w", errors.Join(err, <-ended))
	}
	wineKeeper = in
	return nil
}

// addProcessPrng supplies the one function that Go needs and Wine 8 lacks.
func addProcessPrng(system string) error {
	dll := filepath.Join(system, "bcryptprimitives.dll")
	if _, err := os.Stat(dll); err == nil {
		return nil
	}
	draft := fmt.Sprintf("%s.%d.dll", dll, os.Getpid())
	cmd := exec.Command(MinGW, "-shared", "-o", draft, "-xc", "-", "-ladvapi32")
	cmd.Stdin = strings.NewReader(`
		unsigned char SystemFunction036(void *, unsigned long);
		__declspec(dllexport) int ProcessPrng(void *to, unsigned long long size) { return SystemFunction036(to, size); }`)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", MinGW, err, out)
	}
	return os.Rename(draft, dll)
}
