// Package dsp mixes, resamples and measures sound.
//
// Each step wraps a Signal in another, and nothing is computed until frames are
// read. A frame's value depends on its place alone, so a caller may read pieces of
// any size, in any order and on any number of threads, and gets the same bytes on
// every CPU.
package dsp

import (
	"math"
	"sync"
)

// Signal is a sound that is read in pieces.
type Signal struct {
	Rate, Channels int
	Mask           uint32 // the speakers, in the bits that WAV uses; 0 if unknown
	Frames         int64

	// Read fills dst with whole frames from this one on, all below Frames. Samples
	// are finite, and full scale is 1. Calls may run at the same time.
	Read func(dst []float32, frame int64) error
}

const fullScale = 1 << 15

// ReadPCM16 is Read for 16-bit samples, which are multiplied by gain first. It
// returns how many were beyond full scale and are held there.
//
// There is no dither: its noise, at -93 dB, would be far above all that the
// resampler lets through, and would fill silence.
func (s Signal) ReadPCM16(dst []int16, frame int64, gain float64) (clipped int64, err error) {
	buffer := borrow(len(dst))
	defer buffers.Put(buffer)
	if err := s.Read(*buffer, frame); err != nil {
		return 0, err
	}
	return round16(dst, *buffer, gain*fullScale), nil
}

func round16(dst []int16, src []float32, scale float64) (clipped int64) {
	// The offset makes truncation round to the nearest, and a half upward as sox does.
	const offset = fullScale + 0.5
	dst = dst[:len(src)]
	for i, x := range src {
		v := float64(float64(x)*scale) + offset
		switch {
		case v >= 0 && v < 2*fullScale:
			dst[i] = int16(int32(v) - fullScale)
		case v < 0:
			dst[i] = math.MinInt16
			clipped++
		default:
			dst[i] = math.MaxInt16
			if v >= 2*fullScale+1 { // 1 itself is not beyond full scale
				clipped++
			}
		}
	}
	return clipped
}

// pieceSamples is how much a step reads at a time when it has the choice.
const pieceSamples = 1 << 15

var buffers = sync.Pool{New: func() any { return new([]float32) }}

// borrow returns n samples of any value, to be put back in buffers.
func borrow(n int) *[]float32 {
	b := buffers.Get().(*[]float32)
	*b = resize(*b, n)
	return b
}

func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
