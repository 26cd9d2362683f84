//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"os"

	"github.com/abuild/abuild/sandbox/internal/stage"
)

// host is empty: a staged folder keeps nothing between commands.
type host struct{}

func (*host) close() error { return nil }

func (*Sandbox) confines() bool { return false }

func (s *Sandbox) dispatch(ctx context.Context, c *Command, job *stage.Job, done finish) error {
	s.weaken(stagedWeakness)
	return s.runStaged(ctx, c, job, done)
}

func executable() (string, error) { return os.Executable() }
func serveHelper() error          { return errors.ErrUnsupported }
func canConfineWorkers() bool     { return false }
func confineWorker() error        { return errors.ErrUnsupported }
