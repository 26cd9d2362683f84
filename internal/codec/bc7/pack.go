package bc7

import "encoding/binary"

// A bitWriter takes each field in at the top, so that after all 128 bits the first
// is at the bottom.
type bitWriter struct{ lo, hi uint64 }

// put adds the low n bits of v, where n is from 1 to 63.
func (w bitWriter) put(v uint64, n uint) bitWriter {
	return bitWriter{w.lo>>(n&63) | w.hi<<(-n&63), w.hi>>(n&63) | v<<(-n&63)}
}

func (w bitWriter) store(dst []byte) {
	binary.LittleEndian.PutUint64(dst, w.lo)
	binary.LittleEndian.PutUint64(dst[8:], w.hi)
}

// indexMasks widens each bit of a byte to a whole index of 2, 3 or 4 bits.
var indexMasks = func() (masks [5][256]uint32) {
	for width := 2; width < len(masks); width++ {
		for set := range 256 {
			for t := range 8 {
				masks[width][set] |= uint32(set>>t&1) * (1<<width - 1) << (t * width)
			}
		}
	}
	return masks
}()

// oriented returns one lane's line, reversed if its anchor's index has the top bit set.
func (l *line) oriented(lane int, width uint, mask uint16, anchor uint8) (from, to, indices uint64) {
	from, to = uint64(uint32(l.ends[0][lane])), uint64(uint32(l.ends[1][lane]))
	half := 8 * width & 63
	indices = uint64(uint32(l.indices[0][lane])) | uint64(uint32(l.indices[1][lane]))<<half
	// Half of all lines are reversed, which no branch would predict.
	reverse := -(indices >> (((uint(anchor)+1)*width - 1) & 63) & 1)
	swap := (from ^ to) & reverse
	subset := uint64(indexMasks[width][mask&255]) | uint64(indexMasks[width][mask>>8])<<half
	return from ^ swap, to ^ swap, indices ^ subset&reverse
}

// dropAnchor removes the top bit of one texel's index.
func dropAnchor(indices uint64, width uint, anchor uint8) uint64 {
	below := uint64(1)<<(((uint(anchor)+1)*width-1)&63) - 1
	return indices&below | indices>>1&^below
}

func (c *candidate) pack(dst []byte, lane int, opaque bool) {
	mode, field := uint(c.choice[lane]>>modeShift), uint(c.choice[lane]&(1<<modeShift-1))
	if mode == 6 {
		c.lines[0].packWhole(lane, opaque).store(dst)
		return
	}
	l := &layouts[mode]
	w := bitWriter{}.put(uint64(field<<1|1)<<mode, mode+1+l.partition+l.rotation+l.selector)
	if l.rotation > 0 {
		c.packSeparate(w, l, lane, field).store(dst)
		return
	}
	part := &partitions[l.subsets][field]
	var all [6]uint64
	ends := all[:2*l.subsets]
	var indices uint64
	for s := range l.subsets {
		from, to, own := c.lines[s].oriented(lane, l.index, part.masks[s], part.anchors[s])
		ends[2*s], ends[2*s+1], indices = from, to, indices|own
	}
	for shift := min(l.pBits, 1); shift < 24+l.alpha; shift += 8 {
		for _, end := range ends {
			w = w.put(end>>(shift&63), l.colour)
		}
	}
	for e := 0; l.pBits > 0 && e < len(ends); e += 3 - int(l.pBits) {
		w = w.put(ends[e], 1)
	}
	for _, anchor := range [2]uint8{max(part.anchors[1], part.anchors[2]), min(part.anchors[1], part.anchors[2])} {
		if anchor > 0 {
			indices = dropAnchor(indices, l.index, anchor)
		}
	}
	w.put(dropAnchor(indices, l.index, 0), texelsPer*l.index-uint(l.subsets)).store(dst)
}

// packWhole is pack for mode 6, which most blocks have, with the widths as constants.
func (l *line) packWhole(lane int, opaque bool) bitWriter {
	from, to, indices := l.oriented(lane, 4, 0xffff, 0)
	if opaque {
		from, to = from|255<<24, to|255<<24
	}
	field := func(channel uint) uint64 {
		return (from>>(8*channel+1)&127 | to>>(8*channel+1)&127<<7) << (7 + 14*channel)
	}
	return bitWriter{1<<6 | field(0) | field(1) | field(2) | field(3) | from<<63, to&1 | dropAnchor(indices, 4, 0)<<1}
}

// rotatedOrder gives, by rotation, where the rotate kernel put the channel that each
// of the colour fields holds.
var rotatedOrder = [4][3]uint{{0, 1, 2}, {2, 1, 0}, {0, 2, 1}, {0, 1, 2}}

func (c *candidate) packSeparate(w bitWriter, l *layout, lane int, field uint) bitWriter {
	selector := field >> 2 & 1
	widths := [2]uint{l.index, l.secondIndex}
	var indices [2]uint64
	var from, to uint64
	from, to, indices[selector] = c.lines[0].oriented(lane, widths[selector], 0xffff, 0)
	for _, channel := range rotatedOrder[field&3] {
		w = w.put(from>>(8*channel&63), l.colour).put(to>>(8*channel&63), l.colour)
	}
	from, to, indices[1-selector] = c.lines[1].oriented(lane, widths[1-selector], 0xffff, 0)
	w = w.put(from, l.alpha).put(to, l.alpha)
	for i, width := range widths {
		w = w.put(dropAnchor(indices[i], width, 0), texelsPer*width-1)
	}
	return w
}

// flatEnds gives for each value two 7-bit endpoints that have it at index 1 of 4.
var flatEnds = func() (ends [256]uint16) {
	for from := range uint(128) {
		for to := max(from, 2) - 2; to <= min(from+2, 127); to++ {
			ends[interpolate(widen(from, 7), widen(to, 7), 1, 2)] = uint16(from | to<<7)
		}
	}
	return ends
}()

// packFlat writes a block of one colour in mode 5, which can hold any exactly.
func packFlat(dst []byte, rgba uint32) {
	w := bitWriter{}.put(1<<5, 8)
	w = w.put(uint64(flatEnds[byte(rgba)]), 14).put(uint64(flatEnds[byte(rgba>>8)]), 14).put(uint64(flatEnds[byte(rgba>>16)]), 14)
	w.put(uint64(rgba>>24)*0x101, 16).put(dropAnchor(0x55555555, 2, 0), 31).put(0, 31).store(dst)
}
