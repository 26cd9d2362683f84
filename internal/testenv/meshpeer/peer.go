// Package meshpeer generates meshes, and judges what is made of them with
// libmeshoptimizer and an exact distance, for tests and benchmarks.
package meshpeer

import (
	"bytes"
	_ "embed" // for the program's source
	"encoding/binary"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

//go:embed testdata/peer.cpp
var source string

// Peer is the path of the compiled program. Its methods panic if it fails.
type Peer string

// Build compiles the program into a folder.
func Build(dir string) (Peer, error) {
	path := filepath.Join(dir, "peer")
	cmd := exec.Command("c++", "-O2", "-std=c++17", "-o", path, "-x", "c++", "-", "-lmeshoptimizer")
	cmd.Stdin = strings.NewReader(source)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("a C++ compiler and libmeshoptimizer-dev are needed: %w\n%s", err, out)
	}
	return Peer(path), nil
}

// For builds the program for a test, which is skipped if that cannot be done.
func For(t testing.TB) Peer {
	t.Helper()
	p, err := Build(t.TempDir())
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	return p
}

func (p Peer) run(args []string, meshes ...Mesh) []byte {
	var in bytes.Buffer
	for _, m := range meshes {
		for _, data := range []any{uint32(m.Vertices()), uint32(len(m.Indices)), m.Positions, m.Indices} {
			must(binary.Write(&in, binary.NativeEndian, data))
		}
	}
	cmd := exec.Command(string(p), args...)
	cmd.Stdin = &in
	out, err := cmd.Output()
	must(err)
	return out
}

func (p Peer) reindex(m Mesh, args ...string) Mesh {
	out := p.run(args, m)
	m.Indices = make([]uint32, len(out)/4)
	_, err := binary.Decode(out, binary.NativeEndian, m.Indices)
	must(err)
	return m
}

// Order is meshopt_optimizeVertexCache.
func (p Peer) Order(m Mesh) Mesh { return p.reindex(m, "order") }

// Simplify is meshopt_simplify, with no bound on the error.
func (p Peer) Simplify(m Mesh, triangles int) Mesh {
	return p.reindex(m, "simplify", strconv.Itoa(triangles))
}

// Caches names the models of a vertex cache that Misses reports on.
var Caches = [5]string{"16 entries", "32 entries", "NVIDIA", "AMD", "Intel"}

// Misses is the vertices shaded for each triangle, by meshopt_analyzeVertexCache.
func (p Peer) Misses(m Mesh) (r [5]float64) {
	_, err := fmt.Sscan(string(p.run([]string{"misses"}, m)), &r[0], &r[1], &r[2], &r[3], &r[4])
	must(err)
	return r
}

// Distance measures between two surfaces, both ways, from every vertex and from a
// point of every triangle. The mean is by area.
func (p Peer) Distance(a, b Mesh) (mean, worst float64) {
	_, err := fmt.Sscan(string(p.run([]string{"distance"}, a, b)), &mean, &worst)
	must(err)
	return mean, worst
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
