package testenv

import (
	"strings"
	"testing"
)

func TestValidatorTellsGoodFromBad(t *testing.T) {
	ValidateGLB(t, []byte(`{"asset": {"version": "2.0"}}`))
	found := GLBErrors(t, []byte(`{"asset": {"version": "2.0"}, "nodes": [{"mesh": 3}]}`))
	if len(found) != 1 || !strings.Contains(found[0], "UNRESOLVED_REFERENCE at /nodes/0/mesh") {
		t.Errorf("found %q", found)
	}
}
