package runtime_test

import (
	"testing"

	"github.com/abuild/abuild/internal/cooked"
)

func TestSkeletonsAndClipsAreChecked(t *testing.T) {
	t.Parallel()
	append(skeletonLoads(), clipLoads()...).run(t)
}

func skeletonLoads() (l loads) {
	skeleton := func(parent int32, bone uint32, fault string) {
		l.add("skeleton", &cooked.Skeleton{Bones: []cooked.Bone{{Parent: -1}, {Parent: parent}}, Joints: []cooked.Joint{{Bone: bone}}}, fault)
	}
	skeleton(0, 1, "")
	skeleton(1, 1, "Bone.parent")
	skeleton(-2, 1, "Bone.parent")
	skeleton(0, 2, "Joint.bone")
	return l
}

func clipLoads() (l loads) {
	clip := func(p cooked.TrackProperty, i cooked.Interpolation, components uint32, keys, values int, fault string) {
		l.add("clip", &cooked.Clip{Tracks: []cooked.Track{{
			Property: p, Interpolation: i, Components: components,
			Times: cooked.BulkOf(make([]float32, keys)), Values: cooked.BulkOf(make([]float32, values)),
		}}}, fault)
	}
	clip(cooked.TrackPropertyRotation, cooked.InterpolationLinear, 4, 1, 4, "")
	clip(cooked.TrackPropertyWeights, cooked.InterpolationCubic, 5, 1, 15, "")
	clip(cooked.TrackPropertyRotation, cooked.InterpolationLinear, 3, 1, 3, "Track.components")
	clip(cooked.TrackPropertyWeights, cooked.InterpolationStep, 0, 1, 0, "Track.components")
	clip(cooked.TrackPropertyScale, cooked.InterpolationStep, 3, 0, 0, "Track.times")
	clip(cooked.TrackPropertyScale, cooked.InterpolationCubic, 3, 2, 6, "Track.values")
	clip(cooked.TrackPropertyScale, cooked.InterpolationStep, 3, 2, 7, "Track.values")
	return l
}
