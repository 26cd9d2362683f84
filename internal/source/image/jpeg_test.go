package image

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// withoutSegments removes every segment of a kind from before the first scan.
func withoutSegments(t *testing.T, data []byte, marker byte) []byte {
	out, at := slices.Clone(data[:2]), 2
	for data[at+1] != 0xda {
		end := at + 2 + int(data[at+2])<<8 + int(data[at+3])
		if data[at+1] != marker {
			out = append(out, data[at:end]...)
		}
		at = end
	}
	if len(out) == at {
		t.Fatalf("there is no segment %x", marker)
	}
	return append(out, data[at:]...)
}

func TestJPEGMatchesLibjpeg(t *testing.T) {
	kinds := []string{"-grayscale", "-grayscale -sample 2x2", "-rgb", "-quality 100 -optimize", "-quality 3", "-restart 1", "-restart 5B"}
	for sampling := range strings.FieldsSeq("1x1 2x1 1x2 2x2 4x1 1x4 4x2 3x1 3x2 2x3 2x2,2x1,1x2 1x1,2x2,1x1 2x2,1x1,2x2 4x1,2x1,1x1 1x4,1x2,1x1") {
		kinds = append(kinds, "-sample "+sampling)
	}
	// The last size has more bands than the decoder's rings.
	for _, size := range [][2]int{{1, 1}, {4, 17}, {83, 59}, {1501, 331}} {
		w := newWorkshop(t, size[0], size[1])
		w.write("apart", []byte("0; 2; 1;"))
		for i, kind := range kinds {
			for j, scans := range []string{"", "-progressive", "-scans apart"} {
				if j == 2 && strings.Contains(kind, "gray") || size[0] != 83 && (i+j)%4 != 0 {
					continue
				}
				w.run("cjpeg -outfile out " + kind + " " + scans + " in.ppm")
				w.expect(kind+" "+scans, w.read("out"), w.opaqueTexels(w.run("djpeg out")), 0)
			}
		}
	}
}

func TestJPEGEndings(t *testing.T) {
	w := newWorkshop(t, 40, 30)
	for _, kind := range []string{"", "-progressive", "-restart 2B", "-progressive -restart 1"} {
		w.run("cjpeg -outfile out " + kind + " in.ppm")
		data, want := w.read("out"), w.opaqueTexels(w.run("djpeg out"))
		endless := data[:len(data)-2]
		w.expect(kind+" with no end marker", endless, want, 0)
		w.expect(kind+" with padding for an end marker", slices.Concat(endless, make([]byte, 99)), want, 0)
		w.expect(kind+" with junk", slices.Concat(data, []byte("\xff\xc0junk\xff\xda")), want, 0)
		w.expect(kind+" with a second image", slices.Concat(data, data), want, 0)
		w.expectCutShort(kind, endless[:len(endless)-1], 1)
		if _, err := upright(slices.Concat(endless[:len(endless)-9], []byte("\xff\xd9"))); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%s, cut and given an end marker: %v", kind, err)
		}
	}
}

func TestJPEGWithoutHuffmanTables(t *testing.T) {
	w := newWorkshop(t, 83, 59)
	w.run("cjpeg -quality 98 -outfile out in.ppm")
	w.expect("motion JPEG", withoutSegments(t, w.read("out"), 0xc4), w.opaqueTexels(w.run("djpeg out")), 0)
}

func TestJPEGOfFourInks(t *testing.T) {
	w := newWorkshop(t, 83, 59)
	for _, kind := range []string{"-sampling-factor 1x1", "-sampling-factor 2x2 -interlace JPEG"} {
		w.run("convert in.ppm -colorspace CMYK " + kind + " jpg:out")
		ycck := w.read("out")
		cmyk := slices.Clone(ycck)
		cmyk[bytes.Index(cmyk, []byte("Adobe"))+11] = 0
		for name, data := range map[string][]byte{"YCCK": ycck, "CMYK": cmyk, "unmarked": withoutSegments(t, ycck, 0xee)} {
			w.write("out", data)
			w.expect(name+" "+kind, data, w.run("convert jpg:out -colorspace sRGB -depth 8 rgba:-"), 1)
		}
	}
}
