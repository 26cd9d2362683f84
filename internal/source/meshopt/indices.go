package meshopt

import "encoding/binary"

// The sizes of what ends a stream of triangles, and one of indices.
const (
	tableSize    = 16
	sequenceTail = 4
)

// put writes a number of 1, 2 or 4 bytes.
func put(out []byte, size int, v uint32) {
	switch size {
	case 1:
		out[0] = byte(v)
	case 2:
		binary.LittleEndian.PutUint16(out, uint16(v))
	default:
		binary.LittleEndian.PutUint32(out, v)
	}
}

// decodeSequence reads deltas, each from one of two running values.
func decodeSequence(out []byte, size, _ int, data []byte) error {
	r := reader{data: data[:len(data)-sequenceTail]}
	var running [2]uint32
	for at := 0; at < len(out); at += size {
		v := r.varint()
		running[v&1] += unzigzag(v >> 1)
		put(out[at:], size, running[v&1])
	}
	return r.end()
}

// recent holds the last sixteen of something.
type recent[T any] struct {
	items [16]T
	next  byte
}

func (r *recent[T]) push(item T) {
	r.items[r.next%16] = item
	r.next++
}

// back returns the newest for 0.
func (r *recent[T]) back(n byte) T { return r.items[(r.next-1-n)%16] }

// triangleDecoder names each corner as the next new vertex, a recent one, or a
// delta from the last that was spelled out.
type triangleDecoder struct {
	reader
	edges      recent[[2]uint32]
	vertices   recent[uint32]
	next, last uint32
}

func decodeTriangles(out []byte, size, version int, data []byte) error {
	count := len(out) / size / 3
	table := data[len(data)-tableSize:]
	d := triangleDecoder{reader: reader{data: data[count : len(data)-tableSize]}}
	for i, code := range data[:count] {
		var t [3]uint32
		switch high, low := code>>4, code&15; {
		case high < 15:
			edge := d.edges.back(high)
			t = [3]uint32{edge[0], edge[1], d.apex(low, version)}
		case low < 14:
			t = d.lone([3]byte{0, table[low] >> 4, table[low] & 15})
		default:
			others := d.byte()
			if others == 0 {
				d.next = 0
			}
			t = d.lone([3]byte{15 * (low - 14), others >> 4, others & 15})
		}
		d.edges.push([2]uint32{t[2], t[1]})
		d.edges.push([2]uint32{t[0], t[2]})
		for c, v := range t {
			put(out[(3*i+c)*size:], size, v)
		}
	}
	return d.end()
}

// apex decodes the third corner of a triangle that shares a recent edge.
func (d *triangleDecoder) apex(code byte, version int) uint32 {
	var v uint32
	switch {
	case code == 0 || code == 15:
		v = d.corner(code)
	case code < 13 || version == 0:
		return d.vertices.back(code)
	case code == 13:
		d.last--
		v = d.last
	default:
		d.last++
		v = d.last
	}
	d.vertices.push(v)
	return v
}

// lone decodes a triangle that shares no recent edge.
func (d *triangleDecoder) lone(codes [3]byte) (t [3]uint32) {
	for c, code := range codes {
		t[c] = d.corner(code)
	}
	for c, code := range codes {
		if code == 0 || code == 15 {
			d.vertices.push(t[c])
		}
	}
	d.edges.push([2]uint32{t[1], t[0]})
	return t
}

func (d *triangleDecoder) corner(code byte) uint32 {
	switch code {
	case 0:
		d.next++
		return d.next - 1
	case 15:
		d.last += unzigzag(d.varint())
		return d.last
	}
	return d.vertices.back(code - 1)
}
