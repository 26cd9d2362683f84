package texture

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func cookCase(t *testing.T, name, format, usage string) []byte {
	t.Helper()
	source := must(os.ReadFile(testenv.Repo("testdata", "images", name)))
	options := fmt.Appendf(nil, `{"format": %q, "usage": %q, "max_size": 100}`, format, usage)
	outputs, _, err := texture.Cooker.Run(options, cook.Platform{Endian: "big"}, 2, 1, source)
	if err != nil {
		t.Fatal(err)
	}
	return outputs[0]
}

func texelsOf(file []byte) []byte {
	img := must(png.Decode(bytes.NewReader(file)))
	if straight, ok := img.(*image.NRGBA); ok {
		return straight.Pix
	}
	opaque := image.NewNRGBA(img.Bounds())
	draw.Draw(opaque, opaque.Rect, img, image.Point{}, draw.Src)
	return opaque.Pix
}

func TestMesaSeesInTheKTX2WhatThePNGShows(t *testing.T) {
	for _, format := range []string{"rgba8", "bc7", "astc4x4", "astc6x6"} {
		for name, usage := range map[string]string{"leaves.png": "color", "size_182x242.png": "data"} {
			asset := cookCase(t, name, format, usage)
			file := must(KTX2(asset, 0))
			for _, level := range []int{0, 2, 6} {
				got, want := testenv.GPUDecodeKTX2(t, file, level).Pix, texelsOf(must(PNG(asset, level)))
				if len(got) != len(want) {
					t.Fatalf("%s as %s, mip %d: %d bytes and %d", name, format, level, len(got), len(want))
				}
				for i := range got {
					// Decoders round the alpha of sRGB ASTC differently.
					if d := math.Abs(float64(got[i]) - float64(want[i])); d > 1 || d > 0 && i%4 != 3 {
						t.Fatalf("%s as %s, mip %d: byte %d is %d and %d", name, format, level, i, got[i], want[i])
					}
				}
			}
		}
	}
}

func TestKTX2Layout(t *testing.T) {
	// The descriptors, a word at a time, from the Khronos Data Format Specification.
	for format, want := range map[string]string{
		"rgba8": "5c000000 00000000 02005800 01010200 00000000 04000000 00000000 " +
			"00000700 00000000 00000000 ff000000 08000701 00000000 00000000 ff000000 " +
			"10000702 00000000 00000000 ff000000 1800071f 00000000 00000000 ff000000",
		"bc7":     "2c000000 00000000 02002800 86010200 03030000 10000000 00000000 00007f00 00000000 00000000 ffffffff",
		"astc6x6": "2c000000 00000000 02002800 a2010200 05050000 10000000 00000000 00007f00 00000000 00000000 ffffffff",
	} {
		file := must(KTX2(cookCase(t, "leaves.png", format, "color"), 1))
		word := func(at int) int { return int(binary.LittleEndian.Uint32(file[at:])) }
		if got := hex.EncodeToString(file[word(48):][:word(52)]); got != strings.ReplaceAll(want, " ", "") {
			t.Errorf("%s: the descriptor is\n%s, want\n%s", format, got, want)
		}
		if word(20) != 50 || word(40) != 6 || word(48) != 80+24*6 || word(56) != word(48)+word(52) {
			t.Errorf("%s: the header is %x", format, file[:80])
		}
		end, alignment := word(56)+word(60), 16
		if format == "rgba8" {
			alignment = 4
		}
		for level := 5; level >= 0; level-- {
			at := word(80 + 24*level)
			if at%alignment != 0 || at < end || at >= end+alignment {
				t.Errorf("%s: mip %d starts at %d, after data that ends at %d", format, level, at, end)
			}
			end = at + word(88+24*level)
		}
		if end != len(file) {
			t.Errorf("%s: the mips end at %d of %d", format, end, len(file))
		}
	}
}

func TestRefusals(t *testing.T) {
	asset := cookCase(t, "checker.png", "rgba8", "color")
	for _, mip := range []int{-1, 2} {
		if _, err := PNG(asset, mip); err == nil || !strings.Contains(err.Error(), "its mips are 0 to 1") {
			t.Errorf("mip %d: %v", mip, err)
		}
	}
	wrong := must(cooked.ReadTexture(asset))
	wrong.Width, wrong.Mips[0].Width = 3, 3
	if _, err := PNG(must(cooked.Marshal(wrong, cooked.Little)), 0); err == nil || !strings.Contains(err.Error(), "wrong size") {
		t.Errorf("too few texels: %v", err)
	}
}
