package image

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"math"
	"strings"
	"testing"
)

// bmp writes a header of the given size. More is what follows its first 40 bytes.
func bmp(size uint32, width, height int32, depth uint16, compression uint32, more, texels string) string {
	info := littleEndian(size, width, height, uint16(1), depth, compression, [20]byte{})[:min(size, 40)]
	if size == 12 {
		info = littleEndian(size, uint16(width), uint16(height), uint16(1), depth)
	}
	return "BM" + littleEndian(uint64(0), uint32(14+len(info)+len(more))) + info + more + texels
}

func bmpCases(t testing.TB) map[string]packedCase {
	const palette, a, b, c = "aaa.bbb.ccc.", "aaa\xff", "bbb\xff", "ccc\xff"
	var embedded bytes.Buffer
	if err := png.Encode(&embedded, &image.NRGBA{Pix: []byte("abcd"), Stride: 4, Rect: image.Rect(0, 0, 1, 1)}); err != nil {
		t.Fatal(err)
	}
	masks := func(m ...uint32) string { return littleEndian(m) }
	return map[string]packedCase{
		"core":                 {bmp(12, 2, 1, 1, 0, "abcdef", "\x80..."), "fed\xffcba\xff"},
		"short OS/2":           {bmp(16, 2, 1, 4, 0, palette, "\x21..."), c + b},
		"OS/2 RLE24":           {bmp(64, 5, 1, 24, 4, string(make([]byte, 24)), "\x02abc\x00\x03aaabbbccc.\x00\x01"), "cba\xffcba\xff" + a + b + c},
		"2 bits":               {bmp(40, 4, 1, 2, 0, palette, "\x1b..."), a + b + c + "\x00\x00\x00\xff"},
		"no last padding":      {bmp(40, 1, 2, 24, 0, "", "aaa.bbb"), b + a},
		"top down":             {bmp(40, 1, -2, 24, 0, "", "aaa.bbb."), a + b},
		"555":                  {bmp(40, 2, 1, 16, 0, "", "\x00\xfc\x03\x02"), "\xff\x00\x00\xff\x00\x84\x19\xff"},
		"565 in V2":            {bmp(52, 1, 1, 16, 3, masks(0xf800, 0x7e0, 0x1f), "\x00\x04.."), "\x00\x82\x00\xff"},
		"4444 in V3":           {bmp(56, 1, 1, 16, 3, masks(0xf00, 0xf0, 0xf, 0xf000), "\x34\x12.."), "\x22\x33\x44\x11"},
		"10 bits and alpha":    {bmp(40, 1, 1, 32, 6, masks(0x3ff, 0xffc00, 0x3ff00000, 0xc0000000), "\xff\x03\x08\x40"), "\xff\x80\x00\x55"},
		"a spare byte":         {bmp(40, 1, 1, 32, 3, masks(0xff0000, 0xff00, 0xff), "abcd"), "cba\xff"},
		"a spare byte of zero": {bmp(40, 2, 1, 32, 0, "", "aaa\x00bbb\x00"), a + b},
		"undeclared alpha":     {bmp(40, 2, 1, 32, 0, "", "aaa\x00bbb1"), "aaa\x00bbb1"},
		"RLE8":                 {bmp(40, 3, 3, 8, 1, palette, "\x00\x03\x02\x01\x02.\x00\x00\x01\x01\x00\x02\x01\x01\x09\x02\x00\x01"), a + a + c + b + a + a + c + b + c},
		"RLE4, with no end":    {bmp(40, 8, 1, 4, 2, palette, "\x03\x12\x00\x05\x21\x02\x10."), b + c + b + c + b + a + c + b},
		"RLE8 that ends early": {bmp(40, 1, 2, 8, 1, palette, "\x01\x01\x00\x01"), a + b},
		"PNG":                  {bmp(40, 1, 1, 0, 5, "", embedded.String()), "abcd"},
	}
}

func TestKindsOfBMP(t *testing.T) { checkPacked(t, bmpCases(t)) }

func TestDeepPNGInsideBMP(t *testing.T) {
	file := bmp(40, 1, 1, 0, 5, "", string(readCase(t, "depth16.png")))
	if h, err := ReadHeader(io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))); err != nil || h.Deep {
		t.Errorf("offers halves that it cannot give: %+v, %v", h, err)
	}
}

func TestBMPFromImageMagick(t *testing.T) {
	checkWrittenByImageMagick(t, "bmp", "", withGradedAlpha, "-define bmp:subtype=RGB565", "-define bmp:subtype=RGB555")
	checkWrittenByImageMagick(t, "bmp3", "-colors 200 -compress RLE", "-colors 12 -compress None", "-monochrome")
	checkWrittenByImageMagick(t, "bmp2", "", "-colors 200 -compress None")
}

func TestBadBMP(t *testing.T) {
	checkRefused(t, map[string]string{
		bmp(40, MaxSide, MaxSide, 24, 0, "", "abc"):                       "cut short",
		bmp(40, MaxSide, MaxSide, 8, 1, "aaa.", "\x00\x01"):               "cut short",
		bmp(40, math.MaxInt32, -math.MaxInt32, 32, 0, "", "abc"):          "past the limit",
		bmp(40, 2, 2, 8, 1, "aaa.", "\x02\x00\x00\x00"):                   "cut short",
		bmp(40, -1, 1, 24, 0, "", "abc"):                                  "negative",
		bmp(40, 1, 1, 8, 0, "", "abc"):                                    "palette is missing",
		bmp(40, 1, 1, 64, 0, "", "abcdefgh"):                              "64 bits",
		bmp(40, 1, 1, 16, 3, strings.Repeat("\x05\x00\x00\x00", 3), "ab"): "has a gap",
	})
}

func FuzzBMP(f *testing.F) { fuzzPacked(f, bmpCases(f)) }
