package rectpack

import "slices"

// skyline is a page that fills from y = 0. It knows the outline of what has been
// placed, and the holes that were left behind that outline.
type skyline struct {
	size  Size
	steps []step // from left to right
	holes []hole
	least Size // a hole narrower or lower than this is of no use
}

// step is the outline's height from x to the next step.
type step struct{ x, y int }

type hole struct {
	x, y int
	Size
}

func (s *skyline) add(size Size) (x, y int, ok bool) {
	if x, y, ok = s.addInHole(size); ok {
		return x, y, true
	}
	first, y := -1, s.size.Height-size.Height+1
	for i, start := range s.steps {
		if start.x+size.Width > s.size.Width {
			break
		}
		top := start.y
		for j := i + 1; top < y && j < len(s.steps) && s.steps[j].x < start.x+size.Width; j++ {
			top = max(top, s.steps[j].y)
		}
		if top < y {
			first, y = i, top
		}
	}
	if first < 0 {
		return 0, 0, false
	}
	x = s.steps[first].x
	s.cover(first, y, size)
	return x, y, true
}

// cover raises the outline over a rectangle that starts at a step.
func (s *skyline) cover(first, y int, size Size) {
	left := s.steps[first].x
	right, next := left+size.Width, first
	raised := []step{{left, y + size.Height}}
	for ; next < len(s.steps) && s.steps[next].x < right; next++ {
		under, end := s.steps[next], s.size.Width
		if next+1 < len(s.steps) {
			end = s.steps[next+1].x
		}
		s.keep(hole{under.x, under.y, Size{min(end, right) - under.x, y - under.y}})
		if end > right {
			raised = append(raised, step{right, under.y})
		}
	}
	s.steps = slices.CompactFunc(slices.Replace(s.steps, first, next, raised...), func(a, b step) bool { return a.y == b.y })
}

// addInHole takes the smallest hole that fits, and keeps what remains of it.
func (s *skyline) addInHole(size Size) (x, y int, ok bool) {
	best, bestArea := -1, 0
	for i, h := range s.holes {
		if h.Height >= size.Height && h.Width >= size.Width && (best < 0 || h.Width*h.Height < bestArea) {
			best, bestArea = i, h.Width*h.Height
		}
	}
	if best < 0 {
		return 0, 0, false
	}
	h := s.holes[best]
	s.holes = slices.Delete(s.holes, best, best+1)
	beside := hole{h.x + size.Width, h.y, Size{h.Width - size.Width, size.Height}}
	below := hole{h.x, h.y + size.Height, Size{size.Width, h.Height - size.Height}}
	if beside.Width > below.Height {
		beside.Height = h.Height
	} else {
		below.Width = h.Width
	}
	s.keep(beside)
	s.keep(below)
	return h.x, h.y, true
}

func (s *skyline) keep(h hole) {
	if h.Width >= s.least.Width && h.Height >= s.least.Height {
		s.holes = append(s.holes, h)
	}
}
