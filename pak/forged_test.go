package pak

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// unchecked is a pak of empty entries that no rule has been held to.
func unchecked(t *testing.T, o Options, entries []Entry) []byte {
	for i := range entries {
		entries[i].Type, entries[i].Checksum = "raw", checksum(nil)
	}
	o.Alignment = 1
	return must(encode(o, rowsOf(entries), nil, nil))(t).Head
}

func TestKeysChosenToCollide(t *testing.T) {
	const count = 20 * longProbe
	unscatter := new(big.Int).ModInverse(new(big.Int).SetUint64(scatter), new(big.Int).Lsh(big.NewInt(1), 64)).Uint64()
	entries := make([]Entry, count)
	for i := range entries {
		entries[i].ID = ID(uint64(i) * unscatter)
		binary.BigEndian.PutUint64(entries[i].GUID[8:], uint64(entries[i].ID))
	}
	file := unchecked(t, Options{StripNames: true}, entries)
	r := must(opened(file))(t)
	for _, slots := range []section{r.index.idSlots, r.index.guidSlots} {
		for i := range count {
			if got := binary.LittleEndian.Uint32(slots.of(file)[4*i:]); int(got) != i+1 {
				t.Fatalf("slot %d holds %d, where plain probing puts row %d", i, got, i)
			}
		}
	}
	for _, e := range entries {
		if got := must(r.Find(e.ID))(t); got.GUID != e.GUID {
			t.Fatalf("%s found %s", e, got)
		}
	}
	if _, err := r.Find(entries[1].ID + entries[count-1].ID); !errors.Is(err, ErrNotFound) || len(r.index.scanned) != count {
		t.Errorf("got %v, with %d rows scanned", err, len(r.index.scanned))
	}
	if err := r.Verify(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestTheLengthOfANameIsBounded(t *testing.T) {
	longest := strings.Repeat("n", maxText)
	file := must(written(Options{}, []Entry{named(longest), named("z")}, make([][]byte, 2)))(t)
	if err := readAll(t, file); err != nil {
		t.Fatal(err)
	}
	starts := must(opened(file))(t).index.nameStarts.of(file)
	copy(starts[4:], starts[8:])
	wantError(t, readAll(t, resealed(file)), "has more than 4096 bytes")

	for _, e := range []Entry{named(longest + "n"), {Name: "a", Type: longest + "n"}, named("a", Reference{Name: longest + "n", Mode: External})} {
		_, err := written(Options{}, []Entry{e}, make([][]byte, 1))
		wantError(t, err, "at most 4096 bytes, and this has 4097: nnn")
	}
}

func TestExtractKeepsApartNamesThatNoWriterAllows(t *testing.T) {
	names := []string{"Same", "same", "SAME/below", "caf\u00e9", "cafe\u0301", "zero\x00/../../up", "\xff/../../up", ""}
	entries := make([]Entry, len(names))
	for i, name := range names {
		entries[i] = Entry{Name: name, ID: IDOf(name)}
	}
	r, top := must(opened(unchecked(t, Options{}, entries)))(t), t.TempDir()
	dir := filepath.Join(top, "out")
	if err := r.Extract(t.Context(), dir, must(r.Entries())(t)); err != nil {
		t.Fatal(err)
	}
	var paths []string
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join(dir, looseIndex)))(t)) {
		paths = append(paths, strings.Split(string(line), "\t")[3])
	}
	paths = slices.DeleteFunc(paths[1:], func(path string) bool { return strings.HasPrefix(path, looseByID+"/") })
	if !slices.Equal(paths, []string{"SAME/below", "caf\u00e9"}) || len(filesUnder(t, dir)) != len(names)+1 || len(filesUnder(t, top)) != len(names)+1 {
		t.Errorf("%q kept their names, and the files are %q", paths, filesUnder(t, top))
	}
}
