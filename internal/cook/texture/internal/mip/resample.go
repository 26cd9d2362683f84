package mip

import "github.com/abuild/abuild/internal/parallel"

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
func cubicTaps(from, to int) []taps {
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
			w := float32(catmullRom(float64(max(distance, -distance)) / float64(unit)))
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

// resample filters across and then down, and hands put each row of the result.
// Only the rows under the filter are held as floats.
func (f Filter) resample(src rows, across, down []taps, put func(y int, row []uint16)) {
	span := 0
	for _, t := range down {
		span = max(span, len(t.weights))
	}
	// A row is loaded with the texels that the taps reach on either side.
	last := across[len(across)-1]
	left, right := min(across[0].first, 0), max(last.first+len(last.weights), src.width)
	width := len(across)
	parallel.Rows(f.Threads, len(down), src.width*span, func(from, to int) {
		scratch, out := make([]uint16, 4*src.width), make([]uint16, 4*width)
		loaded, sum := make([][4]float32, right-left), make([][4]float32, width)
		ring := make([][4]float32, span*width)
		slot := func(y int) [][4]float32 { return ring[Repeat.index(y, span)*width:][:width] }
		next := down[from].first
		for y := from; y < to; y++ {
			t := down[y]
			for ; next < t.first+len(t.weights); next++ {
				f.load(loaded, src.get(f.Wrap.index(next, src.height), scratch), left)
				filterRow(slot(next), loaded, across, left)
			}
			clear(sum)
			for k, w := range t.weights {
				addRow(sum, slot(t.first+k), w)
			}
			f.store(out, sum)
			put(y, out)
		}
	})
}

// load converts a row from position left on, with color weighted by opacity.
func (f Filter) load(dst [][4]float32, src []uint16, left int) {
	for i := range dst {
		s := (*[4]uint16)(src[4*f.Wrap.index(i+left, len(src)/4):])
		alpha, weight := float32(s[3]), float32(1)
		if f.Opacity {
			weight = alpha
		}
		d := &dst[i]
		d[0], d[1], d[2], d[3] = float32(s[0])*weight, float32(s[1])*weight, float32(s[2])*weight, alpha
	}
}

func filterRow(dst, src [][4]float32, across []taps, left int) {
	for x, t := range across {
		var r, g, b, a float32
		run := src[t.first-left:][:len(t.weights)]
		for k, w := range t.weights {
			s := &run[k]
			r, g, b, a = r+float32(s[0]*w), g+float32(s[1]*w), b+float32(s[2]*w), a+float32(s[3]*w)
		}
		d := &dst[x]
		d[0], d[1], d[2], d[3] = r, g, b, a
	}
}

func addRow(sum, row [][4]float32, w float32) {
	for x := range sum {
		d, s := &sum[x], &row[x]
		d[0], d[1], d[2], d[3] = d[0]+float32(s[0]*w), d[1]+float32(s[1]*w), d[2]+float32(s[2]*w), d[3]+float32(s[3]*w)
	}
}

// store undoes load. A texel with any opacity at all keeps some, so that its
// color reaches the smallest level however sparse the picture is.
func (f Filter) store(dst []uint16, src [][4]float32) {
	for x := range src {
		s, d := &src[x], (*[4]uint16)(dst[4*x:])
		scale := float32(1)
		d[3] = roundWide(s[3])
		if f.Opacity {
			if s[3] < 1e-3 {
				*d = [4]uint16{}
				continue
			}
			scale, d[3] = 1/s[3], max(d[3], 1)
		}
		d[0], d[1], d[2] = roundWide(float32(s[0]*scale)), roundWide(float32(s[1]*scale)), roundWide(float32(s[2]*scale))
	}
}

func roundWide(v float32) uint16 {
	switch {
	case v <= 0:
		return 0
	case v >= 0xffff:
		return 0xffff
	}
	return uint16(v + 0.5)
}

// halve is resample for the usual case, in which both sides are even.
func (f Filter) halve(src rows, put func(y int, row []uint16)) {
	parallel.Rows(f.Threads, src.height/2, 2*src.width, func(from, to int) {
		upper, lower := make([]uint16, 4*src.width), make([]uint16, 4*src.width)
		out := make([]uint16, 2*src.width)
		for y := from; y < to; y++ {
			halveRows(out, src.get(2*y, upper), src.get(2*y+1, lower), f.Opacity)
			put(y, out)
		}
	})
}

func halveRows(dst, upper, lower []uint16, opacity bool) {
	for x := range len(dst) / 4 {
		d, u, l := (*[4]uint16)(dst[4*x:]), (*[8]uint16)(upper[8*x:]), (*[8]uint16)(lower[8*x:])
		a0, a1, a2, a3 := uint64(u[3]), uint64(u[7]), uint64(l[3]), uint64(l[7])
		total := a0 + a1 + a2 + a3
		if !opacity || a0 == a1 && a1 == a2 && a2 == a3 {
			d[0] = uint16((uint32(u[0]) + uint32(u[4]) + uint32(l[0]) + uint32(l[4]) + 2) / 4)
			d[1] = uint16((uint32(u[1]) + uint32(u[5]) + uint32(l[1]) + uint32(l[5]) + 2) / 4)
			d[2] = uint16((uint32(u[2]) + uint32(u[6]) + uint32(l[2]) + uint32(l[6]) + 2) / 4)
			d[3] = uint16((total + 2) / 4)
			continue
		}
		for c := range 3 {
			d[c] = uint16((uint64(u[c])*a0 + uint64(u[c+4])*a1 + uint64(l[c])*a2 + uint64(l[c+4])*a3 + total/2) / total)
		}
		d[3] = uint16(max((total+2)/4, 1)) // as in store
	}
}
