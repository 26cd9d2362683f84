package actions

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// wantedTool is a tool that a worker must have, byte for byte. Tools are not sent: one finds
// its loader, libraries and data by absolute paths, which a farm's input root cannot fill.
type wantedTool struct {
	name, program string
	// folders are those of its interpreters and libraries, where #!/usr/bin/env is to look first.
	folders []string
	dirs    []string
	content [sha256.Size]byte
}

func (t *wantedTool) put(w *wire.Writer) {
	w.Text(t.name)
	w.Text(t.program)
	w.Texts(t.folders)
	w.Texts(t.dirs)
	w.Bytes(t.content[:])
}

func (t *wantedTool) get(r *wire.Reader) {
	*t = wantedTool{name: r.Text(), program: r.Text(), folders: r.Texts(), dirs: r.Texts()}
	copy(t.content[:], r.Bytes())
}

// describeTool lists a tool's bytes: those of its own files, wherever they are, and then of
// the files in its dirs, with their paths.
func describeTool(own int, paths []string, hash func(i int) ([sha256.Size]byte, error)) ([]byte, error) {
	entries := make([][]byte, len(paths))
	for i, name := range paths {
		sum, err := hash(i)
		if err != nil {
			return nil, err
		}
		var w wire.Writer
		w.Bool(i == 0)
		if w.Bytes(sum[:]); i < own {
			name = ""
		}
		w.Text(name)
		entries[i] = w
	}
	slices.SortFunc(entries, bytes.Compare)
	return slices.Concat(entries...), nil
}

// want describes the very bytes that are in the tool's Digest.
func (r *Runner) want(t *work.Tool) (wantedTool, error) {
	key := wire.Writer("farm tool")
	key.Digest(t.Digest)
	key.Texts(t.Found.Dirs)
	sum, err := r.courier.Summary(digest.Of(key), func() ([]byte, error) {
		paths := make([]string, len(t.Files))
		for i := range paths {
			paths[i] = t.Files[i].Path
		}
		return describeTool(len(t.Found.Files), paths, func(i int) ([sha256.Size]byte, error) {
			d, err := r.courier.Name(local(t.Files[i].Blob), paths[i])
			return d.Hash, err
		})
	})
	wanted := wantedTool{name: t.Found.Name, program: t.Found.Program, dirs: t.Found.Dirs, content: sum.Hash}
	for _, file := range t.Found.Files[min(1, len(t.Found.Files)):] {
		if folder := filepath.Dir(file); !slices.Contains(wanted.folders, folder) {
			wanted.folders = append(wanted.folders, folder)
		}
	}
	return wanted, err
}

// toolFinder finds tools on a worker.
type toolFinder struct {
	hashes map[string][sha256.Size]byte
	stamps map[string]stamp.Stamp
}

// find looks at the tool's path on the other machine, and then for its name on PATH.
func (f *toolFinder) find(t *wantedTool) (work.Tool, error) {
	err := errors.New("it is not installed there")
	if slices.ContainsFunc(t.dirs, func(dir string) bool { _, err := os.Stat(dir); return err != nil }) {
		return work.Tool{}, errors.New("it has not all of " + strings.Join(t.dirs, ", "))
	}
	for _, path := range []string{t.program, t.program[strings.LastIndexAny(t.program, `/\`)+1:]} {
		located, missing := program.FindTool(t.name, path, t.dirs)
		if missing != nil {
			continue
		}
		tool := work.Tool{Found: located}
		var files []string
		for _, dir := range tool.Found.Dirs {
			if files, err = listFiles(files, filepath.ToSlash(dir)); err != nil {
				return tool, err
			}
		}
		tool.Found.AddPlugins(files)
		files = slices.Concat(tool.Found.Files, files)
		description, unread := describeTool(len(tool.Found.Files), files, func(i int) ([sha256.Size]byte, error) { return f.hash(files[i]) })
		if sum := sha256.Sum256(description); unread == nil && remote.DigestOf(sum[:]).Hash == t.content {
			return tool, nil
		}
		if err = unread; err == nil {
			err = errors.New("its " + tool.Found.Program + ", or a library or folder of that, differs from this machine's")
		}
	}
	return work.Tool{}, err
}

func (f *toolFinder) hash(name string) (sum [sha256.Size]byte, err error) {
	if sum, ok := f.hashes[name]; ok {
		return sum, nil
	}
	f.stamps[name] = stamp.Of(name)
	if sum, err = hashFile(name); err == nil {
		f.hashes[name] = sum
	}
	return sum, err
}

func hashFile(name string) (sum [sha256.Size]byte, err error) {
	file, err := os.Open(name)
	if err != nil {
		return sum, err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return sum, err
	}
	return [sha256.Size]byte(hash.Sum(nil)), nil
}

// confirm fails if a file has been written since it was read.
func (f *toolFinder) confirm() error {
	for name, was := range f.stamps {
		if stamp.Of(name) != was {
			return errors.New(name + " changed while the command ran")
		}
	}
	return nil
}

// listFiles appends the files below a folder. It follows links, but none to a folder above itself.
func listFiles(files []string, folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := path.Join(folder, entries[i].Name())
		switch info, lost := os.Stat(name); {
		case lost != nil:
		case info.Mode().IsRegular():
			files = append(files, name)
		case info.IsDir() && (entries[i].IsDir() || !isAbove(info, name)):
			files, err = listFiles(files, name)
		}
	}
	return files, err
}

func isAbove(folder fs.FileInfo, name string) bool {
	for name != path.Dir(name) {
		name = path.Dir(name)
		if info, err := os.Stat(name); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}
