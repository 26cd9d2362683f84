// Code generated from prefab.schema. DO NOT EDIT.

package cooked

// What is known of a node.
type NodeFlags uint32

// The values of NodeFlags.
const (
	// its world matrix mirrors, so the front of a triangle is clockwise
	NodeFlagsMirrored NodeFlags = 1
)

// A node. It is scaled, then rotated, then moved, within its parent.
type PrefabNode struct {
	// may be empty, and may repeat
	Name string
	// the index of an earlier node, or -1
	Parent int32
	// or none
	// The slot of its mesh.
	Mesh        Ref
	Flags       NodeFlags
	Translation [3]float32
	// a unit quaternion: x, y, z, w
	Rotation [4]float32
	Scale    [3]float32
	// from the node's space to the prefab's, column by column
	World [16]float32
}

// DefaultPrefabNode returns the schema's defaults, with no reference set.
func DefaultPrefabNode() PrefabNode {
	return PrefabNode{
		Parent: -1,
		Mesh:   NoRef,
	}
}

// A tree of nodes.
type Prefab struct {
	// of every mesh where it stands
	Bounds Bounds
	// depth first, so that a branch is a range
	Nodes []PrefabNode
}

var kindOfPrefab = addKind("prefab.schema", "Prefab", 0x42465041)

func (*Prefab) kind() *kind { return kindOfPrefab }

// ReadPrefab validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadPrefab(data []byte) (*Prefab, error) { return read(data, new(Prefab)) }

func init() {
	sources["prefab.schema"] = "" +
		"import \"mesh.schema\"\n" +
		"flags NodeFlags: u32 {\n" +
		"mirrored = 1 // its world matrix mirrors, so the front of a triangle is clockwise\n" +
		"}\n" +
		"struct PrefabNode {\n" +
		"name: string // may be empty, and may repeat\n" +
		"parent: i32 = -1 // the index of an earlier node, or -1\n" +
		"mesh: ref Mesh // or none\n" +
		"flags: NodeFlags\n" +
		"translation: [3]f32\n" +
		"rotation: [4]f32 // a unit quaternion: x, y, z, w\n" +
		"scale: [3]f32\n" +
		"world: [16]f32 // from the node's space to the prefab's, column by column\n" +
		"}\n" +
		"asset Prefab \"APFB\" version 1 {\n" +
		"bounds: Bounds // of every mesh where it stands\n" +
		"nodes: []PrefabNode // depth first, so that a branch is a range\n" +
		"}\n" +
		""
}
