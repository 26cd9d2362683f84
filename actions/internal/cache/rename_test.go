package cache

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/testenv"
)

func TestAnOpenBlobCanBeInstalledAgain(t *testing.T) {
	dir, err := os.MkdirTemp("", "blobs") // Wine cannot run the cleanup of t.TempDir.
	must(t, err)
	defer func() { must(t, rmtree.Remove(dir)) }()
	blob, twin := filepath.Join(dir, "blob"), filepath.Join(dir, "twin")
	must(t, os.WriteFile(blob, []byte("same"), 0o666))
	must(t, os.WriteFile(twin, []byte("same"), 0o666))
	reader, err := openFile(blob)
	must(t, err)
	defer reader.Close()
	must(t, rename(twin, blob))
	if _, err := os.Lstat(twin); err == nil {
		t.Error("the second copy is left behind")
	}
}

func TestAnOpenBlobUnderWine(t *testing.T) {
	if runtime.GOOS != "linux" {
		return
	}
	program := filepath.Join(t.TempDir(), "cache.exe")
	run := testenv.Wine(t.Context(), t, program, "-test.v", "-test.run=CanBeInstalledAgain")
	build := exec.Command("go", "test", "-c", "-vet=off", "-ldflags=-s", "-o", program)
	build.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, err := run.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("%v\n%s", err, out)
	}
}
