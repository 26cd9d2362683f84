// Package pakfile handles paks and their keys as files that a user names. Its errors say
// which file is at fault, and what to do.
package pakfile

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/pak"
)

// File is a pak, read through any patches over it.
type File struct {
	*pak.Reader
	paths []string
	files []*pak.Reader
}

// Open reads a pak through its patches, the oldest first.
func Open(path string, patches []string) (File, error) {
	r := File{paths: slices.Concat([]string{path}, patches)}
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
			r.Close()
			return File{}, About(path, err)
		}
	}
	return r, nil
}

// Close closes the pak and its patches.
func (r File) Close() {
	for _, file := range r.files {
		_ = file.Close()
	}
}

// With opens a pak and its patches for use, and names the file in any error.
func With(path string, patches []string, use func(File) error) error {
	r, err := Open(path, patches)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := use(r); err != nil {
		return About(path, err)
	}
	return nil
}

// FileOf is the path of the file that holds an entry, or empty if there is only one.
func (r File) FileOf(e pak.Entry) string {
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

// About gives an error its file, which is path unless it names another, and its fix.
func About(path string, err error) error {
	if diag.IsWrongCall(err) {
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
			list = append(list, diag.All(About(path, err))...)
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

// WithTwo is With for an older pak, which the patches go over, and a newer.
func WithTwo(paths, patches []string, use func(older, newer File) error) error {
	return With(paths[0], patches, func(older File) error {
		return With(paths[1], nil, func(newer File) error { return use(older, newer) })
	})
}

// Path is that of the pak under any patches.
func (r File) Path() string { return r.paths[0] }
