package folder

import (
	"os"
	"time"

	"golang.org/x/sys/windows"
)

const errNoSpace, errQuota, errReadOnly = windows.ERROR_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED, windows.ERROR_WRITE_PROTECT

func touch(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }
