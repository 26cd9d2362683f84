// Code generated from collider.schema. DO NOT EDIT.

package cooked

// A box about its centre.
type ColliderBox struct {
	Center [3]float32
	// along its own axes; one may be 0
	HalfExtents [3]float32
	// a unit quaternion: x, y, z, w
	Rotation [4]float32
}

// A ball.
type ColliderSphere struct {
	Center [3]float32
	Radius float32
}

// All that lies within a radius of the line between two points.
type ColliderCapsule struct {
	Start  [3]float32
	End    [3]float32
	Radius float32
}

// A side of a hull. dot(normal, p) <= distance for every p inside.
type HullFace struct {
	// of length 1, pointing out
	Normal   [3]float32
	Distance float32
	// its corners in the hull's indices, counter-clockwise from outside
	FirstIndex uint32
	// at least 3
	IndexCount uint32
}

// A closed convex solid of 4 to 255 vertices.
type ColliderHull struct {
	Vertices Bulk[[3]float32]
	Faces    Bulk[HullFace]
	Indices  Bulk[uint8]
}

// A box around some triangles. An inner node's children are the node that follows
// it and the node `first`.
type BvhNode struct {
	Low  [3]float32
	High [3]float32
	// a leaf's first triangle, or an inner node's second child
	First uint32
	// of a leaf's triangles; 0 for an inner node
	Count uint32
}

// Triangles, with a tree of boxes to find them by.
type ColliderMesh struct {
	// no two are equal
	Vertices Bulk[[3]float32]
	// counter-clockwise from the front; each has an area
	Triangles Bulk[[3]uint32]
	// depth first; no path from the root has more than 64
	Nodes Bulk[BvhNode]
}

// The kinds of collider.
// At most one field of ColliderShape is set.
type ColliderShape struct {
	Box     *ColliderBox
	Sphere  *ColliderSphere
	Capsule *ColliderCapsule
	Convex  *ColliderHull
	Mesh    *ColliderMesh
}

// A shape for physics, in the space of the node that holds it.
type Collider struct {
	// of the shape
	Bounds Bounds
	// none where the source has nothing to collide with
	Shape ColliderShape
}

var kindOfCollider = addKind("collider.schema", "Collider", 0x4c4f4341)

func (*Collider) kind() *kind { return kindOfCollider }

// ReadCollider validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadCollider(data []byte) (*Collider, error) { return read(data, new(Collider)) }

func init() {
	sources["collider.schema"] = "" +
		"import \"mesh.schema\"\n" +
		"struct ColliderBox {\n" +
		"center: [3]f32\n" +
		"half_extents: [3]f32 // along its own axes; one may be 0\n" +
		"rotation: [4]f32     // a unit quaternion: x, y, z, w\n" +
		"}\n" +
		"struct ColliderSphere {\n" +
		"center: [3]f32\n" +
		"radius: f32\n" +
		"}\n" +
		"struct ColliderCapsule {\n" +
		"start: [3]f32\n" +
		"end: [3]f32\n" +
		"radius: f32\n" +
		"}\n" +
		"struct HullFace {\n" +
		"normal: [3]f32 // of length 1, pointing out\n" +
		"distance: f32\n" +
		"first_index: u32 // its corners in the hull's indices, counter-clockwise from outside\n" +
		"index_count: u32 // at least 3\n" +
		"}\n" +
		"struct ColliderHull {\n" +
		"vertices: bulk [3]f32\n" +
		"faces: bulk HullFace\n" +
		"indices: bulk u8\n" +
		"}\n" +
		"struct BvhNode {\n" +
		"low: [3]f32\n" +
		"high: [3]f32\n" +
		"first: u32 // a leaf's first triangle, or an inner node's second child\n" +
		"count: u32 // of a leaf's triangles; 0 for an inner node\n" +
		"}\n" +
		"struct ColliderMesh {\n" +
		"vertices: bulk [3]f32  // no two are equal\n" +
		"triangles: bulk [3]u32 // counter-clockwise from the front; each has an area\n" +
		"nodes: bulk BvhNode    // depth first; no path from the root has more than 64\n" +
		"}\n" +
		"union ColliderShape {\n" +
		"box: ColliderBox\n" +
		"sphere: ColliderSphere\n" +
		"capsule: ColliderCapsule\n" +
		"convex: ColliderHull\n" +
		"mesh: ColliderMesh\n" +
		"}\n" +
		"asset Collider \"ACOL\" version 1 {\n" +
		"bounds: Bounds       // of the shape\n" +
		"shape: ColliderShape // none where the source has nothing to collide with\n" +
		"}\n" +
		""
}
