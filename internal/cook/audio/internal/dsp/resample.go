package dsp

import "errors"

// Loop is a run of frames that repeats.
type Loop struct {
	Start, End  int64 // End is one past the last frame
	Alternating bool  // it plays forward and backward in turn
}

// Resample returns s at another rate, and where its loops are then.
func Resample(s Signal, rate int, loops []Loop) (Signal, []Loop, error) {
	if rate == s.Rate {
		return s, loops, nil
	}
	return s, loops, errors.ErrUnsupported
}

// Memory returns the bytes that a Read takes, beside those it fills.
func Memory(fromRate, toRate, channels int) int64 { return 4 << 20 }
