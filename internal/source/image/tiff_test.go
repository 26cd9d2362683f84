package image

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
)

// Each kind of texel is written plainly and read by ImageMagick, and must then
// come out the same however libtiff lays it out.
func TestTIFFMatchesImageMagick(t *testing.T) {
	w := newWorkshop(t, 83, 59)
	layouts := []string{"-B -c lzw -r 7", "-L -8 -c zip -t -w 32 -l 16", "-B -8 -c packbits -r 9999", "-c lzw -f lsb2msb", "-c zstd -r 9"}
	predicted := []string{"-L -c lzw:2", "-B -c zip:2 -t -w 16 -l 48", "-c zstd:2"}
	for kind, more := range map[string][]string{
		"in.ppm":                                append(predicted, "-p separate -c lzw:2", "-p separate -t -w 16 -l 16"),
		"in.png":                                append(predicted, "-p separate -c zip -r 5"),
		"in.png -blur 1 -depth 16":              predicted,
		"in.png -blur 1 -depth 32":              predicted,
		"in.ppm -colorspace CMYK":               append(predicted, "-p separate"),
		"in.png -colorspace CMYK":               nil,
		"in.png -colorspace Gray":               predicted,
		"in.ppm -depth 4":                       nil,
		"in.ppm -depth 10":                      nil,
		"in.png -depth 12":                      nil,
		"in.ppm -colors 200":                    nil,
		"in.ppm -colors 9 -depth 4":             nil,
		"in.ppm -type Bilevel -depth 1":         {"-c g3", "-c g3:2d", "-c g3:fill", "-c g3:2d:fill -r 9 -f lsb2msb", "-c g4", "-c g4 -t -w 16 -l 16"},
		"in.ppm -colorspace Gray -depth 2":      nil,
		"in.ppm -colorspace Gray -depth 16":     predicted,
		"in.png -define tiff:alpha=unspecified": nil,
	} {
		w.run("convert " + kind + " -compress none a.tif")
		want := w.run("convert a.tif -colorspace sRGB -depth 8 rgba:-")
		w.expect(kind, w.read("a.tif"), want, 1)
		plain, _ := upright(w.read("a.tif"))
		for _, layout := range append(more, layouts...) {
			w.run("tiffcp " + layout + " a.tif out")
			w.expect(kind+" "+layout, w.read("out"), plain.Pix, 0)
		}
	}
}

func TestTIFFOfOtherKinds(t *testing.T) {
	w := newWorkshop(t, 83, 59)
	for _, recipe := range []string{
		"ppm2tiff in.ppm a.tif; tiffcp -c jpeg -r 16 a.tif out.tif",
		"ppm2tiff in.ppm a.tif; tiffcp -c jpeg:r -t -w 32 -l 32 a.tif out.tif",
		"ppm2tiff in.ppm a.tif; tiffcp -c jpeg -t -w 32 -l 32 a.tif out.tif",
		"ppm2tiff in.ppm a.tif; tiffcp -c jpeg:r -p separate -r 16 a.tif out.tif",
		"convert in.png -depth 16 -interlace plane -define tiff:tile-geometry=32x16 out.tif",
		"convert in.png -colorspace Gray -compress JPEG out.tif",
		"convert in.ppm -colorspace CMYK -compress JPEG out.tif",
		"convert in.ppm -colorspace Gray out.tif; tiffset -s 262 0 out.tif",
		"convert in.ppm -type Bilevel -compress Fax out.tif",
		"convert in.ppm in.png out.tif",
		"convert in.ppm -orient RightTop out.tif",
		"convert in.ppm -orient BottomLeft -define tiff:tile-geometry=16x16 out.tif",
	} {
		w.run(recipe)
		w.expect(recipe, w.read("out.tif"), w.run("convert out.tif[0] -auto-orient -colorspace sRGB -depth 8 rgba:-"), 1)
	}
	// ImageMagick premultiplies this kind by mistake, so libtiff unpacks it first.
	want := w.run("convert in.png -compress JPEG out.tif; tiffcp -c none out.tif a.tif; convert a.tif rgba:-")
	w.expect("JPEG with alpha", w.read("out.tif"), want, 0)
}

// Flat color gives LZW its longest strings, and noise fills its table soonest.
func TestTIFFInOneLongStrip(t *testing.T) {
	w := newWorkshop(t, 1500, 1000)
	flat := bytes.Repeat([]byte{7}, 3*1500*1000)
	for _, ppm := range [][]byte{w.read("in.ppm"), append([]byte("P6\n1500 1000\n255\n"), flat...)} {
		w.write("in.ppm", ppm)
		w.run("ppm2tiff -c lzw -r 1000 in.ppm out")
		w.expect("LZW", w.read("out"), w.opaqueTexels(ppm), 0)
	}
}

func TestTIFFWhoseStripsAreAllTheFile(t *testing.T) {
	data := tinyTIFF(strings.Repeat("\x80", 5000)+"\x00a", 279, 0, 256, 1, 257, 2, 258, 8, 259, 32773, 278, 1)
	// The first and last fields, sizes and offsets, each become two shorts.
	const first, last = 10, 10 + 6*12
	copy(data[first+2:], "\x03\x00\x02\x00\x00\x00\xff\xff\xff\xff")
	copy(data[last+2:], "\x03\x00\x02\x00\x00\x00")
	copy(data[last+10:], data[last+8:last+10])
	if _, err := upright(data); err == nil || !strings.Contains(err.Error(), "overlap") {
		t.Errorf("got %v", err)
	}
}

func TestTIFFWithAWrongChecksum(t *testing.T) {
	// One stored block of one byte, whose Adler-32 is 0x00620062.
	const strip = "\x78\x01\x01\x01\x00\xfe\xffa\x00\x62\x00"
	newWorkshop(t, 1, 1).expect("sound", tinyTIFF(strip+"\x62", 256, 1, 257, 1, 258, 8, 259, 8), []byte("aaa\xff"), 0)
	if _, err := upright(tinyTIFF(strip+"\x63", 256, 1, 257, 1, 258, 8, 259, 8)); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

// Runs of every length use each of the standard's codes.
func TestTIFFFaxCodes(t *testing.T) {
	const width, height = 2700, 2700
	w := newWorkshop(t, 1, 1)
	pbm := []byte("P4 2704 2700\n")
	for y := range height {
		row := make([]byte, (width+7)/8)
		for x := y; x < width; x++ {
			row[x/8] |= 0x80 >> (x % 8)
		}
		pbm = append(pbm, row...)
	}
	w.write("in.pbm", pbm)
	w.run("ppm2tiff -c none in.pbm a.tif")
	plain, err := upright(w.read("a.tif"))
	if err != nil || plain.Pix[0] != 0 || plain.Pix[plain.Stride] != 255 {
		t.Fatal("the uncompressed file is misread: ", err)
	}
	w.run("tiffcp -c g3 a.tif out")
	w.expect("every run", w.read("out"), plain.Pix, 0)
}

// tinyTIFF has one uncompressed strip, and little-endian tags of one number each.
func tinyTIFF(strip string, tags ...uint32) []byte {
	le := binary.LittleEndian
	tags = append(tags, 273, uint32(8+2+6*len(tags)+12+4))
	data := le.AppendUint16([]byte("II*\x00\x08\x00\x00\x00"), uint16(len(tags)/2))
	for i := 0; i < len(tags); i += 2 {
		data = le.AppendUint32(le.AppendUint32(le.AppendUint32(data, 4<<16|tags[i]), 1), tags[i+1])
	}
	return append(le.AppendUint32(data, 0), strip...)
}

func TestTIFFByHand(t *testing.T) {
	w := newWorkshop(t, 1, 1)
	w.expect("associated alpha", tinyTIFF("\x33\x11\x00\x33", 256, 1, 257, 1, 258, 8, 277, 4, 338, 1), []byte{255, 85, 0, 51}, 0)
	w.expect("two extra channels", tinyTIFF("\x01\x02\x03\x04\x05", 256, 1, 257, 1, 258, 8, 277, 5, 338, 0), []byte{1, 2, 3, 4}, 0)
	w.expect("YCbCr", tinyTIFF("\x4c\x55\xff", 256, 1, 257, 1, 258, 8, 262, 6, 277, 3, 530, 1), []byte{254, 0, 0, 255}, 1)
	// One white (000111) and one black (010); then no white (00110101) and two black (11).
	w.expect("bare fax runs", tinyTIFF("\x1d\x00\x35\xc0", 256, 2, 257, 2, 259, 2), []byte("\xff\xff\xff\xff"+strings.Repeat("\x00\x00\x00\xff", 3)), 0)
	for want, data := range map[string][]byte{
		"(Lab color)":             tinyTIFF("abc", 256, 1, 257, 1, 258, 8, 262, 8, 277, 3),
		"(LZMA compression)":      tinyTIFF("a", 256, 1, 257, 1, 259, 34925),
		"(a camera's raw file)":   tinyTIFF("a", 256, 1, 257, 1, 254, 1, 330, 8),
		"1 strips or tiles, and":  tinyTIFF("ab", 256, 1, 257, 2, 278, 1),
		"its tiles are 1×4000000": tinyTIFF("a", 256, 1, 257, 1, 322, 1, 323, 4e6),
	} {
		if _, err := upright(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	whole := tinyTIFF("abcdefghijkl", 256, 2, 257, 2, 258, 8, 277, 3)
	w.expectCutShort("a TIFF", whole[:len(whole)-1], 1)
}

func TestTIFFInHalfFloats(t *testing.T) {
	w := newWorkshop(t, 83, 59)
	const bright = "oiiotool --no-autopremult -i:type=float in.png --eraseattrib oiio:UnassociatedAlpha --premult --mulc 900,900,900,1 "
	const float = "-define quantum:format=floating-point "
	for recipe, scale := range map[string]float64{
		"convert in.png -depth 16 -compress LZW out.tif":                                                               1,
		"convert in.png " + float + "-depth 16 -compress Zip out.tif":                                                  1,
		"convert in.png " + float + "-depth 32 -compress Zip -define tiff:predictor=1 -define tiff:endian=msb out.tif": 1,
		"convert in.png " + float + "-depth 64 -compress Zip -define tiff:predictor=3 out.tif":                         1,
		"convert in.png " + float + "-depth 32 -compress LZW -define tiff:predictor=2 -interlace plane out.tif":        1,
		// OpenImageIO associates alpha, and uses the floating-point predictor.
		bright + "-d half --tile 32 32 -o out.tif":             900,
		bright + "-d float --planarconfig separate -o out.tif": 900,
	} {
		w.run(recipe)
		file := specimen(w.read("out.tif"))
		h, err := ReadHeader(file)
		if err != nil || h.HDR == h.Deep || h.Deep != strings.Contains(recipe, "png -depth") {
			t.Fatalf("%s: %+v, %v", recipe, h, err)
		}
		img, err := h.DecodeHalf(file, 2)
		if err != nil {
			t.Fatalf("%s: %v", recipe, err)
		}
		for i, half := range img.Pix {
			want := float64(w.picture.Pix[i]) / 255
			if i%4 < 3 {
				want *= scale
			}
			if got := float64(codec.Float(half)); w.picture.Pix[i|3] > 0 && math.Abs(got-want) > want/500 {
				t.Errorf("%s: sample %d is %v, want %v", recipe, i, got, want)
				break
			}
		}
	}

	// Photoshop's 24 bits, for -1.5.
	file := specimen(tinyTIFF("\x00\x80\xbf", 256, 1, 257, 1, 258, 24, 339, 3))
	h, _ := ReadHeader(file)
	if img, err := h.DecodeHalf(file, 1); err != nil || codec.Float(img.Pix[1]) != -1.5 {
		t.Errorf("24 bits: %x, %v", img.Pix, err)
	}
}
