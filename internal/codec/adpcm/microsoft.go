package adpcm

import "fmt"

// A Microsoft block starts with four lists, each with an item for every channel: the
// predictor's number (a byte), the step, the second sample and the first. Then come
// signed codes of 4 bits, frame after frame, high half first.
const msHeaderBytes = 7

var standardCoefficients = [][2]int16{{256, 0}, {512, -256}, {0, 0}, {192, 64}, {240, 0}, {460, -208}, {392, -232}}

var stepFactors = [16]int64{230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230}

// MSFrames is IMAFrames for Microsoft ADPCM.
func MSFrames(blockBytes, channels int) int {
	if blockBytes < msHeaderBytes*channels {
		return 0
	}
	return 2 + (blockBytes-msHeaderBytes*channels)*2/channels
}

// DecodeMS writes a block's MSFrames to dst. The predictors' coefficients are those in
// the file's format chunk, or nil for the standard ones.
func DecodeMS(dst []int16, block []byte, channels int, coefficients [][2]int16) error {
	frames := MSFrames(len(block), channels)
	if frames == 0 {
		return nil
	}
	if len(coefficients) == 0 {
		coefficients = standardCoefficients
	}
	codes := block[msHeaderBytes*channels:]
	for c := range channels {
		if int(block[c]) >= len(coefficients) {
			return fmt.Errorf("a block of Microsoft ADPCM uses predictor %d, and the last is %d", block[c], len(coefficients)-1)
		}
		k := coefficients[block[c]]
		field := func(list int) int64 { return int64(int16At(block, channels+2*(list*channels+c))) }
		step, last, earlier := field(0), field(1), field(2)
		dst[c], dst[channels+c] = int16(earlier), int16(last)
		for i := c; i < (frames-2)*channels; i += channels {
			code := int8(codes[i/2]<<(i%2*4)) >> 4
			predicted := (last*int64(k[0]) + earlier*int64(k[1])) >> 8
			earlier, last = last, clamp16(predicted+int64(code)*step)
			const leastStep, greatestStep = 16, 1 << 31 / 768
			step = min(max(step*stepFactors[code&15]>>8, leastStep), greatestStep)
			dst[2*channels+i] = int16(last)
		}
	}
	return nil
}
