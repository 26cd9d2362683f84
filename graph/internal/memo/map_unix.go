//go:build unix

package memo

import (
	"os"

	"golang.org/x/sys/unix"
)

// mapFile returns the file's bytes, or nil.
func mapFile(f *os.File) []byte {
	info, err := f.Stat()
	if err != nil {
		return nil
	}
	data, _ := unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	return data
}

func unmapFile(data []byte) {
	if data != nil {
		_ = unix.Munmap(data)
	}
}
