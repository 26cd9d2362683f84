// Code generated from shader.schema. DO NOT EDIT.

package cooked

// The language of the code that a platform's GPU is given.
type ShaderLanguage uint8

// The values of ShaderLanguage.
const (
	ShaderLanguageSpirv  ShaderLanguage = 0
	ShaderLanguageGlslEs ShaderLanguage = 1
	ShaderLanguageMetal  ShaderLanguage = 2
)

var namesOfShaderLanguage = map[ShaderLanguage]string{
	ShaderLanguageSpirv:  "spirv",
	ShaderLanguageGlslEs: "glsl_es",
	ShaderLanguageMetal:  "metal",
}

func (v ShaderLanguage) String() string { return nameOf(v, namesOfShaderLanguage) }

// ParseShaderLanguage returns the value that the schema calls name.
func ParseShaderLanguage(name string) (ShaderLanguage, bool) {
	return valueOf(name, namesOfShaderLanguage)
}

// Stages of a pipeline.
type ShaderStageMask uint8

// The values of ShaderStageMask.
const (
	ShaderStageMaskVertex         ShaderStageMask = 1
	ShaderStageMaskTessControl    ShaderStageMask = 2
	ShaderStageMaskTessEvaluation ShaderStageMask = 4
	ShaderStageMaskGeometry       ShaderStageMask = 8
	ShaderStageMaskFragment       ShaderStageMask = 16
	ShaderStageMaskCompute        ShaderStageMask = 32
)

// The type of a number. A bool in a block is a u32.
type ShaderScalar uint8

// The values of ShaderScalar.
const (
	// a struct
	ShaderScalarNone ShaderScalar = 0
	ShaderScalarF32  ShaderScalar = 1
	ShaderScalarI32  ShaderScalar = 2
	ShaderScalarU32  ShaderScalar = 3
	ShaderScalarF16  ShaderScalar = 4
	ShaderScalarF64  ShaderScalar = 5
	ShaderScalarI8   ShaderScalar = 6
	ShaderScalarU8   ShaderScalar = 7
	ShaderScalarI16  ShaderScalar = 8
	ShaderScalarU16  ShaderScalar = 9
	ShaderScalarI64  ShaderScalar = 10
	// also a buffer's address
	ShaderScalarU64 ShaderScalar = 11
)

var namesOfShaderScalar = map[ShaderScalar]string{
	ShaderScalarNone: "none",
	ShaderScalarF32:  "f32",
	ShaderScalarI32:  "i32",
	ShaderScalarU32:  "u32",
	ShaderScalarF16:  "f16",
	ShaderScalarF64:  "f64",
	ShaderScalarI8:   "i8",
	ShaderScalarU8:   "u8",
	ShaderScalarI16:  "i16",
	ShaderScalarU16:  "u16",
	ShaderScalarI64:  "i64",
	ShaderScalarU64:  "u64",
}

func (v ShaderScalar) String() string { return nameOf(v, namesOfShaderScalar) }

// ParseShaderScalar returns the value that the schema calls name.
func ParseShaderScalar(name string) (ShaderScalar, bool) { return valueOf(name, namesOfShaderScalar) }

// One dimension of an array in a block.
type ShaderArray struct {
	// 0 if the buffer's size decides
	Count  uint32
	Stride uint32
}

// A member of a block, or of a struct in one.
type ShaderMember struct {
	Name   string
	Scalar ShaderScalar
	// the length of a vector or of a column, as GLSL counts: HLSL's float3x4 has 4
	Rows uint8
	// 1 unless it is a matrix
	Columns uint8
	// matrix_stride is between rows, not columns
	RowMajor bool
	// from the start of the block or struct that holds it
	Offset uint32
	// of all its elements
	Size         uint32
	MatrixStride uint32
	// outermost first
	Arrays []ShaderArray
	// of a struct
	Members []ShaderMember
}

// What is bound.
type ShaderResourceKind uint8

// The values of ShaderResourceKind.
const (
	ShaderResourceKindUniformBuffer ShaderResourceKind = 0
	ShaderResourceKindStorageBuffer ShaderResourceKind = 1
	// with no set or binding
	ShaderResourceKindPushConstants ShaderResourceKind = 2
	// a texture with its sampler, as sampler2D
	ShaderResourceKindSampledTexture        ShaderResourceKind = 3
	ShaderResourceKindTexture               ShaderResourceKind = 4
	ShaderResourceKindSampler               ShaderResourceKind = 5
	ShaderResourceKindStorageImage          ShaderResourceKind = 6
	ShaderResourceKindInputAttachment       ShaderResourceKind = 7
	ShaderResourceKindAccelerationStructure ShaderResourceKind = 8
)

var namesOfShaderResourceKind = map[ShaderResourceKind]string{
	ShaderResourceKindUniformBuffer:         "uniform_buffer",
	ShaderResourceKindStorageBuffer:         "storage_buffer",
	ShaderResourceKindPushConstants:         "push_constants",
	ShaderResourceKindSampledTexture:        "sampled_texture",
	ShaderResourceKindTexture:               "texture",
	ShaderResourceKindSampler:               "sampler",
	ShaderResourceKindStorageImage:          "storage_image",
	ShaderResourceKindInputAttachment:       "input_attachment",
	ShaderResourceKindAccelerationStructure: "acceleration_structure",
}

func (v ShaderResourceKind) String() string { return nameOf(v, namesOfShaderResourceKind) }

// ParseShaderResourceKind returns the value that the schema calls name.
func ParseShaderResourceKind(name string) (ShaderResourceKind, bool) {
	return valueOf(name, namesOfShaderResourceKind)
}

// The shape of a texture or image.
type ShaderDimension uint8

// The values of ShaderDimension.
const (
	ShaderDimensionNone      ShaderDimension = 0
	ShaderDimensionD1        ShaderDimension = 1
	ShaderDimensionD2        ShaderDimension = 2
	ShaderDimensionD3        ShaderDimension = 3
	ShaderDimensionCube      ShaderDimension = 4
	ShaderDimensionRectangle ShaderDimension = 5
	ShaderDimensionBuffer    ShaderDimension = 6
)

var namesOfShaderDimension = map[ShaderDimension]string{
	ShaderDimensionNone:      "none",
	ShaderDimensionD1:        "d1",
	ShaderDimensionD2:        "d2",
	ShaderDimensionD3:        "d3",
	ShaderDimensionCube:      "cube",
	ShaderDimensionRectangle: "rectangle",
	ShaderDimensionBuffer:    "buffer",
}

func (v ShaderDimension) String() string { return nameOf(v, namesOfShaderDimension) }

// ParseShaderDimension returns the value that the schema calls name.
func ParseShaderDimension(name string) (ShaderDimension, bool) {
	return valueOf(name, namesOfShaderDimension)
}

// More about a resource.
type ShaderResourceFlags uint8

// The values of ShaderResourceFlags.
const (
	// as sampler2DArray
	ShaderResourceFlagsLayered      ShaderResourceFlags = 1
	ShaderResourceFlagsShadow       ShaderResourceFlags = 2
	ShaderResourceFlagsMultisampled ShaderResourceFlags = 4
	ShaderResourceFlagsReadOnly     ShaderResourceFlags = 8
	ShaderResourceFlagsWriteOnly    ShaderResourceFlags = 16
)

// A block, texture, image or sampler.
type ShaderResource struct {
	// A block goes by its type's name. Uniforms outside any block are in "Globals",
	// or in "VertexGlobals" for the vertex stage.
	Name string
	// a block's variable, if it has one
	Instance string
	Kind     ShaderResourceKind
	// that declare it
	Stages    ShaderStageMask
	Dimension ShaderDimension
	// of a texel
	Scalar  ShaderScalar
	Flags   ShaderResourceFlags
	Set     uint32
	Binding uint32
	// 1 unless it is an array, and 0 for an array with no size
	Count uint32
	// of a block, to the end of its last member
	Size uint32
	// of a block
	Members []ShaderMember
}

// An input or output of a stage.
type ShaderVariable struct {
	Name string
	// HLSL's
	Semantic string
	Location uint32
	// 1 unless it is an array
	Count   uint32
	Scalar  ShaderScalar
	Rows    uint8
	Columns uint8
}

// What a stage's translated code calls a resource. One that it lacks has none.
type ShaderSlot struct {
	Name string
	// index into resources
	Resource uint32
	// in GLSL ES, the resource that a separate texture is joined with; or -1
	Sampler int32
	// Metal's buffer, texture or sampler index, or GLSL ES's binding; -1 if the game sets it by name
	Index int32
	// Metal's, for a sampled_texture; or -1
	SamplerIndex int32
}

// The code of one stage.
type ShaderStage struct {
	// exactly one
	Stage ShaderStageMask
	// the function to start at, in the shader's language
	Entry string
	// none for SPIR-V
	Slots []ShaderSlot
	// empty if it was translated and not kept
	Spirv Bulk[uint32]
	// the translated source, and a zero byte; empty for SPIR-V
	Text Bulk[uint8]
}

// The same source, compiled with other defines.
type ShaderVariant struct {
	Name string
	// lazy
	// The slot of its shader.
	Shader Ref
}

// DefaultShaderVariant returns the schema's defaults, with no reference set.
func DefaultShaderVariant() ShaderVariant {
	return ShaderVariant{
		Shader: NoRef,
	}
}

// One stage, or a vertex and a fragment stage, with all that a game binds to them.
type Shader struct {
	Language ShaderLanguage
	// of a compute stage
	WorkgroupSize [3]uint32
	// in the pipeline's order
	Stages []ShaderStage
	// by set and binding, and then push constants
	Resources []ShaderResource
	// of the first stage, by location
	Inputs []ShaderVariable
	// of the last stage, by location
	Outputs []ShaderVariable
	// by name
	Variants []ShaderVariant
}

var kindOfShader = addKind("shader.schema", "Shader", 0x44485341)

func (*Shader) kind() *kind { return kindOfShader }

// ReadShader validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadShader(data []byte) (*Shader, error) { return read(data, new(Shader)) }

func init() {
	sources["shader.schema"] = "" +
		"enum ShaderLanguage: u8 { spirv = 0, glsl_es = 1, metal = 2 }\n" +
		"flags ShaderStageMask: u8 {\n" +
		"vertex = 1\n" +
		"tess_control = 2\n" +
		"tess_evaluation = 4\n" +
		"geometry = 8\n" +
		"fragment = 16\n" +
		"compute = 32\n" +
		"}\n" +
		"enum ShaderScalar: u8 {\n" +
		"none = 0 // a struct\n" +
		"f32 = 1\n" +
		"i32 = 2\n" +
		"u32 = 3\n" +
		"f16 = 4\n" +
		"f64 = 5\n" +
		"i8 = 6\n" +
		"u8 = 7\n" +
		"i16 = 8\n" +
		"u16 = 9\n" +
		"i64 = 10\n" +
		"u64 = 11 // also a buffer's address\n" +
		"}\n" +
		"struct ShaderArray {\n" +
		"count: u32 // 0 if the buffer's size decides\n" +
		"stride: u32\n" +
		"}\n" +
		"struct ShaderMember {\n" +
		"name: string\n" +
		"scalar: ShaderScalar\n" +
		"rows: u8 // the length of a vector or of a column, as GLSL counts: HLSL's float3x4 has 4\n" +
		"columns: u8 // 1 unless it is a matrix\n" +
		"row_major: bool // matrix_stride is between rows, not columns\n" +
		"offset: u32 // from the start of the block or struct that holds it\n" +
		"size: u32 // of all its elements\n" +
		"matrix_stride: u32\n" +
		"arrays: []ShaderArray // outermost first\n" +
		"members: []ShaderMember // of a struct\n" +
		"}\n" +
		"enum ShaderResourceKind: u8 {\n" +
		"uniform_buffer = 0\n" +
		"storage_buffer = 1\n" +
		"push_constants = 2 // with no set or binding\n" +
		"sampled_texture = 3 // a texture with its sampler, as sampler2D\n" +
		"texture = 4\n" +
		"sampler = 5\n" +
		"storage_image = 6\n" +
		"input_attachment = 7\n" +
		"acceleration_structure = 8\n" +
		"}\n" +
		"enum ShaderDimension: u8 { none = 0, d1 = 1, d2 = 2, d3 = 3, cube = 4, rectangle = 5, buffer = 6 }\n" +
		"flags ShaderResourceFlags: u8 {\n" +
		"layered = 1 // as sampler2DArray\n" +
		"shadow = 2\n" +
		"multisampled = 4\n" +
		"read_only = 8\n" +
		"write_only = 16\n" +
		"}\n" +
		"struct ShaderResource {\n" +
		"name: string\n" +
		"instance: string // a block's variable, if it has one\n" +
		"kind: ShaderResourceKind\n" +
		"stages: ShaderStageMask // that declare it\n" +
		"dimension: ShaderDimension\n" +
		"scalar: ShaderScalar // of a texel\n" +
		"flags: ShaderResourceFlags\n" +
		"set: u32\n" +
		"binding: u32\n" +
		"count: u32 // 1 unless it is an array, and 0 for an array with no size\n" +
		"size: u32 // of a block, to the end of its last member\n" +
		"members: []ShaderMember // of a block\n" +
		"}\n" +
		"struct ShaderVariable {\n" +
		"name: string\n" +
		"semantic: string // HLSL's\n" +
		"location: u32\n" +
		"count: u32 // 1 unless it is an array\n" +
		"scalar: ShaderScalar\n" +
		"rows: u8\n" +
		"columns: u8\n" +
		"}\n" +
		"struct ShaderSlot {\n" +
		"name: string\n" +
		"resource: u32 // index into resources\n" +
		"sampler: i32 // in GLSL ES, the resource that a separate texture is joined with; or -1\n" +
		"index: i32 // Metal's buffer, texture or sampler index, or GLSL ES's binding; -1 if the game sets it by name\n" +
		"sampler_index: i32 // Metal's, for a sampled_texture; or -1\n" +
		"}\n" +
		"struct ShaderStage {\n" +
		"stage: ShaderStageMask // exactly one\n" +
		"entry: string // the function to start at, in the shader's language\n" +
		"slots: []ShaderSlot // none for SPIR-V\n" +
		"spirv: bulk u32 @temporary // empty if it was translated and not kept\n" +
		"text: bulk u8 @temporary // the translated source, and a zero byte; empty for SPIR-V\n" +
		"}\n" +
		"struct ShaderVariant {\n" +
		"name: string\n" +
		"shader: ref Shader // lazy\n" +
		"}\n" +
		"asset Shader \"ASHD\" version 1 {\n" +
		"language: ShaderLanguage\n" +
		"workgroup_size: [3]u32 // of a compute stage\n" +
		"stages: []ShaderStage // in the pipeline's order\n" +
		"resources: []ShaderResource // by set and binding, and then push constants\n" +
		"inputs: []ShaderVariable // of the first stage, by location\n" +
		"outputs: []ShaderVariable // of the last stage, by location\n" +
		"variants: []ShaderVariant // by name\n" +
		"}\n" +
		""
}
