package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/abuild/abuild/internal/codec"
)

type class string

const (
	all     class = "all"
	colour  class = "opaque colour"
	alpha   class = "alpha"
	normals class = "normal maps"
)

var (
	classes       = []class{all, colour, alpha, normals}
	normalMapName = regexp.MustCompile(`(?i)normal|_nor_`)
)

// A sample is an image to encode.
type sample struct {
	codec.Image
	name  string
	class class
	png   string // the same texels, for the peers
}

func imagePaths(args []string) ([]string, error) {
	if len(args) > 0 {
		return args, nil
	}
	corpus := os.Getenv("ABUILD_CORPUS")
	if corpus == "" {
		return nil, errors.New("no images: set ABUILD_CORPUS, or name some PNG or JPEG files")
	}
	var paths []string
	for _, folder := range []string{"kodak", "textures"} {
		dir := filepath.Join(corpus, "images", folder)
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths, nil
}

func loadSample(path, dir string) (*sample, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	img, straight := decoded.(*image.NRGBA)
	if !straight {
		img = image.NewNRGBA(decoded.Bounds())
		draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
	}
	s := &sample{
		Image: codec.Image{Pix: img.Pix, Width: img.Rect.Dx(), Height: img.Rect.Dy(), Stride: img.Stride},
		name:  strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
		class: colour,
		png:   filepath.Join(dir, "in.png"),
	}
	if !img.Opaque() {
		s.class = alpha
	} else if normalMapName.MatchString(s.name) {
		s.class = normals
	}
	return s, writePNG(s.png, img)
}

func writePNG(path string, img image.Image) error {
	var b bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&b, img); err != nil {
		return err
	}
	return os.WriteFile(path, b.Bytes(), 0o666)
}

// channels returns how many count, from red on: those that the format holds, less the
// alpha of an opaque sample.
func (s *sample) channels(f *format) int {
	if s.class == alpha {
		return f.channels
	}
	return min(f.channels, 3)
}

// psnr counts an exact image as off by one in one value, which keeps means finite.
func (s *sample) psnr(decoded []byte, f *format) float64 {
	sum := s.squaredError(decoded, image.Rect(0, 0, s.Width, s.Height), s.channels(f))
	return 10 * math.Log10(255*255*float64(s.Width*s.Height*s.channels(f))/float64(max(sum, 1)))
}

func (s *sample) squaredError(decoded []byte, r image.Rectangle, channels int) (sum int) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for at := y*s.Stride + 4*r.Min.X; at < y*s.Stride+4*r.Max.X; at += 4 {
			for c := range channels {
				d := int(s.Pix[at+c]) - int(decoded[at+c])
				sum += d * d
			}
		}
	}
	return sum
}
