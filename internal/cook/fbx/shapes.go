package fbx

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/source/fbx"
	"github.com/abuild/abuild/internal/source/gltf"
)

// channel is one slider of a blend shape. It passes through its shapes in turn,
// and each of them is a morph target.
type channel struct {
	*fbx.Object
	rest float64   // in percent
	full []float64 // the percentage at which each shape is reached
}

// readShapes sets the node's channels, and returns the name of each shape and which
// of assimp's targets it is. It returns none if they are not assimp's.
func (c *converter) readShapes(n *node, mesh *gltf.Mesh, targets int) (names []string, order []int, err error) {
	var channels []channel
	var shapeNames []string
	for _, geometry := range n.Children("Geometry") {
		for _, deformer := range geometry.Children("BlendShape") {
			for _, o := range deformer.Children("BlendShapeChannel") {
				shapes := o.Children("Shape")
				ch := channel{Object: o, rest: o.Number("DeformPercent", 0)}
				if ch.full, err = o.Array("FullWeights"); err != nil {
					return nil, nil, err
				}
				// Blender stores a weight for each vertex there.
				if len(ch.full) != len(shapes) || !slices.IsSorted(ch.full) || len(shapes) == 1 {
					ch.full = nil
					for i := range shapes {
						ch.full = append(ch.full, float64(100*(i+1))/float64(len(shapes)))
					}
				}
				for i, shape := range shapes {
					name := shape.Name
					if i == len(shapes)-1 { // Maya writes DEFORMER.CHANNEL.
						name = cmp.Or(strings.TrimPrefix(o.Name, deformer.Name+"."), name)
					}
					names, shapeNames = append(names, name), append(shapeNames, shape.Name)
				}
				channels = append(channels, ch)
			}
		}
	}
	if len(names) != targets {
		return nil, nil, nil
	}
	n.channels = channels
	return names, orderByName(mesh, shapeNames), nil
}

// orderByName is nil unless assimp names its targets. A version that does not has
// them in the file's order.
func orderByName(mesh *gltf.Mesh, shapes []string) (order []int) {
	var extras struct {
		Names []string `json:"targetNames"`
	}
	if json.Unmarshal(mesh.Extras, &extras) != nil || len(extras.Names) != len(shapes) {
		return nil
	}
	for _, shape := range shapes {
		at := slices.IndexFunc(extras.Names, func(name string) bool { return name == shape || strings.HasSuffix(name, "."+shape) })
		if at < 0 || slices.Contains(order, at) {
			return nil
		}
		order = append(order, at)
	}
	return order
}

// shapeWeights appends the weight of each shape, given each channel's percentage.
func shapeWeights(weights []float32, channels []channel, percent func(channel int) float64) []float32 {
	for i, ch := range channels {
		if len(ch.full) == 0 {
			continue
		}
		first, value := len(weights), percent(i)
		weights = append(weights, make([]float32, len(ch.full))...)
		// The mesh itself is one more stop, at 0.
		base, _ := slices.BinarySearch(ch.full, 0)
		stops := slices.Insert(slices.Clone(ch.full), base, 0)
		next, _ := slices.BinarySearch(stops, value)
		next = min(max(next, 1), len(stops)-1)
		share := 1.0
		if length := stops[next] - stops[next-1]; length > 0 {
			share = (value - stops[next-1]) / length
		}
		for j, weight := range [...]float64{1 - share, share} {
			if stop := next - 1 + j; stop < base {
				weights[first+stop] = vec.Round(weight)
			} else if stop > base {
				weights[first+stop-1] = vec.Round(weight)
			}
		}
	}
	return weights
}
