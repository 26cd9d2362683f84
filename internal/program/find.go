// Package program works out, without running anything, where a program is and
// what it needs in order to start.
package program

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Find returns the path of a program, given as an absolute path or a name on
// PATH. Symbolic links are left, since a program may go by the name it is
// given; the shims of version managers and of Apple's tools are not, nor are links
// into a Mac's applications.
func Find(name string) (string, error) {
	if onWindows {
		return findOnWindows(name)
	}
	if filepath.IsAbs(name) {
		name = cmp.Or(bundleProgram(filepath.Clean(name)), name)
	}
	path, err := search(name)
	if err != nil {
		if path = thisMac.application(name); path == "" {
			return "", err
		}
	}
	return thisMac.unshim(outOfLink(path))
}

func search(name string) (string, error) {
	if filepath.IsAbs(name) {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%s is not a program that can be run: %w", name, errors.Unwrap(err))
		}
		if isStoreAlias(path) {
			return "", fmt.Errorf("%s is empty, as the Microsoft Store's aliases are, and not the program itself", path)
		}
		if target, shim := resolveShim(path); shim && target != "" {
			return target, nil
		} else if !shim {
			return filepath.Clean(path), nil
		}
		name = filepath.Base(name)
	} else if name == "" || strings.ContainsAny(name, `/\`) {
		return "", fmt.Errorf("program %q must be an absolute path, or a name on PATH", name)
	}
	unselected := ""
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil || isStoreAlias(path) {
			continue
		}
		target, shim := resolveShim(path)
		if !shim {
			return path, nil
		}
		if target != "" {
			return target, nil
		}
		// The manager too would go on to the system's own.
		unselected = path
	}
	if unselected != "" {
		return "", fmt.Errorf("%s is a shim, and no selected version has %s: select one, or name the real program with "+
			`tool(name = %q, program = "/path/to/%s")`, unselected, name, name, name)
	}
	return "", notOnPath(name)
}

// notOnPath is an exec.ErrNotFound.
type notOnPath string

func (n notOnPath) Error() string   { return fmt.Sprintf("program %q is not on PATH", string(n)) }
func (notOnPath) Is(err error) bool { return err == exec.ErrNotFound }

// shellPath returns the path of a POSIX shell.
func shellPath() (string, error) {
	if onWindows {
		return windowsShell()
	}
	return "/bin/sh", nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
