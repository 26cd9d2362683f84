package texture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/testenv"
)

// A witness returns a file's texels as 8-bit RGBA, read by a program that we did not write.
type witness func(t *testing.T, path string) []byte

func testimony(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command(testenv.Program(t, program), args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", program, err, &complaints)
	}
	return out
}

func byImageMagick(options ...string) witness {
	return func(t *testing.T, path string) []byte {
		// Its own narrowing to 8 bits truncates.
		wide := testimony(t, "convert", slices.Concat([]string{path + "[0]"}, options, []string{"-depth", "16", "-endian", "MSB", "rgba:-"})...)
		texels := make([]byte, len(wide)/2)
		for i := range texels {
			texels[i] = byte((int(wide[2*i])<<8 + int(wide[2*i+1]) + 128) / 257)
		}
		return texels
	}
}

// byPillow reads the value of an expression of the file's image, i.
func byPillow(expression string) witness {
	return func(t *testing.T, path string) []byte {
		script := "import sys; from PIL import Image, ImageCms as cms; i = Image.open(sys.argv[1]); " +
			"sys.stdout.buffer.write(" + expression + ".convert('RGBA').tobytes())"
		return testimony(t, "/usr/bin/python3", "-c", script, path)
	}
}

// trial is how an image of the corpus is judged.
type trial struct {
	witness   witness
	slack     int  // how far any sample may be off
	lossy     bool // 45 dB will do
	overWhite bool // the witness gives color blended with white
	usage     string
}

// trialOf has a rule for each format, and names the files that its witness misreads.
func trialOf(name string) (trial, bool) {
	converted, asStored := byImageMagick("-auto-orient", "-colorspace", "sRGB"), byImageMagick("-set", "colorspace", "sRGB")
	switch name {
	case "rgb32_top_left_rle_colormap.tga": // Pillow refuses it
		return trial{witness: converted}, true
	case "V5_24_Bit.bmp": // ImageMagick refuses it, for the length in its header
		return trial{witness: byPillow("i")}, true
	case "cactus_top.psd": // ImageMagick drops its alpha
		return trial{witness: byPillow("i")}, true
	case "4x4_8bit_lab.psd": // ImageMagick takes Lab's white for D65, and Pillow's convert uses a coarse table
		const exactly = "cms.profileToProfile(i, cms.createProfile('LAB'), cms.createProfile('sRGB'), outputMode='RGB', flags=0x100)"
		return trial{witness: byPillow(exactly), slack: 1}, true
	case "4x4_8bit_index_color.psd": // ImageMagick does not read it
		return trial{witness: byPillow("i")}, true
	case "gray0.psd": // ImageMagick removes the white matte only from RGB
		return trial{witness: asStored, slack: 1, overWhite: true}, true
	case "32bit5x5.psd", "transparentbg.psd": // ImageMagick gives floats no sRGB curve, and nor does data
		return trial{witness: asStored, slack: 1, usage: "data"}, true
	}
	rule, ok := map[string]trial{
		".png":  {witness: asStored}, // gamma is ignored, as games and glTF do
		".jpg":  {witness: converted, lossy: true},
		".webp": {witness: byPillow("i")},
		".tga":  {witness: byPillow("i")}, // ImageMagick misreads grey with alpha
		".bmp":  {witness: asStored, slack: 1},
		".psd":  {witness: converted, slack: 1},
		".psb":  {witness: converted, slack: 1},
		".hdr":  {witness: asStored, slack: 1, usage: "data"},
	}[filepath.Ext(name)]
	return rule, ok
}

func (tr trial) judge(t *testing.T, got codec.Image, want []byte) {
	if len(want) != len(got.Pix) {
		t.Fatalf("%d×%d, and the witness has %d texels", got.Width, got.Height, len(want)/4)
	}
	squares := 0
	for i, sample := range got.Pix {
		v, alpha := int(sample), int(got.Pix[i|3])
		if isColor := i%4 < 3; isColor && alpha == 0 {
			continue // it is bled into
		} else if isColor && tr.overWhite {
			v = 255 - ((255-v)*alpha+127)/255
		}
		d := v - int(want[i])
		if squares += d * d; !tr.lossy && max(d, -d) > tr.slack {
			t.Fatalf("texel (%d, %d) is %v, want %v", i/4%got.Width, i/4/got.Width, got.Pix[i&^3:][:4], want[i&^3:][:4])
		}
	}
	if psnr := 10 * math.Log10(255*255*3*float64(got.Width*got.Height)/float64(squares)); tr.lossy && psnr < 45 {
		t.Errorf("%.1f dB", psnr)
	}
}

func TestEveryImageOfTheCorpus(t *testing.T) {
	count := 0
	err := filepath.WalkDir(testenv.Corpus(t, "images"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "LICENSE.txt") {
			return err
		}
		count++
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			tr, ok := trialOf(entry.Name())
			if !ok {
				t.Fatal("no witness reads this format")
			}
			options := `{"format": "rgba8", "mips": false}`
			if tr.usage != "" {
				options = `{"format": "rgba8", "mips": false, "usage": "` + tr.usage + `"}`
			}
			outputs, _, err := Cooker.Run([]byte(options), desktop, 2, 1, must(os.ReadFile(path)))
			if err != nil {
				t.Fatal(err)
			}
			tr.judge(t, levelsOf(outputs[0])[0], tr.witness(t, path))
		})
		return nil
	})
	if err != nil || count == 0 {
		t.Fatalf("found %d images: %v", count, err)
	}
}

// The corpus leaves out PngSuite's corrupt files (x*.png), so their faults are
// made here in one of its sound ones.
func TestFaultsOfPngSuite(t *testing.T) {
	sound := must(os.ReadFile(testenv.Corpus(t, "images", "pngsuite", "basn0g01.png")))
	const depthAt, colorAt, headerSumAt = 24, 25, 29
	data, end := bytes.Index(sound, []byte("IDAT"))-4, len(sound)-12
	with := func(at int, b byte) []byte {
		file := slices.Clone(sound)
		if file[at] = b; at == depthAt || at == colorAt {
			binary.BigEndian.PutUint32(file[headerSumAt:], crc32.ChecksumIEEE(file[12:headerSumAt]))
		}
		return file
	}
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"xs1": {with(0, 9), "signature is damaged"},
		"xs2": {with(1, 'Q'), "signature is damaged"},
		"xs4": {with(3, 'g'), "signature is damaged"},
		"xs7": {with(6, ' '), "signature is damaged"},
		"xcr": {bytes.ReplaceAll(sound, []byte("\n"), []byte("\r")), "signature is damaged"},
		"xlf": {bytes.ReplaceAll(sound, []byte("\r"), []byte("\n")), "signature is damaged"},
		"xhd": {with(headerSumAt, ^sound[headerSumAt]), "damaged PNG"},
		"xc1": {with(colorAt, 1), "damaged PNG"},
		"xc9": {with(colorAt, 9), "damaged PNG"},
		"xd0": {with(depthAt, 0), "damaged PNG"},
		"xd3": {with(depthAt, 3), "damaged PNG"},
		"xd9": {with(depthAt, 99), "damaged PNG"},
		"xdt": {slices.Concat(sound[:data], sound[end:]), "PNG"},
		"xcs": {with(end-1, ^sound[end-1]), "damaged PNG"},
	} {
		_, _, err := Cooker.Run([]byte(`{}`), desktop, 2, 1, c.file)
		if problem, ok := errors.AsType[*cook.Problem](err); !ok || !strings.Contains(problem.Text, c.want) || problem.Fix == "" {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
