package astc

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/abuild/abuild/internal/codec"
)

// batchBlocks is large enough that most grids fill their groups, and small
// enough that a batch stays in the second-level cache.
const batchBlocks = 512

// A block is one that is not flat, with the best encoding found so far.
type block struct {
	texels [maxTexels]uint32
	place  int // of its bytes in the output
	alpha  int // 1 unless it is opaque

	offLine float32 // the error of the best single line
	shape   shape   // for the layout on trial
	best    encoding
}

const none = -1

// A shape is how a block's texels and channels are shared between lines.
type shape struct {
	choice   int // the channel with its own plane, or an index into tables.splits
	runnerUp int // or none
	ends     [maxPartitions][2][4]float32
}

// An encoding holds colours and weights as they decode, not yet as they are stored.
type encoding struct {
	err           float32
	mode          *mode
	choice        int // as in shape
	endpointModes [maxPartitions]endpointMode
	values        [maxPartitions]uint64
	weights       [maxWeights]uint8
}

// An encoder is one thread's working memory.
type encoder struct {
	group
	*tables
	effort    *effort
	n         int     // texels in a block
	tolerance float32 // the effort's unit of error, which per texel grows as the bits per texel shrink
	blocks    []block
	chosen    []int32
	trials    [maxTexels][kinds][]trial // by grid, and by the first partition's kind
	merged    []trial
}

func newEncoder() *encoder { return &encoder{blocks: make([]block, 0, batchBlocks)} }

var encoders = sync.Pool{New: func() any { return newEncoder() }}

// Encode writes 16 bytes to dst for each block of src.
//
// A flat block is exact, and so is the alpha of one that is wholly opaque or
// wholly transparent.
func Encode(dst []byte, src codec.Image, opts Options) {
	f := opts.footprint()
	e := encoders.Get().(*encoder)
	e.configure(opts)
	place := 0
	for y := 0; y < src.Height; y += f.h {
		for x := 0; x < src.Width; x += f.w {
			e.add(dst, place, src, x, y)
			place += blockBytes
			if len(e.blocks) == batchBlocks {
				e.flush(dst)
			}
		}
	}
	e.flush(dst)
	encoders.Put(e)
}

func (e *encoder) configure(opts Options) {
	f := opts.footprint()
	e.tables, e.effort, e.n = tablesFor(f), &efforts[opts.Quality], f.area()
	e.tolerance = float32(e.n*e.n) / 16
	if opts.SRGB {
		e.gain, e.lift, e.bias, e.biasSlope = 1, 0.5+1.0/512, 0, 0
	} else {
		// Rounding down darkens by up to half a step, but only where the GPU
		// decodes to eight bits. Making up half suits both kinds nearly as well.
		e.gain, e.lift, e.bias, e.biasSlope = 257.0/256, 1.0/512, 0.25, -0.5/255
	}
}

// add writes the block at x, y if it is flat, and otherwise puts it in the batch.
func (e *encoder) add(dst []byte, place int, src codec.Image, x, y int) {
	e.blocks = e.blocks[:len(e.blocks)+1]
	b, f := &e.blocks[len(e.blocks)-1], e.footprint
	inAll, inAny := uint32(math.MaxUint32), uint32(0)
	last := 4 * (min(f.w, src.Width-x) - 1)
	for row := range f.h {
		pix := src.Pix[min(y+row, src.Height-1)*src.Stride+4*x:]
		texels := b.texels[row*f.w:][:f.w]
		for i := range texels {
			t := binary.LittleEndian.Uint32(pix[min(4*i, last):])
			texels[i], inAll, inAny = t, inAll&t, inAny|t
		}
	}
	if inAll == inAny {
		flatBlock(inAll).store(dst[place:])
		e.blocks = e.blocks[:len(e.blocks)-1]
		return
	}
	b.place, b.alpha, b.offLine, b.best.err = place, 0, 0, math.MaxFloat32
	if inAll>>24 != 255 {
		b.alpha = 1
	}
}

func (e *encoder) flush(dst []byte) {
	for i := range e.effort.stages {
		e.propose(&e.effort.stages[i])
		e.runTrials(e.effort.stages[i].layout)
	}
	for i := range e.blocks {
		e.pack(&e.blocks[i].best).store(dst[e.blocks[i].place:])
	}
	e.blocks = e.blocks[:0]
}
