// Package testenv finds what tests need from outside the repository. What is
// missing skips the test, or fails it where ABUILD_CI is set.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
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
	corpus := os.Getenv("ABUILD_CORPUS")
	if corpus == "" {
		Missing(t, "ABUILD_CORPUS does not name the corpus")
	}
	return filepath.Join(append([]string{corpus}, elem...)...)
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

// started is where the program began, since a test may go elsewhere.
var started, _ = os.Getwd()

// root is found on the disk, since -trimpath leaves the source's place out of a program.
var root = sync.OnceValue(func() string {
	for dir := started; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			panic("this must be run inside abuild's repository")
		}
	}
})

// Repo returns a path inside the repository.
func Repo(elem ...string) string { return filepath.Join(append([]string{root()}, elem...)...) }
