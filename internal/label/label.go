// Package label reads the names of targets and files, and the patterns that name many.
package label

import (
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// BuiltinPackage is the package of the stock platforms and the built-in rules.
const BuiltinPackage = "@abuild"

// Label names a target or a file. Both parts are in NFC, with forward slashes.
type Label struct {
	Package string // a folder of the workspace; "" is its root
	Name    string
}

// Parse reads "//pkg:name", "//pkg", ":name", or any other text as a name in
// pkg.
func Parse(text, pkg string) (Label, error) {
	clean := norm.NFC.String(text)
	l := Label{pkg, clean}
	if rest, ok := strings.CutPrefix(clean, "//"); ok {
		var named bool
		l.Package, l.Name, named = strings.Cut(rest, ":")
		if l.Package = strings.TrimSuffix(textfile.Slashed(l.Package), "/"); !named && l.Package != "" {
			l.Name = path.Base(l.Package)
		}
		if l.Package != "" && !layout.IsPlainPath(l.Package) {
			return l, fmt.Errorf("label %q: %q is not a plain folder path", text, l.Package)
		}
	} else {
		l.Name = strings.TrimPrefix(clean, ":")
	}
	// Any other backslash stays until the file is looked for, as a name on Linux can have one.
	if slashed := textfile.Slashed(l.Name); strings.HasPrefix(slashed, "./") && !strings.HasPrefix(l.Name, "./") || strings.Contains("/"+slashed, "/../") {
		l.Name = slashed
	}
	switch {
	case layout.IsPlainPath(l.Name):
		return l, nil
	case l.Name == "" || strings.ContainsRune(l.Name, 0):
		return l, fmt.Errorf("label %q names nothing", text)
	case l.Name[0] == '/' && strings.Contains(l.Name, ":"):
		return l, diag.Errorf("", "%q is an absolute path", text).WithFix("did you mean /%s?", l.Name)
	case l.Name[0] == '/':
		return l, diag.Errorf("", "%q is an absolute path", text).
			WithFix("name a file of this package, or start with // for the workspace's root")
	}
	whole := path.Join(l.Package, l.Name)
	if !layout.IsPlainPath(whole) {
		return l, diag.Errorf("", "%q is outside the workspace", text).WithFix("move the file into the workspace, or link to it from there")
	}
	if name, ok := strings.CutPrefix(whole, l.Package+"/"); ok {
		return Label{l.Package, name}, nil
	}
	return Label{"", whole}, nil
}

// ParseLoad returns the path of the .star file that a load or a setting names.
func ParseLoad(text, pkg string) (string, error) {
	l, err := Parse(text, pkg)
	if Is(text) && !strings.Contains(text, ":") {
		return l.Package, err // "//tools/rules.star" can only be a path.
	}
	return l.Path(), err
}

// In returns the label of a path in the package that owns it.
func In(pkg, name string) Label {
	if pkg == "" || pkg == name {
		return Label{Name: name}
	}
	return Label{Package: pkg, Name: name[len(pkg)+1:]}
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

// Is reports whether text is written so that it can only be a label.
func Is(text string) bool { return strings.HasPrefix(text, ":") || strings.HasPrefix(text, "//") }
