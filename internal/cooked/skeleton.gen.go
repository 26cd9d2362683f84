// Code generated from skeleton.schema. DO NOT EDIT.

package cooked

// A bone at rest. It is scaled, then rotated, then moved, within its parent.
type Bone struct {
	// that of its node in the prefab, and the target of the tracks that move it
	Id   uint64
	Name string
	// the index of an earlier bone, or -1
	Parent      int32
	Translation [3]float32
	// a unit quaternion: x, y, z, w
	Rotation [4]float32
	Scale    [3]float32
}

// DefaultBone returns the schema's defaults, with no reference set.
func DefaultBone() Bone {
	return Bone{
		Parent: -1,
	}
}

// A bone that vertices follow.
type Joint struct {
	Bone uint32
	// from the mesh's space to the bone's, column by column
	InverseBind [16]float32
}

// The bones that a skinned mesh hangs on. A vertex lands at the sum, over its
// joints, of weight × the bone's matrix in the model × inverse_bind × position.
type Skeleton struct {
	// the joints and all their ancestors, parents first
	Bones []Bone
	// in the order that vertices count them
	Joints []Joint
	// the source's, as JSON; or empty
	Extras string
}

var kindOfSkeleton = addKind("skeleton.schema", "Skeleton", 0x4c4b5341)

func (*Skeleton) kind() *kind { return kindOfSkeleton }

// ReadSkeleton validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadSkeleton(data []byte) (*Skeleton, error) { return read(data, new(Skeleton)) }

func init() {
	sources["skeleton.schema"] = "" +
		"struct Bone {\n" +
		"id: u64 // that of its node in the prefab, and the target of the tracks that move it\n" +
		"name: string\n" +
		"parent: i32 = -1 // the index of an earlier bone, or -1\n" +
		"translation: [3]f32\n" +
		"rotation: [4]f32 // a unit quaternion: x, y, z, w\n" +
		"scale: [3]f32\n" +
		"}\n" +
		"struct Joint {\n" +
		"bone: u32\n" +
		"inverse_bind: [16]f32 // from the mesh's space to the bone's, column by column\n" +
		"}\n" +
		"asset Skeleton \"ASKL\" version 1 {\n" +
		"bones: []Bone   // the joints and all their ancestors, parents first\n" +
		"joints: []Joint // in the order that vertices count them\n" +
		"extras: string  // the source's, as JSON; or empty\n" +
		"}\n" +
		""
}
