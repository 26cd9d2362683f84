package jpeg

import "encoding/binary"

// inverseDCT turns a block into samples. It is the factoring of Loeffler,
// Ligtenberg and Moschytz with constants of 13 bits, at the precision of
// libjpeg's default, so that the two agree.
func inverseDCT(dst []byte, stride int, b *block, steps *[64]int32) {
	const fraction, kept = 13, 2 // bits of the constants, and bits kept between the passes
	var columns [8][8]int32
	sloped := int16(0) // nonzero if any row will not be flat
	for x := range 8 {
		rest := b[8+x] | b[16+x] | b[24+x] | b[32+x] | b[40+x] | b[48+x] | b[56+x]
		if x > 0 {
			sloped |= rest | b[x]
		}
		if rest == 0 {
			v := int32(b[x]) * steps[x] << kept
			columns[x] = [8]int32{v, v, v, v, v, v, v, v}
			continue
		}
		in := func(y int) int32 { return int32(b[8*y+x]) * steps[8*y+x] }
		const shift = fraction - kept
		e0, e1, e2, e3 := evenHalf(in(0)<<fraction+1<<(shift-1), in(2), in(4)<<fraction, in(6))
		o0, o1, o2, o3 := oddHalf(in(1), in(3), in(5), in(7))
		c := &columns[x]
		c[0], c[7] = (e0+o0)>>shift, (e0-o0)>>shift
		c[1], c[6] = (e1+o1)>>shift, (e1-o1)>>shift
		c[2], c[5] = (e2+o2)>>shift, (e2-o2)>>shift
		c[3], c[4] = (e3+o3)>>shift, (e3-o3)>>shift
	}
	for y := range 8 {
		const shift = fraction + kept + 3
		row := (*[8]byte)(dst[y*stride:])
		level := columns[0][y]<<fraction + 257<<(shift-1)
		if sloped == 0 {
			binary.LittleEndian.PutUint64(row[:], uint64(clamp(level>>shift))*0x0101010101010101)
			continue
		}
		e0, e1, e2, e3 := evenHalf(level, columns[2][y], columns[4][y]<<fraction, columns[6][y])
		o0, o1, o2, o3 := oddHalf(columns[1][y], columns[3][y], columns[5][y], columns[7][y])
		row[0], row[7] = clamp((e0+o0)>>shift), clamp((e0-o0)>>shift)
		row[1], row[6] = clamp((e1+o1)>>shift), clamp((e1-o1)>>shift)
		row[2], row[5] = clamp((e2+o2)>>shift), clamp((e2-o2)>>shift)
		row[3], row[4] = clamp((e3+o3)>>shift), clamp((e3-o3)>>shift)
	}
}

// evenHalf takes coefficients 0 and 4 already scaled as the constants are.
func evenHalf(c0, c2, c4, c6 int32) (_, _, _, _ int32) {
	outer, inner := 10703*c2+4433*c6, 4433*c2-10704*c6
	return c0 + c4 + outer, c0 - c4 + inner, c0 - c4 - inner, c0 + c4 - outer
}

func oddHalf(c1, c3, c5, c7 int32) (_, _, _, _ int32) {
	p, q := 9633*(c1+c5)-6436*(c3+c7), 6437*(c1+c5)+9633*(c3+c7)
	r, s := 7373*(c1+c7), 20995*(c3+c5)
	return 12299*c1 - r + q, 25172*c3 - s + p, 16819*c5 - s + q, 2446*c7 - r + p
}

func clamp(v int32) byte {
	if uint32(v) > 255 {
		return byte(^v >> 31)
	}
	return byte(v)
}
