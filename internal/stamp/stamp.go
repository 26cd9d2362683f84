// Package stamp tells whether a file may have changed, without reading it.
package stamp

import (
	"math"
	"path/filepath"
	"time"
)

// Stamp is what the file system says of a file, behind any symbolic links. A
// user can put a modification time back, but not a change time.
type Stamp struct {
	Size         int64
	Mtime, Ctime int64 // nanoseconds since 1970
	Inode        uint64
}

// Absent is the stamp of a path that leads to no file.
var Absent = Stamp{Size: -1}

// Untrusted equals no file's stamp.
var Untrusted = Stamp{Size: -2}

// forgeable is the inode of a stamp from a disk that keeps no change time, as FAT and
// exFAT keep none. A copy or a rename there can put other bytes behind the same stamp.
const forgeable = math.MaxUint64

// withoutChangeTime returns a stamp that shows most edits, and never settles.
func (s Stamp) withoutChangeTime() Stamp {
	s.Ctime, s.Inode = s.Mtime, forgeable
	return s
}

const (
	// tick is longer than the step of the clock that stamps files: at most 10 ms
	// on Linux and 16 ms on Windows.
	tick = 20 * time.Millisecond
	// coarseTick is the step of file systems that keep whole seconds, or even ones.
	coarseTick = 2*time.Second + tick
)

// youth is how long from now the file could still be written again without its
// stamp moving.
func (s Stamp) youth() time.Duration {
	step := tick
	if s.Ctime%int64(time.Second) == 0 {
		step = coarseTick
	}
	return time.Until(time.Unix(0, s.Ctime).Add(step))
}

// SettlesSoon reports whether Settle would succeed.
func (s Stamp) SettlesSoon() bool { return s.Inode != forgeable && s.youth() <= tick }

// Settle waits, for no more than a few milliseconds, until any further write
// must move the stamp, and reports whether that is so. Take the stamp, settle
// it, and only then read the file: if the stamp is the same later, so is what
// was read.
func (s Stamp) Settle() bool {
	if !s.SettlesSoon() {
		return false
	}
	time.Sleep(s.youth())
	return true
}

// Resolve returns the host's form of a path with slashes that is absolute or
// relative to root.
func Resolve(root, path string) string {
	if filepath.IsAbs(path) {
		return filepath.FromSlash(path)
	}
	return root + string(filepath.Separator) + filepath.FromSlash(path)
}
