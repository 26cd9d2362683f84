package dsp

import (
	"fmt"
	"math/bits"
	"sync"

	"github.com/abuild/abuild/internal/cook"
)

// maxReduction bounds the transforms, which grow with it.
const maxReduction = 128

// Resample returns s at another rate, with no delay, and where its loops are then.
//
// A loop must be a whole number of frames, so each is stretched by up to half a frame
// to become one, and is filtered as the endless signal that it is when it plays.
func Resample(s Signal, rate int, loops []Loop) (Signal, []Loop, error) {
	if rate == s.Rate {
		return s, loops, nil
	}
	if least := (s.Rate + maxReduction - 1) / maxReduction; rate < least {
		return s, nil, &cook.Problem{
			Text: fmt.Sprintf("is a sound at %d Hz, which is more than %d times the %d Hz that is asked for", s.Rate, maxReduction, rate),
			Fix:  fmt.Sprintf("ask for %d Hz or more", least),
		}
	}
	spans, moved := cut(s, rate, loops)
	converters := make([]func() *converter, len(spans))
	for i, p := range spans {
		converters[i] = sync.OnceValue(func() *converter { return newConverter(p.from, p.to, p.end-p.start) })
	}
	result := s
	result.Rate, result.Frames = rate, spans[len(spans)-1].end
	result.Read = func(dst []float32, frame int64) error {
		for i, p := range spans {
			n := min(int64(len(dst)/s.Channels), p.end-frame)
			if n <= 0 {
				continue
			}
			read := func(samples []float32, first int64) error { return p.read(s, samples, p.source+first) }
			if err := converters[i]().convert(dst[:int(n)*s.Channels], frame-p.start, s.Channels, read); err != nil {
				return err
			}
			dst, frame = dst[int(n)*s.Channels:], frame+n
		}
		return nil
	}
	return result, moved, nil
}

// Memory returns about how many bytes a Read takes, beside those that it fills.
func Memory(fromRate, toRate, channels int) int64 {
	const tablesAndGrid, perFrame = 2 << 20, 64
	size := int64(transformSize(float64(fromRate) / float64(max(toRate, fromRate/maxReduction, 1))))
	return tablesAndGrid + size*(perFrame+4*int64(channels*batchBlocks(channels)))
}

// scale returns frames*to/from, to the nearest.
func scale(frames, from, to int64) int64 {
	high, low := bits.Mul64(uint64(frames), uint64(to))
	whole, rest := bits.Div64(high, low, uint64(from))
	return int64(whole + 2*rest/uint64(from))
}
