package starlark

import (
	"fmt"
	"path"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
)

// BuiltinPackage is the package of the stock platforms and the built-in rules.
const BuiltinPackage = "@abuild"

// Label names a target or a file. Both parts are in NFC, with forward slashes.
type Label struct {
	Package string // a folder of the workspace; "" is its root
	Name    string
}

// ParseLabel reads "//pkg:name", "//pkg", ":name", or any other text as a name in
// pkg.
func ParseLabel(text, pkg string) (Label, error) {
	clean := norm.NFC.String(text)
	l := Label{pkg, clean}
	if rest, ok := strings.CutPrefix(clean, "//"); ok {
		var named bool
		l.Package, l.Name, named = strings.Cut(rest, ":")
		if l.Package = strings.TrimSuffix(l.Package, "/"); !named && l.Package != "" {
			l.Name = path.Base(l.Package)
		}
		if l.Package != "" && !IsPlainPath(l.Package) {
			return l, fmt.Errorf("label %q: %q is not a plain folder path", text, l.Package)
		}
	} else {
		l.Name = strings.TrimPrefix(clean, ":")
	}
	switch {
	case IsPlainPath(l.Name):
		return l, nil
	case l.Name == "" || strings.ContainsRune(l.Name, 0):
		return l, fmt.Errorf("label %q names nothing", text)
	case l.Name[0] == '/':
		return l, diag.Errorf("", "%q is an absolute path", text).
			WithFix("name a file of this package, or start with // for the workspace's root")
	}
	whole := path.Join(l.Package, l.Name)
	if !IsPlainPath(whole) {
		return l, diag.Errorf("", "%q is outside the workspace", text).WithFix("move the file into the workspace, or link to it from there")
	}
	if name, ok := strings.CutPrefix(whole, l.Package+"/"); ok {
		return Label{l.Package, name}, nil
	}
	return Label{"", whole}, nil
}

// IsPlainPath reports whether p is a relative path with no empty, "." or ".." part.
func IsPlainPath(p string) bool {
	for part := range strings.SplitSeq(p, "/") {
		if part == "" || part == "." || part == ".." {
			return false
		}
	}
	return !strings.ContainsRune(p, 0)
}

// Path is where the label's file is in the workspace, if it names one.
func (l Label) Path() string {
	if l.Package == "" {
		return l.Name
	}
	return l.Package + "/" + l.Name
}

func (l Label) String() string {
	if l.Package == BuiltinPackage {
		return l.Name
	}
	return "//" + l.Package + ":" + l.Name
}

// Type implements starlark.Value.
func (Label) Type() string { return "Label" }

// Freeze implements starlark.Value.
func (Label) Freeze() {}

// Truth implements starlark.Value.
func (Label) Truth() sl.Bool { return true }

// Hash implements starlark.Value.
func (l Label) Hash() (uint32, error) { return sl.String(l.Path()).Hash() }

// CompareSameType implements starlark.Comparable.
func (l Label) CompareSameType(op syntax.Token, other sl.Value, depth int) (bool, error) {
	return sl.String(l.String()).CompareSameType(op, sl.String(other.String()), depth)
}

// AttrNames implements starlark.HasAttrs.
func (Label) AttrNames() []string { return []string{"name", "package"} }

// Attr implements starlark.HasAttrs.
func (l Label) Attr(name string) (sl.Value, error) {
	switch name {
	case "name":
		return sl.String(l.Name), nil
	case "package":
		return sl.String(l.Package), nil
	}
	return nil, nil
}

// Pattern names all the targets of a package, or of all packages under a folder.
type Pattern struct {
	Package   string
	Recursive bool
}

// ParsePattern reads "//pkg:*", ":*", "//pkg/..." or "...", and reports whether
// text is a pattern at all.
func ParsePattern(text, pkg string) (Pattern, bool) {
	folder, all := strings.CutSuffix(norm.NFC.String(text), ":*")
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
			return nil, diag.Errorf("", "%q is no visibility", text).
				WithFix(`write "//visibility:public", "//visibility:private", "//PACKAGE:__pkg__" or "//PACKAGE:__subpackages__"`)
		}
	}
	return allowed, nil
}

// Covers reports whether the pattern takes in the package.
func (p Pattern) Covers(pkg string) bool {
	return pkg == p.Package || p.Recursive && (p.Package == "" || strings.HasPrefix(pkg, p.Package+"/"))
}
