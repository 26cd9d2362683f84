package view

import (
	"path"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// spell returns a path with no links as the kernel names it: in the disk's own case and
// Unicode form, and not by way of /System/Volumes/Data. Only folders are asked about,
// since a file with several names may answer with any of them.
func spell(p string, isFolder bool) string {
	if !isFolder {
		return path.Join(spell(path.Dir(p), true), path.Base(p))
	}
	fd, err := unix.Open(p, unix.O_EVTONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return p
	}
	defer unix.Close(fd)
	name := new([unix.PathMax]byte)
	var pinner runtime.Pinner
	pinner.Pin(name)
	defer pinner.Unpin()
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_GETPATH, int(uintptr(unsafe.Pointer(name)))); err != nil {
		return p
	}
	return unix.ByteSliceToString(name[:])
}
