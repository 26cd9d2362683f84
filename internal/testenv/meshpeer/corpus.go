package meshpeer

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv"
)

// Read returns the primitives of a glTF file that are triangles.
func Read(path string) ([]Mesh, error) {
	open := func(path string) *io.SectionReader {
		data, _ := os.ReadFile(path) // a missing file is reported as an empty one
		return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	f, err := gltf.Parse(open(path))
	if err != nil {
		return nil, err
	}
	err = f.Load(func(i int) *io.SectionReader {
		name, _ := url.PathUnescape(f.Buffers[i].URI)
		return open(filepath.Join(filepath.Dir(path), name))
	})
	if err != nil {
		return nil, err
	}
	var meshes []Mesh
	for i, mesh := range f.Meshes {
		for j := range mesh.Primitives {
			g, err := f.Geometry(i, j)
			if err != nil {
				return nil, err
			}
			if g != nil && g.Mode == gltf.Triangles {
				meshes = append(meshes, Of(g))
			}
		}
	}
	return meshes, nil
}

// Corpus returns the corpus's primitives of at least so many triangles, and their
// names. Of those with the same counts, it returns the first.
func Corpus(t testing.TB, triangles int) (meshes []Mesh, names []string) {
	t.Helper()
	seen := map[[2]int]bool{}
	err := filepath.WalkDir(testenv.Corpus(t), func(path string, _ fs.DirEntry, err error) error {
		if !strings.HasSuffix(path, ".glb") && !strings.HasSuffix(path, ".gltf") {
			return err
		}
		found, _ := Read(path) // some need Draco
		for i, m := range found {
			if counts := [2]int{m.Triangles(), m.Vertices()}; m.Triangles() >= triangles && !seen[counts] {
				seen[counts] = true
				meshes, names = append(meshes, m), append(names, fmt.Sprintf("%s/%d", filepath.Base(path), i))
			}
		}
		return err
	})
	if err != nil || len(meshes) == 0 {
		t.Fatalf("found %d meshes in the corpus: %v", len(meshes), err)
	}
	return meshes, names
}
