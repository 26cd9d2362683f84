package texture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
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

var desktop = cook.Platform{TextureFamily: "bc", MaxTextureSize: 16384, Endian: "little"}

type texel = [4]byte

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readCase(name string) []byte { return must(os.ReadFile(testenv.Repo("testdata", "images", name))) }

// draw returns a PNG.
func draw(width, height int, at func(x, y int) texel) []byte {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		*(*texel)(img.Pix[4*i:]) = at(i%width, i/width)
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, img); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func noise(width, height int, opaque bool) []byte {
	random := rand.NewPCG(uint64(width), uint64(height))
	return draw(width, height, func(x, y int) texel {
		p := texel(binary.LittleEndian.AppendUint64(nil, random.Uint64()))
		if opaque {
			p[3] = 255
		} else if (x/5+y/7)%3 == 0 {
			p[3] = 0
		}
		return p
	})
}

func cookImage(t *testing.T, source []byte, options string, threads int) []byte {
	t.Helper()
	outputs, warnings, err := Cooker.Run([]byte(options), desktop, threads, 1, source)
	if err != nil || len(warnings) > 0 {
		t.Fatal(options, err, warnings)
	}
	return outputs[0]
}

func levelsOf(asset []byte) (levels []codec.Image) {
	for i := range must(cooked.ReadTexture(asset)).Mips {
		levels = append(levels, must(export.Decode(asset, i)))
	}
	return levels
}

// exact returns the levels of an uncompressed cook.
func exact(t *testing.T, source []byte, options string) []codec.Image {
	t.Helper()
	return levelsOf(cookImage(t, source, `{"format": "rgba8", `+options+`}`, 2))
}

func wantTexel(t *testing.T, img codec.Image, x, y int, want texel, slack int) {
	t.Helper()
	got := texel(img.Pix[y*img.Stride+4*x:])
	for c := range got {
		if d := int(got[c]) - int(want[c]); d > slack || d < -slack {
			t.Errorf("texel (%d, %d) is %v, want %v", x, y, got, want)
			return
		}
	}
}

func light(code byte) float64 {
	if code <= 10 {
		return float64(code) / 255 / 12.92
	}
	return math.Pow((float64(code)/255+0.055)/1.055, 2.4)
}

// With odd sizes too, no texel may count for more than another.
func TestLastMipIsTheWeightedMean(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		width, height := 1+random.IntN(45), 1+random.IntN(45)
		var sum [4]float64
		levels := exact(t, draw(width, height, func(x, y int) texel {
			p := texel{byte(x * x), byte(5 * y), byte(random.Uint32()), byte(255 - 5*x)}
			for c := range 3 {
				sum[c] += light(p[c]) * float64(p[3])
			}
			sum[3] += float64(p[3])
			return p
		}), `"mips": true`)
		want := texel{3: byte(math.Round(sum[3] / float64(width*height)))}
		for c := range 3 {
			for want[c] < 255 && light(want[c])+light(want[c]+1) < 2*sum[c]/sum[3] {
				want[c]++
			}
		}
		wantTexel(t, levels[len(levels)-1], 0, 0, want, 1)
	}
}

func TestEveryShadeSurvivesFiltering(t *testing.T) {
	for shade := range 256 {
		flat := texel{byte(shade), byte(255 - shade), 1, byte(max(shade, 1))}
		for _, level := range exact(t, draw(9, 5, func(int, int) texel { return flat }), `"max_size": 7`) {
			wantTexel(t, level, level.Width-1, 0, flat, 0)
		}
	}
}

func TestWrap(t *testing.T) {
	ends := draw(7, 1, func(x, _ int) texel { return texel{byte(255 * (x / 6)), 0, 0, 255} })
	for wrap, leaks := range map[string]bool{"repeat": true, "clamp": false, "mirror": false} {
		if red := exact(t, ends, `"usage": "data", "max_size": 3, "wrap": "`+wrap+`"`)[0].Pix[0]; red > 0 != leaks {
			t.Errorf("%s: the first texel has %d of the last", wrap, red)
		}
	}
	stripe := draw(16, 16, func(x, _ int) texel { return texel{byte(255 * (x / 15)), byte(x), 0, 255} })
	for wrap, leaks := range map[string]bool{"repeat": true, "clamp": false, "mirror": false} {
		options := `"usage": "data", "wrap": "` + wrap + `"`
		if mip, half := exact(t, stripe, options)[1], exact(t, stripe, options+`, "max_size": 8`)[0]; mip.Pix[0] > 0 != leaks || half.Pix[0] > 0 != leaks {
			t.Errorf("%s: the first texel has %d of the last in a mip, and %d at half the size", wrap, mip.Pix[0], half.Pix[0])
		}
	}
	row := []texel{{}, {}, {255, 0, 0, 255}, {}, {}, {}, {}, {0, 255, 0, 255}}
	sparse := draw(8, 1, func(x, _ int) texel { return row[x] })
	wantTexel(t, exact(t, sparse, `"wrap": "repeat"`)[0], 0, 0, texel{0, 255, 0, 0}, 0)
	wantTexel(t, exact(t, sparse, `"wrap": "clamp"`)[0], 0, 0, texel{255, 0, 0, 0}, 0)
}

func TestInterfacesStayExact(t *testing.T) {
	art := func(x, y int) texel {
		return texel{byte(x * 50), byte(x * y * 77), byte(y * 90), byte(255 - 127*((x+y)%2))}
	}
	for _, scale := range []int{1, 3} {
		source := draw(5*scale, 3*scale, func(x, y int) texel { return art(x/scale, y/scale) })
		level := levelsOf(cookImage(t, source, `{"usage": "ui", "max_size": 5}`, 2))[0]
		for i := range 5 * 3 {
			wantTexel(t, level, i%5, i/5, art(i%5, i/5), 0)
		}
	}
}

func TestAttributes(t *testing.T) {
	source := draw(2, 1, func(x, _ int) texel { return []texel{{255, 55, 0, 128}, {1, 2, 3, 0}}[x] })
	const srgb, alpha = cooked.TextureFlagsSrgb, cooked.TextureFlagsAlpha
	for _, c := range []struct {
		options     string
		left, right texel
		flags       cooked.TextureFlags
	}{
		{`"usage": "color"`, texel{255, 55, 0, 128}, texel{255, 55, 0, 0}, srgb | alpha},
		{`"usage": "data"`, texel{255, 55, 0, 128}, texel{1, 2, 3, 0}, alpha},
		{`"alpha_is_opacity": false`, texel{255, 55, 0, 128}, texel{1, 2, 3, 0}, srgb | alpha},
		{`"premultiply": true`, texel{188, 38, 0, 128}, texel{}, srgb | alpha | cooked.TextureFlagsPremultiplied},
		{`"usage": "normal", "flip_green": true`, texel{255, 200, 0, 128}, texel{1, 253, 3, 0}, alpha},
	} {
		asset := cookImage(t, source, `{"format": "rgba8", `+c.options+`}`, 1)
		wantTexel(t, levelsOf(asset)[0], 0, 0, c.left, 0)
		wantTexel(t, levelsOf(asset)[0], 1, 0, c.right, 0)
		if got := must(cooked.ReadTexture(asset)).Flags; got != c.flags {
			t.Errorf("%s: flags %v, want %v", c.options, got, c.flags)
		}
	}
}

func TestThreadsDoNotChangeTheBytes(t *testing.T) {
	source := noise(301, 230, false)
	for _, options := range []string{
		`{"format": "rgba8", "alpha_cutoff": 0.5}`, `{"format": "bc7", "quality": "fast"}`,
		`{"format": "astc6x6", "quality": "fast", "usage": "normal", "max_size": 222}`,
	} {
		if !bytes.Equal(cookImage(t, source, options, 1), cookImage(t, source, options, 7)) {
			t.Errorf("%s: one thread and seven disagree", options)
		}
	}
}

func TestStripsJoinIntoWholeImages(t *testing.T) {
	source := noise(200, 124, false)
	levels := exact(t, source, `"mips": true`)
	for _, name := range []string{"bc7", "astc4x4", "astc6x6"} {
		asset := cookImage(t, source, `{"quality": "fast", "format": "`+name+`"}`, 3)
		for i, level := range must(cooked.ReadTexture(asset)).Mips {
			want := make([]byte, level.Texels.Len())
			formats[name].encode(want, levels[i], true, codec.Fast)
			if !bytes.Equal(level.Texels.Items, want) {
				t.Errorf("%s: mip %d is not what the encoder makes of it", name, i)
			}
		}
	}
}

// Run on another CPU, or with GOAMD64=v3, this catches a fused multiply-add.
func TestFilteringGivesTheSameBytesEverywhere(t *testing.T) {
	h := xxh3.New()
	for _, options := range []string{`"max_size": 171, "alpha_cutoff": 0.4`, `"usage": "normal", "max_size": 199`, `"premultiply": true`} {
		for _, level := range exact(t, noise(301, 230, false), options) {
			_, _ = h.Write(level.Pix)
		}
	}
	if got, want := fmt.Sprintf("%016x", h.Sum64()), "efdd0493e98c2cb8"; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}

type discard struct{}

func (discard) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

func newJob(source []byte, options string, platform cook.Platform) *cook.Job {
	return &cook.Job{
		Inputs:  []*io.SectionReader{io.NewSectionReader(bytes.NewReader(source), 0, int64(len(source)))},
		Outputs: []io.WriterAt{discard{}},
		Options: must(prepare([]byte(options), platform)),
		Threads: 1,
		Warn:    func(cook.Problem) {},
	}
}

func TestTooLargeAnAssetIsRefusedFromTheHeader(t *testing.T) {
	source := slices.Concat(readCase("grey_alpha.png"), make([]byte, 3<<20))
	binary.BigEndian.PutUint64(source[16:], 32768<<32|32768)
	err := Cooker.Cook(newJob(source, `{"format": "rgba8"}`, cook.Platform{Endian: "little"}))
	if err == nil || !strings.Contains(err.Error(), "under 4 GiB") {
		t.Error(err)
	}
}
