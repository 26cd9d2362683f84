//go:build linux

// Command remote measures shared caches and remote execution on loopback, against nginx,
// Bazel's reference server and the tests' strict fake. It needs Linux, curl, ABUILD_CORPUS
// and about 4 GiB of disk.
//
//	go run ./bench/remote
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"

	"github.com/abuild/abuild/bench/internal/harness"
)

var abuild = harness.AbuildFlag()

// bench holds what all measurements share.
type bench struct {
	*host
	results, runs int
	large         int64 // in MiB
	wanted        *regexp.Regexp
	started       map[string]*server
}

func main() {
	log.SetFlags(0)
	b := &bench{host: &host{}, started: map[string]*server{}}
	flag.IntVar(&b.results, "results", 10_000, "how many small results are fetched")
	flag.Int64Var(&b.large, "large", 256, "the size of the large blob, in MiB")
	flag.IntVar(&b.runs, "runs", 3, "runs of each measurement")
	only := flag.String("only", "", "run the groups that match: small, large, costs-tiny, costs-games, costs-bytes")
	servers := flag.String("servers", "", "use the servers that match: nginx, fake, reference")
	flag.Parse()
	b.wanted = regexp.MustCompile(*servers)
	groups := regexp.MustCompile(*only)

	defer b.cleanUp()
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt)
	go func() { b.Fatal(<-interrupt) }()
	abuild.Prepare(b.TempDir())
	if groups.MatchString("small") || groups.MatchString("large") {
		fmt.Println("| work | server | abuild | beside | ratio | goal | |\n| --- | --- | --- | --- | --- | --- | --- |")
	}
	if groups.MatchString("small") {
		b.small()
	}
	if groups.MatchString("large") {
		b.largeBlob()
	}
	if slices.ContainsFunc([]string{"costs-tiny", "costs-games", "costs-bytes"}, groups.MatchString) {
		b.costs(groups)
	}
}

// row prints one comparison of times.
func row(work string, s *server, ours harness.Cost, peer string, theirs harness.Cost, goal float64) {
	ratio := ours.Over(theirs)
	fmt.Printf("| %s | %s | %v | %s, %v | %.2f | ≤ %g | %s |\n", work, s.name, ours, peer, theirs, ratio, goal, harness.Verdict(ratio <= goal))
}
