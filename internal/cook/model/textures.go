package model

import (
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/source/image"
)

// Texture is one way in which one image is used.
type Texture struct {
	Hint string `json:"hint"`
	Name string `json:"name"` // for when it is a part of the model
	// AlphaCutoff is the alpha test that every use of it has, or zero.
	AlphaCutoff float32 `json:"alpha_cutoff"`
	File        *Need   `json:"file"` // nil for an embedded image, which has the rest

	Image   int  `json:"image"`   // an index into Plan.Images
	Upright bool `json:"upright"` // known to have no EXIF rotation
}

// use is an image of the file, and a hint.
type use struct {
	image int
	hint  string
}

// useOf returns false for a texture that has no image.
func (m *model) useOf(b gltf.Binding) (use, bool) {
	source := m.file.Textures[b.Index].Source
	switch {
	case source == nil:
		return use{}, false
	case b.IsNormalMap():
		return use{int(*source), "normal"}, true
	case b.IsColor():
		return use{int(*source), "color"}, true
	}
	return use{int(*source), "data"}, true
}

func (m *model) planTextures() error {
	names := make([]string, len(m.file.Images))
	first := map[int]Texture{}     // each image's first use
	var images []int               // each texture's image
	cutoffs := map[int][]float32{} // of each texture's uses
	for i := range m.Materials {
		material := &m.Materials[i]
		for _, b := range m.file.Materials[material.source].Bindings {
			u, ok := m.useOf(b)
			if !ok {
				continue
			}
			if _, planned := m.textureOf[u]; !planned {
				t, seen := first[u.image]
				if seen {
					t.Name = "#" + u.hint
				} else {
					var err error
					if t, err = m.planImage(u.image); err != nil {
						return err
					}
					first[u.image] = t
					if names[u.image] = cleanName(m.file.Images[u.image].Name); names[u.image] == "" {
						names[u.image] = strings.TrimPrefix(material.Name, "material/") + "." + b.Name
					}
				}
				t.Hint, m.textureOf[u] = u.hint, len(m.Textures)
				m.Textures, images = append(m.Textures, t), append(images, u.image)
			}
			material.refer(m.textureOf[u])
			cutoffs[m.textureOf[u]] = append(cutoffs[m.textureOf[u]], cutoffOf(&m.file.Materials[material.source], b))
		}
	}
	names = partNames(names)
	for i, t := range m.Textures {
		m.Textures[i].Name = "image/" + names[images[i]] + t.Name
		if cutoff := slices.Min(cutoffs[i]); cutoff == slices.Max(cutoffs[i]) {
			m.Textures[i].AlphaCutoff = cutoff
		}
	}
	return nil
}

// cutoffOf returns what a material tests a texture's own alpha against, or zero.
func cutoffOf(material *gltf.Material, b gltf.Binding) float32 {
	factor, cutoff := material.PBR.BaseColorFactor, float32(0.5)
	if material.AlphaCutoff != nil {
		cutoff = *material.AlphaCutoff
	}
	masks := material.AlphaMode == "MASK" && b.Extension == "" && b.Name == "baseColor"
	if !masks || len(factor) == 4 && factor[3] != 1 || cutoff <= 0 || cutoff >= 1 {
		return 0
	}
	return cutoff
}

func (m *model) planImage(index int) (Texture, error) {
	if from := &m.file.Images[index]; from.External() {
		file, err := need(gltf.Place("image", index, ""), from.URI)
		return Texture{File: file}, err
	}
	m.Images = append(m.Images, index)
	t := Texture{Image: len(m.Images) - 1}
	if r := m.file.PeekImage(index); r != nil {
		header, err := image.ReadHeader(r)
		t.Upright = err == nil && header.Orientation == image.Upright
	}
	return t, nil
}
