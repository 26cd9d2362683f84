package astc

import "github.com/abuild/abuild/internal/codec/lanes"

//go:generate go run ./kernels

const (
	maxSide       = 8
	maxTexels     = maxSide * maxSide
	maxPartitions = 2 // the most that the encoder uses
	shortlist     = 4 // modes or patterns that a ranking returns
	coarseQuants  = 4 // weight ranges whose noise is measured, not modelled

	// spreadCost is the share of the scatter along a line that is expected to
	// become error, when patterns are compared.
	spreadCost = 0.01

	// A rank is a float's bits with an index in place of the low ones, so that
	// integer comparison sorts both.
	rankIndex = 1<<12 - 1

	// A pattern is scored from tables of the sums of every subset of six texels,
	// three tables at a time.
	subsetTexels = 6
	subsetTables = 12
)

// A family is a way to spend colour values. The members of the direct family
// (plain, offset, blue-contracted) take the same room, so they compete only when
// the endpoints are known.
const (
	directFamily = iota
	scaleFamily
	lumaFamily
	families
)

// A kind is a family without alpha, or plus families, the same with alpha.
const kinds = 2 * families

// The rows of group.noise. The first sums the texels' importance.
const (
	innerRow   = 1 // leaves out texels at an endpoint, whose weights a full grid has exactly
	coarseRows = 2 // from here on, the error of rounding to each coarse range
)

type (
	rgbaLanes  [4]lanes.F
	texelLanes [maxTexels]lanes.F
	leanLanes  [subsetTables * subsetTexels]lanes.F
)

// A group is the kernels' view of eight blocks that share a number of planes and
// of partitions, and during a trial a weight grid. All else may differ by lane.
// Colours run from 0 to 255 and weights from 0 to 64.
type group struct {
	block   lanes.I // indices into the batch
	texels  [maxTexels]rgbaLanes
	follows [2]rgbaLanes // 1 where a channel follows a plane, and else 0
	parts   [maxPartitions]part
	planes  [2]plane

	// What ranking works from. Errors are sums of squares, in units of colour.
	signal   texelLanes
	loss     [2][maxSide + 1]lanes.F // from keeping so many columns, or rows
	gridLoss [maxTexels]lanes.F
	noise    [coarseRows + coarseQuants]lanes.F
	ranks    [2][shortlist]lanes.I
	without  rgbaLanes // the residual if a channel had its own plane

	// Two guesses at a split into partitions. A texel's lean is what it would
	// gain in the second.
	leans     [2]leanLanes
	agreement [2]lanes.F // over the score of a pattern that all the leans agree with
	subsets   [subsetTables << subsetTexels][2]lanes.F

	// The mode on trial.
	translucent           lanes.I // 1 unless the block is opaque
	mixed                 lanes.I // 1 if each partition has its own endpoint mode
	colours               lanes.I // a quant
	weightStep, weightTop lanes.F // see weightLadder
	scratch               texelLanes
	err                   lanes.F

	// A channel decodes to floor(gain*x + lift), where x is the exact blend. The
	// encoder aims at x + bias + biasSlope*x to make up for that.
	gain, lift, bias, biasSlope float32
}

// A part is one partition.
type part struct {
	mask   [2]lanes.I
	member texelLanes // 1 or 0

	count      lanes.F
	mean, axis rgbaLanes
	scatter    [4]rgbaLanes   // the lower triangle of Σ (x-mean)(x-mean)ᵀ
	spread     lanes.F        // the part of it that lies along axis
	offLine    lanes.F        // the rest
	residual   [kinds]lanes.F // the error that no choice of weights can remove
	coarseness [kinds]lanes.F // what the noise of a colour value is multiplied by
	kind       lanes.I        // on trial

	// Endpoints that miss lo and hi by l and h add ll*l² + 2*lh*l*h + hh*h² of error.
	lo, hi, ll, lh, hh rgbaLanes

	ends, offsetEnds endpoints
}

// Endpoints are a partition's colours as they decode, with the values that store them.
type endpoints struct {
	lo, hi rgbaLanes
	values [2]lanes.I // a byte each, on the scale 0 to 255
	mode   lanes.I    // an endpointMode
	err    lanes.F
}

// A plane is one set of weights.
type plane struct {
	ideal      texelLanes
	importance texelLanes // the squared length of the texel's line
	points     texelLanes // on the grid
	weights    texelLanes // as the texels get them
}
