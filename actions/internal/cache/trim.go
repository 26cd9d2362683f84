package cache

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/abuild/abuild/internal/digest"
)

const (
	// A blob that no result holds may be one whose result is about to be written.
	orphanAge = time.Minute
	// stateAge is how long the state of a workspace outlives its last use.
	stateAge = 30 * 24 * time.Hour
)

// usage is the cache's size in bytes, before and after a trim.
type usage struct{ before, after int64 }

// Account adds what this process stored to the cache's size, and trims the cache
// if it is then over limit. It leaves a tenth free, so that the next builds need
// not scan it again. keep is asked only for a trim.
func (c *Cache) Account(limit int64, keep func() []Key) error {
	added := c.added.Swap(0)
	if added == 0 {
		return nil
	}
	return c.withSize(func(size int64, known bool) int64 {
		if size += added; !known || size > limit {
			return c.trim(limit, limit-limit/10, keep).after
		}
		return size
	})
}

// Trim evicts the least recently used results until the cache is within limit.
func (c *Cache) Trim(limit int64) (before, after int64, err error) {
	if _, err := c.scratch(); err != nil {
		return 0, 0, err
	}
	var u usage
	err = c.withSize(func(int64, bool) int64 {
		u = c.trim(limit, limit, func() []Key { return nil })
		return u.after
	})
	return u.before, u.after, err
}

func (c *Cache) withSize(update func(size int64, known bool) int64) error {
	path := filepath.Join(c.dir, "size")
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	text, _ := os.ReadFile(path)
	size, err := strconv.ParseInt(string(text), 10, 64)
	_ = os.Remove(path) // A trim that is cut short leaves the size unknown.
	return os.WriteFile(path, strconv.AppendInt(nil, update(size, err == nil && size >= 0), 10), 0o666)
}

type stored struct {
	digest digest.Digest
	path   string
	size   int64
	used   time.Time
}

func list(dir string) (files []stored) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if e.IsDir() {
			files = append(files, list(path)...)
		} else if info, err := e.Info(); err == nil {
			d, _ := digest.Parse(e.Name())
			files = append(files, stored{d, path, onDisk(info.Size()), info.ModTime()})
		}
	}
	return files
}

// trim brings a cache that is over limit down to target, but for the results to keep.
func (c *Cache) trim(limit, target int64, keep func() []Key) (u usage) {
	blobs, results := list(filepath.Join(c.dir, "blobs")), list(filepath.Join(c.dir, "results"))
	states := list(c.StatePath(""))
	for _, f := range slices.Concat(blobs, results, states) {
		u.before += f.size
	}
	if u.before <= limit {
		return usage{u.before, u.before}
	}
	now := time.Now()
	pinned := map[digest.Digest]bool{}
	for _, key := range keep() {
		pinned[digest.Digest(key)] = true
	}
	rank := func(f stored) int {
		if pinned[f.digest] {
			return 0
		}
		return 1
	}
	ranked := slices.Concat(results, states)
	slices.SortFunc(ranked, func(a, b stored) int { return cmp.Or(rank(a)-rank(b), b.used.Compare(a.used)) })

	unclaimed := make(map[digest.Digest]stored, len(blobs))
	for _, blob := range blobs {
		unclaimed[blob.digest] = blob
	}
	evicted := map[digest.Digest]bool{}
	full := false
	for _, f := range ranked {
		isState := filepath.Dir(f.path) == c.StatePath("")
		held, _, whole := c.readResult(Key(f.digest))
		// A folder of equal files holds one blob many times.
		slices.SortFunc(held, func(a, b digest.Digest) int { return bytes.Compare(a[:], b[:]) })
		size := f.size
		held = slices.Compact(held)
		for _, d := range held {
			size += unclaimed[d].size
		}
		// The state of the build that has just ended is as recent as can be.
		needed := pinned[f.digest] || isState && len(pinned) > 0 && now.Sub(f.used) < orphanAge
		full = full || !needed && u.after+size > target
		if !needed && (full || !isState && !whole || isState && now.Sub(f.used) > stateAge) {
			_ = os.Remove(f.path)
			for _, d := range held {
				evicted[d] = true
			}
			continue
		}
		u.after += size
		for _, d := range held {
			delete(unclaimed, d)
		}
	}
	for d, blob := range unclaimed {
		if evicted[d] || now.Sub(blob.used) > orphanAge {
			_ = os.Remove(blob.path)
		} else {
			u.after += blob.size
		}
	}
	return u
}
