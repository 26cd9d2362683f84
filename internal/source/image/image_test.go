package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/testenv"
)

func upright(data []byte) (codec.Image, error) {
	file := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	h, err := ReadHeader(file)
	if err != nil {
		return codec.Image{}, err
	}
	img, err := h.Decode(file, 2)
	if err != nil {
		return codec.Image{}, err
	}
	return h.Orientation.Apply(img, 2), nil
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readCase(t testing.TB, name string) []byte {
	return readFile(t, testenv.Repo("testdata", "images", name))
}

func TestOrientations(t *testing.T) {
	stored := codec.NewImage(3, 2)
	for i, letter := range []byte("abcdef") {
		stored.Pix[4*i] = letter
	}
	for i, want := range []string{"abc def", "cba fed", "fed cba", "def abc", "ad be cf", "da eb fc", "fc eb da", "cf be ad"} {
		for _, tiff := range []string{
			"MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00?\x00\x00",
			"II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00?\x00\x00\x00",
		} {
			img := exifOrientation(bytes.ReplaceAll([]byte(tiff), []byte("?"), []byte{byte(i + 1)})).Apply(stored, 1)
			var got []byte
			for j := range 6 {
				if j > 0 && j%img.Width == 0 {
					got = append(got, ' ')
				}
				got = append(got, img.Pix[4*j])
			}
			if string(got) != want {
				t.Errorf("orientation %d in %s gives %q, want %q", i+1, tiff[:2], got, want)
			}
		}
	}
}

func TestFaultyMetadataIsForgiven(t *testing.T) {
	const afterHeader = 33
	plain := readCase(t, "grey_alpha.png")
	for _, chunk := range []string{"\x00\x00\x00\x03tEXta\x00bCRC!", "\x00\x00\x00\x02tRNS\x00\x00\x76\x93\xcd\x38"} {
		img, err := upright(slices.Concat(plain[:afterHeader], []byte(chunk), plain[afterHeader:], []byte("trailer")))
		if err != nil || !bytes.Equal(img.Pix, []byte{20, 20, 20, 1}) {
			t.Errorf("with %q: %v, %v", chunk, img.Pix, err)
		}
	}
}

func TestEveryTruncationIsCalledThat(t *testing.T) {
	for _, name := range []string{"soft_shadow.png", "really_a_jpeg.png"} {
		// A JPEG's image is whole without its end marker.
		data := bytes.TrimSuffix(readCase(t, name), []byte("\xff\xd9"))
		for n := 1; n < len(data); n++ {
			if _, err := upright(data[:n]); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("%s cut to %d bytes: %v", name, n, err)
			}
		}
	}
}

func TestHugeClaimsAllocateNothing(t *testing.T) {
	png := func(width, height uint32) []byte {
		data := readCase(t, "grey_alpha.png")
		binary.BigEndian.PutUint64(data[16:], uint64(width)<<32|uint64(height))
		binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
		return data
	}
	jpeg := func(side uint32) []byte {
		data := readCase(t, "really_a_jpeg.png")
		binary.BigEndian.PutUint32(data[bytes.Index(data, []byte{0xff, 0xc0})+5:], side<<16|side)
		return data
	}
	const hugeCanvas = "VP8X\x0a\x00\x00\x00\x02\x00\x00\x00\xff\x7f\x00\xff\x7f\x00"
	const oneTexel = "VP8L\x05\x00\x00\x00\x2f\x00\x00\x00\x00\x00"
	for i, c := range []struct {
		data []byte
		want string
	}{
		{readCase(t, "claims_90000_square.png"), "90000×90000, past the limit of 32768"},
		{png(1, MaxSide+1), "past the limit"},
		{png(math.MaxUint32, math.MaxUint32), "past the limit"},
		{png(MaxSide, MaxSide), "cut short"},
		{png(0, 1), "its size is 0×1"},
		{jpeg(MaxSide + 1), "past the limit"},
		{jpeg(MaxSide), "cut short"},
		{tinyTIFF("a", 256, MaxSide+1, 257, 1), "past the limit"},
		{tinyTIFF("a", 256, math.MaxUint32, 257, math.MaxUint32, 278, 1), "past the limit"},
		{tinyTIFF("a", 256, MaxSide, 257, MaxSide, 259, 5), "cut short"},
		{[]byte("GIF89a\x01\x00\x01\x80\x00\x00\x00"), "1×32769, past the limit"},
		{[]byte("GIF89a\x00\x80\x00\x80\x00\x00\x00"), "cut short"},
		{[]byte("RIFF\x24\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\x00\x80\x00\x00\x00\x00" + oneTexel), "32769×1, past the limit"},
		{append([]byte("GIF89a\x00\x80\x00\x80\x00\x00\x00"), make([]byte, 1<<16)...), "cut short"},
		{[]byte("RIFF\x24\x00\x00\x00WEBP" + hugeCanvas + oneTexel), "does not fit its canvas"},
		{[]byte("RIFF\x3c\x00\x00\x00WEBP" + hugeCanvas + "ANMF\x1e\x00\x00\x00" + strings.Repeat("\x00", 16) + oneTexel), "cut short"},
		{[]byte("RIFF\x16\x00\x00\x00WEBPVP8 \x0a\x00\x00\x00\x10\x00\x00\x9d\x01\x2a\xff\x3f\xff\x3f"), "cut short"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := upright(c.data)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), c.want) || used > 1<<20 {
			t.Errorf("case %d: %v, after allocating %d bytes; want %q", i, err, used, c.want)
		}
	}
}

func TestTheLongestSideIsAccepted(t *testing.T) {
	for _, size := range [][2]int{{MaxSide, 3}, {3, MaxSide}} {
		w := newWorkshop(t, size[0], size[1])
		w.expect("PNG", w.read("in.png"), w.picture.Pix, 0)
		w.run("cjpeg -progressive -outfile out in.ppm; ppm2tiff -c lzw in.ppm out.tif")
		w.expect("JPEG", w.read("out"), w.opaqueTexels(w.run("djpeg out")), 0)
		w.expect("TIFF", w.read("out.tif"), w.opaqueTexels(w.read("in.ppm")), 0)
	}
}

func TestOtherContentIsNamed(t *testing.T) {
	flipped := readCase(t, "soft_shadow.png")
	flipped[20+9]++
	for data, want := range map[string]string{
		"v/1\x01\x02\x00":            "OpenEXR format",
		"RIFF\xff\n\x00\x00WEBPVP8 ": "cut short: the WebP",
		"<!DOCTYPE html>":            `not an image that abuild reads: it starts with "<!DOCTYPE ht"`,
		"\x89PNG\n\x1a\n\x00":        "signature is damaged",
		string(flipped):              "damaged PNG (invalid checksum)",
		"\xff\xd8\xff\xc9\x00\x08\x08\x00\x01\x00\x01\x01": "arithmetic coding",
	} {
		if _, err := upright([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"checker.png", "depth16.png", "grey_alpha.png", "really_a_jpeg.png"} {
		f.Add(readCase(f, name))
	}
	const exif = "\xff\xd8\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"
	f.Add(append([]byte(exif), readCase(f, "really_a_jpeg.png")[2:]...))
	f.Fuzz(func(t *testing.T, data []byte) {
		img, err := upright(data)
		if _, ok := errors.AsType[*cook.Problem](err); err != nil && !ok {
			t.Fatalf("not a problem with the input: %v", err)
		}
		if img.Stride != 4*img.Width || len(img.Pix) != img.Stride*img.Height {
			t.Fatalf("%d×%d with a stride of %d in %d bytes", img.Width, img.Height, img.Stride, len(img.Pix))
		}
	})
}
