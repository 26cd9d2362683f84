package adpcm

import (
	"encoding/binary"
	"slices"

	"github.com/abuild/abuild/internal/codec/lanes"
)

//go:generate go run ./kernels

// The code that is nearest to one sample also sets the step for the next, often badly.
// So the encoder follows several paths through a block. At each sample it continues
// each with the code just below and the one just above, and keeps the best half.
const paths = 4

// A path's state is packed in an int32. The sample is the top half.
const (
	indexShift  = 8
	parentShift = 4 // the path that it continues, above the code that it took
)

// A moment is one sample, of one channel of a block in each lane.
type moment struct {
	sample lanes.I
	states [paths]lanes.I
}

// EncodeIMA fills dst with blocks, whose size is a multiple of 4 bytes for each channel.
// The last frame of src, which is not empty unless dst is, repeats to fill them. A block's
// bytes depend on its own frames alone. Eight channels of blocks take as long as one.
func EncodeIMA(dst []byte, src []int16, channels, blockBytes int) {
	frames, jobs := IMAFrames(blockBytes, channels), len(dst)/blockBytes*channels
	moments := make([]moment, frames)
	for first := 0; first < jobs; first += lanes.N {
		used := min(lanes.N, jobs-first)
		for lane := range used {
			block, c := (first+lane)/channels, (first+lane)%channels
			last := len(src) - channels + c
			for i := range moments {
				moments[i].sample[lane] = int32(src[min((block*frames+i)*channels+c, last)])
			}
			begin(moments, lane)
		}
		var costs [paths]lanes.F
		search(moments, &costs)
		for lane := range used {
			best := 0
			for p := range paths {
				if costs[p][lane] < costs[best][lane] {
					best = p
				}
			}
			block, c := (first+lane)/channels, (first+lane)%channels
			trace(dst[block*blockBytes+c*wordBytes:], channels*wordBytes, moments, lane, best)
		}
	}
}

// begin starts the paths with steps around the one that the block's first changes lead
// to when they are played backward, so that a leap soon after the start is foreseen.
func begin(moments []moment, lane int) {
	const changes, spacing = 16, 4
	middle := 0
	for i := min(changes, len(moments)-1); i > 0; i-- {
		change := moments[i].sample[lane] - moments[i-1].sample[lane]
		fitting, _ := slices.BinarySearch(steps[:], max(change, -change))
		middle = max(middle-2, fitting)
	}
	for p := range paths {
		index := min(max(middle+spacing*(p-paths/2), 0), lastIndex)
		moments[0].states[p][lane] = moments[0].sample[lane]<<16 | int32(index)<<indexShift
	}
}

// trace follows a path back from its end, and writes its words a stride apart.
func trace(dst []byte, stride int, moments []moment, lane, path int) {
	for end := len(moments) - 1; end > 0; end -= wordCodes {
		word := uint32(0)
		for i := range wordCodes {
			state := moments[end-i].states[path][lane]
			word, path = word<<4|uint32(state&15), int(state>>parentShift)&(paths-1)
		}
		binary.LittleEndian.PutUint32(dst[end/wordCodes*stride:], word)
	}
	state := uint32(moments[0].states[path][lane])
	binary.LittleEndian.PutUint32(dst, state>>16|state>>indexShift&0xff<<16)
}
