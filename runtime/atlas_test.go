package runtime_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func TestSpritesAreFoundByName(t *testing.T) {
	t.Parallel()
	const options = `{"names": ["tools/axe.png", "axe.png", "a/key.png", "b/key.png", "b/key.tga", "v1.0/épée", "z/bow.png"]}`
	cooker := texture.Cookers[slices.IndexFunc(texture.Cookers, func(c *cook.Cooker) bool { return c.Name == "atlas" })]
	out, _, err := cooker.Run([]byte(options), cook.Platform{TextureFamily: "bc", Endian: "little"}, 1, 2, slices.Repeat([][]byte{wallPNG(t)}, 7)...)
	check(t, err)
	program := ctest.Compile(t, slices.Concat(sources(t), []string{"testdata/atlas.c"}, ctest.Sanitizers(t))...)
	find := func(atlas []byte, name string) string {
		path := writePak(t, "ui.pak", pak.Options{}, pak.None, newItem("ui/icons", "atlas", atlas, "page"), newItem("page", "texture", out[1]))
		return strings.TrimSpace(ctest.Run(t, program, path, name))
	}
	for name, want := range map[string]string{
		"tools/axe.png": "tools/axe.png", "tools/axe": "tools/axe.png", "axe.png": "axe.png", "axe": "axe.png",
		"a/key": "a/key.png", "key.tga": "b/key.tga", "épée": "v1.0/épée", "bow": "z/bow.png", "z/bow.png": "z/bow.png",
		"key": "none", "key.png": "none", "b/key": "none", "": "none", "ax": "none", "axe.pngs": "none", "Axe": "none", "v1": "none",
	} {
		if got := find(out[0], name); got != want {
			t.Errorf("%q finds %s, want %s", name, got, want)
		}
	}

	// The validator passes these, since each pointer is sound.
	for i, damage := range []func(*cooked.Atlas){
		func(a *cooked.Atlas) { a.Keys = []cooked.AtlasKey{{Sprite: 1 << 30}} },
		func(a *cooked.Atlas) { a.Keys = []cooked.AtlasKey{{Start: 60000, End: 60003}} },
		func(a *cooked.Atlas) { a.Keys = []cooked.AtlasKey{{Start: 3, End: 2}} },
		func(a *cooked.Atlas) { a.Pages = nil },
	} {
		atlas, err := cooked.ReadAtlas(out[0])
		check(t, err)
		damage(atlas)
		damaged, err := cooked.Marshal(atlas, cooked.Little)
		check(t, err)
		if got := find(damaged, "axe"); got != "none" {
			t.Errorf("damage %d finds %s", i, got)
		}
	}
}
