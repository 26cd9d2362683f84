//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/sandbox/internal/stage"
)

// A copy has a fixed time and mode and needs no unmounting, but takes memory.
// Past these sizes, inputs are mounted instead.
const (
	maxCopy   = 16 << 20
	maxCopies = 64 << 20
	pageSize  = 4096
)

// maxUnlinks is about where a new tmpfs is cheaper than emptying the old one.
const maxUnlinks = 200

// A workFolder is a command's working folder in namespaces: a read-only view of
// a tmpfs, with the top folders of the outputs mounted on it from disk. An input
// inside one of those is a read-only mount, which cannot be removed or renamed:
// of the highest folder above it that holds no output, or else of itself.
type workFolder struct {
	disk, memory string

	// at is where it is mounted, or "", and roots are its writable folders.
	at    string
	roots []string
	// made is what the last job put in memory, and mounted says that it also
	// needed mounts of its own.
	made    []string
	mounted bool
}

// fill mounts the folder at a place, with a job's inputs and folders in it.
func (w *workFolder) fill(at string, job *stage.Job) (stage.Copies, error) {
	roots := job.WritableRoots()
	if err := w.clear(roots); err != nil {
		return nil, err
	}
	if err := tidy(w.disk, job.Folders, nil); err != nil {
		return nil, err
	}
	if err := w.mount(at, roots); err != nil {
		return nil, err
	}
	p := placement{workFolder: w, onDisk: stage.NewTree(w.disk), inMemory: map[string]bool{".": true}, budget: maxCopies}
	for _, root := range roots {
		p.inMemory[root] = true
	}
	p.open, p.branches = map[string]bool{}, map[string]bool{}
	for _, folder := range job.Folders {
		for ; folder != "."; folder = path.Dir(folder) {
			p.open[folder] = true
		}
	}
	err := job.Walk(p.place)
	return p.copies, err
}

// clear takes out the last job's inputs.
func (w *workFolder) clear(roots []string) error {
	made, mounted := w.made, w.mounted
	w.made, w.mounted = nil, false
	if w.at == "" {
		return nil
	}
	if !mounted && len(made) <= maxUnlinks && slices.Equal(roots, w.roots) {
		for _, name := range slices.Backward(made) {
			if err := os.Remove(w.memory + "/" + name); err != nil {
				return err
			}
		}
		return nil
	}
	err := errors.Join(detach(w.at), detach(w.memory))
	w.at = ""
	if len(made) > maxUnlinks && err == nil {
		// A folder on disk stays as slow to list as when it was largest.
		err = errors.Join(stage.Remove(w.disk), os.Mkdir(w.disk, 0o755))
	}
	return err
}

func (w *workFolder) mount(at string, roots []string) error {
	from := w.at
	w.at, w.roots = at, roots
	if from == at {
		return nil
	}
	if from != "" {
		return os.NewSyscallError("mount", unix.Mount(from, at, "", unix.MS_MOVE, ""))
	}
	if err := mountTmpfs(w.memory); err != nil {
		return err
	}
	if slices.Contains(roots, ".") {
		return bind(w.disk, at, writable)
	}
	err := bind(w.memory, at, readOnly)
	for _, root := range roots {
		err = errors.Join(err, os.Mkdir(w.memory+"/"+root, 0o755), bind(w.disk+"/"+root, at+"/"+root, writable))
	}
	return err
}

// A placement puts one job's inputs in a workFolder.
type placement struct {
	*workFolder
	onDisk   stage.Tree
	inMemory map[string]bool
	// open are the folders that lead to outputs. branches are the others directly in
	// them, and say whether each could be mounted whole.
	open, branches map[string]bool
	budget         int64
	copies         stage.Copies
}

func (p *placement) place(f stage.File) error {
	top, _, _ := strings.Cut(f.Path, "/")
	amongOutputs := slices.Contains(p.roots, top) || slices.Contains(p.roots, ".")
	err := p.mkdir(f.Folder())
	if amongOutputs && err == nil {
		var whole bool
		if whole, err = p.mountBranch(f.Folder()); whole {
			amongOutputs = false
		} else if err == nil {
			err = p.onDisk.Mkdir(f.Folder())
		}
	}
	if err != nil || f.Info.IsDir() {
		return err
	}
	p.made = append(p.made, f.Path)
	source, staged := f.Source, p.memory+"/"+f.Path
	if size := max(f.Info.Size(), pageSize); size <= min(maxCopy, p.budget) || !mountable(f) {
		p.budget -= size
		if err := f.Copy(staged); err != nil || !amongOutputs {
			return err
		}
		source = staged
	}
	if amongOutputs {
		staged = p.disk + "/" + f.Path
	}
	p.mounted = true
	if err := emptyFile(staged); err != nil {
		return err
	}
	err = bind(source, p.at+"/"+f.Path, readOnly)
	if errors.Is(err, unix.ENOSPC) {
		// The kernel's limit on mounts.
		if err = os.Remove(staged); err == nil {
			err = p.copies.Add(f, staged)
		}
	}
	return err
}

// mountBranch shows from memory the highest part of a folder that holds no output,
// and reports whether there is one. Folders on disk cost ten times as much.
func (p *placement) mountBranch(folder string) (bool, error) {
	if folder == "." || p.open[folder] {
		return false, nil
	}
	if parent := path.Dir(folder); parent != "." && !p.open[parent] {
		return p.mountBranch(parent)
	}
	if whole, tried := p.branches[folder]; tried {
		return whole, nil
	}
	err := p.onDisk.Mkdir(folder)
	if err == nil {
		p.mounted = true
		err = bind(p.memory+"/"+folder, p.at+"/"+folder, readOnly)
	}
	if p.branches[folder] = err == nil; errors.Is(err, unix.ENOSPC) {
		return false, nil
	}
	return err == nil, err
}

func (p *placement) mkdir(folder string) error {
	if p.inMemory[folder] {
		return nil
	}
	if err := p.mkdir(path.Dir(folder)); err != nil {
		return err
	}
	p.inMemory[folder] = true
	p.made = append(p.made, folder)
	return os.Mkdir(p.memory+"/"+folder, 0o755)
}

// mountable says whether a command could read and run the source itself as it
// could a copy.
func mountable(f stage.File) bool {
	source, err := os.OpenFile(f.Source, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer source.Close()
	var head [4]byte
	n, _ := source.Read(head[:]) // The command meets any fault in reading.
	granted := f.Info.Mode()
	if f.Info.Sys().(*syscall.Stat_t).Uid == fixedID {
		granted >>= 6
	}
	needed := f.Mode(head[:n]) & 0o5
	return granted&needed == needed
}
