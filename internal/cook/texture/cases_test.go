package texture

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cooked"
)

func TestCheckerMipIsGammaCorrect(t *testing.T) {
	for usage, grey := range map[string]byte{"color": 188, "data": 128} {
		wantTexel(t, exact(t, readCase("checker.png"), `"usage": "`+usage+`"`)[1], 0, 0, texel{grey, grey, grey, 255}, 0)
	}
}

func TestHiddenColorNeverShows(t *testing.T) {
	for _, more := range []string{`"mips": true`, `"mips": false`, `"max_size": 11`, `"alpha_cutoff": 0.5`, `"usage": "ui"`} {
		white, black := exact(t, readCase("disc_on_white.png"), more), exact(t, readCase("disc_on_black.png"), more)
		for i, level := range white {
			if !bytes.Equal(level.Pix, black[i].Pix) {
				t.Errorf("%s: mip %d depends on the hidden color", more, i)
			}
			for p := range slices.Chunk(level.Pix, 4) {
				if [3]byte(p) != [3]byte{255, 0, 0} {
					t.Fatalf("%s: mip %d has the texel %v", more, i, p)
				}
			}
		}
	}
}

func TestFaintTexelsKeepTheirColor(t *testing.T) {
	for _, level := range exact(t, readCase("soft_shadow.png"), `"mips": true`) {
		for p := range slices.Chunk(level.Pix, 4) {
			if [3]byte(p) != [3]byte{40, 20, 10} {
				t.Fatalf("%d×%d has the texel %v", level.Width, level.Height, p)
			}
		}
	}
	wantTexel(t, exact(t, readCase("grey_alpha.png"), `"mips": true`)[0], 0, 0, texel{20, 20, 20, 1}, 0)
}

func coverage(img codec.Image, cutoff float64) float64 {
	passing := 0
	for p := range slices.Chunk(img.Pix, 4) {
		if float64(p[3])/255 >= cutoff {
			passing++
		}
	}
	return 100 * float64(passing) / float64(img.Width*img.Height)
}

func TestCoverageIsKept(t *testing.T) {
	// Every texel of this fence's mips has the same alpha.
	fence := draw(64, 64, func(x, _ int) texel { return texel{9, 9, 9, byte(255 * (x % 2))} })
	for name, source := range map[string][]byte{"leaves": readCase("leaves.png"), "fence": fence} {
		for text, cutoff := range map[string]float64{"0.1": 0.1, "0.5": 0.5, "0.9": 0.9, "1": 1} {
			want := coverage(exact(t, source, `"mips": false`)[0], cutoff)
			for _, more := range []string{"", `, "max_size": 50`} {
				for _, level := range exact(t, source, `"alpha_cutoff": `+text+more) {
					if got := coverage(level, cutoff); level.Width >= 8 && math.Abs(got-want) > 2 {
						t.Errorf("%s at %s%s: %.1f%% pass at %d wide, want %.1f%%", name, text, more, got, level.Width, want)
					}
				}
			}
		}
	}
}

func TestNormalMipsHaveUnitLength(t *testing.T) {
	wantTexel(t, exact(t, readCase("opposed_normals.png"), `"usage": "normal"`)[1], 0, 0, texel{128, 128, 255, 255}, 1)
	cancelling := draw(2, 1, func(x, _ int) texel { return texel{byte(255 * x), 128, 128, 255} })
	wantTexel(t, exact(t, cancelling, `"usage": "normal"`)[1], 0, 0, texel{128, 128, 255, 255}, 0)
	for _, level := range exact(t, noise(37, 21, true), `"usage": "normal", "max_size": 30`) {
		for p := range slices.Chunk(level.Pix, 4) {
			x, y, z := float64(p[0])/127.5-1, float64(p[1])/127.5-1, float64(p[2])/127.5-1
			if length := math.Sqrt(x*x + y*y + z*z); math.Abs(length-1) > 0.007 {
				t.Fatalf("%v has length %.3f", p, length)
			}
		}
	}
}

func TestSizes(t *testing.T) {
	type sizes struct{ source, content, level0 [2]uint32 }
	for _, c := range []struct {
		file, options string
		want          sizes
		mips          int
	}{
		{"size_1x1.png", `{}`, sizes{[2]uint32{1, 1}, [2]uint32{4, 4}, [2]uint32{4, 4}}, 3},
		{"size_250x250.png", `{}`, sizes{[2]uint32{250, 250}, [2]uint32{252, 252}, [2]uint32{252, 252}}, 8},
		{"size_250x250.png", `{"max_size": 250}`, sizes{[2]uint32{250, 250}, [2]uint32{248, 248}, [2]uint32{248, 248}}, 8},
		{"size_182x242.png", `{"max_size": 64}`, sizes{[2]uint32{182, 242}, [2]uint32{48, 64}, [2]uint32{48, 64}}, 7},
		{"size_182x242.png", `{"format": "bc7", "usage": "ui"}`, sizes{[2]uint32{182, 242}, [2]uint32{182, 242}, [2]uint32{184, 244}}, 1},
		{"size_182x242.png", `{"format": "astc6x6"}`, sizes{[2]uint32{182, 242}, [2]uint32{182, 242}, [2]uint32{182, 242}}, 8},
	} {
		tex := must(cooked.ReadTexture(cookImage(t, readCase(c.file), c.options, 2)))
		got := sizes{[2]uint32{tex.SourceWidth, tex.SourceHeight}, [2]uint32{tex.ContentWidth, tex.ContentHeight}, [2]uint32{tex.Width, tex.Height}}
		if got != c.want || len(tex.Mips) != c.mips {
			t.Errorf("%s with %s: %v in %d mips, want %v in %d", c.file, c.options, got, len(tex.Mips), c.want, c.mips)
		}
	}
}

func TestBCResizesMeshTexturesAndPadsInterfaces(t *testing.T) {
	// The edge is at 0.8 of the width: texel 8 of 10, or 9.6 of 12.
	source := draw(10, 4, func(x, _ int) texel { return texel{byte(255 * (x / 8)), 0, 0, 255} })
	resized := levelsOf(cookImage(t, source, `{"format": "bc7", "usage": "data", "wrap": "clamp"}`, 1))[0]
	wantTexel(t, resized, 8, 0, texel{0, 0, 0, 255}, 6)
	wantTexel(t, resized, 10, 0, texel{255, 0, 0, 255}, 6)
	padded := levelsOf(cookImage(t, source, `{"format": "bc7", "usage": "ui"}`, 1))[0]
	for x, red := range map[int]byte{7: 0, 8: 255, 11: 255} {
		wantTexel(t, padded, x, 0, texel{red, 0, 0, 255}, 2)
	}
}

func TestDepthsAgree(t *testing.T) {
	if !bytes.Equal(cookImage(t, readCase("depth8.png"), `{"format": "rgba8"}`, 1), cookImage(t, readCase("depth16.png"), `{"format": "rgba8"}`, 1)) {
		t.Error("8 and 16 bits cook differently")
	}
}

func TestContentPicksTheReader(t *testing.T) {
	wantTexel(t, exact(t, readCase("really_a_jpeg.png"), `"mips": false`)[0], 3, 3, texel{0, 0, 255, 255}, 1)
}

func TestExifRotation(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 16, 8))
	for i := range 64 {
		stored.SetGray(i%8, i/8, color.Gray{Y: 255})
	}
	var plain bytes.Buffer
	if err := jpeg.Encode(&plain, stored, nil); err != nil {
		t.Fatal(err)
	}
	const anticlockwise = "\xff\xd8\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x08\x00\x00"
	rotated := append([]byte(anticlockwise), plain.Bytes()[2:]...)

	upright := exact(t, rotated, `"mips": false`)[0]
	wantTexel(t, upright, 4, 3, texel{0, 0, 0, 255}, 1)
	wantTexel(t, upright, 4, 12, texel{255, 255, 255, 255}, 1)

	want := cookImage(t, plain.Bytes(), `{"exif_rotation": "warn"}`, 1)
	if !bytes.Equal(want, cookImage(t, rotated, `{"exif_rotation": "ignore"}`, 1)) {
		t.Error("ignore does not leave the image as stored")
	}
	got, warnings, err := Cooker.Run([]byte(`{"exif_rotation": "warn"}`), desktop, 1, 1, rotated)
	if err != nil || !bytes.Equal(got[0], want) || len(warnings) != 1 || !strings.Contains(warnings[0].Text, "EXIF orientation (8)") {
		t.Errorf("warn gives %v, %v", warnings, err)
	}
}

func TestBadSources(t *testing.T) {
	for file, want := range map[string]string{
		"empty.png":               "the file is empty",
		"cut_short.png":           "the file is cut short",
		"lfs_pointer.png":         "the file is a Git LFS pointer",
		"claims_90000_square.png": "past the limit of 32768",
	} {
		if _, _, err := Cooker.Run([]byte(`{}`), desktop, 1, 1, readCase(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}
