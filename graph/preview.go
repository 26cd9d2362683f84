package graph

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/packing"
)

// maxPreviewed bounds the families of one preview. A wider change is a survey's work.
const maxPreviewed = 1024

// Preview cooks the assets that rest on the fresh files, and gives each family to
// cooked as soon as it is ready, from many goroutines. moved is every absolute path
// that has changed since the survey began. Previews may run at once.
//
// It is a short cut, which the next survey must follow: it takes folders to be as they
// were, and leaves out in silence whatever fails or is in doubt. It takes no lock,
// saves no graph, and returns the actions that it ran.
func (v *Survey) Preview(ctx context.Context, observer buildlog.Observer, moved, fresh []string, cooked func(packing.Cooked)) []buildlog.Attempt {
	o := v.options
	o.Observer = observer
	// Only the survey's context interrupts Starlark, since code that is slow to stop ends the process.
	s := newSession(v.ctx, o)
	s.ctx = ctx
	defer s.close()
	b, options := s.newBuilder()
	defer b.stopActions()
	options.Waits = s.remoteWaits()
	var reached []memo.ID
	b.graph, reached = v.graph.Fork(ctx, options, moved, fresh)
	families := map[*family]bool{}
	for _, id := range reached {
		for _, f := range v.byNode[id] {
			if families[f] = true; len(families) > maxPreviewed {
				return nil
			}
		}
	}
	var wg sync.WaitGroup
	for f := range families {
		wg.Go(func() {
			if c, ok := b.preview(b.graph.Task(), f); ok {
				cooked(c)
			}
		})
	}
	wg.Wait()
	// The runner is as old as its survey, and may fail where a new one would not, so of
	// failures only a cooker's verdict is reused.
	for i, a := range s.attempts {
		if a.Failed && a.Kept != nil {
			if _, isVerdict := errors.AsType[*cook.Problem](a.Kept.Err); !isVerdict {
				s.attempts[i].Kept = nil
			}
		}
	}
	return s.attempts
}

func (b *builder) preview(t *memo.Task, f *family) (c packing.Cooked, ok bool) {
	n := b.graph.Find(f.analysis)
	if n == nil || t.Need(n) != nil {
		return c, false
	}
	entries, files := slices.Clone(f.entries), f.files
	if f.unsound || b.graph.Changed(n) {
		if entries, files, ok = b.walkAgain(t, f, plan.DecodeAnalysis(n.Value())); !ok {
			return c, false
		}
	}
	makers := make([]*memo.Node, len(files))
	for i := range files {
		makers[i] = b.nodeOf(&files[i])
	}
	if t.NeedAll(makers) != nil {
		return c, false
	}
	c = packing.Cooked{Pak: f.pak.path, Prepared: f.pak.spec.Data, Entries: entries}
	for i := range entries {
		plain, err := b.fill(t, &entries[i], files[i], makers[i])
		if err != nil {
			return c, false
		}
		c.Files = append(c.Files, b.pathOf(&plain))
	}
	return c, true
}

// walkAgain returns a family as a new analysis has it, with whatever it now refers to
// that its pak lacked. It gives up where only the whole closure could tell that the
// result is sound: if a member is gone or has another type, or nests something new.
func (b *builder) walkAgain(t *memo.Task, f *family, a *plan.Analysis) (entries []packing.Entry, files []plan.File, ok bool) {
	c := b.newClosure(t, f.pak.spec, f.pak.bases)
	c.settled = func(name string) bool { return f.pak.names[name] != nil && f.pak.names[name] != f }
	indexes := make(map[string]int, len(a.Assets))
	for i := range a.Assets {
		indexes[c.nameOf(&a.Assets[i])] = i
	}
	before := map[string][]packing.Reference{}
	for _, e := range f.entries {
		i, found := indexes[e.Name]
		if !found || c.add(&wanted{Link: plan.Link{Kind: e.Type}}, a, i) != nil {
			return nil, nil, false
		}
		before[e.Name] = e.References
	}
	if c.walk() != nil {
		return nil, nil, false
	}
	for _, p := range c.assets {
		for slot, l := range p.References {
			if l.Nested && (f.unsound || !slices.ContainsFunc(before[p.name], func(r packing.Reference) bool { return r.Name == p.slots[slot] })) {
				return nil, nil, false
			}
		}
		entries, files = append(entries, p.entry()), append(files, p.File)
	}
	return entries, files, true
}
