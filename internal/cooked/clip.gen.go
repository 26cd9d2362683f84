// Code generated from clip.schema. DO NOT EDIT.

package cooked

// What a track moves.
type TrackProperty uint8

// The values of TrackProperty.
const (
	TrackPropertyTranslation TrackProperty = 1
	// a quaternion: x, y, z, w
	TrackPropertyRotation TrackProperty = 2
	TrackPropertyScale    TrackProperty = 3
	// of the morph targets of the node's mesh
	TrackPropertyWeights TrackProperty = 4
)

var namesOfTrackProperty = map[TrackProperty]string{
	TrackPropertyTranslation: "translation",
	TrackPropertyRotation:    "rotation",
	TrackPropertyScale:       "scale",
	TrackPropertyWeights:     "weights",
}

func (v TrackProperty) String() string { return nameOf(v, namesOfTrackProperty) }

// ParseTrackProperty returns the value that the schema calls name.
func ParseTrackProperty(name string) (TrackProperty, bool) {
	return valueOf(name, namesOfTrackProperty)
}

// How a track runs from one key to the next, as glTF defines it.
type Interpolation uint8

// The values of Interpolation.
const (
	InterpolationStep Interpolation = 1
	// spherical, and the short way, for a rotation
	InterpolationLinear Interpolation = 2
	// each key has three values: in-tangent, value and out-tangent
	InterpolationCubic Interpolation = 3
)

var namesOfInterpolation = map[Interpolation]string{
	InterpolationStep:   "step",
	InterpolationLinear: "linear",
	InterpolationCubic:  "cubic",
}

func (v Interpolation) String() string { return nameOf(v, namesOfInterpolation) }

// ParseInterpolation returns the value that the schema calls name.
func ParseInterpolation(name string) (Interpolation, bool) {
	return valueOf(name, namesOfInterpolation)
}

// One property of one node over time. It holds its first value before its first
// key, and its last after its last.
type Track struct {
	// the id of a prefab's node or a skeleton's bone
	Target uint64
	// the name that target is the hash of
	Name          string
	Property      TrackProperty
	Interpolation Interpolation
	// floats in one value
	Components uint32
	// seconds, rising from 0 or later; at least one
	Times Bulk[float32]
	// key by key
	Values Bulk[float32]
}

// An animation. It plays on any prefab or skeleton with the same names of nodes.
type Clip struct {
	// the time of the source's last key, in seconds
	Duration float32
	// The farthest, in metres, that dropping keys moved any point of the model
	// that the clip came with, at any time.
	Tolerance float32
	// by target and then property
	Tracks []Track
	// the source's, as JSON; or empty
	Extras string
}

var kindOfClip = addKind("clip.schema", "Clip", 0x504c4341)

func (*Clip) kind() *kind { return kindOfClip }

// ReadClip validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadClip(data []byte) (*Clip, error) { return read(data, new(Clip)) }

func init() {
	sources["clip.schema"] = "" +
		"enum TrackProperty: u8 {\n" +
		"translation = 1\n" +
		"rotation = 2 // a quaternion: x, y, z, w\n" +
		"scale = 3\n" +
		"weights = 4 // of the morph targets of the node's mesh\n" +
		"}\n" +
		"enum Interpolation: u8 {\n" +
		"step = 1\n" +
		"linear = 2 // spherical, and the short way, for a rotation\n" +
		"cubic = 3  // each key has three values: in-tangent, value and out-tangent\n" +
		"}\n" +
		"struct Track {\n" +
		"target: u64  // the id of a prefab's node or a skeleton's bone\n" +
		"name: string // the name that target is the hash of\n" +
		"property: TrackProperty\n" +
		"interpolation: Interpolation\n" +
		"components: u32 // floats in one value\n" +
		"times: bulk f32 // seconds, rising from 0 or later; at least one\n" +
		"values: bulk f32 // key by key\n" +
		"}\n" +
		"asset Clip \"ACLP\" version 1 {\n" +
		"duration: f32 // the time of the source's last key, in seconds\n" +
		"tolerance: f32\n" +
		"tracks: []Track // by target and then property\n" +
		"extras: string  // the source's, as JSON; or empty\n" +
		"}\n" +
		""
}
