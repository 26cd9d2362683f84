// Package sandbox runs one process so that it sees only what was declared.
//
// A program calls [Init] first, makes one [Sandbox] with [New], and gives commands
// to [Sandbox.Run]. [Sandbox.StartWorker] starts the program itself again, with no
// files and no network. [Sandbox.Weakness] says afterwards where the machine gave
// less isolation than was asked.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox/internal/advice"
	"github.com/abuild/abuild/sandbox/internal/complaint"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

// Mode is how much of the machine a command sees.
type Mode int

const (
	// Default shows the system's folders and the tools' install prefixes.
	Default Mode = iota
	// Strict shows only the tools' Files and Dirs, /bin/sh and /usr/bin/env.
	Strict
	// Off stages the inputs and fixes the environment, and hides nothing.
	Off
)

// Options configure a Sandbox. Paths are absolute.
type Options struct {
	Mode Mode
	// TempDir is scratch space, where outputs appear. The caller removes it.
	TempDir string
	// Workspace is hidden from commands, and searched to give advice.
	Workspace string
	// Hide lists more folders to hide, even under a system folder.
	Hide []string
	// Varied changes what only some systems can hold fixed, so that a command which
	// depends on it shows that: the working folder, and the umask, which becomes 002.
	Varied bool
}

// A Sandbox runs commands. It is safe for concurrent use.
type Sandbox struct {
	opts    Options
	host    host
	aliases aliases

	mu         sync.Mutex
	weaknesses []string
}

// roleVariable tells a process that it was started by this package.
const roleVariable = "ABUILD_SANDBOX_ROLE"

var (
	initialized bool
	// Without Init, a helper would run the program's main and start helpers.
	errNoInit = errors.New("sandbox.Init must be called first in main and TestMain")
)

// Init must be the first call in main and TestMain. In a helper process it
// never returns. In a worker it returns once the process is confined.
func Init() {
	initialized = true
	if runtime.GOOS == "windows" {
		serveAlias()
	}
	role := os.Getenv(roleVariable)
	if role == "" {
		return
	}
	os.Unsetenv(roleVariable)
	var err error
	switch role {
	case roleWorker, roleFreeWorker:
		if err = becomeWorker(role == roleWorker); err == nil {
			return
		}
	case roleProbe:
		err = checkHidden(os.Args[1:])
	default:
		err = serveHelper()
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "sandbox %s: %v\n", role, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// New is cheap: the machine is probed and helpers start on first use.
func New(opts Options) *Sandbox {
	opts.Hide = slices.Clone(opts.Hide)
	s := &Sandbox{opts: opts}
	s.host = newHost(s)
	return s
}

// Run runs a command to its end. A command that fails is a Result, not an
// error; the errors are ctx's, collect's, and faults in staging.
//
// After exit status 0, with every process of the command gone, collect finds
// each output at root/PATH on TempDir's file system, and may rename it away.
// The folders above an output are real, but the output itself is whatever the
// command left: it may be missing, or a symbolic link.
func (s *Sandbox) Run(ctx context.Context, c *process.Command, collect func(root string) error) (process.Result, error) {
	if err := ctx.Err(); err != nil {
		return process.Result{}, err
	}
	job, err := jobOf(c)
	if err != nil {
		return process.Result{}, err
	}
	var result process.Result
	err = s.host.dispatch(ctx, c, job, func(exit stage.Exit, root string) error {
		result = process.Result{ExitCode: exit.Code, Signal: exit.Signal, TimedOut: exit.TimedOut, Output: exit.Output}
		run := advice.Run{Command: c, Job: job, Exit: exit, Root: root, Workspace: s.opts.Workspace, Strict: s.opts.Mode == Strict}
		if exit.Code != 0 {
			result.Advice = append(advice.OnFailure(run), s.adviseOnSeatbelt(exit)...)
			return nil
		}
		complaints := complaint.Parse(string(exit.Output))
		result.Complained, result.Advice = len(complaints) > 0, advice.Overlooked(run, complaints)
		if err := stage.CheckFolders(root, job.Folders); err != nil || collect == nil {
			return err
		}
		return collect(root)
	})
	return result, err
}

// finish receives a command's end while its outputs are still at root.
type finish func(exit stage.Exit, root string) error

// Weakness is "", or one sentence on how the isolation of what has run so far
// was weaker than asked.
func (s *Sandbox) Weakness() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.weaknesses, "; ")
}

func (s *Sandbox) weaken(how string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opts.Mode != Off && !slices.Contains(s.weaknesses, how) {
		s.weaknesses = append(s.weaknesses, how)
		slices.Sort(s.weaknesses)
	}
}

// Close ends the helpers. One that is running a command ends after it.
// Workers are closed by their owners.
func (s *Sandbox) Close() error {
	s.aliases.remove()
	return s.host.close()
}
