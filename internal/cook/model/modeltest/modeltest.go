// Package modeltest runs the model cookers in memory, in the model rule's order,
// and writes small glTF files for them.
package modeltest

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/model"
)

// Source is a file to cook.
type Source struct {
	Data   []byte
	Dir    string  // where its buffers are
	Scale  float64 // 1 if zero
	Endian string  // little if empty
	// Colliders are those of the plan's that the prefabs hold.
	Colliders []int
}

// Result has every output.
type Result struct {
	Plan                                  model.Plan
	Prefab                                []byte // the first of Prefabs
	Prefabs, Skeletons, ClipBlobs, Clips  [][]byte
	Materials, Geometries, Meshes, Images [][]byte
	Warnings                              []cook.Problem
}

// File reads a Source.
func File(t testing.TB, path string) Source {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return Source{Data: data, Dir: filepath.Dir(path)}
}

// Read returns the first of a need's spellings that is in the source's folder.
func (s Source) Read(need model.Need) ([]byte, error) {
	for _, path := range need.Spellings {
		if s.Dir == "" {
			break
		}
		if data, err := os.ReadFile(filepath.Join(s.Dir, path)); err == nil {
			return data, nil
		}
	}
	return nil, fs.ErrNotExist
}

// Cook runs the three cookers.
func (s Source) Cook() (*Result, error) {
	platform, options := cook.Platform{Endian: "little"}, []byte("{}")
	if s.Endian != "" {
		platform.Endian = s.Endian
	}
	out, _, err := model.Scanner.Run(options, platform, 1, 1, s.Data)
	if err != nil {
		return nil, err
	}
	r := &Result{}
	if err := json.Unmarshal(out[0], &r.Plan); err != nil {
		return nil, err
	}
	inputs := [][]byte{s.Data}
	for _, need := range r.Plan.Buffers {
		data, err := s.Read(need)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, data)
	}
	scale := cmp.Or(s.Scale, 1)
	options, _ = json.Marshal(map[string]any{"scale": scale, "colliders": s.Colliders})
	p := &r.Plan
	outputs := len(p.Prefabs) + len(p.Materials) + len(p.Meshes) + len(p.Images) + len(p.Skeletons) + len(p.Clips)
	if out, r.Warnings, err = model.Cooker.Run(options, platform, 1, outputs, inputs...); err != nil {
		return nil, err
	}
	take := func(n int) (taken [][]byte) {
		taken, out = out[:n], out[n:]
		return taken
	}
	r.Prefabs, r.Materials, r.Geometries = take(len(p.Prefabs)), take(len(p.Materials)), take(len(p.Meshes))
	r.Prefab, r.Images, r.Skeletons, r.ClipBlobs = r.Prefabs[0], take(len(p.Images)), take(len(p.Skeletons)), take(len(p.Clips))
	cookAll := func(name string, blobs [][]byte) (assets [][]byte, err error) {
		cooker := model.Cookers[slices.IndexFunc(model.Cookers, func(c *cook.Cooker) bool { return c.Name == name })]
		for _, blob := range blobs {
			out, warnings, err := cooker.Run(fmt.Appendf(nil, `{"scale": %v}`, scale), platform, 1, 1, blob)
			if err != nil {
				return nil, err
			}
			assets, r.Warnings = append(assets, out[0]), append(r.Warnings, warnings...)
		}
		return assets, nil
	}
	if r.Meshes, err = cookAll("mesh", r.Geometries); err != nil {
		return nil, err
	}
	if r.Clips, err = cookAll("clip", r.ClipBlobs); err != nil {
		return nil, err
	}
	return r, nil
}

// MustCook fails the test if Cook fails.
func (s Source) MustCook(t testing.TB) *Result {
	t.Helper()
	r, err := s.Cook()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// DataURI embeds data.
func DataURI(data []byte) string {
	return "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(data)
}

// Array is an accessor's contents: a []float32 or a []uint32.
type Array struct {
	Type   string
	Values any
}

// GLTF returns a file with the given top-level JSON properties, in which
// accessor i is arrays[i].
func GLTF(properties string, arrays ...Array) Source {
	var data []byte
	views, accessors := []any{}, []any{}
	for i, a := range arrays {
		start := len(data)
		data, _ = binary.Append(data, binary.LittleEndian, a.Values)
		component := 5126
		if _, whole := a.Values.([]uint32); whole {
			component = 5125
		}
		width := map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}[a.Type]
		views = append(views, map[string]any{"buffer": 0, "byteOffset": start, "byteLength": len(data) - start})
		accessors = append(accessors, map[string]any{"bufferView": i, "componentType": component, "type": a.Type, "count": (len(data) - start) / 4 / width})
	}
	text, _ := json.Marshal(map[string]any{
		"asset": map[string]any{"version": "2.0"}, "bufferViews": views, "accessors": accessors,
		"buffers": []any{map[string]any{"uri": DataURI(data), "byteLength": len(data)}},
	})
	return Source{Data: fmt.Appendf(text[:len(text)-1], ",%s}", properties)}
}
