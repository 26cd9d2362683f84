package layout

import (
	"iter"
	"path"
	"strings"
)

// Paths start from the workspace's root, which is "", have slashes, and are in NFC.

// IsPlainPath reports whether p is a relative path with no empty, "." or ".." part.
func IsPlainPath(p string) bool {
	for part := range strings.SplitSeq(p, "/") {
		if part == "" || part == "." || part == ".." {
			return false
		}
	}
	return !strings.ContainsRune(p, 0)
}

// Parent returns the folder that holds a path.
func Parent(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// Below returns a path as it is from a folder, if it lies below that.
func Below(name, folder string) (string, bool) {
	if folder == "" {
		return name, true
	}
	return strings.CutPrefix(name, folder+"/")
}

// Within reports whether a path is the folder or lies below it.
func Within(name, folder string) bool {
	_, ok := Below(name, folder)
	return ok || name == folder
}

// Endings yields each end of a file's name that starts with a dot, the longest first.
func Endings(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		base := path.Base(file)
		for i := range len(base) {
			if base[i] == '.' && !yield(base[i:]) {
				return
			}
		}
	}
}
