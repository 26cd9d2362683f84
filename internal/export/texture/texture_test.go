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
	"os/exec"
	"path/filepath"
	"slices"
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
	return cookFile(t, must(os.ReadFile(testenv.Repo("testdata", "images", name))), format, usage)
}

func cookFile(t *testing.T, source []byte, format, usage string) []byte {
	t.Helper()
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

// psnr compares the first channels of two images.
func psnr(a, b []byte, channels int) float64 {
	var sum float64
	for i := range a {
		if d := float64(a[i]) - float64(b[i]); i%4 < channels {
			sum += d * d
		}
	}
	return 10 * math.Log10(255*255*float64(len(a)/4*channels)/sum)
}

// gpuTexels reads one mip of a KTX2 file with none of our decoders.
func gpuTexels(t *testing.T, file []byte, level int, srgb bool) (pix []byte) {
	word := func(at int) int { return int(binary.LittleEndian.Uint32(file[at:])) }
	data := file[word(80+24*level):][:word(88+24*level)]
	var light []float32
	switch number := word(12); number {
	case 9, 16: // the Mesa program takes no plain format but RGBA8
		for texel := range slices.Chunk(data, 1+number/16) {
			pix = append(pix, texel[0], texel[len(texel)-1]*byte(number/16), 0, 255)
		}
	case 97:
		for half := range slices.Chunk(data, 2) {
			h := int(binary.LittleEndian.Uint16(half))
			light = append(light, float32(math.Ldexp(float64(min(h>>10, 1)<<10|h&1023), max(h>>10, 1)-25)))
		}
	case 143:
		for rgb := range slices.Chunk(testenv.GPUDecodeFloats(t, number, max(word(20)>>level, 1), max(word(24)>>level, 1), data), 3) {
			light = append(append(light, rgb...), 1)
		}
	default:
		return testenv.GPUDecodeKTX2(t, file, level).Pix
	}
	for i, f := range light {
		v := min(float64(f), 1)
		if srgb && i%4 != 3 {
			v = min(12.92*v, max(1.055*math.Pow(v, 1/2.4)-0.055, 0.04045))
		}
		pix = append(pix, byte(math.Round(255*v)))
	}
	return pix
}

func TestMesaSeesTheSourceInEveryMipOfEveryFormat(t *testing.T) {
	for format, channels := range map[string]int{
		"rgba8": 4, "r8": 1, "rg8": 2, "rgba16f": 4, "bc1": 3, "bc3": 4, "bc4": 1, "bc5": 2, "bc6h": 3, "bc7": 4,
		"etc2": 3, "etc2a": 4, "eac_r": 1, "eac_rg": 2, "astc4x4": 4, "astc6x6": 4, "astc8x8": 4,
	} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			usage := map[bool]string{true: "color", false: "data"}[channels > 2]
			source := slope(44, 28, channels == 4)
			asset, exact := cookFile(t, source, format, usage), cookFile(t, source, "rgba8", usage)
			file := must(KTX2(asset, 0))
			for level := range 6 {
				got, shown := gpuTexels(t, file, level, usage == "color"), texelsOf(must(PNG(asset, level)))
				if len(got) != len(shown) {
					t.Fatalf("mip %d: %d bytes and %d", level, len(got), len(shown))
				}
				for i := range got {
					// Decoders round BC1 to BC5, EAC and the alpha of sRGB ASTC differently.
					if d := math.Abs(float64(got[i]) - float64(shown[i])); d > 1 {
						t.Fatalf("mip %d: byte %d is %d, and %d in the PNG", level, i, got[i], shown[i])
					}
				}
				if db := psnr(got, must(Decode(exact, level)).Pix, channels); db < 32 {
					t.Errorf("mip %d is at %.1f dB", level, db)
				}
			}
		})
	}
}

// slope returns a PNG that every format can hold well.
func slope(width, height int, alpha bool) []byte {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		v := byte(60 * (i%width + i/width) / (width + height))
		copy(img.Pix[4*i:], []byte{180 + v, 100 + v, 40 + v, map[bool]byte{true: 150 + v, false: 255}[alpha]})
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, img); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func TestBC7Of2048WithMipsIsFiveAndAThirdMiB(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 2048, 2048))); err != nil {
		t.Fatal(err)
	}
	outputs, _, err := texture.Cooker.Run([]byte(`{}`), cook.Platform{TextureFamily: "bc", Endian: "little"}, 2, 1, file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%.2f", float64(len(outputs[0]))/(1<<20)); got != "5.33" {
		t.Errorf("it is %s MiB", got)
	}
}

func TestOpenImageIOReadsTheRadianceFile(t *testing.T) {
	for _, width := range []int{5, 100} {
		asset, path := cookFile(t, slope(width, 3, false), "rgba16f", "hdr"), filepath.Join(t.TempDir(), "out.hdr")
		if err := os.WriteFile(path, must(Radiance(asset, 0)), 0o666); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(testenv.Program(t, "oiiotool"), path, "--colorconvert", "linear", "sRGB", "-d", "uint8", "-o", path+".png").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if db := psnr(texelsOf(must(os.ReadFile(path+".png"))), texelsOf(slope(width, 3, false)), 3); db < 45 {
			t.Errorf("%d wide: %.1f dB", width, db)
		}
	}
}

func TestKTX2Layout(t *testing.T) {
	// The descriptors, a word at a time, from the Khronos Data Format Specification.
	for format, want := range map[string]string{
		"rgba8": "5c000000 00000000 02005800 01010200 00000000 04000000 00000000 " +
			"00000700 00000000 00000000 ff000000 08000701 00000000 00000000 ff000000 " +
			"10000702 00000000 00000000 ff000000 1800071f 00000000 00000000 ff000000",
		"r8": "2c000000 00000000 02002800 01000100 00000000 01000000 00000000 00000700 00000000 00000000 ff000000",
		"rg8": "3c000000 00000000 02003800 01000100 00000000 02000000 00000000 " +
			"00000700 00000000 00000000 ff000000 08000701 00000000 00000000 ff000000",
		"rgba16f": "5c000000 00000000 02005800 01010100 00000000 08000000 00000000 " +
			"00000fc0 00000000 000080bf 0000803f 10000fc1 00000000 000080bf 0000803f " +
			"20000fc2 00000000 000080bf 0000803f 30000fcf 00000000 000080bf 0000803f",
		"bc1": "2c000000 00000000 02002800 80010200 03030000 08000000 00000000 00003f01 00000000 00000000 ffffffff",
		"bc3": "3c000000 00000000 02003800 82010200 03030000 10000000 00000000 " +
			"00003f1f 00000000 00000000 ffffffff 40003f00 00000000 00000000 ffffffff",
		"bc4": "2c000000 00000000 02002800 83000100 03030000 08000000 00000000 00003f00 00000000 00000000 ffffffff",
		"bc5": "3c000000 00000000 02003800 84000100 03030000 10000000 00000000 " +
			"00003f00 00000000 00000000 ffffffff 40003f01 00000000 00000000 ffffffff",
		"bc6h": "2c000000 00000000 02002800 85010100 03030000 10000000 00000000 00007f80 00000000 00000000 0000803f",
		"etc2": "2c000000 00000000 02002800 a1010200 03030000 08000000 00000000 00003f02 00000000 00000000 ffffffff",
		"etc2a": "3c000000 00000000 02003800 a1010200 03030000 10000000 00000000 " +
			"00003f1f 00000000 00000000 ffffffff 40003f02 00000000 00000000 ffffffff",
		"eac_r": "2c000000 00000000 02002800 a1000100 03030000 08000000 00000000 00003f00 00000000 00000000 ffffffff",
		"eac_rg": "3c000000 00000000 02003800 a1000100 03030000 10000000 00000000 " +
			"00003f00 00000000 00000000 ffffffff 40003f01 00000000 00000000 ffffffff",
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
		if want := map[bool]int{true: 2, false: 1}[format == "rgba16f"]; word(16) != want {
			t.Errorf("%s: the type's size is %d", format, word(16))
		}
		end, alignment := word(56)+word(60), max(word(word(48)+20), 4)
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
