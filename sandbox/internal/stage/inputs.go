package stage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/abuild/abuild/internal/process"
)

// A File is an input that is a regular file or a folder, not yet placed.
type File struct {
	process.Input
	Info fs.FileInfo
	// Run says that it is the job's program.
	Run bool
}

// Walk visits each input, and what is in those that are folders, following
// symbolic links. A folder comes before its content, and no path comes twice.
func (j *Job) Walk(visit func(File) error) error {
	seen := map[string]bool{}
	var walk func(in process.Input, above []fs.FileInfo) error
	walk = func(in process.Input, above []fs.FileInfo) error {
		if seen[in.Path] {
			return nil
		}
		if above != nil {
			seen[in.Path] = true
		}
		info, err := os.Stat(in.Source)
		switch {
		case err != nil:
		case !info.IsDir() && !info.Mode().IsRegular():
			err = fmt.Errorf("%s is neither a file nor a folder", in.Source)
		case slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			err = fmt.Errorf("%s links to a folder that contains it", in.Source)
		default:
			err = visit(File{Input: in, Info: info, Run: in.Path == j.Program})
		}
		var entries []fs.DirEntry
		if err == nil && info.IsDir() {
			entries, err = os.ReadDir(in.Source)
		}
		if err != nil {
			return fmt.Errorf("input %s: %w", in.Path, err)
		}
		for _, e := range entries {
			if err := walk(process.Input{Path: in.Path + "/" + e.Name(), Source: filepath.Join(in.Source, e.Name())}, append(above, info)); err != nil {
				return err
			}
		}
		return nil
	}
	for _, in := range j.Inputs {
		if err := walk(in, nil); err != nil {
			return err
		}
	}
	return nil
}

// Folder is the folder that must exist for f to be placed: f itself, if it is
// one.
func (f File) Folder() string {
	if f.Info.IsDir() {
		return f.Path
	}
	return path.Dir(f.Path)
}

// Mode is the mode of a copy whose content starts with head. It is writable so
// that a command's own copy of it is, and executable whenever it looks like a
// program, since caches and some checkouts lose that bit.
func (f File) Mode(head []byte) fs.FileMode {
	for _, magic := range []string{"#!", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return 0o755
		}
	}
	if f.Run || f.Info.Mode()&0o100 != 0 {
		return 0o755
	}
	return 0o644
}

// Copy copies a regular file, with a fixed time and mode.
func (f File) Copy(to string) error {
	// O_NONBLOCK means nothing to a regular file, and spares package os four calls.
	src, err := os.OpenFile(f.Source, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer src.Close()
	// Most inputs are small, and asking for a byte too many shows their end.
	head := make([]byte, min(f.Info.Size()+1, 32<<10))
	n, err := io.ReadFull(src, head)
	whole := n < len(head)
	if whole && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	mode := f.Mode(head[:n])
	if mode&0o100 != 0 {
		// A process forked while a program is open for writing makes it "busy".
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
	if err != nil {
		return err
	}
	if whole {
		_, err = dst.Write(head[:n])
	} else if _, err = src.Seek(0, io.SeekStart); err == nil {
		_, err = io.Copy(dst, src)
	}
	if err := errors.Join(err, dst.Close()); err != nil {
		return err
	}
	return os.Chtimes(to, Epoch, Epoch)
}

// Copies remembers inputs that nothing stops a job from altering, so that a job
// that does so fails as it would in a stronger sandbox.
type Copies []watched

type watched struct {
	name, path string
	info       fs.FileInfo
}

// Add copies a file and remembers the copy.
func (c *Copies) Add(f File, to string) error {
	if err := f.Copy(to); err != nil {
		return err
	}
	info, err := os.Lstat(to)
	if err == nil {
		*c = append(*c, watched{f.Path, to, info})
	}
	return err
}

// Check fails the job if it altered a copy.
func (c Copies) Check(exit *Exit) {
	for _, w := range c {
		now, err := os.Lstat(w.path)
		if err != nil || !os.SameFile(now, w.info) || now.Size() != w.info.Size() ||
			now.Mode() != w.info.Mode() || !now.ModTime().Equal(w.info.ModTime()) {
			exit.Changed = append(exit.Changed, w.name)
			exit.Code = max(exit.Code, 1)
		}
	}
}

// Fill gives an empty working folder the job's folders and copies of its inputs.
func Fill(work string, job *Job) (Copies, error) {
	tree := NewTree(work)
	for _, folder := range job.Folders {
		if err := tree.Mkdir(folder); err != nil {
			return nil, err
		}
	}
	var copies Copies
	err := job.Walk(func(f File) error {
		if err := tree.Mkdir(f.Folder()); err != nil || f.Info.IsDir() {
			return err
		}
		return copies.Add(f, filepath.Join(work, f.Path))
	})
	return copies, err
}
