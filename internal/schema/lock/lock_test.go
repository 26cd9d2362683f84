package lock_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/lock"
)

const released = `asset Table "TABL" version 1 { rows: []Row, icon: ref Texture, note: string = "a" }
asset Row "ROWS" { kind: Kind, at: [2]i16 @range(0, 9), next: ?Row, effect: Effect }
enum Kind: u8 { a, b }
union Effect { heal: u32, say: string }`

func parse(t testing.TB, text string) *schema.File {
	t.Helper()
	f, err := schema.Parse("a.schema", text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// locked returns the lock of each schema in turn, as it reads from its file.
func locked(t testing.TB, texts ...string) *lock.Lock {
	t.Helper()
	l := &lock.Lock{}
	for _, text := range texts {
		if _, faults := l.Add(parse(t, text)); faults != nil {
			t.Fatal(faults)
		}
		var err error
		if l, err = lock.Parse("a.schema.lock", l.Text()); err != nil {
			t.Fatal(err)
		}
	}
	return l
}

func TestWhatALayoutIs(t *testing.T) {
	l := locked(t, released)
	for _, c := range []struct{ from, to, want string }{
		{`"a"`, "\"b\" // why\n", ""},
		{"@range(0, 9)", "= [1, 2]", ""},
		{"Kind", "Sort", ""},
		{"Table", "Sheet", ""},
		{"{ a, b }", "{ b = 1, a = 0 }", ""},
		{"ref Texture", `ref "texture" @lazy @hint("normal")`, ""},
		{"[]Row", `[]Row @reversed @was("lines")`, ""},

		{"{ a, b }", "{ a, b, c }", "Kind.c is new"},
		{"{ a, b }", "{ b, a }", "Kind.b was 1 and is 0"},
		{"{ a, b }", "{ a }", "Kind.b is gone"},
		{"Kind: u8", "Kind: u16", "Kind was a u8 and is a u16"},
		{"enum Kind", "flags Kind", "Row.kind was enum Kind: u8 and is flags Kind: u8"},
		{"[2]i16", "[2]u16", "Row.at was [2]i16 and is [2]u16"},
		{"[2]i16", "[3]i16", "was [2]i16 and is [3]i16"},
		{"?Row", "[]Row", "Row.next was ?Row and is []Row"},
		{"next: ?Row", `then: ?Row @was("next")`, "Row.then was named next"},
		{"next:", "then:", "Row.then is new; Row.next is gone"},
		{"heal: u32, say: string", "say: string, heal: u32", "the members of Effect are in another order"},
		{"say: string", "say: string @temporary", "Effect.say was static and is temporary"},
	} {
		faults := l.Check(parse(t, strings.ReplaceAll(released, c.from, c.to)))
		if c.want == "" && faults != nil {
			t.Errorf("%s to %s: %v", c.from, c.to, faults)
		} else if c.want != "" && (len(faults) != 2 || !strings.Contains(faults[0].Text, c.want) || !strings.Contains(faults[1].Text, c.want)) {
			t.Errorf("%s to %s: got %v, want %q for both assets", c.from, c.to, faults, c.want)
		}
	}
	for to, want := range map[[2]string]string{
		{"ref Texture", "ref Mesh"}: "Table.icon was ref Texture and is ref Mesh",
		{"TABL", "TAB2"}:            `Table was released with the magic "TABL"`,
		{"version 1", "version 2"}:  "version 2 of Table is not in a.schema.lock",
	} {
		if faults := l.Check(parse(t, strings.ReplaceAll(released, to[0], to[1]))); len(faults) != 1 || !strings.Contains(faults[0].Text, want) {
			t.Errorf("got %v, want %q", faults, want)
		}
	}
}

func TestALateRenamingIsLockedAnew(t *testing.T) {
	l := locked(t, "asset A { hp: u8 }", "asset A version 2 { health: u8 }")
	if faults := l.Check(parse(t, `asset A version 2 { health: u8 = 3 }`)); faults != nil {
		t.Error(faults)
	}
	faults := l.Check(parse(t, `asset A version 2 { health: u8 @was("hp") }`))
	if len(faults) != 1 || !strings.Contains(faults[0].Text, `A.health has gained @was("hp")`) {
		t.Error(faults)
	}
}

func TestMerges(t *testing.T) {
	const one = "asset A { x: u8 }"
	ours, theirs := locked(t, one, "asset A version 2 { x: u16 }").Text(), locked(t, one, one+" asset B { x: u8 }").Text()
	l, err := lock.Parse("a.schema.lock", bytes.ReplaceAll(append(theirs, ours[bytes.Index(ours, []byte("asset")):]...), []byte("\n"), []byte("\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	const both = "asset A version 2 { x: u16 } asset B { x: u8 }"
	if want := locked(t, one, both).Text(); !bytes.Equal(l.Text(), want) {
		t.Errorf("got\n%swant\n%s", l.Text(), want)
	}
	if older := l.Older(parse(t, both).Find("A")); len(older) != 1 || older[0].Size != 1 {
		t.Errorf("the older versions are %v", older)
	}
	if orphans := l.Orphans(parse(t, one)); len(orphans) != 1 || orphans[0] != "B" {
		t.Errorf("the orphans are %v", orphans)
	}
	for text, want := range map[string]string{
		string(ours) + string(locked(t, "asset A version 2 { x: u32 }").Text()): "a.schema.lock:8: version 2 of A is locked twice",
		"\n\nasset A { x: B }\n  struct B { y: Gone }":                          "a.schema.lock:4:17: this lock is damaged: unknown type Gone",
		"struct B { y: u8 }":                 "each block starts with its one asset",
		strings.Repeat("\n", lock.MaxSize+1): "at most 8 MiB",
	} {
		if _, err := lock.Parse("a.schema.lock", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A lock that reads is written back as one that reads the same, and can judge a schema.
func FuzzParse(f *testing.F) {
	f.Add(locked(f, released, strings.Replace(released, "version 1 {", "version 2 { more: u8,", 1)).Text())
	file := parse(f, strings.Replace(released, "version 1", "version 3", 1))
	f.Fuzz(func(t *testing.T, text []byte) {
		l, err := lock.Parse("a.schema.lock", text)
		if err != nil {
			return
		}
		again, err := lock.Parse("a.schema.lock", l.Text())
		if err != nil || !bytes.Equal(again.Text(), l.Text()) {
			t.Fatalf("%v\n%s", err, l.Text())
		}
		if _, faults := l.Add(file); faults == nil && l.Check(file) != nil {
			t.Errorf("once locked: %v", l.Check(file))
		}
	})
}
