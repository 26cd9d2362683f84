package program

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Tool is a program outside the workspace. It is plain data, and may be
// saved and restored.
type Tool struct {
	// Name is its name on a command's PATH.
	Name string
	// Program is its absolute path.
	Program string
	// Files are all whose bytes belong in a key, in an order that is the same
	// on every machine: the program, its interpreter, its shared libraries.
	// They may be symbolic links.
	Files []string
	// Dirs are the folders that it reads besides.
	Dirs []string
}

// FindTool describes a program, given as an absolute path or as a name on the
// user's PATH. It sees through the shims of pyenv and its like, and runs no
// process.
func FindTool(name, prog string, dirs []string) (*Tool, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	path, err := Find(prog)
	if err != nil {
		return nil, err
	}
	needs, err := Inspect(path)
	if err != nil {
		return nil, err
	}
	t := &Tool{Name: name, Program: path, Files: needs.Files}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
			return nil, fmt.Errorf("tool %s: %q in `dirs` is not the absolute path of a folder", name, dir)
		}
		t.Dirs = append(t.Dirs, filepath.Clean(dir))
	}
	return t, nil
}

// AddPlugins takes the files in the tool's Dirs, and adds to its Files the libraries
// that those link, as a Python module may. FindTool reads no folder, so as to be quick.
// The result also rests on the returned file, the loader's index, which need not exist.
func (t *Tool) AddPlugins(files []string) (index string) {
	for _, library := range pluginLibraries(files) {
		if !slices.Contains(t.Files, library) && !slices.Contains(files, library) {
			t.Files = append(t.Files, library)
		}
	}
	return LoaderCache
}

// Shell returns the tool named "sh" that runs shell commands.
func Shell() (*Tool, error) {
	path, err := shellPath()
	if err != nil {
		return nil, err
	}
	return FindTool("sh", path, nil)
}

// CheckName fails unless a PATH can have a tool of this name.
func CheckName(name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\\\x00") {
		return fmt.Errorf("%q cannot be a tool's name on PATH", name)
	}
	return nil
}
