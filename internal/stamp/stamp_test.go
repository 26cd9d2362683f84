package stamp

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func TestNoEditLeavesASettledStampAsItWas(t *testing.T) {
	path, then := filepath.Join(t.TempDir(), "a"), time.Unix(1e9, 0)
	before := Absent
	for i := range 20 {
		must(t, os.WriteFile(path, []byte{byte(i)}, 0o666))
		must(t, os.Chtimes(path, then, then))
		s := Of(path)
		if s == before {
			t.Fatalf("edit %d left the stamp at %+v", i, s)
		}
		if before = s; !s.Settle() {
			t.Skip("this file system keeps whole seconds")
		}
	}
}

func TestAStampFromACoarseOrFastClockDoesNotSettle(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		ctime   int64
		settles bool
	}{
		"fresh":                   {now.UnixNano() - 1 | 1, true},
		"in the future":           {now.Add(time.Hour).UnixNano() | 1, false},
		"whole seconds and fresh": {(now.Unix() + 1) * 1e9, false},
		"whole seconds and old":   {(now.Unix() - 3) * 1e9, true},
	} {
		s := Stamp{Ctime: c.ctime}
		if got := s.Settle(); got != c.settles || got && s.youth() > 0 {
			t.Errorf("%s: Settle gave %v, with %v to go", name, got, s.youth())
		}
	}
}

func TestAStampWithNoChangeTimeNeverSettles(t *testing.T) {
	old := Stamp{Size: 1, Mtime: 1e18, Ctime: 1e18, Inode: 7}
	if onFAT := old.withoutChangeTime(); !old.Settle() || onFAT.SettlesSoon() || onFAT.Settle() {
		t.Error("a stamp is trusted that a copy can leave as it is")
	}
}

// Wine ignores a rename that changes only case.
func renameInTwoSteps(from, to string) error {
	return errors.Join(os.Rename(from, from+"~"), os.Rename(from+"~", to))
}

func TestAFoldersStampMovesWithItsNames(t *testing.T) {
	folder := t.TempDir()
	lower, upper := filepath.Join(folder, "sky.png"), filepath.Join(folder, "Sky.png")
	for i, edit := range []func() error{
		func() error { return os.WriteFile(lower, nil, 0o666) },
		func() error { return renameInTwoSteps(lower, upper) },
		func() error { return os.Remove(upper) },
	} {
		before := Of(folder)
		before.Settle()
		if must(t, edit()); Of(folder) == before {
			t.Errorf("edit %d left the stamp at %+v", i, before)
		}
	}
}

func TestAProberAgreesWithOf(t *testing.T) {
	root := t.TempDir()
	must(t, os.Mkdir(filepath.Join(root, "d"), 0o777))
	for _, name := range []string{"a", "d/a", "d/b"} {
		must(t, os.WriteFile(Resolve(root, name), []byte(name), 0o666))
	}
	_ = os.Symlink("d/b", filepath.Join(root, "link")) // Windows may not allow it.
	_ = os.Symlink("loop", filepath.Join(root, "loop"))
	p := NewProber(root)
	defer p.Close()
	for _, name := range []string{"", "a", "d/a", "d/b", "d/none", "none/a", "d/a", "a/a", "d", "link", "loop", filepath.ToSlash(root) + "/d/a", "a"} {
		if got, want := p.Of([]byte(name+"\x00")), Of(Resolve(root, name)); got != want {
			t.Errorf("%q: %+v, want %+v", name, got, want)
		}
	}
	if Of(Resolve(root, "d/none")) != Absent || Of(Resolve(root, "d/a")).Size != 3 {
		t.Error("Of is wrong")
	}
}
