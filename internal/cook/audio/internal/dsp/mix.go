package dsp

import (
	"math"
	"math/bits"
)

// The speakers, in the order of WAV's mask and of a frame's samples.
const (
	left uint32 = 1 << iota
	right
	centre
	lowFrequency
	backLeft
	backRight
	leftOfCentre
	rightOfCentre
	backCentre
	sideLeft
	sideRight
	topCentre
	topLeft
	topFront
	topRight
	topBackLeft
	topBack
	topBackRight

	allSpeakers = topBackRight<<1 - 1
	front       = left | right
	back        = backLeft | backRight
	sides       = sideLeft | sideRight
)

// usualMasks has the layout that FLAC, and custom, gives each count of channels.
var usualMasks = map[int]uint32{
	1: centre,
	2: front,
	3: front | centre,
	4: front | back,
	5: front | centre | back,
	6: front | centre | lowFrequency | back,
	7: front | centre | lowFrequency | backCentre | sides,
	8: front | centre | lowFrequency | back | sides,
}

// speakers returns each channel's speaker, or nil if they are not known.
func speakers(channels int, mask uint32) []uint32 {
	mask &= allSpeakers
	if channels <= 2 || bits.OnesCount32(mask) < channels {
		mask = usualMasks[channels]
	}
	var all []uint32
	for ; mask != 0 && len(all) < channels; mask &= mask - 1 {
		all = append(all, mask&-mask)
	}
	return all
}

const halfPower = math.Sqrt2 / 2

// A fold sends a speaker's sound to each of some others.
type fold struct {
	to   uint32
	gain float64
}

// folds says where a speaker goes in a layout that lacks it: by the first fold
// whose speakers are all there, or else by the last and onward. For 5.1 they come
// to the coefficients of ITU-R BS.775, which drops the low-frequency channel.
var folds = map[uint32][]fold{
	left:          {{centre, halfPower}},
	right:         {{centre, halfPower}},
	centre:        {{front, halfPower}},
	backLeft:      {{sideLeft, 1}, {left, halfPower}},
	backRight:     {{sideRight, 1}, {right, halfPower}},
	sideLeft:      {{backLeft, 1}, {left, halfPower}},
	sideRight:     {{backRight, 1}, {right, halfPower}},
	backCentre:    {{back, halfPower}},
	leftOfCentre:  {{left, 1}},
	rightOfCentre: {{right, 1}},
	topCentre:     {{centre, halfPower}},
	topLeft:       {{left, halfPower}},
	topFront:      {{centre, halfPower}},
	topRight:      {{right, halfPower}},
	topBackLeft:   {{backLeft, halfPower}},
	topBack:       {{backCentre, halfPower}},
	topBackRight:  {{backRight, halfPower}},
}

// share returns how much of a speaker's sound reaches another, in a layout.
func share(from, to, layout uint32) float64 {
	if from == to {
		return 1
	}
	if from&layout != 0 {
		return 0
	}
	var f fold
	for _, f = range folds[from] {
		if f.to&^layout == 0 {
			break
		}
	}
	sum := 0.0
	for rest := f.to; rest != 0; rest &= rest - 1 {
		sum += float64(f.gain * share(rest&-rest, to, layout))
	}
	return sum
}

// A term is one source channel's part in a mixed one.
type term struct {
	channel int
	gain    float64
}

// mixTerms returns each mixed channel's terms, and the mask of the mix.
func mixTerms(s Signal, channels int) ([][]term, uint32) {
	from, to := speakers(s.Channels, s.Mask), speakers(channels, 0)
	rows, mask := make([][]term, channels), usualMasks[channels]
	if from == nil || to == nil {
		mask = 0
		for i := range max(s.Channels, channels) {
			rows[i%channels] = append(rows[i%channels], term{i % s.Channels, 1})
		}
	} else {
		for i := range to {
			for j := range from {
				if gain := share(from[j], to[i], mask); gain > 0 {
					rows[i] = append(rows[i], term{j, gain})
				}
			}
		}
	}
	loudest := 0.0
	for _, row := range rows {
		sum := 0.0
		for _, t := range row {
			sum += t.gain
		}
		loudest = max(loudest, sum)
	}
	for _, row := range rows {
		for i := range row {
			row[i].gain /= loudest
		}
	}
	return rows, mask
}

// Mix returns s in the usual layout for so many channels. A speaker that the layout
// lacks is folded into its neighbours, one that s lacks is silent, and the whole is
// scaled so that full scale in every channel just does not clip. Where either has no
// layout, channels are dealt out in turn.
func Mix(s Signal, channels int) Signal {
	if channels == s.Channels {
		return s
	}
	rows, mask := mixTerms(s, channels)
	read := func(dst []float32, frame int64) error {
		pieceFrames := pieceSamples / s.Channels
		buffer := borrow(pieceSamples)
		defer buffers.Put(buffer)
		for len(dst) > 0 {
			n := min(pieceFrames, len(dst)/channels)
			src := (*buffer)[:n*s.Channels]
			if err := s.Read(src, frame); err != nil {
				return err
			}
			for c, row := range rows {
				for i := range n {
					sum := 0.0
					for _, t := range row {
						sum += float64(t.gain * float64(src[i*s.Channels+t.channel]))
					}
					dst[i*channels+c] = float32(sum)
				}
			}
			dst, frame = dst[n*channels:], frame+int64(n)
		}
		return nil
	}
	return Signal{Rate: s.Rate, Channels: channels, Mask: mask, Frames: s.Frames, Read: read}
}
