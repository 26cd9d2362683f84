package main

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"slices"
)

// The plot has its own background, so that it reads alike on light and dark pages.
const (
	panelWidth, panelHeight = 440, 250
	plotColumns             = 2
	headingHeight           = 56
	ourColour, peerColour   = "#0b62c4", "#b8520a"
)

type point struct {
	encoder
	speed, psnr float64
}

// drawPlot returns an SVG with a panel for each format that ran.
func drawPlot(chosen []encoder, results []result) []byte {
	var body bytes.Buffer
	n := 0
	for _, f := range formats {
		var points []point
		for _, e := range chosen {
			if speed, psnr, ok := summarise(results, e.title(), all); ok && e.format == f && !math.IsInf(speed, 0) {
				points = append(points, point{e, speed, psnr})
			}
		}
		if len(points) > 0 {
			corner := image.Pt(n%plotColumns*panelWidth, headingHeight+n/plotColumns*panelHeight)
			p := panel{out: &body, frame: image.Rect(56, 30, panelWidth-16, panelHeight-42).Add(corner)}
			p.draw(f, points)
			n++
		}
	}
	width, height := plotColumns*panelWidth, headingHeight+(n+plotColumns-1)/plotColumns*panelHeight
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#24292f">
<!-- Drawn by bench/textures -plot. DO NOT EDIT. -->
<rect width="%[1]d" height="%[2]d" rx="8" fill="#fff"/>
<text x="16" y="26" font-size="16" font-weight="bold">Speed against PSNR, on one core</text>
<text x="16" y="45"><tspan fill="%s">● abuild</tspan><tspan dx="12" fill="%s">■ peer</tspan><tspan dx="12">Higher and further right is better.</tspan></text>
%s</svg>
`, width, height, ourColour, peerColour, body.Bytes())
}

type panel struct {
	out   *bytes.Buffer
	frame image.Rectangle
	taken []image.Rectangle // by marks, lines and labels

	slowest, fastest, worst, best float64 // at the frame's edges
}

func (p *panel) at(speed, psnr float64) image.Point {
	x, y := math.Log(speed/p.slowest)/math.Log(p.fastest/p.slowest), (p.best-psnr)/(p.best-p.worst)
	return p.frame.Min.Add(image.Pt(int(x*float64(p.frame.Dx())+0.5), int(y*float64(p.frame.Dy())+0.5)))
}

func (p *panel) text(x, y int, attributes, text string) {
	fmt.Fprintf(p.out, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, attributes, text)
}

func (p *panel) draw(f *format, points []point) {
	p.slowest, p.worst = math.Inf(1), math.Inf(1)
	for _, pt := range points {
		p.slowest, p.fastest = min(p.slowest, pt.speed/1.6), max(p.fastest, pt.speed*1.6)
		p.worst, p.best = min(p.worst, pt.psnr), max(p.best, pt.psnr)
	}
	margin := max((p.best-p.worst)/5, 0.1)
	p.worst, p.best = p.worst-margin, p.best+margin

	title := f.name
	if f.withAlpha != nil {
		title += " (" + f.withAlpha.name + " for images with alpha)"
	} else if f.normalsOnly {
		title += " (normal maps)"
	}
	p.text(p.frame.Min.X, p.frame.Min.Y-8, `font-size="14" font-weight="bold"`, title)
	p.axes()
	for _, peer := range []bool{true, false} {
		p.series(slices.DeleteFunc(slices.Clone(points), func(pt point) bool { return pt.peer != peer }))
	}
	for _, pt := range points {
		p.label(pt)
	}
}

// roundNumbers returns 1, 2 and 5 times each power of ten that a plot could need.
func roundNumbers() (numbers []float64) {
	for power := -2; power <= 5; power++ {
		numbers = append(numbers, math.Pow10(power), 2*math.Pow10(power), 5*math.Pow10(power))
	}
	return numbers
}

func (p *panel) axes() {
	const grid, tick = "<path d=\"M%d %d%s%d\" stroke=\"#e4e7eb\"/>\n", `fill="#57606a" font-size="11" text-anchor=`
	r, numbers := p.frame, roundNumbers()
	for _, speed := range numbers {
		if x := p.at(speed, 0).X; speed >= p.slowest && speed <= p.fastest {
			fmt.Fprintf(p.out, grid, x, r.Min.Y, "V", r.Max.Y)
			p.text(x, r.Max.Y+14, tick+`"middle"`, fmt.Sprintf("%.5g", speed))
		}
	}
	step := numbers[slices.IndexFunc(numbers, func(n float64) bool { return n*6 >= p.best-p.worst })]
	for i := math.Ceil(p.worst / step); i*step <= p.best; i++ {
		y := p.at(p.slowest, i*step).Y
		fmt.Fprintf(p.out, grid, r.Min.X, y, "H", r.Max.X)
		p.text(r.Min.X-5, y+4, tick+`"end"`, fmt.Sprintf("%.5g", i*step))
	}
	fmt.Fprintf(p.out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"#8c959f\"/>\n", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
	middle := r.Min.Add(r.Max).Div(2)
	p.text(middle.X, r.Max.Y+29, tick+`"middle"`, "megapixels a second (log scale)")
	p.text(-middle.Y, r.Min.X-38, tick+`"middle" transform="rotate(-90)"`, "mean PSNR, dB")
}

func (pt point) colour() string {
	if pt.peer {
		return peerColour
	}
	return ourColour
}

// series marks one side's points, and joins them in order of effort.
func (p *panel) series(points []point) {
	var last image.Point
	for i, pt := range points {
		at := p.at(pt.speed, pt.psnr)
		if i > 0 {
			fmt.Fprintf(p.out, "<path d=\"M%d %dL%d %d\" stroke=%q stroke-width=\"1.5\" opacity=\".5\"/>\n", last.X, last.Y, at.X, at.Y, pt.colour())
			for j := range 32 {
				on := last.Add(at.Sub(last).Mul(j).Div(32))
				p.taken = append(p.taken, image.Rectangle{on, on}.Inset(-1))
			}
		}
		radius := 5
		if pt.peer {
			radius = 0
		}
		fmt.Fprintf(p.out, "<rect x=\"%d\" y=\"%d\" width=\"10\" height=\"10\" rx=\"%d\" fill=%q/>\n", at.X-5, at.Y-5, radius, pt.colour())
		p.taken, last = append(p.taken, image.Rectangle{at, at}.Inset(-6)), at
	}
}

// label names a point on whichever side of it covers least.
func (p *panel) label(pt point) {
	const height, letter, gap = 12, 7, 8
	area := func(r image.Rectangle) int { return r.Dx() * r.Dy() }
	at, width := p.at(pt.speed, pt.psnr), letter*len(pt.name)
	var best image.Rectangle
	least := math.MaxInt
	for _, offset := range []image.Point{
		{gap, -height / 2}, {-width / 2, -gap - height}, {-width / 2, gap}, {-gap - width, -height / 2},
		{0, -gap - height}, {-width, gap}, {0, gap}, {-width, -gap - height},
	} {
		box := image.Rect(0, 0, width, height).Add(at).Add(offset)
		covered := area(box) - area(box.Intersect(p.frame))
		for _, r := range p.taken {
			covered += area(box.Intersect(r))
		}
		if covered < least {
			best, least = box, covered
		}
	}
	p.taken = append(p.taken, best)
	p.text(best.Min.X+width/2, best.Max.Y-2, fmt.Sprintf(`text-anchor="middle" fill=%q`, pt.colour()), pt.name)
}
