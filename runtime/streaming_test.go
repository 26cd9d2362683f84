package runtime_test

import (
	"fmt"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func TestCellsStream(t *testing.T) {
	t.Parallel()
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		level, root := &cooked.Level{CellSize: 10, Entities: cooked.NoRef}, newItem("level", "level", nil)
		var items []item
		for i := range int32(144) {
			x, z := i%12-6, i/12-6
			if i%7 == 3 || z == 4 {
				continue
			}
			name := fmt.Sprintf("%d_%d", x, z)
			level.Cells = append(level.Cells, cooked.LevelCell{X: x, Z: z, Entities: cooked.Ref(len(level.Cells))})
			mode := pak.External
			if name != "2_2" {
				mode, items = pak.Lazy, append(items, newItem(name, "prefab", marshalFor(t, m, &cooked.Prefab{})))
			}
			root.References = append(root.References, pak.Reference{Name: name, Mode: mode})
		}
		root.payload = marshalFor(t, m, level)
		m.Build(t, "testdata/streaming.c").Run(t, pakFor(t, m, "a.pak", pak.Options{}, pak.None, append(items, root)...))
	})
}
