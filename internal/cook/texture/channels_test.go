package texture

import (
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
)

func flatImage(width, height int, color texel) []byte {
	return draw(width, height, func(int, int) texel { return color })
}

func TestChannels(t *testing.T) {
	opaque, hidden := flatImage(4, 4, texel{10, 20, 30, 255}), flatImage(4, 4, texel{50, 60, 70, 0})
	for channels, want := range map[string]texel{
		`{"input": 0}, {"input": 1}, {"input": 0}, {"input": 1}`:                              {10, 60, 30, 0},
		`{"input": 1, "from": "b"}, {"value": 0.5}, {}, {"input": 0}`:                         {70, 128, 0, 10},
		`{"input": 0, "invert": true}, {"input": 0, "from": "a"}, {"value": 1}, {"value": 1}`: {245, 255, 255, 255},
	} {
		asset := cookSeveral(t, Cooker, `{"format": "rgba8", "channels": [`+channels+`]}`, opaque, hidden)
		for _, level := range levelsOf(asset) {
			wantTexel(t, level, 0, 0, want, 0)
		}
		if got := must(cooked.ReadTexture(asset)); got.Usage != cooked.TextureUsageData || got.Flags&cooked.TextureFlagsSrgb != 0 {
			t.Errorf("the usage is %v, with flags %v", got.Usage, got.Flags)
		}
	}
}

func TestChannelsOfUnequalSizes(t *testing.T) {
	fine := noise(64, 32, true)
	ramp := draw(16, 8, func(x, _ int) texel { return texel{0, byte(16*x + 8), 0, 255} })
	const channels = `"format": "rgba8", "channels": [{"input": 0}, {"input": 1}, {}, {"value": 1}]`
	packed, source := levelsOf(cookSeveral(t, Cooker, `{"wrap": "clamp", `+channels+`}`, fine, ramp))[0], exact(t, fine, `"usage": "data"`)[0]
	for x := 6; x < 58; x++ {
		wantTexel(t, packed, x, 9, texel{source.Pix[9*source.Stride+4*x], byte(4*x + 2), 0, 255}, 0)
	}
	if repeated := levelsOf(cookSeveral(t, Cooker, `{`+channels+`}`, fine, ramp))[0]; packed.Pix[1] > 10 || repeated.Pix[1] < 60 {
		t.Errorf("the ramp starts at %d when clamped, and %d when repeated", packed.Pix[1], repeated.Pix[1])
	}
	_, _, err := Cooker.Run([]byte(`{`+channels+`}`), desktop, 1, 1, flatImage(30000, 1, texel{}), flatImage(1, 30000, texel{}))
	if err == nil || !strings.Contains(err.Error(), "30000×30000") {
		t.Errorf("a row and a column give %v", err)
	}
}

func TestChannelsOption(t *testing.T) {
	unset, null := must(Cooker.Prepare([]byte(`{}`), desktop)), must(Cooker.Prepare([]byte(`{"channels": null}`), desktop))
	if string(unset) != string(null) {
		t.Errorf("no channels give %s, and null gives %s", unset, null)
	}
	for channels, want := range map[string]string{
		`[{"input": 0}]`:               "four entries",
		`[{"inptu": 0}, {}, {}, {}]`:   "unknown field",
		`[{"value": 255}, {}, {}, {}]`: "from 0 to 1",
		`[{"input": 1}, {}, {}, {}]`:   "input 1 of 1",
		`[{"from": "rg"}, {}, {}, {}]`: "no channel",
	} {
		_, _, err := Cooker.Run([]byte(`{"channels": `+channels+`}`), desktop, 1, 1, flatImage(1, 1, texel{}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", channels, err, want)
		}
	}
}
