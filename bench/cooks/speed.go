//go:build linux

package main

import (
	"bytes"
	"fmt"
	stdimage "image"
	"image/png"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/astc"
	"github.com/abuild/abuild/internal/codec/bc"
	"github.com/abuild/abuild/internal/codec/bc7"
	"github.com/abuild/abuild/internal/codec/etc"
	"github.com/abuild/abuild/internal/source/image"
)

var encoders = map[string]func([]byte, codec.Image, codec.Quality){
	"bc1": bc.EncodeBC1, "bc3": bc.EncodeBC3, "bc5": bc.EncodeBC5, "bc7": bc7.Encode,
	"etc2": etc.EncodeRGB, "etc2a": etc.EncodeRGBA, "eac_rg": etc.EncodeRG11,
	"astc6x6": func(dst []byte, src codec.Image, q codec.Quality) {
		astc.Encode(dst, src, astc.Options{BlockWidth: 6, BlockHeight: 6, SRGB: true, Quality: q})
	},
}

var sources = []struct {
	name, usage, tiles string
	formats            []string
}{
	{"photo", "color", "kodak/*.png", []string{"bc1", "etc2", "bc7", "astc6x6"}},
	{"cut-out", "color", "kodak/*.png", []string{"bc3", "etc2a", "bc7"}},
	{"normal", "normal", "textures/*MetalPartsMat_Normal.png", []string{"bc5", "eac_rg"}},
	{"mostly black", "color", "textures/Lantern_emissive.png", []string{"bc1", "etc2", "bc7"}},
}

func (b bench) speed() {
	fmt.Println("\nprocessor time of the command on one thread, over that of decoding and encoding level 0 (goal: at most 2);")
	fmt.Println("the command's wall time on one thread over that on two (goal: at least 1.7)")
	fmt.Printf("%-28s %8s %8s %8s %6s %8s %8s %6s\n", "", "decode", "level 0", "whole", "ratio", "one", "two", "ratio")
	for _, source := range sources {
		var file []byte
		for _, format := range source.formats {
			name := fmt.Sprintf("speed %s, %s", source.name, format)
			if !b.wanted(name) {
				continue
			}
			if file == nil {
				file = mosaic(source.tiles, source.name == "cut-out")
				harness.Check(os.WriteFile(filepath.Join(b.dir, "timed.png"), file, 0o666))
			}
			cook := func(threads string) harness.Cost {
				harness.Check(os.RemoveAll(filepath.Join(b.dir, "out.ktx2")))
				return b.abuild("cook", "texture", "timed.png", "-o", "out.ktx2", "--format", format, "--usage", source.usage, "-j", threads)
			}
			decoding, encoding, whole, one, two := time.Hour, time.Hour, time.Hour, time.Hour, time.Hour
			for range *runs {
				// Like the command, this starts with no memory to reuse.
				debug.FreeOSMemory()
				var img codec.Image
				decoding = min(decoding, timed(func() { img = decode(file) }))
				encoding = min(encoding, timed(func() { encoders[format](make([]byte, len(img.Pix)/4), img, codec.Default) }))
				single := cook("1")
				whole, one, two = min(whole, single.CPU), min(one, single.Wall), min(two, cook("2").Wall)
			}
			cost, gain := whole.Seconds()/(decoding+encoding).Seconds(), one.Seconds()/two.Seconds()
			fmt.Printf("%-28s %5d ms %5d ms %5d ms %s %5d ms %5d ms %s\n", name, decoding.Milliseconds(), encoding.Milliseconds(),
				whole.Milliseconds(), ratio(cost, cost <= 2), one.Milliseconds(), two.Milliseconds(), ratio(gain, gain >= 1.7))
		}
	}
}

func timed(do func()) time.Duration {
	start := harness.ProcessorTime()
	do()
	return harness.ProcessorTime() - start
}

func decode(data []byte) codec.Image {
	file := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	return harness.Must(harness.Must(image.ReadHeader(file)).Decode(file, 1))
}

// mosaic returns a PNG of tiles, none of which repeats within what deflate can see.
// A cut-out is clear where the picture, enlarged, is dark.
func mosaic(pattern string, cutOut bool) []byte {
	const tile = 512
	var tiles []codec.Image
	for _, path := range harness.Must(filepath.Glob(harness.Corpus("images", pattern))) {
		img := decode(harness.Must(os.ReadFile(path)))
		for i := range img.Width / tile * (img.Height / tile) {
			x, y := i%(img.Width/tile)*tile, i/(img.Width/tile)*tile
			tiles = append(tiles, codec.Image{Pix: img.Pix[y*img.Stride+4*x:], Stride: img.Stride})
		}
	}
	if len(tiles) == 0 {
		log.Panicf("the corpus has no images/%s", pattern)
	}
	at := func(x, y int) []byte {
		t := tiles[(y/tile*((*side+tile-1)/tile)+x/tile)%len(tiles)]
		return t.Pix[y%tile*t.Stride+x%tile*4:][:4]
	}
	out := stdimage.NewNRGBA(stdimage.Rect(0, 0, *side, *side))
	for i := range *side * *side {
		x, y := i%*side, i / *side
		if copy(out.Pix[4*i:], at(x, y)); cutOut {
			out.Pix[4*i+3] = byte(min(max(30*(int(at(x/16, y/16)[1])-100), 0), 255))
		}
	}
	var file bytes.Buffer
	harness.Check(png.Encode(&file, out))
	return file.Bytes()
}
