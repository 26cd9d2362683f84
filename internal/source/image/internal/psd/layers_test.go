package psd

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

func stack(layers ...sampleLayer) []sampleLayer { return layers }

func TestCompositing(t *testing.T) {
	grey, red, faintBlue := paint(100, 100, 100, 255), paint(255, 0, 0, 255), paint(0, 0, 255, 51)
	hide := func(l *sampleLayer) { l.hidden = true }
	clip := func(l *sampleLayer) { l.clipped = true }
	fifth := func(l *sampleLayer) { l.transparency = 204 }
	mask := func(x int, tail string) func(*sampleLayer) {
		return func(l *sampleLayer) { l.mask, l.maskRect, l.maskTail = []byte{51}, image.Rect(x, 0, x+1, 1), tail }
	}
	through, isolated := sampleLayer{blend: passThrough}, sampleLayer{}
	for name, c := range map[string]struct {
		layers []sampleLayer
		want   []byte
	}{
		"soft alpha keeps its color":  {stack(faintBlue), []byte{0, 0, 255, 51}},
		"soft over soft":              {stack(paint(255, 0, 0, 51), faintBlue), []byte{113, 0, 142, 92}},
		"hidden":                      {stack(grey, red.with(hide)), []byte{100, 100, 100, 255}},
		"a hidden adjustment":         {stack(grey, red.tagged("curv", "").with(hide)), []byte{100, 100, 100, 255}},
		"effects that are off":        {stack(red.tagged("lfx2", "enabbool\x00")), []byte{255, 0, 0, 255}},
		"opacity":                     {stack(grey, red.with(fifth)), []byte{131, 80, 80, 255}},
		"fill":                        {stack(grey, red.tagged("iOpa", "\x33")), []byte{131, 80, 80, 255}},
		"a mode over nothing":         {stack(red.in("mul ")), []byte{255, 0, 0, 255}},
		"mask":                        {stack(red.with(mask(0, "\xff\x00"))), []byte{255, 0, 0, 51}},
		"outside a mask":              {stack(grey, red.with(mask(5, "\x00\x00"))), []byte{100, 100, 100, 255}},
		"a disabled mask":             {stack(red.with(mask(0, "\x00\x02"))), []byte{255, 0, 0, 255}},
		"a mask's density":            {stack(red.with(mask(5, "\x00\x10\x01\x33"))), []byte{255, 0, 0, 204}},
		"clipping keeps alpha":        {stack(faintBlue, red.with(clip)), []byte{255, 0, 0, 51}},
		"clipped to a hidden layer":   {stack(grey, faintBlue.with(hide), red.with(clip)), []byte{100, 100, 100, 255}},
		"clipped layers take the mix": {stack(grey, paint(0, 0, 255, 255).in("mul "), red.with(clip)), []byte{100, 0, 0, 255}},
		"a hidden group":              {slices.Concat(stack(grey), isolated.with(hide).group(red)), []byte{100, 100, 100, 255}},
		"a group fades as one":        {isolated.with(fifth).group(grey, red), []byte{255, 0, 0, 51}},
		"a group's mask":              {through.with(mask(0, "\xff\x00")).group(grey, red), []byte{255, 0, 0, 51}},
		"an isolated group":           {slices.Concat(stack(grey), isolated.group(red.in("mul "))), []byte{255, 0, 0, 255}},
		"passing through":             {slices.Concat(stack(grey), through.group(through.group(red.in("mul "))...)), []byte{100, 0, 0, 255}},
		"passing through, faded":      {slices.Concat(stack(grey), through.with(fifth).group(red.in("mul "))), []byte{100, 80, 80, 255}},
		"clipped to a group":          {append(through.group(faintBlue), red.with(clip)), []byte{255, 0, 0, 51}},
		"a color fill": {
			stack(sampleLayer{}.tagged("SoCo", string(be("RGBC....Rd  doub", 10.0, "....Grn doub", 20.0, "....Bl  doub", 30.0))).with(mask(0, "\xff\x00"))), //nolint:misspell // the tag of a double
			[]byte{10, 20, 30, 51},
		},
		"off the canvas": {
			stack(paint(1, 1, 1, 1, 9, 8, 7, 6, 2, 2, 2, 2).with(func(l *sampleLayer) { l.rect = image.Rect(0, -1, 1, 2) })), []byte{9, 8, 7, 6},
		},
	} {
		check(t, name, unmerged(1, 1, c.layers...).bytes(), c.want, 0)
	}
}

func TestWhenLayersStandIn(t *testing.T) {
	red, adjustment := paint(255, 0, 0, 255), sampleLayer{}.tagged("levl", "")
	for name, c := range map[string]struct {
		resource []byte
		merged   []byte
		layers   []sampleLayer
		want     []byte
	}{
		"a placeholder need not be blank": {placeholder, []byte{1, 2, 3}, stack(red), []byte{255, 0, 0, 255}},
		"a flat file has none":            {placeholder, []byte{1, 2, 3}, nil, []byte{1, 2, 3, 255}},
		"saved alpha still counts":        {placeholder, []byte{255, 255, 255, 60}, stack(red), []byte{255, 0, 0, 60}},
		"white, with no word":             {nil, []byte{255, 255, 255}, stack(red), []byte{255, 0, 0, 255}},
		"black, with no word":             {nil, []byte{0, 0, 0}, stack(red), []byte{255, 0, 0, 255}},
		"a picture, with no word":         {nil, []byte{1, 2, 3}, stack(red), []byte{1, 2, 3, 255}},
		"truly white":                     {realMerged, []byte{255, 255, 255}, stack(red, adjustment), []byte{255, 255, 255, 255}},
	} {
		s := unmerged(1, 1, c.layers...)
		s.resources, s.planes = [][]byte{c.resource}, planesOf(len(c.merged), c.merged...)
		check(t, name, s.bytes(), c.want, 0)
	}
}

func TestWhatOnlyPhotoshopCanDraw(t *testing.T) {
	red := paint(255, 0, 0, 255)
	nested := stack(red)
	for range mostNesting + 1 {
		nested = sampleLayer{}.group(nested...)
	}
	for want, layers := range map[string][]sampleLayer{
		`layer "Paint" has an adjustment`: stack(red, sampleLayer{}.tagged("curv", "")),
		"layer effects":                   stack(red.tagged("lfx2", "enabbool\x00enabbool\x01")),
		"a vector mask":                   stack(red.tagged("vmsk", "\x00\x00\x00\x03\x00\x00\x00\x00")),
		"a fill that is not stored":       stack(sampleLayer{}.tagged("SoCo", "")),
		"a knockout":                      stack(red.tagged("knko", "\x01")),
		`tagged "What"`:                   stack(red.tagged("What", "")),
		`blend mode "diss"`:               stack(red.in("diss")),
		"a fill opacity":                  stack(red.in("lddg").tagged("iOpa", "\x80")),
		"Blend If":                        stack(red.with(func(l *sampleLayer) { l.ranges = "\x00\x20\xff\xff" })),
		"nested":                          nested,
		"feathered": stack(red.with(func(l *sampleLayer) {
			l.mask, l.maskRect, l.maskTail = []byte{1}, l.rect, "\x00\x10\x02"+string(be(2.5))
		})),
	} {
		for _, resources := range [][][]byte{{placeholder}, nil} {
			s := unmerged(1, 1, layers...)
			s.resources = resources
			_, err := decode(s.bytes(), 1)
			if reason, _ := errors.AsType[NeedsMerged](err); !strings.Contains(string(reason), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestLayersAtEveryDepthAndCompression(t *testing.T) {
	const width, height = 150, 260
	rect, maskRect := image.Rect(-7, 20, 120, 300), image.Rect(30, -5, 170, 200)
	var want []byte
	for i := range 24 {
		s := sample{width: width, height: height, depth: 8 << (i / 8), mode: rgb, compression: i % 4, wide: i%8 >= 4, resources: [][]byte{placeholder}}
		plane := func(seed uint64, r image.Rectangle) []byte {
			samples := noise(seed, r.Dx()*r.Dy())
			words, floats := make([]uint16, len(samples)), make([]float32, len(samples))
			for i, v := range samples {
				words[i], floats[i] = uint16(v)*257, float32(v)/255
			}
			return be(map[int]any{8: samples, 16: words, 32: floats}[s.depth])
		}
		s.planes = slices.Repeat([][]byte{make([]byte, width*height*s.depth/8)}, 3)
		s.layers = stack(sampleLayer{
			rect: rect, planes: [][]byte{plane(1, rect), plane(2, rect), plane(3, rect)},
			maskRect: maskRect, mask: plane(4, maskRect), maskTail: "\xff\x00",
		})
		if want == nil {
			want = make([]byte, 4*width*height)
			for y := rect.Min.Y; y < height; y++ {
				for x := range rect.Max.X {
					l, at, alpha := s.layers[0], (y-rect.Min.Y)*rect.Dx()+x-rect.Min.X, byte(255)
					if image.Pt(x, y).In(maskRect) {
						alpha = l.mask[(y-maskRect.Min.Y)*maskRect.Dx()+x-maskRect.Min.X]
					}
					copy(want[4*(y*width+x):], []byte{l.planes[0][at], l.planes[1][at], l.planes[2][at], alpha})
				}
			}
		}
		check(t, fmt.Sprintf("%d bits, compression %d, PSB %t", s.depth, s.compression, s.wide), s.bytes(), want, 0)
	}
}

// ImageMagick has other formulas for soft light and the modes of hue and luma.
func TestBlendModesMatchImageMagick(t *testing.T) {
	const width = 500
	var paths []string
	var layers []sampleLayer
	for seed := range uint64(2) {
		texels := noise(seed, 4*width)
		for i := 3; i < len(texels); i += 4 {
			texels[i] = 255
		}
		path := filepath.Join(t.TempDir(), "layer.rgba")
		if err := os.WriteFile(path, texels, 0o600); err != nil {
			t.Fatal(err)
		}
		paths, layers = append(paths, path), append(layers, paint(texels...))
	}
	for key, operator := range map[string]string{
		"dark": "Darken", "lite": "Lighten", "mul ": "Multiply", "scrn": "Screen", "over": "Overlay", "hLit": "HardLight",
		"idiv": "ColorBurn", "div ": "ColorDodge", "lbrn": "LinearBurn", "lddg": "LinearDodge", "lLit": "LinearLight",
		"pLit": "PinLight", "diff": "Difference", "smud": "Exclusion", "fsub": "MinusSrc", "fdiv": "DivideSrc",
	} {
		want := convert(t, "-size", fmt.Sprint(width, "x1"), "-depth", "8", paths[0], paths[1], "-alpha", "off", "-compose", operator, "-composite", "-alpha", "opaque", "rgba:-")
		check(t, operator, unmerged(width, 1, layers[0], layers[1].in(key)).bytes(), want, 1)
	}
}

func TestOtherBlendModes(t *testing.T) {
	// The backdrop's luma is 124.5 and its saturation 150; the source's, 27.5 and 250.
	for key, want := range map[string][]byte{
		"sLit": {157, 39, 111, 255},
		"hue ": {108, 108, 255, 255},
		"sat ": {250, 83, 0, 255},
		"colr": {108, 108, 255, 255},
		"lum ": {55, 18, 0, 255},
	} {
		check(t, key, unmerged(1, 1, paint(200, 100, 50, 255), paint(0, 0, 250, 255).in(key)).bytes(), want, 1)
	}
}

// The merged images of real documents are their writers' word on compositing.
func TestLayersMatchMergedImages(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Corpus(t, "images", "psd") + "/*.ps[db]")
	compared := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		d, err := open(data)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if d.layerCount == 0 || d.saysPlaceholder {
			continue
		}
		merged, drawn := make([]byte, 4*d.Width*d.Height), make([]byte, 4*d.Width*d.Height)
		if err := d.Decode(merged, 2); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		d.saysPlaceholder = true
		err = d.Decode(drawn, 2)
		if _, ok := errors.AsType[NeedsMerged](err); ok {
			t.Logf("%s: %v", filepath.Base(path), err)
			continue
		}
		worst := 0
		for i := range merged {
			weight := int(merged[i|3])
			if i%4 == 3 {
				weight = 255
			}
			difference := (int(merged[i]) - int(drawn[i])) * weight / 255
			worst = max(worst, difference, -difference)
		}
		if err != nil || worst > 2 || bytes.Count(drawn, []byte{0}) == len(drawn) {
			t.Errorf("%s: off by %d (%v)", filepath.Base(path), worst, err)
		}
		compared++
	}
	if t.Logf("compared %d", compared); compared < 15 {
		t.Errorf("only %d documents were composited", compared)
	}
}

func BenchmarkCompositing(b *testing.B) {
	const side = 1024
	l := sampleLayer{rect: image.Rect(0, 0, side, side), planes: planesOf(3, noise(1, 3*side*side)...), alpha: noise(2, side*side)}
	data := unmerged(side, side, l, l.in("mul "), l, l.in("over")).bytes()
	for b.Loop() {
		if _, err := decode(data, 1); err != nil {
			b.Fatal(err)
		}
	}
}
