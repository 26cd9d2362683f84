//go:build amd64 || arm64

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/abuild/abuild/sandbox/internal/jail"
	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

// backendVariable names the strongest backend to try.
const backendVariable = "ABUILD_SANDBOX_BACKEND"

// The backends, strongest first.
const (
	backendNamespaces = "namespaces"
	backendLandlock   = "landlock"
	backendStaged     = "staged"
)

// host holds the helpers, and what has been learnt of the machine.
type host struct {
	probe    sync.Once
	backend  string
	probeErr error

	mu sync.Mutex
	// idle holds the helpers with no network, and those with.
	idle   map[bool][]*jail.Helper
	closed bool
	views  map[string]*stampedView
}

func (s *Sandbox) dispatch(ctx context.Context, c *Command, job *stage.Job, done finish) error {
	h := &s.host
	h.probe.Do(func() { h.backend, h.probeErr = s.probe(c.Network) })
	if h.probeErr != nil {
		return h.probeErr
	}
	if h.backend == backendStaged {
		return s.runStaged(ctx, c, job, done)
	}
	v, err := s.view(c)
	if err != nil {
		return err
	}
	helper := h.take(c.Network)
	if helper == nil {
		dir, err := s.scratch()
		if err != nil {
			return err
		}
		if helper, err = s.startHelper(h.backend, c.Network, dir); err != nil {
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

func (s *Sandbox) confines() bool {
	h := &s.host
	h.probe.Do(func() { h.backend, h.probeErr = s.probe(false) })
	return h.probeErr == nil && h.backend != backendStaged
}

// probe finds the strongest backend whose helper starts, and keeps that helper.
func (s *Sandbox) probe(network bool) (string, error) {
	if s.opts.Mode == Off {
		return backendStaged, nil
	}
	if !initialized {
		return "", errNoInit
	}
	backends := []string{backendNamespaces, backendLandlock, backendStaged}
	var reasons []string
	if name := os.Getenv(backendVariable); name != "" {
		i := slices.Index(backends, name)
		if i < 0 {
			return "", fmt.Errorf("%s is %q, and must be one of %s", backendVariable, name, strings.Join(backends, ", "))
		}
		if backends = backends[i:]; i > 0 {
			reasons = append(reasons, backendVariable+"="+name)
		}
	}
	for _, backend := range backends[:len(backends)-1] {
		// A full disk is no reason to do with less isolation.
		dir, err := s.scratch()
		if err != nil {
			return "", err
		}
		helper, err := s.startHelper(backend, network, dir)
		if err != nil {
			reasons = append(reasons, fmt.Sprintf("no %s: %v", backend, strings.ReplaceAll(err.Error(), "\n", ", ")))
			continue
		}
		if backend == backendLandlock {
			s.weaken(fmt.Sprintf("commands ran under Landlock (%s), so they could see this machine's paths, user and host name", reasons[0]))
		}
		s.host.release(helper, network)
		return backend, nil
	}
	s.weaken(fmt.Sprintf("%s (%s)", stagedWeakness, strings.Join(reasons, ", ")))
	return backendStaged, nil
}

func (s *Sandbox) startHelper(backend string, network bool, dir string) (*jail.Helper, error) {
	config := jail.Config{Landlock: backend == backendLandlock, Strict: s.opts.Mode == Strict, Network: network, Varied: s.opts.Varied, Dir: dir}
	helper, err := jail.Start(config, []string{roleVariable + "=helper", "GOMAXPROCS=1"})
	if err != nil {
		return nil, errors.Join(err, stage.Remove(dir))
	}
	return helper, nil
}

func (h *host) take(network bool) *jail.Helper {
	h.mu.Lock()
	defer h.mu.Unlock()
	idle := h.idle[network]
	if len(idle) == 0 {
		return nil
	}
	h.idle[network] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

func (h *host) release(helper *jail.Helper, network bool) {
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

func (h *host) close() error {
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
func (s *Sandbox) view(c *Command) (*view.View, error) {
	key := fmt.Append(nil, c.Network)
	for _, t := range c.Tools {
		for _, part := range [][]string{{t.Name, t.Program}, t.Files, t.Dirs} {
			for _, p := range part {
				key = append(append(key, p...), 0)
			}
			key = append(key, 0)
		}
	}
	h := &s.host
	h.mu.Lock()
	v := h.views[string(key)]
	h.mu.Unlock()
	if v != nil && v.current() {
		return v.View, nil
	}

	spec := view.Spec{
		Strict: s.opts.Mode == Strict, Network: c.Network,
		Hide: append([]string{s.opts.Workspace, s.opts.TempDir}, s.opts.Hide...),
	}
	for _, t := range c.Tools {
		spec.Files = append(append(spec.Files, t.Program), t.Files...)
		spec.Dirs = append(spec.Dirs, t.Dirs...)
	}
	v = &stampedView{paths: slices.Compact(slices.Sorted(slices.Values(slices.Concat(spec.Files, spec.Dirs))))}
	for _, p := range v.paths {
		info, err := os.Stat(p)
		if err != nil {
			return nil, fmt.Errorf("a tool's file has gone: %w", err)
		}
		v.stamps = append(v.stamps, info)
	}
	var err error
	if spec.Links, err = pathLinks(c.Tools); err != nil {
		return nil, err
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

func executable() (string, error) { return jail.Self, nil }
func canConfineWorkers() bool     { return jail.HasSeccomp() }
func confineWorker() error        { return jail.ConfineWorker() }

func serveHelper() error {
	jail.Serve()
	return nil
}
