package main

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"image"
	"image/png"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed testdata/workspace.txtar
var templateText []byte

var (
	templates = txtar.Parse(templateText).Files
	choice    = regexp.MustCompile("«[^»]*»")
	sites     = findSites()
)

// site is one choice in the templates.
type site struct {
	file    string
	options []string
}

func findSites() (all []site) {
	for _, f := range templates {
		for _, text := range choice.FindAllString(string(f.Data), -1) {
			all = append(all, site{f.Name, strings.Split(strings.Trim(text, "«»"), "¦")})
		}
	}
	return all
}

// variants is how many contents each kind of source can have. With few, a build
// often meets what it has seen before, under the same name or another.
const variants = 5

// world is all that a build can depend on.
type world struct {
	choices []int          // by site
	sources map[string]int // the variant of each
}

var (
	// fixedSources are named in the templates, and only globs find looseSources.
	fixedSources = []string{
		"ws/art/a.png", "ws/art/b.png", "ws/art/sub/c.png", "ws/art/tri.bin",
		"ws/story/x.txt", "ws/story/y.txt", "ws/story/link.txt",
	}
	looseSources = []string{
		"ws/art/d.png", "ws/art/sub/e.png", "ws/art/new/deep/f.png", "ws/art/g.wav", "ws/art/h.wav",
		"ws/story/w.txt", "ws/story/z.txt",
	}
)

func newWorld() world {
	w := world{make([]int, len(sites)), map[string]int{"ws/art/g.wav": 0}}
	for i, name := range fixedSources {
		w.sources[name] = i % variants
	}
	return w
}

func (w world) clone() world { return world{slices.Clone(w.choices), maps.Clone(w.sources)} }

// linkPrefix starts the content of a symbolic link.
const linkPrefix = "-> "

// files returns the content at each path.
func (w world) files() map[string]string {
	files := map[string]string{}
	at := -1
	for _, f := range templates {
		text := choice.ReplaceAllStringFunc(string(f.Data), func(string) string {
			at++
			return sites[at].options[w.choices[at]]
		})
		if text != "(absent)\n" {
			files[f.Name] = text
		}
	}
	for name, variant := range w.sources {
		files[name] = content(name, variant)
	}
	return files
}

// content gives most variants of a kind the same size.
func content(name string, variant int) string {
	switch path.Ext(name) {
	case ".png":
		return pictures[variant]
	case ".bin":
		return littleEndian([]float32{0, 0, 0, 1, 0, 0, 0, float32(1 + variant), 0})
	case ".wav":
		return "RIFF" + littleEndian(uint32(40)) + "WAVEfmt " + littleEndian([]uint32{16, 1<<16 | 1, 8000, 16000, 16<<16 | 2}) +
			"data" + littleEndian([]uint32{4, uint32(variant)})
	}
	if path.Base(name) == "link.txt" {
		return linkPrefix + []string{"x.txt", "y.txt"}[variant%2]
	}
	return []string{"oak\nelm\n", "oak\nash\n", "elm\noak\n", "yew\n", ""}[variant]
}

func littleEndian(v any) string {
	data, _ := binary.Append(nil, binary.LittleEndian, v) // Every v has a fixed size.
	return string(data)
}

var pictures = func() (all [variants]string) {
	for variant := range all {
		picture := image.NewNRGBA(image.Rect(0, 0, 8, 8))
		for i := range picture.Pix {
			picture.Pix[i] = byte(i*(variant+1)) | 64
		}
		var file bytes.Buffer
		_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, picture) // A buffer takes all.
		all[variant] = file.String()
	}
	return all
}()
