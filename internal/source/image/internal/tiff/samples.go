package tiff

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/codec"
)

// Predictors.
const (
	noPredictor         = 1
	differencePredictor = 2
	floatPredictor      = 3
)

// normalize undoes a row's predictor, and leaves its samples big-endian, as
// those that do not fill whole bytes always are.
func (w *worker) normalize(row []byte) {
	size, step := w.bits/8, w.chunkSamples()
	if w.predictor == floatPredictor {
		// The row holds every sample's top byte, then every second byte, and so on.
		accumulate(row, step)
		copy(w.spare, row)
		count := len(row) / size
		for b := range size {
			for i, v := range w.spare[b*count:][:count] {
				row[i*size+b] = v
			}
		}
		return
	}
	if w.order == binary.LittleEndian && w.bits%8 == 0 && size > 1 {
		for i := 0; i < len(row); i += size {
			slices.Reverse(row[i : i+size])
		}
	}
	switch {
	case w.predictor != differencePredictor:
	case size == 1:
		accumulate(row, step)
	case size == 2:
		for i := 2 * step; i < len(row); i += 2 {
			binary.BigEndian.PutUint16(row[i:], binary.BigEndian.Uint16(row[i:])+binary.BigEndian.Uint16(row[i-2*step:]))
		}
	default:
		for i := size * step; i < len(row); i += size {
			sum := 0
			for b := i + size - 1; b >= i; b-- {
				sum = sum>>8 + int(row[b]) + int(row[b-size*step])
				row[b] = byte(sum)
			}
		}
	}
}

func accumulate(row []byte, step int) {
	for i, v := range row[step:] {
		row[i+step] = v + row[i]
	}
}

// unpack fills values with the first n of each wanted sample: whole numbers of
// at most 16 bits, or the bits of float32s.
func (w *worker) unpack(n int) {
	for i, sample := range w.wanted {
		row, dst := w.rows[0], w.values[i][:n]
		if w.planar {
			row, sample = w.rows[i], 0
		}
		at, step := sample*w.bits, w.chunkSamples()*w.bits // in bits
		switch {
		case w.Float:
			for x := range dst {
				dst[x] = math.Float32bits(float(row[(at+x*step)>>3:][:w.bits>>3]))
			}
		case w.bits == 8:
			for x := range dst {
				dst[x] = uint32(row[(at+x*step)>>3])
			}
		case w.bits >= 16:
			for x := range dst {
				dst[x] = uint32(binary.BigEndian.Uint16(row[(at+x*step)>>3:]))
			}
		default:
			for x := range dst {
				var window [4]byte
				copy(window[:], row[(at+x*step)>>3:])
				dst[x] = binary.BigEndian.Uint32(window[:]) << ((at + x*step) & 7) >> (32 - w.bits)
			}
		}
	}
}

func float(b []byte) float32 {
	switch len(b) {
	case 2:
		half := binary.BigEndian.Uint16(b)
		if half&0x7fff > 0x7c00 {
			return 0 // for NaN
		}
		return codec.Float(half)
	case 3: // Photoshop's: 7 bits of exponent, biased by 63
		bits := uint32(b[0]&0x7f)<<16 | uint32(b[1])<<8 | uint32(b[2])
		if bits > 0x7f0000 {
			return 0
		}
		size := math.Float32frombits(bits<<7) * 0x1p64
		return math.Float32frombits(math.Float32bits(size) | uint32(b[0]&0x80)<<24)
	case 4:
		return math.Float32frombits(binary.BigEndian.Uint32(b))
	}
	const pastHalf = 1 << 20
	return float32(min(max(math.Float64frombits(binary.BigEndian.Uint64(b)), -pastHalf), pastHalf))
}
