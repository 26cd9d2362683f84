package obj

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv"
)

const triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"

func convertWith(model, library string) ([][]byte, []cook.Problem, error) {
	return converter.Run([]byte(`{"libraries": ["looks/a.mtl"]}`), cook.Platform{}, 1, 2, []byte(model), []byte(library))
}

func parse(t *testing.T, glb []byte) *gltf.File {
	t.Helper()
	f, err := gltf.Parse(io.NewSectionReader(bytes.NewReader(glb), 0, int64(len(glb))))
	if err == nil {
		err = f.Load(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestMaterials(t *testing.T) {
	for library, wants := range map[string][]string{
		"Kd 1 .5 0\nNs 250\nTr .25":               {`"baseColorFactor":[1,0.5,0,0.75],"metallicFactor":0,"roughnessFactor":0.5`, `"BLEND"`},
		"Kd .5\nTr 1\nNs 10\nPr .25\nPm 2":        {`[0.5,0.5,0.5,1],"metallicFactor":1,"roughnessFactor":0.25}}`},
		"d 1\nTr .5\nKe 4 2 0":                    {`0.8,1]`, `"emissiveFactor":[1,0.5,0]`, `"emissiveStrength":4`},
		"Kd 0 0 0\nmap_Kd a.png\nmap_d a.png":     {`[1,1,1,1],"baseColorTexture":{"index":0}`, `"BLEND"`, `"images":[{"uri":"looks/a.png"}]`},
		"map_Kd -s 2 4 -o .5 .25 -clamp on a.png": {`"offset":[0.5,-3.25],"scale":[2,4]`, `"wrapS":33071`},
		"Ke 0 0 0\nmap_Ke 100% a.png":             {`"emissiveFactor":[1,1,1]`, `looks/100%25%20a.png`},
		"bump h.png\nnorm -bm .5 ..\\n.png":       {`"normalTexture":{"index":0,"scale":0.5}`, `"images":[{"uri":"n.png"}]`},
		"map_Pr o.png\nmap_Pm o.png":              {`"metallicFactor":1,"roughnessFactor":1,"metallicRoughnessTexture"`},
		"map_Pr r.png\nmap_Pm m.png":              {`"metallicFactor":0`, "{1 line 3 a map_Pm that is not"},
		"map_Kd a.png\nmap_d m.png\nbump a.png":   {"line 3 a map_d that is not", "line 4 a bump map that is the colour map"},
		`map_Kd C:\Users\jo\wood.png`:             {`{"looks/wood.png":{"where":"line 2 of looks/a.mtl, in place of \"C:/Users/jo/wood.png\",","spellings":["looks/wood.png","wood.png"]}}`},
	} {
		out, warnings, err := convertWith(triangle, "newmtl m\n"+library+"\nnewmtl unused\nmap_Kd gone.png")
		if err != nil {
			t.Fatal(err)
		}
		text, err := json.Marshal(parse(t, out[0]).Document)
		got := fmt.Sprint(string(text), string(out[1]), warnings)
		for _, want := range wants {
			if err != nil || !strings.Contains(got, want) || strings.Contains(got, "gone") {
				t.Errorf("%q gives %s, want %s", library, got, want)
			}
		}
	}
}

func TestProblemsNameTheirInput(t *testing.T) {
	if _, warnings, err := convertWith(triangle, ""); err != nil || len(warnings) != 1 || warnings[0].Where != "line 4" {
		t.Errorf("a material that is not defined gives %v, %v", warnings, err)
	}
	for library, want := range map[string]string{"\nKd red": "line 2: ", cook.LFSPointer + "v1": "Git LFS"} {
		_, _, err := convertWith(triangle, library)
		if p, ok := errors.AsType[*cook.Problem](err); !ok || p.Input != 1 || !strings.Contains(p.Error(), want) {
			t.Errorf("%q gives %#v", library, err)
		}
	}
}

func TestSameBytesOnEveryCPU(t *testing.T) {
	model := "s 1\nusemtl m\n"
	for i := range 300 {
		model += fmt.Sprintf("v 0.%d 1.%d -0.%d 0.%[1]d 0.%d 0.%d\n", i*7919%1000, i*i%997, i*i*i%991)
		if i%3 == 0 && i > 5 {
			model += "f -1 -2 -3 -4 -5 -6\n"
		}
	}
	out, _, err := convertWith(model, "newmtl m\nNs 96.07\nKe 3 1 .7\nmap_Kd -s .3 .7 -o .1 .9 a.png")
	if err != nil {
		t.Fatal(err)
	}
	f := parse(t, out[0])
	g, err := f.Geometry(0, 0)
	if err != nil {
		t.Fatal(err)
	}
	values := fmt.Append(nil, g.Indices, g.Values(gltf.Normal, 0), g.Values(gltf.Color, 0), *f.Materials[0].PBR.RoughnessFactor)
	if got := fmt.Sprintf("%.8x", sha256.Sum256(values)); got != "3181808b1685422a" {
		t.Errorf("the digest is %s", got)
	}
}

// measure returns the triangles and the bounds of a GLB with no transforms.
func measure(t *testing.T, glb []byte) (triangles int, bounds [6]float64) {
	f := parse(t, glb)
	for i := range bounds {
		bounds[i] = math.Inf(-1)
	}
	for i, mesh := range f.Meshes {
		for j := range mesh.Primitives {
			g, err := f.Geometry(i, j)
			if err != nil {
				t.Fatal(err)
			}
			low, high := g.Box()
			for c := range 3 {
				bounds[c], bounds[3+c] = max(bounds[c], -float64(low[c])), max(bounds[3+c], float64(high[c]))
			}
			if g.Mode == gltf.Triangles {
				triangles += len(g.Indices) / 3
			}
		}
	}
	return triangles, bounds
}

func TestCorpusAgreesWithAssimp(t *testing.T) {
	assimp, count := testenv.Program(t, "assimp"), 0
	err := filepath.WalkDir(testenv.Corpus(t), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.EqualFold(filepath.Ext(path), ".obj") {
			return err
		}
		count++
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			theirs := filepath.Join(t.TempDir(), "theirs.glb")
			if out, err := exec.Command(assimp, "export", path, theirs, "-fglb2", "--triangulate").CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			model, err1 := os.ReadFile(path)
			glb, err2 := os.ReadFile(theirs)
			out, _, err3 := convertWith(string(model), "")
			if err := errors.Join(err1, err2, err3); err != nil {
				t.Fatal(err)
			}
			triangles, bounds := measure(t, out[0])
			wantTriangles, wantBounds := measure(t, glb)
			same := triangles == wantTriangles
			for i, want := range wantBounds {
				same = same && math.Abs(bounds[i]-want) <= 1e-6*(1+math.Abs(want))
			}
			if !same {
				t.Errorf("got %d triangles within %v, want %d within %v", triangles, bounds, wantTriangles, wantBounds)
			}
		})
		return nil
	})
	if err != nil || count == 0 {
		t.Fatalf("%d files: %v", count, err)
	}
}

func FuzzLibrary(f *testing.F) {
	f.Add("newmtl m\nKd 1 0 0\nKe 3 1 1\nd -halo .5\nNs 9\nmap_Kd -s 2 2 -clamp on C:\\a b.png\nbump \xe9.png -bm 2\nmap_Ks -o 1 s:.png\n")
	f.Fuzz(func(t *testing.T, library string) {
		out, _, err := convertWith(triangle, library)
		if p, ok := errors.AsType[*cook.Problem](err); ok && p.Input == 1 {
			return
		}
		var needs map[string]need
		if err != nil || json.Unmarshal(out[1], &needs) != nil {
			t.Fatal(err)
		}
		// The rule finds each image's need by this spelling.
		for _, image := range parse(t, out[0]).Images {
			if paths, err := gltf.Spellings("", image.URI); err != nil || needs[paths[0]].Spellings == nil {
				t.Fatalf("%q means %q, which is not in %v: %v", image.URI, paths, needs, err)
			}
		}
	})
}
