package program

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// resolveShim says whether path is the shim of a version manager, and returns
// the program that it would run now, or "" if no selected version has one.
func resolveShim(path string) (target string, shim bool) {
	if onWindows {
		return windowsShim(path)
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	if filepath.Base(dir) != "shims" || !IsScript(path) {
		return "", false
	}
	root := filepath.Dir(dir)
	var installs []string
	switch {
	case isDir(filepath.Join(root, "installs")):
		installs = asdfInstalls(root)
	case isDir(filepath.Join(root, "versions")):
		installs = envInstalls(root, path)
	default:
		return "", false
	}
	for _, install := range installs {
		if target := filepath.Join(install, "bin", name); isFile(target) {
			return target, true
		}
	}
	return "", true
}

// envManagers are rbenv and its descendants, with their version files.
var envManagers = []struct{ name, file string }{
	{"PYENV", ".python-version"},
	{"RBENV", ".ruby-version"},
	{"NODENV", ".node-version"},
	{"GOENV", ".go-version"},
	{"PLENV", ".perl-version"},
	{"JENV", ".java-version"},
	{"LUAENV", ".lua-version"},
}

// envInstalls lists the selected versions: those of the environment, or else of
// the nearest version file, or else the global ones.
func envInstalls(root, shim string) []string {
	var versions []string
	script := string(readHead(shim, 1024))
	for _, m := range envManagers {
		if !strings.Contains(script, m.name+"_ROOT=") {
			continue
		}
		versions = strings.FieldsFunc(os.Getenv(m.name+"_VERSION"), func(r rune) bool { return r == ':' })
		if local := upwards(m.file); len(versions) == 0 && len(local) > 0 {
			versions = slices.Concat(readFields(local[0])...)
		}
	}
	if len(versions) == 0 {
		versions = slices.Concat(readFields(filepath.Join(root, "version"))...)
	}
	return installed(filepath.Join(root, "versions"), versions)
}

// asdfInstalls lists the selected versions of every plugin.
func asdfInstalls(root string) []string {
	files := upwards(".tool-versions")
	if home, err := os.UserHomeDir(); err == nil {
		files = append(files, filepath.Join(home, ".tool-versions"))
	}
	var lines [][]string
	for _, file := range files {
		lines = append(lines, readFields(file)...)
	}
	var installs []string
	plugins, _ := os.ReadDir(filepath.Join(root, "installs")) // Unreadable is none.
	for _, plugin := range plugins {
		name := plugin.Name()
		versions := strings.Fields(os.Getenv("ASDF_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_VERSION"))
		if i := slices.IndexFunc(lines, func(l []string) bool { return l[0] == name }); len(versions) == 0 && i >= 0 {
			versions = lines[i][1:]
		}
		installs = append(installs, installed(filepath.Join(root, "installs", name), versions)...)
	}
	return installs
}

// installed finds the folder of each version, up to "system". A version such
// as 3.11 stands for the latest 3.11.N.
func installed(dir string, versions []string) []string {
	var found []string
	for _, version := range versions {
		if version == "system" {
			break
		}
		if exact := filepath.Join(dir, version); isDir(exact) {
			found = append(found, exact)
			continue
		}
		entries, _ := os.ReadDir(dir) // Unreadable is none.
		var best string
		var bestNumbers []int
		for _, e := range entries {
			rest, ok := strings.CutPrefix(e.Name(), version+".")
			if numbers := parseNumbers(rest); ok && slices.CompareFunc(numbers, bestNumbers, cmp.Compare) > 0 {
				best, bestNumbers = e.Name(), numbers
			}
		}
		if best != "" {
			found = append(found, filepath.Join(dir, best))
		}
	}
	return found
}

// parseNumbers reads "1.2", and returns nil for a pre-release such as "0rc1".
func parseNumbers(s string) []int {
	var numbers []int
	for part := range strings.SplitSeq(s, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// upwards lists the files of a name in the current folder and those above it.
func upwards(name string) []string {
	dir, err := os.Getwd()
	if err != nil {
		return nil
	}
	var files []string
	for previous := ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		if file := filepath.Join(dir, name); isFile(file) {
			files = append(files, file)
		}
	}
	return files
}

// readFields returns the words of each line that has any outside a comment.
func readFields(path string) [][]string {
	var lines [][]string
	for line := range strings.Lines(string(readHead(path, 16<<10))) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			lines = append(lines, fields)
		}
	}
	return lines
}
