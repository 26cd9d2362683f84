package main

import (
	"fmt"
	"math"
)

const sampleRate = 22050

// sound is samples, interleaved where there are two channels.
type sound struct {
	samples  []float64
	channels int
	// loopFrom is the frame to go back to after the last, or 0 for no loop.
	loopFrom int
}

func addSounds(out files) {
	out["music/chimes.wav"] = chimes().wav()
	out["levels/sounds/wind.wav"] = wind().wav()
	for i, name := range []string{"warbler", "finch"} {
		out["levels/sounds/birds/"+name+".wav"] = birdsong(uint64(90+i), 2400+1100*float64(i)).wav()
	}
	for i := range 3 {
		out[fmt.Sprintf("levels/sounds/steps/gravel_%d.wav", i+1)] = footstep(uint64(95 + i)).wav()
	}
	for i, name := range []string{"hello", "toadstools", "farewell"} {
		out["levels/voice/"+name+".wav"] = mumble(uint64(100+i), 7+2*i).wav()
		out["levels/voice/fr/"+name+".wav"] = mumble(uint64(110+i), 4+i).wav()
	}
}

func frames(seconds float64) int { return int(seconds * sampleRate) }

// resonator is a state-variable band-pass filter.
type resonator struct{ low, band float64 }

func (r *resonator) filter(x, hertz, damping float64) float64 {
	f := 2 * sin(hertz/sampleRate/2)
	r.low += f * r.band
	r.band += f * (x - r.low - damping*r.band)
	return r.band
}

// wind fades in for a second, and then loops.
func wind() sound {
	intro, loop := frames(1), frames(4)
	s := sound{make([]float64, 2*(intro+loop)), 2, intro}
	for channel := range 2 {
		var howl, soften resonator
		var d dice
		// Noise and gusts both repeat with the loop, and the filters have
		// forgotten their start before it begins, so it has no seam.
		for i := range intro + loop {
			if i%loop == 0 {
				d = roll(uint64(88 + channel))
			}
			gust := noise(89).tile(fraction(i, loop)+0.04*float64(channel), 0, 3, 1, 3)
			x := soften.filter(howl.filter(d.around(1), 220+520*gust, 0.7), 600, 1.4)
			s.samples[2*i+channel] = x * (0.2 + gust) * smooth(0, 1, fraction(i, intro))
		}
	}
	return s
}

// chimes is a bar of bells that plays twice. The second loops, since it starts
// with the first's ringing in it, as it ends with its own.
func chimes() sound {
	notes, beat := []float64{440, 660, 587, 880, 784, 660, 523, 587}, frames(0.25)
	bar := len(notes) * beat
	s := sound{make([]float64, 2*2*bar), 2, bar}
	for k := range 2 * len(notes) {
		hertz, right := notes[k%len(notes)], 0.3+0.4*float64(k%2)
		for i := range min(bar, 2*bar-k*beat) {
			t := fraction(i, sampleRate)
			x := smooth(0, 0.004, t) * (1 - fraction(i, bar)) * (sin(hertz*t)*decay(3*t) + 0.3*sin(2.76*hertz*t)*decay(7*t))
			s.samples[2*(k*beat+i)] += x * (1 - right)
			s.samples[2*(k*beat+i)+1] += x * right
		}
	}
	return s
}

// birdsong is three phrases, each a gliding note said several times.
func birdsong(seed uint64, hertz float64) sound {
	d, s, phase := roll(seed), sound{channels: 1}, 0.0
	for range 3 {
		pitch, glide, n := hertz*d.between(0.85, 1.25), d.around(0.4), frames(d.between(0.05, 0.13))
		for range 3 + d.IntN(3) {
			for i := range n {
				t := fraction(i, n)
				phase += pitch * (1 + glide*t + 0.04*sin(4*t)) / sampleRate
				s.samples = append(s.samples, sin(t/2)*sin(t/2)*sin(phase))
			}
			s.samples = append(s.samples, make([]float64, frames(0.04))...)
			pitch *= 0.98
		}
	}
	return s
}

// footstep is a thud, and the crunch of heel and toe.
func footstep(seed uint64) sound {
	d, s := roll(seed), sound{make([]float64, frames(0.35)), 1, 0}
	var grit resonator
	toe := d.between(0.08, 0.12)
	for i := range s.samples {
		t := fraction(i, sampleRate)
		press := smooth(0, 0.006, t)*decay(28*t) + 0.6*decay(40*math.Abs(t-toe))
		crackle := d.around(1) * d.Float64() * d.Float64()
		s.samples[i] = press*grit.filter(crackle, 1900, 1) + 0.3*sin(75*t)*decay(45*t)
	}
	return s
}

// mumble is wordless speech: a buzz through the two formants of each vowel.
func mumble(seed uint64, syllables int) sound {
	vowels := [][2]float64{{730, 1090}, {530, 1840}, {300, 2200}, {570, 840}, {320, 870}}
	d, s, phase := roll(seed), sound{channels: 1}, 0.0
	var first, second resonator
	for k := range syllables {
		vowel, n := vowels[d.IntN(len(vowels))], frames(d.between(0.09, 0.18))
		pitch := d.between(135, 170) - 30*fraction(k, syllables)
		for i := range n {
			t := fraction(i, n)
			phase += pitch * (1 - 0.08*t) / sampleRate
			buzz := phase - math.Floor(phase) - 0.5
			s.samples = append(s.samples, sin(t/2)*(first.filter(buzz, vowel[0], 0.15)+0.6*second.filter(buzz, vowel[1], 0.1)))
		}
	}
	return s
}

// wav returns a 16-bit file that peaks at half of full scale.
func (s sound) wav() []byte {
	peak := 0.0
	for _, x := range s.samples {
		peak = max(peak, math.Abs(x))
	}
	pcm := make([]int16, len(s.samples))
	for i, x := range s.samples {
		pcm[i] = int16(math.Round(x / peak * (1 << 14)))
	}
	chunk := func(id string, values ...any) []byte {
		body := pack(values...)
		return pack(id, uint32(len(body)), body)
	}
	frameSize := 2 * s.channels
	body := pack("WAVE",
		chunk("fmt ", uint16(1), uint16(s.channels), uint32(sampleRate), uint32(sampleRate*frameSize), uint16(frameSize), uint16(16)),
		chunk("data", pcm))
	if s.loopFrom > 0 {
		// A sampler's header with the period in nanoseconds, middle C and one
		// loop; then that loop, whose end is its last frame.
		header := [9]uint32{2: 1_000_000_000 / sampleRate, 3: 60, 7: 1}
		loop := [6]uint32{2: uint32(s.loopFrom), 3: uint32(len(pcm)/s.channels - 1)}
		body = append(body, chunk("smpl", header, loop)...)
	}
	return chunk("RIFF", body)
}
