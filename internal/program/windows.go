package program

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const onWindows = runtime.GOOS == "windows"

// SystemFolder is where Windows keeps its own programs and DLLs.
func SystemFolder() string {
	return filepath.Join(cmp.Or(os.Getenv("SystemRoot"), `C:\Windows`), "System32")
}

// CommandPrompt is the path of cmd.exe.
func CommandPrompt() string { return filepath.Join(SystemFolder(), "cmd.exe") }

func isSystem(dir string) bool { return strings.EqualFold(filepath.Clean(dir), SystemFolder()) }

// findOnWindows is search, with the other names and places that programs have there.
func findOnWindows(name string) (string, error) {
	switch strings.TrimSuffix(strings.ToLower(name), ".exe") {
	case "cmd":
		return CommandPrompt(), nil
	case "sh", "bash": // The bash.exe in the system's folder starts Linux.
		if sh, err := windowsShell(); err == nil {
			return search(filepath.Join(filepath.Dir(sh), name))
		}
	case "python", "python3":
		return findPython(name)
	}
	return search(name)
}

// findPython takes the registered interpreter before py.exe, whose own bytes say nothing
// of the version that it starts.
func findPython(name string) (string, error) {
	found, missing := search(name)
	if missing == nil {
		return found, nil
	}
	for _, other := range slices.Concat([]string{"python3", "python"}, registeredPythons(), []string{"py"}) {
		if found, err := search(other); err == nil {
			return found, nil
		}
	}
	return "", missing
}

// isStoreAlias reports whether a program is one of the Microsoft Store's empty files,
// which have no bytes for a key, and for Python may only open the Store.
func isStoreAlias(path string) bool {
	info, err := os.Lstat(path)
	return onWindows && err == nil && info.Size() == 0 && info.Mode()&os.ModeSymlink == 0
}

var errNoShell = errors.New("it is a command for sh, and this machine has no sh.exe")

// windowsShell looks on PATH, and then in Git for Windows, which puts only git there.
func windowsShell() (string, error) {
	sh, err := search("sh")
	// The one in Git's bin only starts the one in usr\bin.
	roots := []string{filepath.Join(sh, "..", "..")}
	if err != nil {
		git, _ := search("git")
		roots = []string{
			filepath.Join(git, "..", ".."), filepath.Join(git, "..", "..", ".."),
			filepath.Join(os.Getenv("ProgramFiles"), "Git"), filepath.Join(os.Getenv("LOCALAPPDATA"), "Programs", "Git"),
		}
	}
	for _, root := range roots {
		if path := filepath.Join(root, "usr", "bin", "sh.exe"); filepath.IsAbs(path) && isFile(path) {
			return path, nil
		}
	}
	if err != nil {
		return "", errNoShell
	}
	return sh, nil
}

// windowsShim is resolveShim for Scoop and pyenv-win.
func windowsShim(path string) (target string, shim bool) {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	settings := string(readHead(stem+".shim", 4096))
	for line := range strings.Lines(strings.TrimPrefix(settings, "\ufeff")) {
		// One that adds arguments has to be run itself.
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" && !strings.Contains(settings, "\nargs") {
			if target = strings.Trim(strings.TrimSpace(value), `"`); isFile(target) {
				return target, true
			}
		}
	}
	root := filepath.Dir(filepath.Dir(path))
	if filepath.Base(root) != "pyenv-win" || filepath.Base(filepath.Dir(path)) != "shims" {
		return "", false
	}
	versions := strings.Fields(os.Getenv("PYENV_VERSION"))
	if len(versions) == 0 {
		versions = slices.Concat(readFields(append(upwards(".python-version"), filepath.Join(root, "version"))[0])...)
	}
	for _, install := range installed(filepath.Join(root, "versions"), versions) {
		for _, folder := range []string{"", "Scripts"} {
			if target := filepath.Join(install, folder, filepath.Base(stem)+".exe"); isFile(target) {
				return target, true
			}
		}
	}
	return "", true
}

// WindowsInterpreter returns the name of the program that runs a script on Windows, which
// reads no #! line itself, or "". The script is called name, and its bytes are at source.
func WindowsInterpreter(name, source string) string {
	if names := Shebang(source); len(names) > 0 {
		return path.Base(strings.TrimSuffix(names[len(names)-1], "\r"))
	}
	if strings.EqualFold(filepath.Ext(name), ".py") {
		return "python3"
	}
	return ""
}

func windowsInterpreters(script string) ([]Interpreter, error) {
	name := WindowsInterpreter(script, script)
	if name == "" {
		return nil, nil
	}
	found, err := Find(name)
	if err != nil {
		return nil, fmt.Errorf("the interpreter of %s: %w", script, err)
	}
	return []Interpreter{{name, found}}, nil
}
