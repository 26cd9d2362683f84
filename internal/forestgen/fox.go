package main

var (
	furMaterial = &material{name: "fur", roughness: 0.9}
	eyeMaterial = &material{name: "eye", roughness: 0.15}

	// Linear, as tints are.
	russet, cream, soot = vec{0.72, 0.15, 0.015}, vec{0.9, 0.84, 0.72}, vec{0.025, 0.016, 0.012}

	sideways = vec{x: 1}
)

// station is a cross-section of a body: an ellipse, and the bone that it follows.
type station struct {
	at         vec
	wide, deep float64
	bone       *bone
}

// loft adds a smooth closed skin through stations. coat gives the tint at a point
// that faces out.
func (p *primitive) loft(faces, ringsEach int, stations []station, coat func(at, out vec) vec) {
	last := len(stations) - 1
	span := func(t float64) (int, float64) {
		i := min(int(t*float64(last)), last-1)
		return i, t*float64(last) - float64(i)
	}
	// A Catmull-Rom spline.
	curve := func(t float64, of func(station) vec) vec {
		i, f := span(t)
		a, b, c, d := of(stations[max(i-1, 0)]), of(stations[i]), of(stations[i+1]), of(stations[min(i+2, last)])
		bend := c.sub(a).scale(0.5).sub(c.sub(b)).mix(c.sub(b).step(d.sub(b), -0.5), f)
		return b.mix(c, f).step(bend, f*(1-f))
	}
	centre := func(s station) vec { return s.at }
	first, rings := len(p.vertices), last*ringsEach
	p.surface(faces, rings, func(s, t float64) vertex {
		dir := curve(min(t+0.04, 1), centre).sub(curve(max(t-0.04, 0), centre)).unit()
		side := sideways.across(dir)
		size := curve(t, func(s station) vec { return vec{s.wide, s.deep, 0} })
		return vertex{position: curve(t, centre).step(side, size.x*cos(s)).step(dir.cross(side), size.y*sin(s))}
	})
	for k := range p.vertices[first:] {
		v := &p.vertices[first+k]
		v.tint = coat(v.position, v.normal)
		i, f := span(fraction(k/(faces+1), rings))
		p.hangs = append(p.hangs, hang{stations[i].bone, stations[i+1].bone, smooth(0, 1, f)})
	}
}

// bead adds a small ball.
func (p *primitive) bead(at vec, radius float64, b *bone, tint vec) {
	p.surface(10, 6, func(s, t float64) vertex {
		return vertex{position: at.step(heading(-s).scale(sin(t/2)).step(up, -cos(t/2)), radius), tint: tint}
	})
	for len(p.hangs) < len(p.vertices) {
		p.hangs = append(p.hangs, hang{from: b, to: b})
	}
}

// leg bends at its knee so that its foot goes where it is told.
type leg struct {
	hip, knee, foot *bone
	beat            float64 // when in the stride it lands
}

// fox stands on the origin, and faces +Z.
type fox struct {
	rig
	hips, spine, chest, neck, head *bone
	ears, tail                     []*bone
	legs                           []leg
	fur, eyes                      primitive
}

const eyeHeight = 0.548

func foxScene() *scene {
	f := &fox{fur: primitive{material: furMaterial}, eyes: primitive{material: eyeMaterial}}
	f.addBody()
	for i, side := range []string{".L", ".R"} {
		f.addLegs(side, float64(1-2*i))
		f.addEarAndEye(side, float64(1-2*i))
	}
	f.morphs = []morph{
		{"Breathe", func(_ *material, p vec) vec {
			return vec{p.x, p.y - 0.39, 0}.scale(0.09 * smooth(-0.17, -0.03, p.z) * smooth(0.16, 0.06, p.z) * smooth(0.2, 0.26, p.y))
		}},
		{"Blink", func(m *material, p vec) vec {
			if m != eyeMaterial || p.z > 0.48 {
				return vec{}
			}
			return up.scale(0.88 * (eyeHeight - p.y))
		}},
	}
	f.clips = []clip{{"Idle", 4, f.idle}, {"Walk", 0.8, f.walk}}
	return &scene{name: "Fox", rig: &f.rig, roots: []*node{{name: "Fox", mesh: &mesh{"Fox", []*primitive{&f.fur, &f.eyes}}, size: 1}}}
}

func (f *fox) addBody() {
	f.hips = f.bone("Hips", nil, vec{0, 0.36, -0.2})
	f.spine = f.bone("Spine", f.hips, vec{0, 0.36, -0.02})
	f.chest = f.bone("Chest", f.spine, vec{0, 0.36, 0.15})
	f.neck = f.bone("Neck", f.chest, vec{0, 0.42, 0.25})
	f.head = f.bone("Head", f.neck, vec{0, 0.51, 0.33})
	root := f.bone("Tail1", f.hips, vec{0, 0.385, -0.28})
	middle := f.bone("Tail2", root, vec{0, 0.33, -0.42})
	f.tail = []*bone{root, middle, f.bone("Tail3", middle, vec{0, 0.27, -0.55})}

	f.fur.loft(28, 4, []station{
		{vec{0, 0.365, -0.305}, 0, 0, f.hips},
		{vec{0, 0.36, -0.275}, 0.052, 0.056, f.hips},
		{vec{0, 0.355, -0.19}, 0.078, 0.079, f.hips},
		{vec{0, 0.352, -0.07}, 0.074, 0.076, f.spine},
		{vec{0, 0.338, 0.05}, 0.083, 0.094, f.spine},
		{vec{0, 0.345, 0.17}, 0.083, 0.102, f.chest},
		{vec{0, 0.405, 0.265}, 0.072, 0.086, f.neck},
		{vec{0, 0.48, 0.32}, 0.058, 0.063, f.neck},
		{vec{0, 0.54, 0.355}, 0, 0, f.head},
	}, func(at, out vec) vec {
		under := -out.y + 0.95*out.z*smooth(0.15, 0.27, at.z)
		return russet.scale(1-0.3*smooth(0.6, 1, out.y)).mix(cream, smooth(0.6, 0.85, under))
	})
	f.fur.loft(28, 4, []station{
		{vec{0, 0.525, 0.285}, 0, 0, f.head},
		{vec{0, 0.526, 0.305}, 0.048, 0.045, f.head},
		{vec{0, 0.527, 0.355}, 0.078, 0.063, f.head},
		{vec{0, 0.523, 0.405}, 0.06, 0.052, f.head},
		{vec{0, 0.508, 0.448}, 0.03, 0.029, f.head},
		{vec{0, 0.499, 0.505}, 0.017, 0.017, f.head},
		{vec{0, 0.498, 0.524}, 0, 0, f.head},
	}, func(at, _ vec) vec {
		return russet.mix(cream, smooth(0.004, -0.004, at.y-0.524+0.16*(at.z-0.36))*smooth(0.315, 0.35, at.z))
	})
	f.eyes.bead(vec{0, 0.504, 0.519}, 0.0115, f.head, soot)
	f.fur.loft(18, 5, []station{
		{vec{0, 0.395, -0.24}, 0, 0, f.hips},
		{vec{0, 0.385, -0.29}, 0.03, 0.032, root},
		{vec{0, 0.345, -0.38}, 0.052, 0.056, root},
		{vec{0, 0.295, -0.48}, 0.068, 0.073, middle},
		{vec{0, 0.265, -0.59}, 0.058, 0.062, f.tail[2]},
		{vec{0, 0.265, -0.67}, 0.03, 0.032, f.tail[2]},
		{vec{0, 0.28, -0.73}, 0, 0, f.tail[2]},
	}, func(at, out vec) vec {
		return russet.scale(0.85).mix(cream, smooth(-0.585, -0.61, at.z+0.02*sin(2*out.x)))
	})
}

func (f *fox) addLegs(name string, side float64) {
	at := func(x, y, z float64) vec { return vec{side * x, y, z} }
	stocking := func(p, _ vec) vec { return russet.mix(soot, smooth(0.21, 0.12, p.y)) }

	shoulder := f.bone("Shoulder"+name, f.chest, at(0.052, 0.34, 0.185))
	elbow := f.bone("Elbow"+name, shoulder, at(0.052, 0.2, 0.155))
	paw := f.bone("Paw"+name, elbow, at(0.052, 0.04, 0.18))
	f.fur.loft(12, 3, []station{
		{at(0.04, 0.41, 0.185), 0, 0, f.chest},
		{at(0.05, 0.33, 0.183), 0.037, 0.054, shoulder},
		{at(0.053, 0.245, 0.165), 0.028, 0.036, shoulder},
		{at(0.052, 0.17, 0.16), 0.019, 0.023, elbow},
		{at(0.052, 0.07, 0.175), 0.015, 0.017, elbow},
		{at(0.052, 0.024, 0.187), 0.02, 0.021, paw},
		{at(0.052, 0.014, 0.217), 0.02, 0.014, paw},
		{at(0.052, 0.01, 0.233), 0, 0, paw},
	}, stocking)

	thigh := f.bone("Thigh"+name, f.hips, at(0.058, 0.35, -0.215))
	knee := f.bone("Knee"+name, thigh, at(0.058, 0.225, -0.17))
	hock := f.bone("Hock"+name, knee, at(0.058, 0.115, -0.26))
	f.fur.loft(12, 3, []station{
		{at(0.035, 0.42, -0.215), 0, 0, f.hips},
		{at(0.05, 0.34, -0.21), 0.041, 0.07, thigh},
		{at(0.058, 0.255, -0.195), 0.033, 0.055, thigh},
		{at(0.058, 0.18, -0.215), 0.021, 0.03, knee},
		{at(0.058, 0.115, -0.257), 0.015, 0.019, hock},
		{at(0.058, 0.06, -0.255), 0.015, 0.016, hock},
		{at(0.058, 0.022, -0.243), 0.02, 0.02, hock},
		{at(0.058, 0.014, -0.213), 0.02, 0.014, hock},
		{at(0.058, 0.01, -0.197), 0, 0, hock},
	}, stocking)

	// Each hind foot lands, and then the forefoot on its side.
	beat := (1 - side) / 4
	f.legs = append(f.legs, leg{thigh, knee, hock, beat}, leg{shoulder, elbow, paw, beat + 0.3})
}

func (f *fox) addEarAndEye(name string, side float64) {
	ear := f.bone("Ear"+name, f.head, vec{side * 0.044, 0.57, 0.345})
	f.ears = append(f.ears, ear)
	f.fur.loft(16, 4, []station{
		{vec{side * 0.034, 0.54, 0.345}, 0, 0, f.head},
		{vec{side * 0.045, 0.578, 0.345}, 0.032, 0.016, ear},
		{vec{side * 0.058, 0.625, 0.348}, 0.023, 0.009, ear},
		{vec{side * 0.071, 0.675, 0.354}, 0, 0, ear},
	}, func(at, out vec) vec {
		return russet.mix(cream, smooth(0.85, 0.97, out.z)).mix(soot, smooth(0.62, 0.65, at.y-0.025*min(out.z, 0)))
	})
	f.eyes.bead(vec{side * 0.036, eyeHeight, 0.417}, 0.0125, f.head, soot)
}
