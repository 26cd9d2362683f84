package texture

import (
	"bytes"
	"os"
	"testing"

	"github.com/abuild/abuild/internal/codec"
)

// A page that was given back reads as zeros.
func TestNarrowingGivesBackTheUnusedHalf(t *testing.T) {
	src := codec.NewHalf(301, 203)
	for i := range src.Pix {
		src.Pix[i] = codec.HalfOne
	}
	img, _ := narrowInPlace(src, false, 2)
	if white := bytes.Count(img.Pix, []byte{255}); white != 4*301*203 {
		t.Errorf("only %d bytes of the image are left", white)
	}
	kept := 0
	for _, h := range src.Pix[len(src.Pix)/2:] {
		if h != 0 {
			kept += 2
		}
	}
	if kept >= 2*os.Getpagesize() {
		t.Errorf("%d unused bytes are still held", kept)
	}
}
