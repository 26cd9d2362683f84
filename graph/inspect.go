package graph

import (
	"context"
	"errors"
	"iter"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
)

// inspect asks a question of the graph, for the request's first platform. It saves
// nothing and writes no output, so it needs no lock, and leaves the next build its
// reasons.
func inspect(ctx context.Context, o Options, r Request, ask func(b *builder, t *memo.Task, v plan.Variant) error) error {
	variants, err := r.variants()
	if err != nil {
		return err
	} else if len(variants) == 0 {
		return errors.New("the request has no platform")
	}
	s := newSession(ctx, o)
	defer s.close()
	defer func() { _ = o.Runner.Account(nil) }()
	return s.passes(func(b *builder) error {
		t := b.graph.Begin()
		if _, err := b.platform(t, variants[0]); err != nil {
			return err
		}
		return ask(b, t, variants[0])
	})
}

// listSources gives a report what Options.Watching asks for.
func (b *builder) listSources(request memo.Key) {
	if !b.Watching {
		return
	}
	b.report.Sources, b.report.Wrote = nil, b.youngest != stamp.Stamp{}
	b.graph.Files(request, func(path string, s stamp.Stamp) {
		b.Pause()
		b.report.Sources = append(b.report.Sources, buildlog.Source{Path: b.onDisk(path), Stamp: s})
	})
}

// overPaks takes the lock, and makes passes over a request under a root of another kind
// than a build's, so that each keeps its own part of the saved graph.
func (s *session) overPaks(r Request, kind byte, pass func(b *builder, root memo.Key) error) error {
	key, err := r.key()
	if err == nil {
		err = s.lock()
	}
	if err != nil {
		return err
	}
	key[0] = kind
	return s.passes(func(b *builder) error {
		defer b.listSources(key)
		return pass(b, key)
	})
}

// redo computes a root whatever was saved of it, and ends the evaluation.
func (b *builder) redo(key memo.Key, compute func(*memo.Task, *wire.Reader) error) (*memo.Node, *memo.Snapshot, error) {
	b.computeRoot = compute
	t := b.graph.Begin()
	root := b.graph.Redo(key)
	err := worded(t.Need(root))
	b.Pause()
	return root, b.graph.End(), err
}

// requestedPaks yields each pak that a request asks for, with its node. It adds its errors to failed.
func (b *builder) requestedPaks(t *memo.Task, request *wire.Reader, failed *failures) iter.Seq2[*buildlog.Output, *memo.Node] {
	return func(yield func(*buildlog.Output, *memo.Node) bool) {
		outputs, files := b.requested(t, request, failed)
		seen := map[string]bool{}
		for i, f := range files {
			if n, out := b.packNodeOf(f), &outputs[i]; n != nil && !seen[out.Path] {
				if seen[out.Path] = true; !yield(out, n) {
					return
				}
			}
		}
	}
}
