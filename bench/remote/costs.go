//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/abuild/abuild/bench/internal/generate"
	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/units"
)

// costs prints what an estimate for a farm needs, for each action and in processor time,
// which other work on the machine disturbs little.
func (b *bench) costs(only *regexp.Regexp) {
	farm := b.server("fake")
	// The farm gets abuild itself once in its life, which is no cost of an action.
	b.project("//:all", func(root string) {
		generate.File(root, "abuild.toml", nil)
		generate.File(root, "first.png", generate.RandomPNG(rand.New(rand.NewPCG(4, 4)), 4, 4))
		generate.File(root, "ASSETS", []byte(`pak(name = "all", assets = ["first.png"])`))
	}).fresh().build("--remote-executor", farm.url())

	fmt.Println("\n| for each action of | actions | cooked here | already cached | on a farm: this machine | the worker | calls | sent | received |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- | --- |")
	if only.MatchString("costs-tiny") {
		b.costRow("tiny assets", b.tinyAssets(600))
	}
	if only.MatchString("costs-games") {
		b.costRow("the three games", b.project("//...", func(root string) {
			harness.Check(os.CopyFS(filepath.Join(root, "game"), os.DirFS(harness.Corpus("game"))))
			harness.Run(exec.Command(abuild.Path, "init", root))
		}))
	}
	if only.MatchString("costs-bytes") {
		b.costRow("commands that copy 16 MiB", b.project("//:all", writeCopies))
	}
}

func writeCopies(root string) {
	noise, data := rand.NewChaCha8([32]byte{}), make([]byte, 16<<20)
	for i := range 8 {
		_, _ = noise.Read(data)
		generate.File(root, fmt.Sprint(i, ".in"), data)
	}
	generate.File(root, "abuild.toml", nil)
	generate.File(root, "ASSETS", []byte(`SOURCES = glob(["*.in"])
[genrule(name = "copy_" + s, srcs = [s], outs = [s + ".bin"], cmd = "echo | cat - $< > $@", tools = ["cat"]) for s in SOURCES]
raw(name = "copies", srcs = [s + ".bin" for s in SOURCES])
pak(name = "all", assets = [":copies"])
`))
}

func (b *bench) costRow(name string, p *project) {
	local := p.fresh().build()
	cached := p.checkout().fetch()

	// A farm of its own would lack abuild, and this one may have the results already.
	line, url := b.behind(b.server("fake"), 0)
	p.fresh()
	before := childrenCPU()
	farmed := p.build("--remote-executor", url, "--remote-accept-cached=false")
	workers := childrenCPU() - before - farmed.CPU

	n, traffic := float64(local.runs), line.Traffic()
	each := func(d time.Duration) string { return fmt.Sprintf("%.3g ms", d.Seconds()*1000/n) }
	fmt.Printf("| %s | %d | %s | %s | %s | %s | %.1f | %s | %s |\n", name, local.runs, each(local.CPU), each(cached.CPU), each(farmed.CPU),
		each(workers), float64(traffic.Calls)/n, units.Size(traffic.Up/int64(n)), units.Size(traffic.Down/int64(n)))
}

// childrenCPU includes the fake's workers, which are children of this process.
func childrenCPU() time.Duration {
	var usage syscall.Rusage
	harness.Check(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
