package pak_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/abuild/abuild/internal/testenv/paktest"
	"github.com/abuild/abuild/pak"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// reading is all that a reader gives, but for where the bytes lie.
type reading struct {
	Options  pak.Options
	Checksum [16]byte
	Entries  []pak.Entry
	Found    map[string]pak.Entry
	Bytes    map[pak.ID]string
}

func read(t *testing.T, r *pak.Reader, guids map[pak.GUID]bool) reading {
	o, optionsErr := r.Options()
	info, infoErr := r.Info()
	entries, err := r.Entries()
	check(t, errors.Join(optionsErr, infoErr, err))
	o.Alignment, o.PageSize = 0, 0
	got := reading{o, info.Checksum, entries, map[string]pak.Entry{}, map[pak.ID]string{}}
	note := func(key string, e pak.Entry, err error) {
		if !errors.Is(err, pak.ErrNotFound) {
			check(t, err)
			e.Offset = 0
			got.Found[key] = e
		}
	}
	for i, e := range entries {
		var b strings.Builder
		check(t, r.Copy(t.Context(), &b, e))
		got.Bytes[e.ID], guids[e.GUID] = b.String(), true
		if byID, err := r.Find(e.ID); err != nil || byID.GUID != e.GUID || r.Len() != len(entries) {
			t.Fatalf("entry %d of %d is %v, and not %v: %v", i, r.Len(), byID, e, err)
		}
		entries[i].Offset = 0
	}
	if o.StripNames {
		slices.SortFunc(entries, func(a, b pak.Entry) int { return strings.Compare(a.String(), b.String()) })
	}
	for i := range paktest.Names {
		e, err := r.Find(pak.IDOf(paktest.Name(i)))
		note(paktest.Name(i), e, err)
	}
	for g := range guids {
		e, err := r.FindGUID(g)
		note(g.String(), e, err)
	}
	return got
}

func TestOldPlusPatchesReadsAsNew(t *testing.T) {
	for seed := range uint64(24) {
		paks := paktest.History(t, seed, 7, seed%2 == 1, pak.None, pak.None, pak.LZ4, pak.Zstd)
		chain, guids := paktest.Open(t, paktest.Signed(t, paks[0], 1)), map[pak.GUID]bool{}
		read(t, chain, guids)
		for i, newer := range paks[1:] {
			patch := paktest.Patch(t, paktest.Open(t, paks[i]), newer)
			if !bytes.Equal(patch, paktest.Patch(t, chain, paktest.Signed(t, newer, 2))) {
				t.Fatalf("seed %d, release %d: patches or signatures on the inputs changed the patch", seed, i+1)
			}
			var err error
			chain, err = chain.Apply(paktest.Open(t, paktest.Signed(t, patch, 1)))
			check(t, err)
			check(t, chain.Verify(t.Context(), paktest.Public(1)))
			want := read(t, paktest.Open(t, newer), guids)
			if diff := cmp.Diff(want, read(t, chain, guids), cmpopts.EquateComparable(pak.GUID{}, [16]byte{})); diff != "" {
				t.Fatalf("seed %d, release %d: %s", seed, i+1, diff)
			}
			if changes, err := pak.Diff(chain, paktest.Open(t, newer)); len(changes) > 0 || err != nil {
				t.Fatalf("seed %d, release %d: %d changes are left: %v", seed, i+1, len(changes), err)
			}
			for _, other := range paks {
				if _, err := paktest.Open(t, other).Apply(paktest.Open(t, patch)); (err == nil) != bytes.Equal(other, paks[i]) {
					t.Fatalf("seed %d, release %d: over one of the releases, got %v", seed, i+1, err)
				}
			}
		}
	}
}

// release is a pak of ten entries, after edit has had them.
func release(t *testing.T, o pak.Options, size int, edit func([]pak.Entry, [][]byte)) []byte {
	entries, payloads := make([]pak.Entry, 10), make([][]byte, 10)
	for i := range entries {
		entries[i], payloads[i] = pak.Entry{Name: fmt.Sprintf("textures/%d.png", i), Type: "raw"}, make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(payloads[i])
	}
	edit(entries, payloads)
	var b bytes.Buffer
	check(t, pak.Write(&b, o, entries, payloads))
	return b.Bytes()
}

func unedited([]pak.Entry, [][]byte) {}

func TestDiffFindsEachKindOfChange(t *testing.T) {
	older := release(t, pak.Options{}, 9, unedited)
	newer := release(t, pak.Options{Alignment: 64}, 9, func(entries []pak.Entry, payloads [][]byte) {
		entries[1].Name = "a/moved.png"
		payloads[2][0]++
		entries[3].Type = "script"
		entries[4].GUID = pak.GUID{1}
		entries[5].References = []pak.Reference{{Name: entries[0].Name}}
	})
	changes, err := pak.Diff(paktest.Open(t, older), paktest.Open(t, newer))
	check(t, err)
	var got []string
	for _, c := range changes {
		got = append(got, fmt.Sprint(c.Old, " ", c.New))
	}
	want := []string{
		"<nil> a/moved.png", "textures/1.png <nil>", "textures/2.png textures/2.png", "textures/3.png textures/3.png",
		"textures/4.png textures/4.png", "textures/5.png textures/5.png",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatCannotBePatched(t *testing.T) {
	older := release(t, pak.Options{}, 9, unedited)
	newer := release(t, pak.Options{}, 10, unedited)
	patch := paktest.Patch(t, paktest.Open(t, older), newer)
	write := func(older, newer *pak.Reader) error { return pak.WritePatch(t.Context(), io.Discard, older, newer) }
	apply := func(under *pak.Reader, patch []byte) error {
		_, err := under.Apply(paktest.Open(t, patch))
		return err
	}
	hurt := slices.Clone(older)
	hurt[len(hurt)-1]++
	refused(t, write(paktest.Open(t, hurt), paktest.Open(t, newer)), "textures/9.png does not match its checksum")
	refused(t, write(paktest.Open(t, newer), paktest.Open(t, hurt)), "textures/9.png does not match its checksum")
	refused(t, write(paktest.Open(t, patch), paktest.Open(t, newer)), "this is a patch")
	refused(t, write(paktest.Open(t, older), paktest.Open(t, patch)), "this is a patch")
	refused(t, write(paktest.Open(t, older), paktest.Open(t, older, patch)), "leads to a whole pak")
	refused(t, write(paktest.Open(t, older), paktest.Open(t, release(t, pak.Options{BigEndian: true}, 9, unedited))), "byte order")
	refused(t, apply(paktest.Open(t, older), newer), "not a patch")
	refused(t, apply(paktest.Open(t, patch), patch), "this is a patch")
	refused(t, apply(paktest.Open(t, older, patch), patch), "already has this patch's changes")
	refused(t, apply(paktest.Open(t, release(t, pak.Options{}, 11, unedited)), patch), "is for the pak with checksum")

	key := paktest.Public(1)
	refused(t, paktest.Open(t, paktest.Signed(t, older, 1), patch).Verify(t.Context(), key), "not signed")
	refused(t, paktest.Open(t, older, paktest.Signed(t, patch, 1)).Verify(t.Context(), key), "not signed")
	refused(t, pak.Sign(t.Context(), io.Discard, paktest.Open(t, older, patch), paktest.Key(1)), "one at a time")
	refused(t, pak.Sign(t.Context(), io.Discard, paktest.Open(t, hurt), paktest.Key(1)), "does not match its checksum")
}
