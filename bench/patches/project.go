package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/bench/internal/generate"
	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/pak"
)

// The texture's two sizes differ by no whole number of pages.
const smallSide, largeSide = 500, 700

var places = []struct {
	words   string
	through float64 // the pak
}{{"at the start", 0}, {"in the middle", 0.5}}

// project is a workspace of noise, with a texture at each of the places.
type project struct {
	dir        string
	compressed bool
}

func newProject(dir, compression string) project {
	p := project{dir, compression != "none"}
	generate.File(p.dir, "abuild.toml", nil)
	generate.File(p.dir, "ASSETS", fmt.Appendf(nil, `texture(name = "t0", src = %q, format = "rgba8")

texture(name = "t1", src = %q, format = "rgba8")

raw(name = "rest", srcs = glob(["*/*.bin"]))

pak(name = "game", assets = [":t0", ":t1", ":rest"], compression = %q)
`, p.texture(0), p.texture(1), compression))

	// Each doubling of size is as likely as the next, over ten of them.
	random, weights, total := rand.New(rand.NewPCG(1, 1)), make([]float64, *entries-len(places)), 0.0
	for i := range weights {
		weights[i] = math.Exp2(10 * random.Float64())
		total += weights[i]
	}
	if p.compressed {
		total *= 7.0 / 8
	}
	for i, weight := range weights {
		generate.File(p.dir, pathOf(i, ".bin"), p.noise(i, int(weight/total*float64(*pakSize))))
	}
	return p
}

func pathOf(i int, ending string) string { return fmt.Sprintf("%04d/%06d%s", i/100, i, ending) }

func (project) texture(place int) string {
	return pathOf(int(places[place].through*float64(*entries)), ".a.png")
}

// noise is incompressible as the pak stores it. For a compressed pak it has seven
// bits to a byte, since a build leaves as it is what would gain nothing.
func (p project) noise(seed, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16), byte(seed >> 24)}).Read(data)
	for i := 0; p.compressed && i < size; i++ {
		data[i] &= 0x7f
	}
	return data
}

// release builds the pak with the texture at one place large, or none for -1, and
// returns its path.
func (p project) release(large int) string {
	for place := range places {
		side := smallSide
		if place == large {
			side = largeSide
		}
		var file bytes.Buffer
		harness.Check(png.Encode(&file, &image.NRGBA{Pix: p.noise(-side-place, 4*side*side), Stride: 4 * side, Rect: image.Rect(0, 0, side, side)}))
		generate.File(p.dir, p.texture(place), file.Bytes())
	}
	run(p.dir, abuild.Path, "//:game", "--platform=linux")
	path := filepath.Join(p.dir, fmt.Sprintf("release%d.pak", large+1))
	harness.Check(os.Rename(filepath.Join(p.dir, "abuild-out", "linux", "game.pak"), path))
	describe(path)
	return path
}

func describe(path string) {
	r := harness.Must(pak.Open(path))
	defer r.Close()
	compressed, least, most := 0, int64(math.MaxInt64), int64(0)
	for _, e := range harness.Must(r.Entries()) {
		if least, most = min(least, e.StoredSize), max(most, e.StoredSize); e.Compression != pak.None {
			compressed++
		}
	}
	log.Printf("%d bytes: %d entries of %d to %d bytes, %d of them compressed", harness.Must(os.Stat(path)).Size(), r.Len(), least, most, compressed)
}
