package astc

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
)

var qualities = []codec.Quality{codec.Fast, codec.Default, codec.Best}

// linearFormats are VkFormat numbers. Each sRGB twin is one higher.
var linearFormats = map[size]int{
	{4, 4}: 157, {5, 4}: 159, {5, 5}: 161, {6, 5}: 163, {6, 6}: 165, {8, 5}: 167, {8, 6}: 169, {8, 8}: 171,
}

// largeFormats are those that are only decoded.
var largeFormats = map[size]int{{10, 5}: 173, {10, 6}: 175, {10, 8}: 177, {10, 10}: 179, {12, 10}: 181, {12, 12}: 183}

func paint(width, height int, colour func(x, y int) [4]int) codec.Image {
	stride := 4*width + 12
	img := codec.Image{Pix: make([]byte, stride*(height-1)+4*width), Width: width, Height: height, Stride: stride}
	for y := range height {
		for x := range width {
			for c, v := range colour(x, y) {
				img.Pix[y*stride+4*x+c] = byte(min(max(v, 0), 255))
			}
		}
	}
	return img
}

func texel(img codec.Image, x, y int) [4]byte { return [4]byte(img.Pix[y*img.Stride+4*x:]) }

func encode(img codec.Image, o Options) []byte {
	columns, rows := (img.Width+o.BlockWidth-1)/o.BlockWidth, (img.Height+o.BlockHeight-1)/o.BlockHeight
	blocks := make([]byte, blockBytes*columns*rows)
	Encode(blocks, img, o)
	return blocks
}

func roundTrip(img codec.Image, o Options) codec.Image {
	return Decode(encode(img, o), img.Width, img.Height, o)
}

// awkward gives each block its own character, so that every path of the encoder
// meets every other in a group: noise, a few colours, extremes, single steps, grey,
// one stray texel, and each way of having alpha.
func awkward(seed uint64, f size, columns, rows int) codec.Image {
	return paint(f.w*columns, f.h*rows, func(x, y int) (c [4]int) {
		block := rand.New(rand.NewPCG(seed, uint64(y/f.h*columns+x/f.w)))
		own := rand.New(rand.NewPCG(seed+1, uint64(y<<16|x)))
		style, alpha, grey := block.IntN(7), block.IntN(6), block.IntN(5) == 0
		contrast, pick := 1<<block.IntN(9), own.IntN(3)
		x, y = x%f.w, y%f.h
		edge := (x-f.w/2)*(block.IntN(9)-4) > (y-f.h/2)*(block.IntN(9)-4)
		for i := range c {
			bases := [3]int{block.IntN(300) - 22, block.IntN(256), block.IntN(256)}
			slope := (block.IntN(2*contrast+1) - contrast) * (x + block.IntN(3)*y) / 8
			if edge && style >= 5 {
				bases[0] = bases[1]
			}
			c[i] = [...]int{
				bases[0] + own.IntN(contrast), bases[pick], 255 * own.IntN(2), bases[0] + slope,
				bases[0] + contrast*max(0, 1-x-y), bases[0] + slope, bases[0] * (x + 3) / 8,
			}[style]
		}
		if grey {
			c[1], c[2] = c[0], c[0]
		}
		c[3] = [...]int{255, 255, 0, c[3], c[3], 255 * min(pick, 1)}[alpha]
		return c
	})
}

func eachOption(t *testing.T, footprints []size, test func(t *testing.T, f size, o Options)) {
	for _, f := range footprints {
		for _, q := range qualities {
			for _, srgb := range []bool{false, true} {
				o := Options{f.w, f.h, srgb, q}
				t.Run(fmt.Sprint(o), func(t *testing.T) { test(t, f, o) })
			}
		}
	}
}

var mainFootprints = []size{{4, 4}, {6, 6}, {8, 5}, {8, 8}}

func checkWithMesa(t *testing.T, blocks []byte, width, height int, o Options) {
	t.Helper()
	f := size{o.BlockWidth, o.BlockHeight}
	format := linearFormats[f] + largeFormats[f]
	if o.SRGB {
		format++
	}
	want, got := testenv.GPUDecodeBlocks(t, format, width, height, blocks), Decode(blocks, width, height, o)
	for i := range got.Pix {
		if got.Pix[i] != want.Pix[i] {
			x, y := i/4%width, i/4/width
			t.Fatalf("texel %d,%d is %v, and Mesa has %v", x, y, texel(got, x, y), want.NRGBAAt(x, y))
		}
	}
}

func TestMesaDecodesOurBlocksAsWeDo(t *testing.T) {
	eachOption(t, mainFootprints[:2], func(t *testing.T, f size, o Options) {
		img := awkward(1, f, 40, 40)
		checkWithMesa(t, encode(img, o), img.Width, img.Height, o)
	})
}

// The error that chose a block is computed before it is packed, so it can equal
// the decoded error only if every field was stored as the trial meant it.
func TestBlocksAreLegalAndAsGoodAsTheirTrials(t *testing.T) {
	var footprints []size
	for f := range linearFormats {
		footprints = append(footprints, f)
	}
	layoutsSeen, modesSeen := map[layout]bool{}, map[endpointMode]bool{}
	eachOption(t, footprints, func(t *testing.T, f size, o Options) {
		img, e := awkward(2, f, batchBlocks, 1), newEncoder()
		out, texels := make([]byte, blockBytes*batchBlocks), make([]byte, 4*f.area())
		e.configure(o)
		for i := range batchBlocks {
			e.add(out, blockBytes*i, img, i*f.w, 0)
		}
		blocks := e.blocks
		e.flush(out)
		for _, b := range blocks {
			if !decodeBlock(texels, loadWord(out[b.place:]), f, o.SRGB) {
				t.Fatalf("block %x is illegal", out[b.place:][:blockBytes])
			}
			const hazeFine = 64
			err := 0
			for i, got := range texels {
				want := byte(b.texels[i/4] >> (i % 4 * 8))
				err += (int(got) - int(want)) * (int(got) - int(want))
				if i%4 == 3 && got != want && (want == 0 || want == 255) {
					err += hazeFine
				}
			}
			if float32(err) != b.best.err {
				t.Fatalf("block %x has error %d, and its trial had %v", out[b.place:][:blockBytes], err, b.best.err)
			}
			layoutsSeen[b.best.mode.layout], modesSeen[b.best.endpointModes[0]] = true, true
		}
	})
	if len(layoutsSeen) != int(layouts) || len(modesSeen) != 8 {
		t.Errorf("the images reach only layouts %v and endpoint modes %v", layoutsSeen, modesSeen)
	}
}

func TestKernelsAndTwinsAgree(t *testing.T) {
	if !codec.Vector {
		t.Skip("the AVX2 kernels are not in use")
	}
	eachOption(t, mainFootprints, func(t *testing.T, f size, o Options) {
		img := awkward(3, f, 24, 16)
		want := encode(img, o)
		codec.Vector = false
		defer func() { codec.Vector = true }()
		if !bytes.Equal(encode(img, o), want) {
			t.Error("the twins give other bytes")
		}
	})
}

func TestBlocksDependOnTheirOwnTexelsAlone(t *testing.T) {
	eachOption(t, mainFootprints, func(t *testing.T, f size, o Options) {
		const columns, rows = 23, 25 // more than a batch
		img := awkward(4, f, columns, rows)
		whole := encode(img, o)
		var strips []byte
		for y := 0; y < img.Height; y += f.h {
			strips = append(strips, encode(codec.Image{Pix: img.Pix[y*img.Stride:], Width: img.Width, Height: f.h, Stride: img.Stride}, o)...)
		}
		if !bytes.Equal(strips, whole) {
			t.Error("strips differ from the whole image")
		}
		for x := range columns {
			alone := encode(codec.Image{Pix: img.Pix[4*x*f.w:], Width: f.w, Height: f.h, Stride: img.Stride}, o)
			if !bytes.Equal(alone, whole[x*blockBytes:][:blockBytes]) {
				t.Errorf("block %d differs when alone", x)
			}
		}
	})
}

func TestEdgesRepeat(t *testing.T) {
	for _, f := range mainFootprints {
		o, source := Options{BlockWidth: f.w, BlockHeight: f.h}, awkward(5, size{3, 3}, 6, 6)
		for _, s := range []size{{1, 1}, {1, 7}, {7, 1}, {2, 2}, {3, 5}, {13, 17}} {
			at := func(x, y int) [4]int {
				c := texel(source, min(x, s.w-1), min(y, s.h-1))
				return [4]int{int(c[0]), int(c[1]), int(c[2]), int(c[3])}
			}
			padded := paint((s.w+f.w-1)/f.w*f.w, (s.h+f.h-1)/f.h*f.h, at)
			if !bytes.Equal(encode(paint(s.w, s.h, at), o), encode(padded, o)) {
				t.Errorf("%v in %v blocks differs from its padded copy", s, f)
			}
		}
	}
}

func TestFlatBlocksAreExact(t *testing.T) {
	eachOption(t, mainFootprints, func(t *testing.T, f size, o Options) {
		img := paint(256*f.w, 1, func(x, _ int) [4]int { v := x / f.w; return [4]int{v, 255 - v, v * 7 % 256, v * 11 % 256} })
		if got := roundTrip(img, o); !bytes.Equal(got.Pix, img.Pix) {
			t.Error("a flat block changed")
		}
	})
}

func TestOpaqueAndTransparentBlocksKeepTheirAlpha(t *testing.T) {
	eachOption(t, mainFootprints, func(t *testing.T, f size, o Options) {
		img := awkward(6, f, 32, 24)
		alpha := func(x, y int) byte { return byte((x/f.w + y/f.h) % 2 * 255) }
		for i := range img.Width * img.Height {
			x, y := i%img.Width, i/img.Width
			img.Pix[y*img.Stride+4*x+3] = alpha(x, y)
		}
		got := roundTrip(img, o)
		for i := range img.Width * img.Height {
			if x, y := i%img.Width, i/img.Width; texel(got, x, y)[3] != alpha(x, y) {
				t.Fatalf("texel %d,%d has alpha %d, want %d", x, y, texel(got, x, y)[3], alpha(x, y))
			}
		}
	})
}

func wave(x, y int, fx, fy float64) float64 { return math.Sin(fx*float64(x) + fy*float64(y)) }

func cutOut(x, y int) [4]int {
	alpha := 0
	if wave(x, y, 0.21, 0.05)+wave(x, y, -0.07, 0.17) > 0.3 {
		alpha = 255
	}
	shade := 150 + int(60*wave(x, y, 0.4, 0.3))
	return [4]int{shade / 2, shade, shade/4 + x/4, alpha}
}

func TestCutOutsHaveNoHaze(t *testing.T) {
	img := paint(96, 96, cutOut)
	eachOption(t, mainFootprints[:2], func(t *testing.T, f size, o Options) {
		got, changed := roundTrip(img, o), 0
		for i := range 96 * 96 {
			if texel(got, i%96, i/96)[3] != texel(img, i%96, i/96)[3] {
				changed++
			}
		}
		// At 6x6 the format has no plane for alpha with a weight for each texel.
		if allowed := map[int]int{4: 0, 6: 25}[f.w]; changed > allowed {
			t.Errorf("%d texels changed alpha", changed)
		}
	})
}

func psnr(a, b codec.Image) float64 {
	sum := 0.0
	for i := range a.Width * a.Height {
		p, q := texel(a, i%a.Width, i/a.Width), texel(b, i%a.Width, i/a.Width)
		for c := range p {
			d := float64(p[c]) - float64(q[c])
			sum += d * d
		}
	}
	return 10 * math.Log10(255*255*float64(4*a.Width*a.Height)/sum)
}

func TestQuality(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for _, c := range []struct {
		name   string
		floors [2][3]float64 // for 4x4 and 6x6, from Fast to Best
		colour func(x, y int) [4]int
	}{
		{"gradient", [2][3]float64{{46, 56, 56.8}, {43, 55, 55}}, func(x, y int) [4]int { return [4]int{2 * x, 30 + 2*y, 200 - x - y/2, 255} }},
		{"grain", [2][3]float64{{49.4, 49.5, 50.2}, {38.3, 38.7, 38.9}}, func(x, y int) [4]int {
			v := 120 + int(70*wave(x, y, 0.2, 0.1)) + random.IntN(30)
			return [4]int{v, v*3/4 + random.IntN(4), v/2 + y/3, 255}
		}},
		{"shapes", [2][3]float64{{40, 40, 42.5}, {32, 32, 33.7}}, func(x, y int) [4]int {
			colours := [][4]int{{240, 230, 200, 255}, {190, 30, 30, 255}, {30, 60, 190, 255}, {20, 160, 60, 255}}
			return colours[(x+2*y)/23%2+(3*x-y+96)/37%2*2]
		}},
		{"normals", [2][3]float64{{39.3, 39.4, 39.5}, {35.7, 35.7, 35.8}}, func(x, y int) [4]int {
			u, v := 0.5*wave(x, y, 0.5, 0.1), 0.5*wave(x, y, -0.15, 0.4)
			return [4]int{128 + int(127*u), 128 + int(127*v), 128 + int(127*math.Sqrt(1-u*u-v*v)), 255}
		}},
		{"cut-out", [2][3]float64{{43.3, 46.5, 47.4}, {35.1, 35.4, 36.1}}, cutOut},
		{"smoke", [2][3]float64{{47.5, 47.6, 48.3}, {41.9, 42, 42.6}}, func(x, y int) [4]int {
			v := 128 + int(100*wave(x, y, 0.3, 0.1))
			return [4]int{v, v, v, 128 + int(120*wave(x, y, -0.1, 0.2))}
		}},
	} {
		img := paint(96, 96, c.colour)
		for i, f := range mainFootprints[:2] {
			for j, q := range qualities {
				if got := psnr(img, roundTrip(img, Options{f.w, f.h, true, q})); got < c.floors[i][j] {
					t.Errorf("%s in %v at quality %d has %.2f dB, want %.1f", c.name, f, q, got, c.floors[i][j])
				}
			}
		}
	}
}

func TestEachQualityBeatsTheOneBefore(t *testing.T) {
	for _, f := range mainFootprints {
		img, before := paint(96, 96, cutOut), 0.0
		for _, q := range qualities {
			got := psnr(img, roundTrip(img, Options{f.w, f.h, false, q}))
			if got < before+0.1 {
				t.Errorf("%v at quality %d has %.2f dB, after %.2f", f, q, got, before)
			}
			before = got
		}
	}
}

func FuzzEncode(f *testing.F) {
	f.Add([]byte("a few texels of any colour at all, and some more"), uint8(0))
	f.Add(bytes.Repeat([]byte{0, 0, 0, 255, 1, 0, 0, 255, 0, 0, 0, 0}, 12), uint8(13))
	f.Fuzz(func(t *testing.T, pix []byte, choice uint8) {
		s := mainFootprints[choice&3]
		o := Options{s.w, s.h, choice&4 != 0, qualities[choice>>3%3]}
		img := codec.Image{Pix: make([]byte, 4*s.area()), Width: s.w, Height: s.h, Stride: 4 * s.w}
		for i := 0; i < len(img.Pix) && len(pix) > 0; i++ {
			img.Pix[i] = pix[i%len(pix)]
		}
		block := encode(img, o)
		if !decodeBlock(make([]byte, len(img.Pix)), loadWord(block), s, o.SRGB) {
			t.Fatalf("block %x is illegal", block)
		}
		defer func(was bool) { codec.Vector = was }(codec.Vector)
		codec.Vector = false
		if twin := encode(img, o); !bytes.Equal(twin, block) {
			t.Fatalf("the twins give %x, not %x", twin, block)
		}
	})
}
