// Package rmtree removes folders.
package rmtree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/filename"
)

// Remove is os.RemoveAll, but copes with folders that a command made unreadable,
// with a virus scanner's brief hold on a file, and with Wine, which lacks the call
// that os.RemoveAll makes on Windows. A link or a junction loses the link alone.
func Remove(name string) error {
	if os.RemoveAll(filename.Literal(name)) == nil {
		return nil
	}
	if err := removeByPath(name); !busy.Is(err) {
		return err
	}
	return busy.Retry(func() error { return removeByPath(name) })
}

func removeByPath(name string) error {
	name = filename.Literal(name)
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
