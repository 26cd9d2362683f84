package folder

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/remote"
)

// flushEvery keeps a large file from piling up in memory, where its progress would look
// like a stall at the close.
const flushEvery = 16 << 20

// write gives all that it makes the permissions of the root, whatever the user's umask, so
// that whoever may write there may replace and trim any file.
func (c *Cache) write(path string, r io.Reader, size int64) error {
	mode, err := c.rootMode()
	if err != nil {
		return err
	}
	begun := false
	try := func() error {
		return atomicfile.Write(path, mode&0o666, func(f *os.File) error {
			begun = true
			_ = f.Chmod(mode & 0o666) // SMB mounts have their own rules, and may refuse
			return remote.Copy(&flushing{f: f}, r, size)
		})
	}
	inFolder := func() error {
		err := try()
		if !begun && errors.Is(err, fs.ErrNotExist) {
			if err = c.makeFolder(filepath.Dir(path), mode); err == nil {
				err = try()
			}
		}
		return err
	}
	err = inFolder()
	if !begun && errors.Is(err, fs.ErrPermission) {
		// Another user may have made the folder, and not yet opened it to the team.
		time.Sleep(100 * time.Millisecond)
		err = inFolder()
	}
	if _, renaming := errors.AsType[*os.LinkError](err); renaming {
		// SMB will not replace a file that is being read, and NFS can report a rename that
		// it repeated as failed. Either way there is a file, which is checked when read.
		if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() {
			return nil
		}
	}
	return err
}

func (c *Cache) makeFolder(dir string, mode fs.FileMode) error {
	err := os.Mkdir(dir, mode)
	if errors.Is(err, fs.ErrNotExist) && dir != c.root {
		if err = c.makeFolder(filepath.Dir(dir), mode); err == nil {
			err = os.Mkdir(dir, mode)
		}
	}
	if err == nil {
		_ = os.Chmod(dir, mode)
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

type flushing struct {
	f       *os.File
	pending int
}

func (w *flushing) Write(p []byte) (int, error) {
	n, err := w.f.Write(p)
	if w.pending += n; err == nil && w.pending >= flushEvery {
		w.pending = 0
		// Some drives cannot sync. Any other error is reported only once, so it counts.
		if err = w.f.Sync(); errors.Is(err, errors.ErrUnsupported) {
			err = nil
		}
	}
	return n, err
}
