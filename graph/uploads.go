package graph

import (
	"time"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/work"
)

// lookUpsAtOnce is how many more nodes are in flight when there is a shared cache. Each
// spends two round trips waiting, so this many hide those of a distant server.
const lookUpsAtOnce = 1024

// remoteWaits is how many nodes may be waiting on servers.
func (s *session) remoteWaits() (waits int) {
	if s.Runner.Remote.Cache != nil {
		waits += lookUpsAtOnce
	}
	if s.Runner.Remote.Executor != nil {
		waits += s.Runner.Remote.Jobs
	}
	return waits
}

func (r *run) locate() []string {
	paths := make([]string, len(r.contents))
	for i := range r.contents {
		paths[i] = r.pathOf(&r.contents[i])
	}
	return paths
}

func (r *run) transfer(upload bool) (ended func()) {
	return r.Observer.Transfer(buildlog.Step{Label: r.Label.String(), Kind: r.Kind, Subject: r.Subject()}, upload)
}

// awaitUploads calls wait, and says what for if that takes long.
func (s *session) awaitUploads(wait func()) {
	if s.Runner.Remote.Cache == nil {
		return
	}
	defer s.Observer.Phase("wait for uploads")()
	defer time.AfterFunc(3*time.Second, func() { s.Observer.Say("Waiting for uploads to the shared cache") }).Stop()
	wait()
}

// catchUp gives the shared cache what it lacks of all that a root rests on.
func (b *builder) catchUp(root *memo.Node) {
	b.Runner.CatchUp(b.ctx, []byte(root.Key()), func(yield func(actions.Fingerprint, work.Describe) bool) {
		for _, n := range b.graph.InputsFirst(root) {
			if isAction(n.Key()[0]) && !yield(fingerprintOf(n.Detail()), b.describer(n)) {
				return
			}
		}
	})
}

func (b *builder) describer(n *memo.Node) work.Describe {
	return func() (_ *work.Action, _ work.Hooks, err error) {
		r := b.newRun(b.graph.Task(), n)
		if r.Work == plan.PackWork {
			_, _, err = r.preparePack()
		} else {
			err = r.prepare()
		}
		return &r.action, work.Hooks{Locate: r.locate, Transfer: r.transfer}, err
	}
}
