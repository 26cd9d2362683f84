package ctest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/testenv"
)

var fuzzer = &Machine{
	Name: "libFuzzer", PointerSize: pointerSize, BigEndian: bigEndian, compiler: "clang",
	flags: []string{"-gline-tables-only", "-fsanitize=fuzzer-no-link,address,undefined", "-fno-sanitize-recover=all"},
	link:  []string{"-fsanitize=fuzzer"},
}

// A Target is a C file with LLVMFuzzerTestOneInput, for this system's byte order.
type Target struct {
	// Args are as for Build.
	Args  []string
	Seeds [][]byte
	// Runs is how many inputs an ordinary run of the tests tries.
	Runs int
	// Dir, if it is set, is the folder that the target runs in.
	Dir string
}

// Fuzz runs a target under libFuzzer with ASan and UBSan. Where ABUILD_FUZZ is a
// duration, such as 10m, it runs for that long, and goes on from the inputs that such
// runs have found before. An input that fails is kept, and the report says where.
func Fuzz(t *testing.T, target Target) {
	t.Helper()
	program := fuzzer.Build(t, target.Args...)
	kept, err := testenv.CacheDir(filepath.Join("fuzz", filepath.FromSlash(t.Name())))
	if err != nil {
		t.Fatal(err)
	}
	seeds := t.TempDir()
	for i, seed := range target.Seeds {
		if err := os.WriteFile(filepath.Join(seeds, fmt.Sprint(i)), seed, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"-timeout=60", "-artifact_prefix=" + kept + string(filepath.Separator)}
	if text := os.Getenv("ABUILD_FUZZ"); text == "" {
		args = append(args, "-seed=1", fmt.Sprint("-runs=", target.Runs))
	} else {
		length, err := time.ParseDuration(text)
		if err != nil || length < time.Second {
			t.Fatalf("ABUILD_FUZZ is %q, and not a duration such as 10m", text)
		}
		corpus := filepath.Join(kept, "corpus")
		if err := os.MkdirAll(corpus, 0o777); err != nil {
			t.Fatal(err)
		}
		args = append(args, fmt.Sprint("-max_total_time=", int(length.Seconds())), corpus)
	}
	cmd := exec.Command(program.path, append(args, seeds)...)
	cmd.Dir, cmd.Env = target.Dir, append(os.Environ(), "UBSAN_OPTIONS=print_stacktrace=1")
	out, err := cmd.CombinedOutput()
	done := regexp.MustCompile(`#\d+\s+DONE\s+cov: \d+`).Find(out)
	if err != nil || done == nil {
		t.Fatalf("%v\n%s", err, regexp.MustCompile(`(?m)^#\d+\t.*\n`).ReplaceAll(out, nil))
	}
	t.Log(strings.Join(strings.Fields(string(done)), " "))
}
