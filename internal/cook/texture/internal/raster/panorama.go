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

func (l *light) add(m *light, share float64) {
	l.r += float64(m.r * share)
	l.g += float64(m.g * share)
	l.b += float64(m.b * share)
	l.a += float64(m.a * share)
	l.weight += float64(m.weight * share)
}

// leastWeight keeps the hidden color where nothing is visible.
const leastWeight = 0x1p-16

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

func (p *Panorama[V]) store(texel []V, sum *light, count float64) {
	scale := 1 / sum.weight
	texel[0] = p.color.Encode(float32(sum.r * scale))
	texel[1] = p.color.Encode(float32(sum.g * scale))
	texel[2] = p.color.Encode(float32(sum.b * scale))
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
	row, color := p.img.Row(y), p.color.Light
	var sum light
	for x := range width {
		texel, weight := (*[4]V)(row[4*x:]), 1.0
		alpha := float64(p.alpha.Light[texel[3]])
		if p.filter.Opacity && alpha < 1 {
			weight = max(alpha, leastWeight)
		}
		sum.add(&light{float64(color[texel[0]]), float64(color[texel[1]]), float64(color[texel[2]]), 0, 1}, weight)
		sum.a += alpha
		sums[x+1] = sum
	}
	// addUpTo adds the row's integral, which goes on round the seam.
	addUpTo := func(position, sign float64) {
		whole := int(position+float64(width)) - width
		x, part := mip.Repeat.At(whole, width), position-float64(whole)
		sum.add(&sums[x], sign*(1-part))
		sum.add(&sums[x+1], sign*part)
		if x != whole {
			sum.add(&sums[width], sign*float64((whole-x)/width))
		}
	}
	reach := float64(box / 2)
	for x := range width {
		sum = light{}
		addUpTo(float64(x)+0.5+reach, 1)
		addUpTo(float64(x)+0.5-reach, -1)
		p.store(row[4*x:], &sum, box)
	}
}

// Face returns one of +X, -X, +Y, -Y, +Z and -Z, as OpenGL and Vulkan lay it out.
func (p *Panorama[V]) Face(face int) Image[V] {
	dst, n := New[V](p.side, p.side), p.samples
	count := n * p.side
	position := func(i int) float64 { return float64(2*i+1-count) / float64(count) }
	width, height := float64(p.img.Width), float64(p.img.Height)
	polar := face == 2 || face == 3
	parallel.Rows(p.filter.Threads, p.side, count*n, func(from, to int) {
		// Where a row of samples lies on the image. Both are raised to stay above 0:
		// across by a whole turn, and down by a texel.
		across, down, sums := make([]float64, count), make([]float64, count), make([]light, p.side)
		for i := range across {
			x, _, z := direction(face, position(i), 0)
			across[i] = float64((turns(x, z)+1.5)*width) - 0.5
		}
		for y := from; y < to; y++ {
			clear(sums)
			for line := n * y; line < n*(y+1); line++ {
				// A row's two halves mirror each other, and only on the top and the
				// bottom does the longitude change from row to row.
				t := position(line)
				for i, twin := 0, count-1; i <= twin; i, twin = i+1, twin-1 {
					x, y, z := direction(face, position(i), t)
					down[i] = float64(2*turns(math.Sqrt(float64(x*x)+float64(z*z)), y)*height) + 0.5
					down[twin] = down[i]
					if polar {
						round := float64(turns(x, z) * width)
						across[i], across[twin] = float64(1.5*width)-0.5+round, float64(1.5*width)-0.5-round
					}
				}
				for x := range sums {
					p.gather(&sums[x], across[n*x:][:n], down[n*x:][:n])
				}
			}
			for x, row := 0, dst.Row(y); x < p.side; x++ {
				p.store(row[4*x:], &sums[x], float64(n*n))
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

// gather adds bilinear samples to sum, round the seam at the back and over the poles.
func (p *Panorama[V]) gather(sum *light, across, down []float64) {
	width, color, alphas := p.img.Width, p.color.Light, p.alpha.Light
	var r, g, b, a, total float32
	for i, x := range across {
		below := int(down[i])
		share := 1 - float32(down[i]-float64(below))
		for y := below - 1; y <= below; y, share = y+1, 1-share {
			x, y := x, y
			if y < 0 || y >= p.img.Height {
				x, y = x+float64(float64(width)/2), min(max(y, 0), p.img.Height-1)
			}
			left := int(x)
			rightShare := float32(float32(x-float64(left)) * share)
			for left >= width {
				left -= width
			}
			right := left + 1
			if right == width {
				right = 0
			}
			row := p.img.Pix[y*p.img.Stride:]
			u, v := (*[4]V)(row[4*left:]), (*[4]V)(row[4*right:])
			uWeight, vWeight := share-rightShare, rightShare
			uAlpha, vAlpha := alphas[u[3]], alphas[v[3]]
			a += float32(uAlpha*uWeight) + float32(vAlpha*vWeight)
			if p.filter.Opacity && (uAlpha < 1 || vAlpha < 1) {
				uWeight, vWeight = float32(uWeight*max(uAlpha, leastWeight)), float32(vWeight*max(vAlpha, leastWeight))
			}
			r += float32(color[u[0]]*uWeight) + float32(color[v[0]]*vWeight)
			g += float32(color[u[1]]*uWeight) + float32(color[v[1]]*vWeight)
			b += float32(color[u[2]]*uWeight) + float32(color[v[2]]*vWeight)
			total += uWeight + vWeight
		}
	}
	*sum = light{sum.r + float64(r), sum.g + float64(g), sum.b + float64(b), sum.a + float64(a), sum.weight + float64(total)}
}

var arctangent = [...]float64{-1. / 15, 1. / 13, -1. / 11, 1. / 9, -1. / 7, 1. / 5, -1. / 3, 1}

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
	for _, c := range &arctangent {
		series = float64(series*square) + c
	}
	angle += float64(series * v * (0.5 / math.Pi))
	if steep {
		angle = 0.25 - angle
	}
	if x < 0 {
		angle = 0.5 - angle
	}
	if y < 0 {
		return -angle
	}
	return angle
}
