// Package reloadtest is a game for tests of hot reload. It follows
// docs/hot-reload-protocol.md, and shares no code with the server.
package reloadtest

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/pak"
)

// Hello is what a game says first.
type Hello struct {
	Address, Token string
	Version        uint32 // zero for the current one
	Platform       string
	BigEndian      bool
	Mounts         []string
}

// ReadFile returns the address and token that watch left in a file.
func ReadFile(t testing.TB, path string) Hello {
	t.Helper()
	data, err := os.ReadFile(path)
	lines := strings.Split(string(data), "\n")
	if err != nil || len(lines) != 3 || lines[2] != "" {
		t.Fatalf("%s has %d lines: %v", path, len(lines), err)
	}
	return Hello{Address: lines[0], Token: lines[1]}
}

// FromWatch is the mount of an asset that an earlier connection sent.
const FromWatch = 0xFFFFFFFF

// Held is an asset that the game has.
type Held struct {
	pak.Entry
	Mount uint32
}

// Asset is one that was sent.
type Asset struct {
	pak.Entry
	Payload []byte
}

// Batch is what a COMMIT ended.
type Batch struct {
	Assets   []Asset
	Removed  []pak.ID
	CaughtUp bool
}

// Names lists the assets, with a space between them.
func (b Batch) Names() string {
	var names []string
	for _, a := range b.Assets {
		names = append(names, a.Name)
	}
	return strings.Join(names, " ")
}

// Game is one connection. Whatever breaks the protocol fails the test.
type Game struct {
	net.Conn
	Errors    []string // each its file, a colon, and its text
	Refusal   uint32   // the reason, once there is one
	Why       string
	Cancelled int // batches

	t  testing.TB
	in *bufio.Reader
}

// Encode returns a message of numbers, arrays and bytes, and of strings as texts.
func Encode(kind uint32, fields ...any) []byte {
	var body []byte
	for _, f := range fields {
		if text, ok := f.(string); ok {
			body = append(binary.LittleEndian.AppendUint32(body, uint32(len(text))), text...)
		} else {
			body, _ = binary.Append(body, binary.LittleEndian, f)
		}
	}
	head, _ := binary.Append(nil, binary.LittleEndian, []uint32{kind, uint32(len(body))})
	return append(head, body...)
}

// Encode returns the HELLO message.
func (h Hello) Encode() []byte {
	fields := []any{[]byte("ABRELOAD"), max(h.Version, 1), h.Token, h.BigEndian, h.Platform, uint32(len(h.Mounts))}
	for _, name := range h.Mounts {
		fields = append(fields, name)
	}
	return Encode(1, fields...)
}

// Encode returns a HAVE message.
func (h Held) Encode() []byte {
	shape := fnv.New64a()
	_, _ = shape.Write(append(append(h.GUID[:], h.Type...), 0))
	for _, r := range h.References {
		_, _ = shape.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(r.ID)), byte(r.Mode)))
	}
	return Encode(2, uint64(h.ID), h.Checksum, shape.Sum64(), h.Mount)
}

// Dial connects and says nothing.
func Dial(t testing.TB, address string) *Game {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	g := &Game{Conn: conn, t: t, in: bufio.NewReader(conn)}
	g.must(err)
	t.Cleanup(func() { _ = conn.Close() })
	return g
}

// Connect says hello and, unless that is refused, what the game has.
func Connect(t testing.TB, h Hello, has ...Held) *Game {
	t.Helper()
	g := Dial(t, h.Address)
	g.Send(h.Encode())
	if kind, _ := g.read(); kind == 16 {
		var all []byte
		for _, held := range has {
			all = append(all, held.Encode()...)
		}
		g.Send(append(all, Encode(3)...))
	}
	return g
}

// Send writes any bytes.
func (g *Game) Send(data []byte) {
	g.t.Helper()
	_, err := g.Write(data)
	g.must(err)
}

func (g *Game) must(err error) {
	if g.t.Helper(); err != nil {
		g.t.Fatal(err)
	}
}

func (g *Game) get(r io.Reader, fields ...any) {
	g.t.Helper()
	for _, f := range fields {
		if text, ok := f.(*string); ok {
			var size uint32
			g.get(r, &size)
			data := make([]byte, min(size, 65535))
			g.get(r, data)
			*text = string(data)
		} else {
			g.must(binary.Read(r, binary.LittleEndian, f))
		}
	}
}

// read returns the next message but for pings, which do not count as a sign of life.
func (g *Game) read() (kind uint32, body *bytes.Buffer) {
	g.t.Helper()
	g.must(g.SetReadDeadline(time.Now().Add(2 * time.Minute)))
	for kind = 24; kind == 24; {
		var size uint32
		if g.get(g.in, &kind, &size); size > 16<<20 || kind == 19 && size > 1<<20 {
			g.t.Fatalf("a message of kind %d has %d bytes", kind, size)
		}
		body = bytes.NewBuffer(make([]byte, size))
		_, err := io.ReadFull(g.in, body.Bytes())
		g.must(err)
	}
	if kind == 17 {
		g.get(body, &g.Refusal, &g.Why)
	}
	return kind, body
}

// Next returns the next batch, or an empty one at a refusal.
func (g *Game) Next() (b Batch) {
	g.t.Helper()
	for g.Refusal == 0 {
		switch kind, body := g.read(); kind {
		case 18:
			var a Asset
			var count uint32
			g.get(body, &a.ID, &a.GUID, &a.Checksum, &a.Size, &a.Name, &a.Type, &count)
			a.References = make([]pak.Reference, count)
			for i := range a.References {
				g.get(body, &a.References[i].ID, &a.References[i].Mode)
			}
			b.Assets = append(b.Assets, a)
		case 19:
			a := &b.Assets[len(b.Assets)-1]
			a.Payload = append(a.Payload, body.Bytes()...)
		case 20:
			ids := make([]pak.ID, body.Len()/8)
			g.get(body, ids)
			b.Removed = append(b.Removed, ids...)
		case 21:
			var flags uint32
			g.get(body, &flags)
			for _, a := range b.Assets {
				if int64(len(a.Payload)) != a.Size || digest.Of(a.Payload) != a.Checksum {
					g.t.Fatalf("the payload of %s is not what was announced", a.Name)
				}
			}
			b.CaughtUp = flags&1 != 0
			return b
		case 22:
			b = Batch{}
			g.Cancelled++
		case 23:
			var count, line uint32
			g.get(body, &count)
			g.Errors = make([]string, count)
			for i := range g.Errors {
				var file, text string
				g.get(body, &file, &line, &text)
				g.Errors[i] = file + ": " + text
			}
		}
	}
	return Batch{}
}

// Change returns the next batch that is not empty.
func (g *Game) Change() (b Batch) {
	g.t.Helper()
	for len(b.Assets)+len(b.Removed) == 0 && g.Refusal == 0 {
		b = g.Next()
	}
	return b
}
