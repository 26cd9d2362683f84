package testenv

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
)

// GPUDecodeBlocks decodes bare blocks in row-major order with Mesa, which shares
// no code with our encoders. vkFormat is a VkFormat number.
func GPUDecodeBlocks(t testing.TB, vkFormat, width, height int, blocks []byte) *image.NRGBA {
	t.Helper()
	needMesa(t)
	img, err := MesaBlocks(vkFormat, width, height, blocks)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// GPUDecodeKTX2 decodes one mip level of a KTX2 file with Mesa.
func GPUDecodeKTX2(t testing.TB, ktx2 []byte, level int) *image.NRGBA {
	t.Helper()
	needMesa(t)
	img, err := runGPUDecode(ktx2, "in", "out", strconv.Itoa(level))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// GPUDecodeFloats is GPUDecodeBlocks for BC6H. It returns RGB, top row first.
func GPUDecodeFloats(t testing.TB, vkFormat, width, height int, blocks []byte) []float32 {
	t.Helper()
	needMesa(t)
	pfm, err := gpuDecodeFile(blocks, "--raw", strconv.Itoa(vkFormat), strconv.Itoa(width), strconv.Itoa(height), "in", "out")
	if err != nil {
		t.Fatal(err)
	}
	rows, ok := bytes.CutPrefix(pfm, fmt.Appendf(nil, "PF\n%d %d\n-1.0\n", width, height))
	if !ok {
		t.Fatalf("gpudecode wrote %.20q, which is not a little-endian RGB PFM", pfm)
	}
	file, rgb := bytes.NewReader(rows), make([]float32, 3*width*height)
	for y := height - 1; y >= 0; y-- {
		if err := binary.Read(file, binary.LittleEndian, rgb[3*width*y:][:3*width]); err != nil {
			t.Fatal(err)
		}
	}
	return rgb
}

// MesaBlocks is GPUDecodeBlocks for benchmarks that are commands.
func MesaBlocks(vkFormat, width, height int, blocks []byte) (*image.NRGBA, error) {
	return runGPUDecode(blocks, "--raw", strconv.Itoa(vkFormat), strconv.Itoa(width), strconv.Itoa(height), "in", "out")
}

func needMesa(t testing.TB) {
	t.Helper()
	if _, err := gpuDecoder(); err != nil {
		Missing(t, "%v", err)
	}
}

// gpuDecoder compiles testdata/gpudecode.c. A test binary has no hook in which to
// delete the program, so it is named for its source and each run replaces the last.
var gpuDecoder = sync.OnceValues(func() (string, error) {
	source := Repo("testdata", "gpudecode.c")
	text, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "gpudecode")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	built := filepath.Join(dir, "gpudecode.exe")
	if out, err := exec.Command("cc", "-std=c99", "-O1", "-o", built, source, "-lOSMesa").CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot compile gpudecode.c; install a C compiler and libosmesa6-dev: %w\n%s", err, out)
	}
	sum := sha256.Sum256(text)
	program := filepath.Join(os.TempDir(), fmt.Sprintf("abuild-gpudecode-%d-%x.exe", os.Getuid(), sum[:8]))
	return program, os.Rename(built, program)
})

// gpuDecodeFile runs the decoder in a folder where input is the file "in", and
// returns the file "out".
func gpuDecodeFile(input []byte, args ...string) ([]byte, error) {
	program, err := gpuDecoder()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "gpudecode")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "in"), input, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("gpudecode: %w: %s", err, out)
	}
	return os.ReadFile(filepath.Join(dir, "out"))
}

func runGPUDecode(input []byte, args ...string) (*image.NRGBA, error) {
	pam, err := gpuDecodeFile(input, args...)
	if err != nil {
		return nil, err
	}
	header, pix, _ := bytes.Cut(pam, []byte("ENDHDR\n"))
	var w, h int
	if _, err := fmt.Sscanf(string(header), "P7\nWIDTH %d\nHEIGHT %d\n", &w, &h); err != nil || len(pix) != 4*w*h {
		return nil, fmt.Errorf("gpudecode wrote %d bytes that are not an 8-bit RGBA PAM", len(pam))
	}
	return &image.NRGBA{Pix: pix, Stride: 4 * w, Rect: image.Rect(0, 0, w, h)}, nil
}
