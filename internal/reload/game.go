package reload

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/abuild/abuild/internal/digest"
)

const (
	helloTime = 10 * time.Second
	pingEvery = 2 * time.Second
)

// game is one connection. Only a game that goes away is dropped: one that stands in a
// debugger for an hour costs a goroutine, and catches up afterwards.
type game struct {
	*Server
	hello
	conn net.Conn
	out  *bufio.Writer
	wake chan struct{}

	// The server's lock guards these two.
	marked   map[place]bool
	surveyed bool // there has been a Publish

	difference
	shown message // the errors
}

func (s *Server) attend(conn net.Conn, token string) {
	defer conn.Close()
	g := &game{Server: s, conn: conn, out: bufio.NewWriterSize(conn, 64<<10), wake: make(chan struct{}, 1), marked: map[place]bool{}}
	err := g.greet(token)
	if err != nil {
		s.admit(conn, nil)
	} else if !s.admit(conn, g) {
		err = refuse(malformed, "%d games are connected already", maxConnections)
	} else {
		err = g.run()
		s.dismiss(g)
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		s.sayRefused(r.text)
		_ = conn.SetDeadline(time.Now().Add(time.Second))
		_ = g.send(newMessage(refusedKind).u32(r.reason).text(r.text))
		// Closing with bytes unread would reset the connection, and lose the reason.
		if tcp, ok := conn.(*net.TCPConn); ok {
			_ = tcp.CloseWrite()
		}
		_, _ = io.Copy(io.Discard, conn)
	}
}

func (g *game) greet(token string) (err error) {
	_ = g.conn.SetDeadline(time.Now().Add(helloTime))
	if g.hello, err = readHello(g.conn); err != nil {
		return err
	}
	// Digests have one length, so the time taken tells nothing of the token's.
	if want, got := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(g.token)); subtle.ConstantTimeCompare(want[:], got[:]) != 1 {
		return refuse(wrongToken, "its token is not the one in this workspace's %s", FileName)
	}
	return g.conn.SetDeadline(time.Time{})
}

func (g *game) run() (err error) {
	g.mu.Lock()
	c := g.catalog
	g.mu.Unlock()
	if c != nil {
		if _, err := g.paksOf(c); err != nil {
			return err
		}
	}
	if err := g.send(newMessage(welcomeKind).u32(version)); err != nil {
		return err
	}
	if g.has, err = readInventory(bufio.NewReader(g.conn), len(g.mounts)); err != nil {
		return err
	}
	host, _, _ := net.SplitHostPort(g.conn.RemoteAddr().String())
	g.Say(fmt.Sprintf("A game at %s is connected", host))
	defer g.Say(fmt.Sprintf("The game at %s has gone", host))
	gone := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, g.conn)
		_ = g.conn.SetWriteDeadline(time.Now())
		close(gone)
	}()
	for err = g.catchUp(); err == nil; {
		select {
		case <-gone:
			return nil
		case <-g.wake:
			err = g.catchUp()
		case <-time.After(pingEvery):
			err = g.send(newMessage(pingKind))
		}
	}
	return err
}

func (g *game) send(m message) error {
	if err := m.writeTo(g.out); err != nil {
		return err
	}
	return g.out.Flush()
}

// catchUp sends all that is new.
func (g *game) catchUp() error {
	n := g.newsFor(g)
	if n.catalog != nil && g.follows == nil {
		n.surveyed = true // It is the first that this game has seen.
	}
	if !bytes.Equal(n.errors, g.shown) {
		g.shown = n.errors
		if err := g.send(slices.Clone(n.errors)); err != nil {
			return err
		}
	}
	if n.catalog == nil {
		return nil
	}
	paks, err := g.paksOf(n.catalog)
	if err != nil {
		return err
	}
	g.take(n, paks)
	for {
		b := g.batch(n.catalog, paks)
		if len(b.assets)+len(b.removed) == 0 && !n.surveyed {
			return nil
		}
		if err := g.sendBatch(b, n); !errors.Is(err, errLost) {
			return err
		}
		if err := g.send(newMessage(cancelKind)); err != nil {
			return err
		}
	}
}

var errLost = errors.New("the payload is not in its file")

func (g *game) sendBatch(b batch, n news) error {
	for _, a := range b.assets {
		if err := g.sendAsset(a); errors.Is(err, errLost) {
			g.lose(a)
			return err
		} else if err != nil {
			return err
		}
	}
	for ids := range slices.Chunk(b.removed, maxPiece/8) {
		m := newMessage(removeKind)
		for _, id := range ids {
			m = m.u64(uint64(id))
		}
		if err := m.writeTo(g.out); err != nil {
			return err
		}
	}
	var flags uint32
	// While the workspace is broken, what is lost may be past making again.
	if n.surveyed && (len(g.unsendable) == 0 || !n.whole) {
		flags = caughtUp
	}
	g.commit(b)
	return g.send(newMessage(commitKind).u32(flags))
}

// sendAsset checks the payload as it goes, since the file is not the server's own.
func (g *game) sendAsset(a *Asset) error {
	f, err := os.OpenFile(a.File, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A source may have become a pipe.
	if err != nil {
		return errLost
	}
	defer f.Close()
	if err := a.message().writeTo(g.out); errors.Is(err, errTooLong) {
		return refuse(malformed, "%s has too many references for hot reload", a.Name)
	} else if err != nil {
		return err
	}
	var hasher digest.Hasher
	piece := append(newMessage(dataKind), make([]byte, min(a.Size, maxPiece/4))...)
	for left := a.Size; left > 0; left -= int64(len(piece) - 8) {
		piece = piece[:8+min(left, maxPiece/4)]
		if _, err := io.ReadFull(f, piece[8:]); err != nil {
			return errLost
		}
		_, _ = hasher.Write(piece[8:])
		if err := piece.writeTo(g.out); err != nil {
			return err
		}
	}
	if hasher.Digest() != a.Checksum {
		return errLost
	}
	return nil
}

// lose sets an asset aside until the next Publish.
func (g *game) lose(a *Asset) {
	if !g.unsendable[a] && !g.asked[a] {
		g.Lost(a.Checksum)
	}
	g.unsendable[a] = true
}
