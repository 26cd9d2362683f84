package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestWineRunsGo(t *testing.T) {
	program, file := filepath.Join(t.TempDir(), "main.exe"), filepath.Join(t.TempDir(), "épée.txt")
	run := Wine(t.Context(), t, program, file)
	if err := os.WriteFile(file, []byte("read"), 0o666); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", program, "./testdata/windows")
	build.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, err := run.CombinedOutput(); err != nil || string(out) != "windows read" {
		t.Errorf("got %v and %q", err, out)
	}
}
