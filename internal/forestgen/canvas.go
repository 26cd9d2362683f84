package main

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
)

// texel is an sRGB colour, its opacity and the height that a normal map shows.
type texel struct {
	colour        vec
	alpha, height float64
}

// canvas is a picture being painted. Places on it are vecs with x and y from 0
// to 1, y down, and what is drawn over an edge wraps, so that it tiles.
type canvas struct {
	w, h   int
	texels []texel
}

func paint(w, h int, at func(u, v float64) texel) *canvas {
	c := &canvas{w, h, make([]texel, 0, w*h)}
	for y := range h {
		for x := range w {
			c.texels = append(c.texels, at((float64(x)+0.5)/float64(w), (float64(y)+0.5)/float64(h)))
		}
	}
	return c
}

// sheet returns a clear square. It still has a colour, which filtering blends
// into the edges of what is drawn.
func sheet(size, colour int) *canvas {
	return paint(size, size, func(_, _ float64) texel { return texel{colour: rgb(colour)} })
}

func (c *canvas) at(x, y int) *texel { return &c.texels[(y+c.h)%c.h*c.w+(x+c.w)%c.w] }

// bearing returns the direction on a canvas that is this many turns clockwise from up.
func bearing(turns float64) vec { return vec{sin(turns), -cos(turns), 0} }

// blade draws a shape about the line from a to b. For t from 0 to 1 along it,
// outline gives the half width, and fill the texel at s, from -1 to 1 across.
func (c *canvas) blade(a, b vec, reach float64, outline func(t float64) float64, fill func(t, s float64) texel) {
	size, axis := float64(c.w), b.sub(a)
	length := axis.length()
	dir := axis.unit()
	first := func(p, q float64) int { return int(math.Floor((min(p, q)-reach)*size)) - 1 }
	last := func(p, q float64) int { return int((max(p, q)+reach)*size) + 1 }
	for y := first(a.y, b.y); y <= last(a.y, b.y); y++ {
		for x := first(a.x, b.x); x <= last(a.x, b.x); x++ {
			p := vec{(float64(x) + 0.5) / size, (float64(y) + 0.5) / size, 0}.sub(a)
			t, off := p.dot(dir)/length, dir.cross(p).z
			if t < 0 || t > 1 || math.Abs(off) > reach+1/size {
				continue
			}
			half := reach * outline(t)
			cover := clamp((half-math.Abs(off))*size + 0.5)
			if cover == 0 {
				continue
			}
			ink, to := fill(t, max(-1, min(1, off/max(half, 1e-9)))), c.at(x, y)
			to.alpha = lerp(to.alpha, 1, cover)
			to.colour = to.colour.mix(ink.colour, cover/to.alpha)
			to.height = lerp(to.height, ink.height, cover)
		}
	}
}

// line draws a stroke that narrows to half its width.
func (c *canvas) line(a, b vec, width float64, colour vec) {
	c.blade(a, b, width/2, func(t float64) float64 { return 1 - t/2 },
		func(_, _ float64) texel { return texel{colour: colour, height: 0.7} })
}

// leaf draws a pointed leaf that is folded along a pale midrib.
func (c *canvas) leaf(base, dir vec, length, width float64, colour vec) {
	outline := func(t float64) float64 { return 2.6 * math.Sqrt(t) * (1 - t) }
	c.blade(base, base.step(dir, length), width/2, outline, func(t, s float64) texel {
		light := 0.86 + 0.16*t + 0.06*math.Copysign(1, s) + 0.14*smooth(0.16, 0, math.Abs(s))
		return texel{colour: colour.scale(light), height: 0.6 + 0.25*math.Abs(s)}
	})
}

// pebble draws a dome.
func (c *canvas) pebble(centre, dir vec, length, width float64, colour vec) {
	outline := func(t float64) float64 { return 2 * math.Sqrt(t*(1-t)) }
	c.blade(centre.step(dir, -length/2), centre.step(dir, length/2), width/2, outline, func(t, s float64) texel {
		dome := outline(t) * math.Sqrt(1-s*s)
		return texel{colour: colour.scale(0.75 + 0.25*dome), height: 0.5 + 30*width*dome}
	})
}

// normals returns the tangent-space normal map of the heights, green up as in
// glTF. A height of 1 stands depth texels high.
func (c *canvas) normals(depth float64) *canvas {
	n := &canvas{c.w, c.h, make([]texel, len(c.texels))}
	for y := range c.h {
		for x := range c.w {
			dx := c.at(x+1, y).height - c.at(x-1, y).height
			dy := c.at(x, y+1).height - c.at(x, y-1).height
			normal := vec{-dx * depth, dy * depth, 2}.unit()
			coarse := rounded(32, normal.x, normal.y, normal.z) // Finer steps only make the PNG larger.
			*n.at(x, y) = texel{colour: vec{coarse[0], coarse[1], coarse[2]}.add(white).scale(0.5), alpha: 1}
		}
	}
	return n
}

func toByte(v float64) uint8 { return uint8(clamp(v)*255 + 0.5) }

func (c *canvas) image() image.Image {
	m := image.NewNRGBA(image.Rect(0, 0, c.w, c.h))
	for i, t := range c.texels {
		m.SetNRGBA(i%c.w, i/c.w, color.NRGBA{toByte(t.colour.x), toByte(t.colour.y), toByte(t.colour.z), toByte(t.alpha)})
	}
	return m
}

func (c *canvas) png() []byte {
	var b bytes.Buffer
	must(png.Encode(&b, c.image()))
	return b.Bytes()
}

func (c *canvas) jpeg() []byte {
	var b bytes.Buffer
	must(jpeg.Encode(&b, c.image(), &jpeg.Options{Quality: 88}))
	return b.Bytes()
}
