package order

import (
	"slices"

	"github.com/abuild/abuild/internal/parallel"
)

const (
	// window is how many of the latest used vertices are taken to be in the cache.
	window = 12
	// reach is how many of a vertex's triangles are weighed at each step. It keeps
	// the time linear, whatever the valence.
	reach = 8
	// slack is how far a vertex may score below the best for its triangles to be weighed.
	slack = 400
)

// A vertex's score is the sum of these, by its place in the cache and by how many
// triangles it has left. They were found by hill climbing from Forsyth's curves, for
// the fewest misses on generated meshes in caches of 14 to 32 entries.
var (
	byPlace = [window]int32{610, 589, 635, 885, 770, 680, 625, 675, 723, 595, -147, 249}
	byLeft  = [8]int32{0, 2728, 2129, 1759, 1714, 1451, 1431, 1386}
)

type vertex struct {
	first, end uint32 // its triangles in around, some perhaps drawn already
	left       uint32 // how many are yet to be drawn
	score      int32
}

type sorter struct {
	source   []uint32 // a drawn triangle starts with Unused
	vertices []vertex
	around   []uint32 // where triangles start in source
	cache    [window]uint32
	trail    []uint32 // vertices that left the cache unfinished
	unseen   uint32   // all triangles before this place are drawn
}

// TrianglesOn reorders, in place, the triangles of a list whose indices are all
// below vertices. Each keeps its corners in their order, and the result is the
// same on any number of threads.
//
// It follows Forsyth's "Linear-Speed Vertex Cache Optimisation": of the triangles
// that touch the cache, it draws the one whose vertices score most.
func TrianglesOn(threads int, indices []uint32, vertices int) {
	runs := cut(indices[:len(indices)/3*3], vertices)
	// Sorters are used again, since touching new pages costs more than filling them.
	idle := make(chan *sorter, len(runs))
	parallel.For(threads, len(runs), func(i int) {
		var s *sorter
		select {
		case s = <-idle:
		default:
			s = &sorter{}
		}
		s.sort(runs[i])
		idle <- s
	})
}

// cut splits a long list into runs to order apart, if its source has it so that they
// share few vertices, each of which costs a miss.
func cut(indices []uint32, vertices int) [][]uint32 {
	triangles := len(indices) / 3
	if triangles < 1<<16 {
		return [][]uint32{indices}
	}
	owner := make([]uint8, vertices)
	for count := 8; count > 1; count /= 2 {
		runs := slices.Collect(slices.Chunk(indices, (triangles+count-1)/count*3))
		spare := triangles / 200
		for i := 0; i < len(runs) && spare >= 0; i++ {
			for _, v := range runs[i] {
				if was := owner[v]; was != uint8(i+1) {
					owner[v] = uint8(i + 1)
					if was != 0 {
						spare--
					}
				}
			}
		}
		if spare >= 0 {
			return runs
		}
		clear(owner)
	}
	return [][]uint32{indices}
}

func (s *sorter) sort(indices []uint32) {
	if len(indices) == 0 {
		return
	}
	low := slices.Min(indices)
	s.load(indices, low)
	for ; len(indices) > 0; indices = indices[3:] {
		t := s.best()
		if t == Unused {
			t = s.restart()
		}
		corners := s.source[t:][:3]
		a, b, c := corners[0], corners[1], corners[2]
		indices[0], indices[1], indices[2], corners[0] = a+low, b+low, c+low, Unused
		s.draw(a, b, c)
	}
}

// resize returns n items of any value, in room if they fit there.
func resize[T any](room []T, n int) []T {
	if n > cap(room) {
		return make([]T, n, n+n/16) // the next run may be a little larger
	}
	return room[:n]
}

// load starts on a list, and numbers its vertices from low.
func (s *sorter) load(list []uint32, low uint32) {
	indices, count := resize(s.source, len(list)), uint32(0)
	for i, v := range list {
		indices[i], count = v-low, max(count, v-low+1)
	}
	vertices, around := resize(s.vertices, int(count)+1), resize(s.around, len(indices))
	clear(vertices)
	for _, v := range indices {
		vertices[v].left++
	}
	var sum uint32
	for i := range vertices {
		v := &vertices[i]
		v.first, v.end, v.score = sum, sum, byLeft[min(v.left, 7)]
		sum += v.left
	}
	for t := 0; t < len(indices); t += 3 {
		for _, v := range indices[t : t+3] {
			around[vertices[v].end] = uint32(t)
			vertices[v].end++
		}
	}
	*s = sorter{source: indices, vertices: vertices, around: around, trail: s.trail[:0]}
	for i := range s.cache {
		s.cache[i] = count // has no triangles
	}
}

// draw puts a triangle's vertices at the front of the cache, and scores it anew.
func (s *sorter) draw(a, b, c uint32) {
	vertices := s.vertices
	vertices[a].left--
	vertices[b].left--
	vertices[c].left--
	var next [32]uint32
	next[0], next[1], next[2] = a, b, c
	n := 3
	for _, v := range &s.cache {
		next[n%32] = v
		if uint64(v^a)*uint64(v^b) != 0 && v != c {
			n++
		}
	}
	for _, i := range next[min(window, n):n] {
		if v := &vertices[i]; v.left > 0 {
			v.score = byLeft[min(v.left, 7)]
			s.trail = append(s.trail, i)
		}
	}
	for ; n < window; n++ { // a triangle with a repeated corner had taken two places
		next[n] = uint32(len(vertices) - 1)
	}
	s.cache = [window]uint32(next[:])
}

// best returns the triangle to draw next, or Unused if none touches the cache.
func (s *sorter) best() uint32 {
	vertices, around, source := s.vertices, s.around, s.source
	var live [16]*vertex
	n, top := 0, int32(-1<<30)
	for place, i := range &s.cache {
		v := &vertices[i]
		v.score = byPlace[place] + byLeft[min(v.left, 7)]
		live[n%16] = v
		if v.left > 0 {
			n++
			top = max(top, v.score)
		}
	}
	best, highest := Unused, int32(-1<<30)
	for _, v := range live[:n] {
		if v.score < top-slack {
			continue
		}
		for i, tries := v.first, min(v.left, reach); tries > 0; i++ {
			t := around[i]
			c := source[t:][:3]
			if c[0] == Unused {
				around[i] = around[v.first]
				v.first++
				continue
			}
			tries--
			if score := vertices[c[0]].score + vertices[c[1]].score + vertices[c[2]].score; score > highest {
				best, highest = t, score
			}
		}
	}
	return best
}

// restart returns a triangle near those drawn last, or else the first that is left.
func (s *sorter) restart() uint32 {
	for ; len(s.trail) > 0; s.trail = s.trail[:len(s.trail)-1] {
		for v := &s.vertices[s.trail[len(s.trail)-1]]; v.left > 0; v.first++ {
			if t := s.around[v.first]; s.source[t] != Unused {
				return t
			}
		}
	}
	for s.source[s.unseen] == Unused {
		s.unseen += 3
	}
	return s.unseen
}
