package stage

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/abuild/abuild/internal/program"
)

// A Link is a program and its name on PATH.
type Link struct{ Name, Program string }

// NeedsOwnPath says whether the program would go astray if it were started by
// a link elsewhere: one that chooses what to do by its name, or the Python of a
// virtual environment or a Mac's application, which look beside themselves without
// following links.
func (l Link) NeedsOwnPath() bool {
	return l.Name != filepath.Base(l.Program) || program.VirtualEnv(l.Program) != "" || program.Bundle(l.Program) != ""
}

// MakePath makes a folder that holds the links, and returns the value of PATH.
func MakePath(dir string, links []Link) (string, error) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	for _, l := range links {
		var err error
		if name := filepath.Join(dir, l.Name); l.NeedsOwnPath() || program.IsScript(l.Program) {
			// Scripts find their files from $0.
			err = writeLauncher(name, l.Program)
		} else {
			err = os.Symlink(l.Program, name)
		}
		if err != nil {
			return "", err
		}
	}
	return dir, nil
}

func writeLauncher(name, target string) error {
	syscall.ForkLock.RLock() // As in File.Copy.
	defer syscall.ForkLock.RUnlock()
	quoted := "'" + strings.ReplaceAll(target, "'", `'\''`) + "'"
	return os.WriteFile(name, []byte("#!/bin/sh\nexec "+quoted+" \"$@\"\n"), 0o755)
}
