package folder

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"syscall"

	"github.com/abuild/abuild/internal/remote"
)

// maxThreads is how many calls wait on the drive at once, each holding a thread. As many
// again may have been abandoned.
const maxThreads = 128

// aside does work on another goroutine, since nothing interrupts a call on a hung mount: it
// can only be left behind. After an error, what work writes to must not be read.
func (c *Cache) aside(ctx context.Context, work func() error) error {
	if err := c.slots.Take(ctx); err != nil {
		return err
	}
	defer c.slots.Release()
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.abandoned.Load() >= maxThreads {
		return &remote.Fault{Kind: remote.Unavailable, Err: errors.New("its drive does not answer"), Fix: checkMount}
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return classify(err)
	case <-ctx.Done():
		c.abandoned.Add(1)
		go func() {
			<-done
			c.abandoned.Add(-1)
		}()
		return ctx.Err()
	}
}

// cancellable ends the copying of a call that was abandoned.
type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

const checkMount = "Check the network, and mount the drive again"

func classify(err error) error {
	_, known := errors.AsType[*remote.Fault](err)
	errno, ofSystem := errors.AsType[syscall.Errno](err)
	switch {
	case known, !ofSystem:
		return err
	case errors.Is(err, fs.ErrPermission), errno == errReadOnly:
		return &remote.Fault{Kind: remote.Denied, Err: err, Fix: "Ask for access to the folder, or set the cache to be read-only on a machine that should not write"}
	case errno == errNoSpace, errno == errQuota:
		return &remote.Fault{Kind: remote.Full, Err: err}
	case errno == syscall.EFBIG:
		return &remote.Fault{Kind: remote.TooLarge, Err: err, Fix: "Keep the cache on a file system that takes large files"}
	case errno == syscall.ENOTDIR, errno == syscall.EISDIR:
		return &remote.Fault{Kind: remote.Refused, Err: err, Fix: "Remove what is in the way, or give the cache a folder of its own"}
	}
	// Among these is NFS's stale handle, for a file that was replaced while it was read.
	return &remote.Fault{Kind: remote.Unavailable, Err: err, Fix: checkMount}
}
