package runtime_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// pakOf writes a pak of one asset, and returns its path.
func pakOf(t *testing.T, name, kind string, a cooked.Asset) string {
	t.Helper()
	data, err := cooked.Marshal(a, cooked.Little)
	check(t, err)
	return writePak(t, "a.pak", pak.Options{}, pak.None, newItem(name, kind, data))
}

// newLoader returns a function that has the C runtime load an asset, and expects it
// to be refused for a fault, or accepted where that is empty.
func newLoader(t *testing.T) func(kind string, a cooked.Asset, fault string) {
	t.Helper()
	program := ctest.Compile(t, slices.Concat(sources(t), []string{"examples/inspect.c", "-pthread"}, ctest.Sanitizers(t))...)
	return func(kind string, a cooked.Asset, fault string) {
		t.Helper()
		out, err := exec.Command(program, "it", pakOf(t, "it", kind, a)).CombinedOutput()
		if (err == nil) != (fault == "") || !strings.Contains(string(out), fault) {
			t.Errorf("%+v gives %v and %s, not %q", a, err, out, fault)
		}
	}
}
