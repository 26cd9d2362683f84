//go:build !windows

package busy

import (
	"os"
	"syscall"
)

// Is reports whether an error says that another program has the file open.
func Is(error) bool { return false }

// Held reports whether another program keeps the file from being renamed or removed.
func Held(string) bool { return false }

func mayBe(error) bool { return false }

// Open opens a file for reading. O_NONBLOCK keeps a pipe from making it wait for ever,
// and spares package os four system calls.
func Open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
