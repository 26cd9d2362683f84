package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// loads are assets for the runtime to refuse or to use.
type loads []struct {
	kind  string
	asset cooked.Asset
	fault string
}

// add expects an asset to be refused for a fault, or accepted where that is empty.
func (l *loads) add(kind string, a cooked.Asset, fault string) {
	*l = append(*l, loads{{kind, a, fault}}...)
}

func (l loads) run(t *testing.T) {
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		var items []item
		for i, c := range l {
			items = append(items, newItem(fmt.Sprintf("%03d", i), c.kind, marshalFor(t, m, c.asset)))
		}
		lines := loadEverything(t, m, pakFor(t, m, "a.pak", pak.Options{}, pak.None, items...))
		if len(lines) != len(items) {
			t.Fatalf("%d assets gave %q", len(items), lines)
		}
		for i, c := range l {
			want := "is damaged: " + c.fault + " is not valid"
			if c.fault == "" {
				want = "\t" + c.kind + "\t"
			}
			if !strings.Contains(lines[i], want) {
				t.Errorf("%+v gives %q, not %q", c.asset, lines[i], want)
			}
		}
	})
}

// loadEverything returns the lines of testdata/everything.c.
func loadEverything(t *testing.T, m *ctest.Machine, paks ...string) []string {
	out := m.Build(t, useArgs(t, "testdata/everything.c")...).Run(t, paks...)
	return strings.Split(strings.TrimSuffix(out, "\n"), "\n")
}
