// Code generated from texture.schema. DO NOT EDIT.

package cooked

// How texels are stored. Formats of one or two channels and of floats are never sRGB.
type TextureFormat uint32

// The values of TextureFormat.
const (
	TextureFormatRgba8   TextureFormat = 1
	TextureFormatR8      TextureFormat = 2
	TextureFormatRg8     TextureFormat = 3
	TextureFormatRgba16f TextureFormat = 4
	TextureFormatBc1     TextureFormat = 5
	TextureFormatBc3     TextureFormat = 6
	TextureFormatBc4     TextureFormat = 7
	TextureFormatBc5     TextureFormat = 8
	TextureFormatBc6h    TextureFormat = 9
	TextureFormatBc7     TextureFormat = 10
	TextureFormatEtc2    TextureFormat = 11
	TextureFormatEtc2a   TextureFormat = 12
	TextureFormatEacR    TextureFormat = 13
	TextureFormatEacRg   TextureFormat = 14
	TextureFormatAstc4x4 TextureFormat = 15
	TextureFormatAstc6x6 TextureFormat = 16
	TextureFormatAstc8x8 TextureFormat = 17
)

var namesOfTextureFormat = map[TextureFormat]string{
	TextureFormatRgba8:   "rgba8",
	TextureFormatR8:      "r8",
	TextureFormatRg8:     "rg8",
	TextureFormatRgba16f: "rgba16f",
	TextureFormatBc1:     "bc1",
	TextureFormatBc3:     "bc3",
	TextureFormatBc4:     "bc4",
	TextureFormatBc5:     "bc5",
	TextureFormatBc6h:    "bc6h",
	TextureFormatBc7:     "bc7",
	TextureFormatEtc2:    "etc2",
	TextureFormatEtc2a:   "etc2a",
	TextureFormatEacR:    "eac_r",
	TextureFormatEacRg:   "eac_rg",
	TextureFormatAstc4x4: "astc4x4",
	TextureFormatAstc6x6: "astc6x6",
	TextureFormatAstc8x8: "astc8x8",
}

func (v TextureFormat) String() string { return nameOf(v, namesOfTextureFormat) }

// ParseTextureFormat returns the value that the schema calls name.
func ParseTextureFormat(name string) (TextureFormat, bool) {
	return valueOf(name, namesOfTextureFormat)
}

// What the texels mean.
type TextureUsage uint8

// The values of TextureUsage.
const (
	TextureUsageColor  TextureUsage = 0
	TextureUsageNormal TextureUsage = 1
	TextureUsageData   TextureUsage = 2
	TextureUsageUi     TextureUsage = 3
	TextureUsageHdr    TextureUsage = 4
)

var namesOfTextureUsage = map[TextureUsage]string{
	TextureUsageColor:  "color",
	TextureUsageNormal: "normal",
	TextureUsageData:   "data",
	TextureUsageUi:     "ui",
	TextureUsageHdr:    "hdr",
}

func (v TextureUsage) String() string { return nameOf(v, namesOfTextureUsage) }

// ParseTextureUsage returns the value that the schema calls name.
func ParseTextureUsage(name string) (TextureUsage, bool) { return valueOf(name, namesOfTextureUsage) }

// What the cooker took to lie beyond the edges, and so how best to sample.
type TextureWrap uint8

// The values of TextureWrap.
const (
	TextureWrapRepeat TextureWrap = 0
	TextureWrapClamp  TextureWrap = 1
	TextureWrapMirror TextureWrap = 2
)

var namesOfTextureWrap = map[TextureWrap]string{
	TextureWrapRepeat: "repeat",
	TextureWrapClamp:  "clamp",
	TextureWrapMirror: "mirror",
}

func (v TextureWrap) String() string { return nameOf(v, namesOfTextureWrap) }

// ParseTextureWrap returns the value that the schema calls name.
func ParseTextureWrap(name string) (TextureWrap, bool) { return valueOf(name, namesOfTextureWrap) }

// Facts about the texels.
type TextureFlags uint32

// The values of TextureFlags.
const (
	// red, green and blue are sRGB-encoded
	TextureFlagsSrgb TextureFlags = 1
	// some texel's alpha is below one
	TextureFlagsAlpha TextureFlags = 2
	// color has been multiplied by alpha, in linear light
	TextureFlagsPremultiplied TextureFlags = 4
)

// One level of detail.
type TextureMip struct {
	// From 1 to 32768.
	Width uint32
	// From 1 to 32768.
	Height uint32
	// An image for each face of each layer. An image is whole blocks in tightly
	// packed rows, the top row first. The half floats of rgba16f are in the
	// platform's byte order.
	Texels Bulk[uint8]
}

// An image with its mips, ready for the GPU.
type Texture struct {
	Format TextureFormat
	// the VkFormat that says both format and sRGB
	VkFormat uint32
	Flags    TextureFlags
	// of level 0
	// From 1 to 32768.
	Width uint32
	// of level 0
	// From 1 to 32768.
	Height uint32
	// The top left part of level 0 that holds the picture. The rest is padding.
	// From 1 to 32768.
	ContentWidth uint32
	// From 1 to 32768.
	ContentHeight uint32
	// The source's size, before any resizing or padding.
	SourceWidth  uint32
	SourceHeight uint32
	// above 1 for an array
	// From 1 to 65536.
	Layers uint32
	// 6 for a cube map (+X, -X, +Y, -Y, +Z, -Z), else 1
	// From 1 to 6.
	Faces uint8
	Usage TextureUsage
	Wrap  TextureWrap
	// in texels; 1 for an uncompressed format
	// From 1 to 12.
	BlockWidth uint8
	// in texels; 1 for an uncompressed format
	// From 1 to 12.
	BlockHeight uint8
	// From 1 to 16.
	BlockBytes uint8
	// Level 0 comes first here, and its texels last in the file.
	Mips []TextureMip
}

var kindOfTexture = addKind("texture.schema", "Texture", 0x58455441)

func (*Texture) kind() *kind { return kindOfTexture }

// ReadTexture validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadTexture(data []byte) (*Texture, error) { return read(data, new(Texture)) }

func init() {
	sources["texture.schema"] = "" +
		"enum TextureFormat: u32 {\n" +
		"rgba8 = 1\n" +
		"r8 = 2\n" +
		"rg8 = 3\n" +
		"rgba16f = 4\n" +
		"bc1 = 5\n" +
		"bc3 = 6\n" +
		"bc4 = 7\n" +
		"bc5 = 8\n" +
		"bc6h = 9\n" +
		"bc7 = 10\n" +
		"etc2 = 11\n" +
		"etc2a = 12\n" +
		"eac_r = 13\n" +
		"eac_rg = 14\n" +
		"astc4x4 = 15\n" +
		"astc6x6 = 16\n" +
		"astc8x8 = 17\n" +
		"}\n" +
		"enum TextureUsage: u8 {\n" +
		"color = 0\n" +
		"normal = 1\n" +
		"data = 2\n" +
		"ui = 3\n" +
		"hdr = 4\n" +
		"}\n" +
		"enum TextureWrap: u8 {\n" +
		"repeat = 0\n" +
		"clamp = 1\n" +
		"mirror = 2\n" +
		"}\n" +
		"flags TextureFlags: u32 {\n" +
		"srgb = 1          // red, green and blue are sRGB-encoded\n" +
		"alpha = 2         // some texel's alpha is below one\n" +
		"premultiplied = 4 // color has been multiplied by alpha, in linear light\n" +
		"}\n" +
		"struct TextureMip {\n" +
		"width: u32 @range(1, 32768)\n" +
		"height: u32 @range(1, 32768)\n" +
		"texels: bulk u8 @temporary\n" +
		"}\n" +
		"asset Texture \"ATEX\" version 1 {\n" +
		"format: TextureFormat\n" +
		"vk_format: u32 // the VkFormat that says both format and sRGB\n" +
		"flags: TextureFlags\n" +
		"width: u32 @range(1, 32768)  // of level 0\n" +
		"height: u32 @range(1, 32768) // of level 0\n" +
		"content_width: u32 @range(1, 32768)\n" +
		"content_height: u32 @range(1, 32768)\n" +
		"source_width: u32\n" +
		"source_height: u32\n" +
		"layers: u32 @range(1, 65536) // above 1 for an array\n" +
		"faces: u8 @range(1, 6)       // 6 for a cube map (+X, -X, +Y, -Y, +Z, -Z), else 1\n" +
		"usage: TextureUsage\n" +
		"wrap: TextureWrap\n" +
		"block_width: u8 @range(1, 12)  // in texels; 1 for an uncompressed format\n" +
		"block_height: u8 @range(1, 12) // in texels; 1 for an uncompressed format\n" +
		"block_bytes: u8 @range(1, 16)\n" +
		"mips: []TextureMip @reversed\n" +
		"}\n" +
		""
}
