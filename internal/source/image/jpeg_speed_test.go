package image

import (
	"bytes"
	"image/jpeg"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// BenchmarkJPEG sets our decoder, to RGBA, beside the standard library's, which
// stops at planes of YCbCr.
func BenchmarkJPEG(b *testing.B) {
	for _, name := range []string{"jpeg/exif/Landscape_1.jpg", "textures/fabric_pattern_07_col_1_1k.jpg", "jpeg/image-rs/3.jpg"} {
		data := readFile(b, testenv.Corpus(b, "images", name))
		for decoder, decode := range map[string]func() (any, error){
			"ours":     func() (any, error) { return jpegFormat.decode(specimen(data), 1) },
			"standard": func() (any, error) { return jpeg.Decode(bytes.NewReader(data)) },
		} {
			b.Run(name+"/"+decoder, func(b *testing.B) {
				for b.Loop() {
					if _, err := decode(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
