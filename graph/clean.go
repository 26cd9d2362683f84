package graph

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/abuild/abuild/graph/internal/outdir"
	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
)

// Clean removes the workspace's outputs, and what the cache remembers of its builds.
// It waits for any build to end. An output folder that is a link loses the link alone.
func Clean(ctx context.Context, o Options) error {
	s := newSession(ctx, o)
	folder := s.onDisk(layout.OutputFolder)
	err := s.lock()
	if err == nil {
		err = errors.Join(s.removeState(), outdir.Remove(folder))
	}
	s.close()
	// Windows denies access to a file that a game has mapped.
	if left, ok := errors.AsType[*fs.PathError](err); ok && runtime.GOOS == "windows" && (busy.Is(left) || errors.Is(left, fs.ErrPermission)) {
		return diag.Errorf(layout.OutputFolder, "cannot remove %s: %v", left.Path, left.Err).
			WithFix("close the game, or whatever else has it open, and clean again")
	}
	if err == nil && runtime.GOOS == "windows" { // There, a lock that is held cannot be removed.
		_, _ = os.Remove(filepath.Join(folder, layout.BuildLock)), os.Remove(folder)
	}
	return err
}

func (s *session) removeState() (err error) {
	folder, prefix := filepath.Split(s.statePath("."))
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			err = errors.Join(err, os.Remove(filepath.Join(folder, e.Name())))
		}
	}
	return err
}
