//go:build linux && (amd64 || arm64)

package jail

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

const (
	readRights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	runRights  = unix.LANDLOCK_ACCESS_FS_EXECUTE
	allRights  = ^uint64(0)
	// fileRights are those that a rule for a single file may have.
	fileRights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
)

// landlock runs jobs in a folder on disk. A restriction cannot be lifted, so
// each job is started by a thread that then exits. (go-landlock's interface
// restricts every thread, and its lower one links cgo in.)
type landlock struct {
	config  Config
	handled unix.LandlockRulesetAttr
	filter  []unix.SockFilter
	null    *os.File
	views   []landlockView
}

type landlockView struct {
	bin    string
	grants []grant
}

type grant struct {
	path   string
	rights uint64
}

func newLandlock(config Config) (*landlock, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return nil, errno
	}
	l := &landlock{config: config}
	l.handled.Handled_access_fs = unix.LANDLOCK_ACCESS_FS_REFER - 1
	for since, right := range map[uintptr]uint64{
		2: unix.LANDLOCK_ACCESS_FS_REFER, 3: unix.LANDLOCK_ACCESS_FS_TRUNCATE, 5: unix.LANDLOCK_ACCESS_FS_IOCTL_DEV,
	} {
		if abi >= since {
			l.handled.Handled_access_fs |= right
		}
	}
	if abi >= 6 {
		l.handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	if !config.Network {
		// Only from this version can a job's own Unix sockets be told from others.
		ownSockets := abi >= 9
		if ownSockets {
			l.handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
			l.handled.Scoped |= unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
		}
		if l.filter = networkFilter(ownSockets); !HasSeccomp() {
			return nil, errors.New("seccomp is unavailable")
		}
	}
	var err error
	l.null, err = os.Open("/dev/null")
	return l, errors.Join(err, os.Mkdir(l.tmp(), 0o755), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

func (l *landlock) tmp() string { return l.config.Dir + "/tmp" }

func (l *landlock) addView(v *view.View) error {
	bin, err := stage.MakePath(fmt.Sprint(l.config.Dir, "/bin", len(l.views)), v.Links)
	grants := []grant{
		{bin, readRights | runRights}, {l.config.work(), readRights | runRights}, {l.tmp(), allRights}, {"/proc", readRights},
	}
	for _, dev := range devices {
		grants = append(grants, grant{dev, fileRights &^ runRights})
	}
	if v.SharedMemory {
		// Named semaphores live there, and Python's multiprocessing needs them.
		grants = append(grants, grant{"/dev/shm", fileRights&^runRights | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE})
	}
	for _, rule := range v.Rules {
		if rule.Access >= view.Read {
			grants = appendGrants(grants, v, rule.Path, view.Read, readRights)
		}
		if rule.Access >= view.Run {
			grants = appendGrants(grants, v, rule.Path, view.Run, runRights)
		}
	}
	l.views = append(l.views, landlockView{bin, grants})
	return err
}

// appendGrants gives rights to all under a path that has at least some access.
// Landlock can only add rights, so a folder with an exception below it is
// granted entry by entry, and cannot itself be listed.
func appendGrants(grants []grant, v *view.View, path string, least view.Access, rights uint64) []grant {
	if v.Access(path) < least {
		return grants
	}
	if !slices.ContainsFunc(v.Rules, func(r view.Rule) bool { return r.Access < least && view.Within(r.Path, path) }) {
		return append(grants, grant{path, rights})
	}
	entries, _ := os.ReadDir(path) // What cannot be listed stays hidden.
	for _, e := range entries {
		if e.Type()&os.ModeSymlink == 0 {
			grants = appendGrants(grants, v, path+"/"+e.Name(), least, rights)
		}
	}
	return grants
}

func (l *landlock) run(viewIndex int, job *stage.Job) (exit stage.Exit, err error) {
	v, work := l.views[viewIndex], l.config.work()
	if err := errors.Join(tidy(l.tmp(), nil, nil), tidy(work, job.Folders, nil)); err != nil {
		return exit, err
	}
	copies, err := stage.Fill(work, job)
	if err != nil {
		return exit, err
	}
	grants := slices.Clip(v.grants)
	for _, root := range job.WritableRoots() {
		grants = append(grants, grant{work + "/" + root, allRights})
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = l.restrictThread(grants); err == nil {
			exit, err = launch{dir: work, env: job.Environment(v.bin, l.tmp()), killRest: killChildren}.run(job, l.null)
		}
	}()
	<-done
	copies.Check(&exit)
	return exit, err
}

func (l *landlock) restrictThread(grants []grant) error {
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&l.handled)), unsafe.Sizeof(l.handled), 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer unix.Close(int(ruleset))
	for _, g := range grants {
		if err := addRule(ruleset, g.path, g.rights&l.handled.Handled_access_fs); err != nil {
			return err
		}
	}
	if err := limitCapabilities(true); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	if l.filter == nil {
		return nil
	}
	return installFilter(l.filter, 0)
}

func addRule(ruleset uintptr, path string, rights uint64) error {
	const flags = unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC
	fd, err := unix.Open(path, flags|unix.O_DIRECTORY, 0)
	if err != nil {
		rights &= fileRights
		if fd, err = unix.Open(path, flags, 0); err != nil {
			return nil // What the helper cannot reach, the job does not get.
		}
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return &os.PathError{Op: "landlock_add_rule", Path: path, Err: errno}
	}
	return nil
}

// killChildren kills this process's children. Their numbers cannot be reused
// meanwhile, since only this process reaps them.
func killChildren() {
	entries, _ := os.ReadDir("/proc") // The helper was started through it.
	self := strconv.Itoa(os.Getpid())
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + e.Name() + "/stat") // It may have ended.
		// The name, in brackets, may hold anything; the state and the parent follow.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == self {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
}
