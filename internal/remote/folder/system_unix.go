//go:build unix

package folder

import "golang.org/x/sys/unix"

const errNoSpace, errQuota, errReadOnly = unix.ENOSPC, unix.EDQUOT, unix.EROFS

// touch gives no time, since only a file's owner may choose one, and anyone who may write
// it may ask for the present. NFS then uses the server's clock.
func touch(path string) error { return unix.Utimes(path, nil) }
