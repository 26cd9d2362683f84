package mesh

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/modelterms"
)

// weightSlack is how far from one a sum may be with no warning. Four weights that
// were each rounded to a byte stay within it.
const weightSlack = 0.01

type influence struct {
	joint  float32
	weight float64
}

// influences lists, in an empty list, the joints that move a vertex, each once and heaviest first.
// Each set is a stream of joints and one of weights.
func influences(list []influence, sets [][2][]float32, v int) []influence {
	for _, set := range sets {
		for c, joint := range set[0][4*v:][:4] {
			if weight := set[1][4*v+c]; weight > 0 {
				list = append(list, influence{joint, float64(weight)})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b influence) int { return cmp.Compare(a.joint, b.joint) })
	all := list
	list = list[:0]
	for _, i := range all {
		if last := len(list) - 1; last >= 0 && list[last].joint == i.joint {
			list[last].weight += i.weight
		} else {
			list = append(list, i)
		}
	}
	slices.SortFunc(list, func(a, b influence) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.joint, b.joint))
	})
	return list
}

// reduceWeights leaves one set of joints and weights, in which each weight is a
// whole number of parts and an unused joint is 0.
func (d *draw) reduceWeights(parts int) {
	var sets [][2][]float32
	for _, s := range d.streams {
		if s.semantic == joints && s.target == base {
			sets = append(sets, [2][]float32{s.values, d.values(base, weights, s.set)})
		}
	}
	if d.drop(joints, weights); len(sets) == 0 {
		return
	}
	kept, shares := make([]float32, 4*d.vertices()), make([]float32, 4*d.vertices())
	var crowded, unweighted, uneven int
	var list []influence
	for v := range d.vertices() {
		if list = influences(list[:0], sets, v); len(list) == 0 {
			list = append(list, influence{sets[0][0][4*v], 1})
			unweighted++
		}
		var heaviest [4]float64
		sum := 0.0
		for c, i := range list {
			if sum += i.weight; c < 4 {
				heaviest[c] = i.weight
			}
		}
		if len(list) > 4 {
			crowded++
		}
		if math.Abs(sum-1) > weightSlack {
			uneven++
		}
		for c, share := range modelterms.Apportion(heaviest, parts) {
			if share == 0 {
				break
			}
			kept[4*v+c], shares[4*v+c] = list[c].joint, float32(share)/float32(parts)
		}
	}
	d.put(stream{role: role{base, joints, 0}, width: 4, values: kept})
	d.put(stream{role: role{base, weights, 0}, width: 4, values: shares})

	var mends []string
	note := func(count int, what string) {
		if count > 0 {
			mends = append(mends, fmt.Sprintf("%d %s", count, what))
		}
	}
	note(crowded, "had more than four joints (the heaviest are kept)")
	note(uneven, "had weights that do not sum to one (they are scaled)")
	note(unweighted, "had no weight (the first joint gets it all)")
	if len(mends) > 0 {
		d.warn("limit the weights to four a vertex, normalize them, and export the model again", "of its %d vertices, %s", d.vertices(), strings.Join(mends, ", "))
	}
}
