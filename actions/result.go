package actions

import (
	"time"

	"github.com/abuild/abuild/actions/internal/worker"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

// result is one with what the local cache keeps beside it.
type result struct {
	work.Result
	origin
}

// origin is how a result came to be, which the local cache keeps with it.
type origin struct {
	// mode is the sandbox that a command's result is filed under in the shared cache.
	mode sandbox.Mode
	// trusted says that it may be shared without Team.ShareWeak.
	trusted bool
	// sharedWith is the digest of the ID of a cache that has it.
	sharedWith digest.Digest
}

// origin is that of what has just run.
func (e *execution) origin() origin {
	switch {
	case e.Command == nil:
		return origin{mode: sandbox.Strict, trusted: true}
	case !e.farmed:
		mode := e.modeInForce()
		return origin{mode: mode, trusted: mode == sandbox.Strict}
	case e.Sandbox == sandbox.Strict && e.weakness != "":
		return origin{mode: sandbox.Default, trusted: true}
	}
	return origin{mode: e.Sandbox, trusted: true}
}

// modeInForce is the sandbox that was asked for, unless it is strict and this machine cannot hide files.
func (e *execution) modeInForce() sandbox.Mode {
	if e.Sandbox != sandbox.Strict {
		return e.Sandbox
	}
	if box, err := e.sandbox(); err != nil || !box.Confines() {
		return sandbox.Default
	}
	return sandbox.Strict
}

func (res *result) encode() []byte {
	var w wire.Writer
	wire.Put(&w, res.Outputs, (*work.Blob).Put)
	wire.Put(&w, res.Warnings, worker.PutProblem)
	w.Int64(int64(res.Took))
	w.Int(int(res.mode))
	w.Bool(res.trusted)
	w.Digest(res.sharedWith)
	return w
}

func decodeResult(data []byte) *result {
	r := wire.NewReader(data)
	return &result{
		work.Result{Outputs: wire.Get(r, (*work.Blob).Get), Warnings: wire.Get(r, worker.GetProblem), Took: time.Duration(r.Int64())},
		origin{sandbox.Mode(r.Int()), r.Bool(), r.Digest()},
	}
}
