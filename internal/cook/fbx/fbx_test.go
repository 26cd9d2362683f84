package fbx

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/gltf"
)

// arm has a hand that turns in a second, below a shoulder whose scale it does not inherit.
const arm = `FBXVersion: 7400
GlobalSettings: { Properties70: { P: "UpAxis","","","",1 P: "UnitScaleFactor","","","",100 } }
Objects: {
	Model: 1, "Model::Shoulder", "LimbNode" { Properties70: { P: "Lcl Scaling","","","",2,2,2 } }
	Model: 2, "Model::Hand", "LimbNode" { Properties70: { P: "InheritType","","","",2 P: "Lcl Translation","","","",1,0,0 } }
	AnimationStack: 3, "AnimStack::Turn", "" { }
	AnimationLayer: 4, "", "" { }
	AnimationCurveNode: 5, "", "" { }
	AnimationCurve: 6, "", "" { KeyTime: *2 { a: 0,46186158000 } KeyValueFloat: *2 { a: 0,720 } }
}
Connections: { C: "OO",1,0 C: "OO",2,1 C: "OO",4,3 C: "OO",5,4 C: "OP",5,2,"Lcl Rotation" C: "OP",6,5,"d|Z" }
`

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func toGLB(text string) ([]byte, error) {
	var out cook.Buffer
	err := cooker.Cook(&cook.Job{Inputs: []*io.SectionReader{sectionOf([]byte(text))}, Outputs: []io.WriterAt{&out}, Warn: func(cook.Problem) {}})
	return out.Bytes(), err
}

func TestTwoWholeTurnsBetweenTwoKeysSurvive(t *testing.T) {
	glb, err := toGLB(arm)
	if err != nil {
		t.Fatal(err)
	}
	f, err := gltf.Parse(sectionOf(glb))
	if err == nil {
		err = f.Load(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	if hand := f.Nodes[1]; !slices.Equal(hand.Scale, []float32{0.5, 0.5, 0.5}) || !slices.Equal(hand.Translation, []float32{1, 0, 0}) {
		t.Errorf("the hand is at %v with the scale %v", hand.Translation, hand.Scale)
	}
	q, err := f.Floats(f.Animations[0].Samplers[0].Output)
	if err != nil || len(q) != 31*4 {
		t.Fatalf("got %d numbers and %v", len(q), err)
	}
	for frame := range 31 {
		sin, cos := math.Sincos(2 * math.Pi * float64(frame) / 30)
		if math.Hypot(float64(q[4*frame+2])-sin, float64(q[4*frame+3])-cos) > 1e-6 {
			t.Errorf("frame %d has %v", frame, q[4*frame:][:4])
		}
	}
}

func TestBadScenesAreRefused(t *testing.T) {
	for want, edit := range map[string][2]string{
		"lies inside itself":       {`C: "OO",2,1`, `C: "OO",2,1 C: "OO",1,2`},
		"not three different axes": {`"UpAxis","","","",1`, `"UpAxis","","","",2`},
		"UnitScaleFactor is 0":     {`"",100`, `"",0`},
		"has more than":            {"0,46186158000", "0,9e18"},
		"out of order":             {"0,46186158000", "1,0"},
	} {
		if _, err := toGLB(strings.Replace(arm, edit[0], edit[1], 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASliderPassesThroughItsShapes(t *testing.T) {
	slider := []channel{{full: []float64{-50, 25, 100}}}
	for percent, want := range map[float64][]float32{-25: {0.5, 0, 0}, 0: {0, 0, 0}, 12.5: {0, 0.5, 0}, 62.5: {0, 0.5, 0.5}, 175: {0, -1, 2}} {
		if got := shapeWeights(nil, slider, func(int) float64 { return percent }); !slices.Equal(got, want) {
			t.Errorf("at %v%%: got %v, want %v", percent, got, want)
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(arm)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := toGLB(text); err != nil {
			if _, ok := errors.AsType[*cook.Problem](err); !ok {
				t.Fatal(err)
			}
		}
	})
}
