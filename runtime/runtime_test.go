// Package runtime_test builds the C runtime, and runs it on paks that the real
// cookers and the pak package wrote.
package runtime_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func sources(t *testing.T) []string {
	paths, err := filepath.Glob("src/*.c")
	check(t, err)
	return paths
}

// checked is the runtime with sanitizers, and with zstd and LZ4 if they are there.
type checked struct {
	flags      []string
	compresses bool
}

func newChecked(t *testing.T) checked {
	c := checked{flags: ctest.Sanitizers(t)}
	if c.compresses = ctest.Works(t, "zstd.h", "-lzstd") && ctest.Works(t, "lz4.h", "-llz4"); c.compresses {
		c.flags = append(c.flags, "-DAB_WITH_ZSTD", "-DAB_WITH_LZ4", "-lzstd", "-llz4")
	}
	return c
}

func (c checked) eachCompression(t *testing.T, test func(*testing.T, pak.Compression)) {
	for _, compression := range []pak.Compression{pak.None, pak.LZ4, pak.Zstd} {
		t.Run(compression.String(), func(t *testing.T) {
			if compression != pak.None && !c.compresses {
				testenv.Missing(t, "the headers of libzstd and liblz4 are not installed")
			}
			test(t, compression)
		})
	}
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	c, items := newChecked(t), world(t, "little")
	program := ctest.Compile(t, slices.Concat(sources(t), []string{"testdata/scenarios.c"}, c.flags)...)

	c.eachCompression(t, func(t *testing.T, compression pak.Compression) {
		for _, o := range []pak.Options{withBase, {Bases: withBase.Bases, StripNames: true, Alignment: 1}} {
			path := writePak(t, "world.pak", o, compression, items...)
			for _, scenario := range []string{"values", "look_up", "lifetime", "starve"} {
				ctest.Run(t, program, scenario, path)
			}
		}
		// Chunks that compress, that do not, and a short last one.
		noise := make([]byte, 300_000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		large := slices.Concat(noise, bytes.Repeat([]byte("leaf"), 150_000))
		path := writePak(t, "large.pak", pak.Options{PageSize: 4096}, compression, newItem("large", "raw", large))
		if ctest.Run(t, program, "large", path) != string(large) {
			t.Error("a large entry came back changed")
		}
	})
	t.Run("in place", func(t *testing.T) {
		ctest.Run(t, program, "in_place", writePak(t, "world.pak", withBase, pak.None, items...))
	})
	t.Run("chain", func(t *testing.T) {
		noise := make([]byte, 2100)
		_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
		var chain []item
		for i := range 20000 {
			chain = append(chain, newItem(strconv.Itoa(i), "raw", noise[:i%2100], strconv.Itoa(i+1)))
		}
		chain[len(chain)-1].References = nil
		ctest.Run(t, program, "chain", writePak(t, "chain.pak", pak.Options{}, pak.None, chain...))
	})
	t.Run("priority", func(t *testing.T) {
		a := writePak(t, "a.pak", pak.Options{}, pak.None, newItem("x", "raw", []byte("a")))
		b := writePak(t, "b.pak", pak.Options{}, pak.None, newItem("x", "raw", []byte("b")))
		none := writePak(t, "none.pak", pak.Options{}, pak.None)
		got := ctest.Run(t, program, "x", "1="+a, "0="+b) + ctest.Run(t, program, "x", "0="+a, "1="+b) +
			ctest.Run(t, program, "x", b, a, "9="+none)
		if got != "aba" {
			t.Errorf("the winners are %q, want aba", got)
		}
	})
}

func TestDamagedPaksAreNeverReadOutOfBounds(t *testing.T) {
	t.Parallel()
	c, items := newChecked(t), world(t, "little")
	files := slices.DeleteFunc(sources(t), func(path string) bool { return filepath.Base(path) == "file.c" })
	program := ctest.Compile(t, slices.Concat(files, []string{"testdata/damage.c", "-O1"}, c.flags)...)
	c.eachCompression(t, func(t *testing.T, compression pak.Compression) {
		ctest.Run(t, program, writePak(t, "world.pak", withBase, compression, items...))
	})
}

// The example is built as the manual says, with no libraries.
func TestExample(t *testing.T) {
	t.Parallel()
	program, items := ctest.Compile(t, append(sources(t), "examples/inspect.c", "-pthread")...), world(t, "little")
	sound := writePak(t, "world.pak", withBase, pak.None, items...)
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
		return writePak(t, "wall.pak", pak.Options{}, pak.None, it)
	}
	zeros := newItem("zeros", "raw", make([]byte, 9999))
	for _, c := range []struct {
		want string
		args []string
	}{
		{"  mip 0: 16x8, 512 bytes from 00\n  mip 1: 8x4, 128 bytes", []string{"wall.png", sound}},
		{"vertices, 6 indices\n  slot 0: eager quad.gltf#paint\n", []string{"quad.gltf#mesh", sound}},
		{"slot 1: eager in the base\n", []string{"needs a base", sound, writePak(t, "core.pak", pak.Options{}, pak.None, raw("in the base"))}},
		{"AB_ERROR_MISSING_BASE: .*needs a base needs in the base, which no mounted pak has; mount core.pak, a base of world.pak", []string{"needs a base", sound}},
		{"AB_ERROR_NOT_FOUND: no mounted pak has the asset af63dc4c8601ec8c", []string{"a", sound}},
		{"AB_ERROR_IO: cannot open gone.pak: no such file", []string{"a", "gone.pak"}},
		{"AB_ERROR_IO: cannot .* src", []string{"a", "src"}},
		{"AB_ERROR_DAMAGED: CMakeLists.txt is not a pak", []string{"a", "CMakeLists.txt"}},
		{"AB_ERROR_DAMAGED: .* is not a pak", []string{"a", edited(func([]byte) []byte { return nil })}},
		{"AB_ERROR_DAMAGED: .* it has 500 bytes, and its header gives", []string{"a", edited(func(b []byte) []byte { return b[:500] })}},
		{"AB_ERROR_DAMAGED: .* its header fails its checksum", []string{"a", set(28, 1)}},
		{"AB_ERROR_DAMAGED: .* a page of its index fails its checksum", []string{"a", set(192, 1)}},
		{"AB_ERROR_VERSION: .* a pak of version 2, and this runtime reads version 1", []string{"a", set(12, 2)}},
		{"AB_ERROR_VERSION: .*wall.png is a texture of version 9, and this runtime reads version 1", []string{"wall.png", wall(4, 9)}},
		{"AB_ERROR_DAMAGED: .*wall.png is damaged: Texture.format is not valid", []string{"wall.png", wall(48, 0)}},
		{"AB_ERROR_BYTE_ORDER: .* is big-endian, and this machine is little-endian", []string{"a", writePak(t, "big.pak", pak.Options{BigEndian: true}, pak.None)}},
		{"AB_ERROR_BYTE_ORDER: .*wall.png is big-endian", []string{"wall.png", writePak(t, "mixed.pak", withBase, pak.None, world(t, "big")...)}},
		{"AB_ERROR_UNSUPPORTED: .*zeros is compressed with zstd: .*AB_WITH_ZSTD", []string{"zeros", writePak(t, "z.pak", pak.Options{}, pak.Zstd, zeros)}},
		{"AB_ERROR_UNSUPPORTED: .*zeros is compressed with LZ4: .*AB_WITH_LZ4", []string{"zeros", writePak(t, "l.pak", pak.Options{}, pak.LZ4, zeros)}},
	} {
		out, err := exec.Command(program, c.args...).CombinedOutput()
		if !regexp.MustCompile(c.want).Match(out) || (err != nil) != strings.HasPrefix(c.want, "AB_ERROR") {
			t.Errorf("inspect %q: %v\n got: %s\nwant: %s", c.args, err, out, c.want)
		}
	}
}

func TestCMake(t *testing.T) {
	t.Parallel()
	cmake, dir := testenv.Program(t, "cmake"), t.TempDir()
	compression, on := pak.None, "OFF"
	if newChecked(t).compresses {
		compression, on = pak.Zstd, "ON"
	}
	ctest.Run(t, cmake, "-S", ".", "-B", dir, "-DAB_WITH_ZSTD="+on, "-DAB_WITH_LZ4="+on)
	ctest.Run(t, cmake, "--build", dir)
	path := writePak(t, "a.pak", pak.Options{}, compression, newItem("zeros", "raw", make([]byte, 9999)))
	if got := ctest.Run(t, filepath.Join(dir, "inspect"), "zeros", path); got != "zeros: raw, 9999 bytes\n" {
		t.Errorf("inspect printed %q", got)
	}
}
