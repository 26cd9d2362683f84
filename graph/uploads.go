package graph

import (
	"cmp"
	"strings"
	"time"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
)

// lookUpsAtOnce is how many more nodes are in flight when there is a shared cache. Each
// spends two round trips waiting, so this many hide those of a distant server.
const lookUpsAtOnce = 1024

// remoteWaits is how many nodes may be waiting on servers.
func (s *session) remoteWaits() (waits int) {
	if s.Runner == nil { // StockPlatform runs no action.
		return 0
	}
	if s.Runner.Remote.Cache != nil {
		waits += lookUpsAtOnce
	}
	if s.Runner.Remote.Executor != nil {
		waits += s.Runner.Remote.Jobs
	}
	return waits
}

func (r *run) subject() string {
	return cmp.Or(r.about, strings.TrimPrefix(r.outputs[0].Path, generatedPrefix))
}

func (r *run) locate() []string {
	paths := make([]string, len(r.contents))
	for i := range r.contents {
		paths[i] = r.pathOf(&r.contents[i])
	}
	return paths
}

func (r *run) transfer(upload bool) (ended func()) {
	return r.Observer.Transfer(Step{Label: r.label.String(), Kind: r.kind, Subject: r.subject()}, upload)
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
	b.Runner.CatchUp(b.ctx, []byte(root.Key()), func() (all []actions.Held) {
		for _, n := range b.graph.InputsFirst(root) {
			if !isAction(n.Key()[0]) {
				continue
			}
			all = append(all, actions.Held{Fingerprint: fingerprintOf(n.Detail()), Describe: func() (*actions.Action, actions.Hooks, error) {
				r := b.newRun(b.graph.Task(), n)
				var err error
				if r.work == packWork {
					_, _, err = r.preparePack()
				} else {
					err = r.prepare()
				}
				return &r.action, actions.Hooks{Locate: r.locate, Transfer: r.transfer}, err
			}})
		}
		return all
	})
}
