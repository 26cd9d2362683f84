package program

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A mac says where macOS keeps what stands between a program's name and the code that
// runs. The zero one, for other systems, has nothing.
type mac struct {
	// shell only starts the one that shellChoice links to.
	shell, shellChoice string
	// version stands in a key for the system's libraries, which are not files.
	version string
	// shims is the folder of the programs that run their namesakes in the first of developers that exists.
	shims      string
	developers []string
	apps       []string
}

var thisMac = func() mac {
	if runtime.GOOS != "darwin" {
		return mac{}
	}
	m := mac{
		shell: "/bin/sh", shellChoice: "/private/var/select/sh", version: "/System/Library/CoreServices/SystemVersion.plist",
		shims: "/usr/bin", apps: []string{"/Applications"},
		developers: []string{
			os.Getenv("DEVELOPER_DIR"), "/private/var/select/developer_dir", "/private/var/db/xcode_select_link",
			"/Applications/Xcode.app", "/Library/Developer/CommandLineTools",
		},
	}
	if home, err := os.UserHomeDir(); err == nil {
		m.apps = append(m.apps, filepath.Join(home, "Applications"))
	}
	return m
}()

// unshim returns the program that one of Apple's shims, such as /usr/bin/python3, would
// run, and any other path as it is. The shim's own bytes say nothing of that program's.
func (m mac) unshim(path string) (string, error) {
	isShim := filepath.Dir(path) == m.shims && slices.ContainsFunc(openImages(path), func(im *image) bool {
		return slices.Contains(im.needed, "/usr/lib/libxcselect.dylib")
	})
	if !isShim {
		return path, nil
	}
	i := slices.IndexFunc(m.developers, isDir)
	if i < 0 {
		return "", fmt.Errorf("%s only stands for a program of Apple's developer tools, which this Mac lacks: run `xcode-select --install`", path)
	}
	developer := m.developers[i]
	if inner := filepath.Join(developer, "Contents", "Developer"); isDir(inner) {
		developer = inner
	}
	for _, bin := range []string{"usr/bin", "Toolchains/XcodeDefault.xctoolchain/usr/bin"} {
		if target := filepath.Join(developer, bin, filepath.Base(path)); isFile(target) {
			return target, nil
		}
	}
	return path, nil // xcrun itself is such a one.
}

// relayed lists the programs that one only hands over to.
func (m mac) relayed(path string) (programs []string) {
	if path == m.shell {
		if chosen, err := filepath.EvalSymlinks(m.shellChoice); err == nil {
			return []string{chosen}
		}
	}
	if target, err := m.unshim(path); err == nil && target != path {
		programs, path = append(programs, target), target
	}
	// A framework's python3 starts the application beside its library.
	if strings.HasPrefix(filepath.Base(path), "python") {
		if app := filepath.Join(filepath.Dir(realDir(path)), "Resources", "Python.app", "Contents", "MacOS", "Python"); isFile(app) {
			programs = append(programs, app)
		}
	}
	return programs
}

// application finds the program of an installed application, which is on no PATH.
func (m mac) application(name string) string {
	for _, dir := range m.apps {
		if bundle := entryNamed(dir, name+".app"); bundle != "" {
			return bundleProgram(bundle)
		}
	}
	return ""
}

// bundleProgram returns the program that NAME.app is named for, or "".
func bundleProgram(bundle string) string {
	name, ok := strings.CutSuffix(filepath.Base(bundle), ".app")
	if !ok {
		return ""
	}
	dir := filepath.Join(bundle, "Contents", "MacOS")
	if program := entryNamed(dir, name); program != "" {
		return program
	}
	// People rename a bundle to keep two versions: "Blender 4.2.app".
	name, _, _ = strings.Cut(strings.NewReplacer("-", " ", "_", " ").Replace(name), " ")
	return entryNamed(dir, name)
}

func entryNamed(dir, name string) string {
	entries, _ := os.ReadDir(dir) // Unreadable is none.
	if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
		return filepath.Join(dir, entries[i].Name())
	}
	return ""
}

// Bundle returns the application that a program is in, or "".
func Bundle(path string) string {
	if bundle, ok := strings.CutSuffix(filepath.Dir(path), filepath.FromSlash(".app/Contents/MacOS")); ok {
		return bundle + ".app"
	}
	return ""
}

// outOfLink returns the program of an application that path is or links to, since that
// looks for its files beside the path that started it. Any other is returned as it is.
func outOfLink(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && Bundle(path) == "" && Bundle(resolved) != "" {
		return resolved
	}
	return path
}
