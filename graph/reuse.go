package graph

import (
	"errors"
	"slices"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/cook"
)

// One save leads to a preview, a survey and a build. What the cache does not carry from
// one to the next, Options.Reuse does: else it would run three times, and a no-cache
// command could give a game other bytes than the pak.

// keptResult is how an attempt ended.
type keptResult struct {
	fingerprint actions.Fingerprint
	result      *actions.Result
	err         error
}

func reusable(attempts []Attempt) map[memo.ID]*Attempt {
	byID := map[memo.ID]*Attempt{}
	for i, a := range attempts {
		if a.kept != nil {
			byID[a.id] = &attempts[i]
		}
	}
	return byID
}

// keepResult returns nil for what is not to be reused. A preview's runner is as old as
// its survey, and may fail where a new one would not, so only a cooker's verdict counts.
func (r *run) keepResult(f actions.Fingerprint, result *actions.Result, err error) *keptResult {
	_, isVerdict := errors.AsType[*cook.Problem](err)
	if !r.Watching || r.ctx.Err() != nil || err == nil && !r.noCache || err != nil && r.isPreview && !isVerdict {
		return nil
	}
	return &keptResult{f, result, err}
}

// earlier returns the attempt that stands for this run, or nil.
func (r *run) earlier(f actions.Fingerprint) *Attempt {
	a := r.reusable[r.node.ID()]
	if a == nil || r.again || !f.SameKey(a.kept.fingerprint) {
		return nil
	}
	if _, distrusted := r.distrusted.Load(a.id); distrusted {
		return nil
	}
	return a
}

// reuse counts a failure, as Options.Earlier does a success.
func (r *run) reuse(a *Attempt) (*actions.Result, error) {
	if !a.Failed {
		result := *a.kept.result
		result.Outputs = slices.Clone(result.Outputs)
		return &result, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts = append(r.attempts, *a)
	r.report.Failed++
	return nil, a.kept.err
}
