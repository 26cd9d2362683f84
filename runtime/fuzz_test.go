package runtime_test

import (
	"bytes"
	"crypto/ed25519"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// The first byte of an input to fuzz/pak.c.
const (
	seedVerifies, seedIsMisaligned, seedIsFiltered, seedUnmounts, seedIsNotMended = 1, 2, 4, 8, 16
)

func exploreArgs(t *testing.T, args ...string) []string {
	return useArgs(t, append(args, "fuzz/explore.c", "fuzz/mend.c")...)
}

func seedPak(t *testing.T, o pak.Options, compression pak.Compression, items ...item) []byte {
	data, err := os.ReadFile(pakFor(t, ctest.Native, "seed.pak", o, compression, items...))
	check(t, err)
	return data
}

func seedReader(t *testing.T, data []byte) *pak.Reader {
	r, err := pak.NewReader(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	return r
}

// seedChains returns paks, each with the patches that go over it.
func seedChains(t *testing.T) (chains [][][]byte) {
	items := world(t, ctest.Native.Endian())
	level := &cooked.Level{CellSize: 4, Entities: cooked.NoRef, Cells: []cooked.LevelCell{{Entities: 0}, {X: 1, Entities: 0}}}
	items = append(items, newItem("woods", "level", marshalFor(t, ctest.Native, level)), raw("cellar/wall.tga"))
	items[len(items)-2].References = []pak.Reference{{Name: "quad.gltf", Mode: pak.Lazy}}
	small := []item{raw("ping", "pong"), raw("pong", "ping"), raw("a/wall.png")}
	for _, compression := range []pak.Compression{pak.None, pak.LZ4, pak.Zstd} {
		chains = append(chains, [][]byte{seedPak(t, withBase, compression, items...)})
		if compression != pak.None {
			chunks := newItem("chunks", "raw", bytes.Repeat([]byte("leaf"), 70_000))
			chains = append(chains, [][]byte{seedPak(t, pak.Options{}, compression, chunks)})
		}
	}
	for _, o := range []pak.Options{{}, {StripNames: true, Alignment: 1}} {
		paks := [][]byte{
			seedPak(t, o, pak.None, small...),
			seedPak(t, o, pak.None, raw("ping", "wall.png"), items[0], small[2]),
			seedPak(t, o, pak.LZ4, raw("ping"), items[0], small[1]),
		}
		chain := [][]byte{paks[0]}
		for i := range paks[1:] {
			var patch bytes.Buffer
			check(t, pak.WritePatch(t.Context(), &patch, seedReader(t, paks[i]), seedReader(t, paks[i+1])))
			chain = append(chain, patch.Bytes())
		}
		chains = append(chains, chain[:1], chain[:2], chain)
	}
	return chains
}

func TestLibFuzzerPaks(t *testing.T) {
	t.Parallel()
	ctest.Native.NeedCompression(t)
	var seeds [][]byte
	for _, chain := range seedChains(t) {
		for _, flags := range []byte{0, seedVerifies | seedIsNotMended, seedIsMisaligned | seedIsFiltered | seedUnmounts} {
			seeds = append(seeds, slices.Concat([]byte{flags}, slices.Concat(chain...)))
		}
	}
	ctest.Fuzz(t, ctest.Target{Args: exploreArgs(t, "fuzz/pak.c"), Seeds: seeds, Runs: 5000})
}

// Each input costs a signature's check, which would slow the other target.
func TestLibFuzzerSignedPaks(t *testing.T) {
	t.Parallel()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	var seeds [][]byte
	for _, chain := range seedChains(t) {
		seed := bytes.NewBuffer(slices.Concat(key.Public().(ed25519.PublicKey), []byte{seedIsNotMended}))
		for _, data := range chain {
			check(t, pak.Sign(t.Context(), seed, seedReader(t, data), key))
		}
		seeds = append(seeds, seed.Bytes())
	}
	ctest.Fuzz(t, ctest.Target{Args: exploreArgs(t, "fuzz/pak.c", "-DSIGNED"), Seeds: seeds, Runs: 100})
}

func TestLibFuzzerLooseFolders(t *testing.T) {
	t.Parallel()
	dir, r := t.TempDir(), seedReader(t, seedChains(t)[0][0])
	entries, err := r.Entries()
	check(t, err)
	var seeds [][]byte
	for _, some := range [][]pak.Entry{entries[:2], entries} {
		check(t, r.Extract(t.Context(), dir, some))
		index, err := os.ReadFile(filepath.Join(dir, "abuild.index"))
		check(t, err)
		seeds = append(seeds, index)
	}
	ctest.Fuzz(t, ctest.Target{Args: exploreArgs(t, "fuzz/loose.c"), Seeds: seeds, Runs: 3000, Dir: dir})
}

// The seeds are the examples' small assets and the smallest of each type, with those
// that the tests of each validator accept or refuse.
func TestLibFuzzerAssets(t *testing.T) {
	t.Parallel()
	items := slices.Concat(exampleItems(t, ctest.Native), world(t, ctest.Native.Endian()))
	slices.SortStableFunc(items, func(a, b item) int { return len(a.payload) - len(b.payload) })
	var seeds [][]byte
	seen := map[string]bool{}
	for _, it := range items {
		if cooked.IsBuiltIn(it.Type) && (!seen[it.Type] || len(it.payload) <= 16<<10) {
			seeds, seen[it.Type] = append(seeds, it.payload), true
		}
	}
	for _, c := range slices.Concat(skeletonLoads(), clipLoads(), soundLoads(), meshLoads(t), colliderLoads(t), prefabLoads(), shaderLoads()) {
		seeds = append(seeds, marshalFor(t, ctest.Native, c.asset))
	}
	ctest.Fuzz(t, ctest.Target{Args: useArgs(t, "fuzz/asset.c"), Seeds: seeds, Runs: 20_000})
}
