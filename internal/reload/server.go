// Package reload tells running games of changed assets, by the protocol of
// docs/hot-reload-protocol.md. It knows nothing of how assets are built.
//
// A Server holds what games should have, and each game has a goroutine that sends it
// the difference. Builds only mark assets as worth a look, so no game can hold one up,
// and a slow game skips versions instead of queueing them.
package reload

import (
	"bytes"
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
)

// maxConnections bounds the games, and apart from them those that have yet to show a token.
const maxConnections = 64

// Options set up a Server. The functions are called from many goroutines.
type Options struct {
	// Say is given a line for the user when a game comes, goes or is refused.
	Say func(text string)
	// Lost is called, once for each game that needs it, with the checksum of a payload
	// that its file no longer has. It is tried again after each Publish.
	Lost func(digest.Digest)
	// Pause is called between small steps of Publish, and may block.
	Pause func()
}

// Server is safe for concurrent use, but for one Publish at a time.
type Server struct {
	Options
	plain sync.Map // a compressed entry's checksum to its payload's

	mu        sync.Mutex
	catalog   *catalog // nil until the first Publish
	errors    message
	games     map[*game]bool
	strangers []net.Conn // the oldest first
	refused   string     // the last refusal that was said
	listener  net.Listener
}

// NewServer returns a server that does not listen yet.
func NewServer(o Options) *Server {
	return &Server{Options: o, errors: errorsMessage(nil), games: map[*game]bool{}}
}

// Serve takes games that know the token from the listener, in place of any before it,
// whose games it drops. A nil listener takes none.
func (s *Server) Serve(l net.Listener, token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listener != nil {
		_ = s.listener.Close()
	}
	for g := range s.games {
		_ = g.conn.Close()
	}
	for _, conn := range s.strangers {
		_ = conn.Close()
	}
	if s.listener = l; l != nil {
		go s.accept(l, token)
	}
}

func (s *Server) accept(l net.Listener, token string) {
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // Out of descriptors, most likely.
			time.Sleep(100 * time.Millisecond)
			continue
		}
		s.mu.Lock()
		// The oldest makes way, so that idle connections cannot keep a game out.
		if s.strangers = append(s.strangers, conn); len(s.strangers) > maxConnections {
			_ = s.strangers[0].Close()
			s.strangers = s.strangers[1:]
		}
		s.mu.Unlock()
		go s.attend(conn, token)
	}
}

// admit makes a stranger a game, or with nil forgets it.
func (s *Server) admit(conn net.Conn, g *game) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.strangers = slices.DeleteFunc(s.strangers, func(other net.Conn) bool { return other == conn })
	if g == nil || len(s.games) >= maxConnections {
		return false
	}
	s.games[g] = true
	return true
}

func (s *Server) dismiss(g *game) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.games, g)
}

// sayRefused spares the user the same line at each of a game's tries.
func (s *Server) sayRefused(text string) {
	s.mu.Lock()
	isNew := s.refused != text
	s.refused = text
	s.mu.Unlock()
	if isNew {
		s.Say("Refused a game: " + text)
	}
}

// HasGames reports whether any game is connected.
func (s *Server) HasGames() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.games) > 0
}

// Publish replaces the paks by those of a survey that saw every change up to a
// revision. If it had errors, no asset or pak is removed.
func (s *Server) Publish(revision int, paks []Pak, errs diag.List) {
	s.mu.Lock()
	before := s.catalog
	s.mu.Unlock()
	if before == nil {
		before = &catalog{}
	}
	next, changed := before.next(revision, paks, len(errs) == 0, s.Pause)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.catalog != nil {
		changed = append(changed, next.inherit(s.catalog, paks)...)
	}
	s.catalog, s.errors = next, errorsMessage(errs)
	for g := range s.games {
		g.surveyed = true
	}
	s.mark(changed)
}

// Update gives some assets of a pak as of a revision, for games to swap in together.
// They stand until a later Update, or a Publish of that revision or later.
func (s *Server) Update(revision int, p Pak) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.catalog == nil || revision <= s.catalog.revision {
		return
	}
	next := *s.catalog
	next.recent = maps.Clone(next.recent)
	if next.recent == nil {
		next.recent = map[place]update{}
	}
	var changed []place
	for i := range p.Assets {
		at := place{p.Path, p.Assets[i].ID}
		if next.recent[at].revision <= revision {
			next.recent[at], changed = update{&p.Assets[i], revision}, append(changed, at)
		}
	}
	s.catalog = &next
	s.mark(changed)
}

// SetErrors replaces the errors that games show.
func (s *Server) SetErrors(errs diag.List) {
	m := errorsMessage(errs)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !bytes.Equal(m, s.errors) {
		s.errors = m
		s.mark(nil)
	}
}

// AddCompressed says which payloads some compressed entries hold, by their checksums.
func (s *Server) AddCompressed(plain map[digest.Digest]digest.Digest) {
	for stored, payload := range plain {
		s.Pause()
		if _, known := s.plain.Load(stored); !known {
			s.plain.Store(stored, payload)
		}
	}
}

// mark has every game look at some assets. The caller holds the lock.
func (s *Server) mark(places []place) {
	for g := range s.games {
		for _, at := range places {
			g.marked[at] = true
		}
		select {
		case g.wake <- struct{}{}:
		default:
		}
	}
}

// news is what a game has not yet looked at.
type news struct {
	*catalog
	errors   message
	marked   map[place]bool
	surveyed bool
}

func (s *Server) newsFor(g *game) news {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := news{s.catalog, s.errors, g.marked, g.surveyed}
	g.marked, g.surveyed = map[place]bool{}, false
	return n
}
