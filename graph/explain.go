package graph

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
)

// historyFile lies beside the saved graph, and lists the actions that the last build
// ran. A build that runs none only has to remove it.
const historyFile = ".ran"

// saveHistory does its best: no build is worth failing for it.
func (s *session) saveHistory(r Request) {
	name := s.statePath(historyFile)
	if _ = os.Remove(name); len(s.attempts) == 0 {
		return
	}
	variants, _ := r.variants()
	var w wire.Writer
	w.Digest(s.Program)
	wire.Put(&w, variants, func(v *plan.Variant, w *wire.Writer) { v.Put(w) })
	wire.Put(&w, s.attempts, (*buildlog.Attempt).Put)
	w.Digest(digest.Of(w))
	_ = os.WriteFile(name, w, 0o666)
}

func (s *session) loadHistory() ([]plan.Variant, []buildlog.Attempt, error) {
	data, err := os.ReadFile(s.statePath(historyFile))
	if errors.Is(err, os.ErrNotExist) {
		if _, err = os.Stat(s.statePath(".graph")); err == nil {
			return nil, nil, nil
		}
	}
	end := len(data) - len(digest.Digest{})
	r := wire.NewReader(data)
	if err != nil || end <= 0 || digest.Of(data[:end]) != digest.Digest(data[end:]) || r.Digest() != s.Program {
		return nil, nil, diag.Errorf("", "the cache has no record of a build of this workspace").WithFix("build it, and then ask again")
	}
	return wire.Get(r, func(v *plan.Variant, r *wire.Reader) { *v = plan.GetVariant(r) }), wire.Get(r, (*buildlog.Attempt).Get), nil
}

// Explain returns the actions that ran in the last build, on any of its platforms, and
// that the request's labels rest on: all of them if it has none. Each comes after those
// that it needed.
func Explain(ctx context.Context, o Options, r Request) (attempts []buildlog.Attempt, err error) {
	err = inspect(ctx, o, r, func(b *builder, t *memo.Task, _ plan.Variant) (err error) {
		subjects, err := b.subjects(t, r.Package, r.Labels)
		if err != nil {
			return err
		}
		var variants []plan.Variant
		if variants, attempts, err = b.loadHistory(); err != nil || len(r.Labels) == 0 {
			return err
		}
		named := map[string]bool{}
		var tops []memo.ID
		for _, s := range subjects {
			if named[s.OwnLabel().String()] = true; !s.IsTarget() {
				named[s.File.Path] = true
			}
			for _, v := range variants {
				tops = append(tops, b.savedWork(v, s)...)
			}
		}
		// A file may have been cooked with a hint, or by a target, under another analysis.
		isNamed := func(a buildlog.Attempt) bool { return named[a.Label] || named[a.Source] }
		for _, a := range attempts {
			if isNamed(a) {
				tops = append(tops, a.ID)
			}
		}
		below := b.graph.SavedBelow(tops)
		attempts = slices.DeleteFunc(attempts, func(a buildlog.Attempt) bool { return !isNamed(a) && !below(a.ID) })
		return nil
	})
	return attempts, err
}

// savedWork returns a subject's analysis, and the actions that made its files when it
// was last analysed.
func (b *builder) savedWork(v plan.Variant, s plan.Subject) []memo.ID {
	n := b.analysisOf(v, s)
	ids := []memo.ID{n.ID()}
	if len(n.Value()) > 0 {
		for _, f := range plan.DecodeAnalysis(n.Value()).DefaultFiles() {
			ids = append(ids, f.Action)
		}
	}
	return ids
}
