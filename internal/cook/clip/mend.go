package clip

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// Mend makes a track's times rise and its rotations unit and continuous, in
// place. It says what it did where an artist should know, and returns an error
// where the keys have no clear meaning. The lengths must agree already.
func Mend(t *cooked.Track, warn func(text string)) error {
	c := curveOf(t)
	if k := slices.IndexFunc(c.times, notFinite); k >= 0 {
		return fmt.Errorf("the time of key %d is %v", k, c.times[k])
	}
	if c.interpolation == cooked.InterpolationCubic && slices.IsSorted(c.times) {
		// Nothing reads the two outermost tangents, so exporters leave anything there.
		clear(c.values[:c.width])
		clear(c.values[len(c.values)-c.width:])
	}
	if i := slices.IndexFunc(c.values, notFinite); i >= 0 {
		return fmt.Errorf("key %d, at %v s, holds %v", i/c.stride, c.times[i/c.stride], c.values[i])
	}
	if c.rotation {
		if err := c.normalize(warn); err != nil {
			return err
		}
	}
	if !slices.IsSorted(c.times) {
		warn("its keys are out of order, and are sorted by time")
		c.sort()
	}
	if c.rotation {
		c.align(warn)
	}
	if c.separate() {
		warn("two of its keys have the same time, and are taken as a jump from the first to the last")
		if c.rotation {
			c.align(warn) // keys may have new neighbours
		}
	}
	t.Times.Items, t.Values.Items = c.times, c.values
	return nil
}

func notFinite(v float32) bool { return v-v != 0 }

func (c *curve) normalize(warn func(string)) error {
	warned := false
	for k := range c.times {
		length := math.Sqrt(dot(c.value(k), c.value(k)))
		switch off := math.Abs(length - 1); {
		case length < 1e-6:
			return fmt.Errorf("key %d, at %v s, is a quaternion of length 0, which is no rotation", k, c.times[k])
		case off < 2e-7: // as near as floats get
			continue
		case off > 0.02 && !warned: // more than 8-bit quantization explains
			warn(fmt.Sprintf("key %d is a quaternion of length %.3g, and is brought to length 1", k, length))
			warned = true
		}
		key := c.key(k)
		for i, v := range key {
			if key[i] = vec.Round(float64(v) / length); notFinite(key[i]) {
				return fmt.Errorf("key %d, at %v s, has a tangent that is too large", k, c.times[k])
			}
		}
	}
	return nil
}

// align gives each quaternion the sign that is nearer to the one before. Only a
// cubic can tell the difference: it may mean to go the long way round, so it is
// changed only where it would pass so near to zero that it spins wildly.
func (c *curve) align(warn func(string)) {
	cubic, flipped, warned := c.interpolation == cooked.InterpolationCubic, false, false
	for k := 1; k < len(c.times); k++ {
		d := dot(c.value(k-1), c.value(k))
		if flipped {
			d = -d // as the source has it
		}
		if d < 0 && (!cubic || d < -0.9) {
			flipped = !flipped
			if cubic && !warned {
				warn(fmt.Sprintf("its quaternion changes sign at %v s, where the curve would spin a full turn; the sign is changed back", c.times[k]))
				warned = true
			}
		}
		if flipped {
			key := c.key(k)
			for i, v := range key {
				key[i] = 0 - v
			}
		}
	}
}

func (c *curve) sort() {
	order := make([]int, len(c.times))
	for k := range order {
		order[k] = k
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(c.times[a], c.times[b]), a-b) })
	times, values := make([]float32, 0, len(c.times)), make([]float32, 0, len(c.values))
	for _, k := range order {
		times, values = append(times, c.times[k]), append(values, c.key(k)...)
	}
	c.times, c.values = times, values
}

// separate turns keys at one time into a jump, by moving the first of them back
// as little as a float can. It reports whether any such keys differed.
func (c *curve) separate() (jumped bool) {
	kept := 0
	keep := func(time float32, k int) {
		copy(c.key(kept), c.key(k))
		c.times[kept] = time
		kept++
	}
	for first := 0; first < len(c.times); {
		time, last := c.times[first], first
		for last+1 < len(c.times) && c.times[last+1] == time {
			last++
		}
		if last > first && !slices.Equal(c.value(first), c.value(last)) {
			jumped = true
			before := math.Nextafter32(time, -math.MaxFloat32)
			if time != 0 && before < time && (kept == 0 || c.times[kept-1] < before) {
				keep(before, first)
			}
		} else {
			copy(c.key(last), c.key(first)[:c.offset]) // the curve arrives by the first one's tangent
		}
		keep(time, last)
		first = last + 1
	}
	c.times, c.values = c.times[:kept], c.values[:kept*c.stride]
	return jumped
}
