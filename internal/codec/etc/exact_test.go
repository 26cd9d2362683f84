package etc

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/codec"
)

// elevenBits decodes a texel of an R11 block without rounding it.
func elevenBits(block []byte, texel int) int {
	b := field(binary.BigEndian.Uint64(block))
	return min(max(8*b.bits(63, 56)+4+b.step(texel)*max(8*b.bits(55, 52), 1), 0), 2047)
}

func TestFlatChannelsAreExact(t *testing.T) {
	for v := range 256 {
		img := draw(side, side, func(x, y int) [4]int { return [4]int{v, x, y, v} })
		block, got := formatRG11.encode(img, codec.Fast), formatRGBA.roundTrip(img, codec.Fast)
		for i := range texelsPer {
			if want := (v*2047 + 127) / 255; elevenBits(block, i) != want || int(got.Pix[4*i+3]) != v {
				t.Fatalf("%d gives alpha %d, and %d in 11 bits for %d", v, got.Pix[4*i+3], elevenBits(block, i), want)
			}
		}
	}
}

// Random blocks show which colours the format has.
func TestFlatColoursAreExactWhereTheFormatHasThem(t *testing.T) {
	const size = 256
	blocks := make([]byte, formatRGB.size(size, size))
	_, _ = rand.NewChaCha8([32]byte{1}).Read(blocks)
	colours := DecodeRGB(blocks, size, size).Pix
	img := draw(size, size, func(x, y int) [4]int {
		p := colours[4*(y&^3*size+x&^3):]
		return [4]int{int(p[0]), int(p[1]), int(p[2]), 255}
	})
	if !bytes.Equal(formatRGB.roundTrip(img, codec.Fast).Pix, img.Pix) {
		t.Error("a flat block changed")
	}
}

func TestFlatColoursStayFlatAndNear(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		c := [4]int{r.IntN(256), r.IntN(256), r.IntN(256)}
		img := draw(side, side, func(int, int) [4]int { return c })
		got := formatRGB.roundTrip(img, codec.Default).Pix
		// A plane alone is within 2, 1 and 2.
		if !bytes.Equal(got[4:], got[:len(got)-4]) || formatRGB.squaredError(img.Pix[:4], got) > 9 {
			t.Fatalf("%v gives %v", c, got)
		}
	}
}

func TestANarrowChannelIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	img := draw(249*side, side, func(x, _ int) [4]int {
		v := 1 + x/side + r.IntN(6)
		return [4]int{v, 255 - v, 0, v}
	})
	for _, q := range qualities {
		if err := formatRG11.squaredError(img.Pix, formatRG11.roundTrip(img, q).Pix); err != 0 {
			t.Errorf("quality %d: the error is %d", q, err)
		}
	}
}

// checkEnds takes one block.
func checkEnds(t *testing.T, img codec.Image) {
	t.Helper()
	for _, q := range qualities {
		block, got := formatRG11.encode(img, q), formatRGBA.roundTrip(img, q).Pix
		for i := range texelsPer {
			if a := img.Pix[4*i+3]; a%255 == 0 && got[4*i+3] != a {
				t.Fatalf("quality %d: texel %d of %v has alpha %d", q, i, img.Pix, got[4*i+3])
			}
			if r, fine := int(img.Pix[4*i]), elevenBits(block, i%side*side+i/side); r%255 == 0 && fine != r/255*2047 {
				t.Fatalf("quality %d: texel %d of %v has red %d of 2047", q, i, img.Pix, fine)
			}
		}
	}
}

func TestZeroAndFullStayExact(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		spread, centre := 2<<r.IntN(10), []int{0, 128, 255}[r.IntN(3)]
		checkEnds(t, draw(side, side, func(int, int) [4]int {
			v := centre + r.IntN(spread+1) - spread/2
			return [4]int{v, 0, 0, v}
		}))
	}
}

func FuzzBlock(f *testing.F) {
	f.Add(medley(side, side, 6).Pix)
	f.Fuzz(func(t *testing.T, data []byte) {
		img := codec.NewImage(side, side)
		copy(img.Pix, data)
		DecodeRGBA1(img.Pix, 2*side, 2*side)
		for _, f := range formats {
			f.decode(img.Pix, 2*side, 2*side)
		}
		checkEnds(t, img)
	})
}
