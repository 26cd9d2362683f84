package image

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
)

const rgbeHeader = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"

func readHDR(data string, threads int) (codec.HalfImage, error) {
	file := io.NewSectionReader(strings.NewReader(data), 0, int64(len(data)))
	h, err := ReadHeader(file)
	if err != nil {
		return codec.HalfImage{}, err
	}
	if !h.HDR || h.Width*h.Height > 1<<20 {
		return codec.HalfImage{}, fmt.Errorf("its header is %+v", h)
	}
	return h.DecodeHalf(file, threads)
}

// redsOf describes an image by its width and its red values.
func redsOf(img codec.HalfImage) string {
	var reds []float32
	for i := 0; i < len(img.Pix); i += 4 {
		reds = append(reds, codec.Float(img.Pix[i]))
	}
	return fmt.Sprint(img.Width, reds)
}

// withReds returns texels whose reds are whole numbers from 1 to 255.
func withReds(values ...byte) (texels string) {
	for _, v := range values {
		texels += string([]byte{v, 200, 200, 136})
	}
	return texels
}

func radianceCases() map[string]string {
	six, one := withReds(1, 2, 3, 4, 5, 6), "-Y 1 +X 1\n"+withReds(7)
	planes := "\x02\x02\x00\x08" + "\x03\x01\x02\x03\x85\x04" + "\x88\xc8\x88\xc8\x88\x88"
	return map[string]string{
		rgbeHeader + "-Y 2 +X 3\n" + six: "3 [1 2 3 4 5 6]",
		rgbeHeader + "-Y 2 -X 3\n" + six: "3 [3 2 1 6 5 4]",
		rgbeHeader + "+Y 2 +X 3\n" + six: "3 [4 5 6 1 2 3]",
		rgbeHeader + "+Y 2 -X 3\n" + six: "3 [6 5 4 3 2 1]",
		rgbeHeader + "+X 2 -Y 3\n" + six: "2 [1 4 2 5 3 6]",
		rgbeHeader + "+X 2 +Y 3\n" + six: "2 [3 6 2 5 1 4]",
		rgbeHeader + "-X 2 -Y 3\n" + six: "2 [4 1 5 2 6 3]",
		rgbeHeader + "-X 2 +Y 3\n" + six: "2 [6 3 5 2 4 1]",

		rgbeHeader + "-Y 1 +X 5\n" + withReds(9) + "\x01\x01\x01\x03" + withReds(8):                "5 [9 9 9 9 8]",
		rgbeHeader + "-Y 1 +X 259\n" + withReds(9) + "\x01\x01\x01\x02\x01\x01\x01\x01":            "259 [9" + strings.Repeat(" 9", 258) + "]",
		rgbeHeader + "-Y 2 +X 8\n" + planes + withReds(9) + "\x01\x01\x01\x07":                     "8 [1 2 3 4 4 4 4 4 9 9 9 9 9 9 9 9]",
		rgbeHeader + "-Y 1 +X 4\n\xff\xff\xff\xff\x80\x80\x80\x91\x80\x80\x80\x01\x80\x80\x80\x00": "4 [65504 65504 0 0]",

		"#?RGBE\n\n" + one:                           "1 [7]",
		"#?AUTOPANO\nFORMAT=32-bit_rle_rgbe\n" + one: "1 [7]",
		"#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n-Y 1 +X 1\r\n" + withReds(10):              "1 [10]",
		"#?RADIANCE\n\n#\xff\x00\nFORMAT= 32-bit_rle_rgbe \n\n\n-Y  1  +X  1 \n" + withReds(32): "1 [32]",
		"#?RADIANCE\nEXPOSURE=2\nEXPOSURE=1e3\nGAMMA=2.2\n\n" + one:                             "1 [7]",
		"#?RADIANCE\nrpict " + strings.Repeat("-ab 2 ", 2000) + "\n\n" + one + "junk":           "1 [7]",
	}
}

func TestKindsOfRadiance(t *testing.T) {
	for file, want := range radianceCases() {
		if img, err := readHDR(file, 2); err != nil || redsOf(img) != want {
			t.Errorf("%.80q gives %s, %v; want %s", file, redsOf(img), err, want)
		}
	}
}

func TestBadRadiance(t *testing.T) {
	eight := rgbeHeader + "-Y 1 +X 8\n"
	for file, want := range map[string]string{
		"#?RADIANCE\nFORMAT=32-bit":                                                      "cut short",
		"#?RADIANCE\nFORMAT=ascii\n\n-Y 1 +X 1\n1 1 1":                                   `does not read (the format "ascii")`,
		"#?RADIANCE\n" + strings.Repeat("padding\n", 1<<18):                              "no line with the resolution",
		rgbeHeader + "-Y 1 +Y 1\n" + withReds(1):                                         "one axis twice",
		rgbeHeader + "-Y 0 +X 1\n" + withReds(1):                                         "its size is 1×0",
		rgbeHeader + "-Y 90000 +X 999999999\n":                                           "past the limit",
		rgbeHeader + "-Y 30000 +X 30000\n" + withReds(1):                                 "cut short",
		rgbeHeader + "-Y 9000 +X 8192\n\x02\x02\x20\x00" + strings.Repeat("\xff", 1<<20): "cut short",
		eight + "\x02\x02\x00\x09" + strings.Repeat("\x89\x80", 4):                       "not the one in the header",
		eight + "\x02\x02\x00\x08" + strings.Repeat("\x89\x80", 4):                       "past the end",
		eight + "\x02\x02\x00\x08\x88\x80\x88\x80\x88\x80\x08\x80":                       "cut short",
		eight + withReds(1) + "\x01\x01\x01\x08":                                         "past the end",
		eight + withReds(1, 2, 3) + "\x80":                                               "cut short",
	} {
		if _, err := readHDR(file, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v, want %q", file, err, want)
		}
	}
}

func TestRadianceMatchesOpenImageIO(t *testing.T) {
	match := func(path string, width, height int) {
		img, err := readHDR(string(readFile(t, path)), 3)
		if err != nil || img.Width != width || img.Height != height {
			t.Fatal(path, img.Width, img.Height, err)
		}
		for i, v := range testenv.ReadFloats(t, path, width, height) {
			if got := img.Pix[i/3*4+i%3]; got != codec.Half(v) || img.Pix[i/3*4+3] != codec.HalfOne {
				t.Fatalf("%s: value %d is %g, want %g", path, i, codec.Float(got), v)
			}
		}
	}
	// This one is flat, is longer than a batch, and has exponents past the halves'.
	file, random := []byte(rgbeHeader+"-Y 600 +X 901\n"), rand.New(rand.NewPCG(1, 2))
	for range 600 * 901 {
		file = binary.LittleEndian.AppendUint32(file, random.Uint32()>>8|0x80|(95+random.Uint32N(60))<<24)
	}
	path := filepath.Join(t.TempDir(), "flat.hdr")
	if err := os.WriteFile(path, bytes.Replace(file, []byte("FORMAT"), []byte("EXPOSURE=4\nFORMAT"), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	match(path, 901, 600)
	match(testenv.Corpus(t, "images", "hdr", "venice_sunset_1k.hdr"), 1024, 512)
	match(testenv.Corpus(t, "images", "hdr", "studio_small_03_1k.hdr"), 1024, 512)
}

func TestXYZEMatchesImageMagick(t *testing.T) {
	file := "#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 4\n" + "\xbe\xc8\xda\x80" + "\xd3\x6d\x0a\x7f" + "\x5c\xb7\x1e\x80" + "\x30\x20\xf0\x7f"
	cmd := exec.Command(testenv.Program(t, "convert"), "hdr:-", "-colorspace", "sRGB", "-depth", "16", "-endian", "LSB", "rgb:-")
	cmd.Stdin = strings.NewReader(file)
	want, err := cmd.Output()
	if err != nil || len(want) != 24 {
		t.Fatal(want, err)
	}
	img, err := readHDR(file, 1)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 12 {
		got, want := float64(codec.Float(img.Pix[i/3*4+i%3])), codec.SRGBToLinear(float64(binary.LittleEndian.Uint16(want[2*i:]))/0xffff)
		if math.Abs(got-want) > 0.002 {
			t.Errorf("value %d is %g, want %g", i, got, want)
		}
	}
}

func FuzzRadiance(f *testing.F) {
	for file := range radianceCases() {
		f.Add(file[:min(len(file), 200)])
	}
	f.Add("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\n\xff\x00\xff\xff")
	f.Fuzz(func(t *testing.T, file string) {
		if img, err := readHDR("#?R"+file[min(len(file), 3):], 1); err == nil && slices.Max(img.Pix) > 0x7bff {
			t.Errorf("a value is %#x", slices.Max(img.Pix))
		}
	})
}
