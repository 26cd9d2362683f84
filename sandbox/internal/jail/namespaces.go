//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

// What a command in namespaces finds on every machine.
const (
	binFolder = "/abuild/bin"
	hostName  = "abuild"
	// lastPID leaves room below it for the helper's threads.
	lastPID = "999"
)

// identityFiles stand in for the machine's, in /etc.
var identityFiles = []struct{ name, content string }{
	{"passwd", fmt.Sprintf("abuild:x:%d:%d::%s:/bin/sh\n", fixedID, fixedID, stage.NoHome)},
	{"group", fmt.Sprintf("abuild:x:%d:\n", fixedID)},
	{"hostname", hostName + "\n"},
	{"machine-id", strings.Repeat("ab", 16) + "\n"},
}

// namespaces runs jobs with chroot. The helper itself keeps the machine's file
// system, to read inputs from, and is the first process of its PID namespace,
// so that the kernel kills all the others if it dies.
type namespaces struct {
	config Config
	// mounts is a tmpfs that holds the roots.
	mounts  string
	hasProc bool
	null    *os.File
	nextPID *os.File
	roots   []root
	work    workFolder
}

// A root is a view, built.
type root struct {
	path string
	// tmp is the folder on disk behind /tmp, and fixtures are its entries that
	// lead to tools.
	tmp      string
	fixtures []string
}

func newNamespaces(config Config) (*namespaces, error) {
	if os.Getpid() != 1 {
		return nil, errors.New("the helper has no PID namespace of its own")
	}
	n := &namespaces{config: config, mounts: config.Dir + "/mounts"}
	n.work = workFolder{disk: config.work(), memory: n.mounts + "/inputs"}
	// This is the call that AppArmor denies where it allows the namespaces.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return nil, os.NewSyscallError("mount", err)
	}
	if err := mountTmpfs(n.mounts); err != nil {
		return nil, err
	}
	for _, f := range identityFiles {
		if err := os.WriteFile(n.mounts+"/"+f.name, []byte(f.content), 0o644); err != nil {
			return nil, err
		}
	}
	// Old kernels lack the calls of bind.
	if err := errors.Join(bindNew("/dev/null", n.mounts+"/null", false, device), os.Mkdir(n.mounts+"/proc", 0o755)); err != nil {
		return nil, err
	}
	options := "hidepid=ptraceable"
	if config.Strict {
		options += ",subset=pid"
	}
	// A container that masks parts of its own /proc cannot have a new one.
	n.hasProc = unix.Mount("proc", n.mounts+"/proc", "proc", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, options) == nil
	n.nextPID, _ = os.OpenFile("/proc/sys/kernel/ns_last_pid", os.O_WRONLY, 0) // Without it, PIDs vary.
	var err error
	n.null, err = os.Open(n.mounts + "/null")
	return n, errors.Join(err, unix.Sethostname([]byte(hostName)), unix.Setdomainname(nil), limitCapabilities(false))
}

func (n *namespaces) addView(v *view.View) error {
	// The last job's inputs may have taken all the mounts that there can be.
	if err := n.work.clear(n.work.roots); err != nil {
		return err
	}
	r := root{path: fmt.Sprint(n.mounts, "/root", len(n.roots)), tmp: fmt.Sprint(n.config.Dir, "/tmp", len(n.roots))}
	if err := errors.Join(mountTmpfs(r.path), os.Mkdir(r.tmp, 0o755)); err != nil {
		return err
	}
	// Showing a folder that contains the root must not copy the root.
	if err := unix.Mount("", r.path, "", unix.MS_UNBINDABLE, ""); err != nil {
		return os.NewSyscallError("mount", err)
	}
	if err := n.addFixtures(r, v); err != nil {
		return err
	}
	unsealed := []string{r.path}
	for _, rule := range withTmpFolders(v) {
		var err error
		switch target := r.path + rule.Path; rule.Access {
		case view.Hidden:
			err = mountTmpfs(target)
			unsealed = append(unsealed, target)
		case view.Read:
			err = bindNew(rule.Path, target, rule.Folder, noExec)
		case view.Run:
			err = bindNew(rule.Path, target, rule.Folder, readOnly)
		}
		if err != nil {
			return err
		}
	}
	for _, link := range v.Symlinks {
		if err := os.MkdirAll(r.path+path.Dir(link.Path), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(link.Target, r.path+link.Path); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	if err := n.addIdentity(r); err != nil {
		return err
	}
	entries, err := os.ReadDir(r.tmp)
	for _, e := range entries {
		r.fixtures = append(r.fixtures, e.Name())
	}
	for _, target := range unsealed {
		err = errors.Join(err, seal(target))
	}
	n.roots = append(n.roots, r)
	return err
}

// withTmpFolders adds a read-only folder in /tmp above each tool that is there,
// so that one command can leave nothing in it for the next.
func withTmpFolders(v *view.View) []view.Rule {
	rules := slices.Clone(v.Rules)
	cover := func(p string) {
		if parts := strings.SplitN(p, "/", 4); len(parts) == 4 && parts[1] == "tmp" {
			top := "/tmp/" + parts[2]
			if !slices.ContainsFunc(rules, func(r view.Rule) bool { return r.Path == top }) {
				rules = slices.Insert(rules, 0, view.Rule{Path: top, Access: view.Hidden, Folder: true})
			}
		}
	}
	for _, rule := range v.Rules {
		cover(rule.Path)
	}
	for _, link := range v.Symlinks {
		cover(link.Path)
	}
	return rules
}

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

// addFixtures adds what a root has that is not the machine's.
func (n *namespaces) addFixtures(r root, v *view.View) error {
	err := errors.Join(os.MkdirAll(r.path+n.config.workPath(), 0o755), bindNew(r.tmp, r.path+"/tmp", true, writable))
	for _, dev := range devices {
		err = errors.Join(err, bindNew(dev, r.path+dev, false, device))
	}
	for _, link := range [][2]string{
		{"fd", "/proc/self/fd"}, {"shm", "../tmp"}, {"stdin", "fd/0"}, {"stdout", "fd/1"}, {"stderr", "fd/2"},
	} {
		err = errors.Join(err, os.Symlink(link[1], r.path+"/dev/"+link[0]))
	}
	if n.hasProc {
		err = errors.Join(err, bindNew(n.mounts+"/proc", r.path+"/proc", true, noExec))
	}
	_, pathErr := stage.MakePath(r.path+binFolder, v.Links)
	return errors.Join(err, pathErr)
}

func (n *namespaces) addIdentity(r root) error {
	for _, f := range identityFiles {
		target := r.path + "/etc/" + f.name
		// In the machine's own /etc, a file that is missing or a link stays so.
		if err := mountPoint(target, false); errors.Is(err, unix.EROFS) {
			continue
		}
		if info, err := os.Lstat(target); err == nil && !info.Mode().IsRegular() {
			continue
		}
		if err := bind(n.mounts+"/"+f.name, target, noExec); err != nil {
			return err
		}
	}
	return nil
}

func (n *namespaces) run(viewIndex int, job *stage.Job) (stage.Exit, error) {
	r := n.roots[viewIndex]
	if err := tidy(r.tmp, nil, r.fixtures); err != nil {
		return stage.Exit{}, err
	}
	copies, err := n.work.fill(r.path+n.config.workPath(), job)
	if err != nil {
		return stage.Exit{}, err
	}
	if n.nextPID != nil {
		_, _ = n.nextPID.WriteAt([]byte(lastPID), 0) // As in newNamespaces.
	}
	l := launch{root: r.path, dir: n.config.workPath(), env: job.Environment(binFolder, "/tmp")}
	// newNamespaces made sure that the only other processes here are the job's.
	l.killRest = func() { _ = unix.Kill(-1, unix.SIGKILL) }
	exit, err := l.run(job, n.null)
	copies.Check(&exit)
	return exit, err
}
