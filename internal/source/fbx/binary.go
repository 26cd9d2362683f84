package fbx

import (
	"bytes"
	"encoding/binary"
	"math"
)

const binaryMagic = "Kaydara FBX Binary  \x00\x1a\x00"

var le = binary.LittleEndian

// binaryVersion is 0 for any but a binary file.
func binaryVersion(data []byte) int {
	if rest, ok := bytes.CutPrefix(data, []byte(binaryMagic)); ok && len(rest) >= 4 {
		return int(le.Uint32(rest) & math.MaxInt32)
	}
	return 0
}

// binaryReader reads records. Each is its end's offset, the number and size of its
// values, its name, the values and its children. One of zeros ends a list.
type binaryReader struct {
	data []byte
	at   int
	wide bool // the first three fields have 64 bits
	cut  bool // a read went past the end
}

func (r *binaryReader) take(n uint64) []byte {
	if n > uint64(len(r.data)-r.at) {
		r.cut, r.at = true, len(r.data)
		return make([]byte, min(n, 8))
	}
	r.at += int(n)
	return r.data[r.at-int(n) : r.at]
}

func (r *binaryReader) word() uint64 { return uint64(le.Uint32(r.take(4))) }

func (r *binaryReader) offset() uint64 {
	if r.wide {
		return le.Uint64(r.take(8))
	}
	return r.word()
}

func (r *binaryReader) records(limit, depth int) (list []record, err error) {
	for r.at < limit {
		start := r.at
		end, count, _ := r.offset(), r.offset(), r.offset()
		rec := record{name: string(r.take(uint64(r.take(1)[0])))}
		switch {
		case r.cut || end > uint64(len(r.data)):
			return nil, damaged("it is cut short")
		case end == 0:
			return list, nil
		case depth > maxDepth:
			return nil, damaged("its records nest more than %d deep", maxDepth)
		}
		for ; count > 0 && uint64(r.at) < end; count-- {
			v := r.value()
			if v == nil {
				break
			}
			rec.values = append(rec.values, v)
		}
		if r.cut || count > 0 || uint64(r.at) > end || end > uint64(limit) {
			return nil, damaged("the record at byte %d is malformed", start)
		}
		if rec.children, err = r.records(int(end), depth+1); err != nil {
			return nil, err
		}
		list, r.at = append(list, rec), int(end)
	}
	return list, nil
}

// value is nil for a type that does not exist.
func (r *binaryReader) value() any {
	switch kind := r.take(1)[0]; kind {
	case 'B', 'C', 'Z':
		return int64(r.take(1)[0])
	case 'Y':
		return int64(int16(le.Uint16(r.take(2))))
	case 'I':
		return int64(int32(r.word()))
	case 'L':
		return int64(le.Uint64(r.take(8)))
	case 'F':
		return float64(math.Float32frombits(uint32(r.word())))
	case 'D':
		return math.Float64frombits(le.Uint64(r.take(8)))
	case 'S':
		return string(r.take(r.word()))
	case 'R':
		return array{kind: 'c', data: r.take(r.word())}
	case 'b', 'c', 'i', 'l', 'f', 'd':
		return array{kind: kind, count: r.word(), deflated: r.word() != 0, data: r.take(r.word())}
	}
	return nil
}
