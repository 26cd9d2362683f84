// Package schemafile finds and reads a studio's schemas on the disk, and keeps their locks.
package schemafile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/lock"
	"github.com/abuild/abuild/internal/settings"
)

// readAtMost stops one byte past the limit, which is enough for a parser to refuse.
func readAtMost(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		return io.ReadAll(io.LimitReader(f, limit+1))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrNotExist
	}
	return nil, err
}

// Load reads a schema, named by its path from root.
func Load(root, name string) (*schema.File, error) {
	return cooked.StudioSet(func(name string) ([]byte, error) {
		return readAtMost(filepath.Join(root, name), schema.MaxFileSize)
	}).Load(name)
}

// LoadLock reads the lock of f, and gives an empty one if there is none.
func LoadLock(root string, f *schema.File) (*lock.Lock, error) {
	l, _, err := readLock(root, f)
	return l, err
}

// readLock also returns the file's text, which is nil if there is no file.
func readLock(root string, f *schema.File) (*lock.Lock, []byte, error) {
	text, err := readAtMost(filepath.Join(root, f.Name+lock.Suffix), lock.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	l, err := lock.Parse(f.Name+lock.Suffix, text)
	return l, text, err
}

// IsSchema goes by the extension, in any case.
func IsSchema(name string) bool { return strings.EqualFold(filepath.Ext(name), ".schema") }

// At returns the schema of this name, or those below the folder.
func At(root, top string) (names []string, exists bool) {
	if _, err := os.Stat(filepath.Join(root, top)); err != nil || strings.HasSuffix(top, "...") {
		return nil, false
	}
	_ = fs.WalkDir(os.DirFS(root), top, func(name string, e fs.DirEntry, err error) error {
		hidden := name != top && err == nil && (strings.HasPrefix(e.Name(), ".") || e.Name() == layout.OutputFolder)
		switch {
		case hidden && e.IsDir():
			return fs.SkipDir
		case !hidden && err == nil && !e.IsDir() && IsSchema(name):
			names = append(names, name)
		}
		return nil
	})
	return names, true
}

// Root returns the folder that a schema's imports start from, and its name
// there. Outside a workspace that is the top of the file system.
func Root(path string) (root, name string, err error) {
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		if dir, err := os.Getwd(); err == nil {
			if root, err = settings.FindRoot(dir); err == nil {
				return root, strings.TrimPrefix(strings.Replace(rest, ":", "/", 1), "/"), nil
			}
		}
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", "", err
	}
	if root, err = settings.FindRoot(filepath.Dir(path)); err != nil {
		root = filepath.VolumeName(path) + string(filepath.Separator)
	}
	name, err = filepath.Rel(root, path)
	return root, filepath.ToSlash(name), err
}
