// Package harness is what the benchmarks share: a folder and an abuild to measure, the
// running of commands, and the summing up of runs. An error is a panic, so that a
// benchmark's deferred calls still remove its gigabytes.
package harness

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/testenv"
)

// Check ends the benchmark if there is an error.
func Check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Must is Check for a call that also returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Folder returns the absolute path of a folder to work in. One that is named stays, and
// any other is removed by done.
func Folder(named string) (dir string, done func()) {
	done = func() {}
	if dir = named; named == "" {
		dir, done = Must(os.MkdirTemp("", "abuild-bench")), func() { Check(rmtree.Remove(dir)) }
	}
	Check(os.MkdirAll(dir, 0o777))
	return Must(filepath.Abs(dir)), done
}

// Corpus returns a path inside the folder of third-party assets.
func Corpus(elem ...string) string {
	root := os.Getenv("ABUILD_CORPUS")
	if root == "" {
		log.Panic("set ABUILD_CORPUS to the corpus's folder")
	}
	return filepath.Join(append([]string{Must(filepath.Abs(root))}, elem...)...)
}

// Abuild is the program that is measured.
type Abuild struct{ Path string }

// AbuildFlag defines -abuild.
func AbuildFlag() *Abuild {
	a := &Abuild{}
	flag.StringVar(&a.Path, "abuild", "", "the `program` to measure; by default it is built")
	return a
}

// Prepare builds abuild in dir, unless the flag named one. It also makes dir/cache the
// cache of all commands from now on, so that the user's own is neither used nor filled.
func (a *Abuild) Prepare(dir string) {
	if a.Path == "" {
		a.Path = filepath.Join(dir, "abuild.exe")
		Run(Command(testenv.Repo(), "go", "build", "-o", a.Path, "./cmd/abuild"))
	}
	a.Path = Must(filepath.Abs(Must(exec.LookPath(a.Path))))
	Check(os.Setenv("ABUILD_CACHE_DIR", filepath.Join(dir, "cache")))
}

// CompileGame compiles the C runtime, and then args: a game's source and any flags.
func CompileGame(program string, args ...string) {
	first := []string{"-std=c99", "-pthread", "-I" + testenv.Repo("runtime", "include"), "-o", program}
	first = append(first, Must(filepath.Glob(testenv.Repo("runtime", "src", "*.c")))...)
	Run(exec.Command("cc", append(first, args...)...))
}
