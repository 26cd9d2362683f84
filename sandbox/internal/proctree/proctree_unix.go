//go:build unix

package proctree

import (
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Tree is a process group. Its leader is a shell that waits for the end of a
// pipe and then kills the group, so the group ends however this process does.
// Until the leader is reaped, the group's number cannot be reused.
type Tree struct {
	mu       sync.Mutex
	leader   *exec.Cmd
	lifeline *os.File
	// first may have left the group.
	first *os.Process
}

// Start starts cmd in a new Tree.
func Start(cmd *exec.Cmd) (*Tree, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	leader := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -9 0")
	leader.Stdin, leader.Env = r, []string{}
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := leader.Start(); err != nil {
		w.Close()
		return nil, err
	}
	t := &Tree{leader: leader, lifeline: w}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		t.Close()
		return nil, err
	}
	t.first = cmd.Process
	return t, nil
}

// Kill kills every process of the tree.
func (t *Tree) Kill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	// These fail only for processes that have ended.
	if t.leader != nil {
		_ = syscall.Kill(-t.leader.Process.Pid, syscall.SIGKILL)
	}
	if t.first != nil {
		_ = t.first.Kill()
	}
}

// Close kills what is left of the tree, and frees it.
func (t *Tree) Close() {
	t.Kill()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lifeline.Close()
	_ = t.leader.Wait() // It was killed.
	t.leader = nil
}

// StartTied starts a process that calls FollowParent. Call release after it ends.
func StartTied(cmd *exec.Cmd) (release func(), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	cmd.ExtraFiles = []*os.File{r}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		w.Close()
		return nil, err
	}
	return func() { w.Close() }, nil
}

// FollowParent makes a process that StartTied started exit when its parent does.
func FollowParent() {
	lifeline := os.NewFile(3, "lifeline")
	go func() {
		_, _ = lifeline.Read(make([]byte, 1)) // Nothing is ever written.
		syscall.Exit(1)
	}()
}

// Status reads a syscall.WaitStatus as a shell would.
func Status(sys any) (code int, signal string) {
	status := sys.(syscall.WaitStatus)
	if status.Signaled() {
		return 128 + int(status.Signal()), unix.SignalName(status.Signal())
	}
	return status.ExitStatus(), ""
}
