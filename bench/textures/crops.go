package main

import (
	"fmt"
	"image"
	"math"
	"path/filepath"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

const (
	cropSide = 24 // whole blocks of 4 and of 6
	zoom     = 10
)

// A tile is the figures by which a square of an image is picked for a crop.
type tile struct {
	class                 class
	ours, peer            float64 // mean squared errors
	worstBlock, worstLoss float64 // of a block: our error, and how much greater than the peer's its root is
	roughness, steepest   float64 // the mean and the greatest step between neighbours
	spread                float64 // the widest range of a channel
	leastAlpha, mostAlpha byte
}

// subjects are a sheet's rows. Each shows the tile of all the images that scores most.
var subjects = [...]struct {
	name  string
	score func(t tile) float64
}{
	{"gradient", func(t tile) float64 {
		return when(t.class != normals && t.leastAlpha >= 128 && t.steepest <= 6 && t.spread >= 16, t.ours/(0.5+t.roughness))
	}},
	{"cut-out edge", func(t tile) float64 { return when(t.leastAlpha < 32 && t.mostAlpha >= 224, t.ours) }},
	{"normal map", func(t tile) float64 { return when(t.class == normals, t.ours/(2+t.roughness)) }},
	{"our worst block", func(t tile) float64 { return t.worstBlock }},
	{"worst against the peer", func(t tile) float64 { return t.worstLoss }},
}

func when(applies bool, score float64) float64 {
	if !applies {
		return 0
	}
	return score
}

type crop struct {
	score    float64
	captions [3]string
	pictures [3]*image.RGBA // the source, ours and the peer's
}

// An album has a sheet for each goal of which both sides ran.
type album map[goal]*[len(subjects)]crop

func (a album) consider(s *sample, decoded map[string]*image.NRGBA) {
	for _, g := range goals {
		ourTitle, peerTitle := g.titles()
		ours, peer := decoded[ourTitle], decoded[peerTitle]
		if ours == nil || peer == nil {
			continue
		}
		if a[g] == nil {
			a[g] = new([len(subjects)]crop)
		}
		f := g.format.of(s)
		for y := 0; y+cropSide <= s.Height; y += cropSide {
			for x := 0; x+cropSide <= s.Width; x += cropSide {
				r := image.Rect(x, y, x+cropSide, y+cropSide)
				t := s.tile(r, f, ours.Pix, peer.Pix)
				for i, subject := range subjects {
					if score := subject.score(t); score > a[g][i].score {
						caption := func(name string, err float64) string {
							return fmt.Sprintf("%s %s, RMS %.1f", f.name, name, math.Sqrt(err))
						}
						a[g][i] = crop{
							score,
							[3]string{fmt.Sprintf("%s: %s at %d,%d", subject.name, s.name, x, y), caption(g.ours, t.ours), caption(g.peer, t.peer)},
							[3]*image.RGBA{s.cut(s.Pix, r, f), s.cut(ours.Pix, r, f), s.cut(peer.Pix, r, f)},
						}
					}
				}
			}
		}
	}
}

func (s *sample) tile(r image.Rectangle, f *format, ours, peer []byte) tile {
	t, channels := tile{class: s.class, leastAlpha: 255}, s.channels(f)
	values, blocks := float64(f.side*f.side*channels), float64(r.Dx()*r.Dy()/(f.side*f.side))
	for y := r.Min.Y; y < r.Max.Y; y += f.side {
		for x := r.Min.X; x < r.Max.X; x += f.side {
			block := image.Rect(x, y, x+f.side, y+f.side)
			a, b := float64(s.squaredError(ours, block, channels))/values, float64(s.squaredError(peer, block, channels))/values
			t.ours, t.peer = t.ours+a/blocks, t.peer+b/blocks
			t.worstBlock, t.worstLoss = max(t.worstBlock, a), max(t.worstLoss, math.Sqrt(a)-math.Sqrt(b))
		}
	}
	for c := range channels {
		least, most, steps := byte(255), byte(0), 0
		for y := r.Min.Y + 1; y < r.Max.Y; y++ {
			for at := y*s.Stride + 4*(r.Min.X+1) + c; at < y*s.Stride+4*r.Max.X; at += 4 {
				v, left, above := s.Pix[at], s.Pix[at-4], s.Pix[at-s.Stride]
				step := int(max(v, left, above) - min(v, left, above))
				least, most, steps, t.steepest = min(least, v), max(most, v), steps+step, max(t.steepest, float64(step))
			}
		}
		t.roughness, t.spread = max(t.roughness, float64(steps)/float64(r.Dx()*r.Dy())), max(t.spread, float64(most-least))
		if c == 3 {
			t.leastAlpha, t.mostAlpha = least, most
		}
	}
	return t
}

// cut returns the channels that the format holds: one as grey, two with half of blue,
// and four over magenta.
func (s *sample) cut(pix []byte, r image.Rectangle, f *format) *image.RGBA {
	out := image.NewRGBA(image.Rectangle{Max: r.Size()})
	for i := range r.Dx() * r.Dy() {
		texel := [4]byte(pix[(r.Min.Y+i/r.Dx())*s.Stride+4*(r.Min.X+i%r.Dx()):])
		switch s.channels(f) {
		case 1:
			texel[1], texel[2] = texel[0], texel[0]
		case 2:
			texel[2] = 128
		case 4:
			for c, behind := range [3]int{255, 0, 255} {
				texel[c] = byte((int(texel[c])*int(texel[3]) + behind*int(255-texel[3])) / 255)
			}
		}
		copy(out.Pix[4*i:], []byte{texel[0], texel[1], texel[2], 255})
	}
	return out
}

func (a album) write(folder string) error {
	const gap, line = 8, 15
	const width, height = cropSide*zoom + gap, cropSide*zoom + 2*line + gap
	for g, crops := range a {
		sheet := image.NewRGBA(image.Rect(0, 0, gap+3*width, len(crops)*height))
		draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
		text := func(x, y int, s string) {
			(&font.Drawer{Dst: sheet, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(x, y)}).DrawString(s)
		}
		top := 0
		for _, c := range crops {
			if c.score == 0 {
				continue
			}
			text(gap, top+line, c.captions[0])
			for i, name := range []string{"source", c.captions[1], c.captions[2]} {
				text(gap+i*width, top+2*line, name)
				corner := image.Pt(gap+i*width, top+2*line+4)
				draw.NearestNeighbor.Scale(sheet, image.Rect(0, 0, cropSide*zoom, cropSide*zoom).Add(corner), c.pictures[i], c.pictures[i].Rect, draw.Src, nil)
			}
			top += height
		}
		name, _ := g.titles()
		if top > 0 {
			path := filepath.Join(folder, strings.ReplaceAll(name, " ", "-")+".png")
			if err := writePNG(path, sheet.SubImage(image.Rect(0, 0, sheet.Rect.Dx(), top))); err != nil {
				return err
			}
		}
	}
	return nil
}
