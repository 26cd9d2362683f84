package etc

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
)

var qualities = []codec.Quality{codec.Fast, codec.Default, codec.Best}

type format struct {
	name            string
	vk              int
	parts, channels int
	slack           int // decoders differ in how they take 11 bits to 8
	encoder         func([]byte, codec.Image, codec.Quality)
	decode          func([]byte, int, int) codec.Image
}

var (
	formatRGB  = format{"RGB", 147, 1, 3, 0, EncodeRGB, DecodeRGB}
	formatRGBA = format{"RGBA", 151, 2, 4, 0, EncodeRGBA, DecodeRGBA}
	formatRG11 = format{"RG11", 155, 2, 2, 1, EncodeRG11, DecodeRG11}
	formats    = []format{formatRGB, formatRGBA, formatRG11, {"R11", 153, 1, 1, 1, EncodeR11, DecodeR11}}
)

func (f format) size(width, height int) int {
	return (width + 3) / 4 * ((height + 3) / 4) * f.parts * blockBytes
}

func (f format) encode(img codec.Image, q codec.Quality) []byte {
	blocks := make([]byte, f.size(img.Width, img.Height))
	f.encoder(blocks, img, q)
	return blocks
}

func (f format) roundTrip(img codec.Image, q codec.Quality) codec.Image {
	return f.decode(f.encode(img, q), img.Width, img.Height)
}

func (f format) squaredError(a, b []byte) (sum int) {
	for i := range a {
		if d := int(a[i]) - int(b[i]); i%4 < f.channels {
			sum += d * d
		}
	}
	return sum
}

func (f format) checkWithMesa(t *testing.T, blocks []byte, width, height int) {
	t.Helper()
	want := testenv.GPUDecodeBlocks(t, f.vk, width, height, blocks).Pix
	for i, v := range f.decode(blocks, width, height).Pix {
		if d := int(v) - int(want[i]); max(d, -d) > f.slack {
			t.Fatalf("%s: channel %d of texel %d,%d is %d, and %d in Mesa", f.name, i%4, i/4%width, i/4/width, v, want[i])
		}
	}
}

func draw(width, height int, texel func(x, y int) [4]int) codec.Image {
	img := codec.Image{Width: width, Height: height, Stride: 4 * width}
	for i := range width * height {
		for _, v := range texel(i%width, i/width) {
			img.Pix = append(img.Pix, byte(min(max(v, 0), 255)))
		}
	}
	return img
}

// medley gives each block two colours either side of a line, and its own slope, contrast
// and noise, so that every mode has blocks that suit it. Some are flat, and some clamp.
func medley(width, height int, seed uint64) codec.Image {
	noise := rand.New(rand.NewPCG(seed, 1))
	return draw(width, height, func(x, y int) (texel [4]int) {
		r := rand.New(rand.NewPCG(seed, uint64(y/side<<16|x/side)))
		within := func(n int) int { return r.IntN(2*n+1) - n }
		x, y = x%side, y%side
		contrast, slope, grain := 1<<r.IntN(9)/2, r.IntN(3)*r.IntN(6), 1<<r.IntN(8)
		beyond, shade := within(2)*x+within(2)*y > within(3), noise.IntN(grain)-grain/2
		for c := range texel {
			texel[c] = 128 + within(150) + shade + within(slope)*x + within(slope)*y
			if step := within(contrast); beyond {
				texel[c] += step
			}
		}
		return texel
	})
}

func TestMesaDecodesRandomBlocksAsWeDo(t *testing.T) {
	const width, height = 510, 253
	for _, f := range append(formats, format{name: "RGB+A1", vk: 149, parts: 1, decode: DecodeRGBA1}) {
		blocks := make([]byte, f.size(width, height))
		_, _ = rand.NewChaCha8([32]byte{}).Read(blocks)
		f.checkWithMesa(t, blocks, width, height)
	}
}

func TestMesaDecodesOurBlocksAsWeDo(t *testing.T) {
	img := medley(254, 127, 1)
	for _, f := range formats {
		for _, q := range qualities {
			f.checkWithMesa(t, f.encode(img, q), img.Width, img.Height)
		}
	}
}

func modeOf(b field) string {
	if b.bits(33, 33) == 0 {
		return "individual"
	}
	for c, name := range []string{"T", "H", "planar"} {
		if uint(b.bits(63-8*c, 59-8*c)+(b.bits(58-8*c, 56-8*c)^4)-4) > 31 {
			return name
		}
	}
	return "differential"
}

// Were a field packed wrongly, the decoded error would not be the one that the search found.
func TestEveryModeIsPackedAsItWasFitted(t *testing.T) {
	for _, quality := range qualities {
		e, used := &encoder{plan: &plans[quality], dst: make([]byte, blockBytes)}, map[string]bool{}
		for seed := range uint64(1500) {
			img, q := medley(side, side, seed), &e.queues[0]
			r := new(block).rows(&img, 0, 0)
			q.add(&r, 0)
			if e.search(q, colour); e.painted.n > 0 {
				e.paint()
				q = &e.painted
			}
			if got := formatRGB.squaredError(img.Pix, DecodeRGB(e.dst, side, side).Pix); got != int(q.best.err[0]) {
				t.Fatalf("block %x decodes with error %d, and was fitted with %d", e.dst, got, q.best.err[0])
			}
			used[modeOf(field(binary.BigEndian.Uint64(e.dst)))] = true
		}
		if len(used) != 5 {
			t.Errorf("quality %d chose only %v", quality, used)
		}
	}
}

func TestTwinsGiveTheSameBytes(t *testing.T) {
	if !codec.Vector {
		t.Skip("the assembly is not in use")
	}
	defer func() { codec.Vector = true }()
	img := medley(255, 66, 2)
	for _, f := range formats {
		for _, q := range qualities {
			codec.Vector = true
			want := f.encode(img, q)
			codec.Vector = false
			if !bytes.Equal(f.encode(img, q), want) {
				t.Errorf("%s, quality %d: the twins differ", f.name, q)
			}
		}
	}
}

func TestABlockDependsOnItsOwnTexelsAlone(t *testing.T) {
	img := medley(101, 62, 3)
	for _, f := range formats {
		for _, q := range qualities {
			var pieces []byte
			for y := 0; y < img.Height; y += side {
				for x := 0; x < img.Width; x += side {
					piece := codec.Image{Pix: img.Pix[y*img.Stride+4*x:], Width: min(side, img.Width-x), Height: min(side, img.Height-y), Stride: img.Stride}
					pieces = append(pieces, f.encode(piece, q)...)
				}
			}
			if !bytes.Equal(pieces, f.encode(img, q)) {
				t.Errorf("%s, quality %d: single blocks differ from the whole", f.name, q)
			}
		}
	}
}

func TestOverhangRepeatsTheEdge(t *testing.T) {
	for i := range 81 {
		width, height := 1+i%9, 1+i/9
		img := medley(width, height, uint64(i))
		padded := draw((width+3)&^3, (height+3)&^3, func(x, y int) [4]int {
			p := img.Pix[min(y, height-1)*img.Stride+4*min(x, width-1):]
			return [4]int{int(p[0]), int(p[1]), int(p[2]), int(p[3])}
		})
		for _, f := range formats {
			if !bytes.Equal(f.encode(img, codec.Default), f.encode(padded, codec.Default)) {
				t.Errorf("%s: %d×%d differs from its padded copy", f.name, width, height)
			}
		}
	}
}

func TestQualityFloors(t *testing.T) {
	const size = 128
	radius := func(x, y int) float64 { return math.Hypot(float64(x-size/2), float64(y-size/2)) }
	normals := draw(size, size, func(x, y int) [4]int {
		nx, ny := 0.6*math.Sin(float64(x)/3), 0.6*math.Sin(radius(x, y)/4)
		return [4]int{int(128 + 127*nx), int(128 + 127*ny), int(128 + 127*math.Sqrt(1-nx*nx-ny*ny)), 255}
	})
	for _, c := range []struct {
		name   string
		format format
		img    codec.Image
		floors [3]float64 // dB, from Fast to Best
	}{
		{"gradient", formatRGB, draw(size, size, func(x, y int) [4]int { return [4]int{2 * x, 2 * y, 255 - x - y} }), [3]float64{46.7, 49.1, 49.1}},
		{"two colours", formatRGB, draw(size, size, func(x, y int) [4]int {
			return [2][4]int{{220, 30, 40}, {20, 90, 200}}[int(radius(x, y)/3)%2]
		}), [3]float64{35.6, 35.6, 35.6}},
		{"cut-out", formatRGBA, draw(size, size, func(x, y int) [4]int {
			return [4]int{x, 200 - y, 40 + x*y%23, int(160 * (50 - radius(x, y)))}
		}), [3]float64{38.3, 38.6, 38.6}},
		{"normals", formatRGB, normals, [3]float64{38.9, 39.2, 39.2}},
		{"normals", formatRG11, normals, [3]float64{43.2, 45.2, 45.5}},
		{"medley", formatRGBA, medley(size, size, 7), [3]float64{35.9, 36.4, 37}},
	} {
		for i, q := range qualities {
			err := c.format.squaredError(c.img.Pix, c.format.roundTrip(c.img, q).Pix)
			if psnr := 10 * math.Log10(255*255*size*size*float64(c.format.channels)/float64(err)); psnr < c.floors[i] {
				t.Errorf("%s as %s, quality %d: %.2f dB, want %.2f", c.name, c.format.name, q, psnr, c.floors[i])
			}
		}
	}
}

// The same digests on every CPU are the point. A change to the search changes them.
func TestBytesAreTheSameEverywhere(t *testing.T) {
	img := medley(128, 64, 8)
	for q, want := range map[codec.Quality]uint32{codec.Fast: 0x087d10f6, codec.Default: 0x5f6a7201, codec.Best: 0xd6fd6327} {
		if got := crc32.ChecksumIEEE(append(formatRGBA.encode(img, q), formatRG11.encode(img, q)...)); got != want {
			t.Errorf("quality %d: CRC %#08x, want %#08x", q, got, want)
		}
	}
}
