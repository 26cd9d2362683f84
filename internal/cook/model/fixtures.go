package model

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
)

// distance scales a length. Exporters write the largest float for one with no end.
func (m *model) distance(x float32) float32 {
	return vec.Round(max(-math.MaxFloat32, min(float64(x)*m.unit, math.MaxFloat32)))
}

func (m *model) camera(index int) cooked.Camera {
	from := &m.file.Cameras[index]
	out := cooked.Camera{Name: text(from.Name), Extras: modeljob.Extras(from.Extras)}
	if p, o := from.Perspective, from.Orthographic; p != nil {
		out.Projection, out.YFov, out.AspectRatio = cooked.ProjectionPerspective, p.YFov, p.AspectRatio
		out.ZNear, out.ZFar = m.distance(p.ZNear), m.distance(p.ZFar)
	} else {
		out.Projection, out.XMag, out.YMag = cooked.ProjectionOrthographic, m.distance(o.XMag), m.distance(o.YMag)
		out.ZNear, out.ZFar = m.distance(o.ZNear), m.distance(o.ZFar)
	}
	return out
}

func (m *model) light(index int) cooked.Light {
	from := &m.file.Extensions.Lights.Lights[index]
	out := cooked.Light{Name: text(from.Name), Color: [3]float32{1, 1, 1}, Intensity: 1, Extras: modeljob.Extras(from.Extras)}
	copy(out.Color[:], from.Color)
	if from.Intensity != nil {
		out.Intensity = *from.Intensity
	}
	out.Kind = cooked.LightKind(slices.Index(modelterms.LightKinds, from.Type) + 1)
	if out.Kind != cooked.LightKindDirectional {
		out.Range = m.distance(from.Range)
	}
	if out.Kind == cooked.LightKindSpot {
		out.InnerCone, out.OuterCone = from.Spot.InnerConeAngle, math.Pi/4
		if from.Spot.OuterConeAngle != nil {
			out.OuterCone = *from.Spot.OuterConeAngle
		}
	}
	return out
}

func (m *model) instances(node int) ([]cooked.MeshInstance, error) {
	from, err := m.file.Instances(node)
	if from == nil {
		return nil, err
	}
	out := make([]cooked.MeshInstance, len(from))
	for i := range from {
		translation, rotation := vec.At(from[i].Translation[:], 0).Scale(m.unit), vec.QuatOf(from[i].Rotation).Unit()
		if translation.TooLarge() {
			return nil, m.outOfRange(node)
		}
		out[i] = cooked.MeshInstance{Translation: translation.Float32(), Rotation: rotation.Float32(), Scale: vec.At(from[i].Scale[:], 0).Float32()}
	}
	return out, nil
}
