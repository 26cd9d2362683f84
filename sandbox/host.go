package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

// backendVariable names the strongest backend to try.
const backendVariable = "ABUILD_SANDBOX_BACKEND"

const (
	backendNamespaces = "namespaces"
	backendLandlock   = "landlock"
	backendSeatbelt   = "seatbelt"
	backendStaged     = "staged"
)

// A host isolates processes in the ways of one kind of machine.
type host interface {
	// backend probes the machine once, and names what commands run under.
	backend() (string, error)
	dispatch(ctx context.Context, c *process.Command, job *stage.Job, done finish) error
	// confineWorker reports whether the worker that cmd starts will be confined, and may alter cmd to that end.
	confineWorker(cmd *exec.Cmd) bool
	close() error
}

// Backend names what commands run under here: namespaces, landlock, seatbelt or staged.
// It probes the machine if no command has run yet, and Weakness then says why no
// stronger one is in use.
func (s *Sandbox) Backend() (string, error) { return s.host.backend() }

// Confines reports whether a command here is kept from every file that the mode hides.
// It probes the machine if no command has run yet. On macOS it is false, since commands
// share the user's temporary folders there.
func (s *Sandbox) Confines() bool {
	backend, err := s.Backend()
	return err == nil && (backend == backendNamespaces || backend == backendLandlock)
}

// backendsToTry drops from a system's backends, strongest first, those that the user
// has ruled out, and gives that as a reason.
func backendsToTry(backends ...string) (rest, reasons []string, err error) {
	name := os.Getenv(backendVariable)
	switch i := slices.Index(backends, name); {
	case name == "" || i == 0:
		return backends, nil, nil
	case i < 0:
		return nil, nil, fmt.Errorf("%s is %q, and must be one of %s", backendVariable, name, strings.Join(backends, ", "))
	default:
		return backends[i:], []string{backendVariable + "=" + name}, nil
	}
}

// whyNot words the failure of a backend's probe.
func whyNot(backend string, err error) string {
	return fmt.Sprintf("no %s: %s", backend, strings.ReplaceAll(err.Error(), "\n", ", "))
}

func (s *Sandbox) fallBackToStaged(reasons []string) string {
	s.weaken(fmt.Sprintf("%s (%s)", stagedWeakness, strings.Join(reasons, ", ")))
	return backendStaged
}

// viewSpec says what a command is to see of a system.
func (s *Sandbox) viewSpec(system *view.System, c *process.Command) (view.Spec, error) {
	spec := view.Spec{
		System: system, Strict: s.opts.Mode == Strict, Network: c.Network,
		Hide: append([]string{s.opts.Workspace, s.opts.TempDir}, s.opts.Hide...),
	}
	for _, t := range c.Tools {
		spec.Files = append(append(spec.Files, t.Program), t.Files...)
		spec.Dirs = append(spec.Dirs, t.Dirs...)
	}
	var err error
	spec.Links, err = pathLinks(c.Tools)
	return spec, err
}
