package runtime_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/strip"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func TestSpritesAreFoundByName(t *testing.T) {
	t.Parallel()
	ctest.Each(t, findSprites)
}

func findSprites(t *testing.T, m *ctest.Machine) {
	const options = `{"names": ["tools/axe.png", "axe.png", "a/key.png", "b/key.png", "b/key.tga", "v1.0/épée", "z/bow.png"]}`
	cooker := texture.Cookers[slices.IndexFunc(texture.Cookers, func(c *cook.Cooker) bool { return c.Name == "atlas" })]
	out, _, err := cooker.Run([]byte(options), cook.Platform{TextureFamily: "bc", Endian: m.Endian()}, 1, 2, slices.Repeat([][]byte{wallPNG(t)}, 7)...)
	check(t, err)
	program := m.Build(t, "testdata/atlas.c")
	find := func(atlas []byte, names ...string) []string {
		path := pakFor(t, m, "ui.pak", pak.Options{}, pak.None, newItem("ui/icons", "atlas", atlas, "page"), newItem("page", "texture", out[1]))
		return strings.Fields(program.Run(t, append([]string{path}, names...)...))
	}
	wants := map[string]string{
		"tools/axe.png": "tools/axe.png", "tools/axe": "tools/axe.png", "axe.png": "axe.png", "axe": "axe.png",
		"a/key": "a/key.png", "key.tga": "b/key.tga", "épée": "v1.0/épée", "bow": "z/bow.png", "z/bow.png": "z/bow.png",
		"key": "none", "key.png": "none", "b/key": "none", "": "none", "ax": "none", "axe.pngs": "none", "Axe": "none", "v1": "none",
	}
	names := slices.Sorted(maps.Keys(wants))
	found := find(out[0], names...)
	for i, name := range names {
		if found[i] != wants[name] {
			t.Errorf("%q finds %s, want %s", name, found[i], wants[name])
		}
	}

	// With names stripped, the same texts find the same sprites, whose names start with their IDs.
	stripped, _, err := strip.Cooker.Run([]byte("{}"), cook.Platform{}, 1, 1, out[0])
	check(t, err)
	for i, got := range find(stripped[0], names...) {
		if want := wants[names[i]]; got != "none" && !strings.HasPrefix(got, pak.IDOf(want).String()) || got == "none" && want != "none" {
			t.Errorf("stripped, %q finds %s, want the ID of %s", names[i], got, want)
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
		if got := find(marshalFor(t, m, atlas), "axe")[0]; got != "none" {
			t.Errorf("damage %d finds %s", i, got)
		}
	}
}
