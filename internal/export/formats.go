package export

import (
	"path/filepath"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/export/audio"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/export/shader"
	"github.com/abuild/abuild/internal/export/texture"
)

// Format is a kind of file that export writes.
type Format struct {
	Extension string
	Types     []string // none: any
	HasMips   bool
	// encode takes the mip of a texture, a mesh's level of detail or a shader's stage. JSON has none.
	encode func(a *model.Asset, level int) ([]byte, error)
}

// Formats are all that an asset can be exported as.
var Formats = []Format{
	{".png", []string{"texture", "atlas"}, true, func(a *model.Asset, mip int) ([]byte, error) { return texture.PNG(a.Data, mip) }},
	{".ktx2", []string{"texture", "atlas"}, true, func(a *model.Asset, mip int) ([]byte, error) { return texture.KTX2(a.Data, mip) }},
	{".hdr", []string{"texture", "atlas"}, true, func(a *model.Asset, mip int) ([]byte, error) { return texture.Radiance(a.Data, mip) }},
	{".glb", model.Types, false, model.GLB},
	{".wav", []string{"audio"}, false, func(a *model.Asset, _ int) ([]byte, error) { return audio.WAV(a.Data) }},
	{".ogg", []string{"audio"}, false, func(a *model.Asset, _ int) ([]byte, error) { return audio.Ogg(a.Data) }},
	{".mp3", []string{"audio"}, false, func(a *model.Asset, _ int) ([]byte, error) { return audio.MP3(a.Data) }},
	{".spv", []string{"shader"}, false, func(a *model.Asset, stage int) ([]byte, error) { return shader.SPIRV(a.Data, stage) }},
	{".glsl", []string{"shader"}, false, func(a *model.Asset, stage int) ([]byte, error) {
		return shader.Text(a.Data, stage, cooked.ShaderLanguageGlslEs)
	}},
	{".metal", []string{"shader"}, false, func(a *model.Asset, stage int) ([]byte, error) {
		return shader.Text(a.Data, stage, cooked.ShaderLanguageMetal)
	}},
	{".json", nil, false, nil},
}

// Extensions lists some of the formats, as in ".png, .ktx2 or .json".
func Extensions(wanted func(Format) bool) string {
	var list []string
	for _, f := range Formats {
		if wanted(f) {
			list = append(list, f.Extension)
		}
	}
	if last := len(list) - 1; last > 0 {
		return strings.Join(list[:last], ", ") + " or " + list[last]
	}
	return strings.Join(list, "")
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(name string) (Format, bool) {
	for _, f := range Formats {
		if strings.EqualFold(f.Extension, filepath.Ext(name)) {
			return f, true
		}
	}
	return Format{}, false
}
