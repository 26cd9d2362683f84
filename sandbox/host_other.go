//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

func newHost(s *Sandbox) host {
	if runtime.GOOS == "darwin" {
		return newSeatbeltHost(s, "/usr/bin/sandbox-exec", view.MacOS)
	}
	return stagedHost{s}
}

// stagedHost has only the staged folder, which keeps nothing between commands.
type stagedHost struct{ *Sandbox }

func (h stagedHost) backend() (string, error) {
	h.weaken(stagedWeakness)
	return backendStaged, nil
}

func (h stagedHost) dispatch(ctx context.Context, c *process.Command, job *stage.Job, done finish) error {
	h.weaken(stagedWeakness)
	return h.runStaged(ctx, c, job, nil, done)
}

func (stagedHost) confineWorker(*exec.Cmd) bool { return false }
func (stagedHost) close() error                 { return nil }

func executable() (string, error) { return os.Executable() }
func serveHelper() error          { return errors.ErrUnsupported }

// confineSelf has nothing to do: a worker here is confined, if at all, by what starts it.
func confineSelf() error { return nil }
