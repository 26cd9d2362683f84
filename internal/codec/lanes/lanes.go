// Package lanes holds the vector types that kernels read and write. Element i of
// each belongs to the i'th of the blocks that are encoded together.
//
// Package gen, below this one, makes the kernels.
package lanes

// N is the number of lanes.
const N = 8

// F is a float in each lane.
type F [N]float32

// I is an integer in each lane.
type I [N]int32
