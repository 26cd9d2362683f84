//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv/meshpeer"
)

type shape struct {
	name string
	make func(triangles int) meshpeer.Mesh
}

var shapes = []shape{
	{"rock", meshpeer.Rock},
	{"shuffled", func(n int) meshpeer.Mesh { return meshpeer.Rock(n).Irregular().Shuffled() }},
	{"terrain", meshpeer.Terrain},
}

// scene has a texture, without which gltfpack would drop the UVs and their seams.
const scene = `{
	"scenes": [{"nodes": [0]}], "scene": 0, "nodes": [{"mesh": 0}],
	"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
	"textures": [{"source": 0}]
}`

// source returns the name of a shape's file, which it writes the first time.
func (b bench) source(s shape, triangles int) string {
	name := fmt.Sprintf("%s-%d.glb", s.name, triangles)
	path := filepath.Join(b.dir, name)
	if _, err := os.Stat(path); err == nil {
		return name
	}
	var file gltf.Builder
	harness.Check(json.Unmarshal([]byte(scene), &file.Document))
	var picture bytes.Buffer
	harness.Check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	file.AddPNG("color", picture.Bytes())

	m := s.make(triangles)
	g := &gltf.Geometry{Mode: gltf.Triangles, Indices: m.Indices}
	g.Put(gltf.Position, 0, m.Positions)
	g.Put(gltf.Normal, 0, m.Normals)
	g.Put(gltf.TexCoord, 0, m.UVs)
	primitive := file.AddGeometry(g)
	primitive.Material = new(gltf.Int(0))
	file.Meshes = []gltf.Mesh{{Name: "shape", Primitives: []gltf.Primitive{primitive}}}
	harness.Check(os.WriteFile(path, harness.Must(file.GLB()), 0o666))
	return name
}

func (b bench) read(name string) meshpeer.Mesh {
	meshes := harness.Must(meshpeer.Read(filepath.Join(b.dir, name)))
	if len(meshes) != 1 {
		log.Panicf("%s has %d primitives", name, len(meshes))
	}
	return meshes[0]
}
