package bc

import "github.com/abuild/abuild/internal/codec/lanes"

//go:generate go run ./internal/kernels

// A batch is what the kernels read and write, with a block in each lane.
type batch struct {
	words [texelsPer]lanes.I // the texels
	out   [2]lanes.I         // the part

	// Scratch. A one-channel part has values, and a colour part has 16-bit halves.
	values  [texelsPer]lanes.F
	redBlue [texelsPer]lanes.I
	green   [texelsPer]lanes.I // under a 1, so that sums of it count as well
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
