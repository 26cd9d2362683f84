package astc

import "math"

func flatBlock(texel uint32) word {
	t := uint64(texel)
	spaced := t&0xff | t&0xff00<<8 | t&0xff0000<<16 | t&0xff000000<<24
	return word{math.MaxUint64&^0x3ff | voidExtent, spaced | spaced<<8}
}

func (t *tables) pack(enc *encoding) word {
	m := enc.mode
	// Both arrays leave room for the zeros that fill a sequence's last group.
	var weights [maxWeights + 4]uint8
	var values [maxValues + 4]uint8

	count, stored := t.grids[m.grid].area()*m.layout.planes(), &storedWeight[m.weights]
	for i, v := range enc.weights[:count] {
		weights[i] = stored[v]
	}
	var w word
	m.weights.write(&w, 0, weights[:count])
	w = w.reversed()

	partitions := m.layout.partitions()
	w.put(0, m.number|(partitions-1)<<11)
	a, b, end := int(enc.endpointModes[0]), int(enc.endpointModes[1]), 128-m.weights.size(count)
	switch {
	case partitions == 1:
		w.put(13, a)
	case m.mixed:
		// The base class is one that leaves both modes' classes at it or one over.
		class := min(a>>2, b>>2, 2)
		w.put(23, (class+1)|(a>>2-class)<<2|(b>>2-class)<<3|a&3<<4)
		w.put(end-mixedBits, b&3)
	default:
		w.put(25, a)
	}
	switch m.layout {
	case dualPlane:
		w.put(end-2, enc.choice)
	case twoPartitions:
		w.put(13, t.splits[enc.choice].seed)
	}

	count, stored = 0, &storedColour[m.colours]
	for i, v := range enc.values[:partitions] {
		for range enc.endpointModes[i].values() {
			values[count] = stored[uint8(v)]
			count, v = count+1, v>>8
		}
	}
	m.colours.write(&w, colourStart(partitions), values[:count])
	return w
}
