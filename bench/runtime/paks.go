//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strconv"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/pak"
)

func (b *bench) mount() {
	of := func(count int) trial {
		return timed(b.ours, "mount", b.once(fmt.Sprint(count, ".pak"), func() []byte {
			entries, payloads := make([]pak.Entry, count), make([][]byte, count)
			for i := range entries {
				entries[i] = pak.Entry{Name: fmt.Sprintf("assets/%d/%d.bin", i/1000, i), Type: "raw"}
				payloads[i] = []byte(entries[i].Name)
			}
			return write(entries, payloads)
		}))
	}
	c := medians(of(1_000_000), of(1000))
	row("mounting 1,000,000 entries", c[0], "1,000 entries", c[1], 0.5)
}

func (b *bench) mmap() {
	file := b.once("none.pak", func() []byte { return write(b.distinct(pak.None)) })
	listed := b.once("none.copy.pak", func() []byte { return harness.Must(os.ReadFile(file)) })
	ours, theirs := timed(b.ours, "load", file, listed), timed(b.ours, "map", file)
	warm := medians(ours, theirs)
	row("reading a whole pak, warm", warm[0], "mmap", warm[1], 0.9)
	cold := medians(ours.cold(file), theirs.cold(file))
	row("reading a whole pak, cold", cold[0], "mmap", cold[1], 0.9)
}

func (b *bench) lz4()  { b.decompress(pak.LZ4, "lz4") }
func (b *bench) zstd() { b.decompress(pak.Zstd, "zstd") }

// The last line of -b ends with the speeds of compression and of decompression.
var decompressionSpeed = regexp.MustCompile(`MB/s[ ,]+([0-9.]+) MB/s`)

// decompress gives both sides the corpus's cooked assets that are worth compressing, in
// chunks of one size. The peer reports the best of its passes.
func (b *bench) decompress(compression pak.Compression, peer string) {
	packed := b.once(peer+".pak", func() []byte {
		return write(read(write(b.distinct(compression)), func(e pak.Entry) bool { return e.Compression == compression }))
	})
	plain := b.once(peer+".plain", func() []byte {
		_, payloads := read(harness.Must(os.ReadFile(packed)), func(pak.Entry) bool { return true })
		return bytes.Join(payloads, nil)
	})
	size := harness.Must(os.Stat(plain)).Size()
	// lz4 reports on standard error.
	out := string(harness.Must(exec.Command(peer, "-b", "-i1", "-B262144", plain).CombinedOutput()))
	speeds := decompressionSpeed.FindAllStringSubmatch(out, -1)
	if speeds == nil {
		log.Panicf("%s -b gave no speed:\n%s", peer, out)
	}
	theirs := cost{float64(size) / 1e6 / harness.Must(strconv.ParseFloat(speeds[len(speeds)-1][1], 64)), size}
	c := medians(timed(b.ours, "unpack", packed, packed, fmt.Sprint(size+16<<20)), timed(b.ours, "unpack", packed, packed))
	row("reading a whole "+peer+" pak into the game's heap", c[0], peer+" -b", theirs, 0.8)
	row("the same with default settings", c[1], peer+" -b", theirs, 0.8)
}

// distinct is the corpus's cooked assets, so that no byte of a pak of them is read twice.
func (b *bench) distinct(compression pak.Compression) ([]pak.Entry, [][]byte) {
	entries, payloads := read(harness.Must(os.ReadFile(b.corpus().pak)), func(pak.Entry) bool { return true })
	for i := range entries {
		entries[i].Compression, entries[i].References = compression, nil
	}
	return entries, payloads
}

// read leaves out an entry whose bytes another has.
func read(file []byte, keep func(pak.Entry) bool) (entries []pak.Entry, payloads [][]byte) {
	r := harness.Must(pak.NewReader(bytes.NewReader(file), int64(len(file))))
	seen := map[[16]byte]bool{}
	for _, e := range harness.Must(r.Entries()) {
		if keep(e) && !seen[e.Checksum] {
			var payload bytes.Buffer
			harness.Check(r.Copy(context.Background(), &payload, e))
			entries, payloads, seen[e.Checksum] = append(entries, e), append(payloads, payload.Bytes()), true
		}
	}
	return entries, payloads
}

func write(entries []pak.Entry, payloads [][]byte) []byte {
	var file bytes.Buffer
	harness.Check(pak.Write(&file, pak.Options{Platform: "linux", PageSize: 4096}, entries, payloads))
	return file.Bytes()
}
