package page

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/report"
)

// swatch is a GIF, which is far quicker than a PNG to make by the thousand.
func swatch(c color.NRGBA) report.Thumbnail {
	var file bytes.Buffer
	if err := gif.Encode(&file, image.NewPaletted(image.Rect(0, 0, 8, 8), color.Palette{c}), nil); err != nil {
		panic(err)
	}
	return report.Thumbnail{MediaType: "image/gif", Data: file.Bytes()}
}

// smallReport has something in every field. Its sky is pure red, and its bark pure green.
func smallReport() *report.Report {
	const level, material, bark = "levels/wood.gltf", "levels/wood.gltf#material/bark", "textures/bark.png"
	barkTexture := &report.Texture{
		Format: "bc7", Usage: "color", Width: 512, Height: 256, SourceWidth: 2048, SourceHeight: 1024,
		Mips: 10, Layers: 3, Faces: 1, SRGB: true, PSNR: 41.26, Thumbnail: 2,
	}
	assets := []report.Asset{
		{Name: level, Type: "level", StoredSize: 2 << 10, Mode: "root", Uses: []string{material, level + "#mesh/Oak"}},
		{Name: material, Type: "material", StoredSize: 200, Parent: level, Mode: "eager", Where: "entities[3]", Uses: []string{bark, "base/detail.png"}},
		{
			Name: level + "#mesh/Oak", Type: "mesh", StoredSize: 200 << 10, GPUSize: 190 << 10, Parent: level, Mode: "eager",
			Mesh: &report.Mesh{Triangles: 12345, Vertices: 7000, Submeshes: 2, LODs: 3},
		},
		{
			Name: "sounds/wind.wav", Type: "audio", StoredSize: 100 << 10, Mode: "root", Duration: 75,
			Audio: &report.Audio{Format: "vorbis", SampleRate: 44100, Channels: 2},
		},
		{
			Name: bark, Type: "texture", Source: "art/bark.psd", Size: 512 << 10, StoredSize: 300 << 10, GPUSize: 500 << 10, Compression: "zstd",
			Parent: material, Mode: "lazy", Where: "base_color", CookSeconds: 1.5, Texture: barkTexture,
		},
		{Name: "textures/bark_copy.png", Type: "texture", StoredSize: 300 << 10, GPUSize: 500 << 10, SameAs: bark, Mode: "root", Texture: barkTexture},
		{
			Name: "textures/sky.png", Type: "texture", StoredSize: 400 << 10, GPUSize: 400 << 10, Mode: "root",
			Texture: &report.Texture{Format: "rgba8", Width: 320, Height: 320, Faces: 1, Lossless: true, Thumbnail: 1},
		},
	}
	return &report.Report{
		Version: "1.2.3", Workspace: "game",
		Paks: []report.Pak{
			{
				Label: "//levels:wood", Platform: "android", Size: 1 << 20, GPUSize: 1590 << 10, Assets: assets,
				Budgets: []report.Budget{{Of: "total", Limit: 4 << 20, Used: 1 << 20}, {Of: "texture", Limit: 600 << 10, Used: 700 << 10}},
				Change: &report.Change{Against: "old/wood.pak", OldSize: 924 << 10, Assets: []report.Changed{
					{Name: "textures/sky.png", Type: "texture", Status: "added", StoredSize: 400 << 10},
					{Name: "textures/moss.png", Type: "texture", Status: "removed", OldStoredSize: 300 << 10},
				}},
			},
			{Label: "//levels:wood", Platform: "windows", Size: 3 << 20, Assets: assets[:2]},
			{Label: "//ui:menu", Platform: "android", Size: 101 << 10, Assets: assets[3:4]},
			{Label: "//ui:nothing", Platform: "android", Size: 64},
		},
		Duplicates: []report.Duplicate{{Type: "texture", Names: []string{bark, "textures/bark_copy.png"}, Size: 512 << 10, Wasted: 512 << 10}},
		Shared:     []report.Shared{{Name: "sounds/wind.wav", Type: "audio", Paks: []int{0, 2}, StoredSize: 100 << 10, Wasted: 100 << 10}},
		Unused:     []report.Source{{Path: "art/old.psd", Size: 5 << 20}, {Path: "notes.txt", Size: 12}},
		Cooks:      []report.Cook{{Subject: bark, Kind: "Texture", Seconds: 1.5, Paks: []int{0, 1}}},
		CookKinds:  []report.CookKind{{Kind: "Texture", Count: 2, Seconds: 2}},
		Thumbnails: []report.Thumbnail{swatch(color.NRGBA{R: 255, A: 255}), swatch(color.NRGBA{G: 255, A: 255})},
	}
}

var oddNames = []string{
	`</script><script>window.ran = 1</script>`, `"'><img src=x onerror="window.ran = 1">`, "<!--<script>", "&lt;b&gt;",
	"line\u2028break\n\x00", "__proto__", "constructor/toString/a", "{{script}}{{data}}${x}`", "evil\u202egnp.exe",
	"עברית/صورة.png", "bad\xffbyte", "//#/#", strings.Repeat("long", 2000), strings.Repeat("deep/", 2000) + "a", strings.Repeat("deep/", 2000) + "b",
}

// oddReport has each of oddNames in every field that holds text, and parents that go round.
func oddReport() *report.Report {
	r := &report.Report{Version: oddNames[0], Workspace: oddNames[0], Config: oddNames[1]}
	pak := report.Pak{Label: oddNames[0], Platform: oddNames[1], Path: oddNames[2], Bases: oddNames, Change: &report.Change{Against: oddNames[0]}}
	for i, name := range oddNames {
		pak.Assets = append(pak.Assets, report.Asset{
			Name: name, Type: name, Source: name, Compression: name, Where: name, Mode: name, StoredSize: int64(1000 - i),
			Parent: oddNames[(i+1)%len(oddNames)], Uses: oddNames[:2],
			Texture: &report.Texture{Format: name, Usage: name, PSNR: math.Inf(1)},
		})
		pak.Budgets = append(pak.Budgets, report.Budget{Of: name})
		pak.Change.Assets = append(pak.Change.Assets, report.Changed{Name: name, Type: name, Status: name})
		r.Duplicates = append(r.Duplicates, report.Duplicate{Type: name, Names: []string{name, name}})
		r.Shared = append(r.Shared, report.Shared{Name: name, Type: name, Paks: []int{0, 1}})
		r.Unused = append(r.Unused, report.Source{Path: name})
		r.Cooks = append(r.Cooks, report.Cook{Subject: name, Label: name, Kind: name})
		r.CookKinds = append(r.CookKinds, report.CookKind{Kind: name})
	}
	r.Paks = []report.Pak{pak, {Label: "__proto__", Platform: "__proto__"}}
	return r
}

// largeReport has a level that uses 49,999 assets, of which 10,000 have a thumbnail each.
// The last by name is the smallest.
func largeReport() *report.Report {
	random := rand.New(rand.NewPCG(1, 2))
	r := &report.Report{Workspace: "large"}
	pak := report.Pak{Label: "//:world", Platform: "linux"}
	level := report.Asset{Name: "zzz.gltf", Type: "level", StoredSize: 1, Mode: "root"}
	for i := range 49_999 {
		a := report.Asset{
			Type: []string{"texture", "mesh", "audio", "material", "prefab"}[i%5], Compression: "none", Parent: level.Name, Mode: "eager",
			StoredSize: 100 + int64(math.Exp(10+2*random.NormFloat64())),
		}
		a.Name = fmt.Sprintf("region%d/area%d/%s_%05d", random.IntN(12), random.IntN(30), a.Type, i)
		a.Size, a.Source = a.StoredSize, a.Name
		switch a.Type {
		case "texture":
			r.Thumbnails = append(r.Thumbnails, swatch(color.NRGBA{uint8(i), uint8(i >> 8), 90, 255}))
			a.Texture = &report.Texture{Format: "bc7", Width: 512, Height: 512, PSNR: 30 + 20*random.Float64(), Thumbnail: len(r.Thumbnails)}
			a.GPUSize = a.Size
		case "mesh":
			a.Mesh, a.GPUSize = &report.Mesh{Triangles: a.Size / 20}, a.Size
		}
		pak.Size, pak.GPUSize = pak.Size+a.StoredSize, pak.GPUSize+a.GPUSize
		pak.Assets, level.Uses = append(pak.Assets, a), append(level.Uses, a.Name)
	}
	pak.Assets = append(pak.Assets, level)
	slices.SortFunc(pak.Assets, func(a, b report.Asset) int { return strings.Compare(a.Name, b.Name) })
	r.Paks = []report.Pak{pak}
	return r
}
