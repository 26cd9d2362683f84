package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// Abuild returns the path of the real program, built from this checkout.
func Abuild(t testing.TB) string {
	t.Helper()
	path, err := buildAbuild()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Every package's tests share one file, which go links again only if it is out of date.
var buildAbuild = sync.OnceValues(func() (string, error) {
	sum := sha256.Sum256([]byte(Repo()))
	dir, err := CacheDir(fmt.Sprintf("checkout-%x", sum[:8]))
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, "abuild.exe")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./cmd/abuild")
	// From the same file system the program is renamed into place, and never seen in part.
	cmd.Dir, cmd.Env = Repo(), append(os.Environ(), "GOTMPDIR="+dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build abuild: %w\n%s", err, out)
	}
	return program, nil
})
