package doctor

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/units"
)

// A Tree is what one walk of a workspace saw.
type Tree struct {
	root     string
	folders  []string // absolute
	pointers []string // from the root, with slashes
	// HasPackages says that there is an ASSETS file.
	HasPackages bool
}

// Walk passes over what a glob would, over other workspaces, and over what it cannot read.
func Walk(ctx context.Context, root string) (*Tree, error) {
	t := &Tree{root: root}
	return t, filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !d.IsDir():
			t.addFile(path, d.Name())
		case path != root && (layout.Entry{Name: d.Name(), Kind: layout.Folder}.Hidden() || layout.IsWorkspace(path)):
			return fs.SkipDir
		default:
			t.folders = append(t.folders, path)
		}
		return ctx.Err()
	})
}

func (t *Tree) addFile(path, name string) {
	t.HasPackages = t.HasPackages || layout.IsPackageFile(name)
	if !(layout.Entry{Name: name, Kind: layout.File}).Hidden() && isPointer(path) {
		relative, _ := filepath.Rel(t.root, path) // It is below the root.
		t.pointers = append(t.pointers, filepath.ToSlash(relative))
	}
}

// maxPointer is the size that Git LFS's specification keeps a pointer under.
const maxPointer = 1024

func isPointer(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() >= maxPointer {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head := make([]byte, len(cook.LFSPointer))
	_, err = io.ReadFull(f, head)
	return err == nil && string(head) == cook.LFSPointer
}

// Needs reports the programs and sources that a build needs, and the errors that were met in learning that.
func (r *Report) Needs(tree *Tree, needs *inventory.Needs) {
	r.programs(needs)
	pointers := r.Pointers(tree, needs.Sources, needs.Errors)
	c := r.Check("targets")
	rest := slices.DeleteFunc(slices.Clone(needs.Errors), func(m *diag.Message) bool {
		return slices.ContainsFunc(pointers, func(name string) bool { return blames(m, name) })
	})
	if c.Add(Error, rest.Located()...); len(needs.Errors) == 0 {
		c.Say(OK, "they load, and rest on %s", units.Count(len(needs.Sources), "source file"))
	}
}

func (r *Report) programs(needs *inventory.Needs) {
	c := r.Check("programs")
	if len(needs.Programs) == 0 && len(needs.Errors) == 0 {
		c.Say(OK, "none is needed")
	} else if len(needs.Programs) == 0 {
		c.Say(Skipped, "none is needed by the targets that load")
	}
	for _, p := range needs.Programs {
		if p.Problem == nil {
			c.Say(OK, "%s is %s", p.Name, p.Path)
			continue
		}
		p.Problem.Notes = append(p.Problem.Notes, "needed by "+units.List(p.Users, 3))
		c.Add(Error, p.Problem)
	}
}

// blames reports whether a build's error is that a file is a pointer.
func blames(m *diag.Message, pointer string) bool {
	return strings.Contains(m.Text, "Git LFS pointer") && (m.File == pointer || strings.Contains(m.Text, pointer))
}

// Pointers reports the files that Git LFS has not fetched. It returns those that would fail
// a build: the ones among its sources, and those on which it has failed already.
func (r *Report) Pointers(tree *Tree, sources []string, errs diag.List) (needed []string) {
	// The walk follows no link to a folder, as a build does.
	all := slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return !isPointer(filepath.Join(tree.root, name)) })
	var spare []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(all, tree.pointers...)))) {
		if _, used := slices.BinarySearch(sources, name); used || slices.ContainsFunc(errs, func(m *diag.Message) bool { return blames(m, name) }) {
			needed = append(needed, name)
		} else {
			spare = append(spare, name)
		}
	}
	c := r.Check("lfs")
	const fix = "run `git lfs install` and `git lfs pull`"
	if len(needed) > 0 {
		c.Say(Error, "the build needs %s in place of real files: %s", units.Count(len(needed), "Git LFS pointer"), units.List(needed, 5)).Fix(fix)
	}
	if len(spare) > 0 {
		c.Say(Warning, "%s that the build was not seen to need: %s", units.Count(len(spare), "Git LFS pointer"), units.List(spare, 5)).Fix(fix)
	}
	if len(needed)+len(spare) == 0 {
		c.Say(OK, "no file is a Git LFS pointer")
	}
	return needed
}
