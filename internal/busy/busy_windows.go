package busy

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"

	"github.com/abuild/abuild/internal/filename"
)

// Is reports whether an error says that another program has the file open.
func Is(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_LOCK_VIOLATION) ||
		errors.Is(err, windows.ERROR_USER_MAPPED_FILE)
}

// Access is also denied to a file that is open and in the way of a rename, and to one
// whose removal waits for its last handle.
func mayBe(err error) bool { return Is(err) || errors.Is(err, windows.ERROR_ACCESS_DENIED) }

// Held reports whether another program keeps the file from being renamed or removed.
func Held(path string) bool {
	handle, err := Handle(path, windows.DELETE, windows.FILE_FLAG_OPEN_REPARSE_POINT)
	if err == nil {
		_ = windows.CloseHandle(handle)
	}
	return Is(err)
}

// Open opens a file for reading. Unlike os.Open, it lets an editor move the file aside
// or remove it meanwhile, and it waits a while for one that is still writing.
func Open(path string) (*os.File, error) {
	handle, err := Handle(path, windows.GENERIC_READ, 0)
	if Is(err) {
		err = Retry(func() (err error) {
			handle, err = Handle(path, windows.GENERIC_READ, 0)
			return err
		})
	}
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// Handle opens a file or a folder, and leaves other programs free to do anything to it.
func Handle(path string, access, flags uint32) (windows.Handle, error) {
	wide, err := windows.UTF16PtrFromString(filename.Literal(path))
	if err != nil {
		return windows.InvalidHandle, err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	return windows.CreateFile(wide, access, share, nil, windows.OPEN_EXISTING, flags|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
}
