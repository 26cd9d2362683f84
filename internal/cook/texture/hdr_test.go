package texture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	export "github.com/abuild/abuild/internal/export/texture"
	"github.com/abuild/abuild/internal/testenv"
)

// floatLevels returns the texels of each level of an rgba16f cook.
func floatLevels(t *testing.T, source []byte, options string) (levels [][][4]float32) {
	t.Helper()
	texture := must(cooked.ReadTexture(cookImage(t, source, `{"format": "rgba16f", `+options+`}`, 2)))
	for _, m := range texture.Mips {
		texels := make([][4]float32, m.Width*m.Height)
		for i := range 4 * len(texels) {
			texels[i/4][i%4] = codec.Float(binary.LittleEndian.Uint16(m.Texels.Items[2*i:]))
		}
		levels = append(levels, texels)
	}
	return levels
}

func wantFloats(t *testing.T, what string, got [4]float32, want ...float32) {
	t.Helper()
	for c := range want {
		if math.Abs(float64(got[c]-want[c])) > 0.002*float64(want[c]) {
			t.Fatalf("%s is %v, want %v", what, got, want)
		}
	}
}

func noisySky(width, height int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	return radianceOf(width, height, func(x, y int) [4]byte {
		return [4]byte{128 | byte(random.Uint32()), byte(x), byte(y), byte(120 + (x/9+y/5)%20)}
	})
}

func TestSkiesCookToWhatOthersRead(t *testing.T) {
	for _, name := range []string{"venice_sunset_1k.hdr", "studio_small_03_1k.hdr"} {
		path := testenv.Corpus(t, "images", "hdr", name)
		source, want := must(os.ReadFile(path)), testenv.ReadFloats(t, path, 1024, 512)
		texture := must(cooked.ReadTexture(cookImage(t, source, `{}`, 2)))
		if texture.Format != cooked.TextureFormatBc6h || texture.Usage != cooked.TextureUsageHdr || texture.Flags != 0 || len(texture.Mips) != 11 {
			t.Fatalf("%s is %v as %v, with flags %v and %d levels", name, texture.Format, texture.Usage, texture.Flags, len(texture.Mips))
		}
		levels := floatLevels(t, source, `"usage": "hdr"`)
		for i, v := range want {
			if got := levels[0][i/3][i%3]; got != codec.Float(codec.Half(v)) {
				t.Fatalf("%s: value %d is %g, want %g", name, i, got, v)
			}
		}
		for level, limit := range map[int]float64{0: 0.035, 3: 0.09, 9: 0.1, 10: 0} {
			m, sum := texture.Mips[level], 0.0
			got := testenv.GPUDecodeFloats(t, int(texture.VkFormat), int(m.Width), int(m.Height), m.Texels.Items)
			for i, v := range got {
				sum += math.Pow(math.Log2(float64(v+1e-3)/float64(levels[level][i/3][i%3]+1e-3)), 2)
			}
			if off := math.Sqrt(sum / float64(len(got))); off > limit {
				t.Errorf("%s: level %d is off by %.3f stops", name, level, off)
			}
		}
	}
}

func TestFilteringASunKeepsItsLightAndLeavesNoRing(t *testing.T) {
	const width, height, sun = 61, 37, 32768
	source := radianceOf(width, height, func(x, y int) [4]byte {
		if x == 60 && y == 17 {
			return [4]byte{128, 128, 128, 144}
		}
		return [4]byte{128, 128, 128, 129}
	})
	for _, size := range []int{61, 60, 40, 23} {
		for level, texels := range floatLevels(t, source, fmt.Sprintf(`"max_size": %d`, size)) {
			var mean [4]float32
			for _, p := range texels {
				if mean[0] += p[0] / float32(len(texels)); p[0] < 1 || p[3] != 1 {
					t.Fatalf("at size %d, level %d has %v", size, level, p)
				}
			}
			wantFloats(t, "the mean", mean, 1+(sun-1.0)/(width*height))
		}
	}
}

func TestBC6HIsResizedOrPaddedToWholeBlocks(t *testing.T) {
	for usage, content := range map[string]uint32{"hdr": 12, "ui": 10} {
		texture := must(cooked.ReadTexture(cookImage(t, noisySky(10, 1), `{"format": "bc6h", "usage": "`+usage+`"}`, 1)))
		if texture.Width != 12 || texture.Height != 4 || texture.ContentWidth != content || texture.SourceWidth != 10 {
			t.Errorf("as %s: %+v", usage, texture)
		}
	}
}

func TestBytesBecomeLinearAsTheirUsageSays(t *testing.T) {
	source := draw(1, 1, func(_, _ int) texel { return texel{188, 51, 0, 51} })
	for options, want := range map[string][4]float32{
		`"usage": "hdr"`:                      {0.5029, 0.0331, 0, 0.2},
		`"usage": "color"`:                    {0.5029, 0.0331, 0, 0.2},
		`"usage": "data"`:                     {188.0 / 255, 0.2, 0, 0.2},
		`"usage": "data", "flip_green": true`: {188.0 / 255, 0.8, 0, 0.2},
		`"usage": "hdr", "premultiply": true`: {0.10058, 0.00662, 0, 0.2},
	} {
		wantFloats(t, options, floatLevels(t, source, options)[0][0], want[:]...)
	}
	if texture := must(cooked.ReadTexture(cookImage(t, source, `{"usage": "hdr"}`, 1))); texture.Format != cooked.TextureFormatRgba16f {
		t.Errorf("alpha is lost in %v", texture.Format)
	}
}

func TestAHeightMapKeepsMoreThanEightBits(t *testing.T) {
	img := image.NewGray16(image.Rect(0, 0, 1024, 1))
	for x := range 1024 {
		binary.BigEndian.PutUint16(img.Pix[2*x:], uint16(64*x))
	}
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		t.Fatal(err)
	}
	for x, p := range floatLevels(t, file.Bytes(), `"usage": "data"`)[0] {
		if math.Abs(float64(p[0])-float64(64*x)/0xffff) > 1.0/4096 {
			t.Fatalf("texel %d is %v", x, p)
		}
	}
	wantFloats(t, "mid grey", floatLevels(t, file.Bytes(), `"usage": "color"`)[0][512], 0.214, 0.214, 0.214, 1)
}

func TestHDRInEightBitsIsClampedWithAWarning(t *testing.T) {
	for _, c := range []struct {
		options  string
		exponent byte
		want     texel
		warnings int
	}{
		{`{"format": "rgba8"}`, 128, texel{188, 137, 0, 255}, 0},
		{`{"usage": "ui"}`, 130, texel{255, 255, 0, 255}, 1},
		{`{"usage": "data", "format": "rgba8"}`, 128, texel{128, 64, 0, 255}, 0},
	} {
		source := radianceOf(300, 200, func(_, y int) [4]byte { return [4]byte{128, 64, byte(199-y) / 2, c.exponent} })
		outputs, warnings, err := Cooker.Run([]byte(c.options), desktop, 3, 1, source)
		if err != nil || len(warnings) != c.warnings || !strings.Contains(fmt.Sprint(warnings), "60000 of") == (c.warnings > 0) {
			t.Fatal(c.options, err, warnings)
		}
		wantTexel(t, levelsOf(outputs[0])[0], 299, 199, c.want, 0)
	}
}

func TestHiddenColorNeverShowsInFloats(t *testing.T) {
	for _, options := range []string{`"mips": true`, `"mips": false`, `"max_size": 21, "wrap": "clamp"`} {
		for _, texels := range floatLevels(t, readCase("disc_on_white.png"), options) {
			for _, p := range texels {
				wantFloats(t, options, p, 1, 0, 0)
			}
		}
	}
	// The clear texel at the right is next to the red one only if the image repeats.
	row := draw(8, 1, func(x, _ int) texel { return map[int]texel{0: {255, 0, 0, 255}, 4: {0, 255, 0, 255}}[x] })
	wantFloats(t, "repeat", floatLevels(t, row, `"wrap": "repeat"`)[0][7], 1, 0, 0, 0)
	wantFloats(t, "clamp", floatLevels(t, row, `"wrap": "clamp"`)[0][7], 0, 1, 0, 0)
}

func TestCoverageAndUnitNormalsInFloats(t *testing.T) {
	var shares []float64
	for _, texels := range floatLevels(t, readCase("leaves.png"), `"alpha_cutoff": 0.5`) {
		all := len(texels)
		passing := len(slices.DeleteFunc(texels, func(p [4]float32) bool { return p[3] < 0.5 }))
		if shares = append(shares, float64(passing)/float64(all)); all >= 64 && math.Abs(shares[len(shares)-1]-shares[0]) > 0.05 {
			t.Errorf("the shares that pass are %.2f", shares)
		}
	}
	levels := floatLevels(t, readCase("opposed_normals.png"), `"usage": "normal"`)
	if p := levels[len(levels)-1][0]; math.Abs(float64(p[0])-0.5) > 0.005 || p[2] != 1 {
		t.Errorf("the last normal is %v", p)
	}
}

func TestHalvesAreInThePlatformsOrder(t *testing.T) {
	source := radianceOf(1, 1, func(_, _ int) [4]byte { return [4]byte{128, 64, 0, 129} })
	ktx2 := must(export.KTX2(cookImage(t, source, `{"format": "rgba16f"}`, 1), 0))
	for _, file := range [][]byte{source, ktx2} {
		outputs, _, err := Cooker.Run([]byte(`{"format": "rgba16f"}`), cook.Platform{Endian: "big"}, 1, 1, file)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(outputs[0], []byte{0x3c, 0, 0x38, 0, 0, 0, 0x3c, 0}) {
			t.Errorf("%.4q gives % x", file, outputs[0])
		}
		if !bytes.Equal(must(export.KTX2(outputs[0], 0)), ktx2) {
			t.Errorf("%.4q exports differently from a big-endian cook", file)
		}
	}
}

func TestFloatsAreTheSameBytesEverywhere(t *testing.T) {
	sum := xxh3.New()
	for _, c := range []struct {
		source  []byte
		options string
	}{
		{noisySky(301, 203), `{"format": "bc6h"}`},
		{noisySky(301, 203), `{"format": "rgba16f", "max_size": 250}`},
		{noise(301, 203, false), `{"format": "rgba16f", "alpha_cutoff": 0.3, "max_size": 290}`},
		{noise(301, 203, false), `{"format": "rgba16f", "premultiply": true}`},
		{noise(301, 203, true), `{"format": "rgba16f", "usage": "normal"}`},
	} {
		asset := cookImage(t, c.source, c.options, 1)
		if !bytes.Equal(asset, cookImage(t, c.source, c.options, 5)) {
			t.Errorf("%s depends on the threads", c.options)
		}
		for _, m := range must(cooked.ReadTexture(asset)).Mips {
			must(sum.Write(m.Texels.Items))
		}
	}
	if got, want := sum.Sum64(), uint64(0xf6ce62b4b8aee9f2); got != want {
		t.Errorf("the texels hash to %#x, and on other CPUs to %#x", got, want)
	}
}

// All that is ever allocated bounds what is held at once.
func TestMemoryOfHDR(t *testing.T) {
	const side = 1534
	source := noisySky(side, side)
	for _, options := range []string{`{"quality": "fast"}`, `{"format": "rgba16f"}`, `{"format": "rgba8"}`} {
		job := newJob(source, options, desktop)
		job.Warn = func(cook.Problem) {}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := Cooker.Cook(job); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		if used, estimate := int64(after.TotalAlloc-before.TotalAlloc), Cooker.Estimate(job); used > 2*8*side*side || used > estimate || estimate > 2*used {
			t.Errorf("%s allocated %d bytes for a source of %d, and estimated %d", options, used, 8*side*side, estimate)
		}
	}
}
