// Package outdir keeps the folder of outputs in order, on disks that heed case and on
// those that do not.
package outdir

import (
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/rmtree"
)

// Dir gives the place on this machine of a path among the outputs.
type Dir func(name string) string

func (d Dir) isSameFile(one, other string) bool {
	x, xErr := os.Lstat(d(one))
	y, yErr := os.Lstat(d(other))
	return xErr == nil && yErr == nil && os.SameFile(x, y)
}

// MakeFolder makes a folder of outputs, in place of any older output in its way.
func (d Dir) MakeFolder(name string) error {
	if os.MkdirAll(d(name), 0o777) == nil {
		return nil
	}
	for above := name; above != layout.OutputFolder; above = layout.Parent(above) {
		if info, err := os.Lstat(d(above)); err == nil && !info.IsDir() {
			_ = os.Remove(d(above))
		}
	}
	return os.MkdirAll(d(name), 0o777)
}

// Prune removes from a generated folder what its action no longer makes, and
// reports whether anything is left. keep has the names by their folds, since a disk may
// list a file in another spelling than it was written with. stays is told of each folder that does.
func (d Dir) Prune(folder string, keep map[string]string, stays func(folder string)) (left bool) {
	entries, _ := os.ReadDir(d(folder))
	for _, e := range entries {
		name := path.Join(folder, e.Name())
		if kept := keep[filename.Fold(name)]; kept == name || kept != "" && d.isSameFile(kept, name) || e.IsDir() && d.Prune(name, keep, stays) {
			left = true
		} else {
			_ = rmtree.Remove(d(name))
		}
	}
	if left || len(keep) == 0 {
		stays(folder)
	}
	return left
}

// Unfinished holds outputs while they are written, so that a build which is
// killed leaves nothing beside the real ones.
const Unfinished = layout.OutputFolder + "/.unfinished"

// Remove takes the folder on this machine, whose lock the caller holds.
func Remove(folder string) error {
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return os.Remove(folder)
	}
	entries, err := os.ReadDir(folder)
	for _, e := range entries {
		if e.Name() != layout.BuildLock {
			err = errors.Join(err, rmtree.Remove(filepath.Join(folder, e.Name())))
		}
	}
	// The lock goes last, since a waiting build starts as soon as it has.
	_, _ = os.Remove(filepath.Join(folder, layout.BuildLock)), os.Remove(folder)
	return err
}
