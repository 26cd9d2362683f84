package inflate

import (
	"bytes"
	"compress/flate"
	"errors"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"testing"

	peer "github.com/klauspost/compress/flate"

	"github.com/abuild/abuild/internal/codec"
)

// sample has literals of every code length, and matches near and far.
func sample(random *rand.Rand, size int) []byte {
	data := []byte{0}
	for len(data) < size {
		for range random.IntN(40) {
			data = append(data, byte(random.ExpFloat64()*random.ExpFloat64()*6))
		}
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func deflate(data []byte, level int) []byte {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, level)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

// inflate decodes up to limit bytes, step at a time, and fails if it writes past a
// buffer's end.
func inflate(t *testing.T, d *Decoder, step, limit int) (out []byte, err error) {
	const guard = "a guard that is longer than any vector"
	for len(out) < limit {
		history := out[max(len(out)-Window, 0):]
		buf := append(append(bytes.Clone(history), make([]byte, step)...), guard...)
		end, err := d.Fill(buf[:len(history)+step], len(history))
		if !bytes.HasSuffix(buf, []byte(guard)) {
			t.Fatal("wrote past the buffer")
		}
		if out = append(out, buf[len(history):end]...); err != nil || end < len(history)+step {
			return out, err
		}
	}
	return out, nil
}

func bothWays(do func()) {
	defer func(was bool) { codec.Vector = was }(codec.Vector)
	do()
	codec.Vector = false
	do()
}

func TestRoundTrip(t *testing.T) {
	bothWays(func() {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 90 {
			data := sample(random, random.IntN(1<<(1+i%18)))
			level := []int{flate.HuffmanOnly, 0, 1, 6, 9}[i%5]
			d := NewDecoder(bytes.NewReader(append(deflate(data, level), "trailer"...)), 1<<random.IntN(17))
			got, err := inflate(t, d, 1+len(data)/(1+random.IntN(9)), 1<<30)
			trailer := make([]byte, 7)
			if err = errors.Join(err, d.ReadBytes(trailer)); err != nil || !bytes.Equal(got, data) || string(trailer) != "trailer" {
				t.Fatalf("%d bytes at level %d gave %d, then %q: %v", len(data), level, len(got), trailer, err)
			}
			if sum := AdlerOfNothing.Add(data[:len(data)/3]).Add(data[len(data)/3:]); uint32(sum) != adler32.Checksum(data) {
				t.Fatalf("the checksum of %d bytes is wrong", len(data))
			}
		}
		if full := bytes.Repeat([]byte{255}, 1<<20); uint32(AdlerOfNothing.Add(full)) != adler32.Checksum(full) {
			t.Error("the checksum overflows")
		}
	})
}

func TestTruncation(t *testing.T) {
	whole := deflate(sample(rand.New(rand.NewPCG(3, 4)), 4000), 6)
	for n := range len(whole) {
		if _, err := inflate(t, NewDecoder(bytes.NewReader(whole[:n]), 256), 5000, 5000); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("%d of %d bytes: %v", n, len(whole), err)
		}
	}
}

func FuzzAgreesWithFlate(f *testing.F) {
	for i, level := range []int{flate.HuffmanOnly, 0, 1, 9, 9} {
		f.Add(deflate(sample(rand.New(rand.NewPCG(5, 6)), 3000>>(i/4*6)), level))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 1 << 16
		want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(data)), limit))
		bothWays(func() {
			got, err := inflate(t, NewDecoder(bytes.NewReader(data), 1<<10), limit/4, limit)
			// compress/flate asks for more input than the last code may need.
			if errors.Is(wantErr, io.ErrUnexpectedEOF) && bytes.HasPrefix(got, want) {
				return
			}
			if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
				t.Fatalf("got %d bytes and %v, want %d and %v", len(got), err, len(want), wantErr)
			}
		})
	})
}

func BenchmarkInflate(b *testing.B) {
	out := sample(rand.New(rand.NewPCG(7, 8)), 4<<20)
	in := deflate(out, 6)
	for name, decode := range map[string]func() (int, error){
		"ours":      func() (int, error) { return NewDecoder(bytes.NewReader(in), 1<<16).Fill(out, 0) },
		"klauspost": func() (int, error) { return io.ReadFull(peer.NewReader(bytes.NewReader(in)), out) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(out)))
			for b.Loop() {
				if _, err := decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
