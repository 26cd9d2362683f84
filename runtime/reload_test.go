package runtime_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema/wire"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func textItem(name, content string, eager ...string) item {
	it := newItem(name, "raw", []byte(content), eager...)
	it.GUID = pak.GUIDOf(name)
	return it
}

// reloadScene is a game that holds top and leaf, and a server that it has yet to hear of.
type reloadScene struct {
	*reloadGame
	m        *ctest.Machine
	listener *net.TCPListener
	pak      string
}

func reloadItems() []item {
	return []item{textItem("top", "top 1", "owner"), textItem("owner", "owner 1", "leaf"), textItem("leaf", "leaf 1"),
		textItem("unloaded", "unloaded 1"), textItem("gone", "gone 1")}
}

func (s reloadScene) connect() *watchLink {
	s.t.Helper()
	s.answers("", "connect", "", s.listener.Addr().String(), "secret", strconv.Itoa(4<<20))
	return s.catchUp()
}

func (s reloadScene) catchUp() *watchLink {
	s.t.Helper()
	c := acceptGame(s.t, s.listener)
	c.send(s.t, buildErrors(), caughtUp())
	s.until("^state connected")
	return c
}

func TestHotReload(t *testing.T) {
	t.Parallel()
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		program := buildReloadGame(t, m)
		if m == ctest.Native {
			// This takes ten idle seconds, which pass behind the rest.
			silent, g := listenOnLoopback(t), &reloadGame{t: t, p: program.Start(t)}
			g.answers("", "connect", "", silent.Addr().String(), "secret")
			defer g.until("^state waiting: lost .*: it does not answer")
		}
		for _, c := range []struct {
			name string
			run  func(*testing.T, reloadScene)
		}{
			{"swaps", testReloadSwaps}, {"rejects", testReloadRejects}, {"memory", testReloadMemory},
			{"finds watch", testReloadFindsWatch}, {"malformed", testReloadMalformed}, {"mounts", testReloadMounts},
			{"hook refuses", testReloadHookRefuses},
		} {
			t.Run(c.name, func(t *testing.T) {
				path := pakFor(t, m, "game.pak", pak.Options{Platform: "console"}, pak.None, reloadItems()...)
				s := reloadScene{&reloadGame{t: t, p: program.Start(t)}, m, listenOnLoopback(t), path}
				s.answers("", "mount", path)
				s.answers("top 1", "hold", "top")
				s.answers("leaf 1", "hold", "leaf")
				c.run(t, s)
				s.p.Wait()
			})
		}
	})
}

func expectInventory(t *testing.T, c *watchLink, want ...haveRecord) {
	t.Helper()
	records := map[pak.ID]haveRecord{}
	for _, r := range want {
		records[r.ID] = r
	}
	if !maps.Equal(c.have, records) {
		t.Errorf("the game has\n%v, want\n%v", c.have, records)
	}
}

func testReloadSwaps(t *testing.T, s reloadScene) {
	c := s.connect()
	if want := message(1, []byte("ABRELOAD"), uint32(1), "secret", s.m.BigEndian, "console", uint32(1), "game.pak"); !bytes.Equal(c.hello, want) {
		t.Errorf("HELLO is %q, want %q", c.hello, want)
	}
	old := reloadItems()
	expectInventory(t, c, old[0].record(0), old[1].record(0), old[2].record(0), old[3].record(0), old[4].record(0))

	c.send(t, textItem("leaf", "leaf 2"), commit())
	s.frame("sees top 1 leaf 2", "replaced held raw leaf", "dependent loaded raw owner", "dependent held raw top")

	// A cancelled batch, pings, and what a later version may add are passed over.
	c.send(t, textItem("gone", "never"), old[3].announce(9), message(19, []byte("un")), message(22), message(24), message(99, "later"))
	large := textItem("large", strings.Repeat("0123456", 300_000))
	top, leaf, unloaded := textItem("top", "top 2", "new", "leaf"), textItem("leaf", "leaf 3"), textItem("unloaded", "")
	top.References = append(top.References, pak.Reference{Name: "elsewhere", Mode: pak.External})
	added := textItem("new", "new")
	c.send(t, top, leaf, added, large, unloaded, removal("gone"), removal("unheard of"), message(21, uint32(0), "later"))
	s.frame("sees top 2 leaf 3", "replaced held raw leaf", "replaced held raw top", "dependent loaded raw owner",
		"added loaded raw new", "added unloaded raw large", "replaced unloaded raw unloaded", "removed unloaded raw gone")
	s.answers(digestOf(large.payload), "peek", "large")
	s.answers("", "peek", "unloaded")
	s.answers("", "find", "new")
	s.answers("AB_ERROR_NOT_FOUND", "peek", "gone")

	// Half a batch is dropped with its connection, and the next hears what was reloaded.
	c.send(t, textItem("leaf", "never"))
	check(t, c.Close())
	s.until("^state waiting: lost")
	c = s.catchUp()
	expectInventory(t, c, top.record(-1), old[1].record(0), leaf.record(-1), unloaded.record(-1), added.record(-1), large.record(-1))

	// A removed asset stays while it is held, and takes up again when it is back.
	c.send(t, textItem("top", "top 3"), removal("leaf"), commit())
	s.frame("sees top 3 leaf 3", "replaced held raw top", "removed held raw leaf")
	c.send(t, textItem("leaf", "leaf 4"), commit())
	s.frame("sees top 3 leaf 4", "replaced held raw leaf")

	s.answers("AB_ERROR_ARGUMENT", "connect", "", s.listener.Addr().String(), "secret")
	s.answers("", "leave", "yes")
	c.send(t, textItem("leaf", "leaf 5"), textItem("gone", "gone 2"), commit(), buildErrors("unheard"))
	s.frame("sees top 3 leaf 5", "replaced held raw leaf")
	s.answers("off", "state")
	s.answers("gone 2", "peek", "gone")
	s.connect()
}

func testReloadHookRefuses(t *testing.T, s reloadScene) {
	c := s.connect()
	c.send(t, newItem("main", "program", []byte("main 1")), commit())
	s.frame("sees .*", "added unloaded program main")
	s.answers("main 1", "hold", "main")
	c.send(t, newItem("main", "program", []byte("oops")), textItem("top", "top 2"), commit())
	s.frame("sees top 2 leaf 1 main 1", "replaced held raw top", "rejected held program main: .*refused by its load hook", `errors \[main .*`)
	s.answers("", "drop")
	s.answers("main 1", "hold", "main")
	c.send(t, newItem("main", "program", []byte("main 2")), commit())
	s.frame("sees main 2", "replaced held program main", `errors \[\]`)
}

func noteItem(t *testing.T, m *ctest.Machine, schemaText string, values ...uint64) item {
	var value wire.Value
	for _, n := range values {
		value.Items = append(value.Items, wire.Value{Bits: n})
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "note"))
	check(t, err)
	defer file.Close()
	check(t, wire.Write(file, noteType(t, schemaText), &value, wire.Order(m.BigEndian)))
	data, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<20))
	check(t, err)
	return newItem("note", "note", data)
}

func testReloadRejects(t *testing.T, s reloadScene) {
	c := s.connect()
	c.send(t, noteItem(t, s.m, currentNote, 1, 2), commit())
	s.frame("sees .*", "added unloaded note note")
	s.answers("note:1:2", "hold", "note")
	c.send(t, noteItem(t, s.m, olderNote, 5), commit())
	s.frame("sees top 1 leaf 1 note:5:7", "replaced held note note")

	wall := world(t, s.m.Endian())[0]
	broken := newItem(wall.Name, "texture", bytes.Clone(wall.payload))
	clear(broken.payload[48:52])
	foreign := world(t, map[bool]string{true: "little", false: "big"}[s.m.BigEndian])[0]
	corrupt := wall.messages()
	corrupt[len(corrupt)-1]++
	misnamed := bytes.Replace(wall.messages(), []byte("wall.png"), []byte("w\xffll.png"), 1)
	c.send(t, wall, commit())
	s.frame("sees .*", "added unloaded texture wall.png")
	for _, bad := range []struct {
		sent        any
		who, reason string
	}{
		{broken, "unloaded texture wall.png", "wall.png is damaged: Texture.format is not valid"},
		{foreign, "unloaded texture wall.png", "wall.png is .*-endian, and this machine is .*"},
		{corrupt, "unloaded texture wall.png", "wall.png is damaged: it fails its checksum"},
		{misnamed, `unloaded texture w\?ll.png`, `w\?ll.png came with an ID that is not its name's`},
		{noteItem(t, s.m, newerNote, 9), "held note note", "note is a note of version 3, and this runtime reads version 2: update the game"},
		{newItem("note", "note", []byte("no header")), "held note note", "note cannot be swapped in: .*it is no cooked note"},
		{newItem("leaf", "script", nil), "held script leaf", "leaf cannot be swapped in: .*changed its type.*"},
		{textItem("leaf", strings.Repeat("x", 4<<20+1)), "held raw leaf", "leaf has 4194305 bytes.*raise batch_limit.*"},
	} {
		c.send(t, bad.sent, commit())
		s.frame("sees top 1 leaf 1 note:5:7", "rejected "+bad.who+": "+bad.reason, `errors \[.*`+bad.reason+`\|.*`)
	}
	s.answers(digestOf(wall.payload), "peek", "wall.png")
	c.send(t, buildErrors("a.png:3: bad\n  fix it\n", "caf\xc3\xa9 \xed\xa0\x80"))
	s.frame(`errors \[a.png:3: bad\|  fix it\|café \?\?\?\|w.*\|note .*\|leaf .*\|\]`)
	c.send(t, wall, noteItem(t, s.m, currentNote, 3, 4), textItem("leaf", "leaf 1"), commit())
	s.until(`^errors \[a.png.*\?\|\]`)
	c.send(t, buildErrors())
	s.frame(`errors \[\]`)

	// What needs a rejected asset waits for it, while the rest of the batch goes in.
	broken.Name, wall.Name = "bark.png", "bark.png"
	needy := []any{textItem("unloaded", "unloaded 2", "between"), textItem("between", "between", "bark.png")}
	c.send(t, slices.Concat(needy, []any{broken, textItem("top", "top 2"), commit()})...)
	s.frame("sees top 2 leaf 1 note:3:4", "replaced held raw top", "rejected .*: unloaded needs between, which was rejected",
		"rejected .*: between needs bark.png, which was rejected", "rejected .*: bark.png is damaged.*", "errors .*")
	s.answers("unloaded 1", "peek", "unloaded")
	c.send(t, wall, commit())
	c = acceptGame(t, s.listener)
	if c.have[pak.IDOf("unloaded")] != reloadItems()[3].record(0) || c.have[pak.IDOf("bark.png")] != wall.record(-1) {
		t.Errorf("the game has %v", c.have)
	}
	c.send(t, append(needy, caughtUp())...)
	s.until(`^errors \[\]`)
	s.answers("unloaded 2", "peek", "unloaded")

	// Rejections that the next connection does not repeat are forgotten.
	for i := range 25 {
		c.send(t, textItem(fmt.Sprint("orphan ", i), "", "nowhere"))
	}
	c.send(t, commit())
	s.until(`^errors \[(orphan \d+ needs \w{16}, which no mount has\|){20}more assets were rejected too\|\]`)
	check(t, c.Close())
	c = acceptGame(t, s.listener)
	c.send(t, caughtUp())
	s.frame(`errors \[\]`)

	// Of what a loaded asset refuses, a later load gets only a change of type.
	c.send(t, newItem("note", "note", []byte("no header")), newItem("leaf", "script", []byte("leaf 2")), commit())
	s.until("^errors ")
	s.answers("", "drop")
	s.answers("note:3:4", "peek", "note")
	s.answers("leaf 2", "peek", "leaf")
}

func testReloadMemory(t *testing.T, s reloadScene) {
	const size = 50_000
	c := s.connect()
	save := func(times int) int {
		for i := range times {
			content := strings.Repeat(string(rune('a'+i%26)), size)
			c.send(t, textItem("leaf", content), textItem("unloaded", content), removal("gone"), commit())
			s.until("^dependent held")
			c.send(t, textItem("gone", content), commit(), buildErrors(content[:1000]), buildErrors())
			s.until("^added")
		}
		s.answers("", "disconnect")
		bytes, err := strconv.Atoi(s.do("memory"))
		check(t, err)
		c = s.connect()
		return bytes
	}
	first := save(2)
	if later := save(30); later != first {
		t.Errorf("the game went from %d bytes to %d", first, later)
	}
	s.answers("", "lag", "yes")
	if kept := save(3) - first; kept < 3*size {
		t.Errorf("only %d bytes are kept for frames that are not done", kept)
	}
}

func testReloadFindsWatch(t *testing.T, s reloadScene) {
	for _, address := range []string{"127.0.0.1", ":1", "127.0.0.1:", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:x", "::1:1"} {
		s.answers("AB_ERROR_ARGUMENT", "connect", "", address, "secret")
	}
	file := filepath.Join(t.TempDir(), "épée.txt")
	write := func(text string) {
		check(t, os.WriteFile(file+".new", []byte(text), 0o600))
		check(t, os.Rename(file+".new", file))
	}
	s.answers("", "connect", file)
	s.answers("waiting", "state")
	s.until("^state waiting: cannot open .*: abuild watch writes it")
	write("nonsense")
	s.until("^state waiting: .*it should hold HOST:PORT")

	write("\ufeff" + s.listener.Addr().String() + "\r\nwrong\r\n")
	c := acceptHello(t, s.listener)
	write(s.listener.Addr().String() + "\nright\n")
	c.send(t, message(17, uint32(2), "the token is wrong"))
	s.until(`^state refused: refused by 127.0.0.1:\d+: the token is wrong$`)
	second := s.catchUp()
	if !bytes.Contains(c.hello, []byte("\x05\x00\x00\x00wrong")) || !bytes.Contains(second.hello, []byte("\x05\x00\x00\x00right")) {
		t.Errorf("the game said %q, and then %q", c.hello, second.hello)
	}

	other := listenOnLoopback(t)
	write(other.Addr().String() + "\nright\n")
	check(t, second.Close())
	acceptHello(t, other).send(t, []byte("HTTP/1.1 400 Bad Request\r\n\r\n"))
	s.until("^state waiting: .*what answers is not abuild watch")
}

func testReloadMalformed(t *testing.T, s reloadScene) {
	leaf := textItem("leaf", "never")
	mode := textItem("leaf", "", "top")
	mode.References[0].Mode = 3
	c := s.connect()
	for _, sent := range [][]byte{
		littleEndian(uint32(23), uint32(16<<20+1)),
		message(18, make([]byte, 47)),
		message(18, make([]byte, 48), "a", "raw", uint32(0xffffffff)),
		textItem("le\x00af", "").messages(),
		mode.messages(),
		message(19, []byte("no asset")),
		wireBytes(leaf.announce(2), message(19, []byte("abc"))),
		wireBytes(leaf.announce(1<<63), commit()),
		wireBytes(leaf, leaf, commit()),
		message(20, uint32(1)),
		message(21),
		buildErrors(make([]string, 101)...),
	} {
		c.send(t, sent)
		_, _ = io.Copy(io.Discard, c)
		s.until("^state waiting: lost .*: it sent")
		c = s.catchUp()
	}
	s.answers("top 1 leaf 1", "held")
}

// A mount makes the game say again what it has, without decompressing any.
func testReloadMounts(t *testing.T, s reloadScene) {
	s.connect()
	var many []item
	for i := range 1200 {
		many = append(many, textItem(fmt.Sprint("many/", i), strings.Repeat("z", i)))
	}
	path := pakFor(t, s.m, "many.pak", pak.Options{}, pak.Zstd, many...)
	s.answers("", "mount", path)
	c := acceptGame(t, s.listener)
	packed, err := pak.Open(path)
	check(t, err)
	defer packed.Close()
	last, err := packed.Find(pak.IDOf("many/1199"))
	check(t, err)
	if got := c.have[last.ID]; len(c.have) != 1205 || got.Checksum != last.Checksum || last.Compression != pak.Zstd {
		t.Errorf("of %d records, %+v has %+v", len(c.have), last, got)
	}

	loose := filepath.Join(t.TempDir(), "loose")
	original, err := pak.Open(s.pak)
	check(t, err)
	defer original.Close()
	entries, err := original.Entries()
	check(t, err)
	check(t, original.Extract(t.Context(), loose, entries))
	check(t, os.WriteFile(filepath.Join(loose, "gone"), []byte("edited"), 0o666))
	s.answers("", "mount", loose)
	c = acceptGame(t, s.listener)
	if got, want := c.have[pak.IDOf("gone")], textItem("gone", "edited").record(0); got != want {
		t.Errorf("a loose file has %+v, want %+v", got, want)
	}
	s.answers("connected", "state")
}
