package texture

import (
	"fmt"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/codec"
)

// Radiance returns one mip in linear light as a .hdr file, which has no alpha and
// no negative values.
func Radiance(asset []byte, mip int) ([]byte, error) {
	t, err := read(asset, mip)
	if err != nil {
		return nil, err
	}
	width, height := int(t.Mips[mip].Width), int(t.Mips[mip].Height)
	file := fmt.Appendf(nil, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", height*int(t.Layers)*int(t.Faces), width)
	for blocks := range t.images(mip) {
		var img codec.HalfImage
		if t.format.DecodeHalf != nil {
			img = t.format.DecodeHalf(blocks, width, height)
		} else {
			img = codec.NewHalf(width, height)
			codec.ToHalf(img.Pix, t.decode(blocks, width, height), t.format.SRGB)
		}
		for row := range slices.Chunk(img.Pix, img.Stride) {
			file = appendScanline(file, row)
		}
	}
	return file, nil
}

// appendScanline writes a row channel by channel, in literal runs, where its width
// allows: some readers expect that form.
func appendScanline(file []byte, row []uint16) []byte {
	const leastCoded, mostCoded, longestRun = 8, 1<<15 - 1, 128
	width := len(row) / 4
	texels := make([][4]byte, width)
	for x := range texels {
		texels[x] = rgbe(row[4*x:])
	}
	if width < leastCoded || width > mostCoded {
		for _, texel := range texels {
			file = append(file, texel[:]...)
		}
		return file
	}
	file = append(file, 2, 2, byte(width>>8), byte(width))
	for c := range 4 {
		for run := range slices.Chunk(texels, longestRun) {
			file = append(file, byte(len(run)))
			for _, texel := range run {
				file = append(file, texel[c])
			}
		}
	}
	return file
}

func rgbe(texel []uint16) (packed [4]byte) {
	var light [3]float64
	for c := range light {
		light[c] = float64(max(codec.Float(texel[c]), 0))
	}
	fraction, exponent := math.Frexp(slices.Max(light[:]))
	if fraction == 0 {
		return packed
	}
	for c, v := range light {
		packed[c] = byte(math.Ldexp(v, 8-exponent))
	}
	packed[3] = byte(exponent + 128)
	return packed
}
