package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// A file is one entry of an archive. A folder's name ends in a slash.
type file struct {
	name      string
	data      []byte
	isProgram bool
}

func (f file) mode() fs.FileMode {
	switch {
	case strings.HasSuffix(f.name, "/"):
		return fs.ModeDir | 0o755
	case f.isProgram:
		return 0o755
	}
	return 0o644
}

// arrange puts files in the folder top, adds their folders, and sorts all by name.
func arrange(top string, files []file) []file {
	all := map[string]file{}
	for _, f := range files {
		f.name = top + "/" + f.name
		all[f.name] = f
		for folder := path.Dir(f.name); folder != "."; folder = path.Dir(folder) {
			all[folder+"/"] = file{name: folder + "/"}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b file) int { return strings.Compare(a.name, b.name) })
}

func tarGz(files []file, modified time.Time) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	w := tar.NewWriter(compressor)
	for _, f := range files {
		h := tar.Header{Typeflag: tar.TypeReg, Name: f.name, Size: int64(len(f.data)), Mode: int64(f.mode().Perm()), ModTime: modified}
		if f.mode().IsDir() {
			h.Typeflag = tar.TypeDir
		}
		if err := w.WriteHeader(&h); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressor.Close())
	return out.Bytes(), err
}

func zipped(files []file, modified time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		// A zip has the time on the clock of a zone.
		h := zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: modified.UTC()}
		h.SetMode(f.mode())
		entry, err := w.CreateHeader(&h)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
