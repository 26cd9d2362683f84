//go:build !windows

package progress

import "os"

func enableEscapes(*os.File) bool { return true }
