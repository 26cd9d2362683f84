package gltf

import (
	"maps"
	"slices"
)

// Instance is one copy of a node's mesh, within the node's space.
type Instance struct {
	Translation [3]float32
	Rotation    [4]float32 // as stored, so perhaps not of unit length
	Scale       [3]float32
}

var instanceTypes = map[string]string{"TRANSLATION": "VEC3", "ROTATION": "VEC4", "SCALE": "VEC3"}

// Unread names the attributes that Instances leaves out. The receiver may be nil.
func (n *Instancing) Unread() []string {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n.Attributes)), func(name string) bool { return instanceTypes[name] != "" })
}

// checkInstances also removes instancing that has no attribute.
func (f *File) checkInstances(c *checker, n *Node) {
	if n.Extensions.Instancing == nil {
		return
	}
	attributes := n.Extensions.Instancing.Attributes
	if len(attributes) == 0 {
		n.Extensions.Instancing = nil
	}
	count := Int(-1)
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if !c.index("accessor", new(attributes[name]), len(f.Accessors)) {
			return
		}
		a := f.Accessors[attributes[name]]
		if want := instanceTypes[name]; want != "" && a.Type != want {
			c.failf("the %s of its instances is of type %s, not %s", name, a.Type, want)
		}
		if count >= 0 && a.Count != count {
			c.failf("has %d instances, and their %.80q has %d elements", count, name, a.Count)
		}
		count = a.Count
	}
}

// Instances decodes a node's EXT_mesh_gpu_instancing, if it has that. Every number
// is finite.
func (f *File) Instances(node int) ([]Instance, error) {
	from, where := f.Nodes[node].Extensions.Instancing, Place("node", node, f.Nodes[node].Name)
	if from == nil {
		return nil, nil
	}
	var out []Instance
	for _, name := range slices.Sorted(maps.Keys(from.Attributes)) {
		a, err := f.array(from.Attributes[name])
		if err != nil {
			return nil, err
		}
		if out == nil {
			if err := f.spend(where, 10*int64(a.count)); err != nil {
				return nil, err
			}
			out = slices.Repeat([]Instance{{Rotation: [4]float32{3: 1}, Scale: [3]float32{1, 1, 1}}}, a.count)
		}
		for i := 0; i < len(out) && instanceTypes[name] != ""; i++ {
			to := out[i].Translation[:]
			switch name {
			case "ROTATION":
				to = out[i].Rotation[:]
			case "SCALE":
				to = out[i].Scale[:]
			}
			if a.read(i, to); slices.ContainsFunc(to, func(v float32) bool { return !Finite(v) }) {
				return nil, errorf(where, "the %s of instance %d is not finite", name, i)
			}
		}
	}
	return out, nil
}
