package layout

import "strings"

// IsPlainPath reports whether p is a relative path with no empty, "." or ".." part.
func IsPlainPath(p string) bool {
	for part := range strings.SplitSeq(p, "/") {
		if part == "" || part == "." || part == ".." {
			return false
		}
	}
	return !strings.ContainsRune(p, 0)
}
