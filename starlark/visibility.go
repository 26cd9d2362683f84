package starlark

import (
	"fmt"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
)

// parseVisibility returns nil for everyone, or else the own package and the patterns given.
func parseVisibility(value sl.Value, pkg string) ([]label.Pattern, error) {
	texts, err := starvalue.Strings(value)
	if err != nil {
		return nil, err
	}
	allowed := []label.Pattern{{Package: pkg}}
	for _, text := range texts {
		l, err := label.Parse(text, pkg)
		p, isPattern := label.ParsePattern(text, pkg)
		switch {
		case text == "//visibility:public":
			return nil, nil
		case text == "//visibility:private":
		case isPattern:
			allowed = append(allowed, p)
		case err == nil && (l.Name == "__pkg__" || l.Name == "__subpackages__"):
			allowed = append(allowed, label.Pattern{Package: l.Package, Recursive: l.Name == "__subpackages__"})
		default:
			m := diag.Errorf("", "%q is no visibility", text).
				WithFix(`write "//visibility:public", "//visibility:private", "//PACKAGE:__pkg__" or "//PACKAGE:__subpackages__"`)
			if near := diag.Nearest(l.Name, []string{"public", "private"}); near != "" {
				m.Fix = `did you mean "//visibility:` + near + `"?`
			} else if near := diag.Nearest(l.Name, []string{"__pkg__", "__subpackages__"}); near != "" {
				m.Fix = fmt.Sprintf("did you mean %q?", label.Label{Package: l.Package, Name: near}.String())
			}
			return nil, m
		}
	}
	return allowed, nil
}
