//go:build linux

package main

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/bench/internal/harness"
)

func (b bench) memory() {
	fmt.Println("peak memory over the decoded size (goal: at most 3)")
	fmt.Printf("%-48s %6s %6s\n", "", "cook", "build")
	for _, source := range []struct {
		name              string
		side, sampleBytes int
		interlaced        bool
	}{
		{"8192 8-bit", 8192, 1, false},
		{"8192 16-bit interlaced", 8192, 2, true},
		{"8190 8-bit", 8190, 1, false}, // BC stretches it
	} {
		written := false
		for _, c := range [][2]string{{"rgba8", "8192"}, {"rgba8", "8000"}, {"bc3", "8192"}} {
			name := fmt.Sprintf("memory %s, %s up to %s", source.name, c[0], c[1])
			if !b.wanted(name) {
				continue
			}
			if !written {
				writeCutOut(filepath.Join(b.dir, "large.png"), source.side, source.sampleBytes, source.interlaced)
				written = true
			}
			cook := b.abuild("cook", "texture", "large.png", "-o", "out.ktx2", "--format", c[0], "--max-size", c[1])
			rule := fmt.Sprintf(`texture(name = "large", src = "large.png", format = %q, max_size = %s)`, c[0], c[1])
			harness.Check(os.WriteFile(filepath.Join(b.dir, "ASSETS"), []byte(rule), 0o666))
			harness.Check(os.WriteFile(filepath.Join(b.dir, "abuild.toml"), nil, 0o666))
			build := b.abuild("//:large")
			over := func(u harness.Cost) string {
				times := u.Peak / float64(4*source.side*source.side)
				return ratio(times, times <= 3)
			}
			fmt.Printf("%-48s %s %s\n", name, over(cook), over(build))
		}
	}
}

// chunks writes each piece as a chunk of a PNG.
type chunks struct {
	file *os.File
	name string
}

func (c chunks) Write(p []byte) (int, error) {
	chunk := append(append(binary.BigEndian.AppendUint32(nil, uint32(len(p))), c.name...), p...)
	_, err := c.file.Write(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])))
	return len(p), err
}

// writeCutOut writes a PNG a row at a time. Its lower half has holes, so a cook
// learns late that alpha is used.
func writeCutOut(path string, side, sampleBytes int, interlaced bool) {
	file := harness.Must(os.Create(path))
	defer file.Close()
	header := append(binary.BigEndian.AppendUint64(nil, uint64(side)<<32|uint64(side)), byte(8*sampleBytes), 6, 0, 0, 0)
	passes := [][4]int{{0, 0, 1, 1}} // left, top, and the steps across and down
	if interlaced {
		header[12] = 1
		passes = [][4]int{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}
	}
	harness.Must(file.WriteString("\x89PNG\r\n\x1a\n"))
	harness.Must(chunks{file, "IHDR"}.Write(header))
	data := bufio.NewWriterSize(chunks{file, "IDAT"}, 1<<20)
	z := harness.Must(zlib.NewWriterLevel(data, zlib.BestSpeed))
	var row []byte
	for _, pass := range passes {
		for y := pass[1]; y < side; y += pass[3] {
			row = append(row[:0], 0)
			for x := pass[0]; x < side; x += pass[2] {
				for _, v := range [...]int{x, y, x ^ y, 255 * (1 - (2*y/side)&(x>>6)&(y>>6))} {
					row = append(row, byte(v), byte(v))[:len(row)+sampleBytes]
				}
			}
			harness.Must(z.Write(row))
		}
	}
	harness.Check(z.Close())
	harness.Check(data.Flush())
	harness.Must(chunks{file, "IEND"}.Write(nil))
}
