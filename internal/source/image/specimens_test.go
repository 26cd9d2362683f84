package image

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/testenv"
)

// workshop is a folder in which outside programs make and read files. It starts
// with one picture as "in.png", with alpha, and as "in.ppm", without.
type workshop struct {
	testing.TB
	dir     string
	picture codec.Image
}

func newWorkshop(t testing.TB, width, height int) workshop {
	w := workshop{t, t.TempDir(), codec.NewImage(width, height)}
	random := rand.New(rand.NewPCG(1, 2))
	ppm := fmt.Appendf(nil, "P6\n%d %d\n255\n", width, height)
	for i := range width * height {
		// Ramps, hard edges of color, flat patches and noise.
		x, y := i%width, i/width
		texel := []byte{byte(3 * x), byte(x/13*90 + y), byte((x + y) / 9 * 70), byte(max(255-(x+2*y)%300, 0))}
		if x/24%3 == 1 {
			texel[1] = byte(random.IntN(256))
		} else if y/24%3 == 1 {
			texel[0], texel[1], texel[2] = 200, 30, 90
		}
		copy(w.picture.Pix[4*i:], texel)
		ppm = append(ppm, texel[:3]...)
	}
	var encoded bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.NoCompression}
	if err := encoder.Encode(&encoded, &image.NRGBA{Pix: w.picture.Pix, Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}); err != nil {
		t.Fatal(err)
	}
	w.write("in.png", encoded.Bytes())
	w.write("in.ppm", ppm)
	return w
}

func (w workshop) write(name string, data []byte) {
	if err := os.WriteFile(filepath.Join(w.dir, name), data, 0o600); err != nil {
		w.Fatal(err)
	}
}

func (w workshop) read(name string) []byte { return readFile(w, filepath.Join(w.dir, name)) }

// run runs commands, parted by semicolons, and returns the last one's output.
func (w workshop) run(commands string) (out []byte) {
	w.Helper()
	for command := range strings.SplitSeq(commands, ";") {
		words := strings.Fields(command)
		cmd := exec.Command(testenv.Program(w, words[0]), words[1:]...)
		var complaints bytes.Buffer
		cmd.Dir, cmd.Stderr = w.dir, &complaints
		var err error
		if out, err = cmd.Output(); err != nil {
			w.Fatalf("%s: %v: %s", command, err, &complaints)
		}
	}
	return out
}

// expect wants data to decode to these RGBA bytes, each within slack.
func (w workshop) expect(what string, data, want []byte, slack int) {
	w.Helper()
	got, err := upright(data)
	if err != nil || len(got.Pix) != len(want) {
		w.Errorf("%s: %d bytes of texels, want %d (%v)", what, len(got.Pix), len(want), err)
		return
	}
	for i, v := range got.Pix {
		if d := int(v) - int(want[i]); max(d, -d) > slack {
			w.Errorf("%s: texel %d,%d is %v, want %v", what, i/4%got.Width, i/got.Stride, got.Pix[i&^3:][:4], want[i&^3:][:4])
			return
		}
	}
}

// expectCutShort wants every step'th prefix of data, from 16 bytes on, to be called that.
func (w workshop) expectCutShort(what string, data []byte, step int) {
	w.Helper()
	for n := len(data); n >= 16; n -= step {
		if _, err := upright(data[:n]); err == nil || !strings.Contains(err.Error(), "cut short") {
			w.Errorf("%s, cut to %d bytes: %v", what, n, err)
			return
		}
	}
}

// opaqueTexels returns the texels that end a binary PPM or PGM.
func (w workshop) opaqueTexels(pnm []byte) (texels []byte) {
	n, channels := len(w.picture.Pix)/4, 3
	if pnm[1] == '5' {
		channels = 1
	}
	for rest := pnm[len(pnm)-n*channels:]; len(rest) > 0; rest = rest[channels:] {
		texels = append(texels, rest[0], rest[channels/2], rest[channels-1], 255)
	}
	return texels
}

func specimen(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// specimenRecipes each make a file named "out".
var specimenRecipes = []string{
	"cjpeg -outfile out in.ppm",
	"cjpeg -progressive -restart 2 -sample 2x1,1x2,1x1 -outfile out in.ppm",
	"convert in.ppm -colorspace CMYK -interlace JPEG jpg:out",
	"cwebp -m 0 -alpha_filter best in.png -o out",
	"cwebp -z 0 in.png -o out",
	"img2webp -lossy -m 0 in.png in.ppm -o out",
	"convert in.ppm +dither -posterize 4 -interlace GIF gif:out",
	"convert in.png -depth 16 -compress LZW -define tiff:rows-per-strip=9999 tiff:out",
	"convert in.png -compress Zip -interlace plane -define tiff:tile-geometry=16x16 tiff64:out",
	"convert in.ppm -compress RLE +dither -posterize 2 -type Palette tiff:out",
	"convert in.ppm -threshold 50% -type Bilevel -compress Group4 tiff:out",
	"ppm2tiff in.ppm a; tiffcp -c jpeg -r 16 a out",
	"convert in.ppm -define quantum:format=floating-point -depth 32 -compress Zip -define tiff:predictor=3 tiff:out",
}

// decodeSpecimen returns a file's image, of either kind.
func decodeSpecimen(h Header, data []byte, threads int) (any, error) {
	if h.HDR {
		return h.DecodeHalf(specimen(data), threads)
	}
	return h.Decode(specimen(data), threads)
}

func TestSpecimensKeepToTheirMemoryOnAnyThreads(t *testing.T) {
	w := newWorkshop(t, 700, 600)
	for _, recipe := range specimenRecipes {
		w.run(recipe)
		data := w.read("out")
		h, err := ReadHeader(specimen(data))
		if err != nil {
			t.Fatalf("%s: %v", recipe, err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		many, err := decodeSpecimen(h, data, 7)
		runtime.ReadMemStats(&after)
		if used := int64(after.TotalAlloc - before.TotalAlloc); err != nil || used > h.Memory {
			t.Errorf("%s: allocated %d bytes, and said %d (%v)", recipe, used, h.Memory, err)
		}
		if one, _ := decodeSpecimen(h, data, 1); !reflect.DeepEqual(one, many) {
			t.Errorf("%s: threads change the texels", recipe)
		}
	}
}

type failingDisk struct{ io.ReaderAt }

var errDisk = errors.New("the disk failed")

func (d failingDisk) ReadAt(p []byte, at int64) (int, error) {
	if at+int64(len(p)) > 200 {
		return 0, errDisk
	}
	return d.ReaderAt.ReadAt(p, at)
}

func TestAFailingDiskIsNotBlamedOnTheFile(t *testing.T) {
	w := newWorkshop(t, 70, 60)
	for _, recipe := range specimenRecipes {
		w.run(recipe)
		data := w.read("out")
		file := io.NewSectionReader(failingDisk{bytes.NewReader(data)}, 0, int64(len(data)))
		h, err := ReadHeader(file)
		if err == nil {
			_, err = h.Decode(file, 2)
		}
		if !errors.Is(err, errDisk) {
			t.Errorf("%s: %v", recipe, err)
		}
	}
}

func FuzzSpecimens(f *testing.F) {
	w := newWorkshop(f, 21, 18)
	for _, recipe := range specimenRecipes {
		w.run(recipe)
		f.Add(w.read("out"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// A few bytes can rightly stand for a huge flat image.
		h, err := ReadHeader(specimen(data))
		if err == nil && h.Memory < 16<<20 {
			_, err = decodeSpecimen(h, data, 1)
		}
		if _, ok := errors.AsType[*cook.Problem](err); err != nil && !ok {
			t.Fatalf("not a problem with the input: %v", err)
		}
	})
}
