package main

import "math"

// reach bends a leg so that its foot is moved by offset from where it rests on the
// body, and is tipped by curl turns.
func (l leg) reach(p *pose, offset vec, curl float64) {
	upper, lower := l.knee.at.sub(l.hip.at), l.foot.at.sub(l.knee.at)
	goal := upper.add(lower).add(offset)
	a, b := upper.length(), lower.length()
	distance, dir := min(goal.length(), 0.999*(a+b)), goal.unit()
	along := (a*a - b*b + distance*distance) / (2 * distance)
	bend := sideways.cross(dir).unit()
	knee := dir.scale(along).step(bend, math.Copysign(math.Sqrt(a*a-along*along), sideways.cross(upper.add(lower)).dot(upper)))
	hip, shin := swing(upper, knee), swing(lower, dir.scale(distance).sub(knee))
	p.rotations[l.hip], p.rotations[l.knee] = hip, hip.inverse().after(shin)
	p.rotations[l.foot] = shin.inverse().after(turn(sideways, curl))
}

// wag sends a wave down the tail.
func (f *fox) wag(p *pose, phase, size, lift float64) {
	for i, b := range f.tail {
		p.rotations[b] = turn(up, size*sin(phase-0.14*float64(i))).after(turn(sideways, lift))
	}
}

// walk stays on the spot. A game that moves the fox at 0.42 m/s keeps its feet from
// sliding.
func (f *fox) walk(phase float64) pose {
	const stride, planted = 0.2, 0.6
	p := pose{shift: up.scale(-0.022 + 0.005*cos(2*phase)), rotations: map[*bone]quat{}, weights: []float64{0.3, 0}}
	for _, l := range f.legs {
		t := math.Mod(phase+2-l.beat, 1)
		foot, lift := vec{z: stride * (0.5 - t/planted)}, 0.0
		if t > planted {
			t = (t - planted) / (1 - planted)
			lift = sin(t / 2)
			foot = vec{0, 0.055 * lift, stride * (smooth(0, 1, t) - 0.5)}
		}
		l.reach(&p, foot.sub(p.shift), 0.11*lift)
	}
	p.rotations[f.neck] = turn(sideways, 0.05+0.006*sin(2*phase))
	p.rotations[f.head] = turn(up, 0.008*sin(phase)).after(turn(sideways, -0.035))
	f.wag(&p, phase, 0.022, 0.02)
	return p
}

// idle breathes, looks to each side, blinks and flicks an ear.
func (f *fox) idle(phase float64) pose {
	pulse := func(at, width float64) float64 { return smooth(width, 0, math.Abs(phase-at)) }
	breath := 0.5 - 0.5*cos(3*phase)
	p := pose{shift: up.scale(-0.004 * (1 - breath)), rotations: map[*bone]quat{}, weights: []float64{breath, pulse(0.5, 0.03)}}
	for _, l := range f.legs {
		l.reach(&p, p.shift.scale(-1), 0)
	}
	look := smooth(0.05, 0.2, phase) - 2*smooth(0.42, 0.6, phase) + smooth(0.8, 0.97, phase)
	p.rotations[f.neck] = turn(up, 0.05*look)
	p.rotations[f.head] = turn(up, 0.07*look).after(turn(vec{z: 1}, 0.035*pulse(0.3, 0.12)))
	p.rotations[f.ears[0]] = turn(vec{z: 1}, -0.07*pulse(0.7, 0.035))
	f.wag(&p, 2*phase, 0.035, 0)
	return p
}
