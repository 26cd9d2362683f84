package vec

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestComposeTurnsCounterClockwise(t *testing.T) {
	quarterAboutZ := Quat{0, 0, 1, 1}.Unit()
	got := Compose(V{10, 0, 0}, quarterAboutZ, V{2, 1, 1}).Point(V{1, 0, 3})
	if want := (V{10, 2, 3}); got.Sub(want).Length() > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDecomposeUndoesCompose(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var q Quat
		var scale V
		for i := range q {
			q[i] = float64(random.IntN(5) - 2) // half turns among them
		}
		for i := range scale {
			scale[i] = []float64{-3, -1, 0, 0.001, 1, 50}[random.IntN(6)]
		}
		m := Compose(V{1, 2, 3}, q.Unit(), scale)
		rotation, size, exact := m.Decompose()
		for i, column := range Compose(m[3], rotation, size) {
			if !exact || !(column.Sub(m[i]).Length() < 1e-9) {
				t.Fatalf("rotation %v and scale %v came back as %v and %v (exact: %v)", q, scale, rotation, size, exact)
			}
		}
	}
	if _, _, exact := (Affine{{1, 0, 0}, {0.5, 1, 0}, {0, 0, 1}}).Decompose(); exact {
		t.Error("shear went unnoticed")
	}
}

func TestRoundUp(t *testing.T) {
	for x, want := range map[float64]float32{1: 1, 1 + 1e-12: math.Nextafter32(1, 2), -1 - 1e-12: -1} {
		if got := RoundUp(x); got != want {
			t.Errorf("RoundUp(%v) = %v, want %v", x, got, want)
		}
	}
}

func TestSinCos(t *testing.T) {
	for degrees := -800.0; degrees < 800; degrees += 0.625 {
		sin, cos := SinCos(degrees)
		wantSin, wantCos := math.Sincos(degrees * math.Pi / 180)
		if max(math.Abs(sin-wantSin), math.Abs(cos-wantCos)) > 1e-14 || math.Mod(degrees, 90) == 0 && math.Abs(sin)+math.Abs(cos) != 1 {
			t.Fatalf("%v degrees give %v and %v, want %v and %v", degrees, sin, cos, wantSin, wantCos)
		}
		if _, mirrored := SinCos(90 - degrees); mirrored != sin {
			t.Fatalf("the sine of %v degrees is %v, and its complement's cosine is %v", degrees, sin, mirrored)
		}
	}
}
