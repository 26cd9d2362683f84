package fbx

import (
	"fmt"
	"math"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
)

// space takes the file's coordinates to glTF's. The scene as a whole goes through
// world. What lies inside a top node goes through inner, which differs where the
// exporter put its own change of unit or axes on the top nodes: that is then
// undone there, and done to the vertices, bones and keys.
type space struct{ world, inner, innerInverse vec.Affine }

var zUpToYUp = vec.Affine{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}

func scaling(s vec.V) vec.Affine { return vec.Affine{{s[0], 0, 0}, {0, s[1], 0}, {0, 0, s[2]}} }

func moving(t vec.V) vec.Affine {
	m := vec.Identity
	m[3] = t
	return m
}

// transposed undoes a rotation.
func transposed(m vec.Affine) (t vec.Affine) {
	for i := range 3 {
		t[i] = vec.V{m[0][i], m[1][i], m[2][i]}
	}
	return t
}

func near(a, b vec.Affine) bool {
	for i := range a {
		if a[i].Sub(b[i]).Length() > 1e-4*max(1, a[i].Length()) {
			return false
		}
	}
	return true
}

func (c *converter) chooseSpace() error {
	settings := c.file.Root
	var axes vec.Affine
	for to, name := range [...]string{"CoordAxis", "UpAxis", "FrontAxis"} {
		if from := settings.Number(name, float64(to)); from == 0 || from == 1 || from == 2 {
			axes[int(from)][to] = math.Copysign(1, settings.Number(name+"Sign", 1))
		}
	}
	if axes[0].Cross(axes[1]).Dot(axes[2]) == 0 {
		return &cook.Problem{Where: "GlobalSettings", Text: "the up, front and side axes are not three different axes", Fix: "export it again with other axes"}
	}
	centimetres := settings.Number("UnitScaleFactor", 1)
	if centimetres < 1e-7 || centimetres > 1e9 {
		return &cook.Problem{Where: "GlobalSettings", Text: fmt.Sprintf("UnitScaleFactor is %v", centimetres), Fix: "set the scene's unit, and export it again"}
	}
	unit := centimetres / 100
	c.space.world = axes.Mul(scaling(vec.V{unit, unit, unit}))

	// Blender scales each top node by 100, and it and 3ds Max turn each upright.
	var scaled, turned int
	for _, n := range c.nodes {
		if n.parent != nil {
			continue
		}
		rotation, scale, _ := n.local(n.rest, vec.V{1, 1, 1}).Decompose()
		scaled += vote(scaling(scale), scaling(vec.V{100, 100, 100}))
		turned += vote(vec.Compose(vec.V{}, rotation, vec.V{1, 1, 1}), zUpToYUp)
	}
	if scaled > 0 {
		unit = centimetres
	}
	if turned > 0 {
		axes = axes.Mul(zUpToYUp)
	}
	c.space.inner = axes.Mul(scaling(vec.V{unit, unit, unit}))
	c.space.innerInverse = transposed(axes).Mul(scaling(vec.V{1 / unit, 1 / unit, 1 / unit}))
	return nil
}

// vote says whether taking a change out of m would leave a plainer transform.
func vote(m, change vec.Affine) int {
	if near(m, change) {
		return 1
	} else if near(m, vec.Identity) {
		return -1
	}
	return 0
}

// between converts a transform from one node's space to another's.
func (s *space) between(m vec.Affine) vec.Affine { return s.inner.Mul(m).Mul(s.innerInverse) }

// euler returns a rotation by angles in degrees, about the axes in one of FBX's six orders.
func euler(angles vec.V, order int) vec.Affine {
	m := vec.Identity
	for _, axis := range [...][3]int{{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}[order] {
		if angles[axis] == 0 {
			continue
		}
		sin, cos := vec.SinCos(angles[axis])
		turn, u, v := vec.Identity, (axis+1)%3, (axis+2)%3
		turn[u][u], turn[u][v], turn[v][u], turn[v][v] = cos, sin, -sin, cos
		m = turn.Mul(m)
	}
	return m
}
