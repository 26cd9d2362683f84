package pak

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// readAll does all that the verbs do, and returns what Verify says.
func readAll(t *testing.T, file []byte) error {
	r, err := opened(file)
	if err != nil {
		return err
	}
	_, optionsErr := r.Options()
	entries, entriesErr := r.Entries()
	errs := []error{optionsErr, entriesErr}
	_, _ = r.Find(IDOf("text/hello.txt"))
	_, _ = r.FindGUID(GUIDOf("absent"))
	for _, e := range entries {
		_, idErr := r.Find(e.ID)
		_, guidErr := r.FindGUID(e.GUID)
		errs = append(errs, idErr, guidErr, r.Copy(t.Context(), io.Discard, e))
	}
	err = r.Verify(t.Context())
	if missed := errors.Join(errs...); err == nil && missed != nil {
		t.Fatalf("Verify passed a pak that cannot be read: %v", missed)
	}
	return err
}

// resealed gives a changed pak the checksums of a sound one, so that the checks
// behind those are reached.
func resealed(file []byte) []byte {
	file = slices.Clone(file)
	if len(file) < headerSize {
		return file
	}
	h := &header{BigEndian: file[8]}
	_, _ = binary.Decode(file, h.order(), h)
	if h.SlotBits < 32 && h.sections().headEnd <= int64(len(file)) {
		(&indexWriter{h, h.sections(), file}).seal()
	}
	h.put(file)
	return file
}

func kept(t testing.TB, name string) []byte {
	return must(os.ReadFile(filepath.Join("testdata", name)))(t)
}

func TestDamageAtAnyByteIsReported(t *testing.T) {
	files := map[string][]byte{
		"empty":         must(written(Options{}, nil, nil))(t),
		"several pages": must(written(Options{}, many(50), make([][]byte, 50)))(t),
	}
	for name := range keptPaks {
		files[name] = kept(t, name)
	}
	for name, file := range files {
		if err := readAll(t, file); err != nil {
			t.Fatal(name, err)
		}
		for i := range file {
			file[i] ^= 1 << (i % 8)
			if readAll(t, file) == nil {
				t.Errorf("%s: a flip in byte %d passed", name, i)
			}
			file[i] ^= 1 << (i % 8)
			if readAll(t, file[:i]) == nil {
				t.Errorf("%s: the first %d bytes passed", name, i)
			}
		}
		wantError(t, readAll(t, append(file, 0)), "where its header says")
	}
}

// A faulty writer would give wrong values the right checksums.
func TestWrongValuesUnderRightChecksums(t *testing.T) {
	file := kept(t, "v1_little.pak")
	s := must(opened(file))(t).index.sections
	derived := []section{s.labelStarts, s.offsets, s.idSlots, s.guidSlots, s.nameStarts}
	for i := range s.pageSums.start {
		for _, flip := range []byte{0x01, 0x80, 0xff} {
			file[i] ^= flip
			err := readAll(t, resealed(file))
			file[i] ^= flip
			if err == nil && slices.ContainsFunc(derived, func(s section) bool { return s.start <= i && i < s.start+s.size }) {
				t.Errorf("byte %d ^ %#x passed", i, flip)
			}
		}
	}
}

func TestWhatIsNewerIsRefused(t *testing.T) {
	file := kept(t, "v1_little.pak")
	rows := must(opened(file))(t).index.rows.start
	for want, at := range map[string]int64{
		"is of version 9 and this abuild reads version 1": 12,
		"has flags 0x8, which need a newer abuild":        16,
		"has compression 8 and flags 0x0, which need":     rows + 60,
		"has compression 0 and flags 0x8, which need":     rows + 61,
	} {
		changed := slices.Clone(file)
		changed[at] |= 8
		wantError(t, readAll(t, resealed(changed)), want)
	}
}

func TestAFullHashTableEndsTheSearch(t *testing.T) {
	file := kept(t, "v1_little.pak")
	slots := must(opened(file))(t).index.guidSlots.of(file)
	copy(slots, bytes.Repeat([]byte{1, 0, 0, 0}, len(slots)))
	_, err := must(opened(resealed(file)))(t).FindGUID(GUIDOf("absent"))
	wantError(t, err, "no empty slot")
}

func TestDanglingReferences(t *testing.T) {
	e := named("a", Reference{Name: "eager"}, Reference{Name: "lazy", Mode: Lazy}, Reference{Name: "external", Mode: External})
	e.Checksum = checksum(nil)
	for _, bases := range [][]string{nil, {"base.pak"}} {
		l := must(Lay(Options{Alignment: 1, Bases: bases}, []Entry{e}, []Entry{named("eager"), named("lazy")}))(t)
		err := readAll(t, l.Head)
		const want = "a refers to eager, which is not in the pak, and the pak has no base\n" +
			"a refers to lazy, which is not in the pak, and the pak has no base"
		if bases != nil && err != nil || bases == nil && (err == nil || err.Error() != want) {
			t.Errorf("with bases %v: got %v", bases, err)
		}
	}
}

func TestDamageSparesOtherEntries(t *testing.T) {
	file := kept(t, "v1_little.pak")
	file[len(file)-1]++
	r := must(opened(file))(t)
	var b bytes.Buffer
	wantError(t, r.Copy(t.Context(), &b, must(r.Entries())(t)[r.Len()-1]), "damaged: text/zstd é.txt does not match its checksum")
	if err := r.Copy(t.Context(), &b, must(r.Entries())(t)[0]); err != nil || b.String() != "scene\n" {
		t.Errorf("got %q, %v", &b, err)
	}
}

func TestVerifyStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := must(opened(kept(t, "v1_little.pak")))(t).Verify(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	for name := range keptPaks {
		f.Add(kept(f, name))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		_ = readAll(t, file)
		_ = readAll(t, resealed(file))
	})
}

func TestOpenNamesTheFile(t *testing.T) {
	for _, path := range []string{"testdata", "testdata/none.pak", "verify_test.go"} {
		_, err := Open(path)
		if named, ok := errors.AsType[*fs.PathError](err); !ok || named.Path != path {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
