package chunked

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os/exec"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/testenv"
)

var programs = map[Method]string{LZ4: "lz4", Zstd: "zstd"}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

// prose repeats a few words in no order.
func prose(n int) []byte {
	words := []string{"bark ", "leaf ", "stone ", "river ", "moss ", "a ", "the ", "forest\n"}
	var b []byte
	for _, r := range noise(n/2 + 1) {
		b = append(b, words[r%8]...)
	}
	return b[:n]
}

func section(b []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b)))
}

func compressed(t testing.TB, plain []byte, m Method, threads, limit int) []byte {
	t.Helper()
	var out cook.Buffer
	n, err := write(&out, section(plain), m, threads, limit)
	if err != nil || int(n) != len(out.Bytes()) {
		t.Fatalf("wrote %d bytes, and returned %d, %v", len(out.Bytes()), n, err)
	}
	return out.Bytes()
}

func inputs() map[string][]byte {
	return map[string][]byte{
		"short":            prose(1000),
		"one chunk":        prose(ChunkSize),
		"one byte more":    prose(ChunkSize + 1),
		"saving at first":  append(prose(2*ChunkSize), noise(17*ChunkSize)...),
		"saving at last":   append(noise(17*ChunkSize), prose(2*ChunkSize+77)...),
		"saving by halves": bytes.Repeat(append(noise(ChunkSize), prose(ChunkSize/2)...), 6),
	}
}

func TestSameBytesForAnyThreadsAndMemory(t *testing.T) {
	for name, plain := range inputs() {
		for m, program := range programs {
			stored := compressed(t, plain, m, 1, holdLimit)
			if !bytes.Equal(stored, compressed(t, plain, m, 3, holdLimit)) || !bytes.Equal(stored, compressed(t, plain, m, 1, 0)) {
				t.Errorf("%s, %s: the bytes differ", name, program)
			}
			var back bytes.Buffer
			if err := Decode(&back, section(stored), m, int64(len(plain))); err != nil || !bytes.Equal(back.Bytes(), plain) {
				t.Errorf("%s, %s: no round trip: %v", name, program, err)
			}
		}
	}
}

func TestStockProgramsReadTheWholeAndEachChunk(t *testing.T) {
	plain := append(append(prose(ChunkSize), noise(ChunkSize)...), prose(ChunkSize+5)...)
	for m, name := range programs {
		program := testenv.Program(t, name)
		check := func(stored, want []byte) {
			cmd := exec.Command(program, "-d", "-c")
			cmd.Stdin = bytes.NewReader(stored)
			if got, err := cmd.Output(); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s gave %d bytes for %d: %v", name, len(got), len(want), err)
			}
		}
		stored := compressed(t, plain, m, 2, holdLimit)
		check(stored, plain)
		start := uint64(16 + 8*4)
		for i := range 4 {
			end := le.Uint64(stored[16+8*i:])
			check(stored[start:end], plain[i*ChunkSize:min((i+1)*ChunkSize, len(plain))])
			start = end
		}
	}
}

func TestSavingUnderFivePercentWritesNothing(t *testing.T) {
	const size = 10 * ChunkSize
	zeroed := func(percent float64) []byte {
		b := noise(size)
		clear(b[:int(size*percent/100)])
		return b
	}
	for m, name := range programs {
		for _, plain := range [][]byte{nil, {1}, prose(20), noise(1000), zeroed(0), zeroed(4.9)} {
			if stored := compressed(t, plain, m, 1, ChunkSize); stored != nil {
				t.Errorf("%s stored %d bytes in %d", name, len(plain), len(stored))
			}
		}
		if stored := compressed(t, zeroed(5.2), m, 1, ChunkSize); stored == nil || len(stored) > size*95/100 {
			t.Errorf("%s stored %d bytes in %d", name, size, len(stored))
		}
	}
}

func TestAnInputThatShrinksIsAnError(t *testing.T) {
	_, err := Write(&cook.Buffer{}, io.NewSectionReader(bytes.NewReader(prose(500)), 0, 1000), Zstd, 1)
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestDecodeRefusesAnotherSize(t *testing.T) {
	for m, name := range programs {
		stored := compressed(t, prose(1000), m, 1, holdLimit)
		for _, size := range []int64{-1, 0, 999, 1001, 1 << 50} {
			if Decode(io.Discard, section(stored), m, size) == nil {
				t.Errorf("%s gave %d bytes", name, size)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(compressed(f, prose(400), LZ4, 1, holdLimit), true, int64(400))
	f.Add(compressed(f, prose(400), Zstd, 1, holdLimit), false, int64(400))
	f.Fuzz(func(t *testing.T, stored []byte, isLZ4 bool, size int64) {
		m := Zstd
		if isLZ4 {
			m = LZ4
		}
		var b bytes.Buffer
		if err := Decode(&b, section(stored), m, size); err == nil && int64(b.Len()) != size {
			t.Errorf("got %d bytes, want %d", b.Len(), size)
		}
	})
}
