package inflate

import (
	"golang.org/x/sys/cpu"

	"github.com/abuild/abuild/internal/codec"
)

func (d *Decoder) hurry(buf []byte, at int) int {
	if codec.Vector && cpu.X86.HasBMI2 {
		return hurryAVX2(d, buf, at)
	}
	return d.hurryGo(buf, at)
}

func sums(p []byte) (sum, weighted uint32) {
	if codec.Vector && len(p)%32 == 0 {
		return sumsAVX2(p)
	}
	return sumsGo(p)
}

// pattern repeats the first bytes of a vector, for a match that overlaps itself.
//
//nolint:unused // the assembly reads it
type pattern struct {
	shuffle [16]byte
	step    uint64 // the most whole repeats that fit, in bytes
	_       uint64
}

//nolint:unused // the assembly reads it
var patterns = func() (all [16]pattern) {
	for distance := 1; distance < len(all); distance++ {
		for i := range 16 {
			all[distance].shuffle[i] = byte(i % distance)
		}
		all[distance].step = uint64(16 - 16%distance)
	}
	return all
}()

//go:noescape
func hurryAVX2(d *Decoder, buf []byte, at int) int

//go:noescape
func sumsAVX2(p []byte) (sum, weighted uint32)
