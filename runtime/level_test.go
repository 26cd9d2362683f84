package runtime_test

import (
	"math"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
)

func TestLevelsAreChecked(t *testing.T) {
	t.Parallel()
	var l loads
	for _, c := range []struct {
		size  float32
		cells [][2]int32
		fault string
	}{
		{0, nil, ""},
		{8, [][2]int32{{5, -1}, {-2, 0}, {0, 0}}, ""},
		{0, [][2]int32{{0, 0}}, "Level.cell_size"},
		{-1, nil, "Level.cell_size"},
		{float32(math.NaN()), nil, "Level.cell_size"},
		{8, [][2]int32{{0, 1}, {1, 0}}, "Level.cells"},
		{8, [][2]int32{{1, 1}, {1, 1}}, "Level.cells"},
	} {
		level := cooked.Level{CellSize: c.size, Entities: cooked.NoRef}
		for _, at := range c.cells {
			level.Cells = append(level.Cells, cooked.LevelCell{X: at[0], Z: at[1], Entities: cooked.NoRef})
		}
		l.add("level", &level, c.fault)
	}
	l.run(t)
}
