package console

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/textfile"
)

// SuggestFiles advises on each error that is about a file which was named on the command
// line and does not exist.
func SuggestFiles(messages diag.List, args []string) {
	for _, m := range messages {
		if _, err := os.Lstat(m.File); m.Fix == "" && slices.Contains(args, m.File) && errors.Is(err, fs.ErrNotExist) {
			if near := nearestFile(filepath.Clean(textfile.Slashed(m.File))); near != "" {
				m.Fix = "did you mean " + near + "?"
			}
		}
	}
}

// nearestFile corrects each part of a path of this machine, or returns "".
func nearestFile(name string) string {
	if _, err := os.Lstat(name); err == nil {
		return name
	} else if name == filepath.Dir(name) {
		return ""
	}
	folder := nearestFile(filepath.Dir(name))
	entries, _ := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	if near := diag.Nearest(filepath.Base(name), names); near != "" {
		return filepath.Join(folder, near)
	}
	return ""
}
