package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/abuild/abuild/internal/cook/model/modeltest"
)

// The sources of the workspace that uses everything. Their values are noisy, since
// round ones would come out the same however a CPU rounded.

// noisyPNG has 16 bits a sample. With alpha, it has clear, faint and solid texels.
func noisyPNG(seed uint64, width, height int, alpha bool) []byte {
	random, img := rand.New(rand.NewPCG(seed, 0)), image.NewNRGBA64(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			wave := func(fx, fy, gain float64) uint16 {
				v := 0.5 + gain*math.Sin(fx*float64(x)+fy*float64(y)+float64(seed)) + 0.2*(random.Float64()-0.5)*float64(y)/float64(height)
				return uint16(65535 * min(max(v, 0), 1))
			}
			c := color.NRGBA64{R: wave(0.21, 0.07, 0.45), G: wave(-0.13, 0.29, 0.4), B: wave(0.05, -0.17, 0.3), A: 65535}
			if alpha {
				c.A = wave(0.11, 0.13, 1.2)
			}
			img.SetNRGBA64(x, y, c)
		}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, img) // It fails only if its writer does.
	return file.Bytes()
}

// lump is a closed, bumpy surface with a seam in its UVs.
type lump struct {
	positions, uvs []float32
	indices        []uint32
}

func newLump(rings int) (l lump) {
	for i := range rings + 1 {
		for j := range rings + 1 {
			u, v := float64(j)/float64(rings), (float64(i)+0.3)/(float64(rings)+0.6)
			around, down := 2*math.Pi*float64(j%rings)/float64(rings), math.Pi*v
			r := 1 + 0.13*math.Sin(3*around+5*down) + 0.02*math.Sin(float64(97*i+31*(j%rings)))
			x, y, z := r*math.Sin(down)*math.Cos(around), 1.7*r*math.Cos(down), 0.8*r*math.Sin(down)*math.Sin(around)
			l.positions = append(l.positions, float32(x+0.3*y), float32(y+0.2*z), float32(z+0.1))
			l.uvs = append(l.uvs, float32(u*r), float32(v))
			if a, n := uint32(i*(rings+1)+j), uint32(rings+1); i < rings && j < rings {
				l.indices = append(l.indices, a, a+1, a+n, a+1, a+n+1, a+n)
			}
		}
	}
	return l
}

func (l lump) obj() []byte {
	text := []byte("mtllib rock.mtl\no Rock\nusemtl Stone\ns 1\n")
	for i := range len(l.uvs) / 2 {
		text = fmt.Appendf(text, "v %g %g %g\nvt %g %g\n", l.positions[3*i], l.positions[3*i+1], l.positions[3*i+2], l.uvs[2*i], l.uvs[2*i+1])
	}
	for i := 0; i < len(l.indices); i += 3 {
		text = fmt.Appendf(text, "f %[1]d/%[1]d %[2]d/%[2]d %[3]d/%[3]d\n", l.indices[i]+1, l.indices[i+1]+1, l.indices[i+2]+1)
	}
	return text
}

// rigJSON has no normals or tangents, so that they are computed.
const rigJSON = `{
"asset": {"version": "2.0"}, "scene": 0, "extensionsUsed": ["KHR_lights_punctual", "KHR_materials_clearcoat"],
"extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 3.7, "spot": {"outerConeAngle": 0.7}, EXTRAS}]}},
"scenes": [{"nodes": [0, 1, 3], EXTRAS}],
"nodes": [
  {"name": "Body", "mesh": 0, "skin": 0, EXTRAS},
  {"name": "Hip", "children": [2], "translation": [0.1, -0.7, 0.3], "rotation": [0.1, 0.3, 0.5, 0.80622577]},
  {"name": "Neck", "translation": [0.3, 1.3, 0.1], "scale": [1.1, 1.1, 1.1]},
  {"name": "Plinth", "children": [4, 5], "matrix": [0.78,0.104,-1.04,0, 0.09,1.1,0.1775,0, 0.83,-0.166,0.606,0, 3.1,0.7,-2.3,1],
   "extras": {"components": {"Health": {"max": 7.7}}}},
  {"name": "Statue", "mesh": 1, "translation": [1.3, 0.1, 0.7], "rotation": [0.5, 0.1, 0.3, 0.80622577], "scale": [0.7, -1.3, 0.9]},
  {"name": "Lamp", "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}],
"cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}, EXTRAS}],
"meshes": [
  {"name": "Body", "weights": [0.3], EXTRAS, "primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 3, "WEIGHTS_0": 4},
   "indices": 2, "material": 0, "targets": [{"POSITION": 5}], EXTRAS}]},
  {"name": "Statue", "primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
"materials": [{"name": "Skin", "normalTexture": {"index": 0}, "pbrMetallicRoughness": {"baseColorFactor": [0.3, 0.7, 0.1, 1]}, EXTRAS,
  "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 0.3, EXTRAS}, "STUDIO_fur": {"layers": [{"tint": "red"}, "a"]}}}],
"textures": [{"source": 0}], "images": [{"uri": "IMAGE"}],
"skins": [{"joints": [1, 2], "inverseBindMatrices": 6, EXTRAS}],
"animations": [{"name": "Sway", EXTRAS,
  "samplers": [{"input": 7, "output": 8}, {"input": 7, "output": 9}, {"input": 7, "output": 10, "interpolation": "CUBICSPLINE"}, {"input": 7, "output": 7}],
  "channels": [{"sampler": 0, "target": {"node": 2, "path": "rotation"}}, {"sampler": 1, "target": {"node": 1, "path": "translation"}},
    {"sampler": 2, "target": {"node": 2, "path": "translation"}}, {"sampler": 3, "target": {"node": 0, "path": "weights"}}]}]
}`

// gltf is the lump with a skin, a morph target and a clip, as indented text.
func (l lump) gltf() ([]byte, error) {
	const keys = 40
	var joints []uint16
	var weights, morph, times, turns, moves, curve []float32
	for i := range len(l.uvs) / 2 {
		joints, weights = append(joints, 0, 1, 0, 0), append(weights, l.uvs[2*i+1], 1-l.uvs[2*i+1], 0, 0)
		morph = append(morph, 0.1*l.uvs[2*i], 0.13*l.positions[3*i], 0.07*l.positions[3*i+1])
	}
	for i := range keys {
		t := float64(i) / 30
		sin, cos := math.Sincos(0.9 * math.Sin(2.3*t))
		times = append(times, float32(t))
		turns = append(turns, float32(0.6*sin), float32(0.48*sin), float32(0.64*sin), float32(cos))
		moves = append(moves, float32(0.7*t), float32(0.1*sin), float32(0.03*t*t))
		curve = append(curve, 0.1, float32(cos), 0.3, float32(0.3*sin), float32(1.3*cos), 0.1, 0.1, float32(cos), 0.3)
	}
	binds := []float32{
		0.8, 0.6, 0, 0, -0.6, 0.8, 0, 0, 0, 0, 1, 0, 0.1, 0.7, -0.3, 1,
		0.9, 0, 0, 0, 0, 0.54, 0.72, 0, 0, -0.72, 0.54, 0, -0.3, -0.6, 0.1, 1,
	}

	var doc map[string]any
	fill := strings.NewReplacer("EXTRAS", `"extras": {"notes": ["a", {"b": 0.1}]}`, "IMAGE", modeltest.DataURI(noisyPNG(9, 8, 8, false)))
	if err := json.Unmarshal([]byte(fill.Replace(rigJSON)), &doc); err != nil {
		return nil, err
	}
	var buffer []byte
	var views, accessors []map[string]any
	for i, a := range []modeltest.Array{
		{Type: "VEC3", Values: l.positions}, {Type: "VEC2", Values: l.uvs}, {Type: "SCALAR", Values: l.indices},
		{Type: "VEC4", Values: joints}, {Type: "VEC4", Values: weights}, {Type: "VEC3", Values: morph}, {Type: "MAT4", Values: binds},
		{Type: "SCALAR", Values: times}, {Type: "VEC4", Values: turns}, {Type: "VEC3", Values: moves}, {Type: "VEC3", Values: curve},
	} {
		data, err := binary.Append(nil, binary.LittleEndian, a.Values)
		if err != nil {
			return nil, err
		}
		component, size := 5126, 4
		switch a.Values.(type) {
		case []uint16:
			component, size = 5123, 2
		case []uint32:
			component = 5125
		}
		size *= map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}[a.Type]
		views = append(views, map[string]any{"buffer": 0, "byteOffset": len(buffer), "byteLength": len(data)})
		accessors = append(accessors, map[string]any{"bufferView": i, "componentType": component, "type": a.Type, "count": len(data) / size})
		buffer = append(buffer, data...)
	}
	doc["bufferViews"], doc["accessors"] = views, accessors
	doc["buffers"] = []any{map[string]any{"uri": modeltest.DataURI(buffer), "byteLength": len(buffer)}}
	return json.MarshalIndent(doc, "", " ")
}
