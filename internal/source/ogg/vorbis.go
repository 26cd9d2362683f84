package ogg

import (
	"encoding/binary"
	"math/bits"

	"github.com/abuild/abuild/internal/source/sound"
)

// header takes the next of the three packets that start a Vorbis stream.
func (v *walker) header(b []byte) error {
	if len(b) < 7 || int(b[0]) != 2*v.headers+1 || string(b[1:7]) != "vorbis" {
		return damaged("its Vorbis header %d is missing", v.headers+1)
	}
	switch v.headers++; v.headers {
	case 1:
		if len(b) < 30 || binary.LittleEndian.Uint32(b[7:]) != 0 || b[28]&15 < 6 || b[28]&15 > b[28]>>4 || b[28]>>4 > 13 {
			return damaged("its first Vorbis header is not valid")
		}
		v.Channels, v.SampleRate = int(b[11]), int(binary.LittleEndian.Uint32(b[12:]))
		v.blockSizes = [2]int64{1 << (b[28] & 15), 1 << (b[28] >> 4)}
		v.ChannelMask = sound.UsualMask(v.Channels)
		return v.CheckLimits()
	case 2:
		v.comments = sound.ParseComments(b[7:])
	default:
		if v.modes = readModes(b[7:]); v.modes == nil {
			return damaged("its Vorbis setup has no modes")
		}
	}
	return nil
}

// readModes returns which block size each mode has. The modes end the setup
// header, so reading backward spares parsing the codebooks. Each has 32 bits that
// must be zero, and their count less one comes before them.
func readModes(setup []byte) []byte {
	const modeBits, countBits, most = 1 + 16 + 16 + 8, 6, 64
	field := func(at, n int) (v int) {
		for i := range n {
			v |= int(setup[(at+i)/8]>>((at+i)%8)&1) << i
		}
		return v
	}
	at := 8*len(setup) - 1
	for at >= 0 && field(at, 1) == 0 { // up to the framing bit
		at--
	}
	var seen, modes []byte
	for at -= modeBits; at >= countBits && len(seen) < most; at -= modeBits {
		if field(at+1, 16)|field(at+17, 16) != 0 || field(at+33, 8) >= most {
			break
		}
		seen = append([]byte{byte(field(at, 1))}, seen...)
		if field(at-countBits, countBits) == len(seen)-1 {
			modes = seen
		}
	}
	return modes
}

// blockSize returns that of the packet which starts with this byte, or 0 if a
// decoder would pass over it.
func (v *walker) blockSize(first byte) int64 {
	mode := int(first>>1) & (1<<bits.Len(uint(len(v.modes)-1)) - 1)
	if first&1 != 0 || mode >= len(v.modes) {
		return 0
	}
	return v.blockSizes[v.modes[mode]]
}
