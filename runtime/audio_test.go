package runtime_test

import (
	"testing"

	"github.com/abuild/abuild/internal/cooked"
)

func TestSoundsAreChecked(t *testing.T) {
	t.Parallel()
	soundLoads().run(t)
}

func soundLoads() (l loads) {
	sound := func(edit func(*cooked.Audio), fault string) {
		a := &cooked.Audio{
			Format: cooked.AudioFormatAdpcm, SampleRate: 8000, Channels: 2, Frames: 20, BlockFrames: 9, BlockBytes: 16,
			Loops:      []cooked.AudioLoop{{Start: 2, End: 20}},
			SeekPoints: []cooked.AudioSeekPoint{{}, {Frame: 18, Offset: 32}},
			Encoded:    cooked.BulkOf(make([]byte, 48)),
		}
		edit(a)
		l.add("audio", a, fault)
	}
	sound(func(*cooked.Audio) {}, "")
	sound(func(a *cooked.Audio) { a.BlockBytes = 0 }, "Audio.block_bytes")
	sound(func(a *cooked.Audio) { a.BlockFrames = 10 }, "Audio.block_frames")
	sound(func(a *cooked.Audio) { a.Frames = 28 }, "Audio.frames")
	sound(func(a *cooked.Audio) { a.Loops[0].End = 21 }, "Audio.loops")
	for _, p := range []cooked.AudioSeekPoint{{Frame: 18, Offset: 48}, {Frame: 18, Offset: 33}, {Frame: 21, Offset: 32}, {Offset: 32}} {
		sound(func(a *cooked.Audio) { a.SeekPoints[1] = p }, "Audio.seek_points")
	}
	sound(func(a *cooked.Audio) {
		a.Format, a.SkipFrames, a.SeekPoints[1] = cooked.AudioFormatMp3, 5, cooked.AudioSeekPoint{Frame: 24, Offset: 33}
	}, "")
	return l
}
