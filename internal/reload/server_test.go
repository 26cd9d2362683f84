package reload

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/reload/reloadtest"
	"github.com/abuild/abuild/pak"
)

type fixture struct {
	*testing.T
	*Server
	hello reloadtest.Hello
	dir   string
	lost  chan digest.Digest
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, dir: t.TempDir(), lost: make(chan digest.Digest, 16)}
	f.Server = NewServer(Options{Say: func(string) {}, Pause: func() {}, Lost: func(d digest.Digest) { f.lost <- d }})
	e := listen(t, f.dir)
	f.Serve(e, e.Token)
	t.Cleanup(func() { f.Serve(nil, "") })
	f.hello = reloadtest.ReadFile(t, filepath.Join(f.dir, FileName))
	f.hello.Platform = "linux"
	return f
}

func (f *fixture) asset(name, payload string, references ...string) Asset {
	a := Asset{ID: pak.IDOf(name), GUID: pak.GUIDOf(name), Name: name, Type: "raw", Size: int64(len(payload)), Checksum: digest.Of([]byte(payload))}
	a.File = filepath.Join(f.dir, a.Checksum.String())
	if _, err := os.Stat(a.File); err != nil {
		f.write(a, payload)
	}
	for _, name := range references {
		a.References = append(a.References, Reference{ID: pak.IDOf(name)})
	}
	return a
}

func (f *fixture) write(a Asset, payload string) {
	if err := os.WriteFile(a.File, []byte(payload), 0o666); err != nil {
		f.Fatal(err)
	}
}

func pakOf(name string, assets ...Asset) Pak {
	return Pak{Path: "abuild-out/linux/" + name, Platform: "linux", Assets: assets}
}

func having(mount uint32, assets ...Asset) (all []reloadtest.Held) {
	for _, a := range assets {
		h := reloadtest.Held{Entry: pak.Entry{ID: a.ID, GUID: a.GUID, Type: a.Type, Checksum: a.Checksum}, Mount: mount}
		for _, r := range a.References {
			h.References = append(h.References, pak.Reference{ID: r.ID, Mode: r.Mode})
		}
		all = append(all, h)
	}
	return all
}

func (f *fixture) connect(mounts string, has ...[]reloadtest.Held) *reloadtest.Game {
	h := f.hello
	h.Mounts = strings.Split(mounts, " ")
	return reloadtest.Connect(f, h, slices.Concat(has...)...)
}

// is checks a batch against its names and payloads, and then the names that it removes.
func (f *fixture) is(b reloadtest.Batch, want string, removed ...string) {
	f.Helper()
	var got []string
	for _, a := range b.Assets {
		got = append(got, fmt.Sprintf("%s=%.20s", a.Name, a.Payload))
	}
	var ids []pak.ID
	for _, name := range removed {
		ids = append(ids, pak.IDOf(name))
	}
	if slices.Sort(ids); strings.Join(got, " ") != want || !slices.Equal(b.Removed, ids) {
		f.Fatalf("got %q without %v, want %q without %v", got, b.Removed, want, ids)
	}
}

func TestAGameGetsTheDifference(t *testing.T) {
	f := newFixture(t)
	same, squeezed, moved := f.asset("same", "s"), f.asset("squeezed", "z"), f.asset("moved", "m")
	stored, unpinned := squeezed, moved
	stored.Checksum, unpinned.GUID = digest.Of([]byte("compressed")), pak.GUID{1}
	f.AddCompressed(map[digest.Digest]digest.Digest{stored.Checksum: squeezed.Checksum})
	f.Publish(1, []Pak{pakOf("a.pak", same, squeezed, moved, f.asset("bytes", "2"), f.asset("slots", "x", "same"), f.asset("new", ""))}, nil)
	b := f.connect("data/a.pak mod.pak",
		having(0, same, stored, unpinned, f.asset("bytes", "1"), f.asset("slots", "x", "bytes"), f.asset("dropped", "d")),
		having(1, f.asset("modded", "m")), having(reloadtest.FromWatch, f.asset("sent", "s"))).Next()
	if f.is(b, "bytes=2 moved=m new= slots=x", "dropped", "sent"); !b.CaughtUp || b.Assets[3].References[0].ID != same.ID {
		t.Errorf("got %+v", b)
	}
}

func TestEachGameGetsItsOwnPaksAndPlatform(t *testing.T) {
	f := newFixture(t)
	shared, a1, a2 := f.asset("shared", "s"), f.asset("a1", "1"), f.asset("a2", "2")
	phone := Pak{Path: "abuild-out/android/a.pak", Platform: "android", Assets: []Asset{f.asset("a1", "phone")}}
	b := pakOf("b.pak", shared, f.asset("b1", "1"), f.asset("b2", "2"))
	f.Publish(1, []Pak{b, phone, pakOf("a.pak", shared, a1, a2)}, nil)
	named, loose := f.connect("a.pak", having(0, shared)), f.connect("", having(0, shared, a1))
	f.is(named.Next(), "a1=1 a2=2")
	f.is(loose.Next(), "a2=2")
	f.hello.Platform = "android"
	android := f.connect("")
	f.is(android.Next(), "a1=phone")

	f.Update(2, pakOf("b.pak", f.asset("b1", "unwanted")))
	f.Update(3, pakOf("a.pak", f.asset("a1", "new", "b2")))
	f.is(named.Next(), "a1=new b2=2")
	f.Publish(3, []Pak{b, phone}, nil)
	f.is(named.Next(), "", "a1", "a2")
	f.is(android.Next(), "")
}

func TestNothingOlderReplacesAnUpdate(t *testing.T) {
	f := newFixture(t)
	version := func(n int) Pak { return pakOf("a.pak", f.asset("a", fmt.Sprint(n))) }
	g := f.connect("a.pak") // Before there is anything to have.
	f.Publish(1, []Pak{version(1)}, nil)
	f.is(g.Next(), "a=1")
	f.Update(4, version(4))
	f.is(g.Next(), "a=4")
	f.Update(3, version(3))
	f.Publish(2, []Pak{version(2)}, nil)
	f.is(g.Next(), "")
	f.Publish(5, []Pak{version(2)}, nil) // A survey that saw the save has the last word.
	f.is(g.Next(), "a=2")
	f.Update(5, version(5))
	f.Publish(5, []Pak{version(2)}, nil)
	f.is(g.Next(), "")
}

func TestErrorsLeaveTheOldAssets(t *testing.T) {
	f := newFixture(t)
	f.Publish(1, []Pak{pakOf("a.pak", f.asset("sky", "1"), f.asset("level", "1"), f.asset("text", "1"))}, nil)
	g := f.connect("a.pak")
	f.is(g.Next(), "level=1 sky=1 text=1")
	f.Update(2, pakOf("a.pak", f.asset("sky", "2")))
	f.is(g.Next(), "sky=2")

	broken := pakOf("a.pak", f.asset("level", "2", "prop"), f.asset("prop", "1", "bark"), f.asset("text", "2", "sky"))
	broken.Failed = []pak.ID{pak.IDOf("sky"), pak.IDOf("bark")}
	f.Publish(3, []Pak{broken}, diag.List{{File: "sky", Text: "bad\x00\xff" + strings.Repeat("é", maxText)}})
	if f.is(g.Next(), "text=2"); len(g.Errors) != 1 || !strings.HasPrefix(g.Errors[0], "sky: sky: bad\uFFFD\uFFFDé") || !strings.HasSuffix(g.Errors[0], "é") {
		t.Errorf("the errors are %.100q", g.Errors)
	}
	f.Publish(4, nil, diag.List{{File: "ASSETS", Text: "broken"}})
	f.is(g.Next(), "")
	f.is(f.connect("a.pak", having(0, f.asset("unknown", ""))).Next(), "sky=2 text=2")

	broken.Assets, broken.Failed = append(broken.Assets, f.asset("bark", "1"), f.asset("sky", "2")), nil
	f.Publish(5, []Pak{broken}, nil)
	if f.is(g.Next(), "bark=1 level=2 prop=1"); len(g.Errors) > 0 {
		t.Errorf("the errors are still %q", g.Errors)
	}
}

func TestAPayloadThatIsLostIsAskedFor(t *testing.T) {
	f := newFixture(t)
	damaged := f.asset("damaged", "right")
	paks := []Pak{pakOf("a.pak", damaged, f.asset("good", "1"), f.asset("user", "1", "damaged"))}
	f.write(damaged, "wrong")
	f.Publish(1, paks, nil)
	g := f.connect("a.pak")
	b := g.Next()
	if f.is(b, "good=1"); b.CaughtUp || g.Cancelled != 1 || <-f.lost != damaged.Checksum {
		t.Errorf("got %+v after %d were cancelled", b, g.Cancelled)
	}
	f.write(damaged, "right")
	f.Publish(1, paks, nil)
	f.is(g.Next(), "damaged=right user=1")
}

func TestAStuckGameHoldsUpNobody(t *testing.T) {
	f := newFixture(t)
	huge := f.asset("huge", strings.Repeat("x", 48<<20)) // More than the sockets hold.
	f.Publish(1, []Pak{pakOf("a.pak", f.asset("a", "1"))}, nil)
	stuck, quick := f.connect("a.pak"), f.connect("a.pak", having(0, huge))
	f.is(stuck.Next(), "a=1")
	f.is(quick.Next(), "a=1", "huge")
	f.Update(2, pakOf("a.pak", huge))
	quick.Next()
	for revision := 3; revision < 50; revision++ {
		f.Update(revision, pakOf("a.pak", f.asset("a", fmt.Sprint(revision))))
		f.is(quick.Next(), fmt.Sprint("a=", revision))
	}
	for batches := 1; string(stuck.Next().Assets[0].Payload) != "49"; batches++ {
		if batches == 2 {
			t.Fatal("it was sent versions that had been replaced")
		}
	}
}

func TestRefusals(t *testing.T) {
	f := newFixture(t)
	f.Publish(1, []Pak{pakOf("a.pak", f.asset("a", "1"))}, nil)
	hello := func(edit func(*reloadtest.Hello)) []byte {
		h := f.hello
		edit(&h)
		return h.Encode()
	}
	good := f.hello.Encode()
	for i, c := range []struct {
		bytes  []byte
		reason uint32
		says   string
	}{
		{hello(func(h *reloadtest.Hello) { h.Version = 2 }), 1, "version 2"},
		{hello(func(h *reloadtest.Hello) { h.Token = "" }), 2, "token"},
		{hello(func(h *reloadtest.Hello) { h.Token += "0" }), 2, "token"},
		{hello(func(h *reloadtest.Hello) { h.Platform = "ios" }), 3, "for ios, and abuild watch builds for linux"},
		{hello(func(h *reloadtest.Hello) { h.BigEndian = true }), 3, "linux (big-endian)"},
		{hello(func(h *reloadtest.Hello) { h.Mounts = make([]string, maxMounts+1) }), 4, "malformed"},
		{[]byte("GET / HTTP/1.1\r\n\r\n"), 4, "over the limit"},
		{reloadtest.Encode(helloKind, []byte(magic), uint32(version), "short"), 4, "malformed"},
		{slices.Concat(good, reloadtest.Encode(haveKind, uint64(1))), 4, "whole records"},
		{slices.Concat(good, reloadtest.Held{Mount: 7}.Encode()), 4, "mount 7"},
	} {
		g := reloadtest.Dial(t, f.hello.Address)
		g.Send(c.bytes)
		if g.Next(); g.Refusal != c.reason || !strings.Contains(g.Why, c.says) || strings.Contains(g.Why, f.hello.Token) {
			t.Errorf("case %d: reason %d: %s", i, g.Refusal, g.Why)
		}
	}
}

func TestIdleConnectionsKeepNoGameOut(t *testing.T) {
	f := newFixture(t)
	f.Publish(1, []Pak{pakOf("a.pak", f.asset("a", "1"))}, nil)
	for range 2 * maxConnections {
		reloadtest.Dial(t, f.hello.Address)
	}
	f.is(f.connect("a.pak").Next(), "a=1")
}

func FuzzGreeting(f *testing.F) {
	hello := reloadtest.Hello{Token: "token", Platform: "linux", Mounts: []string{"data/a.pak", ""}}.Encode()
	f.Add(slices.Concat(hello, reloadtest.Held{Mount: 1}.Encode(), reloadtest.Encode(99, "later"), reloadtest.Encode(readyKind)))
	f.Add(hello[:len(hello)-3])
	f.Fuzz(func(t *testing.T, data []byte) {
		r := bytes.NewReader(data)
		h, err := readHello(r)
		if err != nil {
			return
		}
		has, _ := readInventory(r, len(h.mounts))
		if 4*len(h.mounts)+len(h.token)+len(h.platform)+heldSize*len(has) > len(data) {
			t.Errorf("%d bytes gave %d mounts and %d assets", len(data), len(h.mounts), len(has))
		}
		for _, held := range has {
			if held.mount != fromWatch && int(held.mount) >= len(h.mounts) {
				t.Errorf("mount %d of %d", held.mount, len(h.mounts))
			}
		}
	})
}

func TestEachGameAsksForWhatIsLost(t *testing.T) {
	f := newFixture(t)
	a := f.asset("a", "right")
	f.write(a, "")
	f.Publish(1, []Pak{pakOf("a.pak", a)}, nil)
	for range 2 {
		g := f.connect("a.pak")
		g.Next()
		f.Publish(1, []Pak{pakOf("a.pak", a)}, nil)
		g.Next()
		if len(f.lost) != 1 {
			t.Fatalf("it was asked for %d times", len(f.lost))
		}
		<-f.lost
	}
}

func TestAGameStaysWithTheMountThatWon(t *testing.T) {
	f := newFixture(t)
	low := pakOf("low.pak", f.asset("sky", "low"))
	f.Publish(1, []Pak{low, pakOf("high.pak", f.asset("sky", "1"))}, nil)
	mounted := f.connect("low.pak high.pak", having(1, f.asset("sky", "1")))
	again := f.connect("low.pak high.pak", having(fromWatch, f.asset("sky", "1")))
	f.is(mounted.Next(), "")
	f.is(again.Next(), "")
	for _, payload := range []string{"2", "3"} {
		f.Publish(2, []Pak{low, pakOf("high.pak", f.asset("sky", payload))}, nil)
		f.is(mounted.Next(), "sky="+payload)
		f.is(again.Next(), "sky="+payload)
	}
}

func TestALeftoverGivesWayToAnotherPak(t *testing.T) {
	f := newFixture(t)
	f.Publish(1, []Pak{pakOf("a.pak", f.asset("moved", "1")), pakOf("b.pak")}, nil)
	g := f.connect("a.pak b.pak")
	f.is(g.Next(), "moved=1")
	f.Publish(2, []Pak{pakOf("a.pak"), pakOf("b.pak", f.asset("moved", "2"))}, diag.List{{Text: "broken elsewhere"}})
	f.is(g.Next(), "moved=2")
}

func TestAPakThatComesLaterTakesAwayWhatItLacks(t *testing.T) {
	f := newFixture(t)
	f.Publish(1, []Pak{pakOf("a.pak")}, nil)
	g := f.connect("a.pak b.pak", having(1, f.asset("old", "")))
	f.is(g.Next(), "")
	f.Publish(2, []Pak{pakOf("a.pak"), pakOf("b.pak")}, nil)
	f.is(g.Next(), "", "old")
}
