package astc

const (
	blockBytes = 16
	maxWeights = 64 // in both planes together
	maxValues  = 18 // colour values in all partitions together
	voidExtent = 0x1fc
)

// A size is the width and height of a footprint or of a weight grid.
type size struct{ w, h int }

func (s size) area() int { return s.w * s.h }

// A blockMode is what the first eleven bits of a block say of its weights.
type blockMode struct {
	grid   size
	planes int
	quant  quant
}

func (m blockMode) weights() int    { return m.grid.area() * m.planes }
func (m blockMode) weightBits() int { return m.quant.size(m.weights()) }

// parseBlockMode reports false for a mode that is reserved or that the
// footprint cannot hold.
func parseBlockMode(v int, footprint size) (blockMode, bool) {
	a, b := v>>5&3, v>>7&3
	precise, dual := v>>9&1, v>>10&1
	r := v & 3
	var grid size
	if r != 0 {
		grid = [...]size{{b + 4, a + 2}, {b + 8, a + 2}, {a + 2, b + 8}, {a + 2, b + 6}}[v>>2&3]
		if v>>2&3 == 3 && b >= 2 {
			grid = size{b, a + 2}
		}
	} else {
		r = v >> 2 & 3
		if r == 0 || b == 3 && a >= 2 {
			return blockMode{}, false
		}
		grid = [...]size{{12, a + 2}, {a + 2, 12}, {a + 6, v>>9&3 + 6}, {6 + 4*a, 10 - 4*a}}[b]
		if b == 2 {
			precise, dual = 0, 0
		}
	}
	m := blockMode{grid, 1 + dual, quant(r<<1 + v>>4&1 - 2 + 6*precise)}
	return m, grid.w <= footprint.w && grid.h <= footprint.h &&
		m.weights() <= maxWeights && m.weightBits() >= 24 && m.weightBits() <= 96
}

// colourStart returns the bit at which a block's colour values begin.
func colourStart(partitions int) int {
	if partitions == 1 {
		return 17
	}
	return 29
}

// A tap is a grid point's share of a texel's weight, in sixteenths.
type tap struct{ point, share int }

// gridPosition returns where texel i of n lies along a grid of the given number
// of points, in sixteenths of the distance between them.
func gridPosition(i, n, points int) int {
	return ((1024+n/2)/(n-1)*i*(points-1) + 32) >> 6
}

// infill returns the grid points from which a texel's weight is interpolated.
func infill(footprint, grid size, x, y int) [4]tap {
	gx, gy := gridPosition(x, footprint.w, grid.w), gridPosition(y, footprint.h, grid.h)
	fx, fy := gx&15, gy&15
	first, both := gy>>4*grid.w+gx>>4, (fx*fy+8)>>4
	taps := [4]tap{
		{first, 16 - fx - fy + both}, {first + 1, fx - both},
		{first + grid.w, fy - both}, {first + grid.w + 1, both},
	}
	for i := range taps {
		if taps[i].share == 0 {
			taps[i].point = first // it may lie off the grid
		}
	}
	return taps
}

// A pattern assigns texels to partitions: each partition has a sawtooth ramp
// over the block, and a texel belongs to the one that is highest there.
type pattern struct {
	partitions int
	ramps      [4]struct{ dx, dy, start uint32 }
}

func newPattern(footprint size, partitions, seed int) pattern {
	r := uint32(seed + (partitions-1)*1024)
	r ^= r >> 15
	r *= 0xeede0891
	r ^= r >> 5
	r += r << 16
	r ^= r >> 7
	r ^= r >> 3
	r ^= r << 6
	r ^= r >> 17

	shiftX, shiftY := 5, 5
	if partitions == 3 {
		shiftX = 6
	}
	if seed&2 != 0 {
		shiftY = 4
	}
	if seed&1 != 0 {
		shiftX, shiftY = shiftY, shiftX
	}
	scale := uint32(1)
	if footprint.area() < 31 {
		scale = 2
	}
	p := pattern{partitions: partitions}
	for i := range partitions {
		x, y := r>>(8*i)&15, r>>(8*i+4)&15
		p.ramps[i].dx = x * x >> shiftX * scale
		p.ramps[i].dy = y * y >> shiftY * scale
		p.ramps[i].start = r >> (14 - 4*i)
	}
	return p
}

func (p *pattern) at(x, y int) int {
	partition, highest := 0, uint32(0)
	for i, r := range p.ramps[:p.partitions] {
		if v := (r.dx*uint32(x) + r.dy*uint32(y) + r.start) & 63; v > highest {
			partition, highest = i, v
		}
	}
	return partition
}

// An endpointMode says how a partition's colour values make its two endpoints.
type endpointMode uint8

// The LDR endpoint modes. The numbers between them are HDR.
const (
	luma            endpointMode = 0
	lumaOffset      endpointMode = 1
	lumaAlpha       endpointMode = 4
	lumaAlphaOffset endpointMode = 5
	rgbScale        endpointMode = 6
	rgb             endpointMode = 8
	rgbOffset       endpointMode = 9
	rgbScaleAlpha   endpointMode = 10
	rgba            endpointMode = 12
	rgbaOffset      endpointMode = 13
)

func (m endpointMode) values() int { return int(m>>2)*2 + 2 }

type colour [4]int

// endpoints reports false for an HDR mode.
func (m endpointMode) endpoints(v [8]int) (lo, hi colour, ok bool) {
	switch m {
	case luma, lumaOffset, lumaAlpha, lumaAlphaOffset:
		if m == lumaOffset {
			v[0] = v[0]>>2 | v[1]&0xc0
			v[1] = v[0] + v[1]&0x3f
		}
		if m == lumaAlphaOffset {
			v[0], v[1] = baseAndOffset(v[0], v[1])
			v[2], v[3] = baseAndOffset(v[2], v[3])
			v[1], v[3] = v[0]+v[1], v[2]+v[3]
		}
		lo, hi = colour{v[0], v[0], v[0], v[2]}, colour{v[1], v[1], v[1], v[3]}
	case rgbScale, rgbScaleAlpha:
		lo, hi = colour{v[0] * v[3] >> 8, v[1] * v[3] >> 8, v[2] * v[3] >> 8, v[4]}, colour{v[0], v[1], v[2], v[5]}
	case rgb, rgbOffset, rgba, rgbaOffset:
		for c := range lo {
			lo[c], hi[c] = v[2*c], v[2*c+1]
			if m == rgbOffset || m == rgbaOffset {
				lo[c], hi[c] = baseAndOffset(lo[c], hi[c])
				hi[c] += lo[c]
			}
		}
		if hi[0]+hi[1]+hi[2] < lo[0]+lo[1]+lo[2] {
			lo, hi = hi.blueContracted(), lo.blueContracted()
		}
	default:
		return lo, hi, false
	}
	if m == luma || m == lumaOffset || m == rgbScale || m == rgb || m == rgbOffset {
		lo[3], hi[3] = 255, 255
	}
	for c := range lo {
		lo[c], hi[c] = min(max(lo[c], 0), 255), min(max(hi[c], 0), 255)
	}
	return lo, hi, true
}

// baseAndOffset reads an eight-bit base, whose top bit travels in b, and a
// signed six-bit offset.
func baseAndOffset(a, b int) (base, offset int) {
	return a>>1 | b&0x80, (b>>1&0x3f ^ 0x20) - 0x20
}

func (c colour) blueContracted() colour {
	return colour{(c[0] + c[2]) >> 1, (c[1] + c[2]) >> 1, c[2], c[3]}
}
