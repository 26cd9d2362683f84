//go:build unix

package verify

import (
	"fmt"
	"syscall"
)

// setUmask returns the mask as a shell writes it.
func setUmask(mask int) string {
	syscall.Umask(mask)
	return fmt.Sprintf("%03o", mask)
}
