package graph

import (
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/outdir"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/internal/wire"
)

// Check fails if the request is wrong whatever the workspace holds.
func (r Request) Check() error {
	_, err := r.key()
	return err
}

func (r Request) variants() ([]plan.Variant, error) {
	var variants []plan.Variant
	for _, text := range r.Platforms {
		l, err := platformLabel(text, r.Package)
		if err != nil {
			return nil, err
		}
		v := plan.Variant{Platform: l, Config: r.Config}
		if i := slices.IndexFunc(variants, func(other plan.Variant) bool { return other.Folder() == v.Folder() }); i < 0 {
			variants = append(variants, v)
		} else if variants[i] != v {
			return nil, diag.Errorf("", "the platforms %s and %s would share the folder %s", variants[i].Platform, l, v.Folder()).WithFix("rename one")
		}
	}
	return variants, nil
}

func (r Request) key() (memo.Key, error) {
	variants, err := r.variants()
	if err != nil {
		return nil, err
	}
	key := newKey(requestNode, 64)
	wire.Put(&key, variants, func(v *plan.Variant, w *wire.Writer) { v.Put(w) })
	key.Text(r.Package)
	key.Texts(r.Labels)
	for _, text := range r.Labels {
		if _, isPattern := label.ParsePattern(text, r.Package); !isPattern {
			_, labelErr := label.Parse(text, r.Package)
			err = errors.Join(err, labelErr)
		}
	}
	return memo.Key(key), err
}

// subjects returns what labels and patterns name for a user in a folder, each once,
// and the errors of those that name nothing.
func (b *builder) subjects(t *memo.Task, folder string, texts []string) ([]plan.Subject, error) {
	var all []plan.Subject
	var failed failures
	seen := map[plan.Subject]bool{}
	add := func(s plan.Subject) {
		if !seen[s] {
			seen[s], all = true, append(all, s)
		}
	}
	for _, text := range texts {
		text, err := b.absolute(t, folder, text)
		if failed.add(err); err != nil {
			continue
		}
		if pattern, ok := label.ParsePattern(text, folder); ok {
			labels, err := b.expand(t, pattern, func(*declared.Target) bool { return true })
			failed.add(err)
			for _, l := range labels {
				add(plan.Subject{Label: l})
			}
			continue
		}
		l, err := label.Parse(text, folder)
		var s plan.Subject
		if err == nil {
			s, err = b.resolve(t, l, anyPackage, label.Label{})
		}
		if failed.add(err); err == nil {
			add(s)
		}
	}
	return all, failed.err()
}

// absolute rewrites what a user typed in a folder so that it means the same in any.
// As in Bazel, "sub:name" is in the package below, and ":all" is ":*" unless a
// target has that name.
func (b *builder) absolute(t *memo.Task, folder, text string) (string, error) {
	text = norm.NFC.String(text)
	if !strings.HasPrefix(text, "//") {
		var err error
		if text, err = b.fromFolder(t, folder, text); err != nil {
			return "", err
		}
	}
	if pkg, ok := strings.CutSuffix(text, ":all"); ok && strings.HasPrefix(pkg, "//") {
		if p, err := b.pkg(t, pkg[2:]); err != nil || p.Find("all") == nil {
			return pkg + ":*", nil
		}
	}
	return text, nil
}

// fromFolder reads a relative label. A target's name belongs to the package that the
// user is in, wherever in it that is, and a path starts from the folder.
func (b *builder) fromFolder(t *memo.Task, folder, text string) (string, error) {
	here, err := b.lookUp(t, folder)
	if err != nil || strings.HasPrefix(text, ":") {
		return "//" + here.pkg + text, err
	}
	whole := path.Join(folder, text)
	if _, isPattern := label.ParsePattern(text, folder); isPattern || !layout.IsPlainPath(whole) {
		return text, nil
	}
	pkg, err := b.pkg(t, here.pkg)
	if err != nil || pkg.Find(text) != nil {
		return "//" + here.pkg + ":" + text, err
	}
	p, err := b.lookUp(t, whole)
	if slashed := textfile.Slashed(text); err == nil && p.kind == 0 && slashed != text && slashed[0] != '/' {
		return b.fromFolder(t, folder, path.Clean(slashed))
	} else if err == nil && p.kind == 0 && strings.HasPrefix(slashed, "//") {
		return slashed, nil
	}
	if p.pkg == whole || p.kind == 0 && strings.Contains(text, ":") {
		return "//" + whole, err
	}
	return label.In(p.pkg, whole).String(), err
}

// requested returns the outputs that a request asks for, with the file of each. It adds
// its errors to failed.
func (b *builder) requested(t *memo.Task, r *wire.Reader, failed *failures) (outputs []buildlog.Output, made []*plan.File) {
	variants := wire.Get(r, func(v *plan.Variant, r *wire.Reader) { *v = plan.GetVariant(r) })
	for _, v := range variants {
		if _, err := b.platform(t, v); err != nil {
			failed.add(err)
			return nil, nil
		}
	}
	subjects, err := b.subjects(t, r.Text(), r.Texts())
	failed.add(err)
	var analyses []*memo.Node
	for _, v := range variants {
		for _, s := range subjects {
			analyses = append(analyses, b.analysisOf(v, s))
		}
	}
	errs := t.NeedAll(analyses)
	if failed.add(errs...); failed.err() != nil && !b.KeepGoing {
		return nil, nil
	}

	taken, names := map[string]*plan.File{}, outdir.Names{}
	for i, n := range analyses {
		if errs != nil && errs[i] != nil {
			continue
		}
		v, s := variants[i/len(subjects)], subjects[i%len(subjects)]
		label := s.OwnLabel()
		files := plan.DecodeAnalysis(n.Value()).DefaultFiles()
		for k := range files {
			f := &files[k]
			place := path.Join(layout.OutputFolder, v.Folder(), f.ShortPath())
			if other := taken[place]; other != nil && *other != *f {
				failed.add(diag.Errorf(place, "both %s and %s would write this file", other.Owner, f.Owner).WithFix("rename one"))
				continue
			}
			if clash := names.Add(place); clash != nil {
				failed.add(clash)
				continue
			}
			taken[place] = f
			outputs = append(outputs, buildlog.Output{Label: label.String(), Platform: v.Platform.Name, Path: place})
			made = append(made, f)
		}
	}
	return outputs, made
}

func (b *builder) computeRequest(t *memo.Task, r *wire.Reader) ([]byte, error) {
	var failed failures
	outputs, files := b.requested(t, r, &failed)
	nodes := make([]*memo.Node, len(files))
	for i, f := range files {
		nodes[i] = b.outputOf(outputs[i].Path, f)
	}
	errs := t.NeedAll(nodes)
	failed.add(errs...)
	for i, n := range nodes {
		if errs == nil || errs[i] == nil {
			value := wire.NewReader(n.Value())
			outputs[i].Size, outputs[i].Assets = value.Int64(), value.Int()
			b.report.Outputs = append(b.report.Outputs, outputs[i])
		}
	}
	if err := failed.err(); err != nil {
		return nil, err
	}
	shared, err := b.findShared(t, outputs, files)
	var w wire.Writer
	wire.Put(&w, outputs, (*buildlog.Output).Put)
	wire.Put(&w, shared, (*buildlog.Shared).Put)
	return w, err
}
