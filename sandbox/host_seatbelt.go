package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox/internal/seatbelt"
	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

// seatbeltHost runs the staged folder's commands, and workers, through macOS's
// sandbox-exec. It is compiled for every system, so that it can be tested on Linux.
type seatbeltHost struct {
	*Sandbox
	sandboxExec string
	system      *view.System

	probed func() (string, error)
	// workerProfile is empty if workers cannot be confined.
	workerProfile func() string
	shared        func() []string
}

func newSeatbeltHost(s *Sandbox, sandboxExec string, system *view.System) *seatbeltHost {
	h := &seatbeltHost{Sandbox: s, sandboxExec: sandboxExec, system: system, shared: sync.OnceValue(userFolders)}
	h.probed, h.workerProfile = sync.OnceValues(h.probe), sync.OnceValue(h.probeWorker)
	return h
}

func (h *seatbeltHost) backend() (string, error) { return h.probed() }
func (*seatbeltHost) close() error               { return nil }

func (h *seatbeltHost) dispatch(ctx context.Context, c *process.Command, job *stage.Job, done finish) error {
	backend, err := h.backend()
	if err != nil {
		return err
	}
	if backend == backendStaged {
		return h.runStaged(ctx, c, job, nil, done)
	}
	err = h.runConfined(ctx, c, job, done)
	if refusal, ok := errors.AsType[refusedError](err); ok {
		h.fallBackToStaged([]string{whyNot(backendSeatbelt, refusal)})
		return h.runStaged(ctx, c, job, nil, done)
	}
	return err
}

// A refusedError is why a profile does not work.
type refusedError string

func (e refusedError) Error() string { return string(e) }

func refusal(exit stage.Exit) refusedError {
	return refusedError(cmp.Or(strings.TrimSpace(string(exit.Output)), exit.Signal, fmt.Sprint("exit status ", exit.Code)))
}

// tryProfile tells a profile's failure from its command's. sandbox-exec refuses, or aborts
// on, one that is too large, as a tool with many libraries can make it. What the command
// printed is no evidence, since that would let any command ask to run unconfined.
func (h *seatbeltHost) tryProfile(ctx context.Context, file string) error {
	cmd := &exec.Cmd{Path: h.sandboxExec, Args: []string{h.sandboxExec, "-f", file, "--", "/bin/sh", "-c", ":"}, Dir: filepath.Dir(file), Env: []string{}}
	exit, err := runTree(ctx, cmd, &stage.Job{Args: cmd.Args, Timeout: probeTimeout, MaxOutput: 1 << 10})
	if err != nil || exit.Code == 0 {
		return err
	}
	return refusal(exit)
}

func (h *seatbeltHost) runConfined(ctx context.Context, c *process.Command, job *stage.Job, done finish) error {
	spec, err := h.viewSpec(h.system, c)
	if err != nil {
		return err
	}
	v, err := view.New(spec)
	if err != nil {
		return err
	}
	var file string
	confine := func(cmd *exec.Cmd, dir string) error {
		own := view.RealPaths(dir)
		if len(own) == 0 {
			return &os.PathError{Op: "stat", Path: dir, Err: os.ErrNotExist}
		}
		allowed := seatbelt.Command{
			View: v, Own: own[0], Writable: []string{filepath.Join(own[0], "tmp")},
			Shared: h.shared(), Hidden: view.RealPaths(spec.Hide...), Network: c.Network,
		}
		for _, root := range job.WritableRoots() {
			allowed.Writable = append(allowed.Writable, filepath.Join(own[0], "work", root))
		}
		// A tool may have more files than a command line has room for.
		file = filepath.Join(dir, "profile.sb")
		cmd.Path, cmd.Args = h.sandboxExec, append([]string{h.sandboxExec, "-f", file, "--"}, launchArgs(cmd, job)...)
		return os.WriteFile(file, []byte(allowed.Profile()), 0o644)
	}
	return h.runStaged(ctx, c, job, confine, func(exit stage.Exit, root string) error {
		if exit.Code != 0 && !exit.TimedOut {
			if err := h.tryProfile(ctx, file); err != nil {
				return err
			}
		}
		return done(asIfStartedDirectly(exit, job), root)
	})
}

// launchArgs is a command as sandbox-exec must be given it. That has no way to set a
// program's name but to search PATH for it. And the loader strips its own variables from
// the environment of the system's programs, so those are set again afterwards.
func launchArgs(cmd *exec.Cmd, job *stage.Job) []string {
	args := slices.Clone(cmd.Args)
	ownPath := slices.ContainsFunc(job.Env, func(e string) bool { return strings.HasPrefix(e, "PATH=") })
	if ownPath || !filepath.IsAbs(job.Program) {
		args[0] = cmd.Path
	}
	loader := slices.DeleteFunc(slices.Clone(job.Env), func(e string) bool { return !strings.HasPrefix(e, "DYLD_") })
	if len(loader) == 0 {
		return args
	}
	return slices.Concat([]string{"/usr/bin/env"}, loader, args)
}

// asIfStartedDirectly rewords sandbox-exec's failure to start a program.
func asIfStartedDirectly(exit stage.Exit, job *stage.Job) stage.Exit {
	const exOSErr = 71
	rest, failed := bytes.CutPrefix(exit.Output, []byte("sandbox-exec: execvp() of '"))
	_, reason, _ := strings.Cut(string(rest), "' failed: ")
	if exit.Code != exOSErr || !failed || reason == "" {
		return exit
	}
	if exit.Code = 126; strings.HasPrefix(reason, "No such file") {
		exit.Code = 127
	}
	exit.Output = []byte("cannot run " + job.Args[0] + ": " + strings.ToLower(reason))
	return exit
}

// userFolders returns the temporary and cache folders that macOS keeps for this user.
func userFolders() (folders []string) {
	for _, name := range []string{"DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR"} {
		if answer, err := exec.Command("/usr/bin/getconf", name).Output(); err == nil {
			folders = append(folders, view.RealPaths(filepath.Clean(strings.TrimSpace(string(answer))))...)
		}
	}
	return folders
}

func (h *seatbeltHost) confineWorker(cmd *exec.Cmd) bool {
	profile := h.workerProfile()
	if profile != "" {
		h.underProfile(cmd, profile)
	}
	return profile != ""
}

func (h *seatbeltHost) underProfile(cmd *exec.Cmd, profile string) {
	cmd.Path, cmd.Args = h.sandboxExec, append([]string{h.sandboxExec, "-p", profile, "--", cmd.Path}, cmd.Args[1:]...)
}

// adviseOnSeatbelt offers the way out of a profile that hides what macOS itself needs.
func (s *Sandbox) adviseOnSeatbelt(exit stage.Exit) []string {
	_, onMac := s.host.(*seatbeltHost)
	if !onMac || !bytes.Contains(exit.Output, []byte("Operation not permitted")) && !bytes.Contains(exit.Output, []byte("blocked by sandbox")) {
		return nil
	}
	if backend, _ := s.Backend(); backend != backendSeatbelt {
		return nil
	}
	return []string{"macOS's sandbox may have refused it something: to run it with nothing hidden, set " + backendVariable + "=" + backendStaged}
}
