// Package probe holds kernels that use every operation of the generator, for the
// test that the assembly and the twins agree.
package probe

import "github.com/abuild/abuild/internal/codec/lanes"

//go:generate go run ./kernels

type inputs struct {
	f     [4]lanes.F
	i     [4]lanes.I
	scale float32
	order [4]uint8
}

type outputs struct {
	f [32]lanes.F
	i [64]lanes.I
}

var squares = [4]int32{0, 1, 4, 9}
