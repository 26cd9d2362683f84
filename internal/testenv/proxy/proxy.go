// Package proxy stands between a client and a server on loopback, as a bad network does,
// and counts what passes.
package proxy

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Harm is what befalls the bytes that go one way.
type Harm int

// The harms.
const (
	None    Harm = iota
	Stall        // nothing more arrives, and the connection stays open
	Trickle      // a byte arrives now and then
	Cut          // the connection is reset
	Flip         // the mark arrives changed, and all else intact
)

const trickleEvery = 50 * time.Millisecond

// Fault is how the network behaves. The zero value does no harm.
type Fault struct {
	RoundTrip time.Duration // added to each exchange, and to making a connection
	Up, Down  Harm          // towards the server, and back
	// A connection is harmed from where Mark first passes, or with none from its start.
	// It is sought within each read, so a payload should repeat it.
	Mark string
	// Struck is called before each harm.
	Struck func()
}

// Traffic is what has passed.
type Traffic struct {
	Connections int64
	Calls       int64 // of HTTP/1.1 or gRPC, without TLS
	Up, Down    int64 // in bytes
	Harmed      int64 // connections, or for Flip marks
}

// Proxy forwards connections to one server.
type Proxy struct {
	server   string
	listener net.Listener
	fault    atomic.Pointer[Fault]
	closed   chan struct{}
	running  sync.WaitGroup

	connections, calls, up, down, harmed atomic.Int64
}

// Start listens on a free port of loopback. server is a host and port.
func Start(server string, f Fault) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{server: server, listener: listener, closed: make(chan struct{})}
	p.Set(f)
	p.running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			p.connections.Add(1)
			p.running.Go(func() { p.serve(client, *p.fault.Load()) })
		}
	})
	return p, nil
}

// Addr is the host and port that clients connect to.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Set changes the fault for new connections.
func (p *Proxy) Set(f Fault) { p.fault.Store(&f) }

// Traffic returns the counts so far.
func (p *Proxy) Traffic() Traffic {
	return Traffic{p.connections.Load(), p.calls.Load(), p.up.Load(), p.down.Load(), p.harmed.Load()}
}

// Close ends every connection.
func (p *Proxy) Close() {
	p.listener.Close()
	close(p.closed)
	p.running.Wait()
}

// link is one client's connection, and that to the server.
type link struct {
	*Proxy
	Fault
	ended chan struct{}
	end   func()
}

func (p *Proxy) serve(client net.Conn, f Fault) {
	defer client.Close()
	if !pause(f.RoundTrip, p.closed) {
		return
	}
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	defer server.Close()
	l := &link{Proxy: p, Fault: f, ended: make(chan struct{})}
	l.end = sync.OnceFunc(func() { close(l.ended) })
	var calls callCounter
	p.running.Go(func() {
		l.carry(server, client, f.Up, func(data []byte) {
			p.up.Add(int64(len(data)))
			p.calls.Add(calls.count(data))
		})
	})
	p.running.Go(func() { l.carry(client, server, f.Down, func(data []byte) { p.down.Add(int64(len(data))) }) })
	select {
	case <-l.ended:
	case <-p.closed:
		l.end()
	}
}

type packet struct {
	data []byte
	due  time.Time
}

// carry reads ahead of what it delivers, so that a delay does not limit the rate.
func (l *link) carry(to, from net.Conn, harm Harm, count func([]byte)) {
	defer l.end()
	packets := make(chan packet, 256)
	l.running.Go(func() {
		defer close(packets)
		buffer := make([]byte, 32<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			count(buffer[:n])
			select {
			case packets <- packet{bytes.Clone(buffer[:n]), time.Now().Add(l.RoundTrip / 2)}:
			case <-l.ended:
				return
			}
		}
	})
	struck := false
	for p := range packets {
		if !pause(time.Until(p.due), l.ended) {
			return
		}
		sound := len(p.data)
		if struck && harm == Trickle {
			sound = 0
		} else if at := bytes.Index(p.data, []byte(l.Mark)); at >= 0 && harm != None {
			sound, struck = at, true
			if l.harmed.Add(1); l.Struck != nil {
				l.Struck()
			}
		}
		if _, err := to.Write(p.data[:sound]); err != nil || sound < len(p.data) && !l.deliver(to, p.data[sound:], harm) {
			return
		}
	}
}

// deliver harms some bytes, and reports whether the connection lives.
func (l *link) deliver(to net.Conn, data []byte, harm Harm) bool {
	switch harm {
	case Flip:
		data[0] ^= 1
		_, err := to.Write(data)
		return err == nil
	case Trickle:
		for i := range data {
			if !pause(trickleEvery, l.ended) {
				return false
			}
			if _, err := to.Write(data[i : i+1]); err != nil {
				return false
			}
		}
		return true
	case Stall:
		<-l.ended
	case Cut:
		_ = to.(*net.TCPConn).SetLinger(0)
	}
	return false
}

// pause reports whether the time passed before the end.
func pause(d time.Duration, end <-chan struct{}) bool {
	if d <= 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-end:
		return false
	}
}
