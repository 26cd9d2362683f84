package image

import (
	"strings"
	"testing"
)

func tga(t tgaFile, body string) string {
	t.Width, t.Height = max(t.Width, 2), max(t.Height, 1)
	return littleEndian(t) + body
}

func withAlphaKind(file string, kind byte) string {
	return file + littleEndian(uint16(495), [492]byte{}, kind, uint64(len(file))) + "TRUEVISION-XFILE.\x00"
}

func tgaCases() map[string]packedCase {
	bgra := tgaFile{Type: 2, Depth: 32, Descriptor: 8}
	soft, blank := tga(bgra, "\x00\x11\x33\x33abc\xff"), tga(bgra, "abc\x00def\x00")
	return map[string]packedCase{
		"an ID, and a map that is not used": {tga(tgaFile{IDSize: 2, HasMap: 1, MapLength: 1, MapDepth: 15, Type: 2, Depth: 24}, "id..abcdef"), "cba\xfffed\xff"},
		"15 bits":                           {tga(tgaFile{Type: 2, Depth: 15}, "\x00\x7c\x03\x82"), "\xff\x00\x00\xff\x00\x84\x19\xff"},
		"16 bits, one spare":                {tga(tgaFile{Type: 2, Depth: 16}, "\x00\x7c\x1f\x80"), "\xff\x00\x00\xff\x00\x00\xff\xff"},
		"16 bits, one of alpha":             {tga(tgaFile{Type: 2, Depth: 16, Descriptor: 1}, "\x00\x7c\x1f\x80"), "\xff\x00\x00\x00\x00\x00\xff\xff"},
		"grey runs":                         {tga(tgaFile{Type: 11, Depth: 8, Height: 2}, "\x82a\x00b"), "aaa\xffbbb\xffaaa\xffaaa\xff"},
		"grey with alpha":                   {tga(tgaFile{Type: 3, Depth: 16, Descriptor: 8}, "a1b2"), "aaa1bbb2"},
		"literals across rows":              {tga(tgaFile{Type: 11, Depth: 8, Height: 2, Descriptor: tgaFromTop}, "\x02abc\x85d"), "aaa\xffbbb\xffccc\xffddd\xff"},
		"a map with an offset":              {tga(tgaFile{HasMap: 1, Type: 1, MapFirst: 7, MapLength: 2, MapDepth: 32, Depth: 8}, "abcdefgh\x08\x07"), "gfehcbad"},
		"indices of 16 bits":                {tga(tgaFile{HasMap: 1, Type: 9, MapFirst: 258, MapLength: 1, MapDepth: 24, Depth: 16}, "abc\x81\x02\x01"), "cba\xffcba\xff"},
		"alpha that is not declared":        {tga(tgaFile{Type: 2, Depth: 32}, "abc\x00def1"), "cba\x00fed1"},
		"alpha of zero throughout":          {blank, "cba\xfffed\xff"},
		"which the extension vouches for":   {withAlphaKind(blank, 3), "cba\x00fed\x00"},
		"an extension left at zero":         {withAlphaKind(soft, 0), "\x33\x11\x00\x33cba\xff"},
		"unused alpha":                      {withAlphaKind(soft, 1), "\x33\x11\x00\xffcba\xff"},
		"premultiplied alpha":               {withAlphaKind(soft, 4), "\xff\x55\x00\x33cba\xff"},
	}
}

func TestKindsOfTGA(t *testing.T) {
	cases := tgaCases()
	for _, name := range []string{"origin_00.tga", "origin_10.tga", "origin_20.tga", "origin_30.tga"} {
		cases[name] = packedCase{string(readCase(t, name)), "\xff\x00\x00\xff" + "\x00\xff\x00\xff" + "\x00\x00\xff\xff" + "\xff\xff\xff\xff"}
	}
	cases["run_across_rows.tga"] = packedCase{string(readCase(t, "run_across_rows.tga")), strings.Repeat("\x0a\x14\x1e\xff", 6)}
	checkPacked(t, cases)
}

func TestTGAFromImageMagick(t *testing.T) {
	checkWrittenByImageMagick(t, "tga", "", "-compress RLE", withGradedAlpha, withGradedAlpha+" -compress RLE", "-colors 50 -type Palette", "-colorspace Gray")
}

func TestBadTGA(t *testing.T) {
	checkRefused(t, map[string]string{
		tga(tgaFile{Type: 2, Depth: 24, Width: MaxSide, Height: MaxSide}, "abc"):           "cut short",
		tga(tgaFile{Type: 10, Depth: 24, Width: MaxSide, Height: MaxSide}, "\xffabc"):      "cut short",
		tga(tgaFile{Type: 10, Depth: 24, Width: MaxSide + 1}, "\xffabc"):                   "past the limit",
		tga(tgaFile{Type: 10, Depth: 24}, "\x01abcde"):                                     "cut short",
		tga(tgaFile{Type: 1, Depth: 8}, "ab"):                                              "color map is missing",
		tga(tgaFile{HasMap: 1, Type: 1, MapLength: 1, MapDepth: 24, Depth: 8}, "abc\x00a"): "outside its color map",
		tga(tgaFile{Type: 3, Depth: 8, Descriptor: 0x40}, "ab"):                            "interleaved",
	})
}

func FuzzTGA(f *testing.F) { fuzzPacked(f, tgaCases()) }
