package adopt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
)

// assets words the ASSETS file. No file's name goes in a comment, which a name could end.
func (t *tree) assets() (string, error) {
	var b strings.Builder
	b.WriteString("# What `abuild //...` builds. A file needs no target: its extension says how to cook it.\n\n")
	t.writeDefaults(&b)
	include := t.includes()
	fmt.Fprintf(&b, "pak(\nname = %q,\nassets = glob(\n[\n%s],\n", PakName, lines(include))
	if exclude := t.excludes(include); exclude != "" {
		fmt.Fprintf(&b, "exclude = [\n%s],\n", exclude)
	}
	b.WriteString("allow_empty = True,\n),\n)\n")
	text, err := starfile.Format(t.assetsName, []byte(b.String()))
	return string(text), err
}

func lines(globs []string) string {
	var b strings.Builder
	for _, glob := range globs {
		b.WriteString(syntax.Quote(glob, false) + ",\n")
	}
	return b.String()
}

func (t *tree) writeDefaults(b *strings.Builder) {
	for _, a := range []assignment{
		{"texture", "usage", "normal"}, {"texture", "usage", "data"}, {"texture", "usage", "ui"},
		{"texture", "flip_green", true}, {"audio", "loop", true},
	} {
		globs := t.matchesFor(a)
		value := "True"
		if text, ok := a.value.(string); ok {
			value = syntax.Quote(text, false)
		}
		if len(globs) > 0 {
			match := strings.TrimSuffix(lines(globs), ",\n") // A list of one then stays on its line.
			fmt.Fprintf(b, "defaults(%s, match = [%s], %s = %s)\n\n", a.rule, match, a.attribute, value)
		}
	}
}

// matchesFor returns the globs for the files that have a setting. They match no other
// file of its rule, and no image inside a model, which has its usage from the model.
func (t *tree) matchesFor(a assignment) []string {
	var wanted []*file
	var barred []string
	settings := map[*file]setting{}
	for _, f := range t.files {
		if i := slices.IndexFunc(f.settings, func(s setting) bool { return s.assignment == a }); i >= 0 {
			wanted, settings[f] = append(wanted, f), f.settings[i]
		} else if f.rule == a.rule && f.fit() {
			barred = append(barred, f.path)
		}
		for _, part := range f.parts {
			barred = append(barred, f.path+"#"+part)
		}
	}
	slices.Sort(barred)
	return cover(wanted, barred, func(f *file) (choices []choice) {
		s, dirs := settings[f], foldersOf(f.path)
		for _, dir := range dirs {
			if s.tail != "" {
				choices = append(choices, choice{pattern{dir, true, s.tail}, 1})
			}
		}
		for _, dir := range dirs[1:] {
			// A folder that only happens to hold no other images must not decide for the next.
			if s.from == "folder" && isInterface(dir) {
				choices = append(choices, choice{pattern{dir, true, f.ending}, 1})
			}
		}
		if s.tail != "" {
			choices = append(choices, choice{pattern{layout.Parent(f.path), false, s.tail}, 2})
		} else if s.from != "model" {
			choices = append(choices, choice{pattern{layout.Parent(f.path), false, f.ending}, 2})
		}
		return choices
	})
}

// scope is the folder that can hold assets, with its slash.
func (t *tree) scope() string {
	if t.project == "unity" {
		return "Assets/"
	}
	return ""
}

// includes takes art from anywhere, so that a new folder of it is built. Other files
// come only from the folders that have them now, since code and builds make text too.
func (t *tree) includes() (globs []string) {
	art := map[string][]string{"texture": {"jpg", "png"}, "model": {"glb", "gltf"}, "audio": {"ogg", "wav"}}
	others := map[string][]string{}
	for _, f := range t.files {
		ending := strings.TrimPrefix(f.ending, ".")
		switch top, _, below := strings.Cut(f.path, "/"); {
		// A file that needs mending counts, so that removing its exclusion brings it in.
		case f.rule == "", f.clutter, f.out.Reason == Twin, f.fit() && !f.listed():
		case art[f.rule] != nil:
			art[f.rule] = append(art[f.rule], ending)
		case below:
			others[layout.EscapeGlob(top)+"/**/"] = append(others[layout.EscapeGlob(top)+"/**/"], ending)
		default:
			others[""] = append(others[""], ending)
		}
	}
	for _, rule := range []string{"texture", "model", "audio"} {
		globs = append(globs, t.scope()+"**/*."+alternatives(art[rule]))
	}
	for _, dir := range slices.Sorted(maps.Keys(others)) {
		globs = append(globs, dir+"*."+alternatives(others[dir]))
	}
	return globs
}

func alternatives(endings []string) string {
	slices.Sort(endings)
	if endings = slices.Compact(endings); len(endings) == 1 {
		return endings[0]
	}
	return "{" + strings.Join(endings, ",") + "}"
}

// headings are in the order of the list. "" is for files that are used, but not named.
var headings = [...]struct {
	why  Reason
	text string
}{
	{NoSource, "Not the game's assets."},
	{"", "These come in through the files that use them."},
	{Twin, "These are packed from another format."},
	{NoProgram, "These need a program that was not installed."},
	{Pointer, "Git LFS pointers, and what needs them: run `git lfs pull`, and remove these lines."},
	{Collides, "Each of these shares its GUID, or its name in another case, with another file."},
	{Broken, "These did not cook. Remove a line and build, to see why."},
}

// excludes lists what the includes would take and should not, under a comment for each reason.
func (t *tree) excludes(include []string) string {
	var kept []string
	out := map[Reason][]*file{}
	for _, f := range t.files {
		switch {
		case f.listed():
			kept = append(kept, f.path)
		case !matchesAny(include, f.path):
		case f.clutter:
			out[NoSource] = append(out[NoSource], f)
		default:
			out[f.out.Reason] = append(out[f.out.Reason], f)
		}
	}
	var b strings.Builder
	for _, h := range headings {
		globs := cover(out[h.why], kept, func(f *file) (choices []choice) {
			// A pattern also hides the files to come, so it takes a few to earn one.
			if h.why != Broken && h.why != Collides {
				for _, dir := range foldersOf(f.path)[1:] {
					choices = append(choices, choice{pattern{dir, true, f.ending}, 3})
				}
				choices = append(choices, choice{pattern{layout.Parent(f.path), false, f.ending}, 3})
			}
			return choices
		})
		for _, dir := range t.skipped {
			if dir.Reason == h.why && strings.HasPrefix(dir.Path, t.scope()) {
				globs = append(globs, pattern{dir: dir.Path, deep: true}.String())
			}
		}
		if slices.Sort(globs); len(globs) > 0 {
			b.WriteString("# " + h.text + "\n" + lines(globs))
		}
	}
	return b.String()
}
