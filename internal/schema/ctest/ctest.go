// Package ctest compiles and runs C for tests of generated headers and of the
// runtime.
package ctest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

var strict = []string{"-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-I" + testenv.Repo("runtime", "include")}

// Compile builds a program with all warnings as errors, and returns its path.
func Compile(t testing.TB, args ...string) string {
	t.Helper()
	// Go's test cache knows only of the files that the test itself looks at.
	for _, dir := range []string{testenv.Repo("runtime"), "testdata"} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			_, err := os.Stat(path)
			return err
		})
	}
	program := filepath.Join(t.TempDir(), "program.exe")
	Run(t, testenv.Program(t, "cc"), slices.Concat(strict, []string{"-o", program}, args)...)
	return program
}

// Works reports whether a program that includes header builds and runs with flags.
func Works(t testing.TB, header string, flags ...string) bool {
	t.Helper()
	source := filepath.Join(t.TempDir(), "probe.c")
	if err := os.WriteFile(source, []byte("#include <"+header+">\nint main(void) { return 0; }\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	build := exec.Command(testenv.Program(t, "cc"), append([]string{source, "-o", source + ".exe"}, flags...)...)
	return build.Run() == nil && exec.Command(source+".exe").Run() == nil
}

// Sanitizers returns the flags for ASan and UBSan, or none where they do not work.
func Sanitizers(t testing.TB) []string {
	t.Helper()
	flags := []string{"-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}
	if !Works(t, "stddef.h", flags...) {
		t.Log("running without sanitizers, which this compiler or machine lacks")
		return nil
	}
	return flags
}

// Run returns all that a program prints, and fails the test if it fails.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", filepath.Base(program), args, err, out)
	}
	return string(out)
}
