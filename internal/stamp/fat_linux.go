package stamp

import "golang.org/x/sys/unix"

func isOnFAT(path string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(path, &disk) == nil && (disk.Type == unix.MSDOS_SUPER_MAGIC || disk.Type == unix.EXFAT_SUPER_MAGIC)
}
