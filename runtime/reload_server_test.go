package runtime_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/gen"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// The messages of docs/hot-reload-protocol.md, written from that page alone so that
// the runtime is not judged by the server that it was made for.

func message(kind uint32, fields ...any) []byte {
	var body []byte
	for _, field := range fields {
		if text, ok := field.(string); ok {
			field = littleEndian(uint32(len(text)), []byte(text))
		}
		body = append(body, littleEndian(field)...)
	}
	return littleEndian(kind, uint32(len(body)), body)
}

func welcome() []byte  { return message(16, uint32(1)) }
func commit() []byte   { return message(21, uint32(0)) }
func caughtUp() []byte { return message(21, uint32(1)) }

func removal(name string) []byte { return message(20, pak.IDOf(name)) }

func buildErrors(texts ...string) []byte {
	fields := []any{uint32(len(texts))}
	for _, text := range texts {
		fields = append(fields, "a file", uint32(3), text)
	}
	return message(23, fields...)
}

func (it item) referenceBytes() (b []byte) {
	for _, r := range it.References {
		b = append(b, littleEndian(pak.IDOf(r.Name), r.Mode)...)
	}
	return b
}

func (it item) announce(size uint64) []byte {
	return message(18, pak.IDOf(it.Name), pak.GUIDOf(it.Name), xxh3.Hash128(it.payload).Bytes(), size, it.Name, it.Type,
		uint32(len(it.References)), it.referenceBytes())
}

func (it item) messages() []byte {
	b := it.announce(uint64(len(it.payload)))
	for part := range slices.Chunk(it.payload, 1<<20) {
		b = append(b, message(19, part)...)
	}
	return b
}

// haveRecord is one of a HAVE message's.
type haveRecord struct {
	ID       pak.ID
	Checksum [16]byte
	Shape    uint64
	Mount    int32
}

func (it item) record(mount int32) haveRecord {
	shape := fnv.New64a()
	shape.Write(littleEndian(pak.GUIDOf(it.Name), []byte(it.Type+"\x00"), it.referenceBytes()))
	return haveRecord{pak.IDOf(it.Name), xxh3.Hash128(it.payload).Bytes(), shape.Sum64(), mount}
}

// watchLink is a scripted server's end of a connection.
type watchLink struct {
	net.Conn
	hello []byte
	have  map[pak.ID]haveRecord
}

func listenOnLoopback(t *testing.T) *net.TCPListener {
	t.Helper()
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	check(t, l.SetDeadline(time.Now().Add(5*time.Minute)))
	return l
}

func (c *watchLink) read() (kind uint32, body []byte, err error) {
	var header [2]uint32
	if err := binary.Read(c, binary.LittleEndian, &header); err != nil {
		return 0, nil, err
	}
	body = make([]byte, min(header[1], 1<<20))
	_, err = io.ReadFull(c, body)
	return header[0], body, err
}

func (c *watchLink) readHello() error {
	kind, body, err := c.read()
	c.hello = message(kind, body)
	return err
}

// welcomeGame lets the game in, and hears all that it has.
func (c *watchLink) welcomeGame() error {
	if _, err := c.Write(welcome()); err != nil {
		return err
	}
	c.have = map[pak.ID]haveRecord{}
	for {
		kind, body, err := c.read()
		if err != nil || kind == 3 {
			return err
		}
		records := make([]haveRecord, len(body)/36)
		if n, _ := binary.Decode(body, binary.LittleEndian, records); kind != 2 || n != len(body) {
			return fmt.Errorf("the game sent %d bytes of kind %d", len(body), kind)
		}
		for _, r := range records {
			if _, twice := c.have[r.ID]; twice {
				return fmt.Errorf("the game has %v twice", r.ID)
			}
			c.have[r.ID] = r
		}
	}
}

// keepAlive pings until the connection ends, so that a slow test is not taken for a
// dead server. A ping never lands inside another write.
func keepAlive(conn net.Conn) {
	for err := error(nil); err == nil; _, err = conn.Write(message(24)) {
		time.Sleep(time.Second)
	}
}

func acceptHello(t *testing.T, l net.Listener) *watchLink {
	t.Helper()
	conn, err := l.Accept()
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	go keepAlive(conn)
	c := &watchLink{Conn: conn}
	check(t, errors.Join(c.SetDeadline(time.Now().Add(5*time.Minute)), c.readHello()))
	return c
}

func acceptGame(t *testing.T, l net.Listener) *watchLink {
	t.Helper()
	c := acceptHello(t, l)
	check(t, c.welcomeGame())
	return c
}

// send takes messages and items.
func (c *watchLink) send(t *testing.T, parts ...any) {
	t.Helper()
	_, err := c.Write(wireBytes(parts...))
	check(t, err)
}

func wireBytes(parts ...any) []byte {
	var b bytes.Buffer
	for _, part := range parts {
		if it, ok := part.(item); ok {
			part = it.messages()
		}
		b.Write(part.([]byte))
	}
	return b.Bytes()
}

const (
	olderNote   = `asset Note "NOTE" version 1 { level: u8 }`
	currentNote = `asset Note "NOTE" version 2 { level: u32, weight: u32 = 7 }`
	newerNote   = `asset Note "NOTE" version 3 { level: u64 }`
)

func noteType(t *testing.T, text string) *schema.Type {
	t.Helper()
	f, err := schema.Parse("note.schema", text)
	check(t, err)
	return f.Assets()[0]
}

func buildReloadGame(t *testing.T, m *ctest.Machine) *ctest.Program {
	t.Helper()
	files, err := gen.Declarations(noteType(t, currentNote).File,
		gen.Options{Name: "game", Older: map[string][]*schema.Type{"Note": {noteType(t, olderNote)}}})
	check(t, err)
	path := filepath.Join(t.TempDir(), "note.c")
	check(t, os.WriteFile(path, append(files[".h"], "const ab_asset_type *note_type(void) { return game_type_of_note(); }\n"...), 0o666))
	return m.Build(t, "testdata/reload_game.c", path)
}

// reloadGame drives testdata/reload_game.c.
type reloadGame struct {
	t      *testing.T
	p      *ctest.Process
	events []string
}

func (g *reloadGame) do(words ...string) string {
	g.t.Helper()
	g.p.Send("%s", strings.Join(words, "\t"))
	for {
		line := g.p.Line()
		if answer, ok := strings.CutPrefix(line, "="); ok {
			return strings.TrimSpace(answer)
		}
		g.events = append(g.events, line)
	}
}

func (g *reloadGame) answers(want string, words ...string) {
	g.t.Helper()
	if got := g.do(words...); got != want {
		g.t.Fatalf("%q gives %q, want %q", words, got, want)
	}
}

// until returns the events up to the first that matches, without the ends of frames.
func (g *reloadGame) until(pattern string) (events []string) {
	g.t.Helper()
	for want := regexp.MustCompile(pattern); ; g.events = g.events[1:] {
		if len(g.events) == 0 {
			g.events = append(g.events, g.p.Line())
		}
		line := g.events[0]
		if line != "frame" {
			events = append(events, line)
		}
		if want.MatchString(line) {
			g.events = g.events[1:]
			return events
		}
	}
}

// frame expects the next frame that has more than a change of state to have just
// these events. Each is a regular expression.
func (g *reloadGame) frame(want ...string) {
	g.t.Helper()
	var got []string
	for len(got) == 0 {
		got = slices.DeleteFunc(g.until("^frame$"), func(line string) bool { return strings.HasPrefix(line, "state ") })
	}
	if !slices.EqualFunc(want, got, func(w, line string) bool { return regexp.MustCompile("^" + w + "$").MatchString(line) }) {
		g.t.Fatalf("a frame has\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// digestOf is how the game describes a payload of more than 16 bytes.
func digestOf(payload []byte) string { return pak.IDOf(string(payload)).String() }
