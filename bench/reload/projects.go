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
	"os"
	"path/filepath"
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

func write(path string, data []byte) {
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, data, 0o666))
}

func (p project) write(dir string) {
	write(filepath.Join(dir, "abuild.toml"), nil)
	write(filepath.Join(dir, "ASSETS"), []byte(`raw(name = "rest", srcs = glob(["data/**/*.bin"]))
pak(name = "game", assets = ["wall.png", ":rest"])
`))
	write(filepath.Join(dir, "wall.png"), picture(0))
	random, data := rand.NewChaCha8([32]byte{}), make([]byte, p.size)
	for i := range p.files {
		must(random.Read(data))
		write(filepath.Join(dir, "data", fmt.Sprint(i/100), fmt.Sprint(i%100, ".bin")), data)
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
	check((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, m))
	return b.Bytes()
}
