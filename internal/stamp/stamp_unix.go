//go:build unix

package stamp

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Of returns the stamp of the file or folder at path.
func Of(path string) Stamp {
	var st unix.Stat_t
	err := unix.Stat(path, &st)
	for errors.Is(err, unix.EINTR) {
		err = unix.Stat(path, &st)
	}
	if err != nil {
		return Absent
	}
	return fromStat(&st)
}

func fromStat(st *unix.Stat_t) Stamp {
	return Stamp{Size: st.Size, Mtime: st.Mtim.Nano(), Ctime: st.Ctim.Nano(), Inode: st.Ino}
}
