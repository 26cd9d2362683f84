package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/abuild/abuild/internal/rmtree"
)

// A Tree makes folders under a root, asking the system once for each.
type Tree struct {
	root string
	made map[string]bool
}

// NewTree returns a Tree for a folder that exists.
func NewTree(root string) Tree { return Tree{root, map[string]bool{".": true}} }

// Mkdir makes a folder, given with slashes, and those above it.
func (t Tree) Mkdir(rel string) error {
	if t.made[rel] {
		return nil
	}
	if err := t.Mkdir(path.Dir(rel)); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(t.root, rel), 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	t.made[rel] = true
	return nil
}

// CheckFolders makes sure that no link has taken the place of an output's
// folder: whoever collects the outputs would follow it out of the sandbox.
func CheckFolders(root string, folders []string) error {
	for _, folder := range folders {
		for ; folder != "."; folder = path.Dir(folder) {
			if info, err := os.Lstat(filepath.Join(root, folder)); err == nil && !info.IsDir() {
				return fmt.Errorf("the command replaced the output folder %s with a link or a file", folder)
			}
		}
	}
	return nil
}

// Remove removes a file or a tree, whatever a command has done to it.
func Remove(name string) error { return rmtree.Remove(name) }
