package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// Programs that share no code with abuild judge what the engine made of the forest.
func checkOthersReadTheForest(t *testing.T, w exampleCopy) {
	w.build(t, "--platform=android,android-etc2,windows")
	pakFor := func(platform string) string {
		return filepath.Join(w.dir, "abuild-out", platform, "levels", "forest.pak")
	}
	export := func(t *testing.T, platform, name, file string) string {
		t.Helper()
		path := filepath.Join(t.TempDir(), file)
		ctest.Run(t, "abuild", "export", pakFor(platform), name, "-o", path)
		return path
	}

	t.Run("Mesa decodes the textures", func(t *testing.T) {
		for _, c := range []struct {
			platform, name string
			vkFormat       byte
			floor          float64 // in dB
		}{
			{"windows", "textures/cutout/fern.png", 146, 40},             // BC7, sRGB
			{"windows", "textures/rock_normal.png#normal", 141, 44},      // BC5
			{"android", "textures/rock_normal.png#normal", 157, 42},      // ASTC 4x4
			{"android", "textures/cutout/fern.png", 158, 40},             // ASTC 4x4, sRGB
			{"android-etc2", "textures/rock_normal.png#normal", 155, 44}, // EAC RG
			{"android-etc2", "textures/cutout/fern.png", 152, 34},        // ETC2 RGBA, sRGB
		} {
			ktx2, err := os.ReadFile(export(t, c.platform, c.name, "out.ktx2"))
			if err != nil {
				t.Fatal(err)
			}
			file, _, _ := strings.Cut(c.name, "#")
			source, err := png.Decode(bytes.NewReader(w.read(t, file)))
			if err != nil {
				t.Fatal(err)
			}
			got := visiblePSNR(t, source, testenv.GPUDecodeKTX2(t, ktx2, 0), ktx2[12] != 141 && ktx2[12] != 155)
			t.Logf("%s for %s: %.1f dB", c.name, c.platform, got)
			if ktx2[12] != c.vkFormat || got < c.floor {
				t.Errorf("it has VkFormat %d, want %d and at least %v dB", ktx2[12], c.vkFormat, c.floor)
			}
		}
	})

	t.Run("assimp counts the source's triangles", func(t *testing.T) {
		source := func(name string) int { return assimpFaces(t, filepath.Join(w.dir, name)) }
		const trunks = 2 * 16 // the two posts that are only colliders
		for name, want := range map[string]int{
			"levels/forest.gltf":  source("levels/forest.gltf") - trunks + source("props/fox.glb"),
			"props/fox.glb":       source("props/fox.glb"),
			"props/toadstool.glb": source("props/toadstool.glb"),
		} {
			if got := assimpFaces(t, export(t, "android", name, "out.glb")); got != want {
				t.Errorf("%s has %d triangles, and its sources %d", name, got, want)
			}
		}
	})

	t.Run("sox reads the source's samples", func(t *testing.T) {
		sox := testenv.Program(t, "sox")
		// An .au file is the rate, the channels and the samples, and nothing else.
		samples := func(path string) string {
			return ctest.Run(t, sox, "-V1", "-D", path, "--comment", "", "-b", "16", "-t", "au", "-")
		}
		for _, name := range []string{"levels/sounds/wind.wav", "levels/sounds/steps/gravel_1.wav", "levels/voice/hello.wav"} {
			if got := samples(export(t, "android", name, "out.wav")); len(got) < 1000 || got != samples(filepath.Join(w.dir, name)) {
				t.Errorf("the samples of %s differ", name)
			}
		}
	})

	t.Run("the C runtime loads every asset", func(t *testing.T) {
		inspect := ctest.Native.Build(t, "testdata/inspect_each.c")
		plain := map[string]string{}
		for _, platform := range []string{"android", "windows"} {
			plain[platform] = inspectAll(t, w, inspect, pakFor(platform), "none")
		}
		ctest.Native.NeedCompression(t)
		assets := string(w.read(t, "levels/ASSETS"))
		for _, method := range []string{"lz4", "zstd"} {
			w.write(t, "levels/ASSETS", []byte(strings.Replace(assets, `name = "forest",`, `name = "forest", compression = "`+method+`",`, 1)))
			w.build(t, "--platform=android,android-etc2,windows")
			for platform, want := range plain {
				if inspectAll(t, w, inspect, pakFor(platform), method) != want {
					t.Errorf("with %s, the assets for %s are not those of the plain pak", method, platform)
				}
			}
		}
	})
}

// inspectAll has the runtime's example load each entry, and returns all it printed.
// The example names a reference only if that was loaded too.
func inspectAll(t *testing.T, w exampleCopy, inspect *ctest.Program, pak, compression string) string {
	t.Helper()
	type entry struct {
		Name, Type, Compression string
		Size                    int
		References              []string
		Modes                   []string `json:"reference_modes"`
	}
	var listing struct{ Entries []entry }
	w.run(t, &listing, "pak", "ls", "--json", pak)
	if !slices.ContainsFunc(listing.Entries, func(e entry) bool { return e.Compression == compression }) {
		t.Fatalf("no entry of %s is stored as %s", pak, compression)
	}
	args := []string{pak}
	for _, e := range listing.Entries {
		args = append(args, e.Name)
	}
	all := inspect.Run(t, args...)
	outs := strings.Split(all, "\f")
	for i, e := range listing.Entries {
		lines := []string{fmt.Sprintf("%s: %s, %d bytes\n", e.Name, e.Type, e.Size)}
		for slot, name := range e.References {
			if e.Modes[slot] != "eager" {
				name = ""
			}
			lines = append(lines, fmt.Sprintf("slot %d: %s %s", slot, e.Modes[slot], name))
		}
		for _, line := range lines {
			if !strings.Contains(outs[i], line) {
				t.Errorf("no %q in:\n%s", line, outs[i])
			}
		}
	}
	return all
}

func assimpFaces(t *testing.T, path string) int {
	t.Helper()
	info := ctest.Run(t, testenv.Program(t, "assimp"), "info", path, "--raw")
	match := regexp.MustCompile(`Faces: +([1-9]\d*)`).FindStringSubmatch(info)
	if match == nil {
		t.Fatalf("assimp finds no faces:\n%s", info)
	}
	faces, _ := strconv.Atoi(match[1])
	return faces
}

// visiblePSNR weights colour by the source's alpha, since a cook replaces the
// colour of texels that cannot be seen.
func visiblePSNR(t *testing.T, source image.Image, decoded *image.NRGBA, hasBlue bool) float64 {
	t.Helper()
	if source.Bounds() != decoded.Rect {
		t.Fatalf("the size is %v, want %v", decoded.Rect, source.Bounds())
	}
	var sum, weight float64
	square := func(a, b uint8) float64 { return math.Pow(float64(a)-float64(b), 2) }
	for y := range decoded.Rect.Dy() {
		for x := range decoded.Rect.Dx() {
			a, b := color.NRGBAModel.Convert(source.At(x, y)).(color.NRGBA), decoded.NRGBAAt(x, y)
			if !hasBlue {
				a.B = 0
			}
			opacity := float64(a.A) / 255
			sum += opacity*(square(a.R, b.R)+square(a.G, b.G)+square(a.B, b.B)) + square(a.A, b.A)
			weight += 3*opacity + 1
		}
	}
	return 10 * math.Log10(255*255*weight/sum)
}
