package etc

import "sync"

// A flatMode is a way to paint a block one colour: codes of some bits, plus an offset.
type flatMode struct {
	bits, offset int
	block        uint64 // all but the codes
	paint        bool   // in the T mode's second colour, not in halves
}

// A flatTable has each mode's nearest code and squared error for each value.
type flatTable struct {
	modes  []flatMode
	codes  [][256]uint8
	errors [256][]uint16
}

// everyIndex returns a block's low word with one index for all texels.
func everyIndex(index int) uint64 { return uint64(index>>1)*0xffff0000 | uint64(index&1)*0xffff }

var flatTables = sync.OnceValue(func() *flatTable {
	t := new(flatTable)
	for table, m := range modifiers {
		for index, offset := range [4]int{m[0], m[1], -m[0], -m[1]} {
			block := uint64(table<<5|table<<2)<<32 | everyIndex(index)
			t.modes = append(t.modes, flatMode{5, offset, block | 2<<32, false}, flatMode{4, offset, block, false})
		}
		block := uint64(4<<24|table>>1<<2|2|table&1) << 32
		d := distances[table]
		t.modes = append(t.modes, flatMode{4, d, block | everyIndex(1), true}, flatMode{4, -d, block | everyIndex(3), true})
	}
	t.modes = append(t.modes, flatMode{4, 0, (4<<24|2)<<32 | everyIndex(2), true})
	t.codes = make([][256]uint8, len(t.modes))
	for i, m := range t.modes {
		for v := range t.errors {
			code, err := nearestCode(v, m.bits, m.offset)
			t.codes[i][v], t.errors[v] = uint8(code), append(t.errors[v], uint16(err))
		}
	}
	return t
})

func nearestCode(v, bits, offset int) (code, err int) {
	top := 1<<bits - 1
	below := min(max((v-offset)*top/255, 0), top-1)
	miss := func(code int) int {
		d := min(max(widen(code, bits)+offset, 0), 255) - v
		return d * d
	}
	if miss(below+1) < miss(below) {
		return below + 1, miss(below + 1)
	}
	return below, miss(below)
}

// flatColours remembers the last flat block, since they come in runs.
type flatColours struct {
	texel uint32
	last  uint64 // never zero once it is set
}

func (f *flatColours) block(texel uint32) uint64 {
	if f.last == 0 || texel != f.texel {
		f.texel, f.last = texel, flatColour(rgb{int(texel & 255), int(texel >> 8 & 255), int(texel >> 16)})
	}
	return f.last
}

// flatColour returns the nearest block whose texels are all alike.
func flatColour(c rgb) uint64 {
	r, errR := nearestCode(c[0], 6, 0)
	g, errG := nearestCode(c[1], 7, 0)
	b, errB := nearestCode(c[2], 6, 0)
	t := flatTables()
	least, best := errR+errG+errB, -1
	greens, blues := t.errors[c[1]], t.errors[c[2]]
	for i, err := range t.errors[c[0]] {
		if sum := int(err) + int(greens[i]) + int(blues[i]); sum < least {
			least, best = sum, i
		}
	}
	if best < 0 {
		return flatPlane(uint64(r), uint64(g), uint64(b))
	}
	m := &t.modes[best]
	block := m.block
	for channel, v := range c {
		switch code := uint64(t.codes[best][v]); {
		case m.paint:
			block |= code << (44 - 4*channel)
		case m.bits == 5:
			block |= code << (59 - 8*channel)
		default:
			block |= code * 0x11 << (56 - 8*channel)
		}
	}
	return block
}

func flatPlane(r, g, b uint64) uint64 {
	block := r<<57 | g>>6<<56 | g&63<<49 | b>>5<<48 | b&24<<40 | b&7<<39 | r>>1<<34 | 2<<32 | r&1<<32 |
		g<<25 | b<<19 | r<<13 | g<<6 | b
	// The spare bits keep red and green in the differential range, and put blue out of it.
	block |= block & (1<<58 | 1<<50) << 5
	if b>>3&3+b>>1&3 > 3 {
		return block | 7<<45
	}
	return block | 1<<42
}

// flatChannel returns the EAC block of one value. In 11 bits a multiplier of zero gives
// steps of one, with which some table reaches the nearest value.
func flatChannel(texel uint32, p part) uint64 {
	const (
		everyTexel = 0o1111111111111111
		zeroStep   = 13<<48 | 4*everyTexel
	)
	v := uint64(texel&uint32(p)) >> (8 * p.channel())
	if p == alpha {
		return v<<56 | 1<<52 | zeroStep
	}
	return v<<56 | [8]uint64{
		14<<48 | 0*everyTexel, 13<<48 | 2*everyTexel, 13<<48 | 1*everyTexel, 13<<48 | 0*everyTexel,
		zeroStep, 13<<48 | 5*everyTexel, 13<<48 | 6*everyTexel, 14<<48 | 4*everyTexel,
	}[(v*2047+127)/255&7]
}
