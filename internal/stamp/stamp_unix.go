//go:build unix

package stamp

import (
	"errors"
	"time"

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
	s := fromStat(&st)
	if s.mayBeFAT() && isOnFAT(path) {
		return s.withoutChangeTime()
	}
	return s
}

// mayBeFAT spares nearly all other files a second system call. FAT's finest step is 10 ms.
func (s Stamp) mayBeFAT() bool { return s.Ctime%int64(10*time.Millisecond) == 0 }

func fromStat(st *unix.Stat_t) Stamp {
	return Stamp{Size: st.Size, Mtime: st.Mtim.Nano(), Ctime: st.Ctim.Nano(), Inode: st.Ino}
}
