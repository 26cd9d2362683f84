package report

import (
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/inventory"
)

func TestTheLargestTexturesKeepTheirThumbnails(t *testing.T) {
	var pictures []picture
	var textures []*Texture
	for i, data := range []string{"small", "\x89PNG", "large", "\x89PNG"} {
		textures = append(textures, &Texture{})
		pictures = append(pictures, picture{&Asset{Size: int64(i), Texture: textures[i]}, []byte(data)})
	}
	kept := keepThumbnails(pictures, 12)
	if len(kept) != 2 || kept[0].MediaType != "image/png" || kept[1].MediaType != "image/jpeg" {
		t.Errorf("kept %q", kept)
	}
	for i, want := range []int{0, 1, 2, 1} {
		if got := textures[i].Thumbnail; got != want {
			t.Errorf("texture %d has thumbnail %d, want %d", i, got, want)
		}
	}
}

func TestEqualBytesThatReferToOtherAssetsAreNoDuplicates(t *testing.T) {
	var from inventory.Pak
	var p Pak
	for _, m := range []struct{ name, texture string }{{"a", "bark"}, {"b", "moss"}, {"c", "bark"}} {
		from.Assets = append(from.Assets, inventory.Asset{Slots: []string{m.texture}})
		p.Assets = append(p.Assets, Asset{Name: m.name, Type: "material", Size: 10})
	}
	if got := duplicatesIn(0, &from, &p); len(got) != 1 || !slices.Equal(got[0].Names, []string{"a", "c"}) || got[0].Wasted != 10 {
		t.Errorf("found %+v", got)
	}
}
