package starlark

import (
	"fmt"
	"path"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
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
	return p, (all || p.Recursive) && (p.Package == "" || IsPlainPath(p.Package))
}

func (p Pattern) String() string {
	if p.Recursive {
		return "//" + path.Join(p.Package, "...")
	}
	return "//" + p.Package + ":*"
}

// visibility is who may use a target: nil for everyone, or else its own package
// and those that the patterns match.
type visibility []Pattern

func parseVisibility(value sl.Value, pkg string) (visibility, error) {
	texts, err := Strings(value)
	if err != nil {
		return nil, err
	}
	allowed := visibility{{Package: pkg}}
	for _, text := range texts {
		l, err := ParseLabel(text, pkg)
		p, isPattern := ParsePattern(text, pkg)
		switch {
		case text == "//visibility:public":
			return nil, nil
		case text == "//visibility:private":
		case isPattern:
			allowed = append(allowed, p)
		case err == nil && (l.Name == "__pkg__" || l.Name == "__subpackages__"):
			allowed = append(allowed, Pattern{l.Package, l.Name == "__subpackages__"})
		default:
			m := diag.Errorf("", "%q is no visibility", text).
				WithFix(`write "//visibility:public", "//visibility:private", "//PACKAGE:__pkg__" or "//PACKAGE:__subpackages__"`)
			if near := diag.Nearest(l.Name, []string{"public", "private"}); near != "" {
				m.Fix = `did you mean "//visibility:` + near + `"?`
			} else if near := diag.Nearest(l.Name, []string{"__pkg__", "__subpackages__"}); near != "" {
				m.Fix = fmt.Sprintf("did you mean %q?", Label{l.Package, near}.String())
			}
			return nil, m
		}
	}
	return allowed, nil
}

// Covers reports whether the pattern takes in the package.
func (p Pattern) Covers(pkg string) bool {
	return pkg == p.Package || p.Recursive && (p.Package == "" || strings.HasPrefix(pkg, p.Package+"/"))
}
