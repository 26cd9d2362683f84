package runtime_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/audio"
	"github.com/abuild/abuild/internal/cook/model/posetest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func wantNumbers(t *testing.T, printed string, want []float64, tolerance float64) {
	t.Helper()
	got := strings.Fields(printed)
	if len(got) != len(want) {
		t.Fatalf("%d numbers, want %d", len(got), len(want))
	}
	for i, text := range got {
		if v, err := strconv.ParseFloat(text, 64); err != nil || !(math.Abs(v-want[i]) <= tolerance*max(1, math.Abs(want[i]))) {
			t.Fatalf("number %d is %s, want %v", i, text, want[i])
		}
	}
}

// randomRig has every property in every interpolation, and turns of up to 180°.
func randomRig() (*cooked.Skeleton, *cooked.Clip) {
	r := rand.New(rand.NewPCG(7, 7))
	numbers := func(n int) (out []float32) {
		for range n {
			out = append(out, 2*r.Float32()-1)
		}
		return out
	}
	turn := func(near []float32) []float32 {
		q, square, side := numbers(4), 0.0, 0.0
		for i, v := range q {
			square, side = square+float64(v*v), side+float64(v*near[i])
		}
		for i := range q {
			q[i] /= float32(math.Copysign(math.Sqrt(square), side))
		}
		return q
	}
	skeleton, clip := &cooked.Skeleton{}, &cooked.Clip{Duration: 2}
	for b, interpolation := range []cooked.Interpolation{cooked.InterpolationLinear, cooked.InterpolationCubic, 0, cooked.InterpolationStep} {
		id := uint64(b+1) << 61
		skeleton.Bones = append(skeleton.Bones, cooked.Bone{
			Id: id, Parent: int32(b+1)/2 - 1, Translation: [3]float32(numbers(3)), Rotation: [4]float32(turn(numbers(4))), Scale: [3]float32(numbers(3)),
		})
		if b > 0 {
			bind := append(numbers(15), 1)
			bind[3], bind[7], bind[11] = 0, 0, 0
			skeleton.Joints = append(skeleton.Joints, cooked.Joint{Bone: uint32(4 - b), InverseBind: [16]float32(bind)})
		}
		for p, width := range []int{3, 4, 3, 5} {
			times, value := []float32{0.1, 0.25, 0.3, 0.9, 1.4, 2}, numbers(4)
			var values []float32
			for range times {
				if width == 4 {
					value = turn(value)
				} else {
					value = numbers(width)
				}
				if interpolation == cooked.InterpolationCubic {
					values = append(append(append(values, numbers(width)...), value...), numbers(width)...)
				} else {
					values = append(values, value...)
				}
			}
			if interpolation != 0 {
				clip.Tracks = append(clip.Tracks, cooked.Track{
					Target: id, Property: cooked.TrackProperty(p + 1), Interpolation: interpolation, Components: uint32(width),
					Times: cooked.BulkOf(times), Values: cooked.BulkOf(values),
				})
			}
		}
	}
	return skeleton, clip
}

// Package posetest is itself held to Blender's poses.
func TestClipsPlay(t *testing.T) {
	t.Parallel()
	skeleton, clip := randomRig()
	var want []float64
	for step := -2; step < 36; step++ {
		seconds, playing := float64(step)/16, clip
		for i := range clip.Tracks {
			want = append(want, posetest.Sample(&clip.Tracks[i], seconds)...)
		}
		if step < -1 {
			playing = nil
		}
		for _, joint := range posetest.Palette(skeleton, playing, seconds) {
			want = append(want, joint[:]...)
		}
	}
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		path := pakFor(t, m, "a.pak", pak.Options{}, pak.None,
			newItem("skeleton", "skeleton", marshalFor(t, m, skeleton)), newItem("clip", "clip", marshalFor(t, m, clip)))
		wantNumbers(t, m.Build(t, "testdata/play.c").Run(t, path, "clip"), want, 5e-6)
	})
}

// IMA ADPCM passes through the cooker, so sox can judge the decoding of its own blocks.
func TestSoundsDecodeAsSoxDoes(t *testing.T) {
	t.Parallel()
	sox := func(args ...string) []byte {
		out, err := exec.Command(testenv.Program(t, "sox"), append([]string{"-R"}, args...)...).Output()
		check(t, err)
		return out
	}
	sounds := []struct{ channels, encoding, format string }{{"1", "ima-adpcm", "adpcm"}, {"2", "ima-adpcm", "adpcm"}, {"3", "signed", "pcm16"}}
	var sources [][]byte
	var want []float64
	for _, s := range sounds {
		path := filepath.Join(t.TempDir(), "a.wav")
		args := []string{"-r", "8000", "-c", s.channels, "-n", "-e", s.encoding}
		if s.format == "pcm16" {
			args = append(args, "-b", "16")
		}
		sox(append(args, path, "synth", "2020s", "square", "20-900", "sine", "3000-50")...)
		source, err := os.ReadFile(path)
		check(t, err)
		sources = append(sources, source)
		for raw := sox(path, "-t", "s16", "-L", "-"); len(raw) > 0; raw = raw[2:] {
			want = append(want, float64(int16(binary.LittleEndian.Uint16(raw))))
		}
	}
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		var items []item
		for i, s := range sounds {
			out, _, err := audio.Cooker.Run(fmt.Appendf(nil, `{"format": %q}`, s.format), cook.Platform{Endian: m.Endian()}, 1, 1, sources[i])
			check(t, err)
			items = append(items, newItem(s.channels, "audio", out[0]))
		}
		path := pakFor(t, m, "a.pak", pak.Options{}, pak.None, items...)
		wantNumbers(t, m.Build(t, "testdata/play.c").Run(t, path, "1", "2", "3"), want, 0)
	})
}
