//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// The attributes of mounts.
const (
	writable = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	readOnly = writable | unix.MOUNT_ATTR_RDONLY
	noExec   = readOnly | unix.MOUNT_ATTR_NOEXEC
	device   = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_RDONLY
)

// bind shows source, and what is mounted below it, at target.
func bind(source, target string, attributes uint64) error {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil {
		defer unix.Close(fd)
		attr := unix.MountAttr{Attr_set: attributes, Propagation: unix.MS_PRIVATE}
		err = unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attr)
	}
	if err == nil {
		err = unix.MoveMount(fd, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return fmt.Errorf("mounting %s: %w", source, err)
	}
	return nil
}

// mountTmpfs makes a folder if need be, and mounts an empty tmpfs on it.
func mountTmpfs(target string) error {
	if err := mountPoint(target, true); err != nil {
		return err
	}
	return os.NewSyscallError("mount", unix.Mount("tmpfs", target, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"))
}

// seal makes one mount read-only, and not those below it.
func seal(target string) error {
	return os.NewSyscallError("mount_setattr", unix.MountSetattr(unix.AT_FDCWD, target, 0, &unix.MountAttr{Attr_set: readOnly}))
}

func detach(target string) error {
	return os.NewSyscallError("umount", unix.Unmount(target, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW))
}

// mountPoint makes an empty folder or file, unless something is there.
func mountPoint(target string, folder bool) error {
	if _, err := os.Lstat(target); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if folder {
		return os.MkdirAll(target, 0o755)
	}
	if err := os.MkdirAll(path.Dir(target), 0o755); err != nil {
		return err
	}
	return emptyFile(target)
}

func emptyFile(target string) error {
	if err := unix.Mknod(target, unix.S_IFREG|0o644, 0); err != nil {
		return &os.PathError{Op: "create", Path: target, Err: err}
	}
	return nil
}

// bindNew is bind, onto a mount point that it makes.
func bindNew(source, target string, folder bool, attributes uint64) error {
	if err := mountPoint(target, folder); err != nil {
		return err
	}
	return bind(source, target, attributes)
}
