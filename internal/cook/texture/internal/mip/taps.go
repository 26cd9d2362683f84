package mip

import "math"

// taps is the run of source texels that make one texel along one axis. It may
// reach past the edges, and its weights sum to one.
type taps struct {
	first   int
	weights []float32
}

// areaTaps weighs each source texel by how much of it is covered, so that every
// one counts equally whatever the two sizes are.
func areaTaps(from, to int) []taps {
	all := make([]taps, to)
	for i := range all {
		// In these units a source texel is `to` long.
		start, end := i*from, (i+1)*from
		t := &all[i]
		t.first = start / to
		for s := t.first; s*to < end; s++ {
			t.weights = append(t.weights, float32(min(end, (s+1)*to)-max(start, s*to))/float32(from))
		}
	}
	return all
}

// cubicTaps is Catmull-Rom, stretched when it reduces. At a ratio near one, an
// area filter would blur some bands of the image and leave others sharp.
func cubicTaps(from, to int) []taps { return kernelTaps(from, to, catmullRom) }

// kernelTaps samples a function of the distance, from 0 to 2, in the larger texels.
func kernelTaps(from, to int, kernel func(float64) float64) []taps {
	all := make([]taps, to)
	unit := 2 * max(from, to)
	for i := range all {
		// In these units source texel s has its center at (2s+1)·to.
		center := (2*i + 1) * from
		t := &all[i]
		t.first = (center-2*unit)/(2*to) - 1
		for (2*t.first+1)*to <= center-2*unit {
			t.first++
		}
		sum := 0.0
		for s := t.first; (2*s+1)*to < center+2*unit; s++ {
			distance := (2*s+1)*to - center
			w := float32(kernel(float64(max(distance, -distance)) / float64(unit)))
			t.weights = append(t.weights, w)
			sum += float64(w)
		}
		for k := range t.weights {
			t.weights[k] /= float32(sum)
		}
	}
	return all
}

func catmullRom(x float64) float64 {
	if x < 1 {
		return float64(x*x*(float64(1.5*x)-2.5)) + 1
	}
	return -0.5 * (x - 1) * (x - 2) * (x - 2)
}

// mipTaps is for a ratio of about two, and is 14, 3 and -1 thirty-seconds outward on
// either side at exactly two. That is as sharp as the mean of two texels, and lets
// through a quarter as much of the detail that would turn into moiré.
func mipTaps(from, to int) []taps {
	return kernelTaps(from, to, func(x float64) float64 {
		knots := [...]float64{14, 14, 3, -1, 0, 0}
		at := float64(2*x) + 0.5
		i := int(at)
		return knots[i] + float64((knots[i+1]-knots[i])*(at-float64(i)))
	})
}

// tap is one source texel's share in a result. The assembly knows this layout.
type tap struct {
	at     int32
	weight float32
}

// axis is the taps of every texel along one side, laid out for the kernels: each
// has count of them, of which the first are those of positive weight.
//
// A result is kept within the values of those first bounding ones, so that negative
// weights draw no halo beside an edge. With no negative weights, bounding is 0.
type axis struct {
	taps            []tap
	count, bounding int
}

func newAxis(weigh func(from, to int) []taps, from, to int) axis {
	if to == 1 {
		weigh = areaTaps // whatever lies beyond the edges, one texel is the mean of all
	}
	repeats := from
	for rest := to; rest != 0; {
		repeats, rest = rest, repeats%rest
	}
	var signs [][2][]tap // for each texel of a repeat: the positive, and the negative
	var most [2]int
	for _, t := range weigh(from/repeats, to/repeats) {
		var split [2][]tap
		for k, w := range t.weights {
			if sign := int(math.Float32bits(w) >> 31); w != 0 {
				split[sign] = append(split[sign], tap{int32(t.first + k), w})
				most[sign] = max(most[sign], len(split[sign]))
			}
		}
		signs = append(signs, split)
	}
	a := axis{count: most[0] + most[1], taps: make([]tap, 0, to*(most[0]+most[1]))}
	if most[1] > 0 {
		a.bounding = most[0]
	}
	for _, split := range signs {
		for sign, some := range split {
			a.taps = append(a.taps, some...)
			for range most[sign] - len(some) {
				a.taps = append(a.taps, tap{at: split[0][0].at})
			}
		}
	}
	for i := 0; len(a.taps) < to*a.count; i++ {
		a.taps = append(a.taps, tap{a.taps[i].at + int32(from/repeats), a.taps[i].weight})
	}
	return a
}

// of returns the taps of the texels from one up to another.
func (a axis) of(from, to int) []tap { return a.taps[from*a.count : to*a.count] }

// reach returns the first source texel that those use, and the one past the last.
// A weight of zero, which is left out, lets a texel reach one past its neighbor.
func (a axis) reach(from, to int) (first, end int) {
	first, end = math.MaxInt, math.MinInt
	for _, some := range [...][]tap{a.of(from, min(from+2, to)), a.of(max(to-2, from), to)} {
		for _, t := range some {
			first, end = min(first, int(t.at)), max(end, int(t.at)+1)
		}
	}
	return first, end
}
