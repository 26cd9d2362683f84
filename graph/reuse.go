package graph

import (
	"slices"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/work"
)

// One save leads to a preview, a survey and a build. What the cache does not carry from
// one to the next, Options.Reuse does: else it would run three times, and a no-cache
// command could give a game other bytes than the pak.

func reusable(attempts []buildlog.Attempt) map[memo.ID]*buildlog.Attempt {
	byID := map[memo.ID]*buildlog.Attempt{}
	for i, a := range attempts {
		if a.Kept != nil {
			byID[a.ID] = &attempts[i]
		}
	}
	return byID
}

// keepResult returns nil for what is not to be reused.
func (r *run) keepResult(f actions.Fingerprint, result *work.Result, err error) *buildlog.Kept {
	if !r.Watching || r.ctx.Err() != nil || err == nil && !r.NoCache {
		return nil
	}
	return &buildlog.Kept{Fingerprint: f, Result: result, Err: err}
}

// earlier returns the attempt that stands for this run, or nil.
func (r *run) earlier(f actions.Fingerprint) *buildlog.Attempt {
	a := r.reusable[r.node.ID()]
	if a == nil || r.again || !f.SameKey(a.Kept.Fingerprint) {
		return nil
	}
	if _, distrusted := r.distrusted.Load(a.ID); distrusted {
		return nil
	}
	return a
}

// reuse counts a failure, as Options.Earlier does a success.
func (r *run) reuse(a *buildlog.Attempt) (*work.Result, error) {
	if !a.Failed {
		result := *a.Kept.Result
		result.Outputs = slices.Clone(result.Outputs)
		return &result, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts = append(r.attempts, *a)
	r.report.Failed++
	return nil, a.Kept.Err
}
