package mip

import (
	"slices"
	"sync"

	"github.com/abuild/abuild/internal/parallel"
)

// A pass filters down and then across. It works on one tile of columns at a time,
// so that the rows under the filter stay in the cache, as floats.
const (
	mostRatio  = 4
	mostTaps   = 4*mostRatio + 2             // the widest reach of one texel
	tileTexels = 512                         // of the source, without what the taps reach beyond
	lineTexels = tileTexels + 2*mostTaps + 4 // a multiple of the kernels' groups of 8
	together   = 4                           // rows that are filtered across at once
	bandTexels = 1 << 15
)

type line = [lineTexels]texel

type scratch struct {
	ring    [mostTaps]line
	between [2][together]line // for each output
	result  [together]line
	wide    [4 * lineTexels]uint16
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// bandRows is enough that the rows which two bands both read are few.
func bandRows(width int) int { return max(bandTexels/width, 32) }

// output is one of the images, all of a size, that a pass makes. The first one's
// taps reach at least as far as any other's.
type output struct {
	weigh func(from, to int) []taps
	put   sink
}

type pass struct {
	Filter
	src          source
	width        int
	across, down []axis
	outputs      []output
}

// pass adds a task for each band of the outputs.
func (f Filter) pass(g *parallel.Graph, rank int, src source, width, height int, outputs ...output) (bands parallel.Bands) {
	p := &pass{Filter: f, src: src, width: width, outputs: outputs}
	for _, o := range outputs {
		p.across = append(p.across, newAxis(o.weigh, src.width, width))
		p.down = append(p.down, newAxis(o.weigh, src.height, height))
	}
	readers := make([][]*parallel.Task, len(src.bands))
	for from, rows := 0, bandRows(width); from < height; from += rows {
		to := min(from+rows, height)
		var needs []int
		var after []*parallel.Task
		for y, end := p.down[0].reach(from, to); y < end && len(src.bands) > 0; y++ {
			if band := src.bands.Find(f.Wrap.index(y, src.height)); !slices.Contains(needs, band) {
				needs, after = append(needs, band), append(after, src.bands[band].Task)
			}
		}
		task := g.Add(rank, func() error { p.band(from, to); return nil }, after...)
		for _, band := range needs {
			readers[band] = append(readers[band], task)
		}
		bands = append(bands, parallel.Band{End: to, Task: task})
	}
	for band := 0; band < len(readers) && src.release != nil; band++ {
		g.Add(rankRelease, func() error { src.release(band); return nil }, readers[band]...)
	}
	return bands
}

func (p *pass) band(top, bottom int) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	columns := min(tileTexels*p.width/p.src.width, tileTexels)
	for from := 0; from < p.width; from += columns {
		if to := min(from+columns, p.width); !p.flatTile(s, from, to, top, bottom) {
			p.tile(s, from, to, top, bottom)
		}
	}
}

// flatTile fills a tile, if all that it would read is one texel over and over. Masks
// and the like are mostly so, and cost next to nothing to decode and encode.
func (p *pass) flatTile(s *scratch, from, to, top, bottom int) bool {
	left, right := p.across[0].reach(from, to)
	first, end := p.down[0].reach(top, bottom)
	value, next := s.ring[0][:1], s.ring[1][:1]
	p.load(value, left, p.Wrap.index(first, p.src.height))
	for y := first; y < end; y++ {
		row := p.Wrap.index(y, p.src.height)
		for x := left; x < right; {
			at, n := p.run(x, right-x)
			if p.src.load(next, at, row); next[0] != value[0] || !p.src.flat(at, row, n) {
				return false
			}
			x += n
		}
	}
	for x := range to - from {
		s.result[0][x] = value[0]
	}
	storeWide(&s.wide, &s.result[0], to-from, p.Opacity)
	for _, o := range p.outputs {
		for y := top; y < bottom; y++ {
			o.put(from, y, s.wide[:4*(to-from)])
		}
	}
	return true
}

func (p *pass) tile(s *scratch, from, to, top, bottom int) {
	left, right := p.across[0].reach(from, to)
	next, _ := p.down[0].reach(top, bottom)
	slot, slots := 0, min(p.down[0].count+2, mostTaps) // row next goes in slot
	var inRing [mostTaps]tap
	for y := top; y < bottom; y++ {
		for _, end := p.down[0].reach(y, y+1); next < end; next++ {
			p.load(s.ring[slot][:right-left], left, p.Wrap.index(next, p.src.height))
			slot = (slot + 1) % slots
		}
		row := (y - top) % together
		for i, down := range p.down {
			for k, t := range down.of(y, y+1) {
				if t.at += int32(slot - next); t.at < 0 {
					t.at += int32(slots)
				}
				inRing[k] = t
			}
			filterDown(&s.between[i][row], &s.ring, inRing[:down.count], down.bounding, right-left)
			if row < together-1 && y < bottom-1 {
				continue
			}
			across := p.across[i]
			filterAcross(&s.result, &s.between[i], across.of(from, to), across.count, across.bounding, left)
			for k := range row + 1 {
				storeWide(&s.wide, &s.result[k], to-from, p.Opacity)
				p.outputs[i].put(from, y-row+k, s.wide[:4*(to-from)])
			}
		}
	}
}

// load reads a run of a row, which may reach beyond the edges.
func (p *pass) load(dst []texel, x, y int) {
	for len(dst) > 0 {
		at, n := p.run(x, len(dst))
		p.src.load(dst[:n], at, y)
		dst, x = dst[n:], x+n
	}
}

// run returns where column x is, and how many from it on, up to most, lie in order.
func (p *pass) run(x, most int) (at, n int) {
	if x < 0 || x >= p.src.width {
		return p.Wrap.index(x, p.src.width), 1
	}
	return x, min(most, p.src.width-x)
}
