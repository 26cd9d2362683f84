//go:build !linux && !darwin && !freebsd && !windows

package doctor

import "errors"

func diskOf(string) (disk, error) { return disk{}, errors.ErrUnsupported }
