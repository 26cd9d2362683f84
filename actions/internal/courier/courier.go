// Package courier carries blobs between this machine, which names them by XXH3, and a
// server, which names them by SHA-256.
package courier

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/wire"
)

// Local is a blob as this machine names it.
type Local struct {
	Digest digest.Digest
	Size   int64
}

// Courier is safe for concurrent use.
type Courier struct {
	cache *cache.Cache
	// Hundreds of callers wait on the network, and few may work on the disk.
	disk, inMemory, toFile turns

	names   once[Local, remote.Digest]
	fetched once[remote.Digest, Local]
}

// New touches no file.
func New(c *cache.Cache) *Courier {
	return &Courier{
		cache: c, disk: make(turns, 2*runtime.GOMAXPROCS(0)),
		inMemory: make(turns, 2048), toFile: make(turns, 32),
	}
}

// ErrMoved says that a file is gone, or does not hold the bytes that were digested.
var ErrMoved = errors.New("a file changed while it was read for the server")

// worthKeeping is the size from which a blob's two names are kept between builds. A
// smaller one is read as fast as they would be.
const worthKeeping = 256 << 10

// Name returns the SHA-256 of a blob that should be at path. It is of the very bytes
// that have the blob's digest, whatever becomes of the file.
func (c *Courier) Name(blob Local, path string) (remote.Digest, error) {
	return c.names.do(blob, func() (remote.Digest, error) {
		if d, ok := c.keptName(blob); ok {
			return d, nil
		}
		defer c.disk.take()()
		f, err := c.open(blob, path)
		if err != nil {
			return remote.Digest{}, err
		}
		defer f.Close()
		hash := sha256.New()
		buffer := buffers.Get().(*[bufferSize]byte)
		defer buffers.Put(buffer)
		if _, err := io.CopyBuffer(hash, f, buffer[:]); err != nil {
			return remote.Digest{}, ErrMoved
		}
		d := remote.Digest{Hash: [sha256.Size]byte(hash.Sum(nil)), Size: blob.Size}
		c.keepName(blob, d)
		if !f.trusted { // The blob with a pak's digest is only its head.
			c.keepLocal(blob, d)
		}
		return d, nil
	})
}

const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Offer returns a blob for upload. Its reader fails short of the end if the file has
// other bytes by then.
func (c *Courier) Offer(blob Local, path string) (remote.Blob, error) {
	d, err := c.Name(blob, path)
	return remote.Blob{Digest: d, Open: func() (io.ReadCloser, error) {
		f, err := c.open(blob, path)
		if err != nil {
			return nil, err
		}
		return f, nil
	}}, err
}

func (c *Courier) open(blob Local, path string) (*checked, error) {
	// A source may have become a pipe.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, ErrMoved
	}
	// A pak goes by the digest of its head. It is put together from checked pieces, in a
	// folder where no other process writes.
	scratch, err := c.cache.Scratch()
	return &checked{file: f, want: blob, left: blob.Size, trusted: err == nil && filepath.Dir(path) == scratch}, nil
}

// checked reads a file, and holds its last bytes back unless all were the wanted ones.
type checked struct {
	file    *os.File
	want    Local
	left    int64
	trusted bool
	hasher  digest.Hasher
	err     error
}

func (r *checked) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := io.ReadFull(r.file, p[:min(int64(len(p)), r.left)])
	_, _ = r.hasher.Write(p[:n])
	switch r.left -= int64(n); {
	case errors.Is(err, os.ErrClosed): // A transport has given the request up, which says nothing of the file.
		n, r.err = 0, err
	case err != nil, r.left == 0 && !r.trusted && r.hasher.Digest() != r.want.Digest:
		n, r.err = 0, ErrMoved
	case r.left == 0:
		r.err = io.EOF
	}
	if n > 0 {
		return n, nil
	}
	return 0, r.err
}

func (r *checked) Close() error { return r.file.Close() }

// The cache keeps each of a blob's names under the other, as it would an action's result.
func nameKey(name []byte, size int64) cache.Key {
	w := wire.Writer("blob name")
	w.Bytes(name)
	w.Int64(size)
	return cache.Key(digest.Of(w))
}

func (c *Courier) keepName(blob Local, d remote.Digest) {
	if blob.Size >= worthKeeping {
		_ = c.cache.PutResult(nameKey(blob.Digest[:], blob.Size), nil, d.Hash[:])
	}
}

func (c *Courier) keepLocal(blob Local, d remote.Digest) {
	if blob.Size >= worthKeeping {
		_ = c.cache.PutResult(nameKey(d.Hash[:], d.Size), nil, blob.Digest[:])
	}
}

func (c *Courier) keptName(blob Local) (remote.Digest, bool) {
	d := remote.Digest{Size: blob.Size}
	ok := c.kept(d.Hash[:], blob.Digest[:], blob.Size)
	return d, ok
}

func (c *Courier) kept(into, name []byte, size int64) bool {
	if size < worthKeeping {
		return false
	}
	data, ok := c.cache.Result(nameKey(name, size))
	return ok && copy(into, data) == len(into)
}

// Summary returns the SHA-256 of what describe gives. That must follow from key alone,
// and is worked out once for all builds.
func (c *Courier) Summary(key digest.Digest, describe func() ([]byte, error)) (remote.Digest, error) {
	const summarySize = -1 // which no blob has
	return c.names.do(Local{key, summarySize}, func() (remote.Digest, error) {
		d := remote.Digest{Size: sha256.Size}
		if data, ok := c.cache.Result(nameKey(key[:], summarySize)); ok && copy(d.Hash[:], data) == sha256.Size {
			return remote.DigestOf(d.Hash[:]), nil
		}
		data, err := describe()
		if err != nil {
			return d, err
		}
		d.Hash = sha256.Sum256(data)
		_ = c.cache.PutResult(nameKey(key[:], summarySize), nil, d.Hash[:])
		return remote.DigestOf(d.Hash[:]), nil
	})
}
