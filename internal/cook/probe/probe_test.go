package probe

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/testenv"
)

var desktop = cook.Platform{TextureFamily: "bc", MaxTextureSize: 16384, Endian: "little"}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func pngOf(img image.Image) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, img)
	return file.Bytes()
}

func painted(width, height int, at func(x, y int) color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		img.SetNRGBA(i%width, i/width, at(i%width, i/width))
	}
	return img
}

// grain is ramps with noise on them, which no encoder gets exactly.
func grain(width, height int, alpha bool) *image.NRGBA {
	random := rand.New(rand.NewPCG(1, 2))
	return painted(width, height, func(x, y int) color.NRGBA {
		n := func(v int) uint8 { return uint8(v + random.IntN(24)) }
		c := color.NRGBA{n(x * 220 / width), n(y * 220 / height), n((x + y) * 200 / (width + height)), 255}
		if alpha {
			c.A = n(20 + x*200/width)
		}
		return c
	})
}

func answerFor(t *testing.T, a inventory.Asset, side, threads int, inputs ...[]byte) Answer {
	t.Helper()
	var out cook.Buffer
	job := &cook.Job{Options: For(&a, side).Options, Threads: threads, Outputs: []io.WriterAt{&out}}
	for _, in := range inputs {
		job.Inputs = append(job.Inputs, io.NewSectionReader(bytes.NewReader(in), 0, int64(len(in))))
	}
	if Cooker.Estimate(job) < int64(len(inputs[0])) {
		t.Error("the estimate is less than the asset")
	}
	if err := Cooker.Cook(job); err != nil {
		t.Fatal(err)
	}
	return must(Read(out.Bytes()))
}

// cookAndProbe probes a cooker's last output.
func cookAndProbe(t *testing.T, cooker, options string, platform cook.Platform, side int, sources ...[]byte) (*cooked.Texture, Answer) {
	t.Helper()
	c, outputs := textureCooker(cooker), 1
	if cooker == "atlas" {
		outputs = 2
	}
	made, _, err := c.Run([]byte(options), platform, 1, outputs, sources...)
	if err != nil {
		t.Fatal(err)
	}
	maker := inventory.Maker{Cooker: cooker, Options: must(c.Prepare([]byte(options), platform)), Output: outputs - 1, Outputs: outputs}
	inputs := append(made[outputs-1:], sources...)
	asset := inventory.Asset{Type: "texture", Maker: maker}
	answer := answerFor(t, asset, side, 3, inputs...)
	if alone := answerFor(t, asset, side, 1, inputs...); *alone.Texture != *answer.Texture || !bytes.Equal(alone.Thumbnail, answer.Thumbnail) {
		t.Errorf("one thread finds %+v, and three %+v", alone.Texture, answer.Texture)
	}
	return must(cooked.ReadTexture(inputs[0])), answer
}

// magick runs ImageMagick on pictures, which are 0.png and so on.
func magick(t *testing.T, arguments string, pictures ...[]byte) string {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "convert"), strings.Fields(arguments)...)
	cmd.Dir = t.TempDir()
	for i, p := range pictures {
		if err := os.WriteFile(filepath.Join(cmd.Dir, fmt.Sprintf("%d.png", i)), p, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("convert %s: %v", arguments, err)
	}
	return string(out)
}

// magickPSNR lays the channels side by side as one grey picture, so that none weighs another.
func magickPSNR(t *testing.T, a, b []byte, channels string) float64 {
	t.Helper()
	grey := "-channel " + channels + " -separate +channel +append"
	text := magick(t, "( 0.png "+grey+" ) ( 1.png "+grey+" ) -metric RMSE -compare -format %[distortion] info:", a, b)
	return -20 * math.Log10(must(strconv.ParseFloat(text, 64)))
}

func mesa(t *testing.T, c *cooked.Texture) []byte {
	t.Helper()
	return pngOf(testenv.GPUDecodeBlocks(t, int(c.VkFormat), int(c.Width), int(c.Height), c.Mips[0].Texels.Items))
}

func TestPSNRIsWhatMesaAndImageMagickFind(t *testing.T) {
	for _, c := range []struct{ family, format, channels string }{
		{"bc", "bc1", "RGB"}, {"bc", "bc3", "RGBA"}, {"bc", "bc4", "R"}, {"bc", "bc5", "RG"}, {"bc", "bc7", "RGB"}, {"bc", "bc7", "RGBA"},
		{"etc2", "etc2", "RGB"}, {"etc2", "etc2a", "RGBA"}, {"astc", "astc4x4", "RGBA"}, {"astc", "astc6x6", "RGB"},
	} {
		t.Run(c.format+" "+c.channels, func(t *testing.T) {
			platform := desktop
			platform.TextureFamily = c.family
			source := pngOf(grain(128, 100, c.channels == "RGBA")) // It is more than one strip.
			texture, a := cookAndProbe(t, "texture", `{"quality": "fast", "format": "`+c.format+`"}`, platform, 32, source)
			want := magickPSNR(t, source, mesa(t, texture), c.channels)
			if got := a.Texture; math.Abs(got.PSNR-want) > 0.1 || got.Lossless || got.Format != c.format || got.Width != 128 || got.Height != 100 {
				t.Errorf("found %+v, want %.2f dB", got, want)
			}
		})
	}
}

// Resizing and packing are not the encoder's error. An uncompressed twin shows what it got.
func TestPSNRIsAgainstWhatTheEncoderWasGiven(t *testing.T) {
	source := pngOf(grain(150, 90, false))
	// Its file has alpha, which only the last texel uses.
	late := grain(128, 256, false)
	late.Pix[len(late.Pix)-1] = 100
	for _, c := range []struct {
		cooker, options, channels string
		sources                   [][]byte
	}{
		{"texture", `"max_size": 40`, "RGB", [][]byte{source}},
		{"texture", `"usage": "color"`, "RGBA", [][]byte{pngOf(late)}},
		{"texture", `"premultiply": true`, "RGBA", [][]byte{pngOf(grain(64, 64, true))}},
		{"atlas", `"padding": 0`, "RGB", [][]byte{pngOf(grain(64, 64, false))}},
	} {
		options := `{"quality": "fast", ` + c.options + `, "format": `
		texture, a := cookAndProbe(t, c.cooker, options+`"bc7"}`, desktop, 32, c.sources...)
		twin, exact := cookAndProbe(t, c.cooker, options+`"rgba8"}`, desktop, 32, c.sources...)
		given := &image.NRGBA{Pix: twin.Mips[0].Texels.Items, Stride: 4 * int(twin.Width), Rect: image.Rect(0, 0, int(twin.Width), int(twin.Height))}
		if want := magickPSNR(t, pngOf(given), mesa(t, texture), c.channels); math.Abs(a.Texture.PSNR-want) > 0.05 {
			t.Errorf("%s with %s: %.2f dB, want %.2f", c.cooker, c.options, a.Texture.PSNR, want)
		}
		if !exact.Texture.Lossless || exact.Texture.PSNR != 0 {
			t.Errorf("as rgba8 it is %+v", exact.Texture)
		}
	}
}

func TestBlocksThatPassThroughAreLossless(t *testing.T) {
	dds := magick(t, "0.png -define dds:compression=dxt5 dds:-", pngOf(grain(32, 32, true)))
	if _, a := cookAndProbe(t, "texture", `{}`, desktop, 32, []byte(dds)); a.Texture.Format != "bc3" || !a.Texture.Lossless {
		t.Errorf("found %+v", a.Texture)
	}
}

func TestHolesInBC1AreNoError(t *testing.T) {
	leaf := painted(16, 16, func(x, _ int) color.NRGBA { return color.NRGBA{0, 255, 0, uint8(x * 17)} })
	if _, a := cookAndProbe(t, "texture", `{"format": "bc1", "alpha_cutoff": 0.4}`, desktop, 32, pngOf(leaf)); !a.Texture.Lossless {
		t.Errorf("found %+v", a.Texture)
	}
}

func TestLightIsMeasuredAndShownThroughTheToneCurve(t *testing.T) {
	const width, height = 128, 96
	random := rand.New(rand.NewPCG(3, 4))
	file := fmt.Appendf(nil, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", height, width)
	for i := range width * height { // From 1/64 at the left to 64 at the right.
		n := func() byte { return byte(128 + random.IntN(40)) }
		file = append(file, n(), n(), n(), byte(123+i%width*13/width))
	}
	texture, a := cookAndProbe(t, "texture", `{"quality": "fast"}`, desktop, 128, file)
	tone := func(x float64) float64 { return math.Sqrt(x / (1 + x)) }
	decoded := testenv.GPUDecodeFloats(t, int(texture.VkFormat), width, height, texture.Mips[0].Texels.Items)
	source, squares := file[len(file)-4*width*height:], 0.0
	for i, got := range decoded {
		texel := source[i/3*4:]
		squares += math.Pow(tone(math.Ldexp(float64(texel[i%3]), int(texel[3])-136))-tone(float64(got)), 2)
	}
	if want := 10 * math.Log10(float64(len(decoded))/squares); a.Texture.Format != "bc6h" || math.Abs(a.Texture.PSNR-want) > 0.2 {
		t.Errorf("found %+v, want %.2f dB", a.Texture, want)
	}
	want := painted(width, height, func(x, y int) color.NRGBA {
		c := func(i int) uint8 { return uint8(255 * tone(float64(decoded[3*(y*width+x)+i]))) }
		return color.NRGBA{c(0), c(1), c(2), 255}
	})
	bigEndian := desktop
	bigEndian.Endian = "big"
	_, halves := cookAndProbe(t, "texture", `{"format": "rgba16f"}`, bigEndian, 128, file)
	for _, thumbnail := range [][]byte{a.Thumbnail, halves.Thumbnail} {
		if got := magickPSNR(t, pngOf(want), pngOf(shownOf(thumbnail)), "RGB"); got < 33 {
			t.Errorf("a thumbnail is %.1f dB from Mesa's picture", got)
		}
	}
}

func shownOf(thumbnail []byte) *image.NRGBA {
	decoded, _, err := image.Decode(bytes.NewReader(thumbnail))
	if err != nil {
		panic(err)
	}
	img := image.NewNRGBA(decoded.Bounds())
	draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
	return img
}

func TestThumbnailsLookLikeMesasPicture(t *testing.T) {
	for _, c := range []struct {
		options, channels string
	}{
		{`{"format": "bc1"}`, "RGB"}, {`{"format": "bc1", "mips": false}`, "RGB"}, {`{"format": "bc3"}`, "RGBA"}, {`{"format": "bc4"}`, "R"},
	} {
		texture, a := cookAndProbe(t, "texture", c.options, desktop, 48, pngOf(grain(200, 100, c.channels == "RGBA")))
		want := magick(t, "0.png -scale 48x24! png32:-", mesa(t, texture))
		shown := shownOf(a.Thumbnail)
		if size := shown.Rect.Size(); size != image.Pt(48, 24) {
			t.Fatalf("%s: the thumbnail is %v", c.options, size)
		}
		if got := magickPSNR(t, []byte(want), pngOf(shown), c.channels); got < 32 {
			t.Errorf("%s: the thumbnail is %.1f dB from Mesa's picture", c.options, got)
		}
	}
}

func TestThumbnailsShowWhatTexelsMean(t *testing.T) {
	flat := func(side int, c color.NRGBA) []byte {
		return pngOf(painted(side, side, func(int, int) color.NRGBA { return c }))
	}
	check := func(what string, got, want color.NRGBA) {
		t.Helper()
		near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 6 }
		if !near(got.R, want.R) || !near(got.G, want.G) || !near(got.B, want.B) || !near(got.A, want.A) {
			t.Errorf("%s is shown as %v, want %v", what, got, want)
		}
	}
	for options, c := range map[string]struct{ source, want color.NRGBA }{
		`{"usage": "normal"}`:   {color.NRGBA{128, 128, 255, 255}, color.NRGBA{128, 128, 255, 255}},
		`{"format": "bc4"}`:     {color.NRGBA{90, 0, 0, 255}, color.NRGBA{90, 90, 90, 255}},
		`{"usage": "data"}`:     {color.NRGBA{10, 200, 30, 0}, color.NRGBA{10, 200, 30, 255}},
		`{"premultiply": true}`: {color.NRGBA{200, 100, 50, 128}, color.NRGBA{200, 100, 50, 128}},
	} {
		_, a := cookAndProbe(t, "texture", options, desktop, 8, flat(16, c.source))
		check(options, shownOf(a.Thumbnail).NRGBAAt(4, 4), c.want)
	}

	var faces [][]byte
	colorOf := func(face int) color.NRGBA { return color.NRGBA{uint8(40 * face), 100, 200, 255} }
	for face := range 6 {
		faces = append(faces, flat(16, colorOf(face)))
	}
	_, a := cookAndProbe(t, "cubemap", `{}`, desktop, 16, faces...)
	for face, at := range []image.Point{{10, 6}, {2, 6}, {6, 2}, {6, 10}, {6, 6}, {14, 6}} {
		check(fmt.Sprint("face ", face), shownOf(a.Thumbnail).NRGBAAt(at.X, at.Y), colorOf(face))
	}

	texture, a := cookAndProbe(t, "texture", `{"usage": "ui", "format": "bc7"}`, desktop, 32, flat(5, colorOf(1)))
	if size := shownOf(a.Thumbnail).Rect.Size(); texture.Width != 8 || size != image.Pt(5, 5) {
		t.Errorf("5 texels, padded to %d, are shown as %v", texture.Width, size)
	}
}

func TestAStudiosOwnBytesHaveOnlyASize(t *testing.T) {
	for kind, gpu := range map[string]int64{"texture": 9, "mesh": 9, "audio": 0, "clip": 0} {
		a := answerFor(t, inventory.Asset{Type: kind}, 32, 1, []byte("our bytes"))
		if a.GPUSize != gpu || a.Texture != nil || a.Mesh != nil || a.Audio != nil || len(a.Thumbnail) > 0 {
			t.Errorf("as a %s: %+v", kind, a)
		}
	}
}

// A studio's rule may give any bytes a built-in type.
func FuzzProbe(f *testing.F) {
	for _, file := range must(filepath.Glob(testenv.Repo("asset/testdata/v1/*.[bl]i*[eg]"))) {
		f.Add(must(os.ReadFile(file)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		kind, _ := cooked.TypeOf(data)
		if a := (inventory.Asset{Type: kind}); For(&a, 16) != nil {
			if found := answerFor(t, a, 16, 1, data); found.GPUSize > int64(len(data)) {
				t.Errorf("%d bytes take %d on the GPU", len(data), found.GPUSize)
			}
		}
	})
}
