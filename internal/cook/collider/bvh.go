package collider

import (
	"math"

	"github.com/abuild/abuild/internal/cooked"
)

const (
	maxDepth = 64 // nodes on a path, as the schema promises
	maxLeaf  = 4  // triangles
	maxBins  = 16
)

type extent struct{ low, high [3]float32 }

var nowhere = extent{
	low:  [3]float32{math.MaxFloat32, math.MaxFloat32, math.MaxFloat32},
	high: [3]float32{-math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32},
}

func (e *extent) add(other *extent) {
	for i := range 3 {
		if other.low[i] < e.low[i] {
			e.low[i] = other.low[i]
		}
		if other.high[i] > e.high[i] {
			e.high[i] = other.high[i]
		}
	}
}

// area is half the surface.
func (e *extent) area() float64 {
	x, y, z := float64(e.high[0]-e.low[0]), float64(e.high[1]-e.low[1]), float64(e.high[2]-e.low[2])
	return float64(x*y) + float64(z*(x+y))
}

// item is a triangle's box.
type item struct {
	extent
	triangle uint32
}

// place is twice the box's centre.
func (it *item) place(axis int) float32 { return it.low[axis] + it.high[axis] }

// buildTree reorders items so that each leaf is a range of them.
func buildTree(items []item) []cooked.BvhNode {
	nodes := make([]cooked.BvhNode, 0, 3*len(items)/4+1)
	var build func(start, end, depth int)
	build = func(start, end, depth int) {
		box, places := nowhere, nowhere
		for i := start; i < end; i++ {
			it := &items[i]
			box.add(&it.extent)
			p := [3]float32{it.place(0), it.place(1), it.place(2)}
			places.add(&extent{p, p})
		}
		index := len(nodes)
		nodes = append(nodes, cooked.BvhNode{Low: box.low, High: box.high})
		if end-start <= maxLeaf {
			nodes[index].First, nodes[index].Count = uint32(start), uint32(end-start)
			return
		}
		// Halving ends within 31 more levels, however lopsided the tree is so far.
		left := 0
		if depth < maxDepth-32 {
			left = split(items[start:end], &places)
		}
		if left == 0 {
			left = (end - start) / 2
		}
		build(start, start+left, depth+1)
		nodes[index].First = uint32(len(nodes))
		build(start+left, end, depth+1)
	}
	build(0, len(items), 1)
	return nodes
}

// ruler sorts items into bins along one axis.
type ruler struct {
	axis       int
	low, scale float64
}

func (r *ruler) bin(it *item) int { return int((float64(it.place(r.axis)) - r.low) * r.scale) }

// split partitions items at the plane that gives the least sum of surface times
// triangles, and returns how many lie before it: 0 if all have one centre.
func split(items []item, places *extent) (left int) {
	type bin struct {
		extent
		count int
	}
	count := min(maxBins, len(items))
	var chosen ruler
	plane, least := 0, math.Inf(1)
	for axis := range 3 {
		low, high := float64(places.low[axis]), float64(places.high[axis])
		if low == high {
			continue
		}
		r := ruler{axis, low, (float64(count) - 0.001) / (high - low)}
		var bins [maxBins]bin
		for i := range count {
			bins[i].extent = nowhere
		}
		for i := range items {
			b := &bins[r.bin(&items[i])]
			b.add(&items[i].extent)
			b.count++
		}
		// The first bin and the last are never empty.
		var after [maxBins]float64
		sum := bin{extent: nowhere}
		for i := count - 1; i > 0; i-- {
			sum.add(&bins[i].extent)
			sum.count += bins[i].count
			after[i] = float64(sum.area() * float64(sum.count))
		}
		sum = bin{extent: nowhere}
		for i := 1; i < count; i++ {
			sum.add(&bins[i-1].extent)
			sum.count += bins[i-1].count
			if cost := float64(sum.area()*float64(sum.count)) + after[i]; cost < least {
				chosen, plane, least = r, i, cost
			}
		}
	}
	if plane == 0 {
		return 0
	}
	for i := range items {
		if chosen.bin(&items[i]) < plane {
			items[i], items[left] = items[left], items[i]
			left++
		}
	}
	return left
}
