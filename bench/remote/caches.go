//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/abuild/abuild/bench/internal/generate"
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
		idle := medians(15*b.runs, func() cost { return p.fetch("--remote-cache", nearURL) }, func() cost { return p.fetch() })
		if made := near.Traffic().Connections - before; made > 0 {
			b.Fatalf("builds with nothing changed made %d connections", made)
		}
		row("nothing changed", s, idle[0], "no remote", idle[1], 1.05)

		runs := b.runs
		if s.name == "reference" { // It takes as long as the others together.
			runs = 1
		}
		fetched := medians(runs,
			func() cost { return p.fresh().fetch("--remote-cache", farURL) },
			func() cost { return p.fresh().fetch("--remote-cache", nearURL) })
		row(fmt.Sprintf("%d small results, %v away", b.results, roundTrip), s, fetched[0], "no delay", fetched[1], 2)
	}
}

// largeBlob times the whole build, which also checks the blob, keeps it in the local cache
// and copies it to abuild-out. curl writes it once, and always asks nginx.
func (b *bench) largeBlob() {
	curl, nginx := testenv.Program(b, "curl"), b.server("nginx")
	p := b.project("//:large", func(root string) {
		generate.File(root, "abuild.toml", nil)
		generate.File(root, "ASSETS", fmt.Appendf(nil,
			`genrule(name = "large", outs = ["large.bin"], cmd = "head -c %d /dev/urandom > $@", tools = ["head"])`, b.large<<20))
	})
	output := func() []byte {
		data, err := os.ReadFile(filepath.Join(p.root, "abuild-out", "linux", "large.bin"))
		b.check(err)
		return data
	}
	p.fresh().build("--remote-cache", nginx.url())
	blob, saved := remote.DigestOf(output()), filepath.Join(b.TempDir(), "large.bin")
	byCurl := func() cost {
		b.check(os.RemoveAll(saved))
		syscall.Sync()
		c, _ := b.run(exec.Command(curl, "-q", "-sf", "--noproxy", "*", "-o", saved, nginx.url()+"/cas/"+blob.Hex()))
		return c
	}
	for _, s := range b.servers() {
		b.check(os.RemoveAll(p.cache))
		p.fresh().build("--remote-cache", s.url())
		want := output()
		times := medians(b.runs, func() cost {
			b.check(os.RemoveAll(p.cache))
			return p.fresh().fetch("--remote-cache", s.url())
		}, byCurl)
		if !bytes.Equal(output(), want) {
			b.Fatalf("%s gave other bytes than it was given", s.name)
		}
		row(fmt.Sprintf("a blob of %d MiB", b.large), s, times[0], "curl from nginx", times[1], 2)
	}
}
