// Package cache is a content-addressed store of blobs and of actions' results.
//
// Any number of processes may use one cache at once. An entry appears by rename,
// is checked when it is read, and may vanish at any time: damage is a miss.
//
//	blobs/XX/DIGEST     content
//	results/XX/KEY      the blobs that a result holds, its data, and a checksum
//	state/NAME          what each workspace keeps between builds
//	tmp/NAME/           one process's scratch space, locked while it lives
//	size                an estimate of the whole, which spares builds a scan
package cache

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/wire"
)

// layout names the folder of this arrangement of files, so that another can lie
// beside it.
const layout = "v1"

// Key identifies an action, where a digest identifies content.
type Key digest.Digest

// Cache is one process's use of a cache. It is safe for concurrent use.
type Cache struct {
	dir     string
	added   atomic.Int64
	temps   atomic.Uint64
	checked sync.Map // digests of blobs found whole, or written, by this process

	scratch func() (string, error)
	lock    *flock.Flock // of the scratch folder, once there is one
}

// Open touches no file.
func Open(dir string) *Cache {
	c := &Cache{dir: filepath.Join(dir, layout)}
	c.scratch = sync.OnceValues(c.makeScratch)
	return c
}

func (c *Cache) entry(kind string, d digest.Digest) string {
	name, slash := d.String(), string(filepath.Separator)
	return c.dir + slash + kind + slash + name[:2] + slash + name
}

// BlobPath is where a blob is, if the cache has it.
func (c *Cache) BlobPath(d digest.Digest) string { return c.entry("blobs", d) }

// StatePath is where a workspace may keep a file.
func (c *Cache) StatePath(name string) string { return filepath.Join(c.dir, "state", name) }

// Check reports whether the blob is there and whole. It removes a damaged one.
func (c *Cache) Check(d digest.Digest) bool {
	if _, ok := c.checked.Load(d); ok {
		return true
	}
	f, err := busy.Open(c.BlobPath(d))
	if err != nil {
		return false
	}
	found, _, err := digest.Copy(io.Discard, f)
	f.Close()
	if err != nil || found != d {
		c.Discard(d)
		return false
	}
	c.checked.Store(d, nil)
	return true
}

// Discard removes a blob that was found to be damaged or gone.
func (c *Cache) Discard(d digest.Digest) {
	c.checked.Delete(d)
	_ = rmtree.Remove(c.BlobPath(d))
}

// Temp makes a file in the scratch folder.
func (c *Cache) Temp() (*os.File, error) {
	scratch, err := c.scratch()
	if err != nil {
		return nil, err
	}
	name := scratch + string(filepath.Separator) + strconv.FormatUint(c.temps.Add(1), 10)
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o777)
}

// PutBytes stores a blob.
func (c *Cache) PutBytes(data []byte) (digest.Digest, error) {
	d := digest.Of(data)
	if c.Check(d) {
		return d, nil
	}
	if err := c.write(c.BlobPath(d), data); err != nil {
		return d, err
	}
	c.checked.Store(d, nil)
	return d, nil
}

// PutFile moves a file of the scratch folder, which nothing else writes to, into
// the cache.
func (c *Cache) PutFile(path string) (digest.Digest, int64, error) {
	// Every blob has one mode, since a command can see the mode of its inputs.
	if err := os.Chmod(path, 0o755); err != nil {
		return digest.Digest{}, 0, err
	}
	f, err := busy.Open(path)
	if err != nil {
		return digest.Digest{}, 0, err
	}
	d, size, err := digest.Copy(io.Discard, f)
	f.Close()
	if err != nil {
		return d, size, err
	}
	return d, size, c.PutDigested(path, d, size)
}

// PutDigested is PutFile for a file from Temp that was digested as it was written.
func (c *Cache) PutDigested(path string, d digest.Digest, size int64) error {
	if c.Check(d) {
		return busy.Remove(path)
	}
	if err := c.install(path, c.BlobPath(d), size); err != nil {
		return err
	}
	c.checked.Store(d, nil)
	return nil
}

func (c *Cache) write(path string, data []byte) error {
	f, err := c.Temp()
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return c.install(f.Name(), path, int64(len(data)))
}

func (c *Cache) install(temp, path string, size int64) error {
	err := rename(temp, path)
	if err != nil {
		// Whatever lies in the way is damage: a folder for an entry, or the reverse.
		if info, err := os.Lstat(filepath.Dir(path)); err == nil && info.Mode().IsRegular() {
			_ = os.Remove(filepath.Dir(path))
		} else if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = rmtree.Remove(path)
		}
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			err = rename(temp, path)
		}
	}
	if err == nil {
		c.added.Add(onDisk(size))
	}
	return err
}

// onDisk rounds a size up to whole blocks of a usual file system.
func onDisk(size int64) int64 { return (size + 4095) &^ 4095 }

// PutResult stores an action's result, and the blobs to keep for as long as it.
func (c *Cache) PutResult(key Key, blobs []digest.Digest, data []byte) error {
	var w wire.Writer
	w.Digest(digest.Digest(key))
	wire.Put(&w, blobs, func(d *digest.Digest, w *wire.Writer) { w.Digest(*d) })
	w.Bytes(data)
	w.Digest(digest.Of(w))
	return c.write(c.entry("results", digest.Digest(key)), w)
}

// Result returns the data of an action's result, and counts that as a use.
func (c *Cache) Result(key Key) ([]byte, bool) {
	_, data, ok := c.readResult(key)
	if ok {
		c.Touch(key)
	}
	return data, ok
}

// Touch counts a use of a result.
func (c *Cache) Touch(key Key) {
	// An access time that is not the latest of the three has Linux write it at the next read.
	now := time.Now()
	_ = os.Chtimes(c.entry("results", digest.Digest(key)), now.Add(time.Second), now)
}

func (c *Cache) readResult(key Key) (blobs []digest.Digest, data []byte, ok bool) {
	f, err := busy.Open(c.entry("results", digest.Digest(key)))
	if err != nil {
		return nil, nil, false
	}
	defer f.Close()
	// Most results fit one read. What is cut short fails its checksum.
	file := make([]byte, 256)
	n, _ := f.Read(file)
	if blobs, data, ok = parseResult(key, file[:n]); ok {
		return blobs, data, true
	}
	rest, _ := io.ReadAll(f)
	file = append(file[:n], rest...)
	return parseResult(key, file)
}

func parseResult(key Key, file []byte) (blobs []digest.Digest, data []byte, ok bool) {
	end := len(file) - len(digest.Digest{})
	if end < 0 || digest.Of(file[:end]) != digest.Digest(file[end:]) {
		return nil, nil, false
	}
	r := wire.NewReader(file[:end])
	ok = Key(r.Digest()) == key
	blobs = wire.Get(r, func(d *digest.Digest, r *wire.Reader) { *d = r.Digest() })
	data = r.Bytes()
	return blobs, data, ok && r.Done()
}

// Scratch returns a folder of this process's own, on the cache's file system.
func (c *Cache) Scratch() (string, error) { return c.scratch() }

func (c *Cache) makeScratch() (string, error) {
	tmp := filepath.Join(c.dir, "tmp")
	if err := errors.Join(os.MkdirAll(tmp, 0o777), os.MkdirAll(c.StatePath(""), 0o777)); err != nil {
		return "", fmt.Errorf("cannot make the cache folder: %w", err)
	}
	// The guard keeps others from sweeping a folder whose lock is not yet taken.
	guard := flock.New(filepath.Join(c.dir, "tmp.lock"))
	if err := guard.Lock(); err != nil {
		return "", err
	}
	defer guard.Close()
	sweep(tmp)
	dir, err := os.MkdirTemp(tmp, "")
	if err != nil {
		return "", err
	}
	c.lock = flock.New(filepath.Join(dir, "lock"))
	return dir, c.lock.Lock()
}

// sweep removes the scratch folders of processes that were killed.
func sweep(tmp string) {
	entries, _ := os.ReadDir(tmp)
	for _, e := range entries {
		lock := flock.New(filepath.Join(tmp, e.Name(), "lock"))
		if free, _ := lock.TryLock(); free {
			_ = lock.Close()
			_ = rmtree.Remove(filepath.Join(tmp, e.Name()))
		}
	}
}

// Close removes the scratch folder.
func (c *Cache) Close() {
	if c.lock != nil {
		_ = c.lock.Close()
		_ = rmtree.Remove(filepath.Dir(c.lock.Path()))
	}
}
