//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/abuild/abuild/bench/internal/generate"
	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv"
)

const roundTrip = 20 * time.Millisecond

// tinyAssets has a texture and a model for every four results. A model's cooks are known
// only once its scan has been fetched.
func (b *bench) tinyAssets(results int) *project {
	return b.project("//:all", func(root string) { generate.Assets(root, results/2) })
}

func (b *bench) small() {
	p := b.tinyAssets(b.results)
	for _, s := range b.servers() {
		p.fresh().build("--remote-cache", s.url())
		near, nearURL := b.behind(s, 0)
		_, farURL := b.behind(s, roundTrip)

		p.fetch("--remote-cache", nearURL)
		before := near.Traffic().Connections
		idle := harness.Medians(15*b.runs, func() harness.Cost { return p.fetch("--remote-cache", nearURL) }, func() harness.Cost { return p.fetch() })
		if made := near.Traffic().Connections - before; made > 0 {
			b.Fatalf("builds with nothing changed made %d connections", made)
		}
		row("nothing changed", s, idle[0], "no remote", idle[1], 1.05)

		runs := b.runs
		if s.name == "reference" { // It takes as long as the others together.
			runs = 1
		}
		fetched := harness.Medians(runs,
			func() harness.Cost { return p.fresh().fetch("--remote-cache", farURL) },
			func() harness.Cost { return p.fresh().fetch("--remote-cache", nearURL) })
		row(fmt.Sprintf("%d small results, %v away", b.results, roundTrip), s, fetched[0], "no delay", fetched[1], 2)
	}
}

// fetching reads from a trace how long its one fetch took: from asking for the result until
// its blob lay checked in the local cache.
func (b *bench) fetching(path string) time.Duration {
	data := harness.Must(os.ReadFile(path))
	var trace struct {
		TraceEvents []struct {
			Cat string
			Ts  float64 // in microseconds
		}
	}
	harness.Check(json.Unmarshal(data, &trace))
	var ends []float64
	for _, e := range trace.TraceEvents {
		if e.Cat == "fetch" {
			ends = append(ends, e.Ts)
		}
	}
	if len(ends) != 2 {
		b.Fatalf("%s has %d ends of fetches, and not 2", path, len(ends))
	}
	return time.Duration((ends[1] - ends[0]) * float64(time.Microsecond))
}

// largeBlob times the blob's arrival, and the whole build, which also writes it a second
// time, to abuild-out. curl writes it once, checks nothing, and always asks nginx.
func (b *bench) largeBlob() {
	curl, nginx := testenv.Program(b, "curl"), b.server("nginx")
	p := b.project("//:large", func(root string) {
		generate.File(root, "abuild.toml", nil)
		generate.File(root, "ASSETS", fmt.Appendf(nil,
			`genrule(name = "large", outs = ["large.bin"], cmd = "head -c %d /dev/urandom > $@", tools = ["head"])`, b.large<<20))
	})
	output := func() []byte {
		return harness.Must(os.ReadFile(filepath.Join(p.root, "abuild-out", "linux", "large.bin")))
	}
	p.fresh().build("--remote-cache", nginx.url())
	blob, saved := remote.DigestOf(output()), filepath.Join(b.TempDir(), "large.bin")
	byCurl := func() harness.Cost {
		harness.Check(os.RemoveAll(saved))
		harness.SettleDisk()
		return harness.Run(exec.Command(curl, "-q", "-sf", "--noproxy", "*", "-o", saved, nginx.url()+"/cas/"+blob.Hex()))
	}
	for _, s := range b.servers() {
		harness.Check(os.RemoveAll(p.cache))
		p.fresh().build("--remote-cache", s.url())
		want := output()
		var arrivals []time.Duration
		times := harness.Medians(2*b.runs+1, func() harness.Cost {
			harness.Check(os.RemoveAll(p.cache))
			whole := p.fresh().fetch("--remote-cache", s.url(), "--trace", saved+".json")
			arrivals = append(arrivals, b.fetching(saved+".json"))
			return whole
		}, byCurl)
		if !bytes.Equal(output(), want) {
			b.Fatalf("%s gave other bytes than it was given", s.name)
		}
		row(fmt.Sprintf("a blob of %d MiB arrives", b.large), s, harness.Cost{Wall: harness.Median(arrivals)}, "curl from nginx", times[1], 2)
		fmt.Printf("| that whole build | %s | %v | | | | |\n", s.name, times[0])
	}
}
