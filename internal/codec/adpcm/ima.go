// Package adpcm encodes IMA ADPCM, and decodes it and Microsoft's, in the blocks that
// WAV files hold. Every block stands alone. Samples are interleaved.
//
// The decoders give sox's samples. For IMA that is the arithmetic of the standard, a
// sum of shifted steps, where ffmpeg multiplies and so rounds differently.
package adpcm

import (
	"encoding/binary"
	"fmt"
	"math"
)

// An IMA block starts with 4 bytes for each channel: its first sample, the index of
// its first step, and a zero. Then the channels take turns with words of 4 bytes, each
// of 8 codes, low half first. A code is a sign and 3 bits of magnitude.
const (
	wordBytes = 4
	wordCodes = 8
	signBit   = 8
	lastIndex = 88
)

var steps = [lastIndex + 1]int32{
	7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107, 118,
	130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963, 1060,
	1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484,
	7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
}

var indexChanges = [8]int32{-1, -1, -1, -1, 2, 4, 6, 8}

// IMAFrames returns the frames in a block of this size, which is 0 if it has no room
// for a header.
func IMAFrames(blockBytes, channels int) int {
	return max((blockBytes/(wordBytes*channels)-1)*wordCodes+1, 0)
}

// DecodeIMA writes a block's IMAFrames to dst.
func DecodeIMA(dst []int16, block []byte, channels int) error {
	frames := IMAFrames(len(block), channels)
	if frames == 0 {
		return nil
	}
	for c := range channels {
		sample, index := int32(int16At(block, wordBytes*c)), int32(block[wordBytes*c+2])
		if index > lastIndex {
			return fmt.Errorf("a block of IMA ADPCM starts at step %d, and the last is %d", index, lastIndex)
		}
		dst[c] = int16(sample)
		for i := range frames - 1 {
			code := int32(block[(channels*(1+i/wordCodes)+c)*wordBytes+i%wordCodes/2] >> (i % 2 * 4))
			step := steps[index]
			change := step>>3 + step>>2*(code&1) + step>>1*(code>>1&1) + step*(code>>2&1)
			sample = clamp16(sample + change*(1-code&signBit>>2))
			index = min(max(index+indexChanges[code&7], 0), lastIndex)
			dst[(i+1)*channels+c] = int16(sample)
		}
	}
	return nil
}

func int16At(b []byte, at int) int16 { return int16(binary.LittleEndian.Uint16(b[at:])) }

func clamp16[T int32 | int64](v T) T { return min(max(v, math.MinInt16), math.MaxInt16) }
