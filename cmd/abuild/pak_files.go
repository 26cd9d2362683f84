package main

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/pak"
)

// openPak is a pak, read through any patches over it.
type openPak struct {
	*pak.Reader
	paths []string
	files []*pak.Reader
}

func withPatchFlag(verb *cobra.Command, patches *[]string, argument string) *cobra.Command {
	verb.Flags().StringArrayVar(patches, "patch", nil, "read "+argument+" with this patch `FILE` over it; repeat it, oldest first")
	return verb
}

func openPatched(path string, patches []string) (openPak, error) {
	r := openPak{paths: slices.Concat([]string{path}, patches)}
	for _, path := range r.paths {
		file, err := pak.Open(path)
		if err == nil {
			if r.files = append(r.files, file); r.Reader == nil {
				r.Reader = file
			} else {
				r.Reader, err = r.Apply(file)
			}
		}
		if err != nil {
			r.close()
			return openPak{}, aboutPak(path, err)
		}
	}
	return r, nil
}

func (r openPak) close() {
	for _, file := range r.files {
		_ = file.Close()
	}
}

// withPak opens a pak and its patches for use, and names the file in any error.
func withPak(path string, patches []string, use func(openPak) error) error {
	r, err := openPatched(path, patches)
	if err != nil {
		return err
	}
	defer r.close()
	if err := use(r); err != nil {
		return aboutPak(path, err)
	}
	return nil
}

// fileOf is the path of the file that holds an entry, or empty if there is only one.
func (r openPak) fileOf(e pak.Entry) string {
	if len(r.files) == 1 {
		return ""
	}
	for i := len(r.files) - 1; i > 0; i-- {
		if _, err := r.files[i].Find(e.ID); err == nil {
			return r.paths[i]
		}
	}
	return r.paths[0]
}

// aboutPak gives an error its file, which is path unless it names another, and its fix.
func aboutPak(path string, err error) error {
	if _, wrong := errors.AsType[wrongCall](err); wrong {
		return err
	}
	if list, ok := errors.AsType[diag.List](err); ok {
		return list
	}
	if p, ok := errors.AsType[*fs.PathError](err); ok && (p.Path == path || p.Op == "read") {
		path, err = p.Path, p.Err
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var list diag.List
		for _, err := range joined.Unwrap() {
			list = append(list, messagesOf(aboutPak(path, err))...)
		}
		return list
	}
	m := diag.From(err)
	if m.File == "" {
		m.File = path
	}
	if errors.Is(err, pak.ErrDamaged) {
		m.Fix = "build or copy the pak again"
	}
	return m
}

// checkNotAnInput keeps a slip of -o from replacing a file that the verb reads.
func checkNotAnInput(output string, inputs ...string) error {
	existing, err := os.Stat(output)
	for _, input := range inputs {
		if info, inputErr := os.Stat(input); err == nil && inputErr == nil && os.SameFile(existing, info) {
			return wrongCall{diag.Errorf(output, "this is an input, and would be lost").WithFix("give -o another file")}
		}
	}
	return nil
}

// replacePak replaces a file with what fill writes, and returns its size. An
// existing file keeps its mode, and a link is followed.
func replacePak(path string, fill func(io.Writer) error) (size int64, err error) {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	old, absent := os.Stat(target)
	switch {
	case absent != nil:
	case !old.Mode().IsRegular():
		return 0, diag.Errorf(path, "cannot write a pak here: it is not a regular file").WithFix("give -o a file's name")
	case holdsPrivateKey(target):
		return 0, diag.Errorf(path, "this is a private key, and would be lost").WithFix("give -o another file")
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return 0, cannotWrite(path, err)
	}
	var fillErr error
	err = atomicfile.Write(target, 0o666, func(f *os.File) error {
		w := bufio.NewWriter(f)
		fillErr = fill(w)
		// Flush gives the error of any write, which so is told from a fault of the input.
		if err := w.Flush(); err != nil {
			fillErr = nil
			return err
		}
		if absent == nil {
			_ = f.Chmod(old.Mode().Perm()) // Not every file system has modes.
		}
		size, _ = f.Seek(0, io.SeekCurrent)
		return fillErr
	})
	if err != nil && fillErr == nil {
		return 0, cannotWrite(path, err)
	}
	return size, err
}

func cannotWrite(path string, err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return diag.Errorf(path, "cannot write it: %v", err)
}
