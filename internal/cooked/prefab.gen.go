// Code generated from prefab.schema. DO NOT EDIT.

package cooked

// What is known of a node.
type NodeFlags uint32

// The values of NodeFlags.
const (
	// its world matrix mirrors, so the front of a triangle is clockwise
	NodeFlagsMirrored NodeFlags = 1
	// its source asks that a level keep it out of the cells
	NodeFlagsAlwaysLoaded NodeFlags = 2
)

// One copy of a node's mesh, within the node's space.
type MeshInstance struct {
	Translation [3]float32
	Rotation    [4]float32
	Scale       [3]float32
}

// Another asset that a node or a prefab names, such as the level behind a door.
// The pak entry says whether it is eager, lazy or external.
type Link struct {
	Name   string
	Target Ref
}

// DefaultLink returns the schema's defaults, with no reference set.
func DefaultLink() Link {
	return Link{
		Target: NoRef,
	}
}

// A value of one of a studio's asset types, which a node carries.
type PrefabComponent struct {
	// of its type
	Magic uint32
	// lazy, and only for tools
	// The slot of its schema.
	Schema Ref
	// A whole asset, with its header, version and sections. Its references are
	// slots of the prefab's.
	Data Bulk[uint8]
}

// DefaultPrefabComponent returns the schema's defaults, with no reference set.
func DefaultPrefabComponent() PrefabComponent {
	return PrefabComponent{
		Schema: NoRef,
	}
}

// A node. It is scaled, then rotated, then moved, within its parent.
type PrefabNode struct {
	// The FNV-1a of its name, made distinct within its source file. Clips name
	// their targets by it.
	Id uint64
	// may be empty, and may repeat
	Name string
	// the index of an earlier node, or -1
	Parent int32
	Flags  NodeFlags
	// or none
	// The slot of its mesh.
	Mesh Ref
	// or none
	// The slot of its collider.
	Collider Ref
	// one that is nested here, or none
	// The slot of its prefab.
	Prefab Ref
	// An index into the prefab's skins, or -1. A skinned mesh stands where its
	// joints put it, whatever this node's transform says.
	Skin int32
	// an index into the prefab's cameras, or -1
	Camera int32
	// an index into the prefab's lights, or -1
	Light       int32
	Translation [3]float32
	// a unit quaternion: x, y, z, w
	Rotation [4]float32
	Scale    [3]float32
	// from the node's space to the prefab's, column by column
	World [16]float32
	// of its mesh's morph targets; none leaves the mesh's own
	Weights []float32
	// if there are any, the mesh is drawn at these alone
	Instances Bulk[MeshInstance]
	// by name
	Links []Link
	// at most one of a type, by their types' names
	Components []PrefabComponent
	// the source's, as JSON; or empty
	Extras string
}

// DefaultPrefabNode returns the schema's defaults, with no reference set.
func DefaultPrefabNode() PrefabNode {
	return PrefabNode{
		Parent:   -1,
		Mesh:     NoRef,
		Collider: NoRef,
		Prefab:   NoRef,
		Skin:     -1,
		Camera:   -1,
		Light:    -1,
	}
}

// A skeleton whose bones are nodes of the prefab.
type PrefabSkin struct {
	// The slot of its skeleton.
	Skeleton Ref
	// the node of each of the skeleton's joints
	Nodes []uint32
}

// DefaultPrefabSkin returns the schema's defaults, with no reference set.
func DefaultPrefabSkin() PrefabSkin {
	return PrefabSkin{
		Skeleton: NoRef,
	}
}

// A clip that moves the prefab's nodes.
type PrefabClip struct {
	// its part's name, less "clip/"
	Name string
	// The slot of its clip.
	Clip Ref
}

// DefaultPrefabClip returns the schema's defaults, with no reference set.
func DefaultPrefabClip() PrefabClip {
	return PrefabClip{
		Clip: NoRef,
	}
}

// How a camera projects.
type Projection uint8

// The values of Projection.
const (
	ProjectionPerspective  Projection = 1
	ProjectionOrthographic Projection = 2
)

var namesOfProjection = map[Projection]string{
	ProjectionPerspective:  "perspective",
	ProjectionOrthographic: "orthographic",
}

func (v Projection) String() string { return nameOf(v, namesOfProjection) }

// ParseProjection returns the value that the schema calls name.
func ParseProjection(name string) (Projection, bool) { return valueOf(name, namesOfProjection) }

// A camera, which looks down its node's -Z.
type Camera struct {
	Name       string
	Projection Projection
	// radians; perspective only
	YFov float32
	// 0 for the viewport's; perspective only
	AspectRatio float32
	// half the width of the view; orthographic only
	XMag  float32
	YMag  float32
	ZNear float32
	// 0 for infinity
	ZFar   float32
	Extras string
}

// The kinds of KHR_lights_punctual.
type LightKind uint8

// The values of LightKind.
const (
	LightKindDirectional LightKind = 1
	LightKindPoint       LightKind = 2
	LightKindSpot        LightKind = 3
)

var namesOfLightKind = map[LightKind]string{
	LightKindDirectional: "directional",
	LightKindPoint:       "point",
	LightKindSpot:        "spot",
}

func (v LightKind) String() string { return nameOf(v, namesOfLightKind) }

// ParseLightKind returns the value that the schema calls name.
func ParseLightKind(name string) (LightKind, bool) { return valueOf(name, namesOfLightKind) }

// A light, which shines down its node's -Z.
type Light struct {
	Name string
	Kind LightKind
	// linear
	Color [3]float32
	// lux for a directional light, and candela for the others
	Intensity float32
	// 0 for no limit
	Range float32
	// radians from the axis; spot only
	InnerCone float32
	OuterCone float32
	Extras    string
}

// A tree of nodes.
type Prefab struct {
	// of every mesh where it stands at rest
	Bounds Bounds
	// depth first, so that a branch is a range
	Nodes   []PrefabNode
	Skins   []PrefabSkin
	Clips   []PrefabClip
	Cameras []Camera
	Lights  []Light
	// by name
	Links []Link
	// its scene's, as JSON; or empty
	Extras string
}

var kindOfPrefab = addKind("prefab.schema", "Prefab", 0x42465041)

func (*Prefab) kind() *kind { return kindOfPrefab }

// ReadPrefab validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadPrefab(data []byte) (*Prefab, error) { return read(data, new(Prefab)) }

func init() {
	sources["prefab.schema"] = "" +
		"import \"clip.schema\"\n" +
		"import \"collider.schema\"\n" +
		"import \"mesh.schema\"\n" +
		"import \"schema.schema\"\n" +
		"import \"skeleton.schema\"\n" +
		"flags NodeFlags: u32 {\n" +
		"mirrored = 1 // its world matrix mirrors, so the front of a triangle is clockwise\n" +
		"always_loaded = 2 // its source asks that a level keep it out of the cells\n" +
		"}\n" +
		"struct MeshInstance {\n" +
		"translation: [3]f32\n" +
		"rotation: [4]f32\n" +
		"scale: [3]f32\n" +
		"}\n" +
		"struct Link {\n" +
		"name: string\n" +
		"target: ref\n" +
		"}\n" +
		"struct PrefabComponent {\n" +
		"magic: u32 // of its type\n" +
		"schema: ref Schema // lazy, and only for tools\n" +
		"data: bulk u8\n" +
		"}\n" +
		"struct PrefabNode {\n" +
		"id: u64\n" +
		"name: string // may be empty, and may repeat\n" +
		"parent: i32 = -1 // the index of an earlier node, or -1\n" +
		"flags: NodeFlags\n" +
		"mesh: ref Mesh         // or none\n" +
		"collider: ref Collider // or none\n" +
		"prefab: ref Prefab     // one that is nested here, or none\n" +
		"skin: i32 = -1\n" +
		"camera: i32 = -1 // an index into the prefab's cameras, or -1\n" +
		"light: i32 = -1  // an index into the prefab's lights, or -1\n" +
		"translation: [3]f32\n" +
		"rotation: [4]f32 // a unit quaternion: x, y, z, w\n" +
		"scale: [3]f32\n" +
		"world: [16]f32 // from the node's space to the prefab's, column by column\n" +
		"weights: []f32 // of its mesh's morph targets; none leaves the mesh's own\n" +
		"instances: bulk MeshInstance // if there are any, the mesh is drawn at these alone\n" +
		"links: []Link // by name\n" +
		"components: []PrefabComponent // at most one of a type, by their types' names\n" +
		"extras: string // the source's, as JSON; or empty\n" +
		"}\n" +
		"struct PrefabSkin {\n" +
		"skeleton: ref Skeleton\n" +
		"nodes: []u32 // the node of each of the skeleton's joints\n" +
		"}\n" +
		"struct PrefabClip {\n" +
		"name: string // its part's name, less \"clip/\"\n" +
		"clip: ref Clip\n" +
		"}\n" +
		"enum Projection: u8 { perspective = 1, orthographic = 2 }\n" +
		"struct Camera {\n" +
		"name: string\n" +
		"projection: Projection\n" +
		"y_fov: f32        // radians; perspective only\n" +
		"aspect_ratio: f32 // 0 for the viewport's; perspective only\n" +
		"x_mag: f32        // half the width of the view; orthographic only\n" +
		"y_mag: f32\n" +
		"z_near: f32\n" +
		"z_far: f32 // 0 for infinity\n" +
		"extras: string\n" +
		"}\n" +
		"enum LightKind: u8 { directional = 1, point = 2, spot = 3 }\n" +
		"struct Light {\n" +
		"name: string\n" +
		"kind: LightKind\n" +
		"color: [3]f32  // linear\n" +
		"intensity: f32 // lux for a directional light, and candela for the others\n" +
		"range: f32     // 0 for no limit\n" +
		"inner_cone: f32 // radians from the axis; spot only\n" +
		"outer_cone: f32\n" +
		"extras: string\n" +
		"}\n" +
		"asset Prefab \"APFB\" version 1 {\n" +
		"bounds: Bounds // of every mesh where it stands at rest\n" +
		"nodes: []PrefabNode // depth first, so that a branch is a range\n" +
		"skins: []PrefabSkin\n" +
		"clips: []PrefabClip\n" +
		"cameras: []Camera\n" +
		"lights: []Light\n" +
		"links: []Link // by name\n" +
		"extras: string // its scene's, as JSON; or empty\n" +
		"}\n" +
		""
}
