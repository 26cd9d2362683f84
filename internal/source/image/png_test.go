package image

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image/color"
	"image/png"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/testenv"
)

// pngParts is a PNG to be put together, with the right checksums on its chunks.
type pngParts struct {
	width, height, color, depth int
	interlaced                  bool
	palette, transparency, data []byte
}

func pngChunk(name string, content []byte) []byte {
	chunk := append(append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), name...), content...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

func (p pngParts) file() []byte {
	ihdr := append(binary.BigEndian.AppendUint64(nil, uint64(p.width)<<32|uint64(p.height)), byte(p.depth), byte(p.color), 0, 0, 0)
	if p.interlaced {
		ihdr[12] = 1
	}
	file := append([]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", ihdr)...)
	if p.palette != nil {
		file = append(file, pngChunk("PLTE", p.palette)...)
	}
	if p.transparency != nil {
		file = append(file, pngChunk("tRNS", p.transparency)...)
	}
	for piece := range slices.Chunk(p.data, 1+len(p.data)/3) {
		file = append(file, pngChunk("IDAT", piece)...)
	}
	return append(file, pngChunk("IEND", nil)...)
}

func zlibOf(raw []byte) []byte {
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, zlib.BestSpeed)
	_, _ = w.Write(raw)
	_ = w.Close()
	return out.Bytes()
}

var pngKinds = [][3]int{
	{pngGrey, 1, 1}, {pngGrey, 2, 1}, {pngGrey, 4, 1}, {pngGrey, 8, 1}, {pngGrey, 16, 1},
	{pngIndexed, 1, 1}, {pngIndexed, 2, 1}, {pngIndexed, 4, 1}, {pngIndexed, 8, 1},
	{pngRGB, 8, 3}, {pngRGB, 16, 3}, {pngGreyAlpha, 8, 2}, {pngGreyAlpha, 16, 2}, {pngRGBA, 8, 4}, {pngRGBA, 16, 4},
}

// randomPNG has rows of any filter. Many samples are 0, which is its clear color.
func randomPNG(random *rand.Rand, kind [3]int, width, height int, interlaced bool) pngParts {
	noise := func(n int) []byte {
		b := make([]byte, n)
		for range n / 5 {
			b[random.IntN(n)] = byte(random.Uint32())
		}
		return b
	}
	p := pngParts{width: width, height: height, color: kind[0], depth: kind[1], interlaced: interlaced}
	if p.color == pngIndexed {
		p.palette, p.transparency = noise(3<<p.depth), noise(1<<p.depth-1)
	} else if p.color < pngGreyAlpha && random.IntN(2) == 0 {
		p.transparency = make([]byte, 2*kind[2])
	}
	passes := []pngPass{{0, 0, 1, 1}}
	if interlaced {
		passes = adam7
	}
	var raw []byte
	for _, pass := range passes {
		for y := pass.top; y < height && pass.left < width; y += pass.down {
			texels := (width - pass.left + pass.across - 1) / pass.across
			raw = append(append(raw, byte(random.IntN(5))), noise((texels*kind[2]*p.depth+7)/8)...)
		}
	}
	p.data = zlibOf(raw)
	return p
}

// matchStandardPNG holds each way of reading a file to image/png. Each band of rows
// is copied as soon as it is said to be ready.
func matchStandardPNG(data []byte) error {
	want, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return err
	}
	file := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	h, err := ReadHeader(file)
	if err != nil {
		return err
	}
	var g parallel.Graph
	rows, err := h.Stream(file, &g)
	if err != nil {
		return err
	}
	got, top := codec.NewImage(h.Width, h.Height), 0
	for _, band := range rows.Bands {
		from, to := top*got.Stride, band.End*got.Stride
		g.Add(rankSerial-1, func() error { copy(got.Pix[from:to], rows.Pix[from:to]); return nil }, band.Task)
		top = band.End
	}
	var half codec.HalfImage
	if err = g.Run(3); err == nil && h.Deep {
		half, err = h.DecodeHalf(file, 2)
	}
	for i := 0; i < h.Width*h.Height && err == nil; i++ {
		at := want.At(i%h.Width, i/h.Width)
		c, deep := at.(color.NRGBA64)
		if n, ok := at.(color.NRGBA); ok {
			c = color.NRGBA64{R: 257 * uint16(n.R), G: 257 * uint16(n.G), B: 257 * uint16(n.B), A: 257 * uint16(n.A)}
		} else if !deep {
			c = color.NRGBA64Model.Convert(at).(color.NRGBA64)
		}
		for k, v := range []uint16{c.R, c.G, c.B, c.A} {
			if got.Pix[4*i+k] != byte((uint32(v)+128)/257) || h.Deep && half.Pix[4*i+k] != codec.Half(float32(v)/0xffff) || h.Opaque && c.A != 0xffff {
				err = fmt.Errorf("texel %d is %v, want %v", i, got.Pix[4*i:][:4], c)
			}
		}
	}
	return err
}

func TestEveryKindOfPNG(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range pngKinds {
		sizes := [][2]int{{1, 1}, {9, 1}, {1, 9}, {2, 3}, {33, 18}, {1100, 3}}
		if kind == [3]int{pngRGBA, 16, 4} {
			sizes = append(sizes, [2]int{MaxSide, 9}) // this reuses the slots
		}
		for _, size := range sizes {
			for _, interlaced := range []bool{false, true} {
				if err := matchStandardPNG(randomPNG(random, kind, size[0], size[1], interlaced).file()); err != nil {
					t.Errorf("%v at %v, interlaced %v: %v", kind, size, interlaced, err)
				}
			}
		}
	}
}

func TestPNGSuiteMatchesTheStandardLibrary(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "images", "pngsuite"), "[^x]*.png"))
	if len(paths) == 0 {
		t.Fatal("found no images")
	}
	for _, path := range paths {
		if err := matchStandardPNG(readFile(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// These include each fault of PngSuite's corrupt files.
func TestFaultsInAPNG(t *testing.T) {
	good := pngParts{width: 2, height: 1, color: pngGrey, depth: 8, data: zlibOf([]byte{0, 10, 20})}
	with := func(change func(p *pngParts)) []byte {
		p := good
		p.data = bytes.Clone(p.data)
		change(&p)
		return p.file()
	}
	flip := func(at int) []byte {
		file := good.file()
		file[(at+len(file))%len(file)] ^= 1
		return file
	}
	for i, c := range []struct {
		file []byte
		want string
	}{
		{with(func(p *pngParts) { p.color = 1 }), "no color type 1 of 8 bits"},
		{with(func(p *pngParts) { p.depth = 3 }), "no color type 0 of 3 bits"},
		{with(func(p *pngParts) { p.color = pngIndexed }), "no palette"},
		{with(func(p *pngParts) { p.data = nil }), "no texels"},
		{with(func(p *pngParts) { p.height = 2 }), "cut short"},
		{with(func(p *pngParts) { p.data[0]++ }), "corrupt"},
		{with(func(p *pngParts) { p.data[len(p.data)-1]++ }), "invalid checksum"},
		{with(func(p *pngParts) { p.data = zlibOf([]byte{5, 10, 20}) }), "unknown filter"},
		{flip(30), "invalid checksum"},
		{flip(-13), "invalid checksum"},
		{flip(-1), "invalid checksum"},
		{with(func(p *pngParts) { p.data = zlibOf([]byte{0, 10, 20, 0, 30, 40}) }), ""},
		{with(func(p *pngParts) { p.data = append(p.data, "junk"...) }), ""},
		{with(func(p *pngParts) { p.transparency = []byte{10} }), ""},
	} {
		img, err := upright(c.file)
		if c.want == "" && !bytes.Equal(img.Pix, []byte{10, 10, 10, 255, 20, 20, 20, 255}) || c.want != "" && !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("case %d gives %v and %v, want %q", i, img.Pix, err, c.want)
		}
	}
}

// The chunks' checksums are made right, so that changes get past them.
func FuzzPNG(f *testing.F) {
	for i, kind := range pngKinds {
		p := randomPNG(rand.New(rand.NewPCG(3, 4)), kind, 19, 7, i%2 == 0)
		f.Add(uint8(i), uint8(p.width), uint8(p.height), p.interlaced, p.palette, p.transparency, p.data)
	}
	f.Fuzz(func(t *testing.T, kind, width, height uint8, interlaced bool, palette, transparency, data []byte) {
		k := pngKinds[int(kind)%len(pngKinds)]
		p := pngParts{int(width), int(height), k[0], k[1], interlaced, append([]byte(nil), palette...), append([]byte(nil), transparency...), data}
		_, err := upright(p.file())
		if _, ok := errors.AsType[*cook.Problem](err); err != nil && !ok {
			t.Fatalf("not a problem with the input: %v", err)
		}
		// image/png multiplies a clear grey that is out of range, where the
		// specification masks it.
		if k[0] == pngGrey && k[1] < 8 && len(transparency) == 2 && transparency[1]>>k[1] != 0 {
			return
		}
		if _, err := png.Decode(bytes.NewReader(p.file())); err == nil {
			if err := matchStandardPNG(p.file()); err != nil {
				t.Fatal(err)
			}
		}
	})
}
