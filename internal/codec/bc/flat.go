package bc

import "sync"

// flatEnds gives, for each channel and value, the two ends whose colour a third of the
// way from the first is nearest, as the first word of a colour part. It is filled by
// makeFlatEnds, so that a build which needs no BC1 does not pay for it.
var flatEnds [3][256]uint32

var makeFlatEnds = sync.OnceFunc(func() {
	for c, f := range fields {
		for v := range flatEnds[c] {
			a, b := nearestThird(v, f.bits)
			flatEnds[c][v] = uint32(a|b<<16) << f.shift
		}
	}
})

// nearestThird weighs the ways in which decoders take a third: exactly, rounding down,
// and with 8-bit weights from either end. GPUs may stray by 3% of the distance between
// the ends, so those stay close.
func nearestThird(v, bits int) (first, second int) {
	const reach = 4
	least, top := 1<<30, 1<<bits-1
	for i := max(v*top/255-reach, 0); i <= min(v*top/255+reach, top); i++ {
		for j := max(i-2*reach, 0); j <= min(i+2*reach, top); j++ {
			a, b := widen(i, bits), widen(j, bits)
			cost := max(a-b, b-a)
			for _, thirds := range [...]int{2*a + b, (2*a + b) / 3 * 3, 3 * (a + (b-a)*85>>8), 3 * (b + (a-b)*170>>8)} {
				cost += 8 * (thirds - 3*v) * (thirds - 3*v)
			}
			if cost < least {
				least, first, second = cost, i, j
			}
		}
	}
	return first, second
}

func flatColour(texel uint32) uint64 {
	ends := flatEnds[0][byte(texel)] | flatEnds[1][byte(texel>>8)] | flatEnds[2][byte(texel>>16)]
	// The first end must be the greater, or BC1 has three colours. If they are equal,
	// its third is that same colour.
	if uint16(ends) < uint16(ends>>16) {
		return 0xffffffff<<32 | uint64(ends<<16|ends>>16)
	}
	return 0xaaaaaaaa<<32 | uint64(ends)
}
