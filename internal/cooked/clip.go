package cooked

import "math"

// KeyFloats returns how many of the track's values belong to each key.
func (t *Track) KeyFloats() int {
	if t.Interpolation == InterpolationCubic {
		return 3 * int(t.Components)
	}
	return int(t.Components)
}

// Whole checks what the schema cannot: that the track has keys, that their times
// rise from zero or later, and that each has the values that its property needs.
func (t *Track) Whole() bool {
	before := float32(-1)
	for _, time := range t.Times.Items {
		if !(time > before && time >= 0 && time <= math.MaxFloat32) {
			return false
		}
		before = time
	}
	width := t.Property.Components()
	return before >= 0 && t.Components > 0 && (width == 0 || width == t.Components) &&
		len(t.Values.Items) == len(t.Times.Items)*t.KeyFloats()
}

// Components returns the floats in one value, or 0 if the mesh decides that.
func (p TrackProperty) Components() uint32 {
	switch p {
	case TrackPropertyWeights:
		return 0
	case TrackPropertyRotation:
		return 4
	default:
		return 3
	}
}
