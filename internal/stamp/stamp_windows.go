package stamp

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// fileBasicInfo is FILE_BASIC_INFO, the only place that has the change time.
type fileBasicInfo struct {
	creation, access, write, change windows.Filetime
	attributes, _                   uint32
}

// Of returns the stamp of the file or folder at path.
func Of(path string) Stamp {
	f, err := os.Open(path)
	if err != nil {
		return Absent
	}
	defer f.Close()
	handle := windows.Handle(f.Fd())
	var info windows.ByHandleFileInformation
	var basic fileBasicInfo
	if windows.GetFileInformationByHandle(handle, &info) != nil ||
		windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo,
			(*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))) != nil {
		return Absent
	}
	if basic.change == (windows.Filetime{}) { // FAT keeps none
		basic.change = basic.write
	}
	return Stamp{
		Size:  int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		Mtime: basic.write.Nanoseconds(),
		Ctime: basic.change.Nanoseconds(),
		Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}
}
