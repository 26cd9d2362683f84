package meshopt

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// filter returns what undoes the stream's filter on one element, or nil if there
// is no such filter for its stride.
func (s Stream) filter() func(element []byte) {
	switch small := s.Stride == 4 || s.Stride == 8; {
	case s.Filter == "OCTAHEDRAL" && small:
		return octahedral
	case s.Filter == "COLOR" && small:
		return color
	case s.Filter == "QUATERNION" && s.Stride == 8:
		return quaternion
	case s.Filter == "EXPONENTIAL":
		return exponential
	}
	return nil
}

// signed returns the four components of an element of 4 or 8 bytes.
func signed(element []byte) (v [4]int32) {
	for i := range v {
		if len(element) == 4 {
			v[i] = int32(int8(element[i]))
		} else {
			v[i] = int32(int16(binary.LittleEndian.Uint16(element[2*i:])))
		}
	}
	return v
}

// store rounds a value into a component. One that only damage can give becomes
// zero, since CPUs convert those differently.
func store(element []byte, component int, v float64) {
	if !(math.Abs(v) < 1<<30) {
		v = 0
	}
	size := len(element) / 4
	put(element[component*size:], size, uint32(int32(math.Round(v))))
}

func octahedral(element []byte) {
	v := signed(element)
	x, y := int64(v[0]), int64(v[1])
	z := int64(v[2]) - max(x, -x) - max(y, -y)
	fold := func(c int64) int64 {
		if c < 0 {
			return c - min(z, 0)
		}
		return c + min(z, 0)
	}
	x, y = fold(x), fold(y)
	scale := float64(int(1)<<(2*len(element)-1)-1) / math.Sqrt(float64(x*x+y*y+z*z))
	for i, c := range [3]int64{x, y, z} {
		store(element, i, float64(float64(c)*scale))
	}
}

// quaternion restores the largest component, whose place is in the low bits of
// the fourth number. The rest of that number is the scale of the other three.
func quaternion(element []byte) {
	v := signed(element)
	largest, scale, rest := int(v[3]&3), 1/math.Sqrt2/float64(v[3]|3), 1.0
	for i := range 3 {
		c := float64(float64(v[i]) * scale)
		rest -= float64(c * c)
		store(element, (largest+1+i)%4, float64(c*math.MaxInt16))
	}
	store(element, largest, float64(math.Sqrt(max(rest, 0))*math.MaxInt16))
}

func exponential(element []byte) {
	for ; len(element) > 0; element = element[4:] {
		v := int32(binary.LittleEndian.Uint32(element))
		power := math.Float64frombits(uint64(1023+v>>24) << 52)
		binary.LittleEndian.PutUint32(element, math.Float32bits(float32(float64(v<<8>>8)*power)))
	}
}

// color turns YCoCg into RGB. The top bit that is set in alpha gives the precision.
func color(element []byte) {
	v, full := signed(element), int32(1)<<(2*len(element))-1
	y, co, cg, alpha := v[0]&full, v[1], v[2], v[3]&full
	one := int32(1)<<bits.Len32(uint32(alpha)) - 1
	for i, c := range [4]int32{y + co - cg, y + cg, y - co - cg, alpha<<1&one | alpha&1} {
		store(element, i, float64(c)*float64(full)/float64(one))
	}
}
