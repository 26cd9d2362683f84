package main

// material is a surface, with the recipe for its textures.
type material struct {
	name      string
	draw      func() *canvas // nil where the vertices' tints are all its colour
	relief    float64        // the depth of its normal map in texels, or 0 for none
	roughness float64
	cutOut    bool // alpha-tested, and seen from both sides
}

var (
	groundMaterial    = &material{name: "ground", draw: forestFloor, relief: 2, roughness: 1}
	trailMaterial     = &material{name: "trail", draw: trail, relief: 3, roughness: 1, cutOut: true}
	rockMaterial      = &material{name: "rock", draw: granite, relief: 12, roughness: 0.8}
	barkMaterial      = &material{name: "bark", draw: furrowedBark, relief: 5, roughness: 0.9}
	birchMaterial     = &material{name: "birch_bark", draw: birchBark, relief: 3, roughness: 0.7}
	toadstoolMaterial = &material{name: "toadstool", draw: toadstoolSkin, roughness: 0.4}

	birchLeaves = foliage("birch", func() *canvas { return spray(8, 0.095, 0x78a430, 0xa8c03c, 0xdcd04c) })
	beechLeaves = foliage("beech", func() *canvas { return spray(9, 0.105, 0xc8461c, 0xe8842a, 0xf2b83c) })
	spruceTwigs = foliage("spruce", spruceBough)
	fernLeaves  = foliage("fern", fernFrond)
	grassLeaves = foliage("grass", grassBlades)
	lupinLeaves = foliage("lupin", lupins)
)

func foliage(name string, draw func() *canvas) *material {
	return &material{name: name, draw: draw, roughness: 0.6, cutOut: true}
}

// colourFile is a PNG where alpha is needed, in a folder that one `defaults` matches.
func (m *material) colourFile() string {
	if m.cutOut {
		return "textures/cutout/" + m.name + ".png"
	}
	return "textures/" + m.name + ".jpg"
}

func (m *material) normalFile() string { return "textures/" + m.name + "_normal.png" }

func addTextures(out files) {
	for _, m := range []*material{
		groundMaterial, trailMaterial, rockMaterial, barkMaterial, birchMaterial, toadstoolMaterial,
		birchLeaves, beechLeaves, spruceTwigs, fernLeaves, grassLeaves, lupinLeaves,
	} {
		c := m.draw()
		if m.cutOut {
			out[m.colourFile()] = c.png()
		} else {
			out[m.colourFile()] = c.jpeg()
		}
		if m.relief > 0 {
			out[m.normalFile()] = c.normals(m.relief).png()
		}
	}
}
