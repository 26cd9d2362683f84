package viewer_test

import (
	"image/jpeg"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

const forestPak = "abuild-out/linux/levels/forest.pak"

// Where things are, from the level's own camera, two seconds in.
var (
	gapInTheTrees = area{0.42, 0, 0.56, 0.08}
	beechCrown    = area{0.66, 0.13, 0.8, 0.28}
	lupins        = area{0.42, 0.64, 0.62, 0.71}
	meadow        = area{0.6, 0.75, 1, 1}
	foxBody       = area{0.36, 0.775, 0.41, 0.82}
)

func TestTheForest(t *testing.T) {
	w := newWorkspace(t)
	w.abuild(t, "//levels:forest", "--platform=linux")
	p := w.draw(t, forestPak, "--time=2", "--size=200x100")
	within(t, "blue in the gap in the trees", p.share(gapInTheTrees, blue), 0.6, 1)
	within(t, "orange in the beech", p.share(beechCrown, func(c colour) bool { return c.r > c.g+20 && c.g > c.b }), 0.5, 1)
	within(t, "violet in the lupins", p.share(lupins, violet), 0.3, 1)
	within(t, "green in the meadow", p.share(meadow, green), 0.6, 1)
	within(t, "orange where the fox is", p.share(foxBody, orange), 0.5, 1)

	file, err := os.Open(testenv.Repo("docs", "forest.jpg"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	decoded, err := jpeg.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	readme, difference := picture{Image: decoded}, 0.0
	for i := range 50 {
		x, y := float64(i%10)/10, float64(i/10)/5
		tile := area{x, y, min(x+0.1, 1), min(y+0.2, 1)}
		difference += math.Abs(p.brightness(tile)-readme.brightness(tile)) / 50
	}
	within(t, "the mean difference of a tile from the README's picture", difference, 0, 14)
}

// These frames have only the nearest cells, which makes them quick.
func TestWhatTheForestIsMadeOf(t *testing.T) {
	w := newWorkspace(t)
	w.replace(t, "levels/forest.toml", "view_distance = 80", "view_distance = 7")
	w.abuild(t, "//levels:forest", "//levels:den", "--platform=linux")
	draw := func(t *testing.T, args ...string) picture {
		return w.draw(t, slices.Concat([]string{"--time=2", "--without=shadows"}, args)...)
	}
	plain := draw(t, forestPak)

	t.Run("leaves are cut out", func(t *testing.T) {
		const fern = "--show=levels/forest.gltf#mesh/FernA"
		cut, solid := draw(t, forestPak, fern), draw(t, forestPak, fern, "--without=cut-outs")
		within(t, "the share of a fern's cards that shows", cut.share(whole, green)/solid.share(whole, green), 0.2, 0.8)
	})
	t.Run("normal maps roughen a boulder", func(t *testing.T) {
		const boulder = "--show=levels/forest.gltf#mesh/BoulderA"
		rough, smooth := draw(t, forestPak, boulder), draw(t, forestPak, boulder, "--without=normal-maps")
		within(t, "PSNR", rough.psnr(smooth, middle), 20, 48)
		within(t, "the change in brightness", rough.brightness(middle)-smooth.brightness(middle), -5, 5)
	})
	t.Run("the fox walks on", func(t *testing.T) {
		later := draw(t, forestPak, "--time=13")
		within(t, "orange where it was", plain.share(foxBody, orange), 0.5, 1)
		within(t, "orange there later", later.share(foxBody, orange), 0, 0.25)
	})
	t.Run("far meshes are coarser", func(t *testing.T) {
		fine := draw(t, forestPak, "--without=lods")
		within(t, "the share of triangles drawn", float64(plain.count(t, "triangles"))/float64(fine.count(t, "triangles")), 0.2, 0.95)
		within(t, "PSNR", plain.psnr(fine, whole), 22, 99)
	})
	t.Run("cells stream as the camera moves", func(t *testing.T) {
		w.write(t, "levels/walk.txt", []byte("0 move Camera 10 9 50\n0.03 move Camera -50 9 -50\n"))
		defer w.write(t, "levels/walk.txt", workspace{dir: ".."}.read(t, "levels/walk.txt"))
		w.abuild(t, "//levels:forest", "--platform=linux")
		lines := strings.Split(draw(t, forestPak, "--time=0", "--frames=2", "--size=16x8").report, "\n")
		first, second := picture{report: lines[0]}, picture{report: lines[1]}
		if first.count(t, "cells") != 1 || second.count(t, "cells") != 1 || first.count(t, "meshes") <= second.count(t, "meshes") {
			t.Errorf("want the thick cell by the trail, and then only a thin one far from it:\n%s", strings.Join(lines, "\n"))
		}
	})
	for _, platform := range []string{"android", "android-etc2"} {
		t.Run("the pak for "+platform+" looks the same", func(t *testing.T) {
			w.abuild(t, "//levels:forest", "--platform="+platform)
			other := draw(t, "abuild-out/"+platform+"/levels/forest.pak")
			within(t, "PSNR against BC", plain.psnr(other, whole), 27, 70)
		})
	}
	t.Run("a pak opens over its base", func(t *testing.T) {
		den := w.draw(t, forestPak, "abuild-out/linux/levels/den.pak")
		if !strings.Contains(den.report, "drew levels/den.level.json") {
			t.Errorf("got %q, want the level of the last pak", den.report)
		}
		within(t, "orange in the den", den.share(whole, orange), 0.0005, 0.2)
	})

	for _, mistake := range []struct{ args, env, want string }{
		{"abuild-out/android/levels/forest.pak --show sky.png", "MESA_EXTENSION_OVERRIDE=-GL_KHR_texture_compression_astc_ldr",
			"lacks GL_KHR_texture_compression_astc_ldr"},
		{"abuild-out/linux/levels/den.pak", "", "forest.pak"},
		{forestPak + " --show ranger.txt", "", "is of type dialogue"},
		{forestPak + " --show props/fox.glb --clip Run", "", `props/fox.glb has no clip "Run"`},
		{forestPak + " --show sky.png --png nowhere/frame.png", "", "cannot write nowhere/frame.png"},
		{forestPak + " --size 0x9", "", "--size needs"},
		{"abuild.toml", "", "abuild.toml"},
	} {
		cmd := w.headless(t, strings.Fields(mistake.args)...)
		cmd.Env = append(cmd.Env, strings.Fields(mistake.env)...)
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), mistake.want) {
			t.Errorf("%s gave %v, want a failure with %q:\n%s", mistake.args, err, mistake.want, out)
		}
	}
}
