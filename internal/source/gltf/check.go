package gltf

import (
	"slices"
)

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
	if len(values) != 0 && len(values) != want {
		c.failf("%s has %d numbers, not %d", name, len(values), want)
	}
}

func (c *checker) oneOf(name string, value Int, allowed ...Int) {
	if !slices.Contains(allowed, value) {
		c.failf("%s cannot be %d", name, value)
	}
}

func (f *File) check() error {
	c := &checker{}
	// Each stage follows the indices that those before it have checked.
	for _, stage := range []func(*checker){
		f.checkExtensions, f.checkViews, f.checkAccessors, f.checkTextures, f.checkMaterials, f.checkMeshes,
		f.checkSkins, f.checkCameras, f.checkLights, f.checkNodes, f.checkTree, f.checkAnimations,
	} {
		if stage(c); c.err != nil {
			return c.err
		}
	}
	return nil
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
		size := new(a.layout()).bytes()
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
		c.where = Place("image", i, "")
		c.index("buffer view", image.BufferView, len(f.BufferViews))
	}
	// Exporters built on tinygltf write -1 for a sampler or a filter that they lack.
	for i := range f.Samplers {
		s := &f.Samplers[i]
		c.where = Place("sampler", i, "")
		s.MagFilter, s.MinFilter = max(s.MagFilter, 0), max(s.MinFilter, 0)
		filters := []Int{0, Nearest, Linear, NearestMipmapNearest, LinearMipmapNearest, NearestMipmapLinear, LinearMipmapLinear}
		c.oneOf("magFilter", s.MagFilter, filters...)
		c.oneOf("minFilter", s.MinFilter, filters...)
		c.oneOf("wrapS", s.WrapS, 0, Repeat, ClampToEdge, MirroredRepeat)
		c.oneOf("wrapT", s.WrapT, 0, Repeat, ClampToEdge, MirroredRepeat)
	}
	for i := range f.Textures {
		t := &f.Textures[i]
		c.where = Place("texture", i, "")
		if webp := t.Extensions.WebP.Source; webp != nil {
			t.Source = webp
		}
		if t.Sampler != nil && *t.Sampler == -1 {
			t.Sampler = nil
		}
		c.index("sampler", t.Sampler, len(f.Samplers))
		if c.index("image", t.Source, len(f.Images)) && f.Images[*t.Source].BufferView == nil && f.Images[*t.Source].URI == "" {
			c.where = Place("image", int(*t.Source), "")
			c.failf("has neither a URI nor a buffer view")
		}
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
