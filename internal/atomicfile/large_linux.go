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

// replace renames a file over another. Giving a large file's blocks back can take as
// long as writing them did, and is done by whoever lets go of it last. So the old file
// is left in a socket that only it itself holds open, which the kernel's collector of
// such sockets closes at once, on a thread of its own.
func replace(from, to string) error {
	if info, err := os.Lstat(to); err != nil || !info.Mode().IsRegular() || info.Size() < 64<<20 {
		return os.Rename(from, to)
	}
	old, err := os.Open(to)
	if err != nil {
		return os.Rename(from, to)
	}
	err = os.Rename(from, to)
	pair, pairErr := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if pairErr != nil {
		old.Close()
		return err
	}
	_ = unix.Sendmsg(pair[0], []byte{0}, unix.UnixRights(int(old.Fd()), pair[1]), nil, 0)
	// Closing a socket while descriptors are in flight is what starts the collector.
	_, _, _ = old.Close(), unix.Close(pair[1]), unix.Close(pair[0])
	return err
}
