//go:build linux

// Cooks measures whole texture cooks through the real command: against decoding and
// encoding level 0 alone, on one core against two, and in peak memory.
//
//	ABUILD_CORPUS=corpus go run ./bench/cooks
//
// Its large sources are mosaics of the corpus's images. Run it on an idle machine.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

var (
	only    = flag.String("only", "", "measure the rows whose names match this `regexp`, such as 'memory' or 'speed.*bc1'")
	runs    = flag.Int("runs", 3, "how many times to measure each time; the fastest counts")
	side    = flag.Int("side", 4096, "the size of the sources that are timed, a multiple of 4")
	program = flag.String("abuild", "", "the `program` to measure; by default it is built")
)

// bench is a scratch folder, and the rows that are wanted.
type bench struct {
	dir    string
	wanted func(name string) bool
}

func main() {
	flag.Parse()
	b := bench{must(os.MkdirTemp("", "cooks")), must(regexp.Compile(*only)).MatchString}
	defer os.RemoveAll(b.dir)
	if *program == "" {
		*program = filepath.Join(b.dir, "abuild")
		run(exec.Command("go", "build", "-o", *program, "github.com/abuild/abuild/cmd/abuild"))
	}
	*program = must(filepath.Abs(*program))
	// Linux starts a child's peak at its parent's, so memory comes while that is small.
	b.memory()
	b.speed()
}

// usage is what a command took, with the children that it waited for.
type usage struct {
	wall, cpu time.Duration
	peak      int64
}

func (b bench) abuild(args ...string) usage {
	cmd := exec.Command(*program, args...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "ABUILD_CACHE_DIR="+filepath.Join(b.dir, "cache"))
	return run(cmd)
}

func run(cmd *exec.Cmd) usage {
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		log.Panicf("%v: %v\n%s", cmd, err, out)
	}
	used := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return usage{time.Since(start), cpuTime(used), used.Maxrss << 10}
}

func cpuTime(used *syscall.Rusage) time.Duration {
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// ratio marks one that misses its goal.
func ratio(value float64, met bool) string {
	if met {
		return fmt.Sprintf("%5.2f ", value)
	}
	return fmt.Sprintf("%5.2f!", value)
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
