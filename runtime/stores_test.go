package runtime_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// patterned is what is_pattern in testdata/stores.h expects.
func patterned(size int) []byte {
	b := make([]byte, size)
	for i := range b {
		b[i] = byte(1 + (i+i/1000)%251)
	}
	return b
}

// counterFor is an asset with all three sections, of counter_type in testdata/stores.h.
func counterFor(m *ctest.Machine, n uint32) item {
	const temporary = 200_000
	var order binary.AppendByteOrder = binary.LittleEndian
	var flags uint32
	if m.BigEndian {
		order, flags = binary.BigEndian, 1<<16
	}
	var b []byte
	for _, word := range []uint32{0x52544e43, 1, flags, 56 + temporary, 0, 0, 48, 4, 64, 8, 80, temporary, n, 0, 0, 0} {
		b = order.AppendUint32(b, word)
	}
	return newItem("counter", "counter", slices.Concat(fmt.Appendf(b, "dynamic%d", n), make([]byte, 8), patterned(temporary)))
}

// runOnTwoPaks runs a program on a pak and on another that changes some of its assets,
// some of them for the worse if broken is set.
func runOnTwoPaks(t *testing.T, source string, broken bool) {
	t.Helper()
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		program, forest := m.Build(t, source), raw("forest")
		old := append(world(t, m.Endian()), counterFor(m, 1), newItem("noise", "raw", patterned(600_000)),
			raw("level", "tree"), raw("tree", "bark"), raw("bark"), raw("moss"), raw("haunted", "bark", "cursed"), raw("cursed"),
			newItem("source.png", "texture", wallPNG(t)))
		for i := range 300 {
			leaf := raw(fmt.Sprintf("leaf %03d", i))
			old, forest.References = append(old, leaf), append(forest.References, pak.Reference{Name: leaf.Name})
		}
		old = append(old, forest)
		changed := []item{
			counterFor(m, 2), newItem("tree", "raw", []byte("tree2"), "moss"),
			newItem("bark", "raw", []byte("bark2")), newItem("far", "raw", []byte("far2")),
		}
		changed[2].GUID = pak.GUID{7}
		if broken {
			wall := bytes.Clone(old[0].payload)
			copy(wall[48:], "oops")
			changed = append(changed, newItem("wall.png", "texture", wall), raw("pong", "gone"), newItem("empty", "script", nil))
		}
		eachCompression(t, m, func(t *testing.T, c pak.Compression) {
			program.Run(t, c.String(), pakFor(t, m, "old.pak", withBase, c, old...), pakFor(t, m, "new.pak", withBase, c, changed...))
		})
	})
}

func TestRequestsAndRanges(t *testing.T) { runOnTwoPaks(t, "testdata/requests.c", false) }

func TestHooksBudgetSectionsAndSwaps(t *testing.T) { runOnTwoPaks(t, "testdata/lifetimes.c", true) }

func TestThreadsRace(t *testing.T) { runOnTwoPaks(t, "testdata/races.c", false) }
