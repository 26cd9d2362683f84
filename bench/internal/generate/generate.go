// Package generate writes the large projects that benchmarks build. An error ends the program.
package generate

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/abuild/abuild/bench/internal/harness"
)

// How files are grouped.
const (
	PackageSize = 100
	areaSize    = 32 // packages
)

// PackageOf returns the package of the file with this number.
func PackageOf(index int) string {
	number := index / PackageSize
	return fmt.Sprintf("area%03d/pack%05d", number/areaSize, number)
}

// File writes one, and makes its folder.
func File(root, name string, data []byte) {
	path := filepath.Join(root, name)
	harness.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	harness.Check(os.WriteFile(path, data, 0o666))
}

func randomBytes(r *rand.Rand, n int) []byte {
	data := make([]byte, 0, n+8)
	for len(data) < n {
		data = binary.LittleEndian.AppendUint64(data, r.Uint64())
	}
	return data[:n]
}

// RandomText is a source of 1 KiB.
func RandomText(r *rand.Rand) []byte { return hex.AppendEncode(nil, randomBytes(r, 512)) }

func quoted(labels []string) string { return `["` + strings.Join(labels, `", "`) + `"]` }

const commandPackage = `SOURCES = glob(["*.txt"])

[genrule(
    name = src[:-4],
    srcs = [src],
    outs = [src[:-4] + ".out"],
    cmd = "cp $< $@",%s
) for src in SOURCES]

genrule(
    name = "joined",
    srcs = [":" + src[:-4] for src in SOURCES],
    outs = ["joined.bin"],
    cmd = "cat $(SRCS) > $@",%s
    visibility = ["//visibility:public"],
)
`

const commandRoot = `genrule(
    name = %q,
    srcs = %s,
    outs = ["all.bin"],
    cmd = "cat $(SRCS) > $@",%s
)
`

// Commands writes one project three times over: for abuild, Bazel and Ninja. Each
// source of 1 KiB is copied by cp, each package joins its copies with cat, and the root
// joins the packages.
func Commands(root string, files int) {
	const cp, cat = "\n    tools = [\"cp\"],", "\n    tools = [\"cat\"],"
	r := rand.New(rand.NewPCG(1, 1))
	ninja := bytes.NewBufferString("rule cp\n  command = cp $in $out\nrule cat\n  command = cat $in > $out\n")
	var labels, joined []string
	for first := 0; first < files; first += PackageSize {
		pkg := PackageOf(first)
		var copies []string
		for index := first; index < min(first+PackageSize, files); index++ {
			stem := fmt.Sprintf("%s/asset%07d", pkg, index)
			File(root, stem+".txt", RandomText(r))
			copies = append(copies, "out/"+stem+".out")
			fmt.Fprintf(ninja, "build out/%s.out: cp %s.txt\n", stem, stem)
		}
		fmt.Fprintf(ninja, "build out/%s/joined.bin: cat %s\n", pkg, strings.Join(copies, " "))
		File(root, pkg+"/ASSETS", fmt.Appendf(nil, commandPackage, cp, cat))
		File(root, pkg+"/BUILD.bazel", fmt.Appendf(nil, commandPackage, "", ""))
		labels, joined = append(labels, "//"+pkg+":joined"), append(joined, "out/"+pkg+"/joined.bin")
	}
	fmt.Fprintf(ninja, "build out/all.bin: cat %s\n", strings.Join(joined, " "))
	File(root, "build.ninja", ninja.Bytes())
	File(root, "ASSETS", fmt.Appendf(nil, commandRoot, "all", quoted(labels), cat))
	File(root, "BUILD.bazel", fmt.Appendf(nil, commandRoot, "all_joined", quoted(labels), ""))
	File(root, "WORKSPACE", nil)
	File(root, "abuild.toml", nil)
}

// RandomPNG is opaque noise, whose rows repeat after period so that a large one makes
// a small file.
func RandomPNG(r *rand.Rand, side, period int) []byte {
	m := image.NewNRGBA(image.Rect(0, 0, side, side))
	copy(m.Pix, bytes.Repeat(randomBytes(r, m.Stride*period), side/period))
	for i := 3; i < len(m.Pix); i += 4 {
		m.Pix[i] = 255
	}
	var file bytes.Buffer
	harness.Check(encoder.Encode(&file, m))
	return file.Bytes()
}

var encoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &oneBuffer{}}

type oneBuffer struct{ buffer *png.EncoderBuffer }

func (p *oneBuffer) Get() *png.EncoderBuffer  { return p.buffer }
func (p *oneBuffer) Put(b *png.EncoderBuffer) { p.buffer = b }

const modelText = `{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": %q, "mesh": 0}],
"meshes": [{"name": "body", "primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
"materials": [{"name": "skin", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "roughnessFactor": %g}}],
"textures": [{"source": 0}], "images": [{"uri": %q}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [%d, 1, 0]},
{"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"}],
"bufferViews": [{"buffer": 0, "byteLength": 60}],
"buffers": [{"byteLength": 60, "uri": "data:application/octet-stream;base64,%s"}]}
`

// triangle is a textured model that shares nothing with any other.
func triangle(index int, texture string) []byte {
	vertices, err := binary.Append(nil, binary.LittleEndian, []float32{0, 0, 0, float32(index + 1), 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1})
	harness.Check(err)
	return fmt.Appendf(nil, modelText, fmt.Sprint("prop", index), 1/float32(index+1), texture, index+1, base64.StdEncoding.EncodeToString(vertices))
}

// AssetPackage is each ASSETS file of [Assets].
const AssetPackage = `filegroup(
    name = "props",
    srcs = glob(["*.gltf", "*.png"]),
)
`

// Assets writes a project in which half of the files are small textures, and half
// are models that each refer to one. There is a pak for each area.
func Assets(root string, files int) {
	r := rand.New(rand.NewPCG(2, 2))
	var paks, groups []string
	for index := 0; index < files; index += 2 {
		pkg, stem := PackageOf(index), fmt.Sprintf("asset%07d", index)
		File(root, pkg+"/"+stem+".png", RandomPNG(r, 16, 16))
		File(root, pkg+"/"+stem+".gltf", triangle(index, stem+".png"))
		if index%PackageSize == 0 {
			File(root, pkg+"/ASSETS", []byte(AssetPackage))
			groups = append(groups, "//"+pkg+":props")
		}
		if area := filepath.Dir(pkg); (index+2)%(PackageSize*areaSize) == 0 || index+2 >= files {
			File(root, area+"/ASSETS", fmt.Appendf(nil, "pak(name = %q, assets = %s)\n", area, quoted(groups)))
			paks, groups = append(paks, "//"+area), nil
		}
	}
	File(root, "ASSETS", fmt.Appendf(nil, "filegroup(name = \"all\", srcs = %s)\n", quoted(paks)))
	File(root, "abuild.toml", nil)
}

// The textures of [LargePak].
const (
	LargeTextures = 385 // of 5.33 MiB each, which is just over 2 GiB
	LargeSide     = 1024
)

// LargePak writes a project with one pak of large textures.
func LargePak(root string, _ int) {
	r := rand.New(rand.NewPCG(3, 3))
	for index := range LargeTextures {
		File(root, fmt.Sprintf("texture%03d.png", index), RandomPNG(r, LargeSide, 4))
	}
	File(root, "ASSETS", []byte("defaults(texture, match = [\"*\"], format = \"rgba8\")\n\npak(name = \"all\", assets = glob([\"*.png\"]))\n"))
	File(root, "abuild.toml", nil)
}
