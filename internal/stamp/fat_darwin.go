package stamp

import "golang.org/x/sys/unix"

func isOnFAT(path string) bool {
	var disk unix.Statfs_t
	if unix.Statfs(path, &disk) != nil {
		return false
	}
	kind := unix.ByteSliceToString(disk.Fstypename[:])
	return kind == "msdos" || kind == "exfat"
}
