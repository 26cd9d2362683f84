package image

import (
	"encoding/binary"
	"testing"
)

// greyPSD is a document with no resources. The reader's own package tests the rest.
func greyPSD(side uint32, layers, merged string) string {
	u32 := func(n uint32) string { return string(binary.BigEndian.AppendUint32(nil, n)) }
	return "8BPS\x00\x01\x00\x00\x00\x00\x00\x00\x00\x01" + u32(side) + u32(side) + "\x00\x08\x00\x01" + u32(0) + u32(0) +
		u32(uint32(len(layers))+4) + u32(uint32(len(layers))) + layers + merged
}

func TestPSD(t *testing.T) {
	checkPacked(t, map[string]packedCase{"flat": {greyPSD(1, "", "\x00\x00a"), "aaa\xff"}})
	const dissolving = "\x00\x01" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
		"8BIMdiss\xff\x00\x00\x00" + "\x00\x00\x00\x0c\x00\x00\x00\x00\x00\x00\x00\x00\x03Fog"
	checkRefused(t, map[string]string{
		greyPSD(1, dissolving, "\x00\x00\xff"):      `without Maximize Compatibility, and only Photoshop can flatten it: its layer "Fog"`,
		greyPSD(MaxSide, "", "\x00\x00a"):           "cut short",
		greyPSD(MaxSide, "", "\x00\x01a"):           "cut short",
		greyPSD(MaxSide, "", "\x00\x02a"):           "cut short",
		greyPSD(1<<31-1, "", "\x00\x00a"):           "past the limit",
		greyPSD(1, "", "\x00\x07a"):                 "compression 7",
		greyPSD(1, "", "\x00\x01\x00\x02\x80\x80"):  "a packed row ends",
		greyPSD(1, dissolving, "\x00\x00\xff")[:60]: "cut short",
	})
}
