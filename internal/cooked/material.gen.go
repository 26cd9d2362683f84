// Code generated from material.schema. DO NOT EDIT.

package cooked

// How alpha is used.
type AlphaMode uint8

// The values of AlphaMode.
const (
	AlphaModeOpaque AlphaMode = 0
	// a texel below alpha_cutoff is discarded
	AlphaModeMask  AlphaMode = 1
	AlphaModeBlend AlphaMode = 2
)

var namesOfAlphaMode = map[AlphaMode]string{
	AlphaModeOpaque: "opaque",
	AlphaModeMask:   "mask",
	AlphaModeBlend:  "blend",
}

func (v AlphaMode) String() string { return nameOf(v, namesOfAlphaMode) }

// ParseAlphaMode returns the value that the schema calls name.
func ParseAlphaMode(name string) (AlphaMode, bool) { return valueOf(name, namesOfAlphaMode) }

// What a material switches on.
type MaterialFlags uint8

// The values of MaterialFlags.
const (
	MaterialFlagsDoubleSided MaterialFlags = 1
	MaterialFlagsUnlit       MaterialFlags = 2
)

// How texels are filtered.
type SamplerFilter uint8

// The values of SamplerFilter.
const (
	SamplerFilterLinear  SamplerFilter = 0
	SamplerFilterNearest SamplerFilter = 1
)

var namesOfSamplerFilter = map[SamplerFilter]string{
	SamplerFilterLinear:  "linear",
	SamplerFilterNearest: "nearest",
}

func (v SamplerFilter) String() string { return nameOf(v, namesOfSamplerFilter) }

// ParseSamplerFilter returns the value that the schema calls name.
func ParseSamplerFilter(name string) (SamplerFilter, bool) {
	return valueOf(name, namesOfSamplerFilter)
}

// How mips are filtered.
type SamplerMipFilter uint8

// The values of SamplerMipFilter.
const (
	SamplerMipFilterLinear  SamplerMipFilter = 0
	SamplerMipFilterNearest SamplerMipFilter = 1
	// only level 0 is read
	SamplerMipFilterNone SamplerMipFilter = 2
)

var namesOfSamplerMipFilter = map[SamplerMipFilter]string{
	SamplerMipFilterLinear:  "linear",
	SamplerMipFilterNearest: "nearest",
	SamplerMipFilterNone:    "none",
}

func (v SamplerMipFilter) String() string { return nameOf(v, namesOfSamplerMipFilter) }

// ParseSamplerMipFilter returns the value that the schema calls name.
func ParseSamplerMipFilter(name string) (SamplerMipFilter, bool) {
	return valueOf(name, namesOfSamplerMipFilter)
}

// What lies outside a texture.
type SamplerWrap uint8

// The values of SamplerWrap.
const (
	SamplerWrapRepeat SamplerWrap = 0
	SamplerWrapClamp  SamplerWrap = 1
	SamplerWrapMirror SamplerWrap = 2
)

var namesOfSamplerWrap = map[SamplerWrap]string{
	SamplerWrapRepeat: "repeat",
	SamplerWrapClamp:  "clamp",
	SamplerWrapMirror: "mirror",
}

func (v SamplerWrap) String() string { return nameOf(v, namesOfSamplerWrap) }

// ParseSamplerWrap returns the value that the schema calls name.
func ParseSamplerWrap(name string) (SamplerWrap, bool) { return valueOf(name, namesOfSamplerWrap) }

// How a texture is read. All zeros is trilinear and repeating.
type Sampler struct {
	MagFilter SamplerFilter
	MinFilter SamplerFilter
	MipFilter SamplerMipFilter
	WrapU     SamplerWrap
	WrapV     SamplerWrap
}

// What a texture is for, where it is one of glTF's core five.
type TextureRole uint8

// The values of TextureRole.
const (
	// its name tells
	TextureRoleOther     TextureRole = 0
	TextureRoleBaseColor TextureRole = 1
	// roughness in green, metalness in blue
	TextureRoleMetallicRoughness TextureRole = 2
	TextureRoleNormal            TextureRole = 3
	// in red
	TextureRoleOcclusion TextureRole = 4
	TextureRoleEmissive  TextureRole = 5
)

var namesOfTextureRole = map[TextureRole]string{
	TextureRoleOther:             "other",
	TextureRoleBaseColor:         "base_color",
	TextureRoleMetallicRoughness: "metallic_roughness",
	TextureRoleNormal:            "normal",
	TextureRoleOcclusion:         "occlusion",
	TextureRoleEmissive:          "emissive",
}

func (v TextureRole) String() string { return nameOf(v, namesOfTextureRole) }

// ParseTextureRole returns the value that the schema calls name.
func ParseTextureRole(name string) (TextureRole, bool) { return valueOf(name, namesOfTextureRole) }

// One use of a texture. UVs are scaled, then rotated, then offset, as in
// KHR_texture_transform.
type MaterialTexture struct {
	// glTF's, less "Texture": "baseColor", "sheenColor"; or the shader's
	Name string
	// The slot of its texture.
	Texture  Ref
	Role     TextureRole
	UvSet    uint8
	Sampler  Sampler
	UvOffset [2]float32
	UvScale  [2]float32
	// radians
	UvRotation float32
	// a normal map's scale, or occlusion's strength
	Strength float32
	// where the material's shader binds it, if there is one
	Set     uint32
	Binding uint32
	// in an array of textures
	Element uint32
}

// DefaultMaterialTexture returns the schema's defaults, with no reference set.
func DefaultMaterialTexture() MaterialTexture {
	return MaterialTexture{
		Texture:  NoRef,
		Strength: 1,
	}
}

// A property of an extension.
type MaterialParam struct {
	// within nested objects, a path: "layer/thickness"
	Name string
	// a boolean is 0 or 1
	Values []float32
	// the value, unless it is a number or a list of two numbers or more
	Json string
}

// A glTF material extension. What the source left out has that extension's default.
type MaterialExtension struct {
	// such as "KHR_materials_sheen"
	Name string
	// by name
	Params []MaterialParam
	// by name
	Textures []MaterialTexture
}

// The contents of one of a shader's blocks, ready to upload.
type MaterialBlock struct {
	// as in the shader's resources
	Name string
	// it then has no set or binding
	PushConstants bool
	Set           uint32
	Binding       uint32
	// zeros fill it to a multiple of 16, or of 4 for push constants
	Data Bulk[uint8]
}

// A shader with its blocks and textures; or, with no shader, a metallic-roughness
// material as glTF defines it. Colours are linear.
type Material struct {
	BaseColor        [4]float32
	Emissive         [3]float32
	EmissiveStrength float32
	Metallic         float32
	Roughness        float32
	AlphaCutoff      float32
	AlphaMode        AlphaMode
	Flags            MaterialFlags
	// by role
	Textures []MaterialTexture
	// by name
	Extensions []MaterialExtension
	// the source's, as JSON; or empty
	Extras string
	// none for a model's own material
	// The slot of its shader.
	Shader Ref
	// in the shader's order
	Blocks []MaterialBlock
}

// DefaultMaterial returns the schema's defaults, with no reference set.
func DefaultMaterial() Material {
	return Material{
		EmissiveStrength: 1,
		Metallic:         1,
		Roughness:        1,
		AlphaCutoff:      0.5,
		Shader:           NoRef,
	}
}

var kindOfMaterial = addKind("material.schema", "Material", 0x54414d41)

func (*Material) kind() *kind { return kindOfMaterial }

// ReadMaterial validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadMaterial(data []byte) (*Material, error) { return read(data, new(Material)) }

func init() {
	sources["material.schema"] = "" +
		"import \"shader.schema\"\n" +
		"import \"texture.schema\"\n" +
		"enum AlphaMode: u8 {\n" +
		"opaque = 0\n" +
		"mask = 1 // a texel below alpha_cutoff is discarded\n" +
		"blend = 2\n" +
		"}\n" +
		"flags MaterialFlags: u8 { double_sided = 1, unlit = 2 }\n" +
		"enum SamplerFilter: u8 { linear = 0, nearest = 1 }\n" +
		"enum SamplerMipFilter: u8 {\n" +
		"linear = 0\n" +
		"nearest = 1\n" +
		"none = 2 // only level 0 is read\n" +
		"}\n" +
		"enum SamplerWrap: u8 { repeat = 0, clamp = 1, mirror = 2 }\n" +
		"struct Sampler {\n" +
		"mag_filter: SamplerFilter\n" +
		"min_filter: SamplerFilter\n" +
		"mip_filter: SamplerMipFilter\n" +
		"wrap_u: SamplerWrap\n" +
		"wrap_v: SamplerWrap\n" +
		"}\n" +
		"enum TextureRole: u8 {\n" +
		"other = 0 // its name tells\n" +
		"base_color = 1\n" +
		"metallic_roughness = 2 // roughness in green, metalness in blue\n" +
		"normal = 3\n" +
		"occlusion = 4 // in red\n" +
		"emissive = 5\n" +
		"}\n" +
		"struct MaterialTexture {\n" +
		"name: string // glTF's, less \"Texture\": \"baseColor\", \"sheenColor\"; or the shader's\n" +
		"texture: ref Texture\n" +
		"role: TextureRole\n" +
		"uv_set: u8\n" +
		"sampler: Sampler\n" +
		"uv_offset: [2]f32\n" +
		"uv_scale: [2]f32\n" +
		"uv_rotation: f32   // radians\n" +
		"strength: f32 = 1 // a normal map's scale, or occlusion's strength\n" +
		"set: u32 // where the material's shader binds it, if there is one\n" +
		"binding: u32\n" +
		"element: u32 // in an array of textures\n" +
		"}\n" +
		"struct MaterialParam {\n" +
		"name: string // within nested objects, a path: \"layer/thickness\"\n" +
		"values: []f32 // a boolean is 0 or 1\n" +
		"json: string // the value, unless it is a number or a list of two numbers or more\n" +
		"}\n" +
		"struct MaterialExtension {\n" +
		"name: string // such as \"KHR_materials_sheen\"\n" +
		"params: []MaterialParam // by name\n" +
		"textures: []MaterialTexture // by name\n" +
		"}\n" +
		"struct MaterialBlock {\n" +
		"name: string // as in the shader's resources\n" +
		"push_constants: bool // it then has no set or binding\n" +
		"set: u32\n" +
		"binding: u32\n" +
		"data: bulk u8 // zeros fill it to a multiple of 16, or of 4 for push constants\n" +
		"}\n" +
		"asset Material \"AMAT\" version 1 {\n" +
		"base_color: [4]f32\n" +
		"emissive: [3]f32\n" +
		"emissive_strength: f32 = 1\n" +
		"metallic: f32 = 1\n" +
		"roughness: f32 = 1\n" +
		"alpha_cutoff: f32 = 0.5\n" +
		"alpha_mode: AlphaMode\n" +
		"flags: MaterialFlags\n" +
		"textures: []MaterialTexture // by role\n" +
		"extensions: []MaterialExtension // by name\n" +
		"extras: string // the source's, as JSON; or empty\n" +
		"shader: ref Shader // none for a model's own material\n" +
		"blocks: []MaterialBlock // in the shader's order\n" +
		"}\n" +
		""
}
