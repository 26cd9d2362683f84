package advice

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/complaint"
	"github.com/abuild/abuild/sandbox/internal/view"
)

func (a *adviser) hasTool(name string) bool {
	return slices.ContainsFunc(a.Tools, func(t *program.Tool) bool { return t.Name == name })
}

func (a *adviser) undeclaredTool(shown, name string) bool {
	return !a.hasTool(name) && a.say("%s is not a declared tool: add %q to `tools`", shown, name)
}

// outside explains an absolute path that is not the workspace's.
func (a *adviser) outside(name string, kind complaint.Kind) bool {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return kind == complaint.Denied && a.written(name)
	case slices.Contains([]string{"/", "/tmp", "/bin/sh", "/usr/bin/env"}, name) || view.Within(name, "/dev") || view.Within(name, "/proc"),
		slices.ContainsFunc(a.Tools, func(t *program.Tool) bool { return slices.Contains(t.Files, name) }):
		return false
	case info.IsDir():
		return a.toolFolder(name, name)
	case info.Mode()&0o111 != 0:
		return a.undeclaredProgram(name, info)
	}
	return a.toolFolder(name, filepath.Dir(name))
}

func (a *adviser) undeclaredProgram(name string, info os.FileInfo) bool {
	base := filepath.Base(name)
	if onPath, err := program.Find(base); err == nil {
		if same, err := os.Stat(onPath); err == nil && os.SameFile(same, info) && a.undeclaredTool(name, base) {
			return true
		}
	}
	if a.hasTool(base) {
		return a.say("%s is not the declared %s: run that by its name (in a script, `#!/usr/bin/env %[2]s`), or write "+
			"`tool(name = \"other_%[2]s\", program = %[1]q)` and add its label to `tools`", name, base)
	}
	return a.say("%s is not a declared tool: write `tool(name = %q, program = %q)`, and add its label to `tools`", name, base, name)
}

// interpreter explains an input that could not be run.
func (a *adviser) interpreter(rel, source string, kind complaint.Kind) bool {
	names := program.Shebang(source)
	if len(names) == 0 {
		return kind == complaint.Denied && a.say("%s is not a program: give it a first line such as #!/bin/sh", rel)
	}
	if strings.HasSuffix(names[len(names)-1], "\r") {
		return a.say("%s has Windows line endings: save it with Unix ones", rel)
	}
	return a.outside(names[0], complaint.Missing)
}

// module explains a Python module that is beside an input or a tool, or installed for one.
func (a *adviser) module(name string) bool {
	file := strings.ReplaceAll(name, ".", "/")
	if a.source(file+".py") || a.source(file) {
		return true
	}
	for _, t := range a.Tools {
		dir := filepath.Dir(realPath(t.Program))
		if program.IsScript(t.Program) && (exists(filepath.Join(dir, file+".py")) || exists(filepath.Join(dir, file))) {
			return a.say("the module %s is hidden: %s", name, declaration(t, dir))
		}
		if dir := installedModule(t, name); dir != "" && a.Strict {
			return a.say("the module %s is hidden: %s", name, declaration(t, dir))
		}
	}
	return false
}

// installedModule returns the folder to declare for a module that was installed for a
// tool's Python, if it is not declared yet.
func installedModule(t *program.Tool, name string) string {
	top, _, _ := strings.Cut(name, ".")
	if !slices.ContainsFunc(t.Files, func(file string) bool { return strings.Contains(filepath.Base(file), "python") }) {
		return ""
	}
	for _, prefix := range view.Prefixes(t.Program) {
		local, _ := filepath.Glob(filepath.Join(prefix, "local", "lib", "python*", "*-packages")) // A bad pattern matches nothing.
		system, _ := filepath.Glob(filepath.Join(prefix, "lib*", "python*", "*-packages"))
		for _, packages := range append(local, system...) {
			dir := filepath.Join(packages, top)
			if !exists(dir) {
				if dir = packages; !exists(filepath.Join(packages, top+".py")) {
					continue
				}
			}
			if !slices.ContainsFunc(t.Dirs, func(declared string) bool { return view.Within(dir, declared) }) {
				return dir
			}
		}
	}
	return ""
}

// library explains a shared library that is hidden, or that only the user's
// environment leads to.
func (a *adviser) library(name string) bool {
	if base := path.Base(name); !strings.Contains(base, ".so") && !strings.HasSuffix(base, ".dylib") {
		return false
	}
	if filepath.IsAbs(name) {
		return exists(name) && a.toolFolder(name, filepath.Dir(name))
	}
	for _, dir := range filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")) {
		if t := a.likelyTool(dir); t != nil && filepath.IsAbs(dir) && exists(filepath.Join(dir, name)) {
			return a.say("%s is found through LD_LIBRARY_PATH, which commands do not inherit: set it in the action's `env`, and %s",
				name, declaration(t, dir))
		}
	}
	return false
}

func (a *adviser) toolFolder(name, dir string) bool {
	if t := a.likelyTool(dir); t != nil {
		return a.say("%s is hidden: if %s reads it, %s", name, t.Name, declaration(t, dir))
	}
	return a.say("%s is hidden: move it into the workspace, and add it to `srcs` (a rule's `inputs`)", name)
}

// likelyTool is the tool installed nearest to a folder, other than the shell.
func (a *adviser) likelyTool(dir string) *program.Tool {
	var best *program.Tool
	longest := -1
	for _, t := range a.Tools {
		shared := 0
		for shared < min(len(dir), len(t.Program)) && dir[shared] == t.Program[shared] {
			shared++
		}
		if t.Name != "sh" && shared > longest {
			best, longest = t, shared
		}
	}
	return best
}

// toolData points out, in strict mode, the folders that tools seem to own.
func (a *adviser) toolData() {
	if !a.Strict {
		return
	}
	for _, t := range a.Tools {
		dirs := slices.DeleteFunc(ownFolders(t), func(dir string) bool {
			return slices.ContainsFunc(t.Dirs, func(declared string) bool { return view.Within(dir, realPath(declared)) })
		})
		if len(dirs) > 0 {
			a.say("a strict sandbox hides the folders of %s: %s", t.Name, declaration(t, dirs...))
		}
	}
}

// ownFolders are those named for a tool, such as /usr/lib/python3.12 for
// python3, or failing that an install prefix that is not the system's.
func ownFolders(t *program.Tool) []string {
	needs, _ := program.Inspect(t.Program) // With no programs, there are no folders.
	names := []string{t.Name}
	for _, p := range needs.Programs {
		names = append(names, filepath.Base(p), filepath.Base(realPath(p)))
	}
	for _, file := range t.Files { // A program that embeds Python reads that one's folder.
		if library, _, _ := strings.Cut(filepath.Base(file), ".so"); strings.HasPrefix(library, "libpython") {
			names = append(names, strings.TrimPrefix(library, "lib"))
		}
	}
	prefixes := view.Prefixes(t.Program)
	var dirs []string
	for _, prefix := range prefixes {
		multiarch, _ := filepath.Glob(filepath.Join(prefix, "lib", "*-linux-*")) // A bad pattern matches nothing.
		for _, parent := range append([]string{prefix + "/lib", prefix + "/libexec", prefix + "/share"}, multiarch...) {
			for _, name := range names {
				dir := realPath(filepath.Join(parent, name))
				if info, err := os.Stat(dir); err == nil && info.IsDir() && !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	if len(dirs) > 0 || len(t.Dirs) > 0 {
		return dirs
	}
	return slices.DeleteFunc(prefixes, func(p string) bool { return p == "/" || p == "/usr" || p == "/usr/local" })
}

// declaration says how to declare a tool with more folders.
func declaration(t *program.Tool, more ...string) string {
	dirs := slices.Concat(t.Dirs, more)
	for i, dir := range dirs {
		dirs[i] = strconv.Quote(dir)
	}
	return fmt.Sprintf("write `tool(name = %q, program = %q, dirs = [%s])`, and use its label in `tools`",
		t.Name, t.Program, strings.Join(dirs, ", "))
}

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}
