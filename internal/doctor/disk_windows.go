package doctor

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

func diskOf(dir string) (disk, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return disk{}, err
	}
	// A share's name must end with a backslash.
	name, err := windows.UTF16PtrFromString(strings.TrimSuffix(dir, `\`) + `\`)
	if err != nil {
		return disk{}, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return disk{strings.ToUpper(filepath.VolumeName(dir)), int64(free)}, err
}
