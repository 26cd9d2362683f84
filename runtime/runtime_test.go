// Package runtime_test builds the C runtime, and runs it on paks that the real
// cookers and the pak package wrote.
package runtime_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func TestScenarios(t *testing.T) {
	t.Parallel()
	ctest.Each(t, runScenarios)
}

func runScenarios(t *testing.T, m *ctest.Machine) {
	program, items := m.Build(t, "testdata/scenarios.c"), world(t, m.Endian())
	eachCompression(t, m, func(t *testing.T, compression pak.Compression) {
		for _, o := range []pak.Options{withBase, {Bases: withBase.Bases, StripNames: true, Alignment: 1}} {
			path := pakFor(t, m, "world.pak", o, compression, items...)
			program.Run(t, "world", path)
		}
		// Chunks that compress, that do not, and a short last one.
		noise := make([]byte, 300_000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		large := slices.Concat(noise, bytes.Repeat([]byte("leaf"), 150_000))
		path := pakFor(t, m, "large.pak", pak.Options{PageSize: 4096}, compression, newItem("large", "raw", large))
		if program.Run(t, "large", path) != string(large) {
			t.Error("a large entry came back changed")
		}
	})
	t.Run("in place", func(t *testing.T) {
		program.Run(t, "in_place", pakFor(t, m, "world.pak", withBase, pak.None, items...))
	})
	t.Run("chain", func(t *testing.T) {
		noise := make([]byte, 2100)
		_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
		var chain []item
		for i := range 20000 {
			chain = append(chain, newItem(strconv.Itoa(i), "raw", noise[:i%2100], strconv.Itoa(i+1)))
		}
		chain[len(chain)-1].References = nil
		program.Run(t, "chain", pakFor(t, m, "chain.pak", pak.Options{}, pak.None, chain...))
	})
	t.Run("priority", func(t *testing.T) {
		a := pakFor(t, m, "a.pak", pak.Options{}, pak.None, newItem("x", "raw", []byte("a")))
		b := pakFor(t, m, "b.pak", pak.Options{}, pak.None, newItem("x", "raw", []byte("b")))
		none := pakFor(t, m, "none.pak", pak.Options{}, pak.None)
		got := program.Run(t, "x", "1="+a, "0="+b) + program.Run(t, "x", "0="+a, "1="+b) +
			program.Run(t, "x", b, a, "9="+none)
		if got != "aba" {
			t.Errorf("the winners are %q, want aba", got)
		}
	})
}

func TestDamagedPaksAreNeverReadOutOfBounds(t *testing.T) {
	t.Parallel()
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		program := m.Build(t, exploreArgs(t, "testdata/damage.c")...)
		items := slices.DeleteFunc(world(t, m.Endian()), func(it item) bool { return it.Name == "needs a base" })
		eachCompression(t, m, func(t *testing.T, compression pak.Compression) {
			// Only ASan sees a stray read, so the others need not try every byte.
			step := "31"
			if m == ctest.Native {
				step = map[bool]string{true: "1", false: "3"}[compression == pak.None]
			}
			program.Run(t, pakFor(t, m, "world.pak", withBase, compression, items...), step)
		})
	})
}

// The example is built as the manual says, with no libraries.
func TestExample(t *testing.T) {
	t.Parallel()
	ctest.Each(t, runExample)
}

func runExample(t *testing.T, m *ctest.Machine) {
	program, items := m.BuildWith(t, ctest.Options{Bare: true}, "examples/inspect.c"), world(t, m.Endian())
	other := map[bool]string{false: "big", true: "little"}[m.BigEndian]
	low := map[bool]int{false: 0, true: 3}[m.BigEndian] // of a u32's bytes
	sound := pakFor(t, m, "world.pak", withBase, pak.None, items...)
	edited := func(edit func([]byte) []byte) string {
		data, err := os.ReadFile(sound)
		check(t, err)
		path := filepath.Join(t.TempDir(), "edited.pak")
		check(t, os.WriteFile(path, edit(data), 0o666))
		return path
	}
	set := func(at int, value byte) string { return edited(func(b []byte) []byte { b[at] = value; return b }) }
	wall := func(at int, value byte) string {
		it := newItem("wall.png", "texture", bytes.Clone(items[0].payload))
		it.payload[at] = value
		return pakFor(t, m, "wall.pak", pak.Options{}, pak.None, it)
	}
	core := pak.IDOf("core.pak").String()
	stripped := pakFor(t, m, "dlc.pak", pak.Options{Bases: []string{core}, StripNames: true}, pak.None, items...)
	zeros := newItem("zeros", "raw", make([]byte, 9999))
	for _, c := range []struct {
		want string
		args []string
	}{
		{"  mip 0: 16x8, 512 bytes from 00\n  mip 1: 8x4, 128 bytes", []string{"wall.png", sound}},
		{"vertices, 6 indices\n  slot 0: eager quad.gltf#paint\n", []string{"quad.gltf#mesh", sound}},
		{"slot 1: eager in the base\n", []string{"needs a base", sound, pakFor(t, m, "core.pak", pak.Options{}, pak.None, raw("in the base"))}},
		{"AB_ERROR_MISSING_BASE: .*needs a base needs in the base, which no mounted pak has; mount core.pak, a base of world.pak", []string{"needs a base", sound}},
		{"AB_ERROR_MISSING_BASE: .*; mount " + core + ", a base of dlc.pak", []string{"needs a base", stripped}},
		{"AB_ERROR_NOT_FOUND: .* which no mounted pak has\\s*$", []string{"needs a base", stripped, pakFor(t, m, "core.pak", pak.Options{}, pak.None)}},
		{"AB_ERROR_NOT_FOUND: no mounted pak has the asset af63dc4c8601ec8c", []string{"a", sound}},
		{"AB_ERROR_IO: cannot open gone.pak: no such file", []string{"a", "gone.pak"}},
		{"AB_ERROR_IO: cannot .* src", []string{"a", "src"}},
		{"AB_ERROR_DAMAGED: CMakeLists.txt is not a pak", []string{"a", "CMakeLists.txt"}},
		{"AB_ERROR_DAMAGED: .* is not a pak", []string{"a", edited(func([]byte) []byte { return nil })}},
		{"AB_ERROR_DAMAGED: .* it has 500 bytes, and its header gives", []string{"a", edited(func(b []byte) []byte { return b[:500] })}},
		{"AB_ERROR_DAMAGED: .* its header fails its checksum", []string{"a", set(28, 1)}},
		{"AB_ERROR_DAMAGED: .* a page of its index fails its checksum", []string{"a", set(192, 1)}},
		{"AB_ERROR_VERSION: .* a pak of version 2, and this runtime reads version 1", []string{"a", set(12+low, 2)}},
		{"AB_ERROR_VERSION: .*wall.png is a texture of version 9, and this runtime reads version 1", []string{"wall.png", wall(4+low, 9)}},
		{"AB_ERROR_DAMAGED: .*wall.png is damaged: Texture.format is not valid", []string{"wall.png", wall(48+low, 0)}},
		{"AB_ERROR_BYTE_ORDER: .*other.pak is " + other + "-endian, and this machine is " + m.Endian(), []string{"a", writePak(t, "other.pak", pak.Options{BigEndian: !m.BigEndian}, pak.None)}},
		{"AB_ERROR_BYTE_ORDER: .*wall.png is " + other + "-endian", []string{"wall.png", pakFor(t, m, "mixed.pak", withBase, pak.None, world(t, other)...)}},
		{"AB_ERROR_UNSUPPORTED: .*zeros is compressed with zstd: .*AB_WITH_ZSTD", []string{"zeros", pakFor(t, m, "z.pak", pak.Options{}, pak.Zstd, zeros)}},
		{"AB_ERROR_UNSUPPORTED: .*zeros is compressed with LZ4: .*AB_WITH_LZ4", []string{"zeros", pakFor(t, m, "l.pak", pak.Options{}, pak.LZ4, zeros)}},
	} {
		out, ok := program.Try(t, c.args...)
		if !regexp.MustCompile(c.want).MatchString(out) || ok == strings.HasPrefix(c.want, "AB_ERROR") {
			t.Errorf("inspect %q\n got: %s\nwant: %s", c.args, out, c.want)
		}
	}
}
