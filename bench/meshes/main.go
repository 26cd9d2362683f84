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
	"os"
	"path/filepath"
	"regexp"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/testenv/meshpeer"
)

var (
	only      = flag.String("only", "", "measure what matches this `regexp`, as in 'time/rock$', 'misses', 'lods' or 'growth'")
	runs      = flag.Int("runs", 3, "how many times to measure each time; the fastest counts")
	triangles = flag.Int("triangles", 1e6, "the size of the meshes; growth is from a tenth of it to ten times it")
	abuild    = harness.AbuildFlag()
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
	dir, done := harness.Folder(*folder)
	defer done()
	b := bench{dir, harness.Must(meshpeer.Build(dir)), harness.Must(regexp.Compile(*only)).MatchString}
	abuild.Prepare(dir)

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

func (b bench) command(name string, args ...string) harness.Cost {
	harness.Check(os.RemoveAll(filepath.Join(b.dir, "cache")))
	return harness.Run(harness.Command(b.dir, name, args...))
}

// row prints one comparison. A goal of 0 means that there is none.
func row(work, ours, against string, ratio, goal float64) {
	verdict := "|"
	if goal != 0 {
		verdict = fmt.Sprintf("≤ %g | %s", goal, harness.Verdict(ratio <= goal))
	}
	fmt.Printf("| %s | %s | %s | %.2f | %s |\n", work, ours, against, ratio, verdict)
}
