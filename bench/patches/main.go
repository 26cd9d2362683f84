// Patches measures what a store's patcher would send after one texture changes size
// in a large pak, with rsync and zstd standing in for the patcher.
//
//	go run ./bench/patches -dir /tmp/bench
//
// It counts bytes, so the machine need not be idle. It fails if a case sends more
// than the texture and 1 MiB.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/pak"
)

const goal = 1 << 20

var (
	parent  = flag.String("dir", "", "the `folder` to work in, with room for ten paks")
	entries = flag.Int("entries", 10_000, "how many entries a pak has")
	pakSize = flag.Int64("size", 1<<30, "about how many `bytes` a pak has")
	abuild  = harness.AbuildFlag()
)

func main() {
	flag.Parse()
	if worst := measureAll(); worst > goal {
		log.Fatalf("%d bytes were sent beyond the texture, and the goal is %d", worst, goal)
	}
}

// measureAll prints the table, and returns its largest excess.
func measureAll() (worst int64) {
	if *parent != "" {
		harness.Check(os.MkdirAll(*parent, 0o777))
	}
	dir := harness.Must(filepath.Abs(harness.Must(os.MkdirTemp(*parent, "patches"))))
	defer os.RemoveAll(dir)
	abuild.Prepare(dir)
	run(dir, abuild.Path, "pak", "keygen", "key.pem")

	fmt.Println("| pak | the texture | its KiB | KiB more by rsync | by zstd | in `pak patch`, unsigned |\n| --- | --- | --- | --- | --- | --- |")
	for _, compression := range []string{"none", "zstd"} {
		p := newProject(filepath.Join(dir, "project"), compression)
		small, large := p.release(-1), make([]string, len(places))
		for i := range places {
			large[i] = p.release(i)
		}
		table := func(kind string) {
			for i, place := range places {
				worst = max(worst, row(kind, "grows, "+place.words, small, large[i], p.texture(i)))
				worst = max(worst, row(kind, "shrinks, "+place.words, large[i], small, p.texture(i)))
			}
		}
		if compression == "none" {
			table("plain")
			run(dir, abuild.Path, append([]string{"pak", "sign", "--key", "key.pem", small}, large...)...)
			table("signed")
		} else {
			table("compressed")
		}
		harness.Check(os.RemoveAll(p.dir))
	}
	return worst
}

// row prints what it takes to turn one pak into another, and returns the most by
// which a patcher exceeds the new texture.
func row(kind, change, older, newer, name string) int64 {
	texture := changedSize(older, newer, name)
	byRsync, byZstd, own := rsync(older, newer)-texture, zstd(older, newer)-texture, ownPatch(older, newer)-texture
	kib := func(n int64) float64 { return float64(n) / 1024 }
	fmt.Printf("| %s | %s | %.0f | %.0f | %.0f | %.1f |\n", kind, change, kib(texture), kib(byRsync), kib(byZstd), kib(own))
	return max(byRsync, byZstd)
}

// changedSize returns the stored size of the one entry that must have changed size.
func changedSize(older, newer, name string) int64 {
	before, after := harness.Must(pak.Open(older)), harness.Must(pak.Open(newer))
	defer before.Close()
	defer after.Close()
	changes := harness.Must(pak.Diff(before, after))
	if len(changes) != 1 || after.Len() != *entries || changes[0].New.Name != name || changes[0].Old.Size == changes[0].New.Size {
		log.Panicf("of %d entries, %v changed, and only %s should have", after.Len(), changes, name)
	}
	return changes[0].New.StoredSize
}

var bytesSent = regexp.MustCompile(`Total bytes sent: (\d+)`)

// rsync writes a new file and renames it, so a link to the old pak keeps that whole.
func rsync(older, newer string) int64 {
	installed := older + ".installed"
	harness.Check(os.Link(older, installed))
	defer os.Remove(installed)
	stats := run("", "rsync", "--no-whole-file", "--ignore-times", "--stats", "--no-human-readable", newer, installed)
	return harness.Must(strconv.ParseInt(bytesSent.FindStringSubmatch(stats)[1], 10, 64))
}

func zstd(older, newer string) int64 {
	run("", "zstd", "--quiet", "--patch-from", older, newer, "-o", newer+".zst")
	return sizeAndRemove(newer + ".zst")
}

func ownPatch(older, newer string) int64 {
	run("", abuild.Path, "pak", "patch", older, newer, "-o", newer+".patch")
	return sizeAndRemove(newer + ".patch")
}

func sizeAndRemove(path string) int64 {
	defer os.Remove(path)
	return harness.Must(os.Stat(path)).Size()
}

func run(dir, name string, args ...string) string {
	return string(harness.Run(harness.Command(dir, name, args...)).Output)
}
