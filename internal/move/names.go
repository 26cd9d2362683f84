package move

import (
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// thing is what a label or a reference means: a file, or else a target or an output.
type thing struct {
	file  string
	label label.Label
	part  string // with its #
}

func (t thing) String() string {
	if t.file != "" {
		return t.file + t.part
	}
	return t.label.String() + t.part
}

// spelt returns a path with slashes, unless a file has it with its backslashes.
func (w *world) spelt(name string) string {
	if slashed := textfile.Slashed(name); slashed != name && w.kind(name) == 0 {
		return slashed
	}
	return name
}

// withPart calls find with the text, and then with what comes before each # in it.
func withPart(text string, find func(string) (thing, bool)) (thing, bool) {
	t, ok := find(text)
	for at := 1; !ok && at < len(text); at++ {
		if text[at] == '#' {
			t, ok = find(text[:at])
			t.part = norm.NFC.String(text[at:])
		}
	}
	return t, ok
}

// resolve says what a label means. A target that has its file's name, given as self,
// means the file by it.
func (w *world) resolve(l, self label.Label) (thing, bool) {
	return withPart(l.Name, func(name string) (thing, bool) {
		l := label.Label{Package: l.Package, Name: name}
		if w.targets[l] && l != self {
			return thing{label: l}, true
		}
		file := w.spelt(l.Path())
		return thing{file: file}, w.isFile(file)
	})
}

// A reader says what a text means in one place of one world.
type reader func(text string) (thing, bool)

// labels reads those of an attribute.
func (w *world) labels(pkg string, self label.Label) reader {
	return func(text string) (thing, bool) {
		return withPart(text, func(text string) (thing, bool) {
			l, err := label.Parse(text, pkg)
			if err != nil {
				return thing{}, false
			}
			return w.resolve(l, self)
		})
	}
}

// modulesFrom reads the label in a load.
func (w *world) modulesFrom(pkg string) reader {
	return func(text string) (thing, bool) {
		name, err := label.ParseLoad(text, pkg)
		name = w.spelt(name)
		return thing{file: name}, err == nil && w.isFile(name)
	}
}

// paths reads a path from a file's folder, or from the root after //.
func (w *world) paths(file string) reader {
	return func(text string) (thing, bool) {
		for _, text := range []string{text, strings.ReplaceAll(text, `\`, "/")} {
			name, fromRoot := strings.CutPrefix(norm.NFC.String(text), "//")
			if !fromRoot && !strings.HasPrefix(name, "/") {
				name = path.Join(layout.Parent(file), name)
			}
			if name = path.Clean(name); w.isFile(name) {
				return thing{file: name}, true
			}
		}
		return thing{}, false
	}
}

// references reads as ctx.reference does, for a file that is cooked in a package.
func (w *world) references(file, pkg string) reader {
	paths := w.paths(file)
	return func(text string) (thing, bool) {
		return withPart(text, func(text string) (thing, bool) {
			if t, ok := paths(text); ok {
				return t, true
			}
			l, err := label.Parse(text, pkg)
			if err != nil || w.targets[l] {
				return thing{label: l}, err == nil
			}
			if name, ok := strings.CutPrefix(norm.NFC.String(text), "//"); ok && !strings.Contains(name, ":") {
				return w.byName(name)
			}
			return thing{file: w.spelt(l.Path())}, label.Is(text) && w.isFile(w.spelt(l.Path()))
		})
	}
}

// byName finds the target whose asset is named package/target.
func (w *world) byName(name string) (thing, bool) {
	for folder := name; folder != ""; {
		folder = layout.Parent(folder)
		if l := label.In(folder, name); w.targets[l] {
			return thing{label: l}, true
		}
	}
	return thing{}, false
}

// packageAfter returns where a package will be.
func (p *planner) packageAfter(pkg string) string {
	if file := p.before.packageFile(pkg); file != "" {
		return layout.Parent(p.moves.apply(file))
	}
	return p.moves.apply(pkg)
}

func (p *planner) labelAfter(l label.Label) label.Label {
	if other, ok := p.relabelled[l]; ok {
		return other
	}
	return label.Label{Package: p.packageAfter(l.Package), Name: l.Name}
}

// follow returns what a thing will be.
func (p *planner) follow(t thing) thing {
	if t.file != "" {
		t.file = p.moves.apply(t.file)
	} else {
		t.label = p.labelAfter(t.label)
	}
	return t
}

// respell returns the text that will mean what this one does, which is that very text
// unless the move changes its meaning. It takes the first of the spellings that does.
func (p *planner) respell(text string, before, after reader, spellings func(thing) []string) (string, bool) {
	t, ok := before(text)
	if !ok {
		return text, true
	}
	want := p.follow(t)
	if got, ok := after(text); ok && got == want {
		return text, true
	}
	for _, other := range spellings(want) {
		if got, ok := after(other + want.part); ok && got == want {
			return other + want.part, true
		}
	}
	return text, false
}

// labelSpellings lists ways to write a label in a package, those in the manner of text first.
func (p *planner) labelSpellings(text, pkg string) func(thing) []string {
	return func(t thing) (all []string) {
		l := t.label
		if t.file != "" {
			l = label.In(p.after.owner(t.file), t.file)
		}
		whole, _, _ := strings.Cut(text, "#")
		switch {
		case strings.HasPrefix(text, "//") && !strings.Contains(whole, ":"):
			all = []string{"//" + l.Package, "//" + l.Path()}
		case strings.HasPrefix(text, "//") || l.Package != pkg:
		case strings.HasPrefix(text, ":") || t.file == "" && whole != l.Name:
			all = []string{":" + l.Name}
		default:
			all = []string{l.Name, "./" + l.Name}
		}
		// The last gets past a target that has the file's name.
		return append(all, l.String(), "//:"+l.Path())
	}
}

// pathSpellings is labelSpellings for a reference in a file.
func (p *planner) pathSpellings(text, file, pkg string) func(thing) []string {
	return func(t thing) []string {
		whole, _, _ := strings.Cut(text, "#")
		switch {
		case t.file == "" || label.Is(text) && strings.Contains(whole, ":"):
			return p.labelSpellings(text, pkg)(t)
		case strings.HasPrefix(text, "//"):
			return []string{"//" + t.file}
		}
		way := relative(t.file, layout.Parent(file))
		if strings.HasPrefix(text, "./") && !strings.HasPrefix(way, "../") {
			way = "./" + way
		}
		return []string{way, "//" + t.file}
	}
}
