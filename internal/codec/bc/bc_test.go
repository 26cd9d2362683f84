package bc

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
)

type format struct {
	name      string
	vk, bytes int
	channels  int
	encoder   func([]byte, codec.Image, codec.Quality)
	decode    func([]byte, int, int) codec.Image
	slack     [4]int // by how much Mesa may differ: it interpolates with 8-bit weights
}

var (
	bc1 = format{"BC1", 133, 8, 3, EncodeBC1, DecodeBC1, [4]int{1, 1, 1, 0}}
	bc3 = format{"BC3", 137, 16, 4, EncodeBC3, DecodeBC3, [4]int{1, 1, 1, 2}}
	bc4 = format{"BC4", 139, 8, 1, EncodeBC4, DecodeBC4, [4]int{2}}
	bc5 = format{"BC5", 141, 16, 2, EncodeBC5, DecodeBC5, [4]int{2, 2}}

	formats   = []format{bc1, bc3, bc4, bc5}
	qualities = []codec.Quality{codec.Fast, codec.Default, codec.Best}
)

func (f format) size(width, height int) int {
	return (width + side - 1) / side * ((height + side - 1) / side) * f.bytes
}

func (f format) encode(img codec.Image, q codec.Quality) []byte {
	blocks := make([]byte, f.size(img.Width, img.Height))
	f.encoder(blocks, img, q)
	return blocks
}

// decodings returns the texels that we and Mesa read, at each quality in turn.
func (f format) decodings(t *testing.T, img codec.Image) (all [][]byte) {
	var blocks []byte
	for _, q := range qualities {
		blocks = append(blocks, f.encode(img, q)...)
	}
	height := len(qualities) * img.Height // which must be whole blocks
	ours, mesa := f.decode(blocks, img.Width, height).Pix, testenv.GPUDecodeBlocks(t, f.vk, img.Width, height, blocks).Pix
	for at := 0; at < len(ours); at += len(img.Pix) {
		all = append(all, ours[at:][:len(img.Pix)], mesa[at:][:len(img.Pix)])
	}
	return all
}

// paint gives each block its own stream of numbers, which starts again at each texel.
func paint(width, height int, texel func(x, y int, block, noise *rand.Rand) [4]int) codec.Image {
	img := codec.Image{Width: width, Height: height, Stride: 4 * width}
	noise := rand.New(rand.NewPCG(1, 2))
	for y := range height {
		for x := range width {
			for _, v := range texel(x, y, rand.New(rand.NewPCG(3, uint64(y/side*width+x/side))), noise) {
				img.Pix = append(img.Pix, byte(min(max(v, 0), 255)))
			}
		}
	}
	return img
}

// patchwork has blocks of every contrast, grain and kind of alpha, some flat or clipped.
func patchwork(_, _ int, block, noise *rand.Rand) (texel [4]int) {
	contrast, grain, shade := 1<<block.IntN(10)-1, 1<<block.IntN(5), noise.IntN(65)-32
	for c := range texel {
		texel[c] = block.IntN(300) - 22 + (block.IntN(2*contrast+1)-contrast)*shade/64 + noise.IntN(grain)
	}
	texel[3] = [...]int{255, 255, texel[3], 255 * noise.IntN(2)}[block.IntN(4)]
	return texel
}

func distance(a, b byte) int { return int(max(a, b) - min(a, b)) }

func TestMesaDecodesRandomBlocksAsWeDo(t *testing.T) {
	const width, height = 254, 253
	for _, f := range formats {
		blocks := make([]byte, f.size(width, height))
		_, _ = rand.NewChaCha8([32]byte{}).Read(blocks)
		copy(blocks, "\x55\x55\x55\x55\xe4\xe4\xe4\xe4") // equal ends
		want := testenv.GPUDecodeBlocks(t, f.vk, width, height, blocks)
		for i, got := range f.decode(blocks, width, height).Pix {
			if distance(got, want.Pix[i]) > f.slack[i%4] {
				t.Fatalf("%s, texel %d, channel %d: got %d, Mesa %d", f.name, i/4, i%4, got, want.Pix[i])
			}
		}
	}
}

func TestBC2HasFourBitAlphaAndAlwaysFourColours(t *testing.T) {
	img := DecodeBC2([]byte("\xf0\x21\x00\x00\x00\x00\x00\x90"+"\x1f\x00\x00\xf8\xe4\x00\x00\x00"), side, side)
	want := []byte{0, 0, 255, 0, 255, 0, 0, 255, 85, 0, 170, 17, 170, 0, 85, 34}
	if got := img.Pix[:len(want)]; !bytes.Equal(got, want) || img.Pix[len(img.Pix)-1] != 153 {
		t.Errorf("got %v, want %v first and 153 last", img.Pix, want)
	}
}

// The sums hold on every processor, with the assembly and with its twins.
func TestTheBytesAreAlwaysTheSame(t *testing.T) {
	defer func(was bool) { codec.Vector = was }(codec.Vector)
	img := paint(255, 130, patchwork)
	for _, codec.Vector = range []bool{codec.Vector, false} {
		for i, want := range []uint32{0x13ae6b6c, 0xffb549d5, 0x309ca35c, 0x741857bd} {
			var sum uint32
			for _, q := range qualities {
				sum = crc32.Update(sum, crc32.IEEETable, formats[i].encode(img, q))
			}
			if sum != want {
				t.Errorf("%s, assembly %v: the sum is %#x, want %#x", formats[i].name, codec.Vector, sum, want)
			}
		}
	}
}

func TestABlockDependsOnItsOwnTexelsAloneAndRepeatsTheEdge(t *testing.T) {
	for _, size := range [][2]int{{0, 0}, {1, 1}, {2, 7}, {39, 3}, {101, 62}} {
		img := paint(size[0], size[1], patchwork)
		for _, f := range formats {
			for _, q := range qualities {
				var pieces []byte
				for y := 0; y < img.Height; y += side {
					for x := 0; x < img.Width; x += side {
						block := codec.Image{Width: side, Height: side, Stride: 4*side + 1}
						for i := range texelsPer {
							at := min(y+i/side, img.Height-1)*img.Stride + 4*min(x+i%side, img.Width-1)
							block.Pix = append(block.Pix, img.Pix[at:at+4]...)
							if i%side == side-1 && i < texelsPer-1 {
								block.Pix = append(block.Pix, 99)
							}
						}
						pieces = append(pieces, f.encode(block, q)...)
					}
				}
				if !bytes.Equal(pieces, f.encode(img, q)) {
					t.Errorf("%s, %v, quality %d: single blocks differ from the whole", f.name, size, q)
				}
			}
		}
	}
}

// check calls wrong for every value of every decoding.
func (f format) check(t *testing.T, img codec.Image, wrong func(c int, source, decoded byte) bool) {
	t.Helper()
	for n, pix := range f.decodings(t, img) {
		for i, v := range pix {
			if wrong(i%4, img.Pix[i], v) {
				t.Fatalf("%s, decoding %d, texel %d, channel %d: %d became %d", f.name, n, i/4, i%4, img.Pix[i], v)
			}
		}
	}
}

func TestBC1IsTransparentJustWhereAlphaIsUnderHalf(t *testing.T) {
	bc1.check(t, paint(256, 128, patchwork), func(c int, source, decoded byte) bool {
		return c == 3 && decoded != 255*(source/128)
	})
}

func TestNoneAndFullAreKept(t *testing.T) {
	img := paint(256, 128, patchwork)
	lost := func(source, decoded byte) bool { return (source == 0 || source == 255) && decoded != source }
	bc3.check(t, img, func(c int, source, decoded byte) bool { return c == 3 && lost(source, decoded) })
	bc5.check(t, img, func(c int, source, decoded byte) bool { return c < 2 && lost(source, decoded) })
}

func TestTwoValuesAndCloseValuesAreExact(t *testing.T) {
	img := paint(4*256, 4*256, func(x, y int, block, noise *rand.Rand) [4]int {
		return [4]int{[2]int{x / side, y / side}[noise.IntN(2)], block.IntN(256) + noise.IntN(8)}
	})
	bc5.check(t, img, func(c int, source, decoded byte) bool { return c < 2 && decoded != source })
}

func TestAFlatColourIsWithinOne(t *testing.T) {
	img := paint(4*256, 4*4, func(x, y int, block, _ *rand.Rand) [4]int {
		return [4]int{x / side, (x/side + y/side*77) % 256, block.IntN(256), 255}
	})
	for _, f := range []format{bc1, bc3} {
		f.check(t, img, func(_ int, source, decoded byte) bool { return distance(source, decoded) > 1 })
	}
}

// A sprite's edge should not be another shade than its middle.
func TestAFlatColourBesideTransparentTexelsIsWithinTwo(t *testing.T) {
	img := paint(256, 64, func(_, _ int, block, noise *rand.Rand) [4]int {
		if noise.IntN(3) == 0 {
			return [4]int{}
		}
		return [4]int{block.IntN(256), block.IntN(256), block.IntN(256), 255}
	})
	bc1.check(t, img, func(_ int, source, decoded byte) bool { return distance(source, decoded) > 2 })
}

// Red against green has no spread along grey, where a simpler search for the axis starts.
func TestTwoColoursThatEndsCanHoldAreExact(t *testing.T) {
	img := paint(256, 64, func(_, _ int, block, noise *rand.Rand) [4]int {
		pair := [2]int{block.IntN(8), block.IntN(8)}[noise.IntN(2)]
		return [4]int{pair & 1 * 255, pair >> 1 & 1 * 255, pair >> 2 * 255, 255}
	})
	bc1.check(t, img, func(_ int, source, decoded byte) bool { return decoded != source })
}

func TestQualityFloors(t *testing.T) {
	opaque := func(x, y int, block, noise *rand.Rand) [4]int {
		texel := patchwork(x, y, block, noise)
		return [4]int{texel[0], texel[1], texel[2], 255}
	}
	gradient := func(x, y int, _, _ *rand.Rand) [4]int { return [4]int{x + y/3, 40 + x*y/150, 255 - 2*y, 255} }
	for _, c := range []struct {
		format
		texel  func(x, y int, block, noise *rand.Rand) [4]int
		floors [3]float64
	}{
		{bc1, opaque, [3]float64{31.6, 31.6, 31.8}},
		{bc1, gradient, [3]float64{44.15, 44.6, 45.2}},
		{bc3, patchwork, [3]float64{32.8, 32.8, 33}},
		{bc4, patchwork, [3]float64{41.9, 42.4, 42.85}},
		{bc5, patchwork, [3]float64{41.8, 42.25, 42.65}},
	} {
		img := paint(192, 128, c.texel)
		for n, pix := range c.decodings(t, img) {
			sum := 0
			for i, v := range pix {
				if i%4 < c.channels {
					sum += distance(v, img.Pix[i]) * distance(v, img.Pix[i])
				}
			}
			if psnr := 10 * math.Log10(255*255*float64(len(pix)/4*c.channels)/float64(sum)); psnr < c.floors[n/2] {
				t.Errorf("%s, decoding %d: %.2f dB, want %.2f", c.name, n, psnr, c.floors[n/2])
			}
		}
	}
}
