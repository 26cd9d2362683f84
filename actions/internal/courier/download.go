package courier

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
)

// maxInMemory is the largest blob that is downloaded with no file held open for it.
const maxInMemory = 64 << 10

// Download puts a server's blob in the cache, unless it is known to be there. The guard
// checks it against its SHA-256.
func (c *Courier) Download(ctx context.Context, from *remote.Guarded, d remote.Digest) (Local, error) {
	fresh := false
	fetch := func() (blob Local, err error) {
		fresh, blob.Size = true, d.Size
		switch {
		case c.kept(blob.Digest[:], d.Hash[:], d.Size) && c.cache.Check(blob.Digest):
			return blob, nil
		case d.Size <= maxInMemory:
			blob.Digest, err = c.downloadSmall(ctx, from, d)
		default:
			blob.Digest, err = c.downloadLarge(ctx, from, d)
		}
		if err == nil {
			c.names.set(blob, d)
			c.keepName(blob, d)
			c.keepLocal(blob, d)
		}
		return blob, err
	}
	blob, err := c.fetched.do(d, fetch)
	if err == nil && !fresh && !c.cache.Check(blob.Digest) { // It has been lost since.
		c.fetched.forget(d)
		return c.fetched.do(d, fetch)
	}
	return blob, err
}

// Read returns a server's blob, whose size the caller has bounded.
func Read(ctx context.Context, from *remote.Guarded, d remote.Digest) ([]byte, error) {
	data := make(filling, d.Size)
	return data, from.Download(ctx, d, data)
}

var errOverrun = errors.New("the server sent more bytes than the blob has")

type filling []byte

func (f filling) WriteAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset > int64(len(f)-len(p)) {
		return 0, errOverrun
	}
	return copy(f[offset:], p), nil
}

func (c *Courier) downloadSmall(ctx context.Context, from *remote.Guarded, d remote.Digest) (digest.Digest, error) {
	defer c.inMemory.take()()
	data, err := Read(ctx, from, d)
	if err != nil {
		return digest.Digest{}, err
	}
	defer c.disk.take()()
	return c.cache.PutBytes(data)
}

func (c *Courier) downloadLarge(ctx context.Context, from *remote.Guarded, d remote.Digest) (digest.Digest, error) {
	defer c.toFile.take()()
	f, err := c.cache.Temp()
	if err != nil {
		return digest.Digest{}, err
	}
	w := &hashing{file: f}
	if err = errors.Join(from.Download(ctx, d, w), f.Close()); err == nil && w.size != d.Size {
		err = io.ErrUnexpectedEOF
	}
	if err == nil {
		err = c.cache.PutDigested(f.Name(), w.hasher.Digest(), d.Size)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return w.hasher.Digest(), err
}

// hashing digests a download on its way into a file.
type hashing struct {
	file   *os.File
	hasher digest.Hasher
	size   int64
}

func (w *hashing) WriteAt(p []byte, offset int64) (int, error) {
	if offset == 0 { // A retry starts over.
		w.hasher.Reset()
		w.size = 0
	}
	if offset != w.size {
		return 0, errors.New("a download was not written in order")
	}
	n, err := w.file.WriteAt(p, offset)
	_, _ = w.hasher.Write(p[:n])
	w.size += int64(n)
	return n, err
}

// OnDisk runs work when the disk has a turn for it.
func (c *Courier) OnDisk(work func()) {
	defer c.disk.take()()
	work()
}
