package texture

import (
	"fmt"
	"image"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	export "github.com/abuild/abuild/internal/export/texture"
)

// cookSprites asks the cooker how many pages there are, as a studio would.
func cookSprites(t *testing.T, options string, inputs ...[]byte) (*cooked.Atlas, [][]byte) {
	t.Helper()
	outputs, _, err := atlasCooker.Run([]byte(options), desktop, 3, 2, inputs...)
	if count := regexp.MustCompile(`has (\d+) page`).FindStringSubmatch(fmt.Sprint(err)); count != nil {
		outputs, _, err = atlasCooker.Run([]byte(options), desktop, 3, 1+must(strconv.Atoi(count[1])), inputs...)
	}
	if err != nil {
		t.Fatal(options, err)
	}
	atlas := must(cooked.ReadAtlas(outputs[0]))
	for i, p := range atlas.Pages {
		if texture := must(cooked.ReadTexture(outputs[1+i])); texture.Width != p.Width || texture.Height != p.Height || texture.SourceWidth != p.Width {
			t.Errorf("%s: page %d is %d×%d, and the atlas has %v", options, i, texture.Width, texture.Height, p)
		}
	}
	return atlas, outputs[1:]
}

func TestSpritesKeepTheirTexels(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	at := func(i, x, y int) texel { return texel{byte(i), byte(7 * x), byte(11 * y), byte(1 + (x*y+i)%255)} }
	var files [][]byte
	var kept []image.Rectangle
	for i := range 60 {
		box := image.Rect(0, 0, 1+r.IntN(30), 1+r.IntN(30)).Add(image.Pt(r.IntN(4), r.IntN(4)))
		kept = append(kept, box)
		files = append(files, draw(box.Max.X+i%3, box.Max.Y+i%2, func(x, y int) texel {
			if image.Pt(x, y).In(box) {
				return at(i, x, y)
			}
			return texel{}
		}))
	}
	atlas, pages := cookSprites(t, `{"max_size": 100, "padding": 3}`, files...)
	if len(pages) < 3 || slices.ContainsFunc(atlas.Pages, func(p cooked.AtlasPage) bool { return max(p.Width, p.Height) > 100 }) {
		t.Errorf("the pages are %v", atlas.Pages)
	}
	for _, s := range atlas.Sprites {
		i := must(strconv.Atoi(s.Name))
		box, levels := kept[i], levelsOf(pages[s.Page])
		got := image.Rect(0, 0, int(s.Width), int(s.Height)).Add(image.Pt(int(s.OffsetX), int(s.OffsetY)))
		if got != box || int(s.SourceWidth) != box.Max.X+i%3 || int(s.SourceHeight) != box.Max.Y+i%2 || len(levels) != 1 {
			t.Fatalf("got %+v with %d levels, want %v", s, len(levels), box)
		}
		for y := -3; y < box.Dy()+3; y++ {
			for x := -3; x < box.Dx()+3 && !t.Failed(); x++ {
				want := at(i, box.Min.X+min(max(x, 0), box.Dx()-1), box.Min.Y+min(max(y, 0), box.Dy()-1))
				wantTexel(t, levels[0], int(s.X)+x, int(s.Y)+y, want, 0)
			}
		}
	}
}

// In any format and mip, all that a bilinear filter reads for a sprite is its own.
func TestSpritesDoNotBleed(t *testing.T) {
	color := func(i int) texel {
		return texel{byte(i & 1 * 255), byte(i >> 1 & 1 * 255), byte(i >> 2 & 1 * 255), 255}
	}
	var files [][]byte
	for i := range 24 {
		files = append(files, flatImage(3+i*5%23, 2+i, color(i)))
	}
	for _, c := range []struct {
		options              string
		block, levels, slack int
	}{
		{`{"mips": true}`, 1, 4, 0},
		{`{"mips": true, "padding": 1, "max_size": 63}`, 1, 2, 0},
		{`{"mips": true, "padding": 21}`, 1, 5, 0},
		{`{"format": "bc7"}`, 4, 1, 1},
		{`{"format": "bc7", "usage": "color", "padding": 4, "mips": false, "max_size": 70}`, 4, 1, 1},
		{`{"format": "astc6x6", "max_size": 64}`, 6, 1, 1},
	} {
		atlas, pages := cookSprites(t, c.options, files...)
		for _, s := range atlas.Sprites {
			levels := levelsOf(pages[s.Page])
			if int(s.X)%c.block != 0 || int(s.Y)%c.block != 0 || len(levels) != c.levels {
				t.Fatalf("%s: %+v with %d levels", c.options, s, len(levels))
			}
			for mip, level := range levels {
				half := 1 << mip / 2
				for y := (int(s.Y) - max(half, 1)) >> mip; y <= (int(s.Y+s.Height)+max(half, 1)-1)>>mip; y++ {
					for x := (int(s.X) - max(half, 1)) >> mip; x <= (int(s.X+s.Width)+max(half, 1)-1)>>mip; x++ {
						if wantTexel(t, level, x, y, color(must(strconv.Atoi(s.Name))), c.slack); t.Failed() {
							t.Fatalf("%s: mip %d of %+v", c.options, mip, s)
						}
					}
				}
			}
		}
	}
}

func TestTwinsAndBlanks(t *testing.T) {
	dot := func(atX int) []byte {
		return draw(8, 8, func(x, y int) texel {
			if x == atX && y == 2 {
				return texel{9, 9, 9, 255}
			}
			return texel{}
		})
	}
	blank := flatImage(5, 6, texel{})
	atlas, _ := cookSprites(t, `{}`, dot(1), dot(6), blank)
	want := []cooked.AtlasSprite{
		{Name: "0", X: 2, Y: 2, Width: 1, Height: 1, OffsetX: 1, OffsetY: 2, SourceWidth: 8, SourceHeight: 8},
		{Name: "1", X: 2, Y: 2, Width: 1, Height: 1, OffsetX: 6, OffsetY: 2, SourceWidth: 8, SourceHeight: 8},
		{Name: "2", SourceWidth: 5, SourceHeight: 6},
	}
	if !slices.Equal(atlas.Sprites, want) || atlas.Pages[0].Width != 5 {
		t.Errorf("got %+v", atlas)
	}
	if atlas, _ = cookSprites(t, `{"format": "bc7", "mips": true}`, blank); len(atlas.Pages) != 1 {
		t.Errorf("a blank sprite alone has %d pages", len(atlas.Pages))
	}
	for _, options := range []string{`{"trim": false}`, `{"usage": "data"}`, `{"wrap": "repeat"}`} {
		if atlas, _ = cookSprites(t, options, blank); atlas.Sprites[0].Width != 5 {
			t.Errorf("%s trims: %+v", options, atlas.Sprites)
		}
	}
}

func TestPaddingFollowsWrap(t *testing.T) {
	_, pages := cookSprites(t, `{"wrap": "repeat"}`, draw(4, 4, func(x, y int) texel { return texel{byte(x), byte(y), 0, 255} }))
	wantTexel(t, levelsOf(pages[0])[0], 1, 6, texel{3, 0, 0, 255}, 0)
}

func TestSpritesAsLargeAsAPage(t *testing.T) {
	for _, format := range []string{"rgba8", "bc7", "astc6x6"} {
		atlas, _ := cookSprites(t, `{"max_size": 32, "format": "`+format+`"}`, noise(32, 32, true), noise(31, 3, true), noise(3, 3, true))
		for _, s := range atlas.Sprites {
			if p := atlas.Pages[s.Page]; s.X+s.Width > p.Width || s.Y+s.Height > p.Height || max(p.Width, p.Height) > 32 {
				t.Errorf("%s: %+v is on %+v", format, s, p)
			}
		}
	}
	if atlas, _ := cookSprites(t, `{}`, noise(5000, 2, true)); atlas.Pages[0].Width != 5004 {
		t.Errorf("with no max_size, a long sprite is on %+v", atlas.Pages)
	}
	_, _, err := atlasCooker.Run([]byte(`{"max_size": 32, "names": ["a", "b"]}`), desktop, 1, 2, noise(2, 2, true), noise(33, 2, true))
	if err == nil || !strings.Contains(err.Error(), "the sprite b needs 33×2 texels, and a page has at most 32") {
		t.Errorf("got %v", err)
	}
}

func TestHDRAndOrdinarySpritesShareAPage(t *testing.T) {
	bright := radianceOf(2, 2, func(int, int) [4]byte { return [4]byte{128, 128, 128, 131} })
	atlas, pages := cookSprites(t, `{"usage": "hdr", "format": "rgba16f", "mips": false}`, bright, flatImage(2, 2, texel{255, 255, 255, 255}))
	texels := must(cooked.ReadTexture(pages[0])).Mips[0].Texels.Items
	for i, want := range []byte{0x44, 0x3c} { // the high bytes of 4 and 1
		if s := atlas.Sprites[i]; texels[8*(s.Y*atlas.Pages[0].Width+s.X)+1] != want {
			t.Errorf("sprite %d has another value", i)
		}
	}
}

func TestPremultipliedSpritesBecomeStraight(t *testing.T) {
	color := texel{200, 100, 50, 128}
	file := must(export.KTX2(cookImage(t, flatImage(4, 4, color), `{"usage": "ui", "premultiply": true}`, 1), 0))
	_, pages := cookSprites(t, `{}`, file)
	wantTexel(t, levelsOf(pages[0])[0], 3, 3, color, 1)
}
