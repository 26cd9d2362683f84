package starlark

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starvalue"
)

func globPatterns(v sl.Value) ([]string, error) {
	if s, ok := v.(sl.String); ok {
		v = sl.Tuple{s}
	}
	patterns, err := starvalue.Strings(v)
	for i, written := range patterns {
		p := layout.CleanGlob(written)
		if !layout.IsPlainPath(p) {
			return nil, fmt.Errorf("%q is not a relative path inside the package", written)
		}
		if !doublestar.ValidatePattern(p) {
			return nil, errorf("%q has an unclosed [ or {", written).WithFix("write [[] or [{] for the character itself")
		}
		patterns[i] = p
	}
	return patterns, err
}

// globber walks the folders of one package that can hold a match.
type globber struct {
	host             Host
	root             string
	include, exclude []string
	folders          bool
	matched          []bool // by pattern
	results          []string
}

func glob(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	d, err := declaring(thread, b.Name())
	if err != nil {
		return nil, err
	}
	var include, exclude sl.Value
	var excludeFolders, allowEmpty sl.Value = sl.True, sl.False
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "include", &include, "exclude?", &exclude,
		"exclude_directories?", &excludeFolders, "allow_empty?", &allowEmpty); err != nil {
		return nil, err
	}
	g := &globber{host: evaluationOf(thread).host, root: d.folder, folders: !bool(excludeFolders.Truth())}
	if g.include, err = globPatterns(include); err == nil {
		g.exclude, err = globPatterns(exclude)
	}
	if err == nil {
		g.matched = make([]bool, len(g.include))
		err = g.walk("")
	}
	if err != nil {
		return nil, prefixed("glob", err)
	}
	if !allowEmpty.Truth() {
		if i := slices.Index(g.matched, false); i >= 0 {
			return nil, g.unmatched(g.include[i])
		}
		if len(g.results) == 0 {
			return nil, errorf("glob: every file that matches is excluded").WithFix("set allow_empty = True")
		}
	}
	slices.Sort(g.results)
	items := make([]sl.Value, len(g.results))
	for i, name := range g.results {
		if name[0] == ':' {
			name = "./" + name // or it would read as a label
		}
		items[i] = sl.String(name)
	}
	return sl.NewList(items), nil
}

func (g *globber) unmatched(pattern string) error {
	m := errorf("glob: %q matches no file of this package", pattern).WithFix("check the spelling and letter case, or set allow_empty = True")
	all := &globber{host: g.host, root: g.root, include: []string{"**"}, exclude: g.exclude, matched: []bool{false}}
	_ = all.walk("") // Advice can do with a part.
	if near := layout.NearestGlob(pattern, all.results); near != "" {
		m.Fix = fmt.Sprintf("did you mean %q? Otherwise set allow_empty = True", near)
	}
	return m
}

func (g *globber) walk(folder string) error {
	entries, err := g.host.List(path.Join(g.root, folder))
	if err != nil {
		return err
	}
	prefix := ""
	if folder != "" {
		if layout.PackageFiles(entries) != nil {
			return nil
		}
		if prefix = folder + "/"; g.folders {
			g.match(folder)
		}
	}
	for _, e := range entries {
		name := prefix + e.Name
		switch {
		case e.Hidden():
		case e.Kind == layout.File:
			g.match(name)
		case !g.enters(name):
		case e.Kind == layout.Loop:
			return errorf("%s is a link to a folder that holds it", path.Join(g.root, name)).
				WithFix("remove the link, or add %q to exclude", name+"/**")
		default:
			if err := g.walk(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *globber) match(name string) {
	wanted := false
	for i, pattern := range g.include {
		if (!wanted || !g.matched[i]) && doublestar.MatchUnvalidated(pattern, name) {
			wanted, g.matched[i] = true, true
		}
	}
	if wanted && !slices.ContainsFunc(g.exclude, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
		g.results = append(g.results, name)
	}
}

// enters reports whether a match could lie in the folder.
func (g *globber) enters(folder string) bool {
	for _, pattern := range g.exclude {
		if whole, ok := strings.CutSuffix(pattern, "/**"); ok && doublestar.MatchUnvalidated(whole, folder) {
			return false
		}
	}
	return slices.ContainsFunc(g.include, func(pattern string) bool {
		parts := strings.Split(pattern, "/")
		for i, name := range strings.Split(folder, "/") {
			// A brace may hold slashes, so nothing can be ruled out from it on.
			if i < len(parts) && (parts[i] == "**" || strings.Contains(parts[i], "{")) {
				return true
			}
			if i >= len(parts) || i == len(parts)-1 && !g.folders || !doublestar.MatchUnvalidated(parts[i], name) {
				return false
			}
		}
		return true
	})
}
