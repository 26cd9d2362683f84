package adopt

import (
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/textfile"
)

// maxSidecar is how much is read. The settings come first, and a sheet's sprites after them.
const maxSidecar = 64 << 10

// sidecar returns the start of Unity's FILE.meta or Godot's FILE.import.
func (f *file) sidecar(extension string) []byte {
	if info, err := os.Stat(f.host + extension); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	opened, err := os.Open(f.host + extension)
	if err != nil {
		return nil
	}
	defer func() { _ = opened.Close() }()
	data, _ := io.ReadAll(io.LimitReader(opened, maxSidecar))
	return data
}

// parseSidecar takes "key: value" and "key=value" at any depth, and the first of each key.
func parseSidecar(data []byte) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(string(textfile.Decode(data))) {
		if i := strings.IndexAny(line, ":="); i > 0 {
			key := strings.TrimSpace(line[:i])
			if _, seen := values[key]; !seen {
				values[key] = strings.Trim(line[i+1:], " \t\n\"")
			}
		}
	}
	return values
}

// engineUsage returns the usage that was chosen in Unity or Godot. Their defaults say
// nothing, since many a normal map is never given its type.
func engineUsage(meta, imported map[string]string) (usage, from string) {
	roughness, _ := strconv.Atoi(imported["roughness/mode"])
	switch kind := meta["textureType"]; {
	case kind == "1" && meta["convertToNormalMap"] == "1": // Unity makes the normals, from heights.
		return "data", "meta"
	case kind == "1":
		return "normal", "meta"
	case kind == "2", kind == "7", kind == "8": // GUI, cursor, sprite
		return "ui", "meta"
	case kind == "10", meta["sRGBTexture"] == "0": // single channel
		return "data", "meta"
	case imported["compress/normal_map"] == "1":
		return "normal", "import"
	case imported["compress/channel_pack"] == "1", roughness > 1: // not sRGB friendly; a channel is chosen
		return "data", "import"
	}
	return "", ""
}

// isGodot2D reports whether Godot keeps an image lossless and without mips, as it does
// until the image is used in 3D.
func isGodot2D(imported map[string]string) bool {
	return imported["compress/mode"] == "0" && (imported["mipmaps/generate"] == "false" || imported["flags/mipmaps"] == "false")
}
