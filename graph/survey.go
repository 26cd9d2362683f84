package graph

import (
	"context"
	"slices"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/wire"
)

// Survey is what a request's paks held at one time, kept so that Preview can follow
// an edit without a look at the rest of the workspace.
type Survey struct {
	options Options // for previews, which have a runner of their own and never pause
	ctx     context.Context
	graph   *memo.Resident
	byNode  map[memo.ID][]*family // by analysis, and by maker
}

// family is the assets of a pak that one analysis made of one whole. They fit only
// one another, so they are given together or not at all.
type family struct {
	pak      *surveyed
	analysis memo.ID
	entries  []packing.Entry
	files    []plan.File
	unsound  bool // its references are not all known to be good
}

// surveyed is a pak.
type surveyed struct {
	path  string
	spec  *plan.Spec // without its roots
	bases []packing.Base
	names map[string]*family
}

// surveying is a survey's pass.
type surveying struct {
	*builder
	lost   map[digest.Digest]bool
	cooked []packing.Cooked
	byNode map[memo.ID][]*family
}

// NewSurvey cooks all that it can of the request's paks, but compresses and writes
// nothing. It makes again any assets with the lost digests whose files are missing or
// damaged. before is the survey that it is to replace, or nil; the new one is nil if
// there is nothing to preview.
func NewSurvey(ctx context.Context, o Options, r Request, before *Survey, lost map[digest.Digest]bool) (*Survey, []packing.Cooked, *buildlog.Report) {
	o.KeepGoing = true
	s := newSession(ctx, o)
	defer s.close()
	found := &surveying{}
	var unsaved error
	err := s.overPaks(r, surveyNode, func(b *builder, key memo.Key) error {
		defer b.Observer.Phase("survey")()
		found = &surveying{builder: b, lost: lost, byNode: map[memo.ID][]*family{}}
		root, snapshot, err := b.redo(key, found.compute)
		unsaved = snapshot.Save(b.Runner.Cache.Temp, root, nil)
		// The build that follows reports any trouble with the cache.
		if _ = b.Runner.Account(usedBy(snapshot, root)); before != nil {
			_ = before.options.Runner.Account(usedBy(snapshot, root))
		}
		return err
	})
	if unsaved != nil || len(found.byNode) == 0 || ctx.Err() != nil {
		return nil, found.cooked, s.finish(err)
	}
	return s.keep(found), found.cooked, s.finish(err)
}

// keep needs the workspace's lock, so that the saved graph is still the survey's.
func (s *session) keep(found *surveying) *Survey {
	s.Pause()
	v := &Survey{s.Options, s.ctx, memo.OpenResident(s.statePath(".graph"), s.Program), found.byNode}
	if v.graph == nil {
		return nil
	}
	v.options.Pause, v.options.Observer, v.options.Runner = nil, nil, actions.NewRunner(s.Runner.Options)
	v.options.Reuse = nil
	v.options.Runner.Warm(s.ctx)
	return v
}

// Close ends the survey's workers. No preview may be running.
func (v *Survey) Close() {
	_ = v.options.Runner.Account(nil)
	v.options.Runner.Close()
	v.graph.Close()
}

func (b *surveying) compute(t *memo.Task, request *wire.Reader) error {
	var failed failures
	for out, n := range b.requestedPaks(t, request, &failed) {
		s := specOf(n.Key())
		failed.add(placed(b.surveyPak(t, out.Path, s), func(m *diag.Message) { b.placeAtLabel(t, m, s.Label, "") }))
	}
	return failed.err()
}

func (b *surveying) surveyPak(t *memo.Task, place string, s *plan.Spec) error {
	bases, _, err := b.readBases(t, s.Variant, s.Inputs)
	if err != nil {
		return err
	}
	c, _ := b.closureOf(t, s, bases)
	_ = c.checkForbidden()                      // The build that follows gives the warnings.
	s.Roots, s.Data = nil, slices.Clone(s.Data) // The key's bytes go with the graph.
	pak := &surveyed{place, s, bases, make(map[string]*family, len(c.assets))}
	makers := c.makers()
	errs := c.needAll(makers)
	families := b.gather(pak, c, makers)

	entries, contents, failed := make([]packing.Entry, len(c.assets)), make([]content, len(c.assets)), map[*family]bool{}
	for i, p := range c.assets {
		b.Pause()
		f := families[i]
		entries[i] = p.entry()
		f.entries, f.files = append(f.entries, entries[i]), append(f.files, p.File)
		if errs != nil && errs[i] != nil {
			err = errs[i]
		} else if contents[i], err = b.fill(t, &entries[i], p.File, makers[i]); err == nil && b.lost[contents[i].Digest] {
			_, err = b.fetch(t, contents[i:i+1])
		}
		if err != nil {
			failed[f] = true
			c.fail(err, p.parent, p.where, p.Source)
		} else if s.Program != "" {
			if n := b.graph.Find(b.compressorOf(s, p).ID()); n != nil && n.Done() && len(n.Value()) > 0 && blobOf(n, 0).Size > 0 {
				b.notePlain(blobOf(n, 0), entries[i].Stored)
			}
		}
	}
	cooked := packing.Cooked{Pak: place, Prepared: s.Data, Entries: entries[:0], Files: make([]string, 0, len(entries))}
	for i, f := range families {
		if b.Pause(); f.unsound || failed[f] {
			cooked.Failed = append(cooked.Failed, entries[i].Name)
		} else {
			cooked.Entries, cooked.Files = append(cooked.Entries, entries[i]), append(cooked.Files, b.pathOf(&contents[i]))
		}
	}
	b.cooked = append(b.cooked, cooked)
	return c.failed.err()
}

// gather returns the family of each asset of a closure.
func (b *surveying) gather(pak *surveyed, c *closure, makers []*memo.Node) []*family {
	type kin struct {
		owner *plan.Analysis
		whole string
	}
	owners, byKin := make(map[*plan.Analysis]memo.ID, len(c.analyses)), make(map[kin]*family, len(c.assets))
	for n, a := range c.analyses {
		owners[a] = n.ID()
	}
	families, byNode := make([]*family, len(c.assets)), b.byNode
	for i, p := range c.assets {
		b.Pause()
		f := byKin[kin{p.owner, p.Whole}]
		if f == nil {
			f = &family{pak: pak, analysis: owners[p.owner]}
			byKin[kin{p.owner, p.Whole}], byNode[f.analysis] = f, append(byNode[f.analysis], f)
		}
		families[i], pak.names[p.name] = f, f
		byNode[makers[i].ID()] = append(byNode[makers[i].ID()], f)
		if slices.Contains(p.slots, "") || c.loops && slices.ContainsFunc(p.References, func(l plan.Link) bool { return l.Nested }) {
			f.unsound = true
		}
	}
	return families
}
