package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/abuild/abuild/internal/digest"
)

// Empty removes every entry, and returns the bytes that frees. It knows entries by
// their names, and leaves any other file alone, as it does the scratch folders of
// builds that are running.
func (c *Cache) Empty() (freed int64, err error) {
	if _, err := c.scratch(); err != nil { // This sweeps away those of dead ones.
		return 0, err
	}
	var failure error
	err = c.withSize(func(int64, bool) (left int64) {
		for _, kind := range []string{"state", "results", "blobs"} {
			for _, f := range list(filepath.Join(c.dir, kind)) {
				name, _, _ := strings.Cut(filepath.Base(f.path), ".")
				if d, _ := digest.Parse(name); d.String() != name || kind != "state" && f.path != c.entry(kind, d) {
					continue
				}
				if err := os.Remove(f.path); err == nil || errors.Is(err, os.ErrNotExist) {
					freed += f.size
				} else {
					failure, left = err, left+f.size
				}
			}
		}
		return left
	})
	return freed, errors.Join(err, failure)
}
