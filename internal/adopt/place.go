package adopt

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/answer"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/internal/source/image"
)

// place decides which files go in the pak, so that the first build succeeds.
func (t *tree) place() error {
	for _, f := range t.files {
		if f.fit() {
			f.check()
		}
	}
	// The engine judges the rest. A twin is tried only once those before it have failed.
	groups := t.twins()
	for len(groups) > 0 {
		var round []*file
		for _, group := range groups {
			round = append(round, group[0])
		}
		if err := t.probe(round); err != nil {
			return err
		}
		t.leaveDependents()
		var next [][]*file
		for _, group := range groups {
			if group[0].fit() {
				for _, twin := range group[1:] {
					twin.leave(Twin, "the same as "+group[0].path+", in another format", "")
				}
			} else if len(group) > 1 {
				next = append(next, group[1:])
			}
		}
		groups = next
	}
	t.link()
	t.leaveCollisions()
	t.leaveDependents()
	t.link()
	t.leaveTwinsImages()
	t.leaveUnknown()
	return nil
}

// check looks at what is cheap to see. Textures get no other trial, since cooking them
// is most of a build, and their usages are not yet known.
func (f *file) check() {
	if !utf8.ValidString(f.path) {
		f.leave(Broken, "the name is not UTF-8", "rename it")
		return
	}
	err := f.checkContent()
	if problem, ok := errors.AsType[*cook.Problem](err); ok {
		f.fail(&diag.Message{Text: problem.Error(), Fix: problem.Fix})
	} else if err != nil {
		f.leave(Broken, "cannot be read: "+diag.Cause(err).Error(), "")
	}
}

func (f *file) checkContent() error {
	info, err := os.Stat(f.host)
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() { // Opening a pipe would wait for ever.
		return errors.New("it is a pipe or a device")
	} else if info.Size() == 0 && f.rule == "raw" {
		return nil
	}
	opened, err := os.Open(f.host)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	job := cook.Job{Inputs: []*io.SectionReader{io.NewSectionReader(opened, 0, info.Size())}}
	if err = job.CheckSource(0); err == nil && f.rule == "texture" && !f.isContainer() {
		_, err = image.ReadHeader(job.Inputs[0])
	}
	return err
}

func (f *file) isContainer() bool {
	return strings.EqualFold(f.ending, ".dds") || strings.EqualFold(f.ending, ".ktx2")
}

func (f *file) fail(m *diag.Message) {
	why, text := Broken, m.Text
	switch {
	case strings.HasSuffix(text, "is a Git LFS pointer"):
		why = Pointer
	case strings.HasPrefix(m.Fix, "install it"):
		why = NoProgram
	}
	if m.File != "" && (m.File != f.path || m.Line != 0) {
		text = m.Place() + ": " + text
	}
	f.leave(why, text, m.Fix)
}

func (t *tree) probe(files []*file) error {
	var names []string
	for _, f := range files {
		names = append(names, f.path)
	}
	found, err := t.Probe(names, []string{"Texture"})
	if err != nil {
		return err
	}
	for i, f := range files {
		t.learn(f, found[i])
	}
	return nil
}

func (t *tree) learn(f *file, p answer.Probed) {
	if len(p.Errors) > 0 {
		f.fail(p.Errors[0])
		return
	}
	f.parts, f.gives = p.Parts, map[*file][]string{}
	for name, hints := range p.Hints {
		if other := t.byPath[name]; other != nil {
			f.gives[other], f.needs = hints, append(f.needs, other)
		}
	}
	for _, name := range p.Inputs {
		if other := t.byPath[name]; other != nil && f.gives[other] == nil {
			f.needs = append(f.needs, other)
		}
	}
	slices.SortFunc(f.needs, func(x, y *file) int { return strings.Compare(x.path, y.path) })
}

// leaveDependents leaves out what refers to a file that cannot be cooked.
func (t *tree) leaveDependents() {
	for again := true; again; {
		again = false
		for _, f := range t.files {
			i := slices.IndexFunc(f.needs, func(other *file) bool {
				return (f.gives[other] != nil || other.rule == "texture") && other.out.Reason != "" && other.out.Reason != Twin
			})
			if i >= 0 && f.fit() {
				out := f.needs[i].out
				f.leave(out.Reason, "needs "+out.Path+": "+out.Message, out.Fix)
				again = true
			}
		}
	}
}

// link tells each file what those in the pak want of it.
func (t *tree) link() {
	for _, f := range t.files {
		f.serves, f.hints = false, nil
	}
	for _, f := range t.files {
		if !f.fit() {
			continue
		}
		for _, other := range f.needs {
			if other.serves = true; f.gives[other] == nil || other.out.Reason == Twin {
				other.out = Unplaced{} // An include need not compile by itself.
			}
			for _, hint := range f.gives[other] {
				if hint = cmp.Or(hint, "color"); !slices.Contains(other.hints, hint) {
					other.hints = append(other.hints, hint)
				}
			}
		}
	}
}

// leaveCollisions keeps one of the files that a pak could not tell apart: one that is
// referred to, or else the first.
func (t *tree) leaveCollisions() {
	names, guids := map[string]*file{}, map[string]*file{}
	for _, referred := range []bool{true, false} {
		for _, f := range t.files {
			if !f.packed() || (f.hints != nil) != referred {
				continue
			}
			name := filename.FoldCase(f.path)
			guid, _ := meta.Read(f.path, f.sidecar(meta.Suffix)) // One that is broken pins none.
			if first := names[name]; first != nil {
				f.leave(Collides, "differs only in case from "+first.path, "rename one")
			} else if first := guids[guid]; first != nil && guid != "" {
				f.leave(Collides, "has the GUID of "+first.path, "run `abuild meta`, which gives the copy a GUID of its own")
			} else {
				names[name], guids[guid] = f, f
			}
		}
	}
}

// leaveUnknown reports the files with no importer, but for those that come with a model.
func (t *tree) leaveUnknown() {
	modelled := map[string]bool{}
	for _, f := range t.files {
		if f.rule == "model" { // What one that is left out reads is not known.
			modelled[stemOf(f)] = true
			modelled[layout.Parent(f.path)+"/"] = modelled[layout.Parent(f.path)+"/"] || !f.fit()
		}
	}
	for _, f := range t.files {
		ending := strings.ToLower(f.ending)
		isModels := (ending == ".bin" || ending == ".mtl") && (modelled[stemOf(f)] || modelled[layout.Parent(f.path)+"/"])
		if f.rule == "" && !f.clutter && !f.serves && !isModels {
			f.leave(NoImporter, "no importer", `to pack it as it is, name it in raw(name = "...", srcs = [...]), and add that to the pak`)
		}
	}
}

func stemOf(f *file) string { return strings.TrimSuffix(f.path, f.ending) }
