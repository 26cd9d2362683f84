package raster

import (
	"math"

	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/parallel"
)

// Panorama makes the faces of a cube from an equirectangular image. The middle of
// the image is +Z, +X is a quarter of its width to the right, and its top is +Y.
type Panorama[V Value] struct {
	img          Image[V]
	color, alpha *Coding[V]
	filter       mip.Filter
	side         int
	samples      int // on a side of a face's texel, so that none of img's is stepped over
}

// light is a sum of texels: color times weight, alpha, and the weight.
type light struct{ r, g, b, a, weight float64 }

func (l light) plus(m light, share float64) light {
	return light{
		l.r + float64(m.r*share), l.g + float64(m.g*share), l.b + float64(m.b*share),
		l.a + float64(m.a*share), l.weight + float64(m.weight*share),
	}
}

// NewPanorama takes over img, for faces of side texels.
func NewPanorama[V Value](img Image[V], side int, filter mip.Filter) *Panorama[V] {
	p := &Panorama[V]{img: img, color: CodingOf[V](filter.SRGB), alpha: CodingOf[V](false), filter: filter, side: side}
	// The widest texel, at a face's middle, spans 2/side radians.
	span := float64(img.Width) / (math.Pi * float64(side))
	p.samples = int(math.Ceil(span))
	parallel.Rows(filter.Threads, img.Height, img.Width, func(from, to int) {
		sums := make([]light, img.Width+1)
		for y := from; y < to; y++ {
			p.smooth(y, span/float64(p.samples), sums)
		}
	})
	return p
}

func (p *Panorama[V]) load(texel []V) light {
	alpha, weight := float64(p.alpha.Light[texel[3]]), 1.0
	if p.filter.Opacity {
		weight = max(alpha, 0x1p-16) // Where nothing is visible, the hidden color stays.
	}
	color := p.color.Light
	return light{float64(color[texel[0]]) * weight, float64(color[texel[1]]) * weight, float64(color[texel[2]]) * weight, alpha, weight}
}

func (p *Panorama[V]) store(texel []V, sum light, count float64) {
	texel[0] = p.color.Encode(float32(sum.r / sum.weight))
	texel[1] = p.color.Encode(float32(sum.g / sum.weight))
	texel[2] = p.color.Encode(float32(sum.b / sum.weight))
	texel[3] = p.alpha.Encode(float32(sum.a / count))
}

// smooth averages a row over the texels that lie between two samples. Those are
// spacing apart at the equator, and ever further towards a pole.
func (p *Panorama[V]) smooth(y int, spacing float64, sums []light) {
	// Bhaskara's formula for the sine of the angle from the pole.
	down := (float64(y) + 0.5) / float64(p.img.Height)
	arch := float64(down * (1 - down))
	width := p.img.Width
	box := min(spacing*(5-float64(4*arch))/(16*arch), float64(width))
	if box <= 1 {
		return
	}
	row := p.img.Row(y)
	for x := range width {
		sums[x+1] = sums[x].plus(p.load(row[4*x:]), 1)
	}
	upTo := func(position float64) light {
		whole := int(math.Floor(position))
		x, part := mip.Repeat.At(whole, width), position-float64(whole)
		return sums[x].plus(light{}.plus(sums[x+1], 1).plus(sums[x], -1), part).plus(sums[width], float64((whole-x)/width))
	}
	reach := float64(box / 2)
	for x := range width {
		p.store(row[4*x:], upTo(float64(x)+0.5+reach).plus(upTo(float64(x)+0.5-reach), -1), box)
	}
}

// Face returns one of +X, -X, +Y, -Y, +Z and -Z, as OpenGL and Vulkan lay it out.
func (p *Panorama[V]) Face(face int) Image[V] {
	dst, n := New[V](p.side, p.side), p.samples
	positions := make([]float64, n*p.side)
	for i := range positions {
		positions[i] = float64(2*i+1)/float64(len(positions)) - 1
	}
	parallel.Rows(p.filter.Threads, p.side, p.side*n*n, func(from, to int) {
		for y := from; y < to; y++ {
			row := dst.Row(y)
			for x := range p.side {
				var sum light
				for _, t := range positions[n*y:][:n] {
					for _, s := range positions[n*x:][:n] {
						sum = sum.plus(p.sample(direction(face, s, t)), 1)
					}
				}
				p.store(row[4*x:], sum, float64(n*n))
			}
		}
	})
	return dst
}

// direction returns where a point of a face lies, for s to the right and t down,
// from -1 to 1.
func direction(face int, s, t float64) (x, y, z float64) {
	switch face {
	case 0:
		return 1, -t, -s
	case 1:
		return -1, -t, s
	case 2:
		return s, 1, t
	case 3:
		return s, -1, -t
	case 4:
		return s, -t, 1
	}
	return -s, -t, -1
}

// sample is bilinear, round the seam at the back and over the poles.
func (p *Panorama[V]) sample(x, y, z float64) light {
	width, height := float64(p.img.Width), float64(p.img.Height)
	across := float64((turns(x, z)+1.5)*width) - 0.5 // A whole turn keeps it above 0.
	down := float64(2*turns(math.Sqrt(float64(x*x)+float64(z*z)), y)*height) + 0.5
	below := int(down)
	part := down - float64(below)
	return light{}.plus(p.alongRow(across, below-1), 1-part).plus(p.alongRow(across, below), part)
}

func (p *Panorama[V]) alongRow(across float64, y int) light {
	width := p.img.Width
	if y < 0 || y >= p.img.Height {
		across, y = across+float64(float64(width)/2), min(max(y, 0), p.img.Height-1)
	}
	left := int(across)
	part := across - float64(left)
	for left >= width {
		left -= width
	}
	right := left + 1
	if right == width {
		right = 0
	}
	row := p.img.Row(y)
	return light{}.plus(p.load(row[4*left:]), 1-part).plus(p.load(row[4*right:]), part)
}

// turns is atan2(y, x) in whole turns. math.Atan2 differs between CPUs.
func turns(y, x float64) float64 {
	small, large := math.Abs(y), math.Abs(x)
	steep := small > large
	if steep {
		small, large = large, small
	}
	if large == 0 {
		return 0
	}
	// Past tan(π/8), the angle is measured from the diagonal. Taylor's series is
	// then right to 2e-8 radians, which is 1e-4 texels of the widest source.
	angle := 0.0
	if small > (math.Sqrt2-1)*large {
		angle, small, large = 0.125, small-large, small+large
	}
	v := small / large
	square, series := float64(v*v), 0.0
	for _, c := range [...]float64{-1. / 15, 1. / 13, -1. / 11, 1. / 9, -1. / 7, 1. / 5, -1. / 3, 1} {
		series = float64(series*square) + c
	}
	angle += float64(series * v * (0.5 / math.Pi))
	if steep {
		angle = 0.25 - angle
	}
	if x < 0 {
		angle = 0.5 - angle
	}
	return math.Copysign(angle, y)
}
