package ruledoc

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// Unknown is the error for a topic that names nothing, as against one in a broken file.
type Unknown struct{ *diag.Message }

func (u Unknown) Unwrap() error { return u.Message }

// Topic is what a user asked about: a whole File, or Entries, or one Attribute of each of those.
type Topic struct {
	File      *File
	Entries   []Entry
	Attribute string
}

// Named returns every entry of a name, the built-in one first, and the errors of the
// files that may hold another.
func (w *Workspace) Named(name string) (found []Entry, broken diag.List) {
	files, broken := w.Files(name)
	for _, f := range slices.Insert(files, 0, w.Builtin) {
		found = append(found, f.named(name)...)
	}
	return found, broken
}

func (f File) named(name string) []Entry {
	return slices.DeleteFunc(slices.Clone(f.Entries), func(e Entry) bool { return e.Name != name })
}

// Find reads what a user typed in a folder: a name, a .star file and any name in it, a
// target, or an extension; and after those an attribute. Others are words to suggest too.
func (w *Workspace) Find(folder string, words, others []string) (t Topic, err error) {
	first, rest := textfile.Slashed(words[0]), words[1:]
	if file, name, ok := strings.Cut(first, ".star%"); ok { // as Bazel names a rule
		first, rest = file+".star", slices.Concat([]string{name}, rest)
	}
	switch isPath := strings.ContainsAny(first, "/:") || path.Ext(first) == ".star"; {
	case isPath && w.browser == nil:
		return t, diag.Errorf("", "%s would be in a workspace, and this folder is in none", first).WithFix("go to one, or name it with -C")
	case path.Ext(first) == ".star":
		t, rest, err = w.findInFile(folder, first, rest)
	case isPath:
		t.Entries, err = w.findTarget(folder, first)
	case strings.HasPrefix(first, "."):
		t.Entries, err = w.findImporter(first)
	default:
		first = strings.TrimPrefix(first, "native.")
		if name, attribute, ok := strings.Cut(first, "."); ok {
			first, rest = name, slices.Concat([]string{attribute}, rest)
		}
		t.Entries, err = w.findName(first, others)
	}
	switch {
	case err != nil || len(rest) == 0:
		return t, err
	case len(rest) > 1:
		return t, Unknown{diag.Errorf("", "nothing can follow the attribute %q", rest[0]).WithFix("ask about one thing at a time")}
	}
	return t.narrowed(rest[0])
}

func (t Topic) narrowed(attribute string) (Topic, error) {
	first := t.Entries[0]
	t.Attribute, t.Entries = attribute, slices.DeleteFunc(t.Entries, func(e Entry) bool { return !e.has(attribute) })
	if len(t.Entries) > 0 {
		return t, nil
	}
	m := diag.Errorf("", "%s has no %s %q", first.Name, first.noun(), attribute)
	if names := namesOf(first.Attributes); len(names) > 0 {
		m = m.WithFix("it has %s", strings.Join(names, ", ")).Suggest(attribute, names)
	}
	return t, Unknown{m}
}

func (w *Workspace) findName(name string, others []string) ([]Entry, error) {
	found, broken := w.Named(name)
	if found != nil {
		return found, nil
	} else if broken != nil {
		return nil, broken
	} else if importer, err := w.findImporter("." + name); err == nil {
		return importer, nil
	}
	files, _ := w.Files("")
	var owners []string
	for _, f := range slices.Insert(files, 0, w.Builtin) {
		for _, e := range f.Entries {
			if others = append(others, e.Name); e.Kind == "rule" && e.has(name) {
				owners = append(owners, e.Name)
			}
		}
	}
	m := diag.Errorf("", "no verb or rule %q", name)
	if owners != nil {
		return nil, Unknown{m.WithFix("it is an attribute of %s: try `abuild help %s %s`", strings.Join(owners, ", "), owners[0], name)}
	}
	return nil, Unknown{m.WithFix("`abuild help` lists the verbs, and `abuild help rules` the rules").Suggest(name, others)}
}

func (w *Workspace) findImporter(extension string) ([]Entry, error) {
	id, ok := w.importers[declared.Ending{Text: strings.ToLower(extension)}]
	if !ok {
		return nil, Unknown{diag.Errorf("", "no rule imports %s files", extension).WithFix("a `raw` target packs any file as it is")}
	}
	e, err := w.rule(id)
	return []Entry{e}, err
}

// typedIn returns a label of the command line, where "sub:name" is in the folder below,
// as a file would have it, and the package that such a file is in.
func (w *Workspace) typedIn(folder, text string) (written, pkg string) {
	if strings.HasPrefix(text, ":") {
		folder, _ = w.browser.Folder(folder)
	} else if !label.Is(text) && strings.Contains(text, ":") {
		text = "//" + path.Join(folder, text)
	}
	return text, folder
}

func (w *Workspace) findInFile(folder, text string, words []string) (t Topic, rest []string, err error) {
	name, err := label.ParseLoad(w.typedIn(folder, text))
	if err != nil {
		return t, nil, Unknown{diag.From(err)}
	}
	if layout.IsPackageFile(name) {
		return t, nil, Unknown{diag.Errorf(name, "this file declares targets, and no rule").WithFix("name one of them, for the help of its rule")}
	}
	f, err := w.File(name)
	if err != nil || len(words) == 0 {
		return Topic{File: &f, Entries: f.Entries}, nil, err
	}
	if t.Entries = f.named(words[0]); len(t.Entries) > 0 {
		return t, words[1:], nil
	}
	var names []string
	for _, e := range f.Entries {
		names = append(names, e.Name)
	}
	m := diag.Errorf(name, "no rule, macro or provider %q", words[0]).WithFix("`abuild help %s` shows what it has", f.Label)
	return t, nil, Unknown{m.Suggest(words[0], names)}
}

func (w *Workspace) findTarget(folder, text string) ([]Entry, error) {
	l, err := label.Parse(w.typedIn(folder, text))
	if err != nil {
		return nil, Unknown{diag.From(err)}
	}
	p, err := w.browser.Package(l.Package)
	if err != nil {
		return nil, err
	}
	if target := p.Find(l.Name); target != nil {
		e, err := w.rule(target.Rule)
		return []Entry{e}, err
	}
	var labels []string
	for _, target := range p.Targets {
		labels = append(labels, target.Name)
	}
	m := diag.Errorf("", "no target %s", l).WithFix("name a target, a .star file, or an extension such as %s", cmp.Or(path.Ext(l.Name), ".png"))
	return nil, Unknown{m.Suggest(l.Name, labels)}
}
