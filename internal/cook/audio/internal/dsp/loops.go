package dsp

import "slices"

// Loop is a run of frames that repeats. It is not empty, and lies within its sound.
type Loop struct {
	Start, End  int64 // End is one past the last frame
	Alternating bool  // it plays forward and backward in turn
}

// A span is a part of the result between two loop points, which has a ratio of its own.
type span struct {
	start, end int64 // in the result
	source     int64 // the frame that start stands for
	from, to   int64 // the ratio

	// What a listener hears before and after these loops takes the place of what the
	// file has there. Without one there is the file, and then silence.
	before, after *Loop
}

// maxSeamless bounds the converters. Further loops are moved, and no more.
const maxSeamless = 64

// cut returns the result's spans, of which there is at least one, and its loops.
func cut(s Signal, rate int, loops []Loop) ([]span, []Loop) {
	convert := func(frames int64) int64 { return scale(frames, int64(s.Rate), int64(rate)) }
	seamless := slices.Clone(loops[:min(len(loops), maxSeamless)])
	points := []int64{0, s.Frames}
	for _, l := range seamless {
		points = append(points, l.Start, l.End)
	}
	slices.Sort(points)
	points = slices.Compact(points)

	// A loop's length is its pitch, so that is rounded, and its end follows.
	places := map[int64]int64{}
	var spans []span
	for i, end := range points[1:] {
		p := span{source: points[i], start: places[points[i]], end: convert(end)}
		least := p.start
		for j, l := range slices.Backward(seamless) {
			if l.End == end {
				p.end, least = places[l.Start]+convert(l.End-l.Start), max(least, places[l.Start]+1)
			}
			if l.End >= end && (p.after == nil || l.End <= p.after.End) {
				p.after = &seamless[j]
			}
			if l.Start <= p.source && l.End >= end && (p.before == nil || l.Start >= p.before.Start) {
				p.before = &seamless[j]
			}
		}
		p.end = max(p.end, least)
		p.from, p.to = end-p.source, p.end-p.start
		if p.after == nil || p.from > 2*maxReduction*p.to {
			p.from, p.to = int64(s.Rate), int64(rate)
		}
		places[end] = p.end
		spans = append(spans, p)
	}
	if spans == nil {
		return []span{{}}, nil
	}
	last := &spans[len(spans)-1]
	last.end = max(last.end, 1)

	moved := slices.Clone(loops)
	for i := range moved {
		l := &moved[i]
		if i < maxSeamless {
			l.Start, l.End = places[l.Start], places[l.End]
		} else {
			l.Start = min(convert(l.Start), last.end-1)
			l.End = min(max(convert(l.End), l.Start+1), last.end)
		}
	}
	return spans, moved
}

// read fills dst from any frame on, as the source sounds around the span.
func (p span) read(s Signal, dst []float32, frame int64) error {
	first, end := int64(0), s.Frames
	if p.before != nil {
		first = p.before.Start
	}
	if p.after != nil {
		end = p.after.End
	}
	channels := int64(s.Channels)
	frames := int64(len(dst)) / channels
	head, tail := min(max(first-frame, 0), frames), min(max(end-frame, 0), frames)
	if err := p.before.repeat(s, dst[:head*channels], frame); err != nil {
		return err
	}
	if head < tail {
		if err := s.Read(dst[head*channels:tail*channels], frame+head); err != nil {
			return err
		}
	}
	return p.after.repeat(s, dst[tail*channels:], frame+tail)
}

// repeat fills dst from any frame on, as if the loop had always played and always will.
func (l *Loop) repeat(s Signal, dst []float32, frame int64) error {
	if l == nil {
		clear(dst)
		return nil
	}
	channels, length := int64(s.Channels), l.End-l.Start
	period := length
	if l.Alternating {
		period *= 2
	}
	once := min(int64(len(dst))/channels, period)
	for done := int64(0); done < once; {
		phase := ((frame+done-l.Start)%period + period) % period
		n := min(once-done, length-phase%length)
		run, first := dst[done*channels:(done+n)*channels], l.Start+phase
		if phase >= length {
			first = l.Start + period - phase - n
		}
		if err := s.Read(run, first); err != nil {
			return err
		}
		if phase >= length {
			slices.Reverse(run)
			for samples := range slices.Chunk(run, s.Channels) {
				slices.Reverse(samples)
			}
		}
		done += n
	}
	for n := int(once * channels); n < len(dst); {
		n += copy(dst[n:], dst[:n])
	}
	return nil
}
