package fbx

import (
	"fmt"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/fbx"
	"github.com/abuild/abuild/internal/source/gltf"
)

// stepTime is how long in seconds a stepped key takes to change.
const stepTime = 1.0 / 4096

// sampleLimit bounds the keys that the clips of a file of some size read and are
// sampled into. Two keys can be years apart.
func sampleLimit(size int64) int { return int(min(1<<17+64*size, 1<<25)) }

// driver gives a property's components in one clip.
type driver struct {
	curves [3]*fbx.Curve
	still  [3]float64 // for a component with no curve
}

func (d *driver) at(time float64) [3]float64 {
	v := d.still
	for i, curve := range d.curves {
		if curve != nil {
			v[i] = curve.At(time)
		}
	}
	return v
}

// take is an AnimationStack on its way to being a clip.
type take struct {
	*converter
	name       string
	start, end float64
	layerOf    map[*fbx.Object]int // by curve node
	layered    bool                // some property is driven by more than one layer
	clip       gltf.Animation
}

// motion is all that moves one node.
type motion struct {
	node *node
	// drivers are those of its pose, of its parent's scale, and then of its channels.
	drivers []driver
}

const (
	parentScaleDriver = len(poseProperties)
	firstShapeDriver  = parentScaleDriver + 1
)

func (c *converter) writeClips() error {
	for _, stack := range c.file.Objects {
		if stack.Class != "AnimationStack" {
			continue
		}
		t := &take{converter: c, name: stack.Name, layerOf: map[*fbx.Object]int{}, clip: gltf.Animation{Name: stack.Name}}
		t.start, t.end = stack.Number("LocalStart", 0)/fbx.TicksPerSecond, stack.Number("LocalStop", 0)/fbx.TicksPerSecond
		for i, layer := range stack.Children("AnimationLayer") {
			for _, curveNode := range layer.Children("AnimationCurveNode") {
				t.layerOf[curveNode] = i
			}
		}
		if err := t.write(); err != nil {
			return err
		}
	}
	return nil
}

func (t *take) problem(text, fix string) *cook.Problem {
	return &cook.Problem{Where: fmt.Sprintf("take %.80q", t.name), Text: text, Fix: fix}
}

// spend counts samples before they are made.
func (t *take) spend(samples float64) error {
	if !(samples <= float64(t.maxSamples-t.samples)) {
		return t.problem(fmt.Sprintf("the file's animation has more than %d keys, once every frame is one", t.maxSamples), "shorten the takes, or export them to several files")
	}
	t.samples += int(samples)
	return nil
}

func (t *take) write() error {
	var motions []motion
	first, last := math.Inf(1), math.Inf(-1)
	for _, n := range t.nodes {
		m, err := t.motionOf(n)
		if err != nil {
			return err
		}
		motions = append(motions, m)
		for _, curve := range curvesOf(m.drivers) {
			first, last = min(first, curve.Times[0]), max(last, curve.Times[len(curve.Times)-1])
		}
	}
	if first > last { // Exporters write a take whether or not anything moves.
		return nil
	} else if t.end <= t.start {
		t.start, t.end = first, last
	}
	for _, m := range motions {
		if err := t.writePose(m); err != nil {
			return err
		}
		if err := t.writeWeights(m); err != nil {
			return err
		}
	}
	if t.layered {
		t.warn(*t.problem("it has several animation layers, and only the lowest that moves a property is read", "bake the animation when you export"))
	}
	if len(t.clip.Channels) > 0 {
		t.out.Animations = append(t.out.Animations, t.clip)
	}
	return nil
}

func curvesOf(drivers []driver) (curves []*fbx.Curve) {
	for _, d := range drivers {
		curves = append(curves, d.curves[:]...)
	}
	return slices.DeleteFunc(curves, func(c *fbx.Curve) bool { return c == nil })
}

func (t *take) motionOf(n *node) (m motion, err error) {
	m = motion{n, make([]driver, firstShapeDriver+len(n.channels))}
	err = t.spend(float64(len(m.drivers)))
	read := func(i int, o *fbx.Object, property string, rest [3]float64, components ...string) {
		if m.drivers[i].still = rest; err == nil && o != nil {
			err = t.readDriver(&m.drivers[i], o, property, components)
		}
	}
	xyz := []string{"d|X", "d|Y", "d|Z"}
	for i, property := range poseProperties {
		read(i, n.Object, property, n.rest[i], xyz...)
	}
	if n.unscaled {
		read(parentScaleDriver, n.parent.Object, poseProperties[2], n.parentScale(), xyz...)
	}
	for i, ch := range n.channels {
		read(firstShapeDriver+i, ch.Object, "DeformPercent", [3]float64{ch.rest}, "d|DeformPercent")
	}
	return m, err
}

func (t *take) readDriver(d *driver, o *fbx.Object, property string, components []string) (err error) {
	var curveNode *fbx.Object
	for _, l := range o.Links {
		if layer, ok := t.layerOf[l.From]; ok && l.Property == property {
			if t.layered = t.layered || curveNode != nil; curveNode == nil || layer < t.layerOf[curveNode] {
				curveNode = l.From
			}
		}
	}
	if curveNode == nil {
		return nil
	}
	for i, component := range components {
		d.still[i] = curveNode.Number(component, d.still[i])
		at := slices.IndexFunc(curveNode.Links, func(l fbx.Link) bool { return l.Property == component })
		if at < 0 {
			continue
		}
		if d.curves[i], err = curveNode.Links[at].From.Curve(); err == nil && d.curves[i] != nil {
			err = t.spend(float64(len(d.curves[i].Times)) / 4)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// times returns when to sample: at both ends, at every key, and at every frame
// between the keys, since glTF has neither Euler angles nor FBX's tangents.
func (t *take) times(curves []*fbx.Curve, width int) (times []float64, err error) {
	times = []float64{t.start, t.end}
	first, last := t.end, t.start
	for _, curve := range curves {
		times = append(times, curve.Times...)
		first, last = min(first, curve.Times[0]), max(last, curve.Times[len(curve.Times)-1])
		for key, time := range curve.Times {
			if curve.Jumps(key) {
				times = append(times, time+stepTime, curve.Times[key+1]-stepTime)
			}
		}
	}
	rate := t.file.FrameRate()
	from, to := math.Ceil((max(first, t.start)-t.start)*rate), (min(last, t.end)-t.start)*rate
	frames := max(0, math.Ceil(float64(to)-from))
	if err := t.spend(frames); err != nil {
		return nil, err
	}
	for i := range int(frames) {
		times = append(times, t.start+(from+float64(i))/rate)
	}
	times = slices.DeleteFunc(times, func(time float64) bool { return time < t.start || time > t.end })
	slices.Sort(times)
	// Of times that all but coincide the last stays, which is on the far side of any step.
	kept := times[:1]
	for _, time := range times[1:] {
		if before := kept[len(kept)-1]; time-before > stepTime/2 && float32(time-t.start) > float32(before-t.start) {
			kept = append(kept, time)
		} else if len(kept) > 1 {
			kept[len(kept)-1] = time
		}
	}
	return kept, t.spend(float64(len(kept) * (width - 1)))
}

func (t *take) addTimes(times []float64) gltf.Int {
	seconds := make([]float32, len(times))
	for i, time := range times {
		seconds[i] = float32(time - t.start)
	}
	return t.out.AddFloats("SCALAR", seconds)
}

func (t *take) addTrack(n *node, path, kind string, times gltf.Int, values []float32) {
	channel := gltf.Channel{Sampler: gltf.Int(len(t.clip.Samplers))}
	channel.Target.Node, channel.Target.Path = &n.index, path
	t.clip.Channels = append(t.clip.Channels, channel)
	t.clip.Samplers = append(t.clip.Samplers, gltf.AnimationSampler{Input: times, Output: t.out.AddFloats(kind, values)})
}

func (t *take) writePose(m motion) error {
	n, d := m.node, m.drivers[:firstShapeDriver]
	curves := curvesOf(d)
	if len(curves) == 0 && (pose{d[0].still, d[1].still, d[2].still}) == n.rest {
		return nil
	}
	times, err := t.times(curves, 1)
	if err != nil {
		return err
	}
	var tracks [3][]float32
	for _, time := range times {
		trs := t.placed(n, pose{d[0].at(time), d[1].at(time), d[2].at(time)}, d[parentScaleDriver].at(time))
		for i := range tracks {
			tracks[i] = append(tracks[i], trs[i]...)
		}
	}
	keepHemisphere(tracks[1])
	input, rest := t.addTimes(times), t.placed(n, n.rest, n.parentScale())
	for i, path := range [...]string{"translation", "rotation", "scale"} {
		if len(curvesOf(d[i:i+1])) > 0 || !slices.Equal(tracks[i], slices.Repeat(rest[i], len(times))) {
			t.addTrack(n, path, fmt.Sprint("VEC", len(rest[i])), input, tracks[i])
		}
	}
	return nil
}

// keepHemisphere negates each quaternion that is the long way from the one before.
func keepHemisphere(q []float32) {
	for at := 4; at < len(q); at += 4 {
		var dot float32
		for i := at; i < at+4; i++ {
			dot += float32(q[i] * q[i-4])
		}
		for i := at; dot < 0 && i < at+4; i++ {
			q[i] = 0 - q[i]
		}
	}
}

func (t *take) writeWeights(m motion) error {
	d := m.drivers[firstShapeDriver:]
	curves := curvesOf(d)
	mesh := t.out.Nodes[m.node.index].Mesh
	if len(curves) == 0 || mesh == nil || len(t.out.Meshes[*mesh].Weights) == 0 {
		return nil
	}
	times, err := t.times(curves, len(t.out.Meshes[*mesh].Weights))
	if err != nil {
		return err
	}
	var weights []float32
	for _, time := range times {
		weights = shapeWeights(weights, m.node.channels, func(i int) float64 { return d[i].at(time)[0] })
	}
	t.addTrack(m.node, "weights", "SCALAR", t.addTimes(times), weights)
	return nil
}
