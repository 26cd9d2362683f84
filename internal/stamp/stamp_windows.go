package stamp

import (
	"hash/fnv"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/filename"
)

// fileBasicInfo is FILE_BASIC_INFO, the only place that has the change time.
type fileBasicInfo struct {
	creation, access, write, change windows.Filetime
	attributes, _                   uint32
}

// Of returns the stamp of the file or folder at path.
func Of(path string) Stamp {
	// Asking for no data is allowed whoever has the file open, gets in no editor's way,
	// and has no scanner read the file nor a cloud drive fetch it.
	handle, err := busy.Handle(path, windows.FILE_READ_ATTRIBUTES, 0)
	if err != nil {
		return Absent
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var info windows.ByHandleFileInformation
	var basic fileBasicInfo
	if windows.GetFileInformationByHandle(handle, &info) != nil ||
		windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo,
			(*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))) != nil {
		return Absent
	}
	s := Stamp{
		Size:  int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		Mtime: basic.write.Nanoseconds(),
		Ctime: basic.change.Nanoseconds(),
		Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}
	if basic.change != (windows.Filetime{}) {
		return s
	}
	if basic.attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		s.Size = hashOfNames(path)
	}
	return s.withoutChangeTime()
}

// hashOfNames stands in for the time of a folder on FAT, which does not move when a
// file is added.
func hashOfNames(folder string) int64 {
	entries, _ := os.ReadDir(filename.Literal(folder))
	hash := fnv.New64a()
	for _, e := range entries {
		hash.Write([]byte(e.Name() + "/"))
	}
	return int64(hash.Sum64() >> 1)
}
