package psd

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
)

func check(t *testing.T, name string, data, want []byte, within int) {
	t.Helper()
	got, err := decode(data, 3)
	if err != nil || len(got) != len(want) {
		t.Errorf("%s: %d bytes for %d: %v", name, len(got), len(want), err)
		return
	}
	for i := range got {
		if d := int(got[i]) - int(want[i]); max(d, -d) > within && (i%4 == 3 || want[i|3] != 0) {
			t.Errorf("%s: texel %d is %v, want %v", name, i/4, got[i&^3:][:4], want[i&^3:][:4])
			return
		}
	}
}

// noise has runs in it, so that packing finds some.
func noise(seed uint64, n int) []byte {
	r := rand.New(rand.NewPCG(seed, 1))
	var out []byte
	for len(out) < n {
		out = append(out, bytes.Repeat([]byte{byte(r.Uint32())}, 1+r.IntN(2)*r.IntN(9))...)
	}
	return out[:n]
}

func convert(t *testing.T, args ...string) []byte {
	t.Helper()
	out, err := exec.Command(testenv.Program(t, "convert"), args...).Output()
	if err != nil {
		t.Fatalf("convert %v: %v", args, err)
	}
	return out
}

func TestModes(t *testing.T) {
	palette := make([]byte, 768)
	palette[1], palette[257], palette[513] = 10, 20, 30
	for name, c := range map[string]struct {
		sample
		want []byte
	}{
		"bitmap":  {sample{mode: bitmap, depth: 1, planes: [][]byte{{0x80}}}, []byte{0, 0, 0, 255, 255, 255, 255, 255}},
		"grey":    {sample{mode: grey, depth: 8, planes: [][]byte{{7, 9}}}, []byte{7, 7, 7, 255, 9, 9, 9, 255}},
		"duotone": {sample{mode: duotone, depth: 8, palette: []byte("inks"), planes: [][]byte{{7, 9}}}, []byte{7, 7, 7, 255, 9, 9, 9, 255}},
		"16 bits": {sample{mode: grey, depth: 16, planes: [][]byte{{0, 129, 0x80, 0x80}}}, []byte{1, 1, 1, 255, 128, 128, 128, 255}},
		"indexed": {
			sample{mode: indexed, depth: 8, palette: palette, resources: [][]byte{resource(1047, "\x00\x02")}, planes: [][]byte{{1, 2}}},
			[]byte{10, 20, 30, 255, 0, 0, 0, 0},
		},
		"CMYK": {sample{mode: cmyk, depth: 8, planes: planesOf(4, 0, 255, 255, 255, 255, 100, 0, 51)}, []byte{0, 255, 255, 255, 51, 20, 0, 255}},
		// L* 50.2 is the grey 119, and (54.3, 81, 70) is sRGB's red.
		"Lab":         {sample{mode: lab, depth: 8, planes: planesOf(3, 128, 128, 128, 138, 209, 198)}, []byte{119, 119, 119, 255, 255, 0, 0, 255}},
		"Lab 16 bits": {sample{mode: lab, depth: 16, planes: [][]byte{{255, 255, 0, 0}, {128, 0, 128, 0}, {128, 0, 128, 0}}}, []byte{255, 255, 255, 255, 0, 0, 0, 255}},
	} {
		c.width, c.height = 2, 1
		check(t, name, c.bytes(), c.want, map[string]int{"Lab": 1}[name])
	}
}

func TestEveryCompressionGivesTheSameTexels(t *testing.T) {
	const width, height = 301, 130
	for _, depth := range []int{8, 16, 32} {
		s := sample{width: width, height: height, depth: depth, mode: rgb}
		for c := range 3 {
			s.planes = append(s.planes, noise(uint64(c), width*height*depth/8))
		}
		var want []uint16
		for i := range 8 {
			s.compression, s.wide = i%4, i >= 4
			d, err := open(s.bytes())
			if err != nil {
				t.Fatal(err)
			}
			got := make([]uint16, 4*width*height)
			if depth == 8 {
				var pix []byte
				pix, err = decode(s.bytes(), 1+i)
				codec.ToHalf(got, pix, false)
			} else {
				err = d.DecodeHalf(got, 1+i)
			}
			if i == 0 {
				want = got
			}
			if err != nil || !slices.Equal(got, want) || got[0] == 0 && got[1] == 0 {
				t.Errorf("%d bits, compression %d, PSB %t: differs from raw (%v)", depth, s.compression, s.wide, err)
			}
		}
	}
}

func TestFilesFromImageMagick(t *testing.T) {
	for _, args := range [][]string{
		{"-compress", "None"}, {"-compress", "RLE"}, {"-compress", "Zip"}, {"-depth", "16", "-compress", "RLE"},
		{"-colorspace", "Gray"}, {"-colorspace", "CMYK"},
	} {
		for _, kind := range []string{"psd", "psb"} {
			path := filepath.Join(t.TempDir(), "rose."+kind)
			convert(t, slices.Concat([]string{"rose:"}, args, []string{path})...)
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			check(t, fmt.Sprint(kind, args), data, convert(t, path+"[0]", "-colorspace", "sRGB", "-depth", "8", "rgba:-"), 1)
		}
	}
}

func TestSoftTransparencyHasNoWhiteFringe(t *testing.T) {
	color := []float32{200, 40, 0}
	for _, depth := range []int{8, 16, 32} {
		s := sample{width: 192, height: 1, depth: depth, mode: rgb, transparent: true, layers: []sampleLayer{{}}, planes: make([][]byte, 4)}
		var want []byte
		for a := 64; a < 256; a++ {
			alpha := float32(a) / 255
			for c := range 4 {
				v := alpha
				if c < 3 {
					v = color[c]/255*alpha + 1 - alpha
				}
				s.planes[c] = be(s.planes[c], map[int]any{8: toByte(v), 16: uint16(v*65535 + 0.5), 32: v}[depth])
			}
			want = append(want, 200, 40, 0, byte(a))
		}
		// A quarter of alpha leaves a quarter of 8 bits' precision.
		check(t, fmt.Sprint(depth, " bits"), s.bytes(), want, map[int]int{8: 2}[depth])
	}
}

func TestExtraChannels(t *testing.T) {
	named := resource(1006, "\x07Alpha 1")
	kinds := func(first, second string) []byte {
		const rest = "\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00\x00\x32"
		return resource(1077, "\x00\x00\x00\x01"+rest+first+rest+second)
	}
	for name, c := range map[string]struct {
		resources    [][]byte
		transparent  bool
		stored, want []byte
	}{
		"a saved channel is alpha, with no matte": {[][]byte{named}, false, []byte{200, 200, 200, 128}, []byte{200, 200, 200, 128}},
		"unless it is all black":                  {[][]byte{named}, false, []byte{9, 9, 9, 0}, []byte{9, 9, 9, 255}},
		"an ink is not":                           {[][]byte{named, kinds("\x02", "\x02")}, false, []byte{9, 9, 9, 50, 60}, []byte{9, 9, 9, 255}},
		"a channel after an ink is":               {[][]byte{named, kinds("\x02", "\x01")}, false, []byte{9, 9, 9, 50, 60}, []byte{9, 9, 9, 60}},
		"transparency comes first":                {[][]byte{named}, true, []byte{255, 204, 204, 51, 60}, []byte{255, 0, 0, 51}},
		"unless there is none":                    {[][]byte{named}, true, []byte{9, 9, 9, 255, 60}, []byte{9, 9, 9, 60}},
		"it is known by its ID too":               {[][]byte{named, resource(1053, "\x00\x00\x00\x00")}, false, []byte{255, 204, 204, 51}, []byte{255, 0, 0, 51}},
		"a writer may leave out the matte":        {nil, true, []byte{90, 20, 20, 51}, []byte{90, 20, 20, 51}},
		"no name, and a matte":                    {nil, false, []byte{255, 204, 204, 51}, []byte{255, 0, 0, 51}},
		"no name, and no matte":                   {nil, false, []byte{90, 20, 20, 51}, []byte{90, 20, 20, 51}},
	} {
		s := sample{width: 1, height: 1, depth: 8, mode: rgb, resources: c.resources, planes: planesOf(len(c.stored), c.stored...)}
		if c.transparent {
			s.transparent, s.layers = true, []sampleLayer{{}}
		}
		check(t, name, s.bytes(), c.want, 0)
		if d, _ := open(s.bytes()); d.Opaque() && c.want[3] != 255 {
			t.Errorf("%s: called opaque", name)
		}
	}
}

func TestFaultyResourcesAreForgiven(t *testing.T) {
	s := sample{width: 1, height: 1, depth: 8, mode: grey, resources: [][]byte{resource(1060, "some XMP")[:16]}, planes: [][]byte{{7}}}
	check(t, "a resource cut short", s.bytes(), []byte{7, 7, 7, 255}, 0)
}

func TestHDRKeepsItsRange(t *testing.T) {
	const nan = "\x7f\xc0\x00\x00"
	s := sample{width: 1, height: 1, depth: 32, mode: rgb, planes: [][]byte{be(float32(12.5)), be(float32(1e9)), be(nan)}}
	d, err := open(s.bytes())
	if err != nil || !d.HDR() || !d.Opaque() {
		t.Fatalf("%+v, %v", d, err)
	}
	got := make([]uint16, 4)
	if err := d.DecodeHalf(got, 1); err != nil || !slices.Equal(got, []uint16{codec.Half(12.5), 0x7bff, 0, codec.HalfOne}) {
		t.Errorf("%x, %v", got, err)
	}
}

func FuzzDecode(f *testing.F) {
	masked := paint(1, 2, 3, 4, 5, 6, 7, 8).with(func(l *sampleLayer) { l.mask, l.maskRect, l.maskTail = []byte{9, 9}, l.rect, "\xff\x00" })
	clipped := masked.in("hue ").with(func(l *sampleLayer) { l.clipped = true })
	for compression := range 4 {
		s := unmerged(2, 1, sampleLayer{blend: passThrough}.group(masked.in("over"), clipped)...)
		s.compression, s.wide = compression, compression == zip
		f.Add(s.bytes())
		f.Add(sample{width: 2, height: 2, depth: 32, mode: grey, compression: compression, planes: [][]byte{noise(1, 16), noise(2, 16)}}.bytes())
	}
	f.Add(sample{width: 1, height: 1, depth: 8, mode: indexed, palette: make([]byte, 768), planes: [][]byte{{1}, {2}}}.bytes())
	f.Fuzz(func(_ *testing.T, data []byte) {
		d, err := open(data)
		if err != nil || min(d.Width, d.Height) == 0 || max(d.Width, d.Height) > 1024 || d.LeastSize() > int64(len(data)) {
			return
		}
		// Any error will do, as long as there is no panic.
		if d.HDR() || d.Deep() {
			_ = d.DecodeHalf(make([]uint16, 4*d.Width*d.Height), 2)
		}
		if !d.HDR() {
			_, _ = decode(data, 2)
		}
	})
}
