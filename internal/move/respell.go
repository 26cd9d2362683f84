package move

import (
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/textfile"
)

// Each method here returns what one kind of string must become, or else the string.

func (r respeller) label(text string, self label.Label) string {
	if label.Is(text) {
		for _, suffix := range []string{":__pkg__", ":__subpackages__", "/...:*", "/...:all", "/...", ":*"} {
			if folder, ok := strings.CutSuffix(text, suffix); ok {
				return r.packages(folder, suffix)
			}
		}
	}
	before, after := r.before.labels(r.pkg, self), r.after.labels(r.to, r.labelAfter(self))
	if r.isReference {
		before = r.withStandIns(before)
	}
	text, _ = r.respell(text, before, after, r.labelSpellings(text, r.to))
	return text
}

// explicitLabel is for a place where a bare word is no label.
func (r respeller) explicitLabel(text string) string {
	if !label.Is(text) {
		return text
	}
	return r.label(text, label.Label{})
}

func (r respeller) packages(folder, suffix string) string {
	pkg, fromRoot := strings.CutPrefix(textfile.Slashed(norm.NFC.String(folder)), "//")
	if folder == "" {
		pkg = r.pkg
	} else if !fromRoot {
		return folder + suffix
	}
	after := r.moves.apply(pkg)
	if suffix == ":*" || suffix == ":__pkg__" {
		after = r.packageAfter(pkg)
	}
	if fromRoot && after == pkg || !fromRoot && r.packageAfter(pkg) == r.to {
		return folder + suffix
	}
	return "//" + after + suffix
}

func (r respeller) module(text string) string {
	text, _ = r.respell(text, r.before.modulesFrom(r.pkg), r.after.modulesFrom(r.to), r.labelSpellings(text, r.to))
	return text
}

var location = lazy.Regexp(`(\$\$)|(\$\((?:location|execpath)s? +)([^)]*[^) ])`)

func (r respeller) command(text string) string {
	return location().ReplaceAllStringFunc(text, func(found string) string {
		if m := location().FindStringSubmatch(found); m[1] == "" {
			return m[2] + r.label(m[3], label.Label{})
		}
		return found
	})
}

// fixedStart splits a pattern after the file or folder that all its matches are in.
func (r respeller) fixedStart(pattern, marks string) (fixed, rest string) {
	pattern = layout.CleanGlob(pattern)
	end := len(pattern)
	if i := strings.IndexByte(pattern, '#'); i >= 0 && r.before.isFile(path.Join(r.pkg, pattern[:i])) {
		end = i
	} else if i := strings.IndexAny(pattern, marks); i >= 0 {
		end = max(0, strings.LastIndexByte(pattern[:i], '/'))
	}
	fixed = strings.TrimSuffix(pattern[:end], "/")
	return fixed, pattern[len(fixed):]
}

// pattern is for a glob, which stops at other packages, or for the match of defaults.
func (r respeller) pattern(text string, isGlob bool) string {
	fixed, rest := r.fixedStart(text, layout.GlobMarks)
	whole := path.Join(r.pkg, fixed)
	if fixed == "" || r.before.kind(whole) == 0 {
		return text
	}
	whole = r.moves.apply(whole)
	after, inside := layout.Below(whole, r.to)
	if !inside || after == fixed || isGlob && r.after.packageAt(whole) != r.to {
		return text
	}
	return layout.EscapeGlob(after) + rest
}

// computed is for a string that may be the start of a label or a pattern, as in "ui/%s.png".
func (r respeller) computed(text string) string {
	fixed, rest := r.fixedStart(text, layout.GlobMarks+"%")
	if strings.HasPrefix(text, "//") {
		pkg, name, named := strings.Cut(text[2:], ":")
		if after := r.packageAfter(pkg); named && after != pkg {
			return "//" + after + ":" + name
		}
		return text
	}
	whole := path.Join(r.pkg, fixed)
	if fixed == "" || rest == "" || r.before.kind(whole) == 0 {
		return text
	}
	whole = r.moves.apply(whole)
	if after, inside := layout.Below(whole, r.to); after == fixed && inside {
		return text
	} else if inside {
		return after + rest
	}
	pkg := r.after.packageAt(whole)
	return "//" + pkg + ":" + strings.TrimPrefix(whole[len(pkg):]+rest, "/")
}

// folder is for one from the package, or from the root after //.
func (r respeller) folder(text string) string {
	clean, fromRoot := strings.CutPrefix(textfile.Slashed(norm.NFC.String(text)), "//")
	if fromRoot {
		if after := r.moves.apply(path.Clean(clean)); after != path.Clean(clean) {
			return "//" + after
		}
		return text
	}
	after := r.moves.apply(path.Join(r.pkg, clean))
	if after == path.Join(r.to, clean) {
		return text
	} else if inside, ok := layout.Below(after, r.to); ok {
		return inside
	}
	return "//" + strings.TrimPrefix(path.Clean("/"+after), "/")
}

// prefix is for the start of assets' names.
func (r respeller) prefix(text string) string {
	clean := strings.TrimPrefix(textfile.Slashed(norm.NFC.String(text)), "//")
	after := r.moves.apply(clean)
	switch {
	case after == clean:
		return text
	case strings.HasPrefix(text, "//"):
		return "//" + after
	}
	return after
}

// ban is for an entry of forbid: a label, or a path or glob from the package or the root.
func (r respeller) ban(text string) string {
	rest, fromRoot := strings.CutPrefix(text, "//")
	if _, named := r.before.labels(r.pkg, label.Label{})(text); named || strings.HasSuffix(text, ":*") {
		return r.label(text, label.Label{})
	}
	if pkg, name, ok := strings.Cut(rest, ":"); ok && fromRoot {
		rest = path.Join(pkg, name)
	} else if !fromRoot {
		rest = strings.TrimPrefix(rest, ":")
	}
	fixed, tail := r.fixedStart(strings.Replace(rest, "...", "*...", 1), layout.GlobMarks)
	tail = strings.Replace(tail, "*...", "...", 1)
	if local := path.Join(r.pkg, fixed); !fromRoot && fixed != "" && r.before.kind(local) != 0 {
		if after := r.moves.apply(local); after == path.Join(r.to, fixed) {
			return text
		} else if inside, ok := layout.Below(after, r.to); ok {
			return inside + tail
		}
		fixed, fromRoot = local, true
	} else if r.moves.apply(fixed) == fixed {
		return text
	}
	if fromRoot {
		return "//" + r.moves.apply(fixed) + tail
	}
	return r.moves.apply(fixed) + tail
}
