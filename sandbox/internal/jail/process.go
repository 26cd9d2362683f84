//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/sandbox/internal/proctree"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

var errCancelled = errors.New("cancelled")

// A launch is how to start a job and how to end it.
type launch struct {
	root, dir string
	env       []string
	// killRest kills the helper's children, at the least.
	killRest func()
}

// pipeBuffer is shared, since a helper runs one job at a time.
var pipeBuffer [64 << 10]byte

// run starts the job from the calling thread, and returns when all of its
// processes have gone.
func (l launch) run(job *stage.Job, null *os.File) (stage.Exit, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return stage.Exit{}, err
	}
	defer unix.Close(pipe[0])
	pidfd := -1
	pid, err := syscall.ForkExec(job.Program, job.Args, &syscall.ProcAttr{
		Dir:   l.dir,
		Env:   l.env,
		Files: []uintptr{null.Fd(), uintptr(pipe[1]), uintptr(pipe[1])},
		Sys:   &syscall.SysProcAttr{Chroot: l.root, Setpgid: true, Pdeathsig: syscall.SIGKILL, PidFD: &pidfd},
	})
	// The write end stays open for now, so that the job's end is one wake-up.
	if err != nil {
		unix.Close(pipe[1])
		return job.NotStarted(err), nil
	}
	defer unix.Close(pidfd)

	output := stage.NewCapture(job.MaxOutput)
	timedOut, err := await(pidfd, pipe[0], output, job.Timeout)
	// Until it is reaped, the first process keeps its group's number in use.
	_ = unix.Kill(-pid, unix.SIGKILL)
	status := l.reap(pid)
	unix.Close(pipe[1])
	for more := err == nil; more; {
		more = drain(pipe[0], output)
	}
	exit := stage.Exit{Output: output.Bytes()}
	exit.Code, exit.Signal = proctree.Status(status)
	exit.TimedOut = timedOut && exit.Code != 0
	return exit, err
}

// await gathers output until the process ends, its time is up, or the parent
// hangs up.
func await(pidfd, pipe int, output *stage.Capture, timeout time.Duration) (timedOut bool, err error) {
	deadline := time.Now().Add(timeout)
	fds := []unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}, {Fd: int32(pipe), Events: unix.POLLIN}, {Fd: 0}}
	for {
		var wait *unix.Timespec
		if timeout > 0 {
			left := time.Until(deadline)
			if left <= 0 {
				return true, nil
			}
			wait = new(unix.NsecToTimespec(int64(left)))
		}
		switch _, err := unix.Ppoll(fds, wait, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return false, err
		case fds[2].Revents != 0:
			return false, errCancelled
		case fds[0].Revents != 0:
			return false, nil
		case fds[1].Revents != 0:
			drain(pipe, output)
		}
	}
}

// drain reads once, and says whether there may be more.
func drain(pipe int, output *stage.Capture) bool {
	n, err := unix.Read(pipe, pipeBuffer[:])
	if n > 0 {
		_, _ = output.Write(pipeBuffer[:n]) // It cannot fail.
	}
	return n > 0 || errors.Is(err, unix.EINTR)
}

// reap waits for the first process, then kills and reaps until the helper has
// no child. Orphans become the helper's children, so then none is left at all.
func (l launch) reap(first int) syscall.WaitStatus {
	var status syscall.WaitStatus
	for {
		if _, err := syscall.Wait4(first, &status, 0, nil); !errors.Is(err, unix.EINTR) {
			break
		}
	}
	for {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return status
		}
		if pid == 0 {
			l.killRest()
			_, _ = unix.Wait4(-1, nil, unix.WALL, nil) // The loop asks again.
		}
	}
}

// limitCapabilities takes from the calling thread all that a program could
// inherit or gain, and with all set, its own as well.
func limitCapabilities(all bool) error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if !all {
		if err := unix.Capget(&header, &sets[0]); err != nil {
			return err
		}
		sets[0].Inheritable, sets[1].Inheritable = 0, 0
	}
	return errors.Join(unix.Capset(&header, &sets[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}
