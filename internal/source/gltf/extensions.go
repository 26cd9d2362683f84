package gltf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
)

const draco = "KHR_draco_mesh_compression"

// understood lists the extensions of which the reader takes in all.
var understood = []string{
	"KHR_mesh_quantization", "KHR_texture_transform", "KHR_lights_punctual", "EXT_mesh_gpu_instancing",
	"EXT_meshopt_compression", "KHR_meshopt_compression", "EXT_texture_webp",
}

// otherEncodings are extensions that hold the same thing in another way, so that
// nothing is lost where they are optional. Each says how to avoid it.
var otherEncodings = map[string]string{
	draco:                "export it without Draco: in Blender, untick Data > Compression",
	"KHR_texture_basisu": "export it with PNG, JPEG or WebP images: run gltfpack without -tc",
	"MSFT_texture_dds":   "export it with PNG, JPEG or WebP images",
	"EXT_texture_avif":   "export it with PNG, JPEG or WebP images",
	"FB_ngon_encoding":   "export it as plain triangles",
}

// keptOnMaterial reports whether a material's extension goes into Extended. Those
// that do not refer to other parts of their file.
func keptOnMaterial(name string) bool {
	return !slices.Contains([]string{"KHR_materials_variants", "KHR_techniques_webgl", "KHR_xmp", "KHR_xmp_json_ld", "MSFT_lod"}, name)
}

func (f *File) checkExtensions(c *checker) {
	for _, name := range f.ExtensionsRequired {
		if !slices.Contains(understood, name) && !isForMaterials(name) {
			c.lacks(name)
		}
	}
}

// isForMaterials reports whether an extension changes nothing outside its material,
// as glTF's convention for names tells. Any other may also change geometry.
func isForMaterials(name string) bool {
	_, rest, _ := strings.Cut(name, "_")
	return strings.HasPrefix(rest, "materials_") && keptOnMaterial(name)
}

func (c *checker) lacks(extension string) {
	fix, known := otherEncodings[extension]
	if !known {
		extension, fix = fmt.Sprintf("%.80q", extension), "export it without that extension"
	}
	if c.err == nil {
		c.err = &cook.Problem{Text: "is written with the extension " + extension + ", which abuild cannot read", Fix: fix}
	}
}

// UnreadExtensions names those that the file uses, and whose content is lost.
func (f *File) UnreadExtensions() []string {
	kept := map[string]bool{}
	for _, m := range f.Materials {
		for _, e := range m.Extended {
			kept[e.Name] = true
		}
	}
	names := slices.DeleteFunc(slices.Clone(f.ExtensionsUsed), func(name string) bool {
		// Exporters list material extensions that no material has.
		return kept[name] || isForMaterials(name) || slices.Contains(understood, name) || otherEncodings[name] != ""
	})
	slices.Sort(names)
	return slices.Compact(names)
}
