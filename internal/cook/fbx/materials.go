package fbx

import (
	"net/url"
	"path"
	"strings"

	"github.com/abuild/abuild/internal/source/gltf"
)

func (c *converter) writeMaterials() error {
	for i, image := range c.assimp.Images {
		if image.External() {
			c.out.Images = append(c.out.Images, gltf.Image{URI: relativeURI(image.URI)})
			continue
		}
		data, err := c.assimp.ImageBytes(i)
		if err != nil {
			return err
		}
		name := strings.ReplaceAll(image.Name, `\`, "/")
		name = strings.TrimSuffix(name[strings.LastIndexByte(name, '/')+1:], path.Ext(name))
		c.out.Images[c.out.AddPNG(name, data)].MimeType = image.MimeType
	}
	c.out.Textures, c.out.Samplers = c.assimp.Textures, c.assimp.Samplers
	for _, m := range c.assimp.Materials {
		// assimp adds a specular-glossiness twin of every Phong material.
		m.Extensions = nil
		// In FBX a texture takes the place of a colour, and in glTF it is multiplied by it.
		if m.PBR.BaseColorTexture != nil && len(m.PBR.BaseColorFactor) == 4 {
			m.PBR.BaseColorFactor = []float32{1, 1, 1, m.PBR.BaseColorFactor[3]}
		}
		if m.EmissiveTexture != nil {
			m.EmissiveFactor = []float32{1, 1, 1}
		}
		for _, factors := range [][]float32{m.PBR.BaseColorFactor, m.EmissiveFactor} {
			for i, v := range factors {
				factors[i] = min(max(v, 0), 1)
			}
		}
		if r := m.PBR.RoughnessFactor; r != nil {
			*r = min(max(*r, 0), 1)
		}
		c.out.Materials = append(c.out.Materials, m)
	}
	return nil
}

// relativeURI escapes a path that the exporter wrote. Of one on the artist's disk it
// keeps the file's name alone.
func relativeURI(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if strings.HasPrefix(name, "/") || strings.Contains(name, ":/") {
		name = path.Base(name)
	}
	return (&url.URL{Path: name}).String()
}
