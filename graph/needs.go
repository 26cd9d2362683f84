package graph

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/graph/internal/query"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// Needs lists the outside programs and the sources that a build of the request would use.
// It runs no command, so it misses what a rule learns only from one's output, unless the
// last build has that. Errors in the workspace are among what it returns.
func Needs(ctx context.Context, o Options, r Request) (*inventory.Needs, error) {
	o.KeepGoing = true
	if _, err := r.variants(); err != nil {
		return nil, err
	}
	var failed failures
	needs, sources := &inventory.Needs{}, map[string]bool{}
	found := &needing{uses: map[string]*toolUse{}}
	for _, platform := range slices.Clone(r.Platforms) {
		r.Platforms = []string{platform}
		failed.add(inspect(ctx, o, r, func(b *builder, t *memo.Task, v plan.Variant) error {
			b.withhold = found.note
			err := found.walk(b, t, v, r, sources)
			found.check(b, t)
			return err
		}))
	}
	for _, key := range slices.Sorted(maps.Keys(found.uses)) {
		use := found.uses[key]
		use.Users = slices.Sorted(maps.Keys(use.users))
		needs.Programs = append(needs.Programs, use.Program)
	}
	slices.SortStableFunc(needs.Programs, func(x, y inventory.Program) int { return cmp.Compare(x.Name, y.Name) })
	needs.Sources, needs.Errors = slices.Sorted(maps.Keys(sources)), failed.list
	return needs, ctx.Err()
}

// needing gathers the tools of commands.
type needing struct {
	mu   sync.Mutex
	uses map[string]*toolUse
}

type toolUse struct {
	inventory.Program
	spec    plan.Tool
	install string
	users   map[string]bool
}

// note takes an action that a rule has declared.
func (n *needing) note(s *plan.Spec) {
	if s.Work != plan.CommandWork {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, tool := range s.AllTools() {
		key := string(toolKey(toolNode, &tool))
		use := n.uses[key]
		if use == nil {
			use = &toolUse{spec: tool, users: map[string]bool{}}
			use.Name = cmp.Or(tool.Target, tool.Name(), "sh")
			n.uses[key] = use
		}
		// Which of several rules' advice is given must not turn on their order.
		use.install, use.users[s.Label.String()] = max(use.install, s.Install), true
	}
}

// walk follows all that the request's labels rest on.
func (n *needing) walk(b *builder, t *memo.Task, v plan.Variant, r Request, sources map[string]bool) error {
	q := b.newQuerier(t, v, r.Package)
	subjects, err := b.subjects(t, r.Package, r.Labels)
	q.failed.add(err)
	var roots set
	for _, s := range subjects {
		roots = append(roots, q.vertex(s, asBuilt, ""))
	}
	all, _ := walkFrom(roots, query.Unbounded, q.forward)
	for _, v := range all {
		if !v.IsTarget() && v.File.IsSource() {
			sources[v.File.Path] = true
		}
	}
	// No rule runs for an analysis that the last build saved.
	for _, a := range q.analyses {
		for _, action := range a.record.Actions {
			if key := b.graph.Find(action.ID).Key(); key[0] == actionNode {
				n.note(specOf(key))
			}
		}
	}
	return q.failed.err()
}

// check finds each tool as a build would, with its pin.
func (n *needing) check(b *builder, t *memo.Task) {
	for _, use := range n.uses {
		node, err := b.get(t, toolKey(toolNode, &use.spec))
		if missing, ok := errors.AsType[missingTool](err); ok && use.install != "" {
			err = missing.advise(use.install)
		}
		if use.Problem = nil; err != nil {
			use.Problem = diag.From(messagesOf(err)[0])
			continue
		}
		var tool work.Tool
		tool.Get(wire.NewReader(node.Value()))
		use.Path = tool.Found.Program
	}
}
