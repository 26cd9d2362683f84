package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/abuild/abuild/internal/testenv"
)

// refusedModels are the corpus's models that do not cook, each with its message.
var refusedModels = map[string]string{
	"fbx/max_transformed_skin_6100_ascii.fbx":                              "assimp reads only 7100",
	"obj/zbrush_vertex_color.obj":                                          "zbrush_vertex_color.bmp, which does not exist",
	"gltf/khronos/Box/glTF-Draco/Box.gltf":                                 "export it without Draco",
	"gltf/khronos/MorphPrimitivesTest/glTF-Draco/MorphPrimitivesTest.gltf": "export it without Draco",
	"gltf/khronos/RiggedSimple/glTF-Draco/RiggedSimple.gltf":               "export it without Draco",
}

// survey is what testdata/survey.cc prints.
type survey struct {
	Triangles, Lines, Points int
	Area                     float64
	Low, High                [3]float64
	Bindings                 map[string]struct {
		Triangles int
		Colors    [12]float64
	}
}

func (s *survey) size() float64 {
	return max(s.High[0]-s.Low[0], s.High[1]-s.Low[1], s.High[2]-s.Low[2], 0)
}

// misposed are the files whose rest pose assimp gets wrong. Their shapes are judged
// against their authors' OBJ exports, with the other FBX tests.
var misposed = []string{"fbx/max_transformed_skin_7500_binary.fbx", "fbx/maya_blend_inbetween_7500_binary.fbx"} //nolint:misspell // a file's name

func (s *survey) forgetWhatAssimpMisreads(name string) {
	switch size := s.size(); {
	case path.Ext(name) == ".obj":
		s.Area = 0 // its triangles spill out of concave faces
	case slices.Contains(misposed, name):
		s.Area, s.Low, s.High = 0, [3]float64{}, [3]float64{}
	case path.Ext(name) == ".fbx":
		// It leaves the units and the up axis as they are, so only proportions count.
		for c := range 3 {
			s.Low[c], s.High[c] = 0, (s.High[c]-s.Low[c])/size
		}
		slices.Sort(s.High[:])
		s.Area /= size * size
	default:
		return
	}
	// It gives every material a specular-glossiness twin.
	for key := range s.Bindings {
		if strings.HasPrefix(key, "diffuseTexture") || strings.HasPrefix(key, "specularGlossinessTexture") {
			delete(s.Bindings, key)
		}
	}
}

// output runs an outside program.
func output(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(testenv.Program(t, program), args...)
	if program == "blender" {
		cmd = testenv.Blender(t, args...)
	}
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return out
}

// surveyor is the path of the compiled program.
type surveyor string

func newSurveyor(t *testing.T) surveyor {
	if _, err := os.Stat("/usr/include/tiny_gltf.h"); err != nil {
		testenv.Missing(t, "libtinygltf-dev is not installed")
	}
	program := filepath.Join(t.TempDir(), "survey")
	output(t, "c++", "-std=c++17", "-o", program, "testdata/survey.cc", "-ltinygltf")
	return surveyor(program)
}

// read has another program turn what tinygltf cannot read into plain glTF first.
func (program surveyor) read(t *testing.T, file string) (s survey) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	switch source := file; {
	case !strings.HasPrefix(filepath.Ext(file), ".gl"):
		file += ".glb"
		output(t, "assimp", "export", source, file, "-fglb2", "--triangulate")
	case bytes.Contains(data, []byte("EXT_meshopt_compression")):
		file += ".gltf"
		output(t, "node", "testdata/unpack.mjs", testenv.NodeModule(t, "meshoptimizer"), source, file)
	}
	if err := json.Unmarshal(output(t, string(program), file), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// compare exports a model, and judges it against a file that it must match.
func (program surveyor) compare(d modelDir, name, source string) {
	exported := filepath.Join(d.TempDir(), "exported.glb")
	d.run("export", modelPak, name, "-o", exported)
	glb, err := os.ReadFile(exported)
	d.must(err)
	testenv.ValidateGLB(d, glb)

	got, want := program.read(d.T, exported), program.read(d.T, filepath.Join(d.dir, source))
	got.forgetWhatAssimpMisreads(name)
	want.forgetWhatAssimpMisreads(name)
	near := func(field string, option cmp.Option) cmp.Option {
		return cmp.FilterPath(func(p cmp.Path) bool { return strings.HasSuffix(p.String(), field) }, option)
	}
	margin := cmpopts.EquateApprox(0, 1e-4*want.size())
	if diff := cmp.Diff(want, got, near("Area", cmpopts.EquateApprox(1e-3, 0)), near("Low", margin), near("High", margin),
		near("Colors", cmpopts.EquateApprox(0, 0.04))); diff != "" {
		d.Errorf("-source +export:\n%s", diff)
	}
}

func TestEveryModelInTheCorpusCooksAndExports(t *testing.T) {
	program := newSurveyor(t)
	for _, folder := range []string{"gltf", "game", "fbx", "obj"} {
		t.Run(folder, func(t *testing.T) {
			d := newModelDir(t)
			d.must(os.CopyFS(filepath.Join(d.dir, folder), os.DirFS(testenv.Corpus(t, folder))))
			var models []string
			d.must(fs.WalkDir(os.DirFS(d.dir), folder, func(name string, _ fs.DirEntry, err error) error {
				if want, refused := refusedModels[name]; refused {
					d.wantRefusal(name, want)
				} else if slices.Contains([]string{".gltf", ".glb", ".fbx", ".obj"}, path.Ext(name)) {
					models = append(models, name)
				}
				return err
			}))
			if len(models) < 10 {
				t.Fatalf("found only %q", models)
			}
			d.packModels(models...)
			d.build("windows")
			d.run("pak", "verify", modelPak)
			for _, name := range models {
				t.Run(strings.TrimPrefix(name, folder+"/"), func(t *testing.T) {
					t.Parallel()
					program.compare(modelDir{t, d.dir, d.cache}, name, name)
				})
			}
		})
	}
}

// packModels makes //:all of the models, with textures that are quick to cook and
// keep their colours.
func (d modelDir) packModels(names ...string) {
	list, err := json.Marshal(names)
	d.must(err)
	d.write("ASSETS", fmt.Appendf(nil, `
defaults(texture, format = "rgba8", max_size = 64, alpha_is_opacity = False)
pak(name = "all", assets = %s)`, list))
}

func (d modelDir) wantRefusal(name, want string) {
	d.Helper()
	d.packModels(name)
	cmd := exec.Command("abuild", "//:all", "--platform=windows")
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), "ABUILD_CACHE_DIR="+d.cache)
	if out, err := cmd.CombinedOutput(); err == nil || !bytes.Contains(out, []byte(name+": ")) || !bytes.Contains(out, []byte(want)) {
		d.Errorf("%s: want an error with %q, got %v:\n%s", name, want, err, out)
	}
}

func TestCompressedModelsWithWebPImages(t *testing.T) {
	d, program := newModelDir(t), newSurveyor(t)
	d.must(os.CopyFS(d.dir, os.DirFS(testenv.Corpus(t, "gltf", "khronos", "Fox", "glTF"))))
	in := func(name string) string { return filepath.Join(d.dir, name) }
	output(t, "gltfpack", "-cc", "-i", in("Fox.gltf"), "-o", in("packed.gltf"))
	output(t, "cwebp", "-lossless", "-z", "0", in("Texture.png"), "-o", in("Texture.webp"))

	var document map[string]any
	text, err := os.ReadFile(in("packed.gltf"))
	d.must(err)
	d.must(json.Unmarshal(text, &document))
	document["images"] = json.RawMessage(`[{"uri": "Texture.webp"}]`)
	document["textures"] = json.RawMessage(`[{"extensions": {"EXT_texture_webp": {"source": 0}}}]`)
	document["extensionsRequired"] = append(document["extensionsRequired"].([]any), "EXT_texture_webp")
	text, err = json.Marshal(document)
	d.must(err)
	d.write("webp.gltf", text)

	d.packModels("webp.gltf")
	d.build("windows")
	program.compare(d, "webp.gltf", "packed.gltf")
}
