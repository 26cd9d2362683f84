package reapi

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"github.com/abuild/abuild/internal/remote"
)

const (
	// streamsPerConnection is the least that HTTP/2 advises a server to allow. A call past a
	// server's limit would wait, perhaps behind actions that run for an hour.
	streamsPerConnection = 100
	maxConnections       = 64
	// bulkConnections share large blobs, since loss on a long line holds back one TCP connection.
	bulkConnections = 4
	// window lets one stream carry 800 MB/s over a round trip of 20 ms from its first byte,
	// where gRPC's own takes many round trips to grow from 64 KiB.
	window = 16 << 20
	// streamingBytes bounds what all streams together may have in flight, and so in memory.
	streamingBytes = 16 * window
	maxMessage     = 64 << 20
)

var errClosed = errors.New("the connection was closed")

// pool is connections to one server, each opened when those before it are busy.
type pool struct {
	target   string
	security credentials.TransportCredentials
	traffic  *atomic.Int64
	spread   int // connections to open before any carries two calls

	mu     sync.Mutex
	lines  []*line
	closed bool
}

// line is a connection, which gRPC makes again when it breaks. It stands in for the credentials
// because they are handed the socket; a dialer of our own would lose gRPC's use of proxies.
type line struct {
	credentials.TransportCredentials
	conn     *grpc.ClientConn
	calls    int // under the pool's lock
	traffic  *atomic.Int64
	received atomic.Int64
	socket   atomic.Pointer[socket]
}

func (p *pool) use(ctx context.Context, do func(context.Context, *grpc.ClientConn) error) error {
	l, err := p.take()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	received, began := l.received.Load(), l.socket.Load()
	err = do(ctx, l.conn)
	// A router that has forgotten a connection says nothing, and the retry needs a new one.
	if cause := context.Cause(ctx); cause != nil && remote.KindOf(cause) == remote.Stalled && began != nil && l.received.Load() == received {
		began.Close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	l.calls--
	return err
}

func (p *pool) take() (*line, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	var best *line
	for i, l := range p.lines {
		// Past the spread, the first with room is taken, so that the rest can fall idle.
		if best == nil || l.calls < best.calls && (i < p.spread || best.calls >= streamsPerConnection) {
			best = l
		}
	}
	if n := len(p.lines); n == 0 || n < p.spread && best.calls > 0 || n < maxConnections && best.calls >= streamsPerConnection {
		var err error
		if best, err = p.open(); err != nil {
			return nil, err
		}
		p.lines = append(p.lines, best)
	}
	best.calls++
	return best, nil
}

func (p *pool) open() (l *line, err error) {
	l = &line{TransportCredentials: p.security, traffic: p.traffic}
	l.conn, err = grpc.NewClient(p.target,
		grpc.WithTransportCredentials(l),
		grpc.WithUserAgent("abuild"),
		grpc.WithDisableServiceConfig(),
		grpc.WithStaticStreamWindowSize(window),
		grpc.WithStaticConnWindowSize(streamingBytes),
		grpc.WithReadBufferSize(256<<10),
		grpc.WithWriteBufferSize(256<<10),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
		// gRPC's first pause is a second, by when the guard's retries are spent.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 20 * time.Second},
			MinConnectTimeout: 20 * time.Second,
		}),
		// By default a server hangs up on more frequent pings. TCP's own keep routers awake.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 5*time.Minute + 10*time.Second, Timeout: 30 * time.Second}),
		grpc.WithIdleTimeout(2*time.Minute),
	)
	return l, err
}

func (p *pool) close() (err error) {
	p.mu.Lock()
	lines := p.lines
	p.lines, p.closed = nil, true
	p.mu.Unlock()
	for _, l := range lines {
		// gRPC would wait for seconds to say goodbye to a server that has stopped reading.
		if s := l.socket.Load(); s != nil {
			s.Close()
		}
		err = errors.Join(err, l.conn.Close())
	}
	return err
}

func (l *line) Clone() credentials.TransportCredentials { return l }

func (l *line) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	if tcp, ok := raw.(*net.TCPConn); ok {
		_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: 30 * time.Second, Interval: 10 * time.Second, Count: 3})
	}
	s := &socket{raw, l}
	l.socket.Store(s)
	return l.TransportCredentials.ClientHandshake(ctx, authority, s)
}

// socket counts what passes.
type socket struct {
	net.Conn
	line *line
}

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	s.line.received.Add(int64(n))
	s.line.traffic.Add(int64(n))
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	n, err := s.Conn.Write(p)
	s.line.traffic.Add(int64(n))
	return n, err
}

// showProgress keeps the guard from cutting a transfer while the connections are busy. gRPC shows
// nothing of a message until it is whole, which on a thin line may take longer than the guard waits.
func (c *Client) showProgress(ctx context.Context) (stop func()) {
	const tick, enough = 100 * time.Millisecond, 32 << 10
	done, seen := make(chan struct{}), c.traffic.Load()
	timer := time.AfterFunc(tick, func() {
		for {
			if now := c.traffic.Load(); now-seen >= enough {
				seen = now
				remote.Moved(ctx)
			}
			select {
			case <-done:
				return
			case <-time.After(tick):
			}
		}
	})
	return func() {
		timer.Stop()
		close(done)
	}
}
