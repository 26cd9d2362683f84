// Package filename knows which names the disks of Windows and macOS confuse or refuse.
// But for Literal, it gives the same answers on every system.
package filename

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold gives one text for paths that some disk takes as the same: those that differ
// only in case or in Unicode form.
func Fold(path string) string { return FoldCase(norm.NFD.String(path)) }

// FoldCase gives one text for those that strings.EqualFold takes as equal.
func FoldCase(text string) string { return strings.Map(foldRune, text) }

// foldRune prefers ASCII's lower case, so that most names fold to themselves and are
// not copied.
func foldRune(r rune) rune {
	if r > unicode.MaxASCII {
		first := r
		for f := unicode.SimpleFold(first); f != first; f = unicode.SimpleFold(f) {
			r = min(r, f)
		}
	}
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// NotOnWindows says why Windows cannot hold a relative path with slashes, as in
// `"aux" is the name of a device`, or returns "" if it can.
func NotOnWindows(path string) string {
	for name := range strings.SplitSeq(path, "/") {
		if i := strings.IndexFunc(name, isForbidden); i >= 0 {
			return fmt.Sprintf("no name may have %q in it", name[i:i+1])
		}
		if device := deviceIn(name); device != "" {
			return fmt.Sprintf("%q is the name of a device", device)
		}
		if losesItsEnd(name) {
			return fmt.Sprintf("%q ends with a dot or a space", name)
		}
	}
	return ""
}

func isForbidden(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"\|?*`, r) }

func losesItsEnd(name string) bool {
	return name != "." && name != ".." && (strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "))
}

// deviceIn returns the start of a name that makes it a device's. Windows 11 takes
// "aux.png" for a file, but Windows 10 and Git do not.
func deviceIn(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	if stem = strings.TrimRight(stem, " "); len(stem) < len("con") || len(stem) > len("conout$") {
		return ""
	}
	lower := strings.ToLower(stem)
	if slices.Contains([]string{"con", "prn", "aux", "nul", "conin$", "conout$"}, lower) {
		return stem
	}
	if strings.HasPrefix(lower, "com") || strings.HasPrefix(lower, "lpt") {
		if digit := []rune(lower[3:]); len(digit) == 1 && strings.ContainsRune("123456789¹²³", digit[0]) {
			return stem
		}
	}
	return ""
}
