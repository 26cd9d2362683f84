//go:build linux

// Meshes cooks generated meshes through the real command, beside gltfpack and
// libmeshoptimizer, and prints a Markdown table of the goals.
//
//	go run ./bench/meshes
//
// It needs gltfpack, libmeshoptimizer-dev and a C++ compiler. Run it on an idle
// machine with 4 GiB to spare.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/abuild/abuild/internal/testenv/meshpeer"
)

var (
	only      = flag.String("only", "", "measure what matches this `regexp`, as in 'time/rock$', 'misses', 'lods' or 'growth'")
	runs      = flag.Int("runs", 3, "how many times to measure each time; the fastest counts")
	triangles = flag.Int("triangles", 1e6, "the size of the meshes; growth is from a tenth of it to ten times it")
	program   = flag.String("abuild", "", "the `program` to measure; by default it is built")
	folder    = flag.String("dir", "", "work in this `folder`, and leave the files there")
)

// bench is a scratch folder, and what is wanted.
type bench struct {
	dir    string
	peer   meshpeer.Peer
	wanted func(name string) bool
}

func main() {
	flag.Parse()
	b := bench{dir: *folder, wanted: must(regexp.Compile(*only)).MatchString}
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "meshes"))
		defer os.RemoveAll(b.dir)
	}
	b.dir = must(filepath.Abs(b.dir))
	b.peer = must(meshpeer.Build(b.dir))
	if *program == "" {
		*program = filepath.Join(b.dir, "abuild")
		run(exec.Command("go", "build", "-o", *program, "github.com/abuild/abuild/cmd/abuild"))
	}
	*program = must(filepath.Abs(*program))

	fmt.Println("| work | abuild | against | ratio | goal | verdict |\n| --- | --- | --- | --- | --- | --- |")
	for _, part := range []struct {
		name    string
		measure func(shape)
	}{{"time", b.times}, {"misses", b.misses}, {"lods", b.lods}, {"growth", b.growth}} {
		for _, s := range shapes {
			if b.wanted(part.name + "/" + s.name) {
				part.measure(s)
			}
		}
	}
}

// usage is what a command took, with the children that it waited for.
type usage struct{ wall, cpu, peak float64 }

func (u usage) String() string { return fmt.Sprintf("%.2f s (CPU %.2f s)", u.wall, u.cpu) }

func (b bench) command(name string, args ...string) usage {
	cache := filepath.Join(b.dir, "cache")
	check(os.RemoveAll(cache))
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "ABUILD_CACHE_DIR="+cache)
	return run(cmd)
}

func run(cmd *exec.Cmd) usage {
	// Linux starts a child's peak at its parent's.
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		log.Panicf("%v: %v\n%s", cmd, err, out)
	}
	state := cmd.ProcessState
	return usage{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss << 10)}
}

// fastest runs the trials in turn, several times over, and returns the best of each.
func fastest(trials ...func() usage) []usage {
	best := make([]usage, len(trials))
	for round := range *runs {
		for i, trial := range trials {
			if u := trial(); round == 0 || u.wall < best[i].wall {
				best[i] = u
			}
		}
	}
	return best
}

// row prints one comparison. A goal of 0 means that there is none.
func row(work, ours, against string, ratio, goal float64) {
	verdict := fmt.Sprintf("≤ %g | met", goal)
	if goal == 0 {
		verdict = "|"
	} else if !(ratio <= goal) {
		verdict = fmt.Sprintf("≤ %g | **missed**", goal)
	}
	fmt.Printf("| %s | %s | %s | %.2f | %s |\n", work, ours, against, ratio, verdict)
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
