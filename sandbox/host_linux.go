//go:build amd64 || arm64

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox/internal/jail"
	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

func newHost(s *Sandbox) host { return &linuxHost{Sandbox: s} }

// linuxHost holds the helpers, and what has been learnt of the machine.
type linuxHost struct {
	*Sandbox
	once     sync.Once
	probed   string
	probeErr error

	mu sync.Mutex
	// idle holds the helpers with no network, and those with.
	idle   map[bool][]*jail.Helper
	closed bool
	views  map[string]*stampedView
}

func (h *linuxHost) dispatch(ctx context.Context, c *process.Command, job *stage.Job, done finish) error {
	backend, err := h.backendFor(c.Network)
	if err != nil {
		return err
	}
	if backend == backendStaged {
		return h.runStaged(ctx, c, job, nil, done)
	}
	v, err := h.view(c)
	if err != nil {
		return err
	}
	helper := h.take(c.Network)
	if helper == nil {
		dir, err := h.scratch()
		if err != nil {
			return err
		}
		if helper, err = h.startHelper(backend, c.Network, dir); err != nil {
			return fmt.Errorf("starting a sandbox: %w", err)
		}
	}
	defer h.release(helper, c.Network)
	exit, err := helper.Run(ctx, v, job)
	if err != nil {
		return err
	}
	return done(exit, helper.Root())
}

func (h *linuxHost) backend() (string, error) { return h.backendFor(false) }

// backendFor lets the probe's helper be one that the first command can use.
func (h *linuxHost) backendFor(network bool) (string, error) {
	h.once.Do(func() { h.probed, h.probeErr = h.probe(network) })
	return h.probed, h.probeErr
}

// probe finds the strongest backend whose helper starts, and keeps that helper.
func (h *linuxHost) probe(network bool) (string, error) {
	if h.opts.Mode == Off {
		return backendStaged, nil
	}
	if !initialized {
		return "", errNoInit
	}
	backends, reasons, err := backendsToTry(backendNamespaces, backendLandlock, backendStaged)
	if err != nil {
		return "", err
	}
	for _, backend := range backends[:len(backends)-1] {
		// A full disk is no reason to do with less isolation.
		dir, err := h.scratch()
		if err != nil {
			return "", err
		}
		helper, err := h.startHelper(backend, network, dir)
		if err != nil {
			reasons = append(reasons, whyNot(backend, err))
			continue
		}
		if backend == backendLandlock {
			h.weaken(fmt.Sprintf("commands ran under Landlock (%s), so they could see this machine's paths, user and host name", reasons[0]))
		}
		h.release(helper, network)
		return backend, nil
	}
	return h.fallBackToStaged(reasons), nil
}

func (h *linuxHost) startHelper(backend string, network bool, dir string) (*jail.Helper, error) {
	config := jail.Config{Landlock: backend == backendLandlock, Strict: h.opts.Mode == Strict, Network: network, Varied: h.opts.Varied, Dir: dir}
	helper, err := jail.Start(config, []string{roleVariable + "=helper", "GOMAXPROCS=1"})
	if err != nil {
		return nil, errors.Join(err, stage.Remove(dir))
	}
	return helper, nil
}

func (h *linuxHost) take(network bool) *jail.Helper {
	h.mu.Lock()
	defer h.mu.Unlock()
	idle := h.idle[network]
	if len(idle) == 0 {
		return nil
	}
	h.idle[network] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

func (h *linuxHost) release(helper *jail.Helper, network bool) {
	h.mu.Lock()
	keep := !h.closed && helper.Reusable()
	if keep {
		if h.idle == nil {
			h.idle = map[bool][]*jail.Helper{}
		}
		h.idle[network] = append(h.idle[network], helper)
	}
	h.mu.Unlock()
	if !keep {
		_ = helper.Close() // What it leaves goes with TempDir.
	}
}

func (h *linuxHost) close() error {
	h.mu.Lock()
	helpers := slices.Concat(h.idle[false], h.idle[true])
	h.idle, h.closed = nil, true
	h.mu.Unlock()
	// Namespaces are slow to take down, and mostly wait.
	errs := make([]error, len(helpers))
	var wg sync.WaitGroup
	for i, helper := range helpers {
		wg.Go(func() { errs[i] = helper.Close() })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// A stampedView remembers which files it was made from. A mount holds on to a
// file that has been replaced, and must not be used for the new one.
type stampedView struct {
	*view.View
	paths  []string
	stamps []os.FileInfo
}

func (v *stampedView) current() bool {
	for i, p := range v.paths {
		now, err := os.Stat(p)
		if err != nil || !os.SameFile(now, v.stamps[i]) || !now.ModTime().Equal(v.stamps[i].ModTime()) {
			return false
		}
	}
	return true
}

// view returns what a command may see, the same value for the same tools.
func (h *linuxHost) view(c *process.Command) (*view.View, error) {
	key := fmt.Append(nil, c.Network)
	for _, t := range c.Tools {
		for _, part := range [][]string{{t.Name, t.Program}, t.Files, t.Dirs} {
			for _, p := range part {
				key = append(append(key, p...), 0)
			}
			key = append(key, 0)
		}
	}
	h.mu.Lock()
	v := h.views[string(key)]
	h.mu.Unlock()
	if v != nil && v.current() {
		return v.View, nil
	}

	spec, err := h.viewSpec(view.Linux, c)
	if err != nil {
		return nil, err
	}
	v = &stampedView{paths: slices.Compact(slices.Sorted(slices.Values(slices.Concat(spec.Files, spec.Dirs))))}
	for _, p := range v.paths {
		info, err := os.Stat(p)
		if err != nil {
			return nil, fmt.Errorf("a tool's file has gone: %w", err)
		}
		v.stamps = append(v.stamps, info)
	}
	if v.View, err = view.New(spec); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.views == nil {
		h.views = map[string]*stampedView{}
	}
	h.views[string(key)] = v
	return v.View, nil
}

// confineWorker leaves that to the worker itself.
func (*linuxHost) confineWorker(*exec.Cmd) bool { return jail.HasSeccomp() }

func executable() (string, error) { return jail.Self, nil }
func confineSelf() error          { return jail.ConfineWorker() }

func serveHelper() error {
	jail.Serve()
	return nil
}
