package codec

import (
	"bytes"
	"math"
	"testing"
)

func TestBytesSurviveHalves(t *testing.T) {
	for _, srgb := range []bool{false, true} {
		for code := range 256 {
			src, halves, back := bytes.Repeat([]byte{byte(code)}, 4), make([]uint16, 4), make([]byte, 4)
			ToHalf(halves, src, srgb)
			alpha := float64(code) / 255
			colour := alpha
			if srgb {
				if colour = alpha / 12.92; code > 10 {
					colour = math.Pow((alpha+0.055)/1.055, 2.4)
				}
			}
			if clipped := ToBytes(back, halves, srgb); clipped != 0 || !bytes.Equal(back, src) ||
				halves[0] != Half(float32(colour)) || halves[3] != Half(float32(alpha)) {
				t.Fatalf("%d gives %x and then %v, with %d clipped", code, halves, back, clipped)
			}
		}
	}
}

func TestToBytesCountsWhatItClips(t *testing.T) {
	got := make([]byte, 12)
	src := []uint16{Half(2), Half(0.5), 0, Half(3), Half(1.001), Half(-0.001), 0, Half(-1), 0, 0, Half(-1), Half(0.25)}
	if clipped := ToBytes(got, src, true); clipped != 2 || !bytes.Equal(got, []byte{255, 188, 0, 255, 255, 0, 0, 0, 0, 0, 0, 64}) {
		t.Errorf("got %v with %d clipped", got, clipped)
	}
}
