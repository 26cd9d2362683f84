package graph

import (
	"context"
	"errors"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/stamp"
)

// inspect asks a question of the graph, for the request's first platform. It saves
// nothing and writes no output, so it needs no lock, and leaves the next build its
// reasons.
func inspect(ctx context.Context, o Options, r Request, ask func(b *builder, t *memo.Task, v variant) error) error {
	variants, err := r.variants()
	if err != nil {
		return err
	} else if len(variants) == 0 {
		return errors.New("the request has no platform")
	}
	s := newSession(ctx, o)
	defer s.close()
	defer func() { _ = o.Runner.Account(nil) }()
	for pass := 1; ; pass++ {
		b := s.open()
		t := b.graph.Begin()
		if _, err = b.platform(t, variants[0]); err == nil {
			err = ask(b, t, variants[0])
		}
		b.close()
		switch why := b.restart.Load(); {
		case ctx.Err() != nil:
			return ctx.Err()
		case why == nil:
			return err
		case pass == maxPasses:
			return why
		}
	}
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
