package bc

import "github.com/abuild/abuild/internal/codec/lanes"

//go:generate go run ./internal/kernels

// A batch is what the kernels read and write, with a block in each lane.
type batch struct {
	words [texelsPer]lanes.I // the texels
	out   [2]lanes.I         // the part

	values [texelsPer][3]lanes.F // scratch: the channels that are fitted
	member [texelsPer]lanes.F    // scratch: 1 for an opaque texel, 0 for a transparent one
}

// A colourStart is a first guess at a colour part's ends. Their rounding makes many
// local minima, so another start often gains more than another round.
type colourStart struct {
	steps     float32 // between the ends: 3, or 2 in BC1's three-colour mode
	low, high float32 // how far each end is beyond the extreme texel, as a share of their distance
	shorter   float32 // only blocks whose extremes are nearer than this try it
	rounds    int32   // of choosing indices and then ends
}

// A channelStart is a first guess at the ends of a one-channel part.
type channelStart struct {
	low, high float32 // how far each end is beyond the extreme texel, in steps
	within    float32 // only blocks with a texel this near to 0 or 255 try it
	rounds    int32
}
