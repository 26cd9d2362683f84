package dsp

import (
	"bytes"
	"encoding/binary"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// ffmpeg runs s through it, and returns its output and its log.
func ffmpeg(t *testing.T, s Signal, args ...string) ([]byte, string) {
	layout := "0x" + strconv.FormatUint(uint64(s.Mask), 16)
	input := []string{"-nostats", "-f", "f32le", "-ar", strconv.Itoa(s.Rate), "-ch_layout", layout, "-i", "-"}
	cmd := exec.Command(testenv.Program(t, "ffmpeg"), append(input, args...)...)
	var log bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(binary.Append(nil, binary.LittleEndian, all(s)))), &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err, log.String())
	}
	return out, log.String()
}

func TestDownMixesAreFFmpegs(t *testing.T) {
	for _, c := range []struct {
		mask     uint32
		from, to int
	}{{0x3, 2, 1}, {0x33, 4, 2}, {0x107, 4, 2}, {0x3f, 6, 2}, {0x60f, 6, 2}, {0x3f, 6, 1}, {0x70f, 7, 2}, {0x63f, 8, 2}, {0x63f, 8, 1}} {
		s := held(48000, c.from, noise(c.from*9000))
		s.Mask = c.mask
		raw, _ := ffmpeg(t, s, "-rematrix_maxval", "1", "-ac", strconv.Itoa(c.to), "-f", "f32le", "-")
		want := make([]float32, c.to*9000)
		must(binary.Decode(raw, binary.LittleEndian, want))
		if e := worst(all(Mix(s, c.to)), 0, func(i float64) float64 { return float64(want[int(i)]) }); !(e < -120) {
			t.Errorf("%#x to %d: the error is %.1f dB", c.mask, c.to, e)
		}
	}
}

func TestOtherMixes(t *testing.T) {
	for _, c := range []struct {
		from     []float32
		mask     uint32
		want     []float32
		wantMask uint32
	}{
		{[]float32{1}, lowFrequency, []float32{1, 1}, front},
		{[]float32{1}, 0, []float32{0, 0, 1, 0, 0, 0}, 0x3f},
		{[]float32{1, 2}, 0, []float32{1, 2, 0, 0}, 0x33},
		{[]float32{1, 2, 3, 4, 5, 6}, 0x60f, []float32{1, 2, 3, 5, 6}, 0x37},
		{[]float32{2, 4, 6, 8, 1, 2, 3, 4}, 0, []float32{1, 2, 3, 4, 2, 3}, 0x3f},
		{[]float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 0, []float32{5, 6}, 0},
		{[]float32{1, 2}, 0, []float32{1, 2, 1, 2, 1, 2, 1, 2, 1}, 0},
	} {
		s := held(8000, len(c.from), c.from)
		s.Mask = c.mask
		if mixed := Mix(s, len(c.want)); !slices.Equal(all(mixed), c.want) || mixed.Mask != c.wantMask {
			t.Errorf("%v, %#x: got %v, %#x", c.from, c.mask, all(mixed), mixed.Mask)
		}
	}
}

func TestFullScaleJustFitsInEveryMix(t *testing.T) {
	for from := 1; from <= 20; from++ {
		for to := 1; to <= 10; to++ {
			for _, mask := range []uint32{0, math.MaxUint32, allSpeakers &^ 0xff} {
				s := held(8000, from, slices.Repeat([]float32{1}, from))
				s.Mask = mask
				if got := all(Mix(s, to)); slices.Max(got) != 1 {
					t.Errorf("%d (%#x) to %d: %v", from, mask, to, got)
				}
			}
		}
	}
}
