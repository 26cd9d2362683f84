// Package rectpack lays rectangles out on square pages. The layout follows from
// the sizes and their order alone, and no rectangle is turned.
package rectpack

import (
	"cmp"
	"math"
	"slices"
)

// Size is a rectangle's.
type Size struct{ Width, Height int }

// Place is where a rectangle's top left corner lies.
type Place struct{ Page, X, Y int }

// Pack places rectangles whose sides are from 1 to side. Each page is filled
// before the next is begun, and the last is made as small as it can be.
func Pack(sizes []Size, side int) []Place {
	places := make([]Place, len(sizes))
	waiting := make([]int, len(sizes))
	for i := range waiting {
		waiting[i] = i
	}
	slices.SortFunc(waiting, func(a, b int) int {
		return cmp.Or(sizes[b].Height-sizes[a].Height, sizes[b].Width-sizes[a].Width, a-b)
	})
	for page := 0; len(waiting) > 0; page++ {
		best := fill(sizes, waiting, side, side)
		if len(best.left) == 0 {
			for _, width := range widths(sizes, waiting, side) {
				if l := fill(sizes, waiting, width, side); len(l.left) == 0 && l.cost() < best.cost() {
					best = l
				}
			}
		}
		for _, p := range best.placed {
			places[p.index] = Place{page, p.x, p.y}
		}
		waiting = best.left
	}
	return places
}

// widths returns those worth trying for a page that holds all of these rectangles.
func widths(sizes []Size, indices []int, side int) []int {
	area, widest := 0, 0
	for _, i := range indices {
		area += sizes[i].Width * sizes[i].Height
		widest = max(widest, sizes[i].Width)
	}
	// The more rectangles there are, the less the width matters.
	tries := min(max(20000/len(indices), 3), 64)
	square := int(math.Sqrt(float64(area)))
	least := max(widest, area/side, square*3/4)
	most := max(least, 2*square)
	all := []int{min(max(square, widest), side)}
	for i := range tries {
		all = append(all, min(least+(most-least)*i/tries, side))
	}
	return slices.Compact(all)
}

type layout struct {
	placed []placed
	left   []int // the rectangles that did not fit
	used   Size
}

type placed struct{ index, x, y int }

// cost is the area, with a little added for being far from square.
func (l layout) cost() int {
	longer := max(l.used.Width, l.used.Height)
	return 32*l.used.Width*l.used.Height + longer*longer
}

// fill places what it can of the rectangles, which come tallest first.
func fill(sizes []Size, indices []int, width, height int) layout {
	page := skyline{size: Size{width, height}, steps: []step{{0, 0}}, least: Size{width, height}}
	for _, i := range indices {
		page.least = Size{min(page.least.Width, sizes[i].Width), min(page.least.Height, sizes[i].Height)}
	}
	var l layout
	var refused Size
	for _, i := range indices {
		size := sizes[i]
		if size != refused {
			if x, y, ok := page.add(size); ok {
				l.placed = append(l.placed, placed{i, x, y})
				l.used = Size{max(l.used.Width, x+size.Width), max(l.used.Height, y+size.Height)}
				continue
			}
		}
		l.left, refused = append(l.left, i), size
	}
	return l
}
