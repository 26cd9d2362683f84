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

	"github.com/abuild/abuild/internal/testenv"
)

// bench holds what all measurements share.
type bench struct {
	*host
	abuild        string
	results, runs int
	large         int64 // in MiB
	wanted        *regexp.Regexp
	started       map[string]*server
}

func main() {
	log.SetFlags(0)
	b := &bench{host: &host{}, started: map[string]*server{}}
	flag.StringVar(&b.abuild, "abuild", "", "the binary to measure (default: build ./cmd/abuild)")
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
	if b.abuild == "" {
		b.abuild = testenv.Abuild(b)
	}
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

// medians runs the trials in turn, several times over, and returns the median run of each.
func medians(runs int, trials ...func() cost) []cost {
	all := make([][]cost, len(trials))
	for range runs {
		for i, trial := range trials {
			all[i] = append(all[i], trial())
		}
	}
	middle := make([]cost, len(trials))
	for i, costs := range all {
		slices.SortFunc(costs, func(x, y cost) int { return int(x.wall - y.wall) })
		middle[i] = costs[len(costs)/2]
	}
	return middle
}

// row prints one comparison of times.
func row(work string, s *server, ours cost, peer string, theirs cost, goal float64) {
	ratio, verdict := ours.wall.Seconds()/theirs.wall.Seconds(), "met"
	if ratio > goal {
		verdict = "**missed**"
	}
	fmt.Printf("| %s | %s | %v | %s, %v | %.2f | ≤ %g | %s |\n", work, s.name, ours, peer, theirs, ratio, goal, verdict)
}
