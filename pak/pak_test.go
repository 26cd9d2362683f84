package pak

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/abuild/abuild/internal/testenv"
)

// sample is what the paks in testdata hold.
func sample() ([]Entry, [][]byte) {
	return []Entry{
			{Name: "levels/a.gltf", Type: "scene", References: []Reference{
				{Name: "levels/a.gltf#mesh/x"}, {Name: "text/lz4.txt", Mode: Lazy}, {Name: "levels/next.gltf", Mode: External},
			}},
			{Name: "levels/a.gltf#mesh/x", Type: "part", References: []Reference{{Name: "levels/a.gltf"}}},
			{Name: "text/copy.txt", Type: "raw"},
			{Name: "text/empty.txt", Type: "raw"},
			{Name: "text/hello.txt", Type: "raw", GUID: GUID{0: 0x01, 15: 0xef}},
			{Name: "text/lz4.txt", Type: "raw", Compression: LZ4},
			{Name: "text/zstd é.txt", Type: "raw", Compression: Zstd},
		}, [][]byte{
			[]byte("scene\n"), []byte("part\n"), []byte("hello\n"), {}, []byte("hello\n"),
			bytes.Repeat([]byte("lz4\n"), 100), bytes.Repeat([]byte("zstd\n"), 100),
		}
}

// keptPaks were written by the first release. They are never written again.
var keptPaks = map[string]Options{
	"v1_little.pak":   {Platform: "android", Alignment: 16, PageSize: 16384},
	"v1_big.pak":      {Platform: "console", Alignment: 64, BigEndian: true, Bases: []string{"common/common.pak"}},
	"v1_stripped.pak": {Platform: "web", Alignment: 4, StripNames: true},
}

type fataler interface {
	Helper()
	Fatal(...any)
}

func must[T any](v T, err error) func(fataler) T {
	return func(t fataler) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func written(o Options, entries []Entry, payloads [][]byte) ([]byte, error) {
	var b bytes.Buffer
	err := Write(&b, o, entries, payloads)
	return b.Bytes(), err
}

func opened(file []byte) (*Reader, error) { return NewReader(bytes.NewReader(file), int64(len(file))) }

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// checkHolds requires a pak to give back what it was written from.
func checkHolds(t *testing.T, fail fataler, file []byte, o Options, entries []Entry, payloads [][]byte) {
	r := must(opened(file))(fail)
	if err := r.Verify(t.Context()); err != nil || r.Len() != len(entries) {
		fail.Fatal(r.Len(), err)
	}
	if diff := cmp.Diff(o, must(r.Options())(fail), cmpopts.EquateEmpty()); diff != "" {
		fail.Fatal(diff)
	}
	for i, want := range entries {
		got := must(r.Find(IDOf(want.Name)))(fail)
		if want.GUID == (GUID{}) {
			want.GUID = GUIDOf(want.Name)
		}
		if diff := cmp.Diff(got, must(r.FindGUID(want.GUID))(fail)); diff != "" {
			fail.Fatal(diff)
		}
		want.ID, want.Size, want.References = IDOf(want.Name), int64(len(payloads[i])), slices.Clone(want.References)
		for k := range want.References {
			if want.References[k].ID = IDOf(want.References[k].Name); o.StripNames {
				want.References[k].Name = ""
			}
		}
		if o.StripNames {
			want.Name = ""
		}
		if got.Compression == None && len(payloads[i]) < 400 {
			want.Compression = None
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(want, "Offset", "StoredSize", "Checksum")); diff != "" {
			fail.Fatal(diff)
		}
		var b bytes.Buffer
		if err := r.Copy(t.Context(), &b, got); err != nil || !bytes.Equal(b.Bytes(), payloads[i]) {
			fail.Fatal(got, "has other bytes", err)
		}
		paged := o.PageSize != 0 && got.Compression == None && got.Size >= 65536
		if got.Offset%int64(o.Alignment) != 0 || paged && got.Offset%int64(o.PageSize) != 0 {
			fail.Fatal(got, "is misaligned at", got.Offset)
		}
	}
	if _, err := r.Find(IDOf("absent")); !errors.Is(err, ErrNotFound) {
		fail.Fatal(err)
	}
	if _, err := r.FindGUID(GUIDOf("absent")); !errors.Is(err, ErrNotFound) {
		fail.Fatal(err)
	}
}

// Verify lays a pak out again, so this also holds the writer to version 1.
func TestKeptPaksStillRead(t *testing.T) {
	entries, payloads := sample()
	for name, o := range keptPaks {
		checkHolds(t, t, must(os.ReadFile(filepath.Join("testdata", name)))(t), o, entries, payloads)
	}
}

func TestRoundTripInAnyOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		o := Options{
			Platform:   rapid.SampledFrom([]string{"", "android"}).Draw(rt, "platform"),
			BigEndian:  rapid.Bool().Draw(rt, "big"),
			StripNames: rapid.Bool().Draw(rt, "strip"),
			Alignment:  rapid.SampledFrom([]int{1, 16, 256, 32768}).Draw(rt, "alignment"),
			PageSize:   rapid.SampledFrom([]int{0, 4096, 16384}).Draw(rt, "page"),
			Bases:      rapid.SliceOfN(rapid.Just("base.pak"), 0, 2).Draw(rt, "bases"),
		}
		// Long names make runs cross the index's pages.
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-cé森/#]{1,4}(x{900})?`), 0, 40, rapid.ID).Draw(rt, "names")
		var entries []Entry
		var payloads [][]byte
		for _, name := range names {
			e := Entry{Name: name, Type: rapid.StringMatching(`[a-c]`).Draw(rt, "type"), Compression: Compression(rapid.IntRange(0, 2).Draw(rt, "as"))}
			for _, to := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 3).Draw(rt, "references") {
				ref := Reference{Name: to, Mode: Mode(rapid.IntRange(0, 2).Draw(rt, "mode"))}
				if ref.Mode == External {
					ref.Name += "!"
				}
				e.References = append(e.References, ref)
			}
			entries = append(entries, e)
			payloads = append(payloads, bytes.Repeat([]byte(e.Type), rapid.SampledFrom([]int{0, 1, 17, 500, 65535, 65536}).Draw(rt, "size")))
		}
		file := must(written(o, entries, payloads))(rt)
		checkHolds(t, rt, file, o, entries, payloads)
		slices.Reverse(entries)
		slices.Reverse(payloads)
		if !bytes.Equal(file, must(written(o, entries, payloads))(rt)) {
			rt.Fatal("the order of the entries changed the pak")
		}
	})
}

func TestIdentity(t *testing.T) {
	for _, name := range []string{"", "levels/sky.png", "森.png#normal"} {
		h := fnv.New64a()
		h.Write([]byte(name))
		if got, want := IDOf(name).String(), fmt.Sprintf("%016x", h.Sum64()); got != want {
			t.Errorf("ID of %q: got %s, want %s", name, got, want)
		}
	}
	g := must(ParseGUID("0123456789ABCDEF0123456789abcdef"))(t)
	if g[0] != 0x01 || g.String() != "0123456789abcdef0123456789abcdef" {
		t.Errorf("got %s", g)
	}
	for _, bad := range []string{"", "0123", strings.Repeat("g", 32), strings.Repeat("0", 34)} {
		_, err := ParseGUID(bad)
		wantError(t, err, "32 hex digits")
	}
}

func TestChecksumsAreThoseOfXXHSum(t *testing.T) {
	xxhsum := testenv.Program(t, "xxhsum")
	file := must(os.ReadFile("testdata/v1_little.pak"))(t)
	e := must(must(opened(file))(t).Find(IDOf("text/lz4.txt")))(t)
	g := GUIDOf("props/tree.gltf")
	for input, got := range map[string]GUID{
		"props/tree.gltf":                              g,
		string(g[:]) + "#mesh/Trunk":                   g.Part("mesh/Trunk"),
		string(file[:176]):                             GUID(file[176:]),
		string(file[e.Offset : e.Offset+e.StoredSize]): e.Checksum,
	} {
		cmd := exec.Command(xxhsum, "-H2")
		cmd.Stdin = strings.NewReader(input)
		if want := string(must(cmd.Output())(t)); !strings.HasPrefix(want, got.String()) {
			t.Errorf("%q: got %s, want %s", input, got, want)
		}
	}
}

func named(name string, references ...Reference) Entry {
	return Entry{Name: name, GUID: GUIDOf(name), Type: "raw", References: references}
}

func TestLayRefuses(t *testing.T) {
	const twin1, twin2 = "8yn0iYCKYHlIj4-BwPqk", "GReLUrM4wMqfg9yzV3KQ" // one FNV-1a
	copied := Entry{Name: "b", GUID: GUIDOf("a"), Type: "raw"}
	for want, c := range map[string]struct {
		o                Options
		entries, inBases []Entry
	}{
		twin1 + " and " + twin2 + " have the same ID":             {entries: []Entry{named(twin2), named(twin1)}},
		twin1 + " and " + twin2 + " (in a base) have the same ID": {entries: []Entry{named(twin1)}, inBases: []Entry{named(twin2)}},
		twin2 + " and " + twin1 + " have the same ID":             {entries: []Entry{named(twin2, Reference{Name: twin1, Mode: External})}},

		"Sky.png and sky.png differ only in case":           {entries: []Entry{named("sky.png"), named("Sky.png")}},
		"É and é (in a base) differ only in case":           {entries: []Entry{named("É")}, inBases: []Entry{named("é")}},
		"a and b have the same GUID":                        {entries: []Entry{copied, named("a")}},
		"b and af63dc4c8601ec8c (in a base) have the same":  {entries: []Entry{copied}, inBases: []Entry{{ID: IDOf("a"), GUID: GUIDOf("a")}}},
		"a (in a base) and b (in a base) have the same":     {inBases: []Entry{named("a"), copied}},
		"two assets are named a":                            {entries: []Entry{named("a"), named("a")}},
		"a refers to b, which is in neither the pak nor a ": {entries: []Entry{named("a", Reference{Name: "b", Mode: Lazy})}},
		"has no name":                 {entries: []Entry{named("")}},
		`"a\x00" cannot name`:         {entries: []Entry{named("a\x00")}},
		`"\xff" cannot name`:          {entries: []Entry{named("\xff")}},
		`cannot have the type ""`:     {entries: []Entry{{Name: "a"}}},
		"cannot hold 2 bytes in 1":    {entries: []Entry{{Name: "a", Type: "raw", Size: 2, StoredSize: 1}}},
		"an alignment of 24":          {o: Options{Alignment: 24}},
		"an alignment of 2097152":     {o: Options{Alignment: 2 << 20}},
		"cannot have a page size of ": {o: Options{PageSize: -1}},
	} {
		_, err := Lay(c.o, c.entries, c.inBases)
		wantError(t, err, want)
	}
}

func TestLayWithBases(t *testing.T) {
	stripped := Entry{ID: IDOf("hidden"), GUID: GUIDOf("hidden")}
	entries := []Entry{named("kir", Reference{Name: "shared"}, Reference{Name: "hidden"}), named("kır")}
	// A base that two others rest on comes twice.
	l := must(Lay(Options{Bases: []string{"a.pak"}}, entries, []Entry{named("shared"), stripped, named("shared"), named("hidden")}))(t)
	e := must(must(NewReader(bytes.NewReader(l.Head), l.Size))(t).Entries())(t)[0]
	if got := fmt.Sprint(e.References); got != "[shared hidden]" {
		t.Errorf("got references %s", got)
	}
}

func TestEqualPayloadsAreStoredOnce(t *testing.T) {
	payload := []byte("the same bytes")
	file := must(written(Options{Alignment: 1 << 20}, []Entry{named("a"), named("b"), named("c")}, [][]byte{payload, {1}, payload}))(t)
	if bytes.Count(file, payload) != 1 || len(file) != 2<<20+1 {
		t.Errorf("%d copies in %d bytes", bytes.Count(file, payload), len(file))
	}
}

func TestStrippingLeavesNoName(t *testing.T) {
	entries, payloads := sample()
	if file := must(written(Options{StripNames: true}, entries, payloads))(t); bytes.Contains(file, []byte("levels")) || bytes.Contains(file, []byte(".txt")) {
		t.Errorf("a name is left in %q", file)
	}
}

func many(n int) []Entry {
	entries := make([]Entry, n)
	for i := range entries {
		e := named(fmt.Sprintf("levels/area%d/texture%d.png", i%997, i))
		e.Size, e.StoredSize, e.Checksum = 100, 100, e.GUID
		if i > 0 {
			e.References = []Reference{{Name: entries[i/2].Name}}
		}
		entries[i] = e
	}
	return entries
}

func TestAnEditChangesOneRowAndTheOffsets(t *testing.T) {
	entries := many(1000)
	before := must(Lay(Options{}, entries, nil))(t)
	e := &entries[1]
	e.Size, e.StoredSize, e.Checksum = 5000, 5000, [16]byte{}
	after := must(Lay(Options{}, entries, nil))(t)
	s := must(parseHeader(after.Head, after.Size))(t).sections
	rows := map[int64]bool{}
	for i := int64(headerSize); i < s().pageSums.start; i++ {
		if before.Head[i] != after.Head[i] && (i < s().offsets.start || i >= s().idSlots.start) {
			rows[(i-s().rows.start)/rowSize] = true
		}
	}
	if len(rows) != 1 {
		t.Errorf("these rows changed: %v", rows)
	}
}

type countingReader struct {
	*bytes.Reader
	n int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.n += len(p)
	return c.Reader.ReadAt(p, offset)
}

func TestOpeningAndFindingReadLittle(t *testing.T) {
	entries := many(50_000)
	l := must(Lay(Options{}, entries, nil))(t)
	file := &countingReader{Reader: bytes.NewReader(l.Head)}
	r := must(NewReader(file, l.Size))(t)
	if file.n != 192 {
		t.Errorf("opening read %d bytes", file.n)
	}
	e := must(r.Find(IDOf(entries[777].Name)))(t)
	if e.Offset != l.Offsets[777] || file.n > 20*4096 {
		t.Errorf("found %+v by reading %d of %d bytes", e, file.n, len(l.Head))
	}
}

func TestEntriesPast4GiB(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files are not sparse by default")
	}
	entries := []Entry{named("a"), named("b"), named("c"), named("d")}
	entries[0].Size, entries[0].StoredSize = 2<<30, 2<<30
	entries[2].Size, entries[2].StoredSize = 5<<30, 5<<30
	small := map[int][]byte{1: []byte("past 2 GiB"), 3: []byte("past 4 GiB")}
	for i, payload := range small {
		must(store(&entries[i], payload))(t)
	}
	l := must(Lay(Options{}, entries, nil))(t)
	f := must(os.Create(filepath.Join(t.TempDir(), "big.pak")))(t)
	defer f.Close()
	must(f.Write(l.Head))(t)
	for i, payload := range small {
		must(f.WriteAt(payload, l.Offsets[i]))(t)
	}
	r := must(Open(f.Name()))(t)
	defer r.Close()
	got := must(r.Entries())(t)
	if got[2].Size != 5<<30 || got[3].Offset < 7<<30 {
		t.Errorf("got %#v", got)
	}
	for i, payload := range small {
		var b bytes.Buffer
		if err := r.Copy(t.Context(), &b, got[i]); err != nil || b.String() != string(payload) {
			t.Errorf("got %q, %v", &b, err)
		}
	}
}

func BenchmarkLayMillion(b *testing.B) {
	entries := many(1_000_000)
	b.ReportAllocs()
	for b.Loop() {
		must(Lay(Options{}, entries, nil))(b)
	}
}
