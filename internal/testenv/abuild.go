package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/gofrs/flock"
)

// Abuild builds this checkout's abuild, with any settings such as "GOOS=windows", and
// returns the path of a copy that is alone in a folder of the test's.
func Abuild(t testing.TB, env ...string) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// Go does not link again where the program is up to date, so all tests share one.
	key := sha256.Sum256(fmt.Appendln(nil, Repo(), env))
	dir, err := CacheDir(fmt.Sprintf("abuild-%x", key[:8]))
	check(err)
	lock := flock.New(filepath.Join(dir, "lock"))
	check(lock.Lock())
	defer func() { check(lock.Unlock()) }()

	name := "abuild"
	if runtime.GOOS == "windows" || slices.Contains(env, "GOOS=windows") {
		name += ".exe"
	}
	build := exec.Command(Program(t, "go"), "build", "-buildvcs=false", "-o", filepath.Join(dir, name), "./cmd/abuild")
	build.Dir, build.Env = Repo(), append(os.Environ(), env...)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building abuild: %v\n%s", err, out)
	}
	// A link, where it can be had: a file that is being written as another test forks cannot be run.
	path := filepath.Join(t.TempDir(), name)
	if os.Link(filepath.Join(dir, name), path) != nil {
		program, err := os.ReadFile(filepath.Join(dir, name))
		check(err)
		check(os.WriteFile(path, program, 0o777))
	}
	return path
}
