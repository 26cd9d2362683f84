// Package astc encodes and decodes two-dimensional LDR ASTC.
//
// A block can share its 128 bits between weights and colours in hundreds of ways,
// and the encoder's speed comes from trying few of them. Flat blocks become void
// extents. The rest go in batches through up to three layouts: one line through
// colour space, a second plane of weights for the channel that strays most, and
// two partitions. A block stops when its error is low enough for the quality.
//
// For each layout (propose.go), lines are fitted and every mode's error is
// estimated as a sum: the texels' distance from the lines that its endpoints can
// express, the detail that is finer than its weight grid, and the rounding of its
// weights and colours. Partition patterns are ranked from tables of subset sums,
// by how well they agree with a free split of the texels between two lines.
//
// The best few modes are then tried (trial.go). Trials are sorted by weight grid,
// so that eight blocks share one in the lanes of a vector; their ranges and
// endpoint modes may differ. A trial fits the grid by least squares, looks for the
// stretch of the line that rounds best, rounds each point so as to make up for its
// neighbours, refits the endpoints, stores them in the best of the plain, offset,
// blue-contracted, scaled and luminance forms, and fits the weights again. The
// least error, as the block will really decode, wins.
//
// No lane sees another, so a block's bytes do not depend on its company. The
// kernels are described in the kernels folder. The encoder never uses three or four
// partitions, or partitions with two planes; the decoder reads them all.
package astc

import (
	"fmt"

	"github.com/abuild/abuild/internal/codec"
)

// Options selects the variant of the format and how hard to try.
type Options struct {
	BlockWidth, BlockHeight int
	SRGB                    bool // the blocks will be read as an sRGB format, which rounds differently
	Quality                 codec.Quality
}

// footprint panics on a size that no caller should ask for.
func (o Options) footprint() size {
	s := size{o.BlockWidth, o.BlockHeight}
	switch s {
	case size{4, 4}, size{5, 4}, size{5, 5}, size{6, 5}, size{6, 6}, size{8, 5}, size{8, 6}, size{8, 8}:
		return s
	}
	panic(fmt.Sprintf("astc: no %dx%d footprint; use one from 4x4 to 8x8", s.w, s.h))
}
