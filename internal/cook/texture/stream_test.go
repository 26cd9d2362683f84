package texture

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/export/ktx2"
	export "github.com/abuild/abuild/internal/export/texture"
)

// withAlpha is written with an alpha channel, whether it is used or not.
type withAlpha struct{ *image.NRGBA }

func (withAlpha) Opaque() bool { return false }

// Where alpha first shows decides how much of a guess is thrown away.
func TestStreamingDoesNotChangeTheBytes(t *testing.T) {
	const width, height = 302, 700
	platform := cook.Platform{TextureFamily: "bc", Endian: "little"}
	for name, rows := range map[string][2]int{"never": {}, "last": {height - 1, height}, "first": {0, 500}, "always": {0, height}} {
		img := withAlpha{image.NewNRGBA(image.Rect(0, 0, width, height))}
		for i := range width * height {
			x, y := i%width, i/width
			if copy(img.Pix[4*i:], []byte{byte(x), byte(y), byte(x * y), 255}); y >= rows[0] && y < rows[1] {
				img.Pix[4*i+3] = 0
			}
		}
		var source bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&source, img); err != nil {
			t.Fatal(err)
		}
		for _, options := range []string{`{"format": "bc1", "flip_green": true}`, `{"usage": "normal", "quality": "fast", "max_size": 300}`} {
			var whole, streamed cook.Buffer
			job := newJob(source.Bytes(), options, platform)
			o, pic, err := openJob(job)
			if err != nil || pic.stream == nil || pic.opaque {
				t.Fatalf("the source is not one to guess about: %v", err)
			}
			pic.stream = nil
			file := must(os.Create(filepath.Join(t.TempDir(), "out.ktx2")))
			if err := cookPicture(job, &whole, o, pic); err != nil {
				t.Fatal(err)
			}
			for _, out := range []io.WriterAt{&streamed, ktx2.File{File: file}} {
				job.Outputs[0], job.Threads = out, 4
				if err := Cooker.Cook(job); err != nil {
					t.Fatal(err)
				}
			}
			file.Close()
			if !bytes.Equal(streamed.Bytes(), whole.Bytes()) {
				t.Errorf("alpha %s, %s: streaming changes the asset", name, options)
			}
			if !bytes.Equal(must(os.ReadFile(file.Name())), must(export.KTX2(whole.Bytes(), 0))) {
				t.Errorf("alpha %s, %s: cooking into a KTX2 is not the same as exporting one", name, options)
			}
		}
	}
}

func TestExtremeShapes(t *testing.T) {
	for _, size := range [][2]int{{32768, 8}, {8, 32768}, {32768, 1}, {1, 32767}} {
		source := draw(size[0], size[1], func(x, y int) texel { return texel{byte(255 * ((x + y) % 2)), 77, 0, 255} })
		for _, options := range []string{`{"format": "bc1"}`, `{"format": "rgba8", "max_size": 3}`} {
			out, _, err := Cooker.Run([]byte(options), cook.Platform{TextureFamily: "bc", Endian: "little"}, 2, 1, source)
			if err != nil {
				t.Fatal(size, err)
			}
			levels := levelsOf(out[0])
			wantTexel(t, levels[len(levels)-1], 0, 0, texel{188, 77, 0, 255}, 4)
		}
	}
}

// All that is ever allocated bounds what is held at once.
func TestEstimateBoundsMemory(t *testing.T) {
	const side = 1534
	source := draw(side, side, func(x, y int) texel { return texel{byte(x), byte(y), 0, byte(x)} })
	for _, options := range []string{
		`{"format": "rgba8"}`, `{"format": "bc1"}`, `{"format": "rgba8", "max_size": 100}`, `{"format": "bc1", "usage": "ui"}`,
	} {
		job := newJob(source, options, desktop)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := Cooker.Cook(job); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		used, estimated := int64(after.TotalAlloc-before.TotalAlloc), Cooker.Estimate(job)
		if used > estimated || estimated > 2*used {
			t.Errorf("%s: allocated %d bytes, and estimated %d", options, used, estimated)
		}
	}
}
