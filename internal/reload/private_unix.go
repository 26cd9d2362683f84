//go:build !windows

package reload

import (
	"io/fs"
	"os"
	"syscall"
)

// makePrivate has nothing to add to the mode that the file was made with.
func makePrivate(*os.File) error { return nil }

func isPrivate(_ string, info fs.FileInfo) bool {
	system, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(system.Uid) == os.Geteuid() && info.Mode().Perm()&0o077 == 0
}
