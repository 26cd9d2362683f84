package gltf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// exportWithout says how to avoid the extensions that exporters often require.
var exportWithout = map[string]string{
	"KHR_draco_mesh_compression": "export it without Draco: in Blender, untick Data > Compression",
	"EXT_meshopt_compression":    "export it without meshopt compression: run gltfpack without -c and -cc",
	"KHR_meshopt_compression":    "export it without meshopt compression: run gltfpack without -c and -cc",
	"KHR_texture_basisu":         "export it with PNG or JPEG images: run gltfpack without -tc",
	"EXT_texture_webp":           "export it with PNG or JPEG images",
	"EXT_mesh_gpu_instancing":    "export it with a node for each instance: in Blender, untick GPU Instances",
}

// Understood reports whether the reader takes in all that an extension says.
func Understood(extension string) bool {
	return extension == "KHR_mesh_quantization" || extension == "KHR_texture_transform" || IsMaterialExtension(extension)
}

// checker keeps the first fault, so that checks read as a list.
type checker struct {
	where string
	err   error
}

func (c *checker) failf(format string, args ...any) {
	if c.err == nil {
		c.err = errorf(c.where, format, args...)
	}
}

// index reports whether i is present and names one of count objects.
func (c *checker) index(kind string, i *Int, count int) bool {
	if i != nil && (*i < 0 || *i >= Int(count)) {
		c.failf("refers to %s %d, and the file has %d", kind, *i, count)
		return false
	}
	return i != nil
}

func (c *checker) length(name string, values []float32, want int) {
	if values != nil && len(values) != want {
		c.failf("%s has %d numbers, not %d", name, len(values), want)
	}
}

func (c *checker) oneOf(name string, value Int, allowed ...Int) {
	if !slices.Contains(allowed, value) {
		c.failf("%s cannot be %d", name, value)
	}
}

func (f *File) check() error {
	for _, name := range f.ExtensionsRequired {
		// Blender requires lights whenever it writes them, though the rest of a
		// file means the same without.
		if Understood(name) || name == "KHR_lights_punctual" {
			continue
		}
		fix, known := exportWithout[name]
		if !known {
			name, fix = fmt.Sprintf("%.80q", name), "export it without that extension"
		}
		return &Error{Text: "is written with the extension " + name + ", which abuild cannot read", Fix: fix}
	}
	c := &checker{}
	// Each stage follows the indices that those before it have checked.
	for _, stage := range []func(*checker){f.checkViews, f.checkAccessors, f.checkTextures, f.checkMaterials, f.checkMeshes, f.checkSkins, f.checkNodes, f.checkTree} {
		if stage(c); c.err != nil {
			return c.err
		}
	}
	return nil
}

func (f *File) checkViews(c *checker) {
	for i, b := range f.Buffers {
		if c.where = Place("buffer", i, ""); b.ByteLength < 0 || b.ByteLength > MaxBuffer {
			c.failf("claims %d bytes, and the limit is 4 GiB", b.ByteLength)
		}
	}
	for i, v := range f.BufferViews {
		c.where = Place("buffer view", i, "")
		if v.ByteStride < 0 || v.ByteStride > 1<<12 {
			c.failf("byteStride cannot be %d", v.ByteStride)
		}
		if !c.index("buffer", &v.Buffer, len(f.Buffers)) {
			continue
		}
		if size := f.Buffers[v.Buffer].ByteLength; v.ByteOffset < 0 || v.ByteLength < 0 || v.ByteOffset+v.ByteLength > size {
			c.failf("%d bytes at %d lie outside buffer %d, which has %d", v.ByteLength, v.ByteOffset, v.Buffer, size)
		}
	}
}

func (f *File) checkAccessors(c *checker) {
	fits := func(view *Int, offset, count Int, size int, strided bool) {
		if !c.index("buffer view", view, len(f.BufferViews)) || count == 0 {
			return
		}
		v, stride := f.BufferViews[*view], Int(size)
		if strided && v.ByteStride != 0 {
			stride = v.ByteStride
		}
		if stride < Int(size) {
			c.failf("its elements of %d bytes overlap, since buffer view %d has a stride of %d", size, *view, stride)
		}
		if offset < 0 || offset+(count-1)*stride+Int(size) > v.ByteLength {
			c.failf("%d elements at byte %d lie outside buffer view %d, which has %d bytes", count, offset, *view, v.ByteLength)
		}
	}
	for i, a := range f.Accessors {
		c.where = Place("accessor", i, "")
		size := componentSizes[a.ComponentType] * typeWidths[a.Type]
		if size == 0 || a.Count < 0 {
			c.failf("cannot have %d elements of type %.20q with componentType %d", a.Count, a.Type, a.ComponentType)
		}
		fits(a.BufferView, a.ByteOffset, a.Count, size, true)
		if s := a.Sparse; s != nil {
			if s.Count < 0 || s.Count > a.Count {
				c.failf("replaces %d of its %d elements", s.Count, a.Count)
			}
			c.oneOf("the componentType of sparse indices", s.Indices.ComponentType, uint8Type, uint16Type, uint32Type)
			fits(&s.Indices.BufferView, s.Indices.ByteOffset, s.Count, componentSizes[s.Indices.ComponentType], false)
			fits(&s.Values.BufferView, s.Values.ByteOffset, s.Count, size, false)
		}
	}
}

func (f *File) checkTextures(c *checker) {
	for i, image := range f.Images {
		if c.where = Place("image", i, ""); image.BufferView == nil && image.URI == "" {
			c.failf("has neither a URI nor a buffer view")
		}
		c.index("buffer view", image.BufferView, len(f.BufferViews))
	}
	for i, s := range f.Samplers {
		c.where = Place("sampler", i, "")
		filters := []Int{0, Nearest, Linear, NearestMipmapNearest, LinearMipmapNearest, NearestMipmapLinear, LinearMipmapLinear}
		c.oneOf("magFilter", s.MagFilter, filters...)
		c.oneOf("minFilter", s.MinFilter, filters...)
		c.oneOf("wrapS", s.WrapS, 0, Repeat, ClampToEdge, MirroredRepeat)
		c.oneOf("wrapT", s.WrapT, 0, Repeat, ClampToEdge, MirroredRepeat)
	}
	for i, t := range f.Textures {
		c.where = Place("texture", i, "")
		c.index("image", t.Source, len(f.Images))
		c.index("sampler", t.Sampler, len(f.Samplers))
	}
}

func (f *File) checkMaterials(c *checker) {
	for i := range f.Materials {
		m := &f.Materials[i]
		c.where = Place("material", i, m.Name)
		if c.err == nil {
			c.err = m.gather(c.where)
		}
		c.length("baseColorFactor", m.PBR.BaseColorFactor, 4)
		c.length("emissiveFactor", m.EmissiveFactor, 3)
		if !slices.Contains([]string{"", "OPAQUE", "MASK", "BLEND"}, m.AlphaMode) {
			c.failf("alphaMode cannot be %.20q", m.AlphaMode)
		}
		for _, b := range m.Bindings {
			c.index("texture", &b.Index, len(f.Textures))
			if set := b.UVSet(); set < 0 || set >= MaxSets {
				c.failf("%sTexture reads UV set %d, and the limit is %d sets", b.Name, set, MaxSets)
			}
			if t := b.Extensions.Transform; t != nil {
				c.length("a texture's offset", t.Offset, 2)
				c.length("a texture's scale", t.Scale, 2)
			}
		}
	}
}

func (f *File) checkMeshes(c *checker) {
	for i, m := range f.Meshes {
		var indices Int
		for j := range m.Primitives {
			p := &m.Primitives[j]
			c.where = f.PrimitivePlace(i, j)
			c.index("material", p.Material, len(f.Materials))
			c.oneOf("mode", p.mode(), Points, Lines, lineLoop, lineStrip, Triangles, triangleStrip, triangleFan)
			count := f.checkAttributes(c, p)
			if c.index("accessor", p.Indices, len(f.Accessors)) {
				a := f.Accessors[*p.Indices]
				if count = a.Count; a.Type != "SCALAR" || a.ComponentType == float32Type {
					c.failf("its indices, accessor %d, are not whole numbers", *p.Indices)
				}
			}
			if indices += listLength(p.mode(), count); indices > MaxIndices && c.err == nil {
				c.err = &Error{
					Where: Place("mesh", i, m.Name),
					Text:  fmt.Sprintf("has %d indices or more, and the limit is %d", indices, MaxIndices),
					Fix:   "split it into several meshes",
				}
			}
		}
	}
}

// checkAttributes returns the number of vertices.
func (f *File) checkAttributes(c *checker, p *Primitive) Int {
	position, ok := p.Attributes["POSITION"]
	if !ok || !c.index("accessor", &position, len(f.Accessors)) {
		return 0
	}
	count := f.Accessors[position].Count
	for _, name := range slices.Sorted(maps.Keys(p.Attributes)) {
		index := p.Attributes[name]
		semantic, _, known := ParseAttribute(name)
		if !c.index("accessor", &index, len(f.Accessors)) || !known {
			continue
		}
		a := f.Accessors[index]
		if want := fmt.Sprint("VEC", semantic.Width()); a.Type != want && (semantic != Color || a.Type != "VEC3") {
			c.failf("%s is of type %s, not %s", name, a.Type, want)
		}
		if a.Count != count {
			c.failf("%s has %d elements, and POSITION has %d", name, a.Count, count)
		}
	}
	return count
}

func (f *File) checkSkins(c *checker) {
	for i, s := range f.Skins {
		c.where = Place("skin", i, "")
		for _, joint := range s.Joints {
			c.index("node", &joint, len(f.Nodes))
		}
		if c.index("accessor", s.InverseBindMatrices, len(f.Accessors)) {
			if a := f.Accessors[*s.InverseBindMatrices]; a.Type != "MAT4" || a.Count < Int(len(s.Joints)) {
				c.failf("has %d joints, and its matrices are %d of type %s", len(s.Joints), a.Count, a.Type)
			}
		}
	}
}

func (f *File) checkNodes(c *checker) {
	f.Parents = slices.Repeat([]int{-1}, len(f.Nodes))
	for i, n := range f.Nodes {
		c.where = Place("node", i, n.Name)
		c.index("mesh", n.Mesh, len(f.Meshes))
		c.index("skin", n.Skin, len(f.Skins))
		c.length("matrix", n.Matrix, 16)
		c.length("translation", n.Translation, 3)
		c.length("rotation", n.Rotation, 4)
		c.length("scale", n.Scale, 3)
		for _, child := range n.Children {
			if c.index("node", &child, len(f.Nodes)) && f.Parents[child] < 0 {
				f.Parents[child] = i
			}
		}
	}
	for i, s := range f.Scenes {
		c.where = Place("scene", i, "")
		for _, root := range s.Nodes {
			c.index("node", &root, len(f.Nodes))
		}
	}
	c.where = "scene"
	if len(f.Scenes) > 0 {
		c.index("scene", f.Scene, len(f.Scenes))
	}
}

// checkTree refuses a node with two parents, or that is its own ancestor.
func (f *File) checkTree(c *checker) {
	claimed := make([]bool, len(f.Nodes))
	for i, n := range f.Nodes {
		for _, child := range n.Children {
			if claimed[child] {
				c.where = Place("node", int(child), f.Nodes[child].Name)
				c.failf("is a child of node %d and again of node %d, so the nodes form a cycle or share a branch", f.Parents[child], i)
				return
			}
			claimed[child] = true
		}
	}
	walk := make([]int, len(f.Nodes)) // 1 + the node from which each was first reached
	for start := range f.Nodes {
		at := start
		for ; at >= 0 && walk[at] == 0; at = f.Parents[at] {
			walk[at] = start + 1
		}
		if at < 0 || walk[at] != start+1 {
			continue
		}
		loop := []string{fmt.Sprint(at)}
		for n := f.Parents[at]; n != at; n = f.Parents[n] {
			loop = append(loop, fmt.Sprint(n))
		}
		slices.Reverse(loop)
		c.where = Place("node", at, f.Nodes[at].Name)
		c.failf("is its own ancestor, in the cycle %d > %.200s", at, strings.Join(loop, " > "))
		return
	}
}

// Roots returns the top nodes of the default scene, or of the first. A file
// with no scene gives all its top nodes.
func (f *File) Roots() []int {
	var roots []int
	if len(f.Scenes) == 0 {
		for i, parent := range f.Parents {
			if parent < 0 {
				roots = append(roots, i)
			}
		}
		return roots
	}
	scene := f.Scenes[0]
	if f.Scene != nil {
		scene = f.Scenes[*f.Scene]
	}
	// Some exporters list every node in the scene, and each must come out once.
	below := make([]bool, len(f.Nodes))
	var stack []Int
	for _, n := range scene.Nodes {
		for stack = append(stack, n); len(stack) > 0; {
			top := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, child := range f.Nodes[top].Children {
				if !below[child] {
					below[child] = true
					stack = append(stack, child)
				}
			}
		}
	}
	for _, n := range scene.Nodes {
		if !below[n] {
			below[n] = true
			roots = append(roots, int(n))
		}
	}
	return roots
}
