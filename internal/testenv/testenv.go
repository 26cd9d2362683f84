// Package testenv finds what tests need from outside the repository. What is
// missing skips the test, or fails it where ABUILD_CI is set.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// UnderCI reports whether everything must be there, and every test run.
func UnderCI() bool { return os.Getenv("ABUILD_CI") != "" }

// CacheDir makes a folder for what is slow to make, and outlives a run of the tests.
func CacheDir(name string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	dir = filepath.Join(dir, "abuild-tests", name)
	return dir, os.MkdirAll(dir, 0o700)
}

// Missing skips the test, or fails it under CI, for want of something.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if UnderCI() {
		t.Fatalf("CI must provide this: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Corpus returns a path inside the folder of third-party assets.
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("ABUILD_CORPUS")
	if root == "" {
		Missing(t, "ABUILD_CORPUS does not name the corpus")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

// Program returns the path of an outside program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not installed", name)
	}
	return path
}

// Blender returns a command that runs it with its own folder as PATH, since it
// takes the library of the first Python that it finds there.
func Blender(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Program(t, "blender"), args...)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(cmd.Path))
	return cmd
}

// Repo returns a path inside the repository.
func Repo(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elem...)...)
}
