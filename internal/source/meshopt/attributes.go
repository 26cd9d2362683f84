package meshopt

import (
	"encoding/binary"
	"math/bits"
)

// Elements come in blocks. A block has a plane of deltas for each byte of an
// element, and a plane is packed in groups.
const (
	maxBlock  = 256
	groupSize = 16
)

func blockElements(stride int) int { return min(8192/stride&^(groupSize-1), maxBlock) }

type plane [maxBlock]byte

func decodeAttributes(out []byte, stride, version int, data []byte) error {
	// The tail has the element that the first deltas add to and, in version 1,
	// a byte for each 4-byte channel that says how its deltas add.
	tail, padded := stride, 32
	if version == 1 {
		tail, padded = stride+stride/4, 24
	}
	if padded = max(padded, tail); len(data) < padded {
		return errShort
	}
	previous, channels := data[len(data)-tail:][:stride], zeros[:stride/4]
	if version == 1 {
		channels = data[len(data)-stride/4:]
	}
	r := reader{data: data[:len(data)-padded]}
	var planes [4]plane
	for len(out) > 0 && !r.short {
		count := min(len(out)/stride, blockElements(stride))
		controls := r.take(version * stride / 4)
		for c, channel := range channels {
			for i := range planes {
				if version == 0 {
					r.groups(&planes[i], count, [4]int{0, 2, 4, 8})
				} else {
					r.plane(&planes[i], count, controls[c]>>(2*i)&3)
				}
			}
			if channel&3 == 3 {
				return errDamaged
			}
			addDeltas(out[4*c:count*stride], stride, binary.LittleEndian.Uint32(previous[4*c:]), channel, &planes)
		}
		previous, out = out[(count-1)*stride:][:stride], out[count*stride:]
	}
	return r.end()
}

func (r *reader) plane(to *plane, count int, control byte) {
	switch control {
	case 0:
		r.groups(to, count, [4]int{0, 1, 2, 4})
	case 1:
		r.groups(to, count, [4]int{1, 2, 4, 8})
	case 2:
		clear(to[:])
	default:
		copy(to[:], r.take(count))
	}
}

// groups reads two bits for each group, which choose among the widths of a
// delta, and then the groups. A delta of all ones stands for a byte that follows.
func (r *reader) groups(to *plane, count int, widths [4]int) {
	groups := (count + groupSize - 1) / groupSize
	header := r.take((groups + 3) / 4)
	for g := range groups {
		group, width := to[g*groupSize:][:groupSize], widths[header[g/4]>>(g%4*2)&3]
		packed := r.take(width * groupSize / 8)
		if width == 0 || width == 8 {
			clear(group[copy(group, packed):])
			continue
		}
		escape := byte(1<<width - 1)
		for i := range group {
			bit := uint(i * width)
			shift := 8 - uint(width) - bit%8
			if width == 1 {
				shift = bit % 8 // only these start from the low bit
			}
			if group[i] = packed[bit/8] >> shift & escape; group[i] == escape {
				group[i] = r.byte()
			}
		}
	}
}

// addDeltas writes one channel of each element of a block.
func addDeltas(out []byte, stride int, value uint32, channel byte, p *[4]plane) {
	for i, at := 0, 0; at < len(out); i, at = i+1, at+stride {
		a, b, c, d := p[0][i], p[1][i], p[2][i], p[3][i]
		switch channel & 3 {
		case 0:
			value = word(byte(value)+unzigzag(a), byte(value>>8)+unzigzag(b), byte(value>>16)+unzigzag(c), byte(value>>24)+unzigzag(d))
		case 1:
			delta := word(a, b, c, d)
			value = uint32(uint16(value)+unzigzag(uint16(delta))) | uint32(uint16(value>>16)+unzigzag(uint16(delta>>16)))<<16
		default:
			value ^= bits.RotateLeft32(word(a, b, c, d), -int(channel>>4))
		}
		binary.LittleEndian.PutUint32(out[at:], value)
	}
}

func word(a, b, c, d byte) uint32 { return uint32(a) | uint32(b)<<8 | uint32(c)<<16 | uint32(d)<<24 }
