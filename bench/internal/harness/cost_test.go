package harness

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTrialsTakeTurnsAndAreSummedUpApart(t *testing.T) {
	for name, c := range map[string]struct {
		sumUp func(int, ...func() Cost) []Cost
		want  []Cost
	}{
		"medians": {Medians, []Cost{{Wall: 50, CPU: 50, Peak: 50}, {Wall: 5, CPU: 95, Peak: 5}}},
		"fastest": {Fastest, []Cost{{Wall: 10, CPU: 10, Peak: 10}, {Wall: 2, CPU: 92, Peak: 2}}},
	} {
		times := []time.Duration{90, 8, 10, 2, 60, 4, 40, 6}
		next := func() Cost {
			d := times[0]
			times = times[1:]
			return Cost{Wall: d, CPU: 100 - d, Peak: float64(d)}
		}
		if diff := cmp.Diff(c.want, c.sumUp(4, next, next)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
