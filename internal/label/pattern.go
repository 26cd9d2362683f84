package label

import (
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// Pattern names all the targets of a package, or of all packages under a folder.
type Pattern struct {
	Package   string
	Recursive bool
}

// ParsePattern reads "//pkg:*", ":*", "//pkg/..." or "...", and reports whether
// text is a pattern at all.
func ParsePattern(text, pkg string) (Pattern, bool) {
	folder, all := strings.CutSuffix(textfile.Slashed(norm.NFC.String(text)), ":*")
	folder, absolute := strings.CutPrefix(folder, "//")
	p := Pattern{Recursive: folder == "..." || strings.HasSuffix(folder, "/...")}
	if p.Recursive {
		folder = strings.TrimSuffix(folder, "...")
	}
	if !absolute {
		if folder != "" && !p.Recursive {
			return p, false
		}
		folder = strings.TrimPrefix(pkg+"/"+folder, "/")
	}
	p.Package = strings.TrimSuffix(folder, "/")
	return p, (all || p.Recursive) && (p.Package == "" || layout.IsPlainPath(p.Package))
}

func (p Pattern) String() string {
	if p.Recursive {
		return "//" + path.Join(p.Package, "...")
	}
	return "//" + p.Package + ":*"
}

// Covers reports whether the pattern takes in the package.
func (p Pattern) Covers(pkg string) bool {
	return pkg == p.Package || p.Recursive && layout.Within(pkg, p.Package)
}
