package jpeg

import "encoding/binary"

// color writes a band's texels.
func (d *decoder) color(band int) {
	high := d.bandRows * d.maxV * 8
	for y := band * high; y < min((band+1)*high, d.Height); y++ {
		var rows [4][]byte
		for i := range d.components {
			rows[i] = d.fullRow(d.upsampled[i][band%sampleBands*(d.Width+1):], i, y)[:d.Width]
		}
		dst := d.dst.Pix[y*d.dst.Stride:][:4*d.Width]
		switch d.Color {
		case Gray:
			for x, v := range rows[0] {
				binary.LittleEndian.PutUint32(dst[4*x:], uint32(v)*0x010101|0xff000000)
			}
		case YCbCr:
			fromYCbCr(dst, rows[0], rows[1], rows[2])
		case YCCK:
			fromYCbCr(dst, rows[0], rows[1], rows[2])
			addBlack(dst, rows[3], 255)
		case CMYK:
			interleave(dst, rows[:3])
			addBlack(dst, rows[3], 0)
		case Plain:
			interleave(dst, rows[:d.Components])
		}
	}
}

// fullRow returns row y of a component at the image's resolution, in dst if it
// must be made. As in libjpeg, half the resolution is interpolated, with a rounding
// that alternates, and any other is repeated.
func (d *decoder) fullRow(dst []byte, component, y int) []byte {
	c := &d.components[component]
	nearY := y * c.v / d.maxV
	near := d.sampleRow(component, nearY)[:c.width]
	far := d.sampleRow(component, min(max(nearY-1+2*(y&1), 0), c.height-1))[:c.width]
	fullWidth, halfWidth := c.h == d.maxH, 2*c.h == d.maxH && c.width > 2
	fullHeight, halfHeight := c.v == d.maxV, 2*c.v == d.maxV
	switch {
	case fullWidth && halfHeight:
		for x, v := range near {
			dst[x] = byte((3*int(v) + int(far[x]) + 1 + y&1) >> 2)
		}
	case fullWidth:
		return near
	case halfWidth && fullHeight:
		double(dst, near, near, 4, 8)
	case halfWidth && halfHeight:
		double(dst, near, far, 8, 7)
	default:
		for x := range d.Width {
			dst[x] = near[uint32(x*c.h)/uint32(d.maxH)]
		}
	}
	return dst
}

// double weighs two rows 3 to 1, and then two columns likewise. The sums are in
// sixteenths.
func double(dst, near, far []byte, evenRounding, oddRounding int) {
	left := 3*int(near[0]) + int(far[0])
	dst[0] = byte((4*left + evenRounding) >> 4)
	for x := 1; x < len(near); x++ {
		right := 3*int(near[x]) + int(far[x])
		pair := (*[2]byte)(dst[2*x-1:])
		pair[0], pair[1] = byte((3*left+right+oddRounding)>>4), byte((3*right+left+evenRounding)>>4)
		left = right
	}
	dst[2*len(near)-1] = byte((4*left + oddRounding) >> 4)
}

func fromYCbCr(dst, luma, blue, red []byte) {
	blue, red = blue[:len(luma)], red[:len(luma)]
	for x, v := range luma {
		y, cb, cr := int32(v)<<16+1<<15, int32(blue[x])-128, int32(red[x])-128
		r, g, b := (y+91881*cr)>>16, (y-22554*cb-46802*cr)>>16, (y+116130*cb)>>16
		if uint32(r|g|b) > 255 {
			r, g, b = int32(clamp(r)), int32(clamp(g)), int32(clamp(b))
		}
		binary.LittleEndian.PutUint32(dst[4*x:4*x+4], uint32(r|g<<8|b<<16)|0xff000000)
	}
}

func interleave(dst []byte, rows [][]byte) {
	for x := 3; x < len(dst); x += 4 {
		dst[x] = 255
	}
	for c, row := range rows {
		for x, v := range row {
			dst[4*x+c] = v
		}
	}
}

// addBlack darkens texels, each first flipped by invert, by the inverted black ink.
func addBlack(dst, white []byte, invert byte) {
	for x, w := range white {
		for c := range 3 {
			dst[4*x+c] = byte((uint32(dst[4*x+c]^invert)*uint32(w) + 127) / 255)
		}
	}
}
