package psd

import "github.com/abuild/abuild/internal/codec"

// row holds texels in the document's color mode, with straight alpha.
type row struct {
	color [][]float32
	alpha []float32
}

func newRow(colors, width int) row {
	r := row{make([][]float32, colors), make([]float32, width)}
	for c := range r.color {
		r.color[c] = make([]float32, width)
	}
	return r
}

func fill(values []float32, v float32) {
	for i := range values {
		values[i] = v
	}
}

func unit(v float32) float32 {
	switch {
	case v > 1:
		return 1
	case v > 0:
		return v
	}
	return 0
}

func toByte(v float32) byte { return byte(float32(unit(v)*255) + 0.5) }

func toHalfAlpha(v float32) uint16 { return codec.Half(unit(v)) }

// rgb returns the channels that are red, green and blue, which for grey are one.
func (r row) rgb() (red, green, blue []float32) {
	return r.color[0], r.color[1%len(r.color)], r.color[2%len(r.color)]
}

func storeHalves(dst []uint16, r row) {
	red, green, blue := r.rgb()
	for x, a := range r.alpha {
		*(*[4]uint16)(dst[4*x:]) = [4]uint16{codec.Half(red[x]), codec.Half(green[x]), codec.Half(blue[x]), toHalfAlpha(a)}
	}
}

func (d *Document) storeBytes(dst []byte, r row) {
	red, green, blue := r.rgb()
	for x, a := range r.alpha {
		texel := (*[4]byte)(dst[4*x:])
		switch d.mode {
		case indexed:
			*texel = d.palette[toByte(red[x])]
			texel[3] &= toByte(a)
		case cmyk: // Inks are stored as the light that they let through.
			k := r.color[3][x]
			*texel = [4]byte{toByte(red[x] * k), toByte(green[x] * k), toByte(blue[x] * k), toByte(a)}
		case lab:
			*texel = d.fromLab(red[x], green[x], blue[x])
			texel[3] = toByte(a)
		default:
			*texel = [4]byte{toByte(red[x]), toByte(green[x]), toByte(blue[x]), toByte(a)}
		}
	}
}

// neutral returns the stored value of a and b in a Lab grey.
func (d *Document) neutral() float32 {
	return float32(int(1)<<(d.depth-1)) / float32(int(1)<<d.depth-1)
}

// white returns a channel's value in white.
func (d *Document) white(channel int) float32 {
	if d.mode == lab && channel > 0 {
		return d.neutral()
	}
	return 1
}

// fromLab converts CIE Lab under D50, as Photoshop has it, to sRGB.
func (d *Document) fromLab(l, a, b float32) (texel [4]byte) {
	cube := func(f float32) float32 {
		if f > 6.0/29 {
			return float32(f * f * f)
		}
		return float32((f - 4.0/29) * (108.0 / 841))
	}
	neutral := d.neutral()
	fy := (float32(l*100) + 16) / 116
	x, y, z := cube(fy+(a-neutral)/neutral/(500.0/128)), cube(fy), cube(fy-(b-neutral)/neutral/(200.0/128))
	// XYZ to linear sRGB with Bradford's adaptation, times D50's white.
	matrix := [3][3]float32{
		{3.1338561 * 0.96422, -1.6168667, -0.4906146 * 0.82521},
		{-0.9787684 * 0.96422, 1.9161415, 0.0334540 * 0.82521},
		{0.0719453 * 0.96422, -0.2289914, 1.4052427 * 0.82521},
	}
	var light [4]uint16
	for c, m := range matrix {
		light[c] = codec.Half(unit(float32(m[0]*x) + float32(m[1]*y) + float32(m[2]*z)))
	}
	codec.ToBytes(texel[:], light[:], true)
	return texel
}
