package export

import (
	"bytes"
	"encoding/binary"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/export/audio"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/export/shader"
	"github.com/abuild/abuild/internal/export/texture"
	"github.com/abuild/abuild/internal/testenv"
)

// A pak may come from anywhere, and its assets are exported in abuild's own process.
// Each slot holds an intact asset, of the type that its byte of slots picks.
func FuzzExport(f *testing.F) {
	files, _ := filepath.Glob(testenv.Repo("asset/testdata/v1/*.[bl]i*[eg]"))
	intact := map[string][]byte{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		kind, _ := cooked.TypeOf(data)
		intact[kind] = data
		f.Add(data, []byte{})
		f.Add(data, []byte{2, 4, 5, 6})
		f.Add(data, []byte{3, 4})
		f.Add(data, []byte{7})
	}
	kinds := append(slices.Clone(model.Types), "texture")
	if len(intact) < len(kinds) {
		f.Fatalf("there are seeds of only %d types", len(intact))
	}
	f.Fuzz(func(t *testing.T, data, slots []byte) {
		switch kind, _ := cooked.TypeOf(data); kind {
		case "texture":
			_, _ = texture.KTX2(data, 0)
			_, _ = texture.Radiance(data, 0)
			if file, err := texture.PNG(data, 0); err == nil {
				if _, err := png.Decode(bytes.NewReader(file)); err != nil {
					t.Error(err)
				}
			}
		case "shader":
			_, _ = shader.SPIRV(data, 0)
			_, _ = shader.Text(data, 0, cooked.ShaderLanguageMetal)
		case "audio":
			if a, err := cooked.ReadAudio(data); err != nil || a.Format != cooked.AudioFormatPcm16 && a.Format != cooked.AudioFormatAdpcm {
				return // The others are ffmpeg's to decode.
			}
			if file, err := audio.WAV(data); err == nil && int(binary.LittleEndian.Uint32(file[4:])) != len(file)-8 {
				t.Errorf("a WAV of %d bytes starts with %q", len(file), file[:8])
			}
		default:
			nowhere := func(int) (*model.Asset, error) { return nil, nil }
			_, _ = model.GLB(&model.Asset{Name: "root", Type: kind, Data: data, Reference: func(slot int) (*model.Asset, error) {
				if slot >= len(slots) {
					return nil, nil
				}
				kind := kinds[int(slots[slot])%len(kinds)]
				return &model.Asset{Name: kind, Type: kind, Data: intact[kind], Reference: nowhere}, nil
			}}, 0)
		}
	})
}
