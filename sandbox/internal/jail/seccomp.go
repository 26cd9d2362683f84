//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The offsets in struct seccomp_data; of an argument, its low half.
const (
	atNumber = 0
	atArch   = 4
	atArg0   = 16
	atArg1   = 24
)

// x32Bit marks the calls of amd64's ILP32 interface.
const x32Bit = 0x40000000

type filter = []unix.SockFilter

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func mask(bits uint32) filter {
	return filter{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}}
}

func verdict(action uint32) filter { return filter{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

var allow = verdict(unix.SECCOMP_RET_ALLOW)

func deny(errno unix.Errno) filter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs a body, which must end in a verdict, if the loaded word has a value.
func when(value uint32, body ...filter) filter {
	code := slices.Concat(body...)
	return append(filter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(code))}}, code...)
}

// architecture identifies the native interface, and lists the calls that make
// sockets in the 32-bit one beside it.
func architecture() (native uint32, compatSocketCalls []uint32) {
	if runtime.GOARCH == "arm64" {
		return unix.AUDIT_ARCH_AARCH64, []uint32{281}
	}
	return unix.AUDIT_ARCH_X86_64, []uint32{102, 359}
}

// networkFilter forbids making sockets, but for connected pairs and, if
// unixSockets is set, any of the Unix family. The error is the one that an
// empty network namespace would give.
func networkFilter(unixSockets bool) filter {
	arch, compatCalls := architecture()
	refuse := deny(unix.ENETUNREACH)
	// io_uring makes sockets with no system call.
	noRing := when(unix.SYS_IO_URING_SETUP, deny(unix.ENOSYS))
	// One of a pair of datagram sockets can still send to any address.
	sockets := slices.Concat(
		when(unix.SYS_SOCKET, refuse),
		when(unix.SYS_SOCKETPAIR, load(atArg1), mask(0xf), when(unix.SOCK_STREAM, allow), when(unix.SOCK_SEQPACKET, allow), refuse),
	)
	if unixSockets {
		sockets = when(unix.SYS_SOCKET, load(atArg0), when(unix.AF_UNIX, allow), refuse)
	}
	f := slices.Concat(load(atArch), when(arch, load(atNumber), mask(^uint32(x32Bit)), noRing, sockets, allow), load(atNumber), noRing)
	for _, call := range compatCalls {
		f = append(f, when(call, refuse)...)
	}
	return append(f, allow...)
}

// workerCalls are what the Go runtime, and the C library under the race
// detector, need in order to compute and to use files that are already open.
var workerCalls = []uint32{
	unix.SYS_FUTEX, unix.SYS_READ, unix.SYS_WRITE, unix.SYS_NANOSLEEP, unix.SYS_EPOLL_PWAIT, unix.SYS_SCHED_YIELD,
	unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MADVISE, unix.SYS_MPROTECT, unix.SYS_MREMAP, unix.SYS_MINCORE, unix.SYS_BRK,
	unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64, unix.SYS_LSEEK, unix.SYS_FSTAT, unix.SYS_FCNTL,
	unix.SYS_CLOSE, unix.SYS_PIPE2, unix.SYS_EVENTFD2, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_PPOLL,
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK, unix.SYS_RESTART_SYSCALL,
	unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_GETTIMEOFDAY, unix.SYS_SETITIMER,
	unix.SYS_TIMER_CREATE, unix.SYS_TIMER_SETTIME, unix.SYS_TIMER_DELETE,
	unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID, unix.SYS_GETRANDOM, unix.SYS_GETRUSAGE, unix.SYS_SCHED_GETAFFINITY,
	unix.SYS_GETRLIMIT, unix.SYS_SETRLIMIT, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
}

// ConfineWorker leaves this whole process only its memory, its threads and the
// files that it has open.
func ConfineWorker() error {
	refuse := deny(unix.EPERM)
	self := uint32(os.Getpid())
	calls := load(atNumber)
	for _, call := range workerCalls {
		calls = append(calls, when(call, allow)...)
	}
	arch, _ := architecture()
	f := slices.Concat(load(atArch), when(arch, calls,
		when(unix.SYS_CLONE, load(atArg0), mask(unix.CLONE_THREAD), when(unix.CLONE_THREAD, allow), refuse),
		// The flags of clone3 are out of a filter's reach; this makes callers use clone.
		when(unix.SYS_CLONE3, deny(unix.ENOSYS)),
		when(unix.SYS_TGKILL, load(atArg0), when(self, allow), refuse),
		when(unix.SYS_KILL, load(atArg0), when(self, allow), refuse),
		when(unix.SYS_PRLIMIT64, load(atArg0), when(0, allow), refuse),
		refuse), refuse)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return installFilter(f, unix.SECCOMP_FILTER_FLAG_TSYNC)
}

// HasSeccomp says whether the kernel takes filters. An emulator does not.
func HasSeccomp() bool {
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, 0)
	return errno == unix.EFAULT
}

func installFilter(f filter, flags uintptr) error {
	// With no flag, some kernels slow a filtered process down against Spectre.
	flags |= unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	prog := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&prog)))
	if errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	if thread != 0 {
		return errors.New("seccomp: a thread has a filter of its own")
	}
	return nil
}
