//go:build amd64 || arm64

package sandbox_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Under the name sandbox-exec, the test binary stands in for Apple's program: it reads the
// rules on files, where the last that matches holds, and enforces them with Landlock. That
// shows whether a profile says what was meant, and not whether macOS agrees.
func init() {
	switch filepath.Base(os.Args[0]) {
	case "sandbox-exec":
		standIn(true)
	case "lax-sandbox-exec":
		standIn(false)
	case "nested-sandbox-exec":
		leave(71, "sandbox_apply: Operation not permitted")
	}
}

const maxProfile = 65535

func leave(status int, format string, args ...any) {
	fmt.Fprintf(os.Stderr, "sandbox-exec: "+format+"\n", args...)
	os.Exit(status)
}

func standIn(enforce bool) {
	flags := flag.NewFlagSet("", flag.ExitOnError)
	profile, file := flags.String("p", "", ""), flags.String("f", "", "")
	_ = flags.Parse(os.Args[1:])
	if text, err := os.ReadFile(*file); err == nil {
		*profile = string(text)
	}
	if len(*profile) > maxProfile {
		leave(65, "data object length %d exceeds maximum (%d)", len(*profile), maxProfile)
	}
	if rules := parseProfile(*profile); enforce {
		if err := restrict(rules); err != nil {
			leave(71, "no Landlock: %v", err)
		}
	}
	program := flags.Arg(0)
	if !strings.Contains(program, "/") {
		program, _ = exec.LookPath(program)
	}
	reason := syscall.Exec(program, flags.Args(), os.Environ()).Error()
	leave(71, "execvp() of '%s' failed: %s", flags.Arg(0), strings.ToUpper(reason[:1])+reason[1:])
}

type fileRule struct {
	allow, tree bool
	path        string
}

func (r fileRule) below(dir string) bool {
	return strings.HasPrefix(r.path, strings.TrimSuffix(dir, "/")+"/") && r.path != dir
}

// parseProfile returns the rules of each operation.
func parseProfile(profile string) map[string][]fileRule {
	form := regexp.MustCompile(`^\((allow|deny) ([a-z* -]+?)(?: \((literal|subpath|regex) #?("(?:[^"\\]|\\.)*")\))?\)\n$`)
	rules := map[string][]fileRule{}
	for line := range strings.Lines(strings.TrimPrefix(profile, "(version 1)\n(allow default)\n")) {
		if strings.HasPrefix(line, "(allow network-") {
			continue
		}
		m := form.FindStringSubmatch(line)
		if m == nil {
			leave(65, "cannot read %s", line)
		}
		r := fileRule{m[1] == "allow", m[3] != "literal", "/"}
		if m[3] != "" {
			r.path, _ = strconv.Unquote(m[4])
		}
		for _, operation := range strings.Fields(m[2]) {
			if m[3] != "regex" {
				rules[operation] = append(rules[operation], r)
			}
		}
	}
	return rules
}

// allowedPaths lists the files and whole folders under a path that the rules allow.
func allowedPaths(rules []fileRule, path string) (paths []string) {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&os.ModeSymlink != 0 {
		return nil
	}
	allowed := true
	var inside []fileRule
	for _, r := range rules {
		if r.below(path) {
			inside = append(inside, r)
		} else if r.path == path && (r.tree || !info.IsDir()) || r.tree && (fileRule{path: path}).below(r.path) {
			allowed, inside = r.allow, nil
		}
	}
	if !slices.ContainsFunc(inside, func(r fileRule) bool { return r.allow != allowed }) {
		if allowed {
			return []string{path}
		}
		return nil
	}
	entries, _ := os.ReadDir(path)
	for _, e := range entries {
		name := filepath.Join(path, e.Name())
		if allowed || slices.ContainsFunc(inside, func(r fileRule) bool { return r.path == name || r.below(name) }) {
			paths = append(paths, allowedPaths(rules, name)...)
		}
	}
	return paths
}

func restrict(rules map[string][]fileRule) error {
	const (
		all     = unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1
		reading = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
		running = unix.LANDLOCK_ACCESS_FS_EXECUTE
		ofFiles = running | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE
	)
	handled := unix.LandlockRulesetAttr{Handled_access_fs: all}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	for operation, rights := range map[string]uint64{"file-read-data": reading, "process-exec": running, "file-write*": all &^ (reading | running)} {
		paths := allowedPaths(rules[operation], "/")
		if operation == "process-exec" { // Linux counts its loader as a program that is run.
			loaders, _ := filepath.Glob("/lib*/ld-linux*")
			paths = append(paths, loaders...)
		}
		for _, path := range paths {
			fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
			if err != nil {
				continue
			}
			rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				rule.Allowed_access &= ofFiles
			}
			_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
			if unix.Close(fd); errno != 0 {
				return fmt.Errorf("%s: %w", path, errno)
			}
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	// The thread that runs init is the one that goes on to exec.
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
