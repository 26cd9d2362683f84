package filename

import (
	"runtime"
	"strings"
)

// Literal returns a form of an absolute path in which the system takes each name as it
// is. WSL, archivers and file servers can make names that Windows otherwise misreads:
// "aux.png" as a device, and "a.png." as "a.png". Most paths are returned unchanged.
func Literal(path string) string {
	if runtime.GOOS != "windows" {
		return path
	}
	return literalOnWindows(path)
}

// shortPath is the longest that every call takes on every Windows, a folder's included.
const shortPath = 247

func literalOnWindows(path string) string {
	plain := len(path) <= shortPath
	for name := range strings.FieldsFuncSeq(path, isSeparator) {
		plain = plain && deviceIn(name) == "" && !losesItsEnd(name)
	}
	if plain {
		return path
	}
	var names []string
	var prefix string
	var fixed int // names that ".." cannot take away
	switch slashed := strings.ReplaceAll(path, "/", `\`); {
	case strings.HasPrefix(slashed, `\\?\`), strings.HasPrefix(slashed, `\\.\`):
		return path
	case strings.HasPrefix(slashed, `\\`):
		prefix, fixed = `\\?\UNC\`, 2
	case len(slashed) > 2 && slashed[1:3] == `:\`:
		prefix, fixed = `\\?\`, 1
	default:
		return path
	}
	// After the prefix, Windows no longer tidies the path.
	for name := range strings.FieldsFuncSeq(path, isSeparator) {
		if name == ".." {
			names = names[:max(min(fixed, len(names)), len(names)-1)]
		} else if name != "." {
			names = append(names, name)
		}
	}
	return prefix + strings.Join(names, `\`)
}

func isSeparator(r rune) bool { return r == '/' || r == '\\' }
