package level

import (
	"fmt"
	"math"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	source "github.com/abuild/abuild/internal/source/json"
)

var transformKeys = []string{"translation", "position", "rotation", "scale", "matrix"}

// transform is an entity's, within its parent.
type transform struct {
	matrix   vec.Affine
	rotation vec.Quat
	scale    vec.V
	sheared  bool // rotation and scale only come near the matrix
}

func readTransform(v *source.Value, unit float64) (t transform, err error) {
	if inner := given(v, "transform"); inner != nil {
		if err := standsAlone(v, inner); err != nil {
			return t, err
		}
		if inner.Kind == source.List {
			return readMatrix(inner, unit)
		}
		if err := inner.ExpectKeys("a transform", transformKeys...); err != nil {
			return t, err
		}
		v = inner
	}
	if matrix := given(v, "matrix"); matrix != nil {
		if err := standsAlone(v, matrix); err != nil {
			return t, err
		}
		return readMatrix(matrix, unit)
	}
	var translation vec.V
	t.rotation, t.scale = vec.Quat{0, 0, 0, 1}, vec.V{1, 1, 1}
	position, err := oneOf(v, "translation", "position")
	if position != nil {
		err = readVector(position, translation[:], "three numbers: [x, y, z]")
	}
	if rotation := given(v, "rotation"); rotation != nil && err == nil {
		t.rotation, err = readRotation(rotation)
	}
	if scale := given(v, "scale"); scale != nil && err == nil {
		if scale.Kind == source.Number {
			t.scale[0], err = scale.Float(32)
			t.scale[1], t.scale[2] = t.scale[0], t.scale[0]
		} else {
			err = readVector(scale, t.scale[:], "one number, or three")
		}
	}
	t.matrix = vec.Compose(translation.Scale(unit), t.rotation, t.scale)
	return t, err
}

// standsAlone refuses any other part of a transform beside one that is a whole.
func standsAlone(object, whole *source.Value) error {
	for _, key := range transformKeys {
		if key != whole.Key {
			if _, err := oneOf(object, whole.Key, key); err != nil {
				return err
			}
		}
	}
	return nil
}

// readVector reads a list, or an object of x, y, z and w, as Unity writes one.
func readVector(v *source.Value, into []float64, want string) (err error) {
	if len(v.Items) != len(into) || v.Kind == source.Object && len(into) > 4 {
		return v.Want(want)
	}
	keys := []string{"x", "y", "z", "w"}
	if v.Kind == source.Object {
		if err := v.ExpectKeys("a vector", keys[:len(into)]...); err != nil {
			return err
		}
	}
	for i := range into {
		item := &v.Items[i]
		if v.Kind == source.Object {
			item = v.Get(keys[i])
		}
		if into[i], err = item.Float(32); err != nil {
			return err
		}
	}
	return nil
}

func readRotation(v *source.Value) (q vec.Quat, err error) {
	const want = "a quaternion [x, y, z, w], or three angles in degrees"
	if len(v.Items) == 3 {
		var angles vec.V
		err = readVector(v, angles[:], want)
		return euler(angles), err
	}
	if err := readVector(v, q[:], want); err != nil {
		return q, err
	}
	// One typed with few digits is near enough. One that is far off is something
	// else, such as an axis and an angle.
	if length := q.Length(); length < 0.5 || length > 2 {
		return q, v.Problem(fmt.Sprintf("this quaternion has the length %.3g, and must have 1", length), "write [0, 0, 0, 1] for no rotation, or three angles in degrees")
	}
	return q.Unit(), nil
}

// euler turns about the parent's X, then its Y, then its Z.
func euler(degrees vec.V) vec.Quat {
	var s, c vec.V
	for i, angle := range degrees {
		s[i], c[i] = vec.SinCos(angle / 2)
	}
	term := func(x, y, z vec.V) float64 { return float64(x[0] * y[1] * z[2]) }
	return vec.Quat{
		term(s, c, c) - term(c, s, s), term(c, s, c) + term(s, c, s),
		term(c, c, s) - term(s, s, c), term(c, c, c) + term(s, s, s),
	}.Unit()
}

func readMatrix(v *source.Value, unit float64) (t transform, err error) {
	var m [16]float64
	if err := readVector(v, m[:], "sixteen numbers, column by column"); err != nil {
		return t, err
	}
	if max(math.Abs(m[3]), math.Abs(m[7]), math.Abs(m[11]), math.Abs(m[15]-1)) > 1e-5 {
		return t, v.Problem("the last row of this matrix is not 0, 0, 0, 1", "write it column by column, as glTF does: it ends with x, y, z, 1")
	}
	t.matrix = vec.Affine{vec.V(m[0:3]), vec.V(m[4:7]), vec.V(m[8:11]), vec.V(m[12:15]).Scale(unit)}
	var exact bool
	t.rotation, t.scale, exact = t.matrix.Decompose()
	t.sheared = !exact
	return t, nil
}
