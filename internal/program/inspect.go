package program

import (
	"path/filepath"
	"slices"
	"strings"
)

// Needs is what a program needs in order to start.
type Needs struct {
	// Files are the program, its interpreters, and their shared libraries, each
	// by the path that the system opens.
	Files []string
	// Programs are the program, any that it wraps, and their interpreters.
	Programs []string
}

// Inspect reads a program's #! line and headers. A library that cannot be found
// is left out, for the system's loader to report.
func Inspect(path string) (Needs, error) {
	var n Needs
	for _, p := range append([]string{path}, wrapped(path)...) {
		interpreters, err := Interpreters(p)
		if err != nil {
			return Needs{}, err
		}
		n.Programs = append(n.Programs, p)
		for _, in := range interpreters {
			n.Programs = append(n.Programs, in.Path)
		}
	}
	for _, p := range slices.Clone(n.Programs) {
		n.Programs = append(n.Programs, thisMac.relayed(p)...)
	}
	files := slices.Clone(n.Programs)
	for _, p := range n.Programs {
		if venv := VirtualEnv(p); venv != "" {
			files = append(files, filepath.Join(venv, venvFile))
		}
		switch string(readHead(p, 2)) {
		case "\x7fE":
			files = append(files, elfLibraries(p)...)
		case "MZ":
			files = append(files, windowsLibraries(p)...)
		case "\xcf\xfa", "\xca\xfe":
			if files = append(files, machoLibraries(p)...); isFile(thisMac.version) {
				files = append(files, thisMac.version)
			}
		}
	}
	for _, file := range files {
		if !slices.Contains(n.Files, file) {
			n.Files = append(n.Files, file)
		}
	}
	return n, nil
}

// pluginLibraries lists what the shared objects among files link, each once.
func pluginLibraries(files []string) (libraries []string) {
	seen := map[string]bool{}
	for _, file := range files {
		if name := filepath.Base(file); !strings.HasSuffix(name, ".so") && !strings.Contains(name, ".so.") && !strings.HasSuffix(name, ".dylib") || !isFile(file) {
			continue
		}
		for _, library := range append(elfLibraries(file), machoLibraries(file)...) {
			if !seen[library] {
				seen[library], libraries = true, append(libraries, library)
			}
		}
	}
	return libraries
}

const venvFile = "pyvenv.cfg"

// VirtualEnv returns the Python virtual environment of a program, or "".
func VirtualEnv(path string) string {
	if !strings.HasPrefix(filepath.Base(path), "py") {
		return ""
	}
	if prefix := filepath.Dir(filepath.Dir(path)); isFile(filepath.Join(prefix, venvFile)) {
		return prefix
	}
	return ""
}

// Prefixes lists the folders that a program was installed into, judging by
// their layout: PREFIX/bin beside lib or share, a binary beside its own lib, or a
// Mac's application.
func Prefixes(path string) []string {
	paths := []string{path}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		paths = append(paths, resolved)
	}
	if venv := VirtualEnv(path); venv != "" {
		// An environment made of copies names its Python only here.
		for line := range strings.Lines(string(readHead(filepath.Join(venv, venvFile), 4096))) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
				paths = append(paths, filepath.Join(strings.TrimSpace(value), "python"))
			}
		}
	}
	var prefixes []string
	for _, p := range slices.Concat(paths, wrapped(path)) {
		if bundle := Bundle(p); bundle != "" && !slices.Contains(prefixes, bundle) {
			prefixes = append(prefixes, bundle)
		}
	}
	for _, p := range append(paths, thisMac.relayed(path)...) {
		dir := filepath.Dir(p)
		if base := filepath.Base(dir); base == "bin" || base == "sbin" {
			dir = filepath.Dir(dir)
		} else if IsScript(p) {
			continue
		}
		installed := slices.ContainsFunc([]string{"lib", "lib64", "libexec", "share"}, func(sub string) bool {
			return isDir(filepath.Join(dir, sub))
		})
		if installed && filepath.IsAbs(dir) && !slices.Contains(prefixes, dir) {
			prefixes = append(prefixes, dir)
		}
	}
	return prefixes
}

// closure lists what a file imports, directly or not, breadth first.
func closure(path string, imports func(path string) []string) []string {
	files := []string{path}
	for i := 0; i < len(files); i++ {
		for _, file := range imports(files[i]) {
			if !slices.Contains(files, file) && isFile(file) {
				files = append(files, file)
			}
		}
	}
	return files[1:]
}

// realDir is the folder that holds a file once links are followed.
func realDir(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return filepath.Dir(path)
}
