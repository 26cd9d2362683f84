package proctree

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Tree is a job object, which the system kills when its handle is closed.
type Tree struct {
	mu  sync.Mutex
	job windows.Handle
}

var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// Start starts cmd in a new Tree. Its console is its own and unseen, so that it can neither
// change the user's code page nor wait for a key, and Ctrl-C is left to the caller.
func Start(cmd *exec.Cmd) (*Tree, error) { return start(cmd, windows.CREATE_NO_WINDOW) }

func start(cmd *exec.Cmd, console uint32) (*Tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &Tree{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
		windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	var pin runtime.Pinner
	pin.Pin(&limits)
	defer pin.Unpin()
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		// Suspended, it can start nothing before it has joined the job.
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP | console}
		err = cmd.Start()
	}
	if err == nil {
		if err = t.adopt(cmd.Process.Pid); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Tree) adopt(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// Kill kills every process of the tree.
func (t *Tree) Kill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.job != 0 {
		_ = windows.TerminateJobObject(t.job, 137)
	}
}

// Close kills what is left of the tree, and frees it. It waits for the
// processes to go, since their open files could not be renamed.
func (t *Tree) Close() {
	t.Kill()
	t.mu.Lock()
	defer t.mu.Unlock()
	var accounts struct {
		_            [4]int64
		_, _, active uint32
		_            uint32
	}
	var pin runtime.Pinner
	pin.Pin(&accounts)
	defer pin.Unpin()
	for range 1000 {
		err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
		if err != nil || accounts.active == 0 {
			break
		}
		time.Sleep(2 * time.Millisecond)
	}
	_ = windows.CloseHandle(t.job)
	t.job = 0
}

// StartTied starts a process that calls FollowParent. Call release after it ends.
func StartTied(cmd *exec.Cmd) (release func(), err error) {
	t, err := start(cmd, windows.DETACHED_PROCESS)
	if err != nil {
		return nil, err
	}
	return t.Close, nil
}

// FollowParent has nothing to do: the job object ends the process.
func FollowParent() {}

// Status reads a syscall.WaitStatus.
func Status(sys any) (code int, signal string) {
	status := sys.(syscall.WaitStatus)
	return status.ExitStatus(), faults[windows.NTStatus(status.ExitCode)]
}

// faults are the statuses with which Windows ends a program, saying nothing.
var faults = map[windows.NTStatus]string{
	windows.STATUS_ACCESS_VIOLATION:       "an access violation",
	windows.STATUS_STACK_OVERFLOW:         "a stack overflow",
	windows.STATUS_STACK_BUFFER_OVERRUN:   "a call of abort, or a failed check",
	windows.STATUS_ILLEGAL_INSTRUCTION:    "an instruction that this CPU lacks",
	windows.STATUS_INTEGER_DIVIDE_BY_ZERO: "a division by zero",
	windows.STATUS_HEAP_CORRUPTION:        "a damaged heap",
	windows.STATUS_DLL_NOT_FOUND:          "the lack of a DLL, which belongs beside its program or on PATH",
	windows.STATUS_ENTRYPOINT_NOT_FOUND:   "a DLL of the wrong version",
	windows.STATUS_INVALID_IMAGE_FORMAT:   "a DLL for another CPU",
}
