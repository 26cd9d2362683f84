package fbx

import (
	"bytes"
	"compress/zlib"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
)

const textFile = `; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: { P: "UnitScaleFactor", "double", "Number", "",2.54 } }
Objects: {
	AnimationCurve: 5, "AnimCurve::Ramp", "" {
		KeyTime: *2 { a: 0,
92372316000 }
		KeyValueFloat: *2 { a: 0,8 }
	}
}
Connections: { C: "OP",5,0, "d|X" }
`

// binaryFile says what textFile does.
func binaryFile(version uint32) []byte {
	out, size := le.AppendUint32([]byte(binaryMagic), version), 4
	if version >= 7500 {
		size = 8
	}
	text := func(s string) []byte { return append(le.AppendUint32([]byte("S"), uint32(len(s))), s...) }
	id := func(n uint64) []byte { return le.AppendUint64([]byte("L"), n) }
	list := func(kind string, deflated uint32, data []byte) []byte {
		return append(le.AppendUint32(le.AppendUint32(le.AppendUint32([]byte(kind), 2), deflated), uint32(len(data))), data...)
	}
	put := func(name string, children func(), values ...[]byte) {
		start := len(out)
		out = append(append(append(out, make([]byte, 3*size)...), byte(len(name))), name...)
		out = append(out, bytes.Join(values, nil)...)
		if children != nil {
			children()
			out = append(out, make([]byte, 3*size+1)...)
		}
		le.PutUint32(out[start:], uint32(len(out)))
		le.PutUint32(out[start+size:], uint32(len(values)))
	}
	var times bytes.Buffer
	z := zlib.NewWriter(&times)
	_, _ = z.Write(le.AppendUint64(make([]byte, 8), 2*TicksPerSecond))
	_ = z.Close()
	put("GlobalSettings", func() {
		put("Properties70", func() {
			put("P", nil, text("UnitScaleFactor"), text("double"), text(""), text(""), le.AppendUint64([]byte("D"), math.Float64bits(2.54)))
		})
	})
	put("Objects", func() {
		put("AnimationCurve", func() {
			put("KeyTime", nil, list("l", 1, times.Bytes()))
			put("KeyValueFloat", nil, list("f", 0, le.AppendUint32(make([]byte, 4), math.Float32bits(8))))
		}, id(5), text("Ramp\x00\x01AnimCurve"), text(""))
	})
	put("Connections", func() { put("C", nil, text("OP"), id(5), id(0), text("d|X")) })
	return out
}

func TestEveryEncodingReadsAlike(t *testing.T) {
	for name, data := range map[string][]byte{"text": []byte("\ufeff" + textFile), "32 bits": binaryFile(7400), "64 bits": binaryFile(7500)} {
		f, err := Parse(data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		link := f.Root.Links[0]
		curve, err := link.From.Curve()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if unit := f.Root.Number("UnitScaleFactor", 1); unit != 2.54 || link.Property != "d|X" || link.From.Name != "Ramp" || curve.At(0.5) != 2 {
			t.Errorf("%s: the unit is %v, and %q drives %q to %v", name, unit, link.From.Name, link.Property, curve.At(0.5))
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for want, data := range map[string][]byte{
		"is FBX version 6100": binaryFile(6100),
		"is not an FBX file":  []byte("solid cube"),
		"is cut short":        binaryFile(7500)[:200],
		"nest too deep":       []byte(textFile + strings.Repeat("A: {", 100)),
		"line 12: a } closes": []byte(textFile + "}"),
	} {
		_, err := Parse(data)
		if p, ok := errors.AsType[*cook.Problem](err); !ok || !strings.Contains(p.Text, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKeysInterpolate(t *testing.T) {
	one := math.Float32bits(1)
	for _, c := range []struct {
		name string
		span *span
		want float64 // a quarter of the way from 0 to 8, over 4 s
	}{
		{"constant", newSpan(constantKey, 0, 0, 0), 0},
		{"constant next", newSpan(constantKey|constantNext, 0, 0, 0), 8},
		{"flat tangents", newSpan(cubicKey, 0, 0, 0), 8 * 5.0 / 32},
		{"a slope out", newSpan(cubicKey, one, 0, 0), 8*5.0/32 + 4*9.0/64},
		{"tangents of no length", newSpan(cubicKey|weightedOut|weightedIn, one, one, 0), 2},
	} {
		curve := Curve{[]float64{0, 4}, []float64{0, 8}, []*span{c.span, c.span}}
		if got := curve.At(1); math.Abs(got-c.want) > 1e-6 || curve.At(-1) != 0 || curve.At(5) != 8 {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range [][]byte{[]byte(textFile), binaryFile(7400), binaryFile(7500)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(data)
		if err != nil {
			if _, ok := errors.AsType[*cook.Problem](err); !ok {
				t.Fatal(err)
			}
			return
		}
		file.FrameRate()
		for _, o := range file.Objects {
			o.UserProperties()
			if curve, _ := o.Curve(); curve != nil {
				curve.At(1)
			}
		}
	})
}
