package fbx

import (
	"math"
	"slices"
)

// TicksPerSecond is the unit of all times in a file.
const TicksPerSecond = 46186158000

// The flags of a key.
const (
	constantKey  = 0x2
	cubicKey     = 0x8
	constantNext = 0x100
	weightedOut  = 0x1000000
	weightedIn   = 0x2000000
)

// Curve is one number over time. It has a key or more.
type Curve struct {
	// Times are in seconds, and never fall.
	Times  []float64
	values []float64
	spans  []*span // how each key leads to the next
}

type span struct {
	flags               uint32
	slopeOut, slopeIn   float64
	weightOut, weightIn float64 // the tangents' lengths, as shares of the span
}

// Curve decodes an AnimationCurve, and gives nil for one with no keys.
func (o *Object) Curve() (*Curve, error) {
	var arrays [5][]float64
	for i, name := range [...]string{"KeyTime", "KeyValueFloat", "KeyAttrFlags", "KeyAttrDataFloat", "KeyAttrRefCount"} {
		var err error
		if arrays[i], err = o.Array(name); err != nil {
			return nil, err
		}
	}
	c, flags, data, runs := &Curve{Times: arrays[0], values: arrays[1]}, arrays[2], arrays[3], arrays[4]
	if len(c.Times) == 0 {
		return nil, nil
	}
	notFinite := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	if len(c.values) != len(c.Times) || !slices.IsSorted(c.Times) || slices.ContainsFunc(c.Times, notFinite) || slices.ContainsFunc(c.values, notFinite) {
		return nil, damaged("the keys of an animation curve are out of order, or are not numbers")
	}
	for i := range c.Times {
		c.Times[i] /= TicksPerSecond
	}
	// Text spells these floats as the integers that have the same bits.
	a, _ := valueAt[array](o.record.child("KeyAttrDataFloat").values, 0)
	bits := func(v float64) uint32 {
		if a.kind != 'f' && v == math.Trunc(v) && math.Abs(v) < 1<<32 {
			return uint32(int64(v))
		}
		return math.Float32bits(float32(v))
	}
	for i := range min(len(flags), len(runs), len(data)/4) {
		s := newSpan(uint32(int64(math.Mod(flags[i], 1<<32))), bits(data[4*i]), bits(data[4*i+1]), bits(data[4*i+2]))
		for n := 0.0; n < runs[i] && len(c.spans) < len(c.Times); n++ {
			c.spans = append(c.spans, s)
		}
	}
	for linear := new(span); len(c.spans) < len(c.Times); {
		c.spans = append(c.spans, linear)
	}
	return c, nil
}

func newSpan(flags, slopeOut, slopeIn, weights uint32) *span {
	s := &span{flags, float64(math.Float32frombits(slopeOut)), float64(math.Float32frombits(slopeIn)), 1.0 / 3, 1.0 / 3}
	if sum := s.slopeOut + s.slopeIn; math.IsNaN(sum) || math.IsInf(sum, 0) {
		s.slopeOut, s.slopeIn = 0, 0
	}
	if flags&weightedOut != 0 {
		s.weightOut = min(float64(weights&0xffff)/9999, 1)
	}
	if flags&weightedIn != 0 {
		s.weightIn = min(float64(weights>>16)/9999, 1)
	}
	return s
}

// Jumps reports whether the value steps between a key and the next.
func (c *Curve) Jumps(key int) bool {
	return key+1 < len(c.values) && c.spans[key].flags&constantKey != 0 && c.values[key] != c.values[key+1]
}

// At returns the value at a time. It holds before the first key and after the last.
func (c *Curve) At(time float64) float64 {
	next, exact := slices.BinarySearch(c.Times, time)
	if exact || next == 0 {
		return c.values[next]
	} else if next == len(c.Times) {
		return c.values[next-1]
	}
	s, from, to := c.spans[next-1], c.values[next-1], c.values[next]
	length := c.Times[next] - c.Times[next-1]
	t := (time - c.Times[next-1]) / length
	switch {
	case s.flags&constantKey != 0 && s.flags&constantNext != 0:
		return to
	case s.flags&constantKey != 0:
		return from
	case s.flags&cubicKey == 0:
		return lerp(from, to, t)
	case s.flags&(weightedOut|weightedIn) != 0:
		low, high := 0.0, 1.0
		for range 30 {
			if middle := (low + high) / 2; bezier(0, s.weightOut, 1-s.weightIn, 1, middle) < t {
				low = middle
			} else {
				high = middle
			}
		}
		t = low
	}
	return bezier(from, from+float64(s.slopeOut*s.weightOut*length), to-float64(s.slopeIn*s.weightIn*length), to, t)
}

func lerp(a, b, t float64) float64 { return a + float64((b-a)*t) }

func bezier(a, b, c, d, t float64) float64 {
	a, b, c = lerp(a, b, t), lerp(b, c, t), lerp(c, d, t)
	return lerp(lerp(a, b, t), lerp(b, c, t), t)
}

// FrameRate returns the frames in a second.
func (f *File) FrameRate() float64 {
	const custom = 14
	rates := []float64{30, 120, 100, 60, 50, 48, 30, 30, 30000.0 / 1001, 30000.0 / 1001, 25, 24, 1000, 24000.0 / 1001, custom: f.Root.Number("CustomFrameRate", 0), 96, 72, 60000.0 / 1001, 120000.0 / 1001}
	if mode := f.Root.Number("TimeMode", 0); mode >= 0 && mode < float64(len(rates)) && rates[int(mode)] >= 1 {
		return min(rates[int(mode)], 120)
	}
	return rates[0]
}
