//go:build !linux

package atomicfile

import "os"

// Reserve sets room aside for a file, on systems where that helps.
func Reserve(*os.File, int64) error { return nil }
