// Package atomicfile replaces a file all at once or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/internal/busy"
)

// Write has fill write a file beside path, and renames it over path if that
// succeeds. The mode is subject to the umask.
func Write(path string, mode os.FileMode, fill func(*os.File) error) error {
	return WriteVia(filepath.Dir(path), path, mode, fill)
}

// WriteVia is Write with the unfinished file kept in tempDir, which must be on
// path's file system.
func WriteVia(tempDir, path string, mode os.FileMode, fill func(*os.File) error) error {
	temp := filepath.Join(tempDir, fmt.Sprintf(".abuild-%016x.tmp", rand.Uint64()))
	f, err := os.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	err = fill(f)
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = replace(temp, path)
		if refused, ok := err.(*os.LinkError); ok { //nolint:errorlint // One that is joined to another has more to say.
			err = &os.PathError{Op: "write", Path: path, Err: refused.Err}
		}
	}
	if err != nil {
		_ = busy.Remove(temp)
	}
	return err
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, 0o666, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}
