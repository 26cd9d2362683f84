package image

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
)

// dwebp returns libwebp's texels for a still image.
func (w workshop) dwebp(name string) []byte {
	pam := w.run("dwebp -pam " + name + " -o -")
	return pam[len(pam)-len(w.picture.Pix):]
}

func TestWebPMatchesLibwebp(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {83, 59}, {64, 48}} {
		w := newWorkshop(t, size[0], size[1])
		w.run("convert in.png +dither -colors 4 few.png")
		for _, kind := range []string{
			"in.ppm", "-q 10 -nostrong in.ppm", "-q 100 -sharp_yuv in.ppm", "in.png", "-alpha_method 0 in.png", "-alpha_q 20 in.png",
			"-alpha_filter best in.png", "-lossless in.ppm", "-lossless -exact in.png", "-near_lossless 40 in.png", "-lossless few.png",
		} {
			w.run("cwebp " + kind + " -o out")
			data := w.read("out")
			w.expect(kind, data, w.dwebp("out"), 0)
			w.expect(kind+" with junk", slices.Concat(data, []byte("junk")), w.dwebp("out"), 0)
			w.expectCutShort(kind, data[:len(data)-2], 7)
		}
	}
}

// An encoder picks the filter, so each is forced on the bytes of a raw alpha.
func TestWebPAlphaFilters(t *testing.T) {
	w := newWorkshop(t, 83, 59)
	w.run("cwebp -alpha_method 0 in.png -o out")
	const methodAt = 12 + 18 + 8
	data := w.read("out")
	for filter := range byte(4) {
		data[methodAt] = filter << 2
		w.write("out", data)
		w.expect("alpha filter", data, w.dwebp("out"), 0)
	}
}

func TestHugeLossyWebPIsNamed(t *testing.T) {
	w := newWorkshop(t, 1, 1)
	w.run("cwebp in.ppm -o out")
	data := append(w.read("out"), make([]byte, 1<<24)...)
	binary.LittleEndian.PutUint32(data[4:], uint32(len(data)-8))
	binary.LittleEndian.PutUint32(data[16:], uint32(len(data)-20))
	if _, err := upright(data); err == nil || !strings.Contains(err.Error(), "does not read (lossy data of over 16 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestWebPOrientation(t *testing.T) {
	w := newWorkshop(t, 20, 10)
	const exif = "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	for _, prefix := range []string{"", "Exif\x00\x00"} {
		w.write("exif", []byte(prefix+exif))
		w.run("cwebp -lossless in.ppm -o plain; webpmux -set exif exif plain -o out")
		w.expect("turned", w.read("out"), w.run("convert in.ppm -rotate 90 rgba:-"), 0)
	}
}

func TestAnimationsGiveTheirFirstFrame(t *testing.T) {
	w := newWorkshop(t, 20, 10)
	for _, kind := range []string{"in.png", "-lossless in.png", "in.ppm"} {
		w.run("cwebp " + kind + " -o first; cwebp -resize 30 30 in.ppm -o second; webpmux -frame first +9+4+6 -frame second +9 -o out")
		want := codec.NewImage(30, 30)
		for y, row := range slices.Collect(slices.Chunk(w.dwebp("first"), 4*20)) {
			copy(want.Pix[(6+y)*want.Stride+4*4:], row)
		}
		w.expect(kind, w.read("out"), want.Pix, 0)
	}

	w.run("convert ( in.ppm -repage 30x30+4+6 ) ( in.ppm -negate ) -interlace GIF out.gif")
	w.expect("GIF", w.read("out.gif"), w.run("convert -size 30x30 xc:none out.gif[0] -background none -flatten -depth 8 rgba:-"), 0)
	w.expectCutShort("GIF", w.read("out.gif")[:900], 7)
}
