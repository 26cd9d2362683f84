package plan

import (
	"slices"
	"testing"
)

func TestAPartIsFoundWithOrWithoutItsHint(t *testing.T) {
	a := &Analysis{Assets: []Asset{{}, {Part: "image/0#normal"}, {Part: "image/0"}, {Part: "image/1#normal"}}}
	for _, c := range []struct {
		part, hint string
		want       []int
	}{
		{"image/0", "", []int{2}},
		{"image/0", "normal", []int{1, 2}},
		{"image/1", "normal", []int{3}},
		{"image/1#normal", "", []int{3}},
		{"image/1", "", nil},
	} {
		if got := a.WithPart(c.part, c.hint); !slices.Equal(got, c.want) {
			t.Errorf("%q as %q: got %v, want %v", c.part, c.hint, got, c.want)
		}
	}
}
