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
	"regexp"

	"github.com/abuild/abuild/bench/internal/harness"
)

var (
	only   = flag.String("only", "", "measure the rows whose names match this `regexp`, such as 'memory' or 'speed.*bc1'")
	runs   = flag.Int("runs", 3, "how many times to measure each time; the fastest counts")
	side   = flag.Int("side", 4096, "the size of the sources that are timed, a multiple of 4")
	abuild = harness.AbuildFlag()
)

// bench is a scratch folder, and the rows that are wanted.
type bench struct {
	dir    string
	wanted func(name string) bool
}

func main() {
	flag.Parse()
	dir, done := harness.Folder("")
	defer done()
	b := bench{dir, harness.Must(regexp.Compile(*only)).MatchString}
	abuild.Prepare(dir)
	b.memory()
	b.speed()
}

func (b bench) abuild(args ...string) harness.Cost {
	return harness.Run(harness.Command(b.dir, abuild.Path, args...))
}

// ratio marks one that misses its goal.
func ratio(value float64, met bool) string {
	if met {
		return fmt.Sprintf("%5.2f ", value)
	}
	return fmt.Sprintf("%5.2f!", value)
}
