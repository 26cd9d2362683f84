package abuild

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/sandbox"
)

const reportVector = "report-vector"

func TestMain(m *testing.M) {
	sandbox.Init()
	if len(os.Args) == 2 && os.Args[1] == reportVector {
		fmt.Print(codec.Vector)
		return
	}
	m.Run()
}

// The README's command, with no C compiler and none of Go's flags that could choose other code.
func TestAPlainGoRunBuildsTheForestOnTheVectorPath(t *testing.T) {
	cache, examples := t.TempDir(), filepath.Join(t.TempDir(), "examples")
	if err := os.CopyFS(examples, os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(examples, "abuild-out")); err != nil {
		t.Fatal(err)
	}
	// CI's own stay, or everything would be compiled again.
	flags := slices.DeleteFunc(strings.Fields(os.Getenv("GOFLAGS")), func(flag string) bool {
		return flag != "-trimpath" && flag != "-gcflags=all=-dwarf=false"
	})
	goRun := func(args ...string) []byte {
		var stderr strings.Builder
		cmd := exec.Command(testenv.Program(t, "go"), append([]string{"run", "./cmd/abuild"}, args...)...)
		cmd.Env = append(os.Environ(), "GOFLAGS="+strings.Join(flags, " "), "GOEXPERIMENT=", "CGO_ENABLED=0", "ABUILD_SIMD=", "ABUILD_CACHE_DIR="+cache)
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v\n%s%s", err, out, &stderr)
		}
		return out
	}
	goRun("-C", examples, "//levels:forest", "--platform=android")
	if _, err := os.Stat(filepath.Join(examples, "abuild-out", "android", "levels", "forest.pak")); err != nil {
		t.Error(err)
	}
	var version struct{ Vector bool }
	if err := json.Unmarshal(goRun("version", "--json"), &version); err != nil || version.Vector != cpu.X86.HasAVX2 {
		t.Errorf("vector is %v where AVX2 is %v (%v)", version.Vector, cpu.X86.HasAVX2, err)
	}
}

// Both paths give the same bytes, so only the worker itself can tell.
func TestWorkersTakeTheVectorPathUnlessItIsOff(t *testing.T) {
	for setting, want := range map[string]bool{"": cpu.X86.HasAVX2, "off": false} {
		t.Setenv("ABUILD_SIMD", setting)
		s := sandbox.New(sandbox.Options{TempDir: t.TempDir()})
		t.Cleanup(func() { s.Close() })
		w, err := s.StartWorker(reportVector)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(w.Stdout)
		w.Close()
		if err != nil || string(got) != strconv.FormatBool(want) {
			t.Errorf("with ABUILD_SIMD=%s a worker says %q, want %v (%v)", setting, got, want, err)
		}
	}
}
