// Code generated from mesh.schema. DO NOT EDIT.

package cooked

// A box and a sphere that each hold every vertex at rest. All zeros where there is none.
type Bounds struct {
	Low    [3]float32
	High   [3]float32
	Center [3]float32
	Radius float32
}

// What a vertex attribute means.
type VertexSemantic uint8

// The values of VertexSemantic.
const (
	VertexSemanticPosition VertexSemantic = 1
	VertexSemanticNormal   VertexSemantic = 2
	// the bitangent is cross(normal, xyz) * w
	VertexSemanticTangent VertexSemantic = 3
	// (0, 0) is the texture's top left corner
	VertexSemanticUv VertexSemantic = 4
	// linear RGBA
	VertexSemanticColor VertexSemantic = 5
	// four indices into the skeleton's joints
	VertexSemanticJoints VertexSemantic = 6
	// the joints' shares, heaviest first; they sum to exactly one
	VertexSemanticWeights VertexSemantic = 7
	// its name tells
	VertexSemanticCustom VertexSemantic = 8
)

var namesOfVertexSemantic = map[VertexSemantic]string{
	VertexSemanticPosition: "position",
	VertexSemanticNormal:   "normal",
	VertexSemanticTangent:  "tangent",
	VertexSemanticUv:       "uv",
	VertexSemanticColor:    "color",
	VertexSemanticJoints:   "joints",
	VertexSemanticWeights:  "weights",
	VertexSemanticCustom:   "custom",
}

func (v VertexSemantic) String() string { return nameOf(v, namesOfVertexSemantic) }

// ParseVertexSemantic returns the value that the schema calls name.
func ParseVertexSemantic(name string) (VertexSemantic, bool) {
	return valueOf(name, namesOfVertexSemantic)
}

// How each component of a vertex attribute is stored, in the asset's byte order.
type VertexComponent uint8

// The values of VertexComponent.
const (
	VertexComponentFloat32 VertexComponent = 1
	VertexComponentUnorm8  VertexComponent = 2
	VertexComponentSnorm8  VertexComponent = 3
	VertexComponentUint8   VertexComponent = 4
	VertexComponentUnorm16 VertexComponent = 5
	VertexComponentSnorm16 VertexComponent = 6
	VertexComponentUint16  VertexComponent = 7
)

var namesOfVertexComponent = map[VertexComponent]string{
	VertexComponentFloat32: "float32",
	VertexComponentUnorm8:  "unorm8",
	VertexComponentSnorm8:  "snorm8",
	VertexComponentUint8:   "uint8",
	VertexComponentUnorm16: "unorm16",
	VertexComponentSnorm16: "snorm16",
	VertexComponentUint16:  "uint16",
}

func (v VertexComponent) String() string { return nameOf(v, namesOfVertexComponent) }

// ParseVertexComponent returns the value that the schema calls name.
func ParseVertexComponent(name string) (VertexComponent, bool) {
	return valueOf(name, namesOfVertexComponent)
}

// One attribute of a submesh. Its value is what is stored, times scale, plus bias.
type VertexAttribute struct {
	Semantic VertexSemantic
	// tells several of one semantic apart, from 0 with no gaps
	Set       uint8
	Component VertexComponent
	// From 1 to 4.
	Components uint8
	// bytes from the start of the mesh's vertices to the first value
	Offset uint32
	// bytes from one vertex to the next
	Stride uint32
	Scale  [4]float32
	Bias   [4]float32
	// a custom attribute's, such as "_WIND"; else empty
	Name string
}

// What one morph target adds to one attribute, at weight 1.
type MorphDelta struct {
	// an index into the mesh's targets
	Target    uint32
	Attribute VertexAttribute
}

// A shape that a mesh can blend towards.
type MorphTarget struct {
	// may be empty
	Name string
	// where no node and no clip gives one
	Weight float32
}

// What indices list. The value is the number of indices in each. The front of a
// triangle is counter-clockwise.
type Topology uint8

// The values of Topology.
const (
	TopologyPoints    Topology = 1
	TopologyLines     Topology = 2
	TopologyTriangles Topology = 3
)

var namesOfTopology = map[Topology]string{
	TopologyPoints:    "points",
	TopologyLines:     "lines",
	TopologyTriangles: "triangles",
}

func (v Topology) String() string { return nameOf(v, namesOfTopology) }

// ParseTopology returns the value that the schema calls name.
func ParseTopology(name string) (Topology, bool) { return valueOf(name, namesOfTopology) }

// The value is the size of an index in bytes. No index has all its bits set.
type IndexFormat uint8

// The values of IndexFormat.
const (
	IndexFormatUint16 IndexFormat = 2
	IndexFormatUint32 IndexFormat = 4
)

var namesOfIndexFormat = map[IndexFormat]string{
	IndexFormatUint16: "uint16",
	IndexFormatUint32: "uint32",
}

func (v IndexFormat) String() string { return nameOf(v, namesOfIndexFormat) }

// ParseIndexFormat returns the value that the schema calls name.
func ParseIndexFormat(name string) (IndexFormat, bool) { return valueOf(name, namesOfIndexFormat) }

// One level of detail: a range of a submesh's indices, over the same vertices.
type MeshLod struct {
	// counted from the submesh's index_offset
	FirstIndex uint32
	IndexCount uint32
	// how far it strays from level 0, in the mesh's units
	Deviation float32
}

// One draw.
type Submesh struct {
	// none means glTF's default material
	// The slot of its material.
	Material    Ref
	Topology    Topology
	IndexFormat IndexFormat
	VertexCount uint32
	// bytes from the start of the mesh's indices; a multiple of 16
	IndexOffset uint32
	Bounds      Bounds
	// by semantic and then set
	Attributes []VertexAttribute
	// finest first; at least one
	Lods []MeshLod
	// by target; one that is all zeros is left out
	Morphs []MorphDelta
	// its primitive's, as JSON; or empty
	Extras string
}

// DefaultSubmesh returns the schema's defaults, with no reference set.
func DefaultSubmesh() Submesh {
	return Submesh{
		Material: NoRef,
	}
}

// A mesh: one vertex buffer, one index buffer, and the draws that use them.
// Space is right-handed, with +Y up, in metres.
type Mesh struct {
	Bounds Bounds
	// A skinned mesh's, and none for a static one. A prefab's node may bind the
	// mesh to another.
	// The slot of its skeleton.
	Skeleton Ref
	// the farthest that quantization moved a position
	QuantizationError float32
	Submeshes         []Submesh
	Targets           []MorphTarget
	// the source's, as JSON; or empty
	Extras   string
	Vertices Bulk[uint8]
	Indices  Bulk[uint8]
}

// DefaultMesh returns the schema's defaults, with no reference set.
func DefaultMesh() Mesh {
	return Mesh{
		Skeleton: NoRef,
	}
}

var kindOfMesh = addKind("mesh.schema", "Mesh", 0x48534d41)

func (*Mesh) kind() *kind { return kindOfMesh }

// ReadMesh validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadMesh(data []byte) (*Mesh, error) { return read(data, new(Mesh)) }

func init() {
	sources["mesh.schema"] = "" +
		"import \"material.schema\"\n" +
		"import \"skeleton.schema\"\n" +
		"struct Bounds {\n" +
		"low: [3]f32\n" +
		"high: [3]f32\n" +
		"center: [3]f32\n" +
		"radius: f32\n" +
		"}\n" +
		"enum VertexSemantic: u8 {\n" +
		"position = 1\n" +
		"normal = 2\n" +
		"tangent = 3 // the bitangent is cross(normal, xyz) * w\n" +
		"uv = 4      // (0, 0) is the texture's top left corner\n" +
		"color = 5   // linear RGBA\n" +
		"joints = 6  // four indices into the skeleton's joints\n" +
		"weights = 7 // the joints' shares, heaviest first; they sum to exactly one\n" +
		"custom = 8  // its name tells\n" +
		"}\n" +
		"enum VertexComponent: u8 {\n" +
		"float32 = 1\n" +
		"unorm8 = 2\n" +
		"snorm8 = 3\n" +
		"uint8 = 4\n" +
		"unorm16 = 5\n" +
		"snorm16 = 6\n" +
		"uint16 = 7\n" +
		"}\n" +
		"struct VertexAttribute {\n" +
		"semantic: VertexSemantic\n" +
		"set: u8 // tells several of one semantic apart, from 0 with no gaps\n" +
		"component: VertexComponent\n" +
		"components: u8 @range(1, 4)\n" +
		"offset: u32 // bytes from the start of the mesh's vertices to the first value\n" +
		"stride: u32 // bytes from one vertex to the next\n" +
		"scale: [4]f32\n" +
		"bias: [4]f32\n" +
		"name: string // a custom attribute's, such as \"_WIND\"; else empty\n" +
		"}\n" +
		"struct MorphDelta {\n" +
		"target: u32 // an index into the mesh's targets\n" +
		"attribute: VertexAttribute\n" +
		"}\n" +
		"struct MorphTarget {\n" +
		"name: string // may be empty\n" +
		"weight: f32  // where no node and no clip gives one\n" +
		"}\n" +
		"enum Topology: u8 { points = 1, lines = 2, triangles = 3 }\n" +
		"enum IndexFormat: u8 { uint16 = 2, uint32 = 4 }\n" +
		"struct MeshLod {\n" +
		"first_index: u32 // counted from the submesh's index_offset\n" +
		"index_count: u32\n" +
		"deviation: f32 // how far it strays from level 0, in the mesh's units\n" +
		"}\n" +
		"struct Submesh {\n" +
		"material: ref Material // none means glTF's default material\n" +
		"topology: Topology\n" +
		"index_format: IndexFormat\n" +
		"vertex_count: u32\n" +
		"index_offset: u32 // bytes from the start of the mesh's indices; a multiple of 16\n" +
		"bounds: Bounds\n" +
		"attributes: []VertexAttribute // by semantic and then set\n" +
		"lods: []MeshLod               // finest first; at least one\n" +
		"morphs: []MorphDelta          // by target; one that is all zeros is left out\n" +
		"extras: string // its primitive's, as JSON; or empty\n" +
		"}\n" +
		"asset Mesh \"AMSH\" version 1 {\n" +
		"bounds: Bounds\n" +
		"skeleton: ref Skeleton\n" +
		"quantization_error: f32 // the farthest that quantization moved a position\n" +
		"submeshes: []Submesh\n" +
		"targets: []MorphTarget\n" +
		"extras: string // the source's, as JSON; or empty\n" +
		"vertices: bulk u8 @temporary\n" +
		"indices: bulk u8 @temporary\n" +
		"}\n" +
		""
}
