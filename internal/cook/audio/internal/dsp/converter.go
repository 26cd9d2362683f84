package dsp

import (
	"math"
	"math/bits"
	"sync"

	"github.com/abuild/abuild/internal/codec/lanes"
)

// A converter changes the rate by any fraction, with tables that do not grow with its
// terms. It cuts the result into blocks, and for each one
//
//  1. transforms the source's frames around it;
//  2. applies the low-pass filter, and shifts by the fraction of a frame at which the
//     block starts, so that every block has its frames at the same places;
//  3. transforms back to a grid at least twice as fine as the signal needs;
//  4. interpolates with a short window, whose droop step 2 has undone.
//
// A polyphase filter as steep has 250 taps, and needs a set for each phase.
type converter struct {
	from, to          int64 // frames of the source and of the result that last equally long
	margin, size      int   // source frames before a block's start, and in its transform
	forward, backward *transform
	bins              []bin
	points            []interpolation // one for each frame of a block
}

const (
	// The filter falls from 1 at passband, as a share of the lower Nyquist frequency,
	// to 0 at that frequency. Its slope is a Kaiser window, so its response to an
	// impulse is as good as over after reach frames of the lower rate.
	passband  = 0.94
	slopeBeta = 12
	reach     = 136

	// This suits 8 taps on a grid twice as fine as is needed.
	windowBeta = 18.64

	maxBlockFrames = 1 << 13
)

// transformSize returns how many frames of the source are transformed at a time.
func transformSize(step float64) int { return ceilPower(6 * reach * max(step, 2)) }

func ceilPower(x float64) int { return 1 << bits.Len(uint(math.Ceil(x))-1) }

// newConverter makes one whose result has at most this many frames.
func newConverter(from, to, frames int64) *converter {
	step := float64(from) / float64(to)
	c := &converter{from: from, to: to, margin: int(reach * max(step, 1)), size: transformSize(step)}
	nyquist := float64(c.size/2) / max(step, 1) // in bins
	gridSize := ceilPower(4 * nyquist)
	c.forward, c.backward = transformOf(c.size/2), transformOf(gridSize/2)
	c.designBins(nyquist, gridSize)

	c.points = make([]interpolation, min(int64(float64(c.size-2*c.margin)/step), maxBlockFrames, frames))
	for i := range c.points {
		place := float64((float64(c.margin) + float64(float64(i)*step)) * (float64(gridSize) / float64(c.size)))
		first := int(place) - taps/2 + 1
		c.points[i].first = int32(first)
		for t := range taps {
			// The grid is conjugated, which has negated its odd points.
			sign := float64(1 - (first+t)%2*2)
			c.points[i].weights[t] = float32(sign * kaiser(windowBeta, (place-float64(first+t))/(taps/2)))
		}
	}
	return c
}

func (c *converter) designBins(nyquist float64, gridSize int) {
	gains := lowPass(nyquist)
	c.bins = make([]bin, len(gains))
	order := c.backward.order
	for k, gain := range gains {
		x := math.Pi * taps * float64(k) / float64(gridSize)
		droop := taps * sinhOverX(windowBeta*windowBeta-float64(x*x))
		gain /= 2 * float64(c.size) * droop
		sin, cos := sinCos(float64(k) / float64(c.size))
		gridSin, gridCos := sinCos(float64(k) / float64(gridSize))
		c.bins[k] = bin{
			own:        factor{float32(gain * (1 - sin)), float32(gain * -cos)},
			mirror:     factor{float32(gain * (1 + sin)), float32(gain * cos)},
			toOwn:      factor{float32(1 - gridSin), float32(gridCos)},
			toMirror:   factor{float32(1 + gridSin), float32(-gridCos)},
			angle:      float32(2 * math.Pi * float64(k) / float64(c.size)),
			mirrorAt:   int32((c.size/2 - k) % (c.size / 2)),
			toOwnAt:    order[k],
			toMirrorAt: order[(len(order)-k)%len(order)],
		}
	}
}

// lowPass returns the filter's gain in each bin below the Nyquist frequency.
func lowPass(nyquist float64) []float64 {
	gains := make([]float64, int(math.Ceil(nyquist)))
	sum := 0.0
	for k := len(gains) - 1; k >= 0; k-- {
		// The slope is taken halfway to the next bin.
		if x := ((float64(k)+0.5)/nyquist - (1+passband)/2) / ((1 - passband) / 2); math.Abs(x) < 1 {
			sum += kaiser(slopeBeta, x)
		}
		gains[k] = sum
	}
	for k := range gains {
		gains[k] /= sum
	}
	return gains
}

// window returns the first source frame in a block's transform, and the fraction of a
// frame by which the block is late.
func (c *converter) window(block int64) (first int64, fraction float32) {
	high, low := bits.Mul64(uint64(block)*uint64(len(c.points)), uint64(c.from))
	whole, rest := bits.Div64(high, low, uint64(c.to))
	first, part := int64(whole), int64(rest)
	if 2*part > c.to {
		first, part = first+1, part-c.to
	}
	return first - int64(c.margin), float32(float64(part) / float64(c.to))
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// batchBlocks returns the fewest blocks whose channels fill whole groups.
func batchBlocks(channels int) int { return lanes.N / min(channels&-channels, lanes.N) }

// convert fills dst with the result from this frame on. It reads the source beyond both ends.
func (c *converter) convert(dst []float32, frame int64, channels int, read func([]float32, int64) error) error {
	s, samples := scratches.Get().(*scratch), borrow(0)
	defer scratches.Put(s)
	defer buffers.Put(samples)
	s.block, s.grid, s.out = resize(s.block, c.size/2), resize(s.grid, len(c.backward.order)), resize(s.out, len(c.points))

	blockFrames, end := int64(len(c.points)), frame+int64(len(dst)/channels)
	for block := frame / blockFrames; block*blockFrames < end; {
		blocks := min(int64(batchBlocks(channels)), (end-1)/blockFrames+1-block)
		origin, _ := c.window(block)
		last, _ := c.window(block + blocks - 1)
		*samples = resize(*samples, (int(last-origin)+c.size)*channels)
		if err := read(*samples, origin); err != nil {
			return err
		}
		for job, jobs := 0, int(blocks)*channels; job < jobs; job += lanes.N {
			s.group = group{}
			used := min(lanes.N, jobs-job)
			for lane := range used {
				first, fraction := c.window(block + int64((job+lane)/channels))
				s.first[lane], s.fraction[lane] = int32(int(first-origin)*channels+(job+lane)%channels), fraction
			}
			c.run(s, *samples, channels)
			for lane := range used {
				start := (block + int64((job+lane)/channels)) * blockFrames
				from, to := max(frame, start), min(end, start+blockFrames)
				scatter(dst[int(from-frame)*channels+(job+lane)%channels:], channels, s.out[from-start:to-start], lane)
			}
		}
		block += blocks
	}
	return nil
}

func (c *converter) run(s *scratch, samples []float32, channels int) {
	var stride lanes.I
	for lane := range stride {
		stride[lane] = int32(channels)
	}
	gather(&s.group, samples, &stride, c.forward.order, s.block)
	c.forward.run(s.block)
	clear(s.grid)
	filter(&s.group, c.bins, s.block, s.grid)
	c.backward.run(s.grid)
	interpolate(reals(s.grid), c.points, s.out)
}

func scatter(dst []float32, stride int, src []lanes.F, lane int) {
	for i := range src {
		dst[i*stride] = src[i][lane&(lanes.N-1)]
	}
}
