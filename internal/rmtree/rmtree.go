// Package rmtree removes folders.
package rmtree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Remove is os.RemoveAll, but copes with folders that a command made unreadable,
// and with Wine, which lacks the call that os.RemoveAll makes on Windows.
func Remove(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	return removeByPath(name)
}

func removeByPath(name string) error {
	err := os.Remove(name)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if info, statErr := os.Lstat(name); statErr != nil || !info.IsDir() {
		return err
	}
	if err := os.Chmod(name, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(name)
	for _, e := range entries {
		err = errors.Join(err, removeByPath(filepath.Join(name, e.Name())))
	}
	if err != nil {
		return err
	}
	return os.Remove(name)
}
