package image

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	stdimage "image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/abuild/abuild/internal/codec"
	vk "github.com/abuild/abuild/internal/codec/vkformat"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/testenv"
)

func openStored(data []byte) (*Stored, error) {
	file := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	h, err := ReadHeader(file)
	if err != nil {
		return nil, err
	}
	return h.Stored(file)
}

// storedTexels returns one image, as bytes or as the values of its halves.
func storedTexels(t *testing.T, data []byte, image int) (pix []byte, floats []float32) {
	t.Helper()
	s, err := openStored(data)
	if err != nil {
		t.Fatal(err)
	}
	var img codec.Image
	var half codec.HalfImage
	if s.Format.DecodeHalf != nil {
		half, err = s.DecodeHalf(image, 3)
	} else {
		img, err = s.Decode(image, 3)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range half.Pix {
		floats = append(floats, codec.Float(h))
	}
	return img.Pix, floats
}

func wantStored(t *testing.T, what string, data, want []byte, slack int) {
	t.Helper()
	got, _ := storedTexels(t, data, 0)
	if len(got) != len(want) {
		t.Fatalf("%s: %d bytes, want %d", what, len(got), len(want))
	}
	for i := range got {
		if d := int(got[i]) - int(want[i]); d > slack || d < -slack {
			t.Errorf("%s: texel %d is %v, want %v", what, i/4, got[i&^3:][:4], want[i&^3:][:4])
			return
		}
	}
}

func storedFields(values ...any) (data []byte) {
	for _, v := range values {
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
	return data
}

func makeDDS(h ddsHeader, rest ...any) []byte {
	data := storedFields(append([]any{h}, rest...)...)
	copy(data, "DDS |\x00\x00\x00")
	return data
}

func makeDX10(width, height, levels uint32, h dx10Header, texels any) []byte {
	return makeDDS(ddsHeader{Width: width, Height: height, Levels: levels, PixelFlags: ddsFourCC, FourCC: [4]byte([]byte("DX10"))}, h, texels)
}

// makeKTX2 takes one entry of metadata, or none.
func makeKTX2(h ktx2Header, entry string, levels ...[]byte) []byte {
	h.Identifier, h.Levels, h.Faces = [12]byte([]byte("\xabKTX 20\xbb\r\n\x1a\n")), uint32(len(levels)), max(h.Faces, 1)
	rest := storedFields(uint32(28), uint32(0), uint16(2), uint16(24), [4]byte{1, 1, 2}, [12]byte{})
	h.DescriptorAt, h.DescriptorSize = uint32(80+24*len(levels)), 28
	if entry != "" {
		rest = append(rest, storedFields(uint32(len(entry)), []byte(entry), make([]byte, -len(entry)&3))...)
		h.MetadataAt, h.MetadataSize = h.DescriptorAt+28, uint32(len(rest)-28)
	}
	index := make([]ktx2Level, len(levels))
	for i, plain := range slices.Backward(levels) {
		var packed bytes.Buffer
		var w io.WriteCloser = zlib.NewWriter(&packed)
		if h.Scheme == ktx2Zstd {
			w, _ = zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
		}
		if h.Scheme == ktx2Plain {
			packed.Write(plain)
		} else if _, err := w.Write(plain); err != nil || w.Close() != nil {
			panic(err)
		}
		index[i] = ktx2Level{uint64(h.DescriptorAt) + uint64(len(rest)), uint64(packed.Len()), uint64(len(plain))}
		rest = append(rest, packed.Bytes()...)
	}
	return storedFields(h, index, rest)
}

func storedNoise(size int64) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

// ddsWorkshop returns a function that runs a program in a folder that has in.png,
// and then returns out.dds and what the program printed.
func ddsWorkshop(t *testing.T) func(program string, args ...string) (dds, printed []byte) {
	dir, img := t.TempDir(), stdimage.NewNRGBA(stdimage.Rect(0, 0, 22, 13))
	for i := range 22 * 13 {
		x, y := i%22, i/22
		copy(img.Pix[4*i:], []byte{byte(60 + 6*x), byte(180 - 8*y), byte(200 + x + y), byte(255 - 9*x)})
	}
	var file bytes.Buffer
	if err := errors.Join(png.Encode(&file, img), os.WriteFile(filepath.Join(dir, "in.png"), file.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	return func(program string, args ...string) ([]byte, []byte) {
		t.Helper()
		cmd := exec.Command(testenv.Program(t, program), args...)
		cmd.Dir = dir
		printed, err := cmd.Output()
		if err != nil {
			t.Fatal(program, args, err)
		}
		return readFile(t, filepath.Join(dir, "out.dds")), printed
	}
}

const pillowReadsDDS = `import sys; from PIL import Image; sys.stdout.buffer.write(Image.open("out.dds").convert("RGBA").tobytes())`

func TestDDSFromNVCompressIsWhatPillowReads(t *testing.T) {
	run := ddsWorkshop(t)
	for _, flags := range []string{"-rgb", "-lumi", "-bc1", "-bc1a", "-bc2", "-bc3", "-bc4", "-bc5", "-bc3 -nomips"} {
		run("nvcompress", append(strings.Fields("-silent -fast -alpha "+flags), "in.png", "out.dds")...)
		dds, want := run("/usr/bin/python3", "-c", pillowReadsDDS)
		wantStored(t, flags, dds, want, 1)
		if s, _ := openStored(dds); s.Levels != 5 != strings.Contains(flags, "nomips") {
			t.Errorf("%s: %d mips", flags, s.Levels)
		}
	}
	run("nvcompress", "-silent", "-fast", "-normal", "-bc3n", "in.png", "out.dds")
	dds, want := run("/usr/bin/python3", "-c", pillowReadsDDS)
	for texel := range slices.Chunk(want, 4) {
		texel[0], texel[2], texel[3] = texel[3], 0, 255
	}
	wantStored(t, "DXT5nm", dds, want, 1)
}

func TestDDSFromImageMagickAndPillow(t *testing.T) {
	run := ddsWorkshop(t)
	for _, options := range []string{"none", "none -alpha off", "dxt1 -alpha off", "dxt5"} {
		run("convert", append(strings.Fields("in.png -define dds:compression="+options), "out.dds")...)
		dds, want := run("convert", "out.dds[0]", "-depth", "8", "rgba:-")
		wantStored(t, options, dds, want, 1)
	}
	for _, mode := range []string{"RGBA", "RGB", "L", "LA"} {
		dds, want := run("/usr/bin/python3", "-c", `import sys; from PIL import Image; i = Image.open("in.png").convert(sys.argv[1]); `+
			`i.save("out.dds"); sys.stdout.buffer.write(i.convert("RGBA").tobytes())`, mode)
		wantStored(t, mode, dds, want, 0)
	}
}

func TestStoredBlocksAreWhatMesaDecodes(t *testing.T) {
	const width, height = 37, 26
	for number, dxgi := range map[uint32]uint32{
		131: 0, 134: 72, 137: 77, 141: 83, 146: 99, 147: 0, 150: 0, 151: 0, 155: 0, 157: 134, 174: 167, 183: 186,
	} {
		f, _ := vk.Lookup(number)
		blocks := storedNoise(f.Size(width, height))
		if number >= vk.ASTC { // few random blocks are legal, and Mesa reads some of the rest
			for block := range slices.Chunk(blocks, 16) {
				copy(block, "\x42\x80\x01")
			}
		}
		slack := map[uint32]int{131: 1, 134: 1, 137: 2, 141: 2, 155: 1}[number] // decoders round these differently
		want := testenv.GPUDecodeBlocks(t, int(number), width, height, blocks).Pix
		wantStored(t, fmt.Sprint("VkFormat ", number), makeKTX2(ktx2Header{Format: number, Width: width, Height: height}, "", blocks), want, slack)
		if dxgi != 0 {
			wantStored(t, fmt.Sprint("DXGI ", dxgi), makeDX10(width, height, 1, dx10Header{Format: dxgi}, blocks), want, slack)
		}
	}
}

func TestStoredTexels(t *testing.T) {
	masked := func(flags, bits, r, g, b, a uint32, texel ...any) []byte {
		return makeDDS(ddsHeader{Width: 1, Height: 1, PixelFlags: flags, Bits: bits, Red: r, Green: g, Blue: b, Alpha: a}, texel...)
	}
	dxgi := func(format uint32, texel any) []byte { return makeDX10(1, 1, 0, dx10Header{Format: format}, texel) }
	ktx2 := func(format uint32, entry string, texel any) []byte {
		return makeKTX2(ktx2Header{Format: format, Width: 1}, entry, storedFields(texel))
	}
	const rgb = 0x40
	for name, c := range map[string]struct{ file, want []byte }{
		"565":             {masked(rgb, 16, 0xf800, 0x7e0, 0x1f, 0, uint16(31<<11|32<<5|1)), []byte{255, 130, 8, 255}},
		"4444":            {masked(rgb|1, 16, 0xf00, 0xf0, 0xf, 0xf000, uint16(0x4123)), []byte{17, 34, 51, 68}},
		"unflagged alpha": {masked(rgb, 32, 0xff0000, 0xff00, 0xff, 0xff000000, uint32(0x010203)), []byte{1, 2, 3, 255}},
		"L16":             {masked(ddsLuminance, 16, 0xffff, 0, 0, 0, uint16(257*9)), []byte{9, 9, 9, 255}},
		"A4L4":            {masked(ddsLuminance|1, 8, 0xf, 0, 0, 0xf0, byte(0x21)), []byte{17, 17, 17, 34}},
		"A8":              {masked(2, 8, 0, 0, 0, 0xff, byte(7)), []byte{0, 0, 0, 7}},
		"V8U8":            {masked(ddsSigned, 16, 0xff, 0xff00, 0, 0, []int8{-127, 0}), []byte{1, 128, 0, 255}},
		"palette":         {masked(ddsPalette, 8, 0, 0, 0, 0, [1024]byte{8: 1, 2, 3, 4}, byte(2)), []byte{1, 2, 3, 4}},
		"RGB10A2":         {dxgi(24, uint32(1023|512<<20|1<<30)), []byte{255, 0, 128, 85}},
		"BGRX":            {dxgi(88, []byte{1, 2, 3, 0}), []byte{3, 2, 1, 255}},
		"RGBA16":          {dxgi(11, []uint16{257, 514, 771, 65535}), []byte{1, 2, 3, 255}},
		"signed BC5":      {dxgi(84, []int8{127, -127, 8: -100, 50, 15: 0}), []byte{255, 28, 0, 255}},
		"sRGB BGR":        {ktx2(36, "", []byte{1, 2, 3}), []byte{3, 2, 1, 255}},
		"R8":              {ktx2(9, "", byte(5)), []byte{5, 5, 5, 255}},
		"swizzle":         {ktx2(16, "KTXswizzle\x00rrrg\x00", []byte{5, 6}), []byte{5, 5, 5, 6}},
	} {
		wantStored(t, name, c.file, c.want, 0)
	}
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	for name, c := range map[string]struct {
		file []byte
		want []float32
	}{
		"RGBA32F":   {dxgi(2, []float32{1000, nan, infinity, 0.5}), []float32{1000, 0, 65504, 0.5}},
		"RGBA16F":   {makeDDS(ddsHeader{Width: 1, Height: 1, PixelFlags: ddsFourCC, FourCC: [4]byte{113}}, []uint16{0xc000, 0x7e00, 0x7c00, 0x3c00}), []float32{-2, 0, 65504, 1}},
		"R16F":      {dxgi(54, uint16(0x4000)), []float32{2, 2, 2, 1}},
		"R11G11B10": {dxgi(26, uint32(15<<6|(16<<6|32)<<11|(14<<5|16)<<22)), []float32{1, 3, 0.75, 1}},
		"RGB9E5":    {dxgi(67, uint32(256|128<<9|1<<18|17<<27)), []float32{2, 1, 1.0 / 128, 1}},
		"RGB32F":    {ktx2(106, "", []float32{1, 2, 3}), []float32{1, 2, 3, 1}},
	} {
		if _, got := storedTexels(t, c.file, 0); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestKTX2Orientation(t *testing.T) {
	for ways, want := range map[string]string{"rd": "abcd", "ru": "cdab", "ld": "badc", "lu": "dcba"} {
		file := makeKTX2(ktx2Header{Format: vk.R8, Width: 2, Height: 2}, "KTXorientation\x00"+ways+"\x00", []byte("abcd"))
		pix, _ := storedTexels(t, file, 0)
		s, _ := openStored(file)
		if got := string([]byte{pix[0], pix[4], pix[8], pix[12]}); got != want || s.Plain() != (ways == "rd") {
			t.Errorf("%s gives %s, and plain is %v", ways, got, s.Plain())
		}
	}
}

func TestStoredImagesAndMipsAreFoundInAnyOrder(t *testing.T) {
	const images = 12
	var dds []byte
	levels, blocks := make([][]byte, 3), map[[2]int][]byte{}
	for i := range images {
		for level, size := range []int{16, 4, 1} {
			b := bytes.Repeat([]byte{byte(i), byte(level), 3, 4}, size)
			blocks[[2]int{i, level}], dds, levels[level] = b, append(dds, b...), append(levels[level], b...)
		}
	}
	files := [][]byte{makeDX10(4, 4, 3, dx10Header{Format: 28, Flags: dx10Cube, Layers: 2}, dds)}
	for _, scheme := range []uint32{ktx2Plain, ktx2Zstd, ktx2Zlib} {
		files = append(files, makeKTX2(ktx2Header{Format: vk.RGBA8, Width: 4, Height: 4, Layers: 2, Faces: 6, Scheme: scheme}, "", levels...))
	}
	for n, file := range files {
		s, err := openStored(file)
		if err != nil || s.Layers != 2 || s.Faces != 6 || s.Levels != 3 {
			t.Fatal(n, s, err)
		}
		for place, want := range blocks {
			if got, err := s.Blocks(place[0], place[1]); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("file %d, image and mip %v: %v, %v", n, place, got, err)
			}
		}
		if pix, _ := storedTexels(t, file, 7); !bytes.Equal(pix, blocks[[2]int{7, 0}]) {
			t.Errorf("file %d: image 7 is %v", n, pix)
		}
	}
}

func TestStoredBandsJoin(t *testing.T) {
	const width, height = 1030, 1100
	blocks := storedNoise(258 * 275 * 8)
	f, _ := vk.Lookup(vk.BC1)
	rows := slices.Collect(slices.Chunk(f.Decode(blocks, width, height).Pix, 4*width))
	slices.Reverse(rows)
	file := makeKTX2(ktx2Header{Format: vk.BC1, Width: width, Height: height, Scheme: ktx2Zstd}, "KTXorientation\x00ru\x00", blocks)
	wantStored(t, "bottom up", file, slices.Concat(rows...), 0)
}

// readAllStored reads every level of every image, and decodes each.
func readAllStored(data []byte) error {
	s, err := openStored(data)
	if s == nil || s.Width*s.Height*s.Layers > 1<<20 {
		return err
	}
	for i := range s.Layers * s.Faces {
		if s.Format.DecodeHalf != nil {
			_, err = s.DecodeHalf(i, 1)
		} else {
			_, err = s.Decode(i, 1)
		}
		for level := 0; level < s.Levels && err == nil; level++ {
			_, err = s.Blocks(i, level)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func storedSeeds() [][]byte {
	seeds := [][]byte{
		makeDX10(8, 4, 2, dx10Header{Format: 98, Layers: 2}, storedNoise(96)),
		makeDDS(ddsHeader{Width: 4, Height: 4, PixelFlags: ddsFourCC, FourCC: [4]byte([]byte("DXT1")), Caps2: ddsCube | ddsAllFaces}, storedNoise(48)),
		makeDDS(ddsHeader{Width: 3, Height: 2, PixelFlags: 0x41, Bits: 16, Red: 0xf00, Green: 0xf0, Blue: 0xf, Alpha: 0xf000}, storedNoise(12)),
	}
	for scheme, format := range map[uint32]uint32{ktx2Plain: vk.ASTC, ktx2Zstd: vk.BC6H, ktx2Zlib: vk.ETC2A} {
		h := ktx2Header{Format: format, Width: 8, Height: 3, Scheme: scheme}
		seeds = append(seeds, makeKTX2(h, "KTXswizzle\x00bgra\x00", storedNoise(32), storedNoise(16)))
	}
	return seeds
}

func TestBadStoredFilesAreExplained(t *testing.T) {
	ktx2 := func(h ktx2Header, size int) []byte { return makeKTX2(h, "", make([]byte, size)) }
	spoilt := makeKTX2(ktx2Header{Format: vk.R8, Width: 64, Scheme: ktx2Zlib}, "", storedNoise(64))
	spoilt[len(spoilt)-1]++
	for want, file := range map[string][]byte{
		"BasisLZ":      ktx2(ktx2Header{Width: 4, Scheme: ktx2BasisLZ}, 8),
		"UASTC":        ktx2(ktx2Header{Width: 4, Scheme: ktx2Zstd}, 16),
		"VkFormat 126": ktx2(ktx2Header{Format: 126, Width: 1}, 4),
		"KTX2 that abuild does not read (a volume": ktx2(ktx2Header{Format: vk.R8, Width: 1, Depth: 2}, 2),
		"limit of 32768":       ktx2(ktx2Header{Format: vk.R8, Width: 1 << 31, Height: 1 << 31}, 1),
		"limit of 2048":        ktx2(ktx2Header{Format: vk.R8, Width: 1, Layers: 1 << 30}, 1),
		"take 1073741824":      ktx2(ktx2Header{Format: vk.R8, Width: 32768, Height: 32768, Scheme: ktx2Zstd}, 1),
		"more than its texels": ktx2(ktx2Header{Format: vk.R8, Width: 2, Scheme: ktx2Zstd}, 3),
		"checksum":             spoilt,
		"not square":           ktx2(ktx2Header{Format: vk.R8, Width: 2, Faces: 6}, 12),
		"DXGI format 103":      makeDX10(1, 1, 1, dx10Header{Format: 103}, uint64(0)),
		"cut short":            makeDX10(32768, 32768, 1, dx10Header{Format: 2}, uint64(0)),
		"faces missing":        makeDDS(ddsHeader{Width: 1, Height: 1, Caps2: ddsCube | 0x400}),
		`FourCC "UYVY"`:        makeDDS(ddsHeader{Width: 1, Height: 1, PixelFlags: ddsFourCC, FourCC: [4]byte([]byte("UYVY"))}),
		"DDS that abuild does not read (a volume": makeDDS(ddsHeader{Width: 1, Height: 1, Depth: 2, Caps2: ddsVolume, Bits: 8, Red: 255}, uint16(0)),
	} {
		if err := readAllStored(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, file := range storedSeeds() {
		if err := readAllStored(file); err != nil {
			t.Fatal(err)
		}
		for size := 12; size < len(file); size += 5 {
			if err := readAllStored(file[:size]); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%d bytes of %.4q: %v", size, file, err)
			}
		}
	}
}

func FuzzStored(f *testing.F) {
	for _, seed := range storedSeeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		err := readAllStored(data)
		if _, ok := errors.AsType[*cook.Problem](err); err != nil && !ok {
			t.Fatalf("not a problem with the input: %v", err)
		}
	})
}
