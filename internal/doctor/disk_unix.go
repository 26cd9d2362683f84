//go:build linux || darwin || freebsd

package doctor

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

func diskOf(dir string) (disk, error) {
	var folder unix.Stat_t
	var system unix.Statfs_t
	if err := errors.Join(unix.Stat(dir, &folder), unix.Statfs(dir, &system)); err != nil {
		return disk{}, err
	}
	if system.Blocks == 0 { // Some network and FUSE drives do not say.
		return disk{}, errors.ErrUnsupported
	}
	return disk{fmt.Sprint(folder.Dev), int64(float64(system.Bavail) * float64(system.Bsize))}, nil
}
