package order

// window is how many of the latest vertices are taken to be in the cache.
const window = 16

// The worth of fanning around a vertex is the sum of these, by how many vertices
// have entered the cache since it did, and by how many triangles it has left.
var (
	ByAge  = [window]int32{0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 100, 60, 0, 0}
	ByLeft = [8]int32{0, 200, 120, 80, 40, 20, 0, 0}
	Stale  = uint32(16)
)

type vertex struct {
	first   uint32 // where its triangles are listed
	left    uint32 // how many of them are yet to be drawn
	entered uint32 // the clock when it last entered the cache
}

// Triangles reorders, in place, the triangles of a list whose indices are all
// below vertices. Each keeps its corners in their order.
//
// As in Sander, Nehab and Barczak's Tipsify, it draws all that is left around one
// vertex at a time, which takes linear time whatever the valence. As in Forsyth's
// method, it picks that vertex by a score, from the whole cache.
func Triangles(indices []uint32, vertices int) {
	indices = indices[:len(indices)/3*3]
	state, around := link(indices, vertices)
	source := append([]uint32(nil), indices...)
	var cache [window]uint32
	for i := range cache {
		cache[i] = uint32(vertices) // has no triangles
	}
	var trail []uint32 // vertices that left the cache unfinished
	clock, out, unseen := uint32(window), 0, 0
	for out < len(indices) {
		center, best := Unused, int32(-1<<30)
		for age := range uint32(window) {
			v := cache[(clock-age)%window]
			if left := state[v].left; left > 0 {
				if score := ByAge[age] + ByLeft[min(left, 7)]; score > best {
					center, best = v, score
				}
			}
		}
		for center == Unused && len(trail) > 0 {
			if v := trail[len(trail)-1]; state[v].left > 0 {
				center = v
			}
			trail = trail[:len(trail)-1]
		}
		for ; center == Unused; unseen += 3 {
			center = source[unseen]
		}
		for _, t := range around[state[center].first:state[center+1].first] {
			corners := (*[3]uint32)(source[t:])
			if corners[0] == Unused {
				continue
			}
			for i, v := range corners {
				indices[out+i] = v
				s := &state[v]
				s.left--
				if clock-s.entered >= Stale {
					clock++
					if old := cache[clock%window]; state[old].left > 0 {
						trail = append(trail, old)
					}
					s.entered, cache[clock%window] = clock, v
				}
			}
			corners[0] = Unused
			out += 3
		}
	}
}

// link lists, for each vertex, where its triangles start in indices.
func link(indices []uint32, vertices int) (state []vertex, around []uint32) {
	state, around = make([]vertex, vertices+1), make([]uint32, len(indices))
	for _, v := range indices {
		state[v].left++
	}
	var sum uint32
	for v := range state {
		sum += state[v].left
		state[v].first = sum
	}
	for t := len(indices) - 3; t >= 0; t -= 3 {
		for _, v := range indices[t : t+3] {
			state[v].first--
			around[state[v].first] = uint32(t)
		}
	}
	return state, around
}
