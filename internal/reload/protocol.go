package reload

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/pak"
)

const (
	magic   = "ABRELOAD"
	version = 1
)

// The kinds of message.
const (
	helloKind = 1 + iota
	haveKind
	readyKind
)

const (
	welcomeKind = 16 + iota
	refusedKind
	assetKind
	dataKind
	removeKind
	commitKind
	cancelKind
	errorsKind
	pingKind
)

// The reasons for a refusal.
const (
	wrongVersion = 1 + iota
	wrongToken
	wrongPlatform
	malformed
)

const (
	maxMessage = 16 << 20
	maxPiece   = 1 << 20 // of HELLO, HAVE and DATA
	maxText    = 65535
	maxMounts  = 4096
	maxHeld    = 1 << 24
	maxErrors  = 100

	heldSize  = 36
	fromWatch = 0xFFFFFFFF // in place of a mount's number
	caughtUp  = 1          // a flag of COMMIT
)

// refusal is an error that the game is told.
type refusal struct {
	reason uint32
	text   string
}

func (r *refusal) Error() string { return r.text }

func refuse(reason uint32, format string, args ...any) error {
	return &refusal{reason, fmt.Sprintf(format, args...)}
}

// readMessage reads one message of at most limit bytes. Memory grows only with the
// bytes that arrive.
func readMessage(r io.Reader, limit uint32) (kind uint32, body []byte, err error) {
	var head [8]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	kind, size := binary.LittleEndian.Uint32(head[:]), binary.LittleEndian.Uint32(head[4:])
	if size > limit {
		return 0, nil, refuse(malformed, "a message of %d bytes is over the limit of %d", size, limit)
	}
	if body, err = io.ReadAll(io.LimitReader(r, int64(size))); err == nil && len(body) < int(size) {
		err = io.ErrUnexpectedEOF
	}
	return kind, body, err
}

// fields reads a message's body. Once that has run out, it gives zeros.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(n int) []byte {
	if n > len(f.rest) {
		f.rest, f.short = nil, true
		return make([]byte, n)
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) u32() uint32 { return binary.LittleEndian.Uint32(f.take(4)) }
func (f *fields) u64() uint64 { return binary.LittleEndian.Uint64(f.take(8)) }

func (f *fields) text() string {
	size := f.u32()
	if size > maxText || int(size) > len(f.rest) {
		f.rest, f.short = nil, true
		return ""
	}
	return string(f.take(int(size)))
}

type hello struct {
	token     string
	bigEndian bool
	platform  string
	mounts    []string // without their folders
}

func readHello(r io.Reader) (h hello, err error) {
	kind, body, err := readMessage(r, maxPiece)
	if err != nil {
		return h, err
	}
	f := &fields{rest: body}
	if kind != helloKind || string(f.take(len(magic))) != magic {
		return h, refuse(malformed, "this is abuild watch, and that was no HELLO")
	}
	if asked := f.u32(); asked != version {
		return h, refuse(wrongVersion, "the game speaks version %d of hot reload, and abuild %d: build the game with the runtime of this abuild", asked, version)
	}
	h.token = f.text()
	order := f.take(1)[0]
	h.bigEndian, h.platform = order == 1, f.text()
	count := f.u32()
	for range min(count, maxMounts) {
		name := f.text()
		h.mounts = append(h.mounts, name[strings.LastIndexAny(name, `/\`)+1:])
	}
	if f.short || order > 1 || count > maxMounts {
		return hello{}, refuse(malformed, "the game's HELLO is malformed")
	}
	return h, nil
}

// held is what a game has of an asset.
type held struct {
	checksum digest.Digest
	shape    uint64
	mount    uint32
}

// readInventory reads up to READY.
func readInventory(r io.Reader, mounts int) (map[pak.ID]held, error) {
	has := map[pak.ID]held{}
	for {
		kind, body, err := readMessage(r, maxPiece)
		switch {
		case err != nil:
			return nil, err
		case kind == readyKind:
			return has, nil
		case kind != haveKind:
			continue
		case len(body)%heldSize != 0:
			return nil, refuse(malformed, "a HAVE of %d bytes is not whole records", len(body))
		case len(has)+len(body)/heldSize > maxHeld:
			return nil, refuse(malformed, "the game has over %d assets", maxHeld)
		}
		for f := (fields{rest: body}); len(f.rest) > 0; {
			id, h := pak.ID(f.u64()), held{digest.Digest(f.take(16)), f.u64(), f.u32()}
			if h.mount != fromWatch && h.mount >= uint32(mounts) {
				return nil, refuse(malformed, "a HAVE names mount %d of %d", h.mount, mounts)
			}
			has[id] = h
		}
	}
}

// message is one that is being written.
type message []byte

func newMessage(kind uint32) message { return message(nil).u32(kind).u32(0) }

func (m message) u32(n uint32) message { return binary.LittleEndian.AppendUint32(m, n) }
func (m message) u64(n uint64) message { return binary.LittleEndian.AppendUint64(m, n) }

// text makes any string fit the protocol.
func (m message) text(s string) message {
	s = strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
	end := min(len(s), maxText)
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end--
	}
	return append(m.u32(uint32(end)), s[:end]...)
}

func (m message) references(all []Reference) message {
	for _, r := range all {
		m = append(m.u64(uint64(r.ID)), byte(r.Mode))
	}
	return m
}

var errTooLong = errors.New("the message is too long")

func (m message) writeTo(w io.Writer) error {
	if len(m)-8 > maxMessage {
		return errTooLong
	}
	binary.LittleEndian.PutUint32(m[4:], uint32(len(m)-8))
	_, err := w.Write(m)
	return err
}

func (a *Asset) message() message {
	m := append(append(newMessage(assetKind).u64(uint64(a.ID)), a.GUID[:]...), a.Checksum[:]...)
	return m.u64(uint64(a.Size)).text(a.Name).text(a.Type).u32(uint32(len(a.References))).references(a.References)
}

// shape is a hash of all that an entry has beside its name and bytes.
func (a *Asset) shape() uint64 {
	m := append(append(append(make(message, 0, 64), a.GUID[:]...), a.Type...), 0)
	return uint64(pak.IDOf(string(m.references(a.References))))
}

// errorsMessage fits maxMessage, since each error has only two texts.
func errorsMessage(list diag.List) message {
	list = list[:min(len(list), maxErrors)]
	m := newMessage(errorsKind).u32(uint32(len(list)))
	for _, e := range list {
		m = m.text(e.File).u32(uint32(e.Line)).text(e.Error())
	}
	return m
}
