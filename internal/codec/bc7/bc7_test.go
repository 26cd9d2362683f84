package bc7

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
)

const vkFormatBC7 = 145

var qualities = []codec.Quality{codec.Fast, codec.Default, codec.Best}

func paint(width, height int, texel func(x, y int) [4]int) codec.Image {
	img := codec.Image{Width: width, Height: height, Stride: 4 * width}
	for y := range height {
		for x := range width {
			for _, v := range texel(x, y) {
				img.Pix = append(img.Pix, byte(min(max(v, 0), 255)))
			}
		}
	}
	return img
}

// patchwork gives each block a few random colours, with its own amount of noise and
// kind of alpha, so that every mode has blocks that suit it.
func patchwork(width, height int, seed uint64) codec.Image {
	noise := rand.New(rand.NewPCG(seed, 0))
	return paint(width, height, func(x, y int) (texel [4]int) {
		r := rand.New(rand.NewPCG(seed, uint64(y/side*width+x/side)))
		subsets, grain, alpha, contrast := 1+r.IntN(3), 1<<r.IntN(7), r.IntN(5), 4<<r.IntN(7)
		part := partitions[subsets][r.IntN(64)*min(subsets-1, 1)]
		shade := noise.IntN(grain)
		for _, mask := range part.masks {
			for c := range texel {
				if v := r.IntN(contrast); mask>>(y%side*side+x%side)&1 == 1 {
					texel[c] = v + shade + noise.IntN(1+grain/16)
				}
			}
		}
		texel[3] = [...]int{255, 255, texel[3], 4*texel[3] - 200, 255 * noise.IntN(2)}[alpha]
		return texel
	})
}

func encode(img codec.Image, q codec.Quality) []byte {
	blocks := make([]byte, Size(img.Width, img.Height))
	Encode(blocks, img, q)
	return blocks
}

func roundTrip(img codec.Image, q codec.Quality) codec.Image {
	return Decode(encode(img, q), img.Width, img.Height)
}

func squaredError(a, b []byte) (sum float64) {
	for i := range a {
		d := float64(a[i]) - float64(b[i])
		sum += d * d
	}
	return sum
}

func TestMesaDecodesRandomBlocksAsWeDo(t *testing.T) {
	const width, height = 510, 509
	blocks := make([]byte, Size(width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(blocks)
	for i := 0; i < len(blocks); i += BlockBytes {
		blocks[i] = (blocks[i] | 1) << (i / BlockBytes % 9) // the ninth mode is reserved
	}
	got, want := Decode(blocks, width, height), testenv.GPUDecodeBlocks(t, vkFormatBC7, width, height, blocks)
	for i := range got.Pix {
		if got.Pix[i] != want.Pix[i] {
			x, y := i/4%width, i/4/width
			t.Fatalf("texel %d,%d of block %x: got %d, Mesa %d", x, y, blocks[Size(width, y&^3)+x/side*BlockBytes:][:BlockBytes], got.Pix[i], want.Pix[i])
		}
	}
}

func TestMesaDecodesOurBlocksAsWeDo(t *testing.T) {
	img := patchwork(254, 127, 1)
	for _, q := range qualities {
		blocks := encode(img, q)
		if !bytes.Equal(Decode(blocks, img.Width, img.Height).Pix, testenv.GPUDecodeBlocks(t, vkFormatBC7, img.Width, img.Height, blocks).Pix) {
			t.Errorf("quality %d: Mesa reads other texels", q)
		}
	}
}

// Were a field packed wrongly, the decoded error would not be the one that the search found.
func TestEveryModeIsPackedAsItWasFitted(t *testing.T) {
	s := &search{plan: &plans[codec.Best]}
	var used [8]int
	for seed := range uint64(2000) {
		img := patchwork(side, side, seed)
		var b block
		b.read(&img, 0, 0)
		all, _ := b.commonBits()
		q, dst := batch{opaque: all>>24 == 255}, make([]byte, BlockBytes)
		q.add(&b, 0, s, dst)
		q.flush(s, dst)
		if got := squaredError(img.Pix, Decode(dst, side, side).Pix); got != float64(s.best.err[0]) {
			t.Fatalf("block %x decodes with error %v, and was fitted with %v", dst, got, s.best.err[0])
		}
		used[bits.TrailingZeros8(dst[0])]++
	}
	for mode, n := range used {
		if n == 0 {
			t.Errorf("mode %d was never chosen", mode)
		}
	}
}

func TestTwinsGiveTheSameBytes(t *testing.T) {
	if !codec.Vector {
		t.Skip("the assembly is not in use")
	}
	defer func() { codec.Vector = true }()
	img := patchwork(255, 130, 2)
	for _, q := range qualities {
		codec.Vector = true
		want := encode(img, q)
		codec.Vector = false
		if !bytes.Equal(encode(img, q), want) {
			t.Errorf("quality %d: the twins differ", q)
		}
	}
}

func TestABlockDependsOnItsOwnTexelsAlone(t *testing.T) {
	img := patchwork(101, 62, 3)
	for _, q := range qualities {
		for _, width := range []int{img.Width, side} {
			var pieces []byte
			for y := 0; y < img.Height; y += side {
				for x := 0; x < img.Width; x += width {
					piece := codec.Image{Pix: img.Pix[y*img.Stride+4*x:], Width: min(width, img.Width-x), Height: min(side, img.Height-y), Stride: img.Stride}
					pieces = append(pieces, encode(piece, q)...)
				}
			}
			if !bytes.Equal(pieces, encode(img, q)) {
				t.Errorf("quality %d: pieces %d wide differ from the whole", q, width)
			}
		}
	}
}

func TestOverhangRepeatsTheEdge(t *testing.T) {
	for width := 1; width <= 9; width++ {
		for height := 1; height <= 9; height++ {
			img := patchwork(width, height, 4)
			padded := paint((width+3)&^3, (height+3)&^3, func(x, y int) [4]int {
				p := img.Pix[min(y, height-1)*img.Stride+4*min(x, width-1):]
				return [4]int{int(p[0]), int(p[1]), int(p[2]), int(p[3])}
			})
			if !bytes.Equal(encode(img, codec.Default), encode(padded, codec.Default)) {
				t.Errorf("%d×%d differs from its padded copy", width, height)
			}
		}
	}
}

func TestFlatBlocksAreExact(t *testing.T) {
	img := paint(256*side, side, func(x, _ int) [4]int {
		v := x / side
		return [4]int{v, 255 - v, v * 7 % 256, v * 11 % 256}
	})
	if !bytes.Equal(roundTrip(img, codec.Fast).Pix, img.Pix) {
		t.Error("a flat block changed")
	}
}

func checkAlpha(t *testing.T, img codec.Image, q codec.Quality) {
	t.Helper()
	got := roundTrip(img, q)
	for i := 3; i < len(img.Pix); i += 4 {
		if a := img.Pix[i]; (a == 0 || a == 255) && got.Pix[i] != a {
			t.Fatalf("quality %d: texel %d had alpha %d and has %d", q, i/4, a, got.Pix[i])
		}
	}
}

func TestOpaqueAndTransparentTexelsStaySo(t *testing.T) {
	for _, q := range qualities {
		checkAlpha(t, patchwork(256, 256, 5), q)
	}
}

func FuzzBlock(f *testing.F) {
	f.Add(patchwork(side, side, 6).Pix)
	f.Fuzz(func(t *testing.T, data []byte) {
		img := codec.NewImage(side, side)
		copy(img.Pix, data)
		Decode(img.Pix, 2*side, 2*side)
		for _, q := range qualities {
			checkAlpha(t, img, q)
		}
	})
}

func TestQualityFloors(t *testing.T) {
	const size = 128
	radius := func(x, y int) float64 { return math.Hypot(float64(x-size/2), float64(y-size/2)) }
	for _, c := range []struct {
		name   string
		img    codec.Image
		floors [3]float64 // dB over RGBA, from Fast to Best
	}{
		{"gradient", paint(size, size, func(x, y int) [4]int { return [4]int{2 * x, 2 * y, 255 - x - y, 255} }), [3]float64{46.8, 50.9, 51.8}},
		{"grey ramp", paint(size, size, func(x, y int) [4]int { v := (x + y) / 3; return [4]int{v, v, v, 255} }), [3]float64{70, 70, 70}},
		{"cut-out", paint(size, size, func(x, y int) [4]int {
			return [4]int{x, 200 - y, 40 + x*y%23, int(160 * (50 - radius(x, y)))}
		}), [3]float64{46.3, 46.7, 47.1}},
		{"normals", paint(size, size, func(x, y int) [4]int {
			nx, ny := 0.6*math.Sin(float64(x)/3), 0.6*math.Sin(radius(x, y)/4)
			return [4]int{int(128 + 127*nx), int(128 + 127*ny), int(128 + 127*math.Sqrt(1-nx*nx-ny*ny)), 255}
		}), [3]float64{34.3, 40, 41.6}},
		{"patchwork", patchwork(size, size, 7), [3]float64{32.3, 35.9, 36.5}},
	} {
		last := 0.0
		for i, q := range qualities {
			psnr := 10 * math.Log10(255*255*float64(len(c.img.Pix))/squaredError(c.img.Pix, roundTrip(c.img, q).Pix))
			if psnr < max(c.floors[i], last) {
				t.Errorf("%s, quality %d: %.2f dB, want %.2f", c.name, q, psnr, max(c.floors[i], last))
			}
			last = psnr
		}
	}
}

// The same digests on every CPU are the point. A change to the search changes them.
func TestBytesAreTheSameEverywhere(t *testing.T) {
	img := patchwork(128, 128, 8)
	for q, want := range map[codec.Quality]uint32{codec.Fast: 0x2f35e9ac, codec.Default: 0xc305469a, codec.Best: 0x2d8c36a2} {
		if got := crc32.ChecksumIEEE(encode(img, q)); got != want {
			t.Errorf("quality %d: CRC %#08x, want %#08x", q, got, want)
		}
	}
}
