package main

type vertex struct {
	position, normal vec
	u, v             float64
	tint             vec // linear, multiplied into the base colour
}

// primitive is triangles of one material, anticlockwise from the front.
type primitive struct {
	material *material
	vertices []vertex
	indices  []uint16
	hangs    []hang // one for each vertex of a skinned mesh
}

type mesh struct {
	name       string
	primitives []*primitive
}

// grid adds cols by rows quads. Seen from the front, columns run to the right
// and rows run up.
func (p *primitive) grid(cols, rows int, at func(col, row int) vertex) {
	first := len(p.vertices)
	for row := range rows + 1 {
		for col := range cols + 1 {
			p.vertices = append(p.vertices, at(col, row))
		}
	}
	if len(p.vertices) >= 1<<16 {
		panic("too many vertices of " + p.material.name + " for 16-bit indices")
	}
	for row := range rows {
		for col := range cols {
			a := uint16(first + row*(cols+1) + col)
			b := a + uint16(cols+1)
			p.indices = append(p.indices, a, a+1, b+1, a, b+1, b)
		}
	}
}

// surface adds a grid over s and t from 0 to 1, with normals from its slope.
func (p *primitive) surface(cols, rows int, at func(s, t float64) vertex) {
	const e = 0.004
	p.grid(cols, rows, func(col, row int) vertex {
		s, t := fraction(col, cols), fraction(row, rows)
		v := at(s, t)
		t = lerp(e, 1-e, t) // A pole has no slope around it.
		right := at(s+e, t).position.sub(at(s-e, t).position)
		v.normal = right.cross(at(s, t+e).position.sub(at(s, t-e).position)).unit()
		return v
	})
}

// limb is the line along a trunk or a branch.
type limb []vec

// grow returns a limb that wanders, and is drawn up by lift or down against it.
func grow(d dice, from, dir vec, length float64, joints int, wander, lift float64) limb {
	l := limb{from}
	for range joints {
		from = from.step(dir, length/float64(joints))
		l = append(l, from)
		dir = dir.step(d.direction(), wander).step(up, lift).unit()
	}
	return l
}

// at returns the point and direction at t, from 0 to 1 along the limb.
func (l limb) at(t float64) (point, dir vec) {
	t *= float64(len(l) - 1)
	i := min(int(t), len(l)-2)
	return l[i].mix(l[i+1], t-float64(i)), l[i+1].sub(l[i]).unit()
}

// tube wraps bark about a limb, wraps times around. Its rings crowd toward the
// start, where a trunk flares. shape gives the radius and tint at t along the
// limb, in the direction out.
func (p *primitive) tube(l limb, faces, rings int, wraps float64, shape func(t float64, out vec) (float64, vec)) {
	length := l[1].sub(l[0]).length() * float64(len(l)-1)
	side := vec{0.8, 0.01, 0.6}
	p.grid(faces, rings, func(col, row int) vertex {
		s, t := fraction(col, faces), fraction(row, rings)
		t *= 0.2 + 0.8*t
		centre, dir := l.at(t)
		side = side.across(dir)
		out := side.scale(cos(s)).step(dir.cross(side), sin(s)).unit()
		radius, tint := shape(t, out)
		return vertex{centre.step(out, radius), out, s * wraps, -t * length / 1.3, tint}
	})
}

// strip lays a whole cut-out texture along a limb, with its edges lower than
// its middle by fold of its width.
func (p *primitive) strip(l limb, side vec, width, fold float64, tint vec) {
	rows := len(l) - 1
	p.grid(2, rows, func(col, row int) vertex {
		t, s := fraction(row, rows), float64(col-1)
		centre, dir := l.at(t)
		face := side.cross(dir).unit()
		position := centre.step(side, s*width/2).step(face, -s*s*fold*width)
		return vertex{position, face.step(side, 2*s*fold).unit(), fraction(col, 2), 1 - t, tint.scale(0.6 + 0.4*t)}
	})
}

// card adds one quad of a cut-out texture. Its normal is given, so that many
// cards shade as one soft mass, and the card faces the same way.
func (p *primitive) card(base, rise, side, normal, tint vec) {
	if side.cross(rise).dot(normal) < 0 {
		side = side.scale(-1)
	}
	p.grid(1, 1, func(col, row int) vertex {
		s, t := float64(col), float64(row)
		return vertex{base.step(side, s-0.5).step(rise, t), normal, s, 1 - t, tint}
	})
}

// tangents returns each vertex's direction of rising u, and glTF's sign that
// turns normal × tangent toward the top of the texture.
func (p *primitive) tangents() (tangents []vec, signs []float64) {
	tangents, tops := make([]vec, len(p.vertices)), make([]vec, len(p.vertices))
	for i := 0; i < len(p.indices); i += 3 {
		corners := p.indices[i : i+3]
		a, b, c := p.vertices[corners[0]], p.vertices[corners[1]], p.vertices[corners[2]]
		ab, ac := b.position.sub(a.position), c.position.sub(a.position)
		area := (b.u-a.u)*(c.v-a.v) - (c.u-a.u)*(b.v-a.v)
		for _, k := range corners {
			tangents[k] = tangents[k].step(ab.scale(c.v-a.v).step(ac, a.v-b.v), area)
			tops[k] = tops[k].step(ab.scale(c.u-a.u).step(ac, a.u-b.u), area)
		}
	}
	for i, v := range p.vertices {
		if tangents[i].cross(v.normal).length() < 1e-15 {
			tangents[i] = vec{0.8, 0.01, 0.6} // At a pole, any will do.
		}
		tangents[i] = tangents[i].across(v.normal)
		sign := 1.0
		if v.normal.cross(tangents[i]).dot(tops[i]) < 0 {
			sign = -1
		}
		signs = append(signs, sign)
	}
	return tangents, signs
}
