// Command builds measures abuild's engine beside Ninja and Bazel, in one run, as
// medians of interleaved runs. It needs Linux, and about 15 GiB of disk.
//
//	go run ./bench/builds -dir /tmp/bench
//
// The projects stay in -dir, so that a second run need not build them from nothing.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/abuild/abuild/bench/internal/harness"
)

var abuild = harness.AbuildFlag()

// bench holds what all measurements share.
type bench struct {
	dir            string
	ninja, bazel   string
	files          int
	runs, longRuns int
}

func main() {
	log.SetFlags(0)
	b := &bench{}
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "abuild-bench"), "where the projects go")
	flag.StringVar(&b.ninja, "ninja", "ninja", "Ninja 1.13")
	flag.StringVar(&b.bazel, "bazel", "bazel", "Bazel 7")
	flag.IntVar(&b.files, "files", 100_000, "sources in a large project; a small one has a tenth")
	flag.IntVar(&b.runs, "runs", 7, "runs of each measurement that takes about a second")
	flag.IntVar(&b.longRuns, "long-runs", 3, "runs of each measurement that takes longer")
	only := flag.String("only", "", "run the groups that match: edits, assets, checkout, cold, pak, scale")
	flag.Parse()
	dir, done := harness.Folder(b.dir)
	defer done()
	b.dir = dir
	abuild.Prepare(dir)
	fmt.Println("| work | abuild | beside | ratio | goal | |\n| --- | --- | --- | --- | --- | --- |")
	wanted := regexp.MustCompile(*only)
	for _, group := range []struct {
		name    string
		measure func()
	}{
		{"edits", b.edits}, {"assets", b.assets}, {"checkout", b.checkout}, {"cold", b.cold}, {"pak", b.largePak}, {"scale", b.scale},
	} {
		if wanted.MatchString(group.name) {
			group.measure()
		}
	}
}
