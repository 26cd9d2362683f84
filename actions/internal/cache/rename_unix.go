//go:build unix

package cache

import (
	"os"

	"golang.org/x/sys/unix"
)

// rename is os.Rename without its look at the destination first.
func rename(from, to string) error {
	if err := unix.Rename(from, to); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
