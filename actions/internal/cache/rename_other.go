//go:build !unix

package cache

import (
	"io"
	"os"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/digest"
)

// rename copes with Windows, which will not replace a file that is open. That is
// common: two actions make the same blob, and a third is reading the first one's.
func rename(from, to string) error {
	return busy.Retry(func() error {
		err := os.Rename(from, to)
		if info, statErr := os.Lstat(to); err == nil || statErr != nil {
			return err
		} else if !info.Mode().IsRegular() {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: os.ErrExist}
		} else if !sameBytes(from, to) {
			return err
		}
		_ = os.Remove(from) // What is left goes with the scratch folder.
		return nil
	})
}

func sameBytes(a, b string) bool {
	var digests [2]digest.Digest
	for i, path := range []string{a, b} {
		f, err := busy.Open(path)
		if err != nil {
			return false
		}
		digests[i], _, err = digest.Copy(io.Discard, f)
		f.Close()
		if err != nil {
			return false
		}
	}
	return digests[0] == digests[1]
}
