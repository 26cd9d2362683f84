package image

import (
	"bytes"
	"encoding/binary"
)

const pngSolid = 0xff << 24

// converter returns the function that fills dst with the RGBA of a row's first
// texels. It may read a few bytes past them, within the row's capacity.
func (p *pngFile) converter() func(dst, row []byte) {
	switch {
	case p.depth == 16:
		return p.convertDeep
	case p.color == pngRGBA:
		return func(dst, row []byte) { copy(dst, row) }
	case p.color == pngGreyAlpha:
		return func(dst, row []byte) {
			for i := range len(dst) / 4 {
				binary.LittleEndian.PutUint32(dst[4*i:], uint32(row[2*i])*0x010101|uint32(row[2*i+1])<<24)
			}
		}
	case p.color == pngRGB && p.transparency == nil:
		return convertRGB
	case p.color == pngRGB:
		key := [4]byte{p.transparency[1], p.transparency[3], p.transparency[5], 255}
		return func(dst, row []byte) {
			for convertRGB(dst, row); len(dst) > 0; dst = dst[4:] {
				if [4]byte(dst) == key {
					dst[3] = 0
				}
			}
		}
	}
	colors, depth := p.colors(), uint(p.depth)
	if depth == 8 {
		return func(dst, row []byte) {
			for i, v := range row[:len(dst)/4] {
				binary.LittleEndian.PutUint32(dst[4*i:4*i+4], colors[v])
			}
		}
	}
	return func(dst, row []byte) {
		for i := range uint(len(dst) / 4) {
			binary.LittleEndian.PutUint32(dst[4*i:], colors[row[i*depth/8]<<(i*depth%8)>>(8-depth)])
		}
	}
}

func convertRGB(dst, row []byte) {
	row = row[:cap(row)]
	for len(dst) >= 16 && len(row) >= 16 {
		binary.LittleEndian.PutUint32(dst, binary.LittleEndian.Uint32(row)|pngSolid)
		binary.LittleEndian.PutUint32(dst[4:], binary.LittleEndian.Uint32(row[3:])|pngSolid)
		binary.LittleEndian.PutUint32(dst[8:], binary.LittleEndian.Uint32(row[6:])|pngSolid)
		binary.LittleEndian.PutUint32(dst[12:], binary.LittleEndian.Uint32(row[9:])|pngSolid)
		dst, row = dst[16:], row[12:]
	}
	for ; len(dst) > 0; dst, row = dst[4:], row[3:] {
		binary.LittleEndian.PutUint32(dst, binary.LittleEndian.Uint32(row)|pngSolid)
	}
}

// colors returns the texel for each value of a lone sample of up to 8 bits. An index
// past the palette is black, as in viewers.
func (p *pngFile) colors() *[256]uint32 {
	colors, most := new([256]uint32), 1<<p.depth-1
	for v := range most + 1 {
		color, alpha := uint32(0), byte(255)
		if p.color == pngGrey {
			color = uint32(v*255/most) * 0x010101
			if p.transparency != nil && int(p.transparency[1])&most == v {
				alpha = 0
			}
		} else {
			if 3*v+3 <= len(p.palette) {
				color = uint32(p.palette[3*v]) | uint32(p.palette[3*v+1])<<8 | uint32(p.palette[3*v+2])<<16
			}
			if v < len(p.transparency) {
				alpha = p.transparency[v]
			}
		}
		colors[v] = color | uint32(alpha)<<24
	}
	return colors
}

func (p *pngFile) convertDeep(dst, row []byte) {
	round := func(v uint16) byte { return byte((uint32(v)*255 + 32895) >> 16) }
	if p.color == pngRGBA {
		for i := range dst {
			dst[i] = round(binary.BigEndian.Uint16(row[2*i : 2*i+2]))
		}
		return
	}
	for step := 2 * p.channels; len(dst) >= 4; dst, row = dst[4:], row[step:] {
		t := p.deepTexel(row)
		dst[0], dst[1], dst[2], dst[3] = round(t[0]), round(t[1]), round(t[2]), round(t[3])
	}
}

// deepTexel returns the first texel of a row of 16-bit samples.
func (p *pngFile) deepTexel(row []byte) [4]uint16 {
	r := binary.BigEndian.Uint16(row)
	g, b, a := r, r, uint16(0xffff)
	if p.channels >= 3 {
		g, b = binary.BigEndian.Uint16(row[2:]), binary.BigEndian.Uint16(row[4:])
	}
	if p.color >= pngGreyAlpha {
		a = binary.BigEndian.Uint16(row[2*p.channels-2:])
	} else if p.transparency != nil && bytes.HasPrefix(row, p.transparency) {
		a = 0
	}
	return [4]uint16{r, g, b, a}
}
