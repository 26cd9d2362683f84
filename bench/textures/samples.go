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

// psnr is over RGB, and over alpha too if the sample has any. An exact image counts as
// off by one in one value, which keeps means finite.
func (s *sample) psnr(decoded []byte) float64 {
	var sum, count int
	for i, v := range s.Pix {
		if i%4 < 3 || s.class == alpha {
			d := int(v) - int(decoded[i])
			sum, count = sum+d*d, count+1
		}
	}
	return 10 * math.Log10(255*255*float64(count)/float64(max(sum, 1)))
}
