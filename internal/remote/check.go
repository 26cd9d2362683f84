package remote

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"sync"
)

var emptyBlob = DigestOf(nil)

// hashAside is the size of a write that is worth hashing on another core.
const hashAside = 128 << 10

// checkedWriter hashes a download on its way, so that it need not be read again.
type checkedWriter struct {
	attempt *attempt
	want    Digest

	mu    sync.Mutex
	w     io.WriterAt // nil once the attempt is over: a transport's goroutine may outlive it
	hash  hash.Hash
	size  int64
	fault error
}

func newCheckedWriter(a *attempt, want Digest, w io.WriterAt) *checkedWriter {
	return &checkedWriter{attempt: a, want: want, w: w, hash: sha256.New()}
}

func (c *checkedWriter) corrupt(problem string) error {
	return &Fault{Kind: Corrupt, Err: fmt.Errorf("blob %s %s", c.want.Hex(), problem)}
}

func (c *checkedWriter) WriteAt(p []byte, offset int64) (n int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if offset == 0 { // the transport starts again
		c.hash.Reset()
		c.size = 0
	}
	switch {
	case c.w == nil:
		return 0, errors.New("the download is over")
	case offset != c.size:
		c.fault = c.corrupt("came out of order")
	case int64(len(p)) > c.want.Size-offset:
		c.fault = c.corrupt(fmt.Sprintf("has more than its %d bytes", c.want.Size))
	}
	if c.fault != nil {
		return 0, c.fault
	}
	if len(p) < hashAside {
		c.hash.Write(p)
	} else {
		var hashing sync.WaitGroup
		hashing.Go(func() { c.hash.Write(p) })
		defer hashing.Wait()
	}
	defer Waiting(c.attempt.ctx)() // a slow disk here is not the server's fault
	if n, err = c.w.WriteAt(p, offset); err != nil {
		return n, c.attempt.failHere(err)
	}
	c.size += int64(n)
	moved(c.attempt.ctx, n, true)
	return n, nil
}

// finish judges the attempt, given what the transport returned.
func (c *checkedWriter) finish(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.w = nil
	switch {
	case c.fault != nil:
		return c.fault
	case err != nil:
		return err
	case c.size != c.want.Size:
		return c.corrupt(fmt.Sprintf("has %d bytes and not %d", c.size, c.want.Size))
	case [sha256.Size]byte(c.hash.Sum(nil)) != c.want.Hash:
		return c.corrupt("does not match its SHA-256")
	}
	return nil
}

// checked returns the blobs that are not empty, once each, with readers that check and count.
func (g *Guarded) checked(a *attempt, blobs []Blob, replace bool) []Blob {
	checked := make([]Blob, 0, len(blobs))
	seen := make(map[Digest]bool, len(blobs))
	for _, b := range blobs {
		if b.Digest.Size == 0 || seen[b.Digest] {
			continue
		}
		seen[b.Digest] = true
		checked = append(checked, Blob{Digest: b.Digest, Replace: b.Replace || replace, Open: func() (io.ReadCloser, error) {
			defer Waiting(a.ctx)()
			r, err := b.Open()
			if err != nil {
				return nil, a.failHere(err)
			}
			return &checkedReader{ReadCloser: r, guard: g, attempt: a, want: b.Digest, hash: sha256.New()}, nil
		}})
	}
	return checked
}

// checkedReader withholds the end of a blob that has changed since it was hashed: nginx and
// a folder would keep any bytes under any name.
type checkedReader struct {
	io.ReadCloser
	guard   *Guarded
	attempt *attempt
	want    Digest
	hash    hash.Hash
	size    int64
	end     error
}

func (c *checkedReader) Read(p []byte) (int, error) {
	if c.end != nil {
		return 0, c.end
	}
	n, err := c.ReadCloser.Read(p[:min(int64(len(p)), c.want.Size-c.size)])
	c.hash.Write(p[:n])
	c.size += int64(n)
	moved(c.attempt.ctx, n, true)
	switch whole := c.size == c.want.Size; {
	case whole && [sha256.Size]byte(c.hash.Sum(nil)) == c.want.Hash:
		c.guard.count(func(s *Stats) { s.Uploads++; s.UploadedBytes += c.size })
		c.end = io.EOF
	case whole, errors.Is(err, io.EOF):
		n, c.end = 0, c.attempt.failHere(fmt.Errorf("blob %s changed on this machine before it was sent", c.want.Hex()))
	case errors.Is(err, fs.ErrClosed): // by a transport that has lost its connection
		c.end = err
	case err != nil:
		c.end = c.attempt.failHere(err)
	}
	return n, c.end
}
