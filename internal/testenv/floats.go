package testenv

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// ReadFloats returns the RGB that OpenImageIO reads from an image of this size, top
// row first. Debian's ImageMagick cannot judge HDR: it clamps to 1.
func ReadFloats(t testing.TB, path string, width, height int) []float32 {
	t.Helper()
	out := filepath.Join(t.TempDir(), "plain.tif")
	if text, err := exec.Command(Program(t, "oiiotool"), path, "-d", "float", "--compression", "none", "-o", out).CombinedOutput(); err != nil {
		t.Fatalf("oiiotool: %v: %s", err, text)
	}
	tiff, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	// It writes the directory first, and then the strips in order.
	rgb := make([]float32, 3*width*height)
	if _, err := binary.Decode(tiff[max(len(tiff)-4*len(rgb), 0):], binary.NativeEndian, rgb); err != nil {
		t.Fatal(err)
	}
	return rgb
}
