package astc

import "github.com/abuild/abuild/internal/codec"

// errorColour is what a GPU shows for an illegal block.
var errorColour = [4]byte{255, 0, 255, 255}

// Decode expands blocks as a GPU does in the decode_unorm8 mode, and leaves sRGB
// values in sRGB. A block that is illegal, HDR or past the end of blocks comes
// out magenta. It reads every footprint, up to 12×12.
func Decode(blocks []byte, width, height int, opts Options) codec.Image {
	footprint := size{opts.BlockWidth, opts.BlockHeight}
	img := codec.NewImage(width, height)
	texels := make([]byte, 4*footprint.area())
	for y := 0; y < height; y += footprint.h {
		for x := 0; x < width; x += footprint.w {
			var w word // zero is illegal
			if len(blocks) >= blockBytes {
				w = loadWord(blocks)
				blocks = blocks[blockBytes:]
			}
			if !decodeBlock(texels, w, footprint, opts.SRGB) {
				fill(texels, errorColour)
			}
			for row := range min(footprint.h, height-y) {
				copy(img.Pix[(y+row)*img.Stride+4*x:(y+row+1)*img.Stride], texels[4*row*footprint.w:][:4*footprint.w])
			}
		}
	}
	return img
}

func fill(texels []byte, c [4]byte) {
	for i := 0; i < len(texels); i += 4 {
		copy(texels[i:], c[:])
	}
}

// decodeBlock reports whether the block is legal.
func decodeBlock(texels []byte, w word, footprint size, srgb bool) bool {
	if w.field(0, 9) == voidExtent {
		return decodeVoidExtent(texels, w)
	}
	mode, ok := parseBlockMode(w.field(0, 11), footprint)
	partitions := w.field(11, 2) + 1
	if !ok || partitions == 4 && mode.planes == 2 {
		return false
	}
	modes, end := readEndpointModes(w, partitions, 128-mode.weightBits())
	second := -1 // the channel that follows the second plane
	if mode.planes == 2 {
		end -= 2
		second = w.field(end, 2)
	}
	lo, hi, ok := readEndpoints(w, modes[:partitions], end)
	if !ok {
		return false
	}
	for p := range partitions {
		for c := range 4 {
			lo[p][c], hi[p][c] = widen(lo[p][c], srgb), widen(hi[p][c], srgb)
		}
	}

	var stored [maxWeights]uint8
	mode.quant.read(stored[:mode.weights()], w.reversed(), 0)
	pattern := newPattern(footprint, partitions, w.field(13, 10))
	for y := range footprint.h {
		for x := range footprint.w {
			var sums [2]int
			for _, t := range infill(footprint, mode.grid, x, y) {
				for plane := range mode.planes {
					sums[plane] += t.share * int(weightValue[mode.quant][stored[t.point*mode.planes+plane]])
				}
			}
			p := pattern.at(x, y)
			for c := range 4 {
				weight := (sums[0] + 8) >> 4
				if c == second {
					weight = (sums[1] + 8) >> 4
				}
				texels[4*(y*footprint.w+x)+c] = byte((lo[p][c]*(64-weight) + hi[p][c]*weight + 32) >> 14)
			}
		}
	}
	return true
}

// widen takes an endpoint's channel to the sixteen bits in which it is blended.
func widen(v int, srgb bool) int {
	if srgb {
		return v<<8 | 0x80
	}
	return v<<8 | v
}

func decodeVoidExtent(texels []byte, w word) bool {
	const ldr, unbounded = 0b110, 1<<52 - 1
	ordered := w.field(12, 13) < w.field(25, 13) && w.field(38, 13) < w.field(51, 13)
	if w.field(9, 3) != ldr || !ordered && w.lo>>12 != unbounded {
		return false
	}
	fill(texels, [4]byte{byte(w.hi >> 8), byte(w.hi >> 24), byte(w.hi >> 40), byte(w.hi >> 56)})
	return true
}

// readEndpointModes takes the bit at which the weights end, and returns it lower
// if the modes spill under them.
func readEndpointModes(w word, partitions, end int) (modes [4]endpointMode, _ int) {
	if partitions == 1 {
		modes[0] = endpointMode(w.field(13, 4))
		return modes, end
	}
	class, v := w.field(23, 2), w.field(25, 4)
	if class == 0 {
		m := endpointMode(v)
		return [4]endpointMode{m, m, m, m}, end
	}
	spill := 3*partitions - 4
	v |= w.field(end-spill, spill) << 4
	for p := range partitions {
		modes[p] = endpointMode((class-1+v>>p&1)<<2 | v>>(partitions+2*p)&3)
	}
	return modes, end - spill
}

// readEndpoints reads the colour values, which have the bits up to end.
func readEndpoints(w word, modes []endpointMode, end int) (lo, hi [4]colour, ok bool) {
	count, start := 0, colourStart(len(modes))
	for _, m := range modes {
		count += m.values()
	}
	q, ok := colourQuant(count, end-start)
	if !ok || count > maxValues {
		return lo, hi, false
	}
	var stored [maxValues]uint8
	q.read(stored[:count], w, start)
	rest := stored[:]
	for p, m := range modes {
		var v [8]int
		for i := range m.values() {
			v[i] = int(colourValue[q][rest[i]])
		}
		rest = rest[m.values():]
		if lo[p], hi[p], ok = m.endpoints(v); !ok {
			return lo, hi, false
		}
	}
	return lo, hi, true
}
