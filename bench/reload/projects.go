//go:build unix

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"

	"github.com/abuild/abuild/bench/internal/generate"
	"github.com/abuild/abuild/bench/internal/harness"
)

// A project is the texture, and files of one size that share its pak.
type project struct {
	name        string
	files, size int
}

var projects = []project{
	{"tiny", 1, 100},
	{"100,000 entries", 100_000, 100},
	{"2 GiB", 128, 16 << 20},
}

func (p project) write(dir string) {
	generate.File(dir, "abuild.toml", nil)
	generate.File(dir, "ASSETS", []byte(`raw(name = "rest", srcs = glob(["data/**/*.bin"]))
pak(name = "game", assets = ["wall.png", ":rest"])
`))
	generate.File(dir, "wall.png", picture(0))
	random, data := rand.NewChaCha8([32]byte{}), make([]byte, p.size)
	for i := range p.files {
		harness.Must(random.Read(data))
		generate.File(dir, fmt.Sprintf("data/%d/%d.bin", i/100, i%100), data)
	}
}

// picture is waves with some grain. No two seeds give the same, so no save is a cache hit.
func picture(seed int) []byte {
	const side = 1024
	random, m := rand.New(rand.NewPCG(1, uint64(seed))), image.NewRGBA(image.Rect(0, 0, side, side))
	wave := func(at int, length float64) uint8 {
		return uint8(120 + 100*math.Sin(float64(at+seed)/length) + float64(random.IntN(12)))
	}
	for y := range side {
		for x := range side {
			m.SetRGBA(x, y, color.RGBA{wave(x, 31), wave(y, 47), wave(x+y, 83), 255})
		}
	}
	var b bytes.Buffer
	harness.Check((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, m))
	return b.Bytes()
}
