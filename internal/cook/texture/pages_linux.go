package texture

import (
	"os"
	"syscall"
	"unsafe"
)

// returnPages gives the system the whole pages of a buffer's unwanted part, which
// the collector cannot free while the rest is in use. Their content is lost.
func returnPages(unwanted []byte) {
	page := os.Getpagesize()
	from := int(-uintptr(unsafe.Pointer(unsafe.SliceData(unwanted))) % uintptr(page))
	if size := (len(unwanted) - from) / page * page; size > 0 {
		_ = syscall.Madvise(unwanted[from:][:size], syscall.MADV_DONTNEED) // A refusal costs only memory.
	}
}
