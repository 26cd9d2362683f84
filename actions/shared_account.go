package actions

import (
	"os"
	"sync"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
)

// A workspace's account lists the requests for which the shared cache has every result, so
// that a small change need not go through them all. A runner takes the file away before its
// first action, with or without a server, and puts it back only if it owes nothing: a build
// that is killed, or that fails to upload, leaves none.

const maxComplete = 64

func (r *Runner) accountPath() string {
	return r.Cache.StatePath(digest.Of([]byte(r.Workspace)).String() + ".shared")
}

func (r *Runner) openAccount() {
	r.opening.Do(func() {
		r.opened.Store(true)
		data, err := os.ReadFile(r.accountPath())
		if err != nil {
			return
		}
		_ = os.Remove(r.accountPath())
		if file := wire.NewReader(data); file.Digest() == r.cacheID && file.Bool() == r.Remote.ShareWeak {
			r.complete = wire.Get(file, func(d *digest.Digest, r *wire.Reader) { *d = r.Digest() })
		}
	})
}

// closeAccount is called when no action is running and no upload is left.
func (r *Runner) closeAccount() {
	if r.Remote.Cache == nil || len(r.complete) == 0 || r.owed.Load() {
		return
	}
	var w wire.Writer
	w.Digest(r.cacheID)
	w.Bool(r.Remote.ShareWeak)
	wire.Put(&w, r.complete[max(0, len(r.complete)-maxComplete):], func(d *digest.Digest, w *wire.Writer) { w.Digest(*d) })
	_ = os.WriteFile(r.accountPath(), w, 0o666)
	r.opening, r.complete = sync.Once{}, nil
	r.opened.Store(false)
}
