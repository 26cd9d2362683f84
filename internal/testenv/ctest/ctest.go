// Package ctest compiles and runs C for tests. A Machine builds a program with the
// runtime, for one of the systems in docs/testing.md. Compile, in this file, builds any
// C for this system alone.
package ctest

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

func strict() []string {
	return []string{"-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-I" + testenv.Repo("runtime", "include")}
}

var sanitizers = []string{"-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}

const pointerSize = bits.UintSize / 8

var bigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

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
	Run(t, testenv.Program(t, "cc"), slices.Concat(strict(), []string{"-o", program}, args)...)
	return program
}

// Works reports whether a program that includes header builds and runs with flags.
func Works(t testing.TB, header string, flags ...string) bool {
	t.Helper()
	return tryProgram(testenv.Program(t, "cc"), []string{header}, flags) == nil
}

func tryProgram(compiler string, headers, flags []string) error {
	dir, err := os.MkdirTemp("", "probe")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, source := filepath.Join(dir, "probe.exe"), "int main(void) { return 0; }\n"
	for _, header := range headers {
		source = "#include <" + header + ">\n" + source
	}
	build := exec.Command(compiler, append([]string{"-o", program, "-xc", "-"}, flags...)...)
	build.Stdin = strings.NewReader(source)
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", compiler, err, out)
	}
	return exec.Command(program).Run()
}

// Sanitizers returns the flags for ASan and UBSan, or none where they do not work.
func Sanitizers(t testing.TB) []string {
	t.Helper()
	flags := slices.Clone(sanitizers)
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
