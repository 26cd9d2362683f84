package bc6h

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
)

const vkUnsigned, vkSigned = 143, 144

var qualities = []codec.Quality{codec.Fast, codec.Default, codec.Best}

func encode(src codec.HalfImage, q codec.Quality) []byte {
	blocks := make([]byte, Size(src.Width, src.Height))
	Encode(blocks, src, q)
	return blocks
}

func fromFloats(rgb []float32, width, height int) codec.HalfImage {
	img := codec.NewHalf(width, height)
	for i := range width * height {
		copy(img.Pix[4*i:], []uint16{codec.Half(rgb[3*i]), codec.Half(rgb[3*i+1]), codec.Half(rgb[3*i+2]), codec.HalfOne})
	}
	return img
}

// stopsOff is the root of the mean squared error in stops.
func stopsOff(a, b codec.HalfImage) float64 {
	const black = 1e-3
	sum := 0.0
	for i := range a.Pix {
		d := math.Log2((float64(codec.Float(a.Pix[i])) + black) / (float64(codec.Float(b.Pix[i])) + black))
		sum += d * d
	}
	return math.Sqrt(sum / float64(3*a.Width*a.Height))
}

// varied has blocks of one or two gradients and noise, at every scale.
func varied(width, height int) codec.HalfImage {
	random, img := rand.New(rand.NewPCG(1, 2)), codec.NewHalf(width, height)
	for top := 0; top < height; top += side {
		for left := 0; left < width; left += side {
			var ends [4][3]int
			scale, second, base := 2<<random.IntN(14), shapes[random.IntN(partitions)].mask*random.Int32N(2), random.IntN(largestHalf)
			for i := range 12 {
				ends[i/3][i%3] = base + random.IntN(scale) - scale/2
			}
			for t := range texelsPer {
				x, y, line, at := left+t%side, top+t/side, ends[2*(second>>t&1):], random.IntN(65)
				if x >= width || y >= height {
					continue
				}
				texel := img.Pix[y*img.Stride+4*x:]
				for c := range 3 {
					texel[c] = uint16(min(max((line[0][c]*(64-at)+line[1][c]*at)/64+random.IntN(scale/64+1), 0), largestHalf))
				}
				texel[3] = codec.HalfOne
			}
		}
	}
	return img
}

func TestDecodesRandomBlocksAsMesaDoes(t *testing.T) {
	const width, height = 510, 509
	blocks := make([]byte, Size(width, height))
	random := rand.New(rand.NewPCG(3, 4))
	for i := range blocks {
		// Sparse and dense blocks reach the zeros and extremes, which widen apart.
		a, b, c := byte(random.Uint32()), byte(random.Uint32()), byte(random.Uint32())
		blocks[i] = [...]byte{a, a, a & b & c, a | b | c}[i/BlockBytes%4]
	}
	for _, vk := range []int{vkUnsigned, vkSigned} {
		want := testenv.GPUDecodeFloats(t, vk, width, height, blocks)
		got := Decode(blocks, width, height, vk == vkSigned)
		for i, v := range want {
			if ours := codec.Float(got.Pix[i/3*4+i%3]); ours != max(v, -65504) {
				block := blocks[(i/3/width/side*((width+3)/side)+i/3%width/side)*BlockBytes:][:BlockBytes]
				t.Fatalf("format %d, block %x of mode %d: got %g, want %g", vk, block, modeOf(block[0]), ours, v)
			}
		}
	}
}

func TestEveryModeIsUsedAndAsGoodAsTheSearchThought(t *testing.T) {
	src := varied(256, 256)
	s, used := new(search), map[int]bool{}
	for y := 0; y < src.Height; y += side {
		for x := 0; x < src.Width; x += side {
			s.words.read(&src, x, y, 0)
			s.run(&plans[codec.Default])
			var block [BlockBytes]byte
			s.best.pack(block[:], 0, piecesOf())
			used[modeOf(block[0])] = true
			got, sum := decodeBlock(block[:], false), 0.0
			for i := range 3 * texelsPer {
				at, c := i/3, i%3
				d := (float64(got[4*at+c]) - float64(src.Pix[(y+at/side)*src.Stride+4*(x+at%side)+c])) * 64 / 31
				sum += d * d
			}
			// The search leaves out the decoder's last rounding.
			if want := math.Sqrt(float64(s.best.err[0])); math.Abs(math.Sqrt(sum)-want) > 10 {
				t.Fatalf("block %x is off by %.0f, and not %.0f", block, math.Sqrt(sum), want)
			}
		}
	}
	if len(used) != len(modes) {
		t.Errorf("only modes %v are used", used)
	}
}

func TestFlatBlocksAreExact(t *testing.T) {
	src := codec.NewHalf(side, side*(largestHalf+1))
	for i := 0; i < len(src.Pix); i += 4 {
		h := uint16(i / (4 * texelsPer))
		copy(src.Pix[i:], []uint16{h, largestHalf - h, h * 7 % largestHalf, codec.HalfOne})
	}
	for _, q := range qualities {
		if !slices.Equal(Decode(encode(src, q), src.Width, src.Height, false).Pix, src.Pix) {
			t.Errorf("quality %d changes a flat block", q)
		}
	}
}

func TestNegativeValuesAndEmptyChannelsDecodeAsZero(t *testing.T) {
	src := varied(64, 64)
	for i := 0; i < len(src.Pix); i += 4 {
		src.Pix[i], src.Pix[i+2] = src.Pix[i]|0x8000, 0
	}
	for _, q := range qualities {
		for i, h := range Decode(encode(src, q), 64, 64, false).Pix {
			if i%2 == 0 && h != 0 {
				t.Fatalf("quality %d gives %#x for value %d", q, h, i)
			}
		}
	}
}

func TestBytesDependOnABlockAloneAndNotOnTheCPU(t *testing.T) {
	defer func(was bool) { codec.Vector = was }(codec.Vector)
	src, vector, sum := varied(86, 90), codec.Vector, sha256.New()
	for _, q := range qualities {
		codec.Vector = false
		want := encode(src, q)
		sum.Write(want)
		codec.Vector = vector
		if !bytes.Equal(encode(src, q), want) {
			t.Errorf("quality %d differs from its twin", q)
		}
		for y := 0; y < src.Height; y += side {
			for x := 0; x < src.Width; x, want = x+side, want[BlockBytes:] {
				one := codec.HalfImage{Pix: src.Pix[y*src.Stride+4*x:], Width: min(side, src.Width-x), Height: min(side, src.Height-y), Stride: src.Stride}
				if !bytes.Equal(encode(one, q), want[:BlockBytes]) {
					t.Fatalf("quality %d: the block at %d,%d depends on its neighbours", q, x, y)
				}
			}
		}
	}
	if got, want := fmt.Sprintf("%.8x", sum.Sum(nil)), "837e352c6068fced"; got != want {
		t.Errorf("the blocks hash to %s, and on other CPUs to %s", got, want)
	}
}

func readSky(t testing.TB, name string) codec.HalfImage {
	return fromFloats(testenv.ReadFloats(t, testenv.Corpus(t, "images", "hdr", name+"_1k.hdr"), 1024, 512), 1024, 512)
}

// skies gives the most error, in stops, at each quality.
var skies = map[string][3]float64{"studio_small_03": {0.0318, 0.0301, 0.0292}, "venice_sunset": {0.0335, 0.0315, 0.0308}}

func TestErrorOnPhotographs(t *testing.T) {
	for name, limits := range skies {
		src := readSky(t, name)
		for i, q := range qualities {
			got := fromFloats(testenv.GPUDecodeFloats(t, vkUnsigned, src.Width, src.Height, encode(src, q)), src.Width, src.Height)
			if off := stopsOff(src, got); off > limits[i] {
				t.Errorf("%s at quality %d is off by %.5f stops, want at most %g", name, q, off, limits[i])
			}
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	src := readSky(b, "venice_sunset")
	blocks := make([]byte, Size(src.Width, src.Height))
	for i, name := range []string{"fast", "default", "best"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Encode(blocks, src, qualities[i])
			}
			b.ReportMetric(float64(b.N*src.Width*src.Height)/b.Elapsed().Seconds()/1e6, "Mpx/s")
		})
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(varied(4, 4), codec.Default), true)
	f.Fuzz(func(t *testing.T, data []byte, signed bool) {
		for _, h := range Decode(append(data, make([]byte, BlockBytes)...), side, side, signed).Pix {
			if h&0x7fff > largestHalf || !signed && h > largestHalf {
				t.Fatalf("a value is %#x", h)
			}
		}
	})
}
