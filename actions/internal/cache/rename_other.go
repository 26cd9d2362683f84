//go:build !unix

package cache

import (
	"io"
	"os"
	"time"

	"github.com/abuild/abuild/internal/digest"
)

// rename copes with Windows, which will not replace a file that is open. That is
// common: two actions make the same blob, and a third is reading the first one's.
func rename(from, to string) error {
	for wait := time.Millisecond; ; wait *= 2 {
		err := os.Rename(from, to)
		if err == nil {
			return nil
		}
		if info, statErr := os.Lstat(to); statErr != nil || !info.Mode().IsRegular() {
			return err
		}
		if sameBytes(from, to) {
			return os.Remove(from)
		}
		if wait > time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

func sameBytes(a, b string) bool {
	var digests [2]digest.Digest
	for i, path := range []string{a, b} {
		f, err := openFile(path)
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
