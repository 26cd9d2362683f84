//go:build amd64 || arm64

package stamp

import (
	"bytes"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Prober takes the stamps of many files on one goroutine, allocating nothing
// for each. It keeps a folder open while paths stay in it, so that the kernel
// looks up one name for each.
type Prober struct {
	root   string
	folder []byte // of the last path, with its slash
	fd     int    // of folder, or -1
}

// NewProber returns a prober of paths that are absolute or relative to root.
func NewProber(root string) *Prober { return &Prober{root: root, fd: -1} }

// Of returns the stamp of a path, which ends with a zero byte.
func (p *Prober) Of(path []byte) Stamp {
	cut := bytes.LastIndexByte(path, '/') + 1
	if p.fd < 0 || !bytes.Equal(path[:cut], p.folder) {
		p.Close()
		p.folder = append(p.folder[:0], path[:cut]...)
		fd, err := unix.Open(Resolve(p.root, string(p.folder)), unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return Absent
		}
		p.fd = fd
	}
	var st unix.Stat_t
	_, _, errno := unix.Syscall6(unix.SYS_NEWFSTATAT, uintptr(p.fd),
		uintptr(unsafe.Pointer(&path[cut])), uintptr(unsafe.Pointer(&st)), unix.AT_EMPTY_PATH, 0, 0)
	if errno != 0 {
		return Absent
	}
	if s := fromStat(&st); !s.mayBeFAT() {
		return s
	}
	return Of(Resolve(p.root, string(path[:len(path)-1])))
}

// Close releases the open folder.
func (p *Prober) Close() {
	if p.fd >= 0 {
		_ = unix.Close(p.fd)
		p.fd = -1
	}
}
