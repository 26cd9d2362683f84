package texture

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	export "github.com/abuild/abuild/internal/export/texture"
)

func cookForFamily(t *testing.T, family string, source []byte, options string) (asset []byte, texture *cooked.Texture, warnings []cook.Problem) {
	t.Helper()
	outputs, warnings, err := Cooker.Run([]byte(`{"quality": "fast"`+strings.TrimSuffix(", "+options, ", ")+`}`),
		cook.Platform{TextureFamily: family, Endian: "little"}, 2, 1, source)
	if err != nil {
		t.Fatal(options, err)
	}
	return outputs[0], must(cooked.ReadTexture(outputs[0])), warnings
}

func TestAutoFormats(t *testing.T) {
	opaque := draw(8, 8, func(x, y int) texel { return texel{byte(30 * x), byte(30 * y), 200, 255} })
	oneTexelIsNot := draw(8, 8, func(x, y int) texel { return texel{byte(30 * x), byte(30 * y), 200, byte(255 - x*y/49)} })
	for usage, want := range map[string]string{
		"color":  "bc7 bc7 astc6x6 astc4x4 etc2 etc2a",
		"normal": "bc5 bc7 astc4x4 astc4x4 eac_rg etc2a",
		"data":   "bc7 bc7 astc4x4 astc4x4 etc2 etc2a",
		"ui":     "rgba8 rgba8 rgba8 rgba8 rgba8 rgba8",
		"hdr":    "bc6h rgba16f rgba16f rgba16f rgba16f rgba16f",
	} {
		var got []string
		for _, family := range []string{"bc", "astc", "etc2"} {
			for _, source := range [][]byte{opaque, oneTexelIsNot} {
				_, texture, warnings := cookForFamily(t, family, source, `"usage": "`+usage+`"`)
				if got = append(got, texture.Format.String()); len(warnings) > 0 {
					t.Error(usage, family, warnings)
				}
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v, want %s", usage, got, want)
		}
	}
}

func TestNarrowFormatsAreLinear(t *testing.T) {
	stripes := draw(4, 4, func(x, _ int) texel { return texel{byte(x % 2 * 255), 0, 0, 255} })
	for _, format := range []string{"r8", "rg8", "bc4", "bc5", "eac_r", "eac_rg"} {
		for _, usage := range []string{"null", `"color"`, `"ui"`} {
			asset, texture, warnings := cookForFamily(t, "bc", stripes, fmt.Sprintf(`"format": %q, "usage": %s, "mips": true`, format, usage))
			if texture.Flags != 0 || texture.VkFormat != texture.Format.VkFormat(false) || len(warnings) > 0 {
				t.Errorf("%s as %s: flags %v, VkFormat %d, %v", format, usage, texture.Flags, texture.VkFormat, warnings)
			}
			wantTexel(t, levelsOf(asset)[0], 1, 0, texel{255, 0, 0, 255}, 1)
			wantTexel(t, levelsOf(asset)[2], 0, 0, texel{128, 0, 0, 255}, 1)
		}
	}
}

func TestEveryFormatKeepsAlphaOrWarns(t *testing.T) {
	for name, f := range formats {
		_, texture, warnings := cookForFamily(t, "bc", noise(10, 6, false), `"format": "`+name+`"`)
		keeps := strings.Contains("rgba8 rgba16f bc1 bc3 bc7 etc2a astc4x4 astc6x6 astc8x8 ", name+" ")
		if flagged := texture.Flags&cooked.TextureFlagsAlpha != 0; flagged != keeps || len(warnings) > 0 == keeps {
			t.Errorf("%s: flags %v, warnings %v", name, texture.Flags, warnings)
		}
		if want := map[bool]uint32{true: 12, false: 10}[strings.HasPrefix(name, "bc")]; texture.Width != want || f.cooked.String() != name {
			t.Errorf("%s is %s, and %d wide", name, f.cooked, texture.Width)
		}
	}
}

func TestBC1Alpha(t *testing.T) {
	source := draw(4, 4, func(x, _ int) texel { return texel{255, 0, 0, byte(60 * x)} })
	for options, firstOpaque := range map[string]int{`"usage": "color"`: 3, `"alpha_cutoff": 0.2`: 1, `"usage": "data"`: 3} {
		asset, _, warnings := cookForFamily(t, "bc", source, `"format": "bc1", `+options)
		wantTexel(t, levelsOf(asset)[0], firstOpaque-1, 0, texel{}, 0)
		wantTexel(t, levelsOf(asset)[0], firstOpaque, 0, texel{255, 0, 0, 255}, 0)
		if len(warnings) > 0 != strings.Contains(options, "data") {
			t.Errorf("%s: %v", options, warnings)
		}
	}
}

func TestPrepare(t *testing.T) {
	prepared := func(options, family string) string {
		got, err := prepare([]byte(options), cook.Platform{TextureFamily: family, MaxTextureSize: 4096, Endian: "little"})
		if err != nil {
			return err.Error()
		}
		return string(got)
	}
	for options, want := range map[string]string{
		`{"usage": "ui"}`:                          `"format":"rgba8","mips":false`,
		`{"max_size": 9000}`:                       `"max_size":4096`,
		`{"alpha_cutoff": 0.2}`:                    `"alpha_cutoff":51`,
		`{"format": "bc6"}`:                        "use one of auto, astc4x4, astc6x6, astc8x8, bc1,",
		`{"usage": "colour"}`:                      "did you mean color?",
		`{"max_size": 0}`:                          "max_size is 0",
		`{"alpha_cutoff": 128}`:                    "from 0 to 1",
		`{"usage": "normal", "premultiply": true}`: "normal map",
	} {
		if got := prepared(options, "bc"); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", options, got, want)
		}
	}
	// Each pair is one cook, on a platform of ETC2 and on one of ASTC.
	for one, other := range map[string]string{
		`{"format": "rgba8", "quality": "best", "mips": null, "wrap": null}`: `{"format": "rgba8", "max_size": 5000, "mips": true}`,
		`{"format": "bc4", "flip_green": true, "alpha_cutoff": 0.5}`:         `{"format": "bc4", "usage": "data"}`,
		`{"usage": "ui", "quality": "fast"}`:                                 `{"usage": "ui"}`,
		`{"usage": "hdr"}`:                                                   `{"format": "rgba16f"}`,
	} {
		if one, other := prepared(one, "etc2"), prepared(other, "astc"); one != other {
			t.Errorf("equal cooks have different keys:\n%s\n%s", one, other)
		}
	}
}

func TestExportedKTX2CooksBackToItself(t *testing.T) {
	for name, f := range formats {
		for _, attributes := range []string{`"usage": null`, `"usage": "data"`, `"premultiply": true`} {
			asset, _, _ := cookForFamily(t, "bc", noise(40, 24, !f.hasAlpha()), `"format": "`+name+`", `+attributes)
			want := must(export.KTX2(asset, 0))
			family, options := f.family, ""
			if family == "" {
				family, options = "bc", `"format": "`+name+`"`
			}
			if f.isFloat() && attributes == `"usage": "data"` { // floats do not say what they mean
				options = `"format": "` + name + `", ` + attributes
			}
			again, _, warnings := cookForFamily(t, family, want, options)
			if !bytes.Equal(must(export.KTX2(again, 0)), want) || len(warnings) > 0 {
				t.Errorf("%s with %s changes, or warns: %v", name, attributes, warnings)
			}
		}
	}
}

func TestPassThrough(t *testing.T) {
	encoded := func(options string) ([]byte, *cooked.Texture) {
		asset, texture, _ := cookForFamily(t, "bc", noise(64, 32, true), options)
		return must(export.KTX2(asset, 0)), texture
	}
	file, source := encoded(`"format": "bc1"`)
	for _, c := range []struct {
		family, options, format string
		width                   uint32
		first, passed           int
	}{
		{"bc", ``, "bc1", 64, 0, 7},
		{"bc", `"usage": "normal"`, "bc1", 64, 0, 7},
		{"astc", `"format": "bc1"`, "bc1", 64, 0, 7},
		{"bc", `"mips": false`, "bc1", 64, 0, 1},
		{"bc", `"max_size": 30`, "bc1", 16, 2, 5},
		{"bc", `"max_size": 4`, "bc7", 4, 0, 0}, // that mip is 4×2
		{"bc", `"flip_green": true`, "bc7", 64, 0, 0},
		{"bc", `"format": "bc1", "flip_green": true`, "bc1", 64, 0, 0},
		{"bc", `"usage": "ui"`, "rgba8", 64, 0, 0},
		{"bc", `"usage": "hdr"`, "bc6h", 64, 0, 0},
		{"etc2", ``, "etc2", 64, 0, 0},
	} {
		_, got, _ := cookForFamily(t, c.family, file, c.options)
		passed := 0
		for passed < len(got.Mips) && bytes.Equal(got.Mips[passed].Texels.Items, source.Mips[c.first+passed].Texels.Items) {
			passed++
		}
		if got.Format.String() != c.format || got.Width != c.width || got.SourceWidth != 64 || passed != c.passed {
			t.Errorf("%+v: %s, %d wide from %d, and %d mips passed", c, got.Format, got.Width, got.SourceWidth, passed)
		}
	}

	// A mip's sides are rounded down, and a resized image's to the nearest.
	odd, source, _ := cookForFamily(t, "astc", noise(102, 51, true), `"format": "astc8x8"`)
	if _, got, _ := cookForFamily(t, "astc", must(export.KTX2(odd, 0)), `"max_size": 64`); !bytes.Equal(got.Mips[0].Texels.Items, source.Mips[1].Texels.Items) {
		t.Errorf("%s of %d×%d is not the source's mip 1", got.Format, got.Width, got.Height)
	}

	file, source = encoded(`"format": "bc3", "mips": false`)
	asset, got, _ := cookForFamily(t, "bc", file, ``)
	if len(got.Mips) != 7 || !bytes.Equal(got.Mips[0].Texels.Items, source.Mips[0].Texels.Items) {
		t.Fatalf("%d mips, or level 0 changed", len(got.Mips))
	}
	wantTexel(t, levelsOf(asset)[6], 0, 0, texel(exact(t, file, `"mips": true`)[6].Pix), 4)
}

func TestBC1WithoutAlphaPassesUnlessItsBlackWouldTurnClear(t *testing.T) {
	for opaque, want := range map[bool]cooked.TextureFormat{true: cooked.TextureFormatBc1, false: cooked.TextureFormatBc7} {
		asset, _, _ := cookForFamily(t, "bc", noise(16, 16, opaque), `"format": "bc1"`)
		file := must(export.KTX2(asset, 0))
		file[12] -= 2 // from RGBA to RGB
		if _, got, _ := cookForFamily(t, "bc", file, ``); got.Format != want || got.Flags != cooked.TextureFlagsSrgb {
			t.Errorf("%s with flags %v, want %s", got.Format, got.Flags, want)
		}
	}
}

func TestTwoChannelNormalsGetTheirZBack(t *testing.T) {
	normal := texel{204, 128, 229, 255} // (0.6, 0, 0.8)
	asset, _, _ := cookForFamily(t, "bc", draw(8, 8, func(int, int) texel { return normal }), `"usage": "normal"`)
	wantTexel(t, levelsOf(asset)[0], 0, 0, normal, 1)
	asset, _, _ = cookForFamily(t, "astc", must(export.KTX2(asset, 0)), `"usage": "normal"`)
	wantTexel(t, levelsOf(asset)[2], 0, 0, normal, 1)
}

func TestCubeArraysKeepTheirImages(t *testing.T) {
	_, cubes, _ := cookForFamily(t, "bc", noise(4, 4, true), `"format": "rgba8", "mips": false`)
	var texels []byte
	for i := range 12 {
		texels = append(texels, bytes.Repeat([]byte{byte(20 * i), 100, 0, 255}, 16)...)
	}
	cubes.Layers, cubes.Faces, cubes.Mips[0].Texels.Items = 2, 6, texels
	file := must(export.KTX2(must(cooked.Marshal(cubes, cooked.Little)), 0))
	for _, options := range []string{``, `"format": "rgba8"`, `"format": "rgba16f"`} {
		asset, got, _ := cookForFamily(t, "bc", file, options)
		if got.Layers != 2 || got.Faces != 6 || len(got.Mips) != 3 {
			t.Fatalf("%s: %d layers, %d faces and %d mips", options, got.Layers, got.Faces, len(got.Mips))
		}
		for level, strip := range levelsOf(asset) {
			for i := range 12 {
				wantTexel(t, strip, 0, i*4>>level, texel{byte(20 * i), 100, 0, 255}, 1)
			}
		}
	}
}
