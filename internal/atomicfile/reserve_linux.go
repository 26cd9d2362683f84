package atomicfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Reserve sets room aside for a large file that is about to be written. A full disk
// is then found at once, and ext4 does not stop to write the file out when it is
// renamed over another.
func Reserve(f *os.File, size int64) error {
	if size < 1<<20 {
		return nil
	}
	if err := unix.Fallocate(int(f.Fd()), 0, 0, size); errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return &os.PathError{Op: "write", Path: f.Name(), Err: err}
	}
	return nil
}
