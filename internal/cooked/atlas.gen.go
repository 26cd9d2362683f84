// Code generated from atlas.schema. DO NOT EDIT.

package cooked

// One texture of an atlas.
type AtlasPage struct {
	// The slot of its texture.
	Texture Ref
	// of level 0
	// From 1 to 32768.
	Width uint32
	// of level 0
	// From 1 to 32768.
	Height uint32
}

// DefaultAtlasPage returns the schema's defaults, with no reference set.
func DefaultAtlasPage() AtlasPage {
	return AtlasPage{
		Texture: NoRef,
	}
}

// Where one image lies, in texels from the top left. Identical images share a
// rectangle, and one that is wholly transparent has a width and height of 0.
type AtlasSprite struct {
	// its path from the atlas's package, such as "icons/axe.png"
	Name string
	// an index into the atlas's pages
	Page   uint32
	X      uint32
	Y      uint32
	Width  uint32
	Height uint32
	// How much was trimmed from the source's left and top.
	OffsetX uint32
	OffsetY uint32
	// The source's size, before trimming.
	SourceWidth  uint32
	SourceHeight uint32
}

// A name that finds a sprite: the bytes of the sprite's name from start up to end.
type AtlasKey struct {
	// an index into the atlas's sprites
	Sprite uint32
	Start  uint16
	End    uint16
}

// Many images on a few textures.
type Atlas struct {
	Pages []AtlasPage
	// sorted by the bytes of their names
	Sprites []AtlasSprite
	// sorted by their bytes, with no two alike
	Keys []AtlasKey
}

var kindOfAtlas = addKind("atlas.schema", "Atlas", 0x4c544141)

func (*Atlas) kind() *kind { return kindOfAtlas }

// ReadAtlas validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadAtlas(data []byte) (*Atlas, error) { return read(data, new(Atlas)) }

func init() {
	sources["atlas.schema"] = "" +
		"import \"texture.schema\"\n" +
		"struct AtlasPage {\n" +
		"texture: ref Texture\n" +
		"width: u32 @range(1, 32768)  // of level 0\n" +
		"height: u32 @range(1, 32768) // of level 0\n" +
		"}\n" +
		"struct AtlasSprite {\n" +
		"name: string // its path from the atlas's package, such as \"icons/axe.png\"\n" +
		"page: u32    // an index into the atlas's pages\n" +
		"x: u32\n" +
		"y: u32\n" +
		"width: u32\n" +
		"height: u32\n" +
		"offset_x: u32\n" +
		"offset_y: u32\n" +
		"source_width: u32\n" +
		"source_height: u32\n" +
		"}\n" +
		"struct AtlasKey {\n" +
		"sprite: u32 // an index into the atlas's sprites\n" +
		"start: u16\n" +
		"end: u16\n" +
		"}\n" +
		"asset Atlas \"AATL\" version 1 {\n" +
		"pages: []AtlasPage\n" +
		"sprites: []AtlasSprite // sorted by the bytes of their names\n" +
		"keys: []AtlasKey       // sorted by their bytes, with no two alike\n" +
		"}\n" +
		""
}
