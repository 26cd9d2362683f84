package cooked

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/schema/wire"
)

func fullSample() *Sample {
	s := DefaultSample()
	s.Links[1] = 3
	s.Rows = [][]int16{{-1, 2}, nil, {3}}
	s.Switches = [][2]bool{{false, true}, {true, true}}
	s.Maybe = new(uint32(7))
	tree := &SampleTree{Label: "root", Children: []SampleTree{{Label: "leaf"}}}
	s.Shapes = []SampleShape{{Radius: new(2.5)}, {}, {Name: new("é")}, {Tree: &tree}, {Pair: &[2]uint8{8, 9}}}
	s.Vertices = BulkOf([]SampleVertex{{Position: [3]float32{1, 2, float32(math.Inf(1))}, Bone: 0x102, Weights: [2]uint8{3, 4}, Id: 5}})
	s.Levels = []SampleLevel{{Data: BulkOf([]byte("large level"))}, {Data: BulkOf([]byte("small"))}}
	s.State.Tags = []string{"a", ""}
	s.Note = "soon gone"
	s.Stream = BulkOf([][3]uint16{{1, 2, 0x304}})
	return &s
}

func marshal(t testing.TB, a Asset, order Order) []byte {
	t.Helper()
	data, err := Marshal(a, order)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestEitherOrderReadsBackAndDumps(t *testing.T) {
	want, err := os.ReadFile("testdata/sample.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, order := range []Order{Little, Big} {
		// An odd address makes the reader copy what it could otherwise share.
		for shift := range 2 {
			data := append(make([]byte, shift), marshal(t, fullSample(), order)...)[shift:]
			if got, err := ReadSample(data); err != nil || !reflect.DeepEqual(got, fullSample()) {
				t.Errorf("big-endian %v: got %+v, %v", order, got, err)
			}
			var dump strings.Builder
			if err := wire.Dump(&dump, data, kindOfSample.schema()); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), dump.String()); diff != "" {
				t.Error(diff)
			}
		}
	}
}

// The expected bytes follow docs/schema.md, and use none of the writer's code.
func TestBytesAreAsDocumented(t *testing.T) {
	for order, o := range map[Order]binary.AppendByteOrder{Little: binary.LittleEndian, Big: binary.BigEndian} {
		s := fullSample()
		s.Levels[0].Data = BulkOf(bytes.Repeat([]byte("large level"), 20000))
		data := marshal(t, s, order)

		var hashes []byte
		for block := range slices.Chunk(data[24:], 65536) {
			hashes = binary.LittleEndian.AppendUint64(hashes, xxh3.Hash(block))
		}
		header := o.AppendUint32(o.AppendUint32(nil, 'T'|'E'<<8|'S'<<16|'T'<<24), 2)
		header = o.AppendUint16(o.AppendUint16(header, map[Order]uint16{Big: 1}[order]), 0)
		header = o.AppendUint64(o.AppendUint32(header, uint32(len(data)-24)), xxh3.Hash(hashes))
		if !bytes.Equal(data[:24], header) {
			t.Errorf("header is %x, want %x", data[:24], header)
		}

		pad := func(b []byte) []byte { return append(b, make([]byte, -len(b)&15)...) }
		temporary := slices.Concat(pad([]byte("soon gone\x00")), pad([]byte("small")), pad(s.Levels[0].Data.Items))
		temporary = o.AppendUint16(o.AppendUint16(o.AppendUint16(temporary, 1), 2), 0x304)
		start := len(data) - len(temporary)
		row := o.AppendUint32(o.AppendUint32(nil, uint32(start)), uint32(len(temporary)))
		if start%16 != 0 || !bytes.Equal(data[40:48], row) || !bytes.Equal(data[start:], temporary) {
			t.Errorf("the temporary section is not as documented; its row is %x, want %x", data[40:48], row)
		}

		vertex := o.AppendUint32(o.AppendUint32(o.AppendUint32(nil, 0x3f800000), 0x40000000), 0x7f800000)
		if at := bytes.Index(data, o.AppendUint64(append(o.AppendUint16(vertex, 0x102), 3, 4), 5)); at < 0 || at%16 != 0 {
			t.Errorf("the vertex is at %d", at)
		}
	}
}

func TestStreamingGivesTheSameBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	items := make([][3]uint16, 400_000)
	for i := range items {
		items[i] = [3]uint16{uint16(i), uint16(r.Uint32()), 1}
	}
	for _, order := range []Order{Little, Big} {
		s := fullSample()
		s.Stream = BulkOf(items)
		want := marshal(t, s, order)

		// The output starts dirty, to show that padding is written too.
		var out cook.Buffer
		_, _ = out.WriteAt(bytes.Repeat([]byte{0xff}, len(want)), 0)
		s.Stream = Reserve[[3]uint16](int64(len(items)))
		w, err := Begin(&out, s, order)
		if err != nil {
			t.Fatal(err)
		}
		var group errgroup.Group
		for end := len(items); end > 0; {
			from, to := max(0, end-1-r.IntN(1<<r.IntN(17))), end
			group.Go(func() error {
				_, err := s.Stream.WriteAt(items[from:to], int64(from))
				return err
			})
			end = from
		}
		if err := errors.Join(group.Wait(), w.Close()); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(out.Bytes(), want) {
			t.Errorf("big-endian %v: the streamed bytes differ", order)
		}
	}
}

// counter is an output that keeps nothing.
type counter struct{ written int64 }

func (c *counter) WriteAt(p []byte, _ int64) (int, error) {
	c.written += int64(len(p))
	return len(p), nil
}

func TestBulkDataIsNotCopied(t *testing.T) {
	s := fullSample()
	s.Stream = BulkOf(make([][3]uint16, 8<<20))
	for _, order := range []Order{Little, Big} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := Write(&counter{}, s, order); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		if n := after.TotalAlloc - before.TotalAlloc; n > 8<<20 {
			t.Errorf("writing 48 MiB allocated %d bytes", n)
		}
	}
}

func TestMisuseOfReservedDataIsAnError(t *testing.T) {
	s := fullSample()
	data := &s.Levels[0].Data
	*data = Reserve[byte](4)
	_, err := data.WriteAt([]byte("x"), 0)
	wantError(t, err, "before Begin")
	w, err := Begin(&counter{}, s, Little)
	if err != nil {
		t.Fatal(err)
	}
	_, err = data.WriteAt([]byte("abc"), 2)
	wantError(t, err, "3 items at 2 are outside the 4 reserved")
	if _, err = data.WriteAt([]byte("abc"), 0); err != nil {
		t.Fatal(err)
	}
	wantError(t, w.Close(), "1 reserved bytes were never written")
	_, err = data.WriteAt([]byte("abc"), 0)
	wantError(t, err, "written twice")
}

func deepTree(depth int) *SampleTree {
	tree := SampleTree{}
	for range depth {
		tree = SampleTree{Children: []SampleTree{tree}}
	}
	return &tree
}

func TestInvalidValuesAreNotWritten(t *testing.T) {
	for want, spoil := range map[string]func(*Sample){
		"big: 0 is not from -9223372036854775808 to -1": func(s *Sample) { s.Big = 0 },
		"class: \"NaN\" is not from 0 to 0.1":           func(s *Sample) { s.Class = float32(math.NaN()) },
		"grid[1][0]: 10 is not from 0 to 9":             func(s *Sample) { s.Grid[1][0] = 10 },
		"color: 2 is not a value of SampleColor":        func(s *Sample) { s.Color = 2 },
		"bits: 2 is not a value of SampleBits":          func(s *Sample) { s.Bits = 2 },
		"shapes[0]: has both radius and name":           func(s *Sample) { s.Shapes[0].Name = new("") },
		`state.tags[1]: "\x00" is not UTF-8 text`:       func(s *Sample) { s.State.Tags[1] = "\x00" },
		"lies more than 64 pointers deep":               func(s *Sample) { *s.Shapes[3].Tree = deepTree(63) },
		"stream: a cooked asset must be under 4 GiB":    func(s *Sample) { s.Stream = Reserve[[3]uint16](1 << 62) },
		"bytes, and a cooked asset must be under 4 GiB": func(s *Sample) { s.Stream = Reserve[[3]uint16](1<<32/6 - 50) },
	} {
		s, out := fullSample(), &counter{}
		spoil(s)
		err := Write(out, s, Little)
		wantError(t, err, want)
		if out.written != 0 || errors.Is(err, ErrTooLarge) != strings.Contains(want, "GiB") {
			t.Errorf("%v: wrote %d bytes", err, out.written)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	offsets := map[string]int{}
	for _, f := range kindOfSample.schema().Fields {
		offsets[f.Name] = 48 + f.Offset
	}
	for _, c := range []struct {
		at    int
		value uint32
		want  string
	}{
		{0, 0x58455441, `not a cooked sample: its magic is "ATEX", not "TEST"`},
		{4, 3, "this sample is version 3, newer than version 2"},
		{4, 1, "this sample is version 1, older than version 2"},
		{8, 2, "flags that this abuild does not know"},
		{12, 9, "its header gives 33 bytes"},
		{44, 1 << 31, "its temporary section is out of place"},
		{offsets["on"], 2, "on: 2 is not a bool"},
		{offsets["rows"], 4, "rows: does not point forward"},
		{offsets["rows"], 201, "rows: is misaligned"},
		{offsets["rows"] + 4, 1 << 31, "rows: runs past the end of the static section"},
		{offsets["rows"] + 4, 0, "rows: is empty but has an offset"},
		{offsets["title"] + 4, 1, "title: does not end in a NUL"},
		{offsets["maybe"] + 4, 2, "maybe: has a count of 2"},
		{offsets["state"], 64, "state: runs past the end of the dynamic section"},
	} {
		data := marshal(t, fullSample(), Little)
		binary.LittleEndian.PutUint32(data[c.at:], c.value)
		_, err := ReadSample(data)
		wantError(t, err, c.want)
	}
}

// sharedTargets is a sample whose tree has 2^40 paths in a few hundred bytes.
func sharedTargets(t testing.TB) []byte {
	tree := SampleTree{}
	for range 40 {
		tree = SampleTree{Children: []SampleTree{tree, {}}}
	}
	s := DefaultSample()
	s.Shapes = []SampleShape{{Tree: new(&tree)}}
	data := marshal(t, &s, Little)
	// Each pair's first node points 24 bytes on, at the next pair. The second
	// node is made to point there too.
	first := []byte{24, 0, 0, 0, 2, 0, 0, 0}
	return bytes.ReplaceAll(data, slices.Concat(first, make([]byte, 16)), slices.Concat(first, make([]byte, 8), []byte{8}, first[1:]))
}

func TestValidationEndsWhereTargetsAreShared(t *testing.T) {
	_, err := ReadSample(sharedTargets(t))
	wantError(t, err, "overlaps other data")
}

// What any reader accepts, it reads and dumps without a panic.
func FuzzRead(f *testing.F) {
	f.Add(marshal(f, fullSample(), Little))
	f.Add(marshal(f, fullSample(), Big))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := ReadSample(data)
		if dumped := wire.Dump(io.Discard, data, kindOfSample.schema()); (err == nil) != (dumped == nil) {
			t.Errorf("reading gave %v, and dumping %v", err, dumped)
		}
	})
}

func BenchmarkWriteBulk(b *testing.B) {
	s := fullSample()
	s.Stream = BulkOf(make([][3]uint16, 8<<20))
	for name, order := range map[string]Order{"little": Little, "big": Big} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(48 << 20)
			for b.Loop() {
				if err := Write(&counter{}, s, order); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
