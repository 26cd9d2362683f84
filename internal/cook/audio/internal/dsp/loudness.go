package dsp

import (
	"cmp"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/parallel"
)

// Loudness is a sound's level by ITU-R BS.1770-4.
type Loudness struct {
	LUFS float64 // integrated over the whole sound
	Peak float64 // the greatest magnitude of a sample
}

// Silent reports whether all of the sound is under the gate of -70 LUFS.
func (l Loudness) Silent() bool { return math.IsInf(l.LUFS, -1) }

// Gain returns the factor that brings the sound to a target in LUFS, and the loudness
// that it reaches. That is less when it is limited by the peak meeting full scale.
// Silence is left as it is.
func (l Loudness) Gain(target float64) (gain, reached float64, limited bool) {
	if l.Silent() {
		return 1, l.LUFS, false
	}
	most := math.MaxInt16 / (fullScale * l.Peak)
	if loudest := l.LUFS + decibels(most*most); target > loudest {
		return most, loudest, true
	}
	return amplitude(target - l.LUFS), target, false
}

const (
	stepsPerBlock = 4 // a block is 400 ms, and one starts every step
	// Each run of steps starts its filters afresh a step early, which is 24 of their
	// time constants, so runs do not depend on each other.
	stepsPerRun = 64
	lufsOffset  = -0.691
	// The gates, as powers: -70 LUFS, and 10 LU under the mean of what passes that.
	absoluteGate = 1.1724653045822981e-7
	relativeGate = 0.1
)

// Measure reads the whole of s. A sound shorter than a block is one block.
func Measure(s Signal, threads int) (Loudness, error) {
	const leastStep = 64 // bounds the list of steps at absurd rates
	step := int64(max((s.Rate+5)/10, leastStep))
	energies := make([]float64, (s.Frames+step-1)/step)
	runs := (len(energies) + stepsPerRun - 1) / stepsPerRun
	peaks, errs := make([]float64, runs+1), make([]error, runs)
	parallel.For(threads, runs, func(run int) {
		m := newMeter(s)
		defer buffers.Put(m.buffer)
		first := run * stepsPerRun
		for i := max(first-1, 0); i < min(first+stepsPerRun, len(energies)) && errs[run] == nil; i++ {
			var energy float64
			energy, errs[run] = m.energy(int64(i)*step, min(int64(i+1)*step, s.Frames))
			if i >= first {
				energies[i] = energy
			}
		}
		peaks[run] = m.peak
	})
	if err := cmp.Or(errs...); err != nil {
		return Loudness{}, err
	}

	blocks := make([]float64, max(s.Frames/step-stepsPerBlock+1, 1))
	for i := range blocks {
		for _, energy := range energies[i:min(i+stepsPerBlock, len(energies))] {
			blocks[i] += energy / float64(min(stepsPerBlock*step, s.Frames))
		}
	}
	l := Loudness{LUFS: math.Inf(-1), Peak: slices.Max(peaks)}
	if mean := meanAbove(blocks, absoluteGate); mean > 0 {
		l.LUFS = lufsOffset + decibels(meanAbove(blocks, max(absoluteGate, mean*relativeGate)))
	}
	return l, nil
}

func meanAbove(powers []float64, gate float64) float64 {
	sum, n := 0.0, 0.0
	for _, p := range powers {
		if p > gate {
			sum, n = sum+p, n+1
		}
	}
	return sum / max(n, 1)
}

// A meter weights a signal's frames, which it is given in order.
type meter struct {
	s               Signal
	shelf, highPass biquad
	weights         []float64
	states          [][4]float64
	buffer          *[]float32
	peak            float64
}

func newMeter(s Signal) *meter {
	m := &meter{s: s, weights: slices.Repeat([]float64{1}, s.Channels), states: make([][4]float64, s.Channels), buffer: borrow(pieceSamples)}
	m.shelf, m.highPass = kWeighting(float64(s.Rate))
	for c, speaker := range speakers(s.Channels, s.Mask) {
		switch {
		case speaker == lowFrequency:
			m.weights[c] = 0
		case speaker&(back|sides|backCentre|topBackLeft|topBack|topBackRight) != 0:
			// A mask gives no angles, so all that is behind counts as surround, as in ffmpeg.
			m.weights[c] = 1.41
		}
	}
	return m
}

// energy returns the weighted sum of squares of these frames.
func (m *meter) energy(from, to int64) (float64, error) {
	channels, total := m.s.Channels, 0.0
	for pieceFrames := int64(pieceSamples / channels); from < to; from += pieceFrames {
		piece := (*m.buffer)[:int(min(pieceFrames, to-from))*channels]
		if err := m.s.Read(piece, from); err != nil {
			return 0, err
		}
		for c, weight := range m.weights {
			total += float64(weight * m.filter(piece[c:], &m.states[c]))
		}
	}
	return total, nil
}

// filter returns the energy of the channel that starts the piece.
func (m *meter) filter(piece []float32, state *[4]float64) (sum float64) {
	s0, s1, s2, s3, peak := state[0], state[1], state[2], state[3], m.peak
	for i := 0; i < len(piece); i += m.s.Channels {
		x := float64(piece[i])
		if a := math.Abs(x); a > peak {
			peak = a
		}
		x, s0, s1 = m.shelf.next(x, s0, s1)
		x, s2, s3 = m.highPass.next(x, s2, s3)
		sum += float64(x * x)
	}
	*state, m.peak = [4]float64{s0, s1, s2, s3}, peak
	for i, v := range state {
		if math.Abs(v) < 1e-30 { // silence would decay to denormals, which are slow
			state[i] = 0
		}
	}
	return sum
}

type biquad struct{ b0, b1, b2, a1, a2 float64 }

func (f *biquad) next(x, s0, s1 float64) (y, t0, t1 float64) {
	y = float64(f.b0*x) + s0
	return y, float64(f.b1*x) + s1 - float64(f.a1*y), float64(f.b2*x) - float64(f.a2*y)
}

// kWeighting returns the standard's two filters. It gives them for 48 kHz alone, and
// these are the analogue ones that yield its numbers there. A filter whose corner
// the rate cannot hold is left out.
func kWeighting(rate float64) (shelf, highPass biquad) {
	poles := func(corner, q float64) (f biquad, k, a0 float64) {
		sin, cos := sinCos(corner / rate / 2)
		k = sin / cos
		a0 = 1 + k/q + float64(k*k)
		return biquad{a1: 2 * (float64(k*k) - 1) / a0, a2: (1 - k/q + float64(k*k)) / a0}, k, a0
	}
	shelf, highPass = biquad{b0: 1}, biquad{b0: 1}
	if rate >= 4000 {
		const q, high, band = 0.7071752369554196, 1.5848647011308556, 1.2587209302325617
		var k, a0 float64
		shelf, k, a0 = poles(1681.974450955533, q)
		middle, square := band*k/q, float64(k*k)
		shelf.b0, shelf.b1, shelf.b2 = (high+middle+square)/a0, 2*(square-high)/a0, (high-middle+square)/a0
	}
	if rate >= 100 {
		highPass, _, _ = poles(38.13547087602444, 0.5003270373238773)
		highPass.b0, highPass.b1, highPass.b2 = 1, -2, 1
	}
	return shelf, highPass
}
