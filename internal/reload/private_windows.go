package reload

import (
	"errors"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/abuild/abuild/internal/busy"
)

// makePrivate replaces the access that a file inherits by its user's alone. A disk that
// keeps no permissions is no error.
func makePrivate(f *os.File) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	handle, err := busy.Handle(f.Name(), windows.WRITE_DAC|windows.READ_CONTROL, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	// Wine's SetSecurityInfo would put back what the folder allows.
	err = windows.SetKernelObjectSecurity(handle, windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, descriptor)
	if errors.Is(err, windows.ERROR_NOT_SUPPORTED) || errors.Is(err, windows.ERROR_INVALID_FUNCTION) {
		return nil
	}
	return err
}

// isPrivate reports whether only the user and the system have access to a file.
func isPrivate(path string, _ fs.FileInfo) bool {
	user, userErr := windows.GetCurrentProcessToken().GetTokenUser()
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if userErr != nil || err != nil {
		return false
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil { // With no list, everyone has.
		return false
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil || entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE {
			return false
		}
		if who := (*windows.SID)(unsafe.Pointer(&entry.SidStart)); !who.Equals(user.User.Sid) && !who.IsWellKnown(windows.WinLocalSystemSid) {
			return false
		}
	}
	return true
}
