package actions

import (
	"os"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/internal/digest"
)

// store is the part of the cache that a Runner shows to its callers.
type store struct {
	cache *cache.Cache
	limit int64
}

// BlobPath is where a blob is. Its bytes are to be checked by whoever reads them.
func (s *store) BlobPath(d digest.Digest) string { return s.cache.BlobPath(d) }

// CheckBlob reports whether a blob is there and whole.
func (s *store) CheckBlob(d digest.Digest) bool { return s.cache.Check(d) }

// DiscardBlob forgets a blob that was found damaged or gone.
func (s *store) DiscardBlob(d digest.Digest) { s.cache.Discard(d) }

// Temp makes a file on the cache's file system that goes when the runner closes.
func (s *store) Temp() (*os.File, error) { return s.cache.Temp() }

// StatePath is where a workspace may keep a file between builds. The folder exists
// once Temp has been called.
func (s *store) StatePath(name string) string { return s.cache.StatePath(name) }

// Touch counts a use of an action's result that did not go through Run.
func (s *store) Touch(f Fingerprint) { s.cache.Touch(f.key()) }

// Account holds the cache to its size limit after a build. If it has to evict, it
// asks for the actions that the build used, and keeps those whatever their size.
func (s *store) Account(used func() []Fingerprint) error {
	return s.cache.Account(s.limit, func() (keys []cache.Key) {
		for _, f := range used() {
			keys = append(keys, f.key())
		}
		return keys
	})
}

// Trim evicts the least recently used until the cache is within limit bytes, and
// returns its size before and after.
func (s *store) Trim(limit int64) (before, after int64, err error) {
	u, err := s.cache.Trim(limit)
	return u.Before, u.After, err
}

// Empty removes all that the cache holds, and returns the bytes that frees.
func (s *store) Empty() (freed int64, err error) { return s.cache.Empty() }
