package graph

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
)

func (b *builder) sourceMoved(n *memo.Node) error {
	return b.void(n, diag.Errorf(string(n.Key()[1:]), "the file keeps changing while it is built").WithFix("build again when it has been written"))
}

func (b *builder) blobLost(n *memo.Node) error {
	if _, before := b.distrusted.LoadOrStore(n.ID(), nil); !before {
		b.advanced.Store(true)
	}
	return b.void(n, diag.Errorf("", "the results of %s keep going missing from the cache", describe(n.Key())).
		WithFix("raise cache_size, or check the disk that holds %s", b.Runner.CacheDir))
}

// confirmSource voids the pass if a source is no longer what its node says.
func (b *builder) confirmSource(n *memo.Node) error {
	if s := sourceOf(n); s.problem == "" && !s.Unchanged(b.onDisk(string(n.Key()[1:]))) {
		return b.sourceMoved(n)
	}
	return nil
}

// confirm voids the pass unless the contents that fetch gave are still in place.
func (b *builder) confirm(contents []content, failed bool) (err error) {
	for i := range contents {
		switch c := &contents[i]; {
		case c.isSource():
			err = cmp.Or(b.confirmSource(c.node), err)
		case failed && !c.EmptyDir && !c.isPak():
			if _, statErr := os.Stat(b.pathOf(c)); errors.Is(statErr, os.ErrNotExist) { // Another build evicted it.
				b.Runner.Cache.Discard(c.Digest)
				err = b.blobLost(c.node)
			}
		}
	}
	return err
}

// remake runs an action again, once in a pass, because an output of it was lost.
func (b *builder) remake(t *memo.Task, n *memo.Node) error {
	t = t.Aside()
	once, _ := b.remade.LoadOrStore(n.ID(), sync.OnceValue(func() error {
		outcome, err := b.execute(t, n, true)
		if err == nil && !bytes.Equal(outcome.value, n.Value()) {
			return b.blobLost(n) // It is not deterministic, so what used the old bytes is void.
		}
		return err
	}))
	var err error
	offTurn(t, func() { err = once.(func() error)() })
	return err
}

// offTurn does long work for a task from Aside, which a running rule may have made.
func offTurn(t *memo.Task, work func()) {
	wait := t.Wait
	if t.Wait = nil; wait == nil {
		work()
	} else {
		wait(work)
	}
}

// voided lets a loop over contents go on in a pass that is void, so that this pass
// finds all that is lost and only one more is needed.
type voided struct{ atomic.Bool }

func (v *voided) note(err error) error {
	if errors.Is(err, errStopped) {
		v.Store(true)
		return nil
	}
	return err
}

func (v *voided) or(err error) error {
	if err == nil && v.Load() {
		return errStopped
	}
	return err
}
