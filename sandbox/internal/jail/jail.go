//go:build linux && (amd64 || arm64)

// Package jail isolates commands on Linux, in a long-lived helper process that
// runs one at a time.
//
// Making namespaces, and above all unmounting, costs more than a small command
// does. A helper therefore makes its namespaces once and a root for each set of
// tools once, and an ordinary command mounts nothing: its inputs are copied
// into a tmpfs that it sees read-only, and its outputs go to a folder on disk
// that stays mounted. Where namespaces are forbidden, the helper copies inputs
// to disk and starts each command from a thread under Landlock and seccomp.
//
// The parent sends gobs to the helper's standard input, and reads one reply to
// each. The end of that input, however it comes about, makes the helper kill
// what it runs and exit.
package jail

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

// A Config is fixed for a helper's life.
type Config struct {
	// Landlock chooses Landlock and seccomp over namespaces.
	Landlock        bool
	Strict, Network bool
	// Varied gives commands another working folder and umask.
	Varied bool
	// Dir is an empty folder for the helper alone, with no symbolic link in its path.
	Dir string
}

type request struct {
	// View is sent once, and afterwards named by its index.
	View      *view.View
	ViewIndex int
	Job       *stage.Job
}

type reply struct {
	Exit stage.Exit
	Err  string
}

// A Helper is the parent's end of a helper process.
type Helper struct {
	config   Config
	cmd      *exec.Cmd
	requests io.WriteCloser
	encoder  *gob.Encoder
	decoder  *gob.Decoder
	views    map[*view.View]int
	broken   bool
}

// maxViews bounds the mounts that a helper gathers.
const maxViews = 64

// The user and group of a command in namespaces.
const fixedID = 1000

// Start starts this program as a helper; env must make it call Serve. It fails
// if the machine does not allow the helper's kind of isolation.
func Start(config Config, env []string) (*Helper, error) {
	if config.Landlock {
		return start(config, env, &syscall.SysProcAttr{Setsid: true})
	}
	attr := syscall.SysProcAttr{
		Setsid: true,
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID |
			unix.CLONE_NEWUTS | unix.CLONE_NEWIPC | unix.CLONE_NEWCGROUP,
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_DAC_OVERRIDE},
	}
	if !config.Network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	if os.Geteuid() == 0 && os.Getegid() == 0 {
		// Root can read another user's checkout only if that user is mapped.
		all := attr
		all.UidMappings = []syscall.SysProcIDMap{
			{ContainerID: fixedID, HostID: 0, Size: 1},
			{ContainerID: fixedID + 1, HostID: 1, Size: 1<<31 - 1},
		}
		all.GidMappings = all.UidMappings
		if h, err := start(config, env, &all); err == nil {
			return h, nil
		}
	}
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: fixedID, HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: fixedID, HostID: os.Getegid(), Size: 1}}
	return start(config, env, &attr)
}

// Self is this program, even if its file has since been replaced.
const Self = "/proc/self/exe"

func start(config Config, env []string, attr *syscall.SysProcAttr) (*Helper, error) {
	cmd := &exec.Cmd{Path: Self, Args: []string{"abuild-sandbox"}, Env: env, Dir: "/", Stderr: os.Stderr, SysProcAttr: attr}
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, err
	}
	h := &Helper{
		config: config, cmd: cmd, requests: requests, views: map[*view.View]int{},
		encoder: gob.NewEncoder(requests), decoder: gob.NewDecoder(replies),
	}
	if _, err := h.call(config); err != nil {
		h.stop()
		return nil, err
	}
	return h, nil
}

func (h *Helper) call(message any) (stage.Exit, error) {
	var r reply
	err := h.encoder.Encode(message)
	if err == nil {
		err = h.decoder.Decode(&r)
	}
	if err != nil {
		err = fmt.Errorf("the sandbox's helper process died: %w", err)
	} else if r.Err != "" {
		err = errors.New(r.Err)
	}
	h.broken = h.broken || err != nil
	return r.Exit, err
}

// Run runs a job. When it returns, every process of the job has gone, and the
// outputs are under Root until the next Run.
func (h *Helper) Run(ctx context.Context, v *view.View, job *stage.Job) (stage.Exit, error) {
	index, known := h.views[v]
	req := request{ViewIndex: index, Job: job}
	if !known {
		req.View, req.ViewIndex = v, len(h.views)
		h.views[v] = req.ViewIndex
	}
	stop := context.AfterFunc(ctx, func() {
		h.requests.Close()
		if !h.config.Landlock {
			// The job dies with the helper, which may be deep in staging.
			_ = h.cmd.Process.Kill()
		}
	})
	exit, err := h.call(req)
	if !stop() {
		h.stop()
		return stage.Exit{}, ctx.Err()
	}
	return exit, err
}

// Root is the folder that holds the last job's outputs.
func (h *Helper) Root() string { return h.config.work() }

func (c Config) work() string { return c.Dir + "/work" }

// workPath is where a command in namespaces finds that folder.
func (c Config) workPath() string {
	if c.Varied {
		return stage.OtherFolder
	}
	return stage.FixedFolder
}

// Reusable says whether the helper can run another job.
func (h *Helper) Reusable() bool { return !h.broken && len(h.views) < maxViews }

func (h *Helper) stop() {
	h.broken = true
	h.requests.Close()
	_ = h.cmd.Wait() // How it failed has been reported by call.
}

// Close ends the helper and removes its folder.
func (h *Helper) Close() error {
	h.stop()
	return stage.Remove(h.config.Dir)
}
